// Package worker builds the Temporal workers of one process, for its pools.
package worker

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"go.temporal.io/sdk/client"
	temporalworker "go.temporal.io/sdk/worker"

	"github.com/tidings-fetch/tidings/activities"
	"github.com/tidings-fetch/tidings/internal/check"
	"github.com/tidings-fetch/tidings/internal/contract"
	"github.com/tidings-fetch/tidings/internal/fetch"
	"github.com/tidings-fetch/tidings/internal/push/webhooks"
	"github.com/tidings-fetch/tidings/internal/store"
	"github.com/tidings-fetch/tidings/workflows"
)

// Slots are cheap, since a check mostly waits.
const (
	// CheckSlots is how many checks run at once. Only slowChecks of them may be waiting for a slow site.
	CheckSlots = 2500
	slowChecks = 2000

	backgroundSlots = 200
	browserSlots    = 2
	// Each webhook holds a slot all the time, and two for a while after it was taken for dead.
	webhookSlots = 2 * webhooks.Limit
	// A poller brings one task for each round trip, and a task that finds none waiting is written to Temporal's database.
	checkPollers = 8
)

type Config struct {
	Store    *store.Store
	Observe  func(check.Event)
	Load     *activities.Load
	Temporal client.Client
	Pools    []contract.Pool
	// HasNameAttribute says that the namespace has the search attribute for feeds' names.
	HasNameAttribute *atomic.Bool
	// Fetcher sends from the process's static address, which the world sees as Address, if that is known.
	Fetcher *fetch.Client
	Address string
	// Browser is needed for the browser pool.
	Browser check.Fetcher
	// WorkflowCache bounds memory. A feed that is not in it replays its short history.
	WorkflowCache int
	// Drain is the most that stop will be asked to wait.
	Drain   time.Duration
	Version string
	Log     *slog.Logger
}

// Start polls the task queues of the pools. stop takes no more work, waits for what is running, and gives up on what
// is left of it at the deadline.
func Start(ctx context.Context, c Config) (stop func(deadline time.Time), err error) {
	temporalworker.SetStickyWorkflowCacheSize(c.WorkflowCache)
	running, cancel := context.WithCancelCause(context.Background())
	var workers []temporalworker.Worker
	if slices.Contains(c.Pools, contract.PoolStatic) {
		route := contract.Route(c.Address)
		static := c.activities(c.Fetcher.LimitSlow(slowChecks), route)
		workers = append(workers, c.newWorker(running, contract.StaticQueue, CheckSlots, static))
		workers = append(workers, c.newWorker(running, contract.BackgroundQueue, backgroundSlots, static))
		if route != contract.DefaultRoute {
			workers = append(workers, c.newWorker(running, route.Queue(), CheckSlots, static))
		}
	}
	if slices.Contains(c.Pools, contract.PoolBrowser) {
		workers = append(workers, c.newWorker(running, contract.BrowserQueue, browserSlots, c.activities(c.Browser, contract.BrowserRoute)))
	}
	// The address is listed before the first request leaves from it.
	leave, err := join(ctx, c)
	if err != nil {
		cancel(err)
		return nil, err
	}
	stop = func(deadline time.Time) {
		var stopped sync.WaitGroup
		stopped.Go(leave)
		for _, each := range workers {
			stopped.Go(each.Stop)
		}
		// The SDK's own time-out starts anew for each of a worker's three parts.
		defer time.AfterFunc(time.Until(deadline), func() { cancel(temporalworker.ErrWorkerShutdown) }).Stop()
		go func() {
			stopped.Wait()
			cancel(temporalworker.ErrWorkerShutdown)
		}()
		<-running.Done()
	}
	for _, each := range workers {
		if err := each.Start(); err != nil {
			stop(time.Now().Add(c.Drain))
			return nil, fmt.Errorf("start a worker: %w", err)
		}
	}
	return stop, nil
}

func (c Config) activities(checks check.Fetcher, route contract.Route) *activities.Activities {
	a := activities.New(&check.Checker{Store: c.Store, Now: time.Now, Fetcher: checks, Route: route, Observe: c.Observe}, c.Fetcher, c.Log)
	a.Load, a.HasNameAttribute = c.Load, c.HasNameAttribute
	return a
}

func (c Config) newWorker(running context.Context, queue string, slots int, a *activities.Activities) temporalworker.Worker {
	runsWorkflows := queue == contract.StaticQueue || queue == contract.BackgroundQueue
	activitySlots := slots
	if queue == contract.BackgroundQueue { // where all other activities are local
		activitySlots = webhookSlots
	}
	// A local activity that is cancelled would end its workflow. One that is only left behind is repeated.
	if runsWorkflows {
		running = context.WithoutCancel(running)
	}
	var pollers int // the SDK's default
	if queue == contract.StaticQueue {
		pollers = checkPollers
	}
	w := temporalworker.New(c.Temporal, queue, temporalworker.Options{
		BackgroundActivityContext:        running,
		Tuner:                            newTuner(slots, activitySlots),
		MaxConcurrentWorkflowTaskPollers: pollers,
		MaxConcurrentActivityTaskPollers: pollers,
		// This is also how long Temporal has to answer a heartbeat, before the activity is cancelled.
		MaxHeartbeatThrottleInterval: activities.HeartbeatEvery * 9 / 10,
		// A busy machine can keep a goroutine waiting for longer than the default second.
		DeadlockDetectionTimeout: 5 * time.Second,
		DisableWorkflowWorker:    !runsWorkflows,
		Interceptors:             workflows.Interceptors(),
		WorkerStopTimeout:        c.Drain,
	})
	if runsWorkflows {
		workflows.Register(w)
	}
	w.RegisterActivity(a)
	return w
}
