// Package activities gives the use cases their Temporal names, and adds what Temporal needs of them.
package activities

import (
	"context"
	"fmt"
	"sync"
	"time"

	"go.temporal.io/sdk/activity"

	"github.com/tidings-fetch/tidings/internal/contract"
	"github.com/tidings-fetch/tidings/internal/feeds"
	"github.com/tidings-fetch/tidings/internal/wait"
)

// HeartbeatEvery is well inside the time after which workflows take a worker for dead.
const HeartbeatEvery = 4 * time.Second

// A check that still fails after this many attempts, with the store there, will not work by being repeated.
const hopeless = 5

// Registry is a worker or a test environment.
type Registry interface {
	RegisterActivityWithOptions(fn any, options activity.RegisterOptions)
}

// Step takes one step of a chore.
type Step func(ctx context.Context, id string) (contract.Step, error)

// RegisterFeed adds the activities of a feed's workflow.
func RegisterFeed(r Registry, checker *feeds.Checker) {
	r.RegisterActivityWithOptions(checker.Sync, activity.RegisterOptions{Name: contract.ActivitySync})
	r.RegisterActivityWithOptions(checker.Boost, activity.RegisterOptions{Name: contract.ActivityBoost})
	r.RegisterActivityWithOptions(func(ctx context.Context, in contract.CheckInput) (contract.CheckResult, error) {
		defer heartbeat(ctx)()
		// The store is asked before and after, or the end of its outage could pass for the feed's fault.
		lastChance := activity.GetInfo(ctx).Attempt >= hopeless && checker.Store.Ping(ctx) == nil
		result, err := check(ctx, checker, in)
		if err != nil && lastChance && ctx.Err() == nil && checker.Store.Ping(ctx) == nil {
			activity.GetLogger(ctx).Error("gave up a check", "error", err)
			return checker.GiveUp(ctx, in)
		}
		return result, err
	}, activity.RegisterOptions{Name: contract.ActivityCheck})
}

func check(ctx context.Context, checker *feeds.Checker, in contract.CheckInput) (result contract.CheckResult, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return checker.Check(ctx, in)
}

// RegisterStep adds the activity of a chore.
func RegisterStep(r Registry, kind contract.Kind, step Step) {
	r.RegisterActivityWithOptions(func(ctx context.Context, id string) (contract.Step, error) {
		defer heartbeat(ctx)()
		if kind == contract.Webhook { // its step lasts for minutes, and must not hold up a worker that is stopping
			var cancel context.CancelFunc
			ctx, cancel = untilWorkerStops(ctx)
			defer cancel()
		}
		return step(ctx, id)
	}, activity.RegisterOptions{Name: kind.StepActivity()})
}

func untilWorkerStops(ctx context.Context) (context.Context, context.CancelFunc) {
	stopping := activity.GetWorkerStopChannel(ctx)
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		select {
		case <-stopping:
			cancel()
		case <-ctx.Done():
		}
	}()
	return ctx, cancel
}

// heartbeat tells Temporal that the activity lives, until stop is called. A short one never has to.
func heartbeat(ctx context.Context) (stop func()) {
	if activity.GetInfo(ctx).IsLocalActivity {
		return func() {}
	}
	beating, cancel := context.WithCancel(ctx)
	var beats sync.WaitGroup
	beats.Go(func() {
		for wait.For(beating, HeartbeatEvery) == nil {
			activity.RecordHeartbeat(ctx)
		}
	})
	// The activity's end would cut off a heartbeat in the middle of the server's write.
	return func() {
		cancel()
		beats.Wait()
	}
}
