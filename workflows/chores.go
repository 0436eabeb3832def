package workflows

import (
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/tidings-fetch/tidings/internal/contract"
)

// Thumbnail looks for an image on an article's page, through its retries and its cool-off.
func Thumbnail(ctx workflow.Context, in contract.Input) (string, error) {
	return chore(ctx, contract.Thumbnail, in, "read the page")
}

// Icon looks for an icon once.
func Icon(ctx workflow.Context, in contract.Input) (string, error) {
	return chore(ctx, contract.Icon, in, "fetch the icon")
}

// Lease keeps a feed subscribed at its WebSub hub for as long as it has readers.
func Lease(ctx workflow.Context, in contract.Input) (string, error) {
	return chore(ctx, contract.Lease, in, "see to the lease")
}

// Preview fetches a feed of the catalogue once.
func Preview(ctx workflow.Context, in contract.Input) (string, error) {
	return chore(ctx, contract.Preview, in, "fetch the feed")
}

// Webhook delivers the entry log to a receiver, backing off while that is down.
func Webhook(ctx workflow.Context, in contract.Input) (string, error) {
	return chore(ctx, contract.Webhook, in, "deliver entries")
}

// chore takes a step, sleeps for as long as the step says or until it is woken, and again until it is done.
// Its progress is in the store, so a lost one starts again where it was.
func chore(ctx workflow.Context, kind contract.Kind, in contract.Input, summary string) (string, error) {
	wake := workflow.GetSignalChannel(ctx, contract.SignalWake)
	var t timer
	var waitedFor time.Time
	for workflow.GetInfo(ctx).GetCurrentHistoryLength() < maxHistory {
		drain(wake)
		var step contract.Step
		if err := takeStep(ctx, kind, in.ID, summary).Get(ctx, &step); err != nil {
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
	return "", workflow.NewContinueAsNewError(ctx, kind.WorkflowType(), in)
}

func takeStep(ctx workflow.Context, kind contract.Kind, id, summary string) workflow.Future {
	if kind == contract.Webhook { // its step lasts for minutes
		return workflow.ExecuteActivity(queued(ctx, kind.Queue(), summary), kind.StepActivity(), id)
	}
	return workflow.ExecuteLocalActivity(local(ctx, summary), kind.StepActivity(), id)
}
