package fetch

import (
	"context"
	"errors"
	"time"
)

var (
	errTotalTime = errors.New("out of time in all")
	errStepTime  = errors.New("out of time for this step")
)

// clock cancels a hop that takes too long. Time that we spend waiting for ourselves is not counted.
type clock struct {
	cancel    context.CancelCauseFunc
	start     time.Time
	allowance time.Duration
	timer     *time.Timer
	// pace is the time in which a body must grow by minProgress, or 0 if it need not.
	pace time.Duration
}

// minProgress is so little that a body which comes more slowly could not finish anyway, unless it were tiny.
const minProgress = 8 << 10

// keepPace gives a body d for each minProgress.
func (c *clock) keepPace(d time.Duration) {
	c.pace = d
	c.limit(d)
}

// progress notes that a body has grown from one size to another.
func (c *clock) progress(from, to int64) {
	if c.pace > 0 && to/minProgress > from/minProgress {
		c.limit(c.pace)
	}
}

func startClock(cancel context.CancelCauseFunc, allowance time.Duration) *clock {
	return &clock{cancel: cancel, start: time.Now(), allowance: allowance}
}

// limit gives the next step at most d, or with 0 all the time that is left.
func (c *clock) limit(d time.Duration) {
	c.stop()
	cause := errStepTime
	if left := c.allowance - c.elapsed(); d == 0 || left < d {
		d, cause = left, errTotalTime
	}
	c.timer = time.AfterFunc(d, func() { c.cancel(cause) })
}

// paused runs wait with the clock stopped.
func (c *clock) paused(wait func() error) error {
	c.stop()
	began := time.Now()
	err := wait()
	c.start = c.start.Add(time.Since(began))
	c.limit(c.pace)
	return err
}

func (c *clock) stop() {
	if c.timer != nil {
		c.timer.Stop()
	}
}

func (c *clock) elapsed() time.Duration { return time.Since(c.start) }
