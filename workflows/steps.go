package workflows

import (
	"context"
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/tidings-fetch/tidings/internal/contract"
	"github.com/tidings-fetch/tidings/internal/feed/feedurl"
)

// A run of steps hands over to a new one at this many events.
const maxStepEvents = 150

// repeat calls an activity, sleeps for as long as its result says or until it is woken, and again until it is done.
// All progress is in the store, so a workflow that is lost starts again where it was.
func repeat(ctx workflow.Context, in contract.Input, activity func() workflow.Future) (string, error) {
	wake := workflow.GetSignalChannel(ctx, contract.SignalWake)
	var t timer
	var waitedFor time.Time
	var name shownName
	for workflow.GetInfo(ctx).GetCurrentHistoryLength() < maxStepEvents {
		drain(wake)
		var step contract.Step
		if err := activity().Get(ctx, &step); err != nil {
			return "", err
		}
		if err := name.show(ctx, step.FeedName); err != nil {
			return "", err
		}
		if wake.Len() > 0 {
			continue
		}
		workflow.SetCurrentDetails(ctx, contract.Literal(step.Summary))
		if step.Next.IsZero() {
			return step.Summary, nil
		}
		// Rounded up, so that the Web UI shows 30s and not 29.987s.
		now := workflow.Now(ctx)
		wait := (step.Next.Sub(now) + time.Second - 1).Truncate(time.Second)
		if step.Next.Equal(waitedFor) {
			wait = max(wait, time.Second) // the worker's clock is behind Temporal's
		}
		waitedFor = step.Next
		t.set(ctx, now.Add(wait), step.Summary)
		if err := workflow.Await(ctx, func() bool { return t.fired() || wake.Len() > 0 }); err != nil {
			return "", err
		}
		t.stop()
	}
	// A new run begins with a step, which is all that a pending wake asks for.
	drain(wake)
	in.Name = feedurl.Redact(in.Name) // the first release gave it a whole path
	return "", workflow.NewContinueAsNewError(ctx, workflow.GetInfo(ctx).WorkflowType.Name, in)
}

// repeatWithTicket is repeat for an activity that keeps its place in a site's queue from one call to the next.
func repeatWithTicket(ctx workflow.Context, in contract.Input, summary string,
	activity func(ctx context.Context, id string, ticket time.Time) (contract.Step, error),
) (string, error) {
	var last workflow.Future
	return repeat(ctx, in, func() workflow.Future {
		var step contract.Step
		if last != nil {
			_ = last.Get(ctx, &step) // repeat has ended on any error
		}
		last = workflow.ExecuteLocalActivity(local(ctx, summary), activity, in.ID, step.Ticket)
		return last
	})
}
