package fetch

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"golang.org/x/time/rate"
)

var errCrowded = errors.New("this worker is waiting for too many slow sites")

const (
	slowAfter = 2 * time.Second
	// A request that is put off waits for between once and twice this, in which those before it run out of time.
	crowdedWait = HeadersTimeout
	// Requests that began together time out together. Recording more than this many a second would leave
	// a backlog of workflow tasks before the checks of healthy sites.
	timeoutsPerSecond = 50
)

// SlowLimit is a Client of which only so many requests may be slow at once, so that sites which never answer cannot
// take all of a worker's slots. Those that were slow first are left to finish; a further one is cut off and Held.
type SlowLimit struct {
	client   *Client
	after    time.Duration
	places   chan struct{}
	timeouts *rate.Limiter
}

// LimitSlow lets n requests at a time take longer than two seconds.
func (c *Client) LimitSlow(n int) *SlowLimit {
	return &SlowLimit{client: c, after: slowAfter, places: make(chan struct{}, n), timeouts: rate.NewLimiter(timeoutsPerSecond, timeoutsPerSecond)}
}

// Do is Client.Do.
func (l *SlowLimit) Do(parent context.Context, req Request) (*Response, error) {
	ctx, cancel := context.WithCancelCause(parent)
	defer cancel(nil)
	defer time.AfterFunc(l.after, func() {
		select {
		case l.places <- struct{}{}:
			context.AfterFunc(ctx, func() { <-l.places })
		default:
			cancel(errCrowded)
		}
	}).Stop()
	resp, err := l.client.Do(ctx, req)
	if err != nil && errors.Is(context.Cause(ctx), errCrowded) {
		return nil, l.client.putOff(crowdedWait+rand.N(crowdedWait), errCrowded)
	}
	if failed, ok := errors.AsType[*Error](err); ok && failed.Code == Timeout {
		_ = l.timeouts.Wait(parent) // it keeps its place meanwhile, and has timed out however the wait ends
	}
	return resp, err
}

// putOff holds a request for a reason that is ours, and not the publisher's.
func (c *Client) putOff(wait time.Duration, reason error) *Held {
	return &Held{Until: c.now().Add(wait).Truncate(time.Millisecond), Reason: reason.Error()}
}
