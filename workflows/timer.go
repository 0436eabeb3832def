package workflows

import (
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/tidings-fetch/tidings/internal/contract"
)

// timer is a workflow's one timer, which can be moved.
type timer struct {
	at      time.Time // zero while it is not set
	running workflow.Future
	cancel  workflow.CancelFunc
	// rang is the time it last rang for.
	rang time.Time
}

// set leaves a timer alone that is set for the same time. One set in the past has fired at once.
func (t *timer) set(ctx workflow.Context, at time.Time, summary string) {
	if at.Equal(t.at) {
		return
	}
	t.stop()
	t.at = at
	wait := at.Sub(workflow.Now(ctx))
	if at.Equal(t.rang) {
		wait = time.Second // the worker's clock is behind Temporal's
	}
	if wait > 0 {
		ctx, t.cancel = workflow.WithCancel(ctx)
		t.running = workflow.NewTimerWithOptions(ctx, wait, workflow.TimerOptions{Summary: contract.Literal(summary)})
	}
}

func (t *timer) stop() {
	if t.running != nil && !t.running.IsReady() {
		t.cancel()
	}
	t.at, t.running = time.Time{}, nil
}

func (t *timer) fired() bool { return !t.at.IsZero() && (t.running == nil || t.running.IsReady()) }

// take resets a timer that has fired, and returns the time it was set for.
func (t *timer) take() (rang bool, at time.Time) {
	if !t.fired() {
		return false, at
	}
	t.rang = t.at
	t.stop()
	return true, t.rang
}
