// Package activities is what workflows call to reach the store and the network. Each method of Activities is
// registered under its own name, which running workflows hold in their histories.
package activities

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"go.temporal.io/sdk/activity"

	"github.com/tidings-fetch/tidings/internal/check"
	"github.com/tidings-fetch/tidings/internal/contract"
	"github.com/tidings-fetch/tidings/internal/feed"
	"github.com/tidings-fetch/tidings/internal/fetch"
	"github.com/tidings-fetch/tidings/internal/media/icons"
	"github.com/tidings-fetch/tidings/internal/media/thumbnails"
	"github.com/tidings-fetch/tidings/internal/push/webhooks"
	"github.com/tidings-fetch/tidings/internal/push/websub"
	"github.com/tidings-fetch/tidings/internal/stack"
	"github.com/tidings-fetch/tidings/internal/store"
	"github.com/tidings-fetch/tidings/internal/subscriptions"
)

// A check that still fails after this many attempts, with the store there, will not work by being repeated.
const maxAttempts = 5

// Activities fail only by our own fault. A publisher's answer, whatever it is, is a result.
type Activities struct {
	Checker       *check.Checker
	Subscriptions *subscriptions.Service
	Thumbnails    *thumbnails.Finder
	Icons         *icons.Finder
	Leases        *websub.Leases
	Webhooks      *webhooks.Service
	Load          *Load
	// HasNameAttribute says that the namespace has the search attribute for feeds' names. Nil is false.
	HasNameAttribute *atomic.Bool
}

// New makes the activities of a worker. All requests but the checker's go through fetcher.
func New(checker *check.Checker, fetcher *fetch.Client, log *slog.Logger) *Activities {
	st, now := checker.Store, checker.Now
	return &Activities{
		Checker:       checker,
		Load:          new(Load),
		Subscriptions: &subscriptions.Service{Store: st, Now: now},
		Thumbnails:    &thumbnails.Finder{Store: st, Fetcher: fetcher, Now: now},
		Icons:         &icons.Finder{Store: st, Fetcher: fetcher, Now: now, Log: log},
		Leases:        &websub.Leases{Store: st, Fetcher: fetcher, Now: now, Log: log},
		Webhooks:      &webhooks.Service{Store: st, Now: now, LoopbackOnly: fetcher.LoopbackOnly(), Logger: log},
	}
}

// ReadSchedule reads a feed's state afresh.
func (a *Activities) ReadSchedule(ctx context.Context, feedID string) (*contract.FeedState, error) {
	defer a.Load.begin(false)()
	state, err := a.Checker.ReadSchedule(ctx, feedID)
	a.withholdName(state)
	return state, err
}

// SetBoost applies a boost or unboost signal. One that is refused changes nothing, and the state says why.
func (a *Activities) SetBoost(ctx context.Context, in contract.BoostInput) (*contract.FeedState, error) {
	var err error
	if in.Fault != "" {
		err = feed.Refuse(feed.InvalidInput, "%s", in.Fault)
	} else {
		_, err = a.Subscriptions.Boost(ctx, in)
	}
	refusal, refused := errors.AsType[*feed.Refusal](err)
	if err != nil && !refused && !errors.Is(err, store.ErrNotFound) {
		return nil, err
	}
	state, err := a.Checker.ReadSchedule(ctx, in.FeedID)
	a.withholdName(state)
	if err == nil && refused {
		signal := contract.SignalBoost
		if in.End {
			signal = contract.SignalUnboost
		}
		state.Last = signal + " refused: " + refusal.Detail
		activity.GetLogger(ctx).Warn("dropped a signal", "signal", signal, "feed", in.FeedID, "reason", refusal.Detail)
	}
	return state, err
}

// Check makes one try of a check.
func (a *Activities) Check(ctx context.Context, in contract.CheckInput) (result contract.CheckResult, err error) {
	stack.Grow()
	defer a.Load.begin(!in.Due.IsZero())()
	defer heartbeat(ctx)()
	// The store is asked before and after, or the end of its outage could pass for the feed's fault.
	lastAttempt := activity.GetInfo(ctx).Attempt >= maxAttempts && a.Checker.Store.Writable(ctx, time.Now()) == nil
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
		if err != nil && lastAttempt && ctx.Err() == nil && a.Checker.Store.Writable(ctx, time.Now()) == nil {
			activity.GetLogger(ctx).Error("gave up a check", "error", err)
			result, err = a.Checker.GiveUp(ctx, in)
		}
		a.withholdName(result.State)
	}()
	return a.Checker.Check(ctx, in)
}

// ThumbnailStep tries an article's page, if that is due.
func (a *Activities) ThumbnailStep(ctx context.Context, pageID string, retries contract.Retries) (contract.Step, error) {
	return a.named(ctx, contract.Thumbnail, pageID)(a.Thumbnails.Step(ctx, pageID, retries))
}

// IconStep goes through an icon's candidates.
func (a *Activities) IconStep(ctx context.Context, iconID string) (contract.Step, error) {
	return a.named(ctx, contract.Icon, iconID)(a.Icons.Step(ctx, iconID))
}

// LeaseStep makes the requests to a feed's hub that are due.
func (a *Activities) LeaseStep(ctx context.Context, feedID string) (contract.Step, error) {
	return a.named(ctx, contract.Lease, feedID)(a.Leases.Step(ctx, feedID))
}

// PreviewStep fetches a feed that nobody follows.
func (a *Activities) PreviewStep(ctx context.Context, feedID string) (contract.Step, error) {
	return a.named(ctx, contract.Preview, feedID)(a.Checker.Preview(ctx, feedID))
}

// BackfillStep reads the next of a feed's older pages.
func (a *Activities) BackfillStep(ctx context.Context, feedID string, ticket time.Time) (contract.Step, error) {
	return a.named(ctx, contract.Backfill, feedID)(a.Checker.Backfill(ctx, feedID, ticket))
}

// MoveStep tries the address that a show names as its new one.
func (a *Activities) MoveStep(ctx context.Context, feedID string, ticket time.Time) (contract.Step, error) {
	return a.named(ctx, contract.Move, feedID)(a.Checker.Move(ctx, feedID, ticket))
}

// WebhookStep delivers entries for some minutes, or until the receiver fails or the worker stops.
func (a *Activities) WebhookStep(ctx context.Context, webhookID string, backoff contract.Backoff) (contract.Step, error) {
	defer heartbeat(ctx)()
	ctx, cancel := untilWorkerStops(ctx)
	defer cancel()
	return a.Webhooks.Step(ctx, webhookID, backoff)
}
