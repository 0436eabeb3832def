package workflows

import (
	"errors"
	"time"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/tidings-fetch/tidings/internal/contract"
)

const (
	// stepTime covers a request at its limit, with its robots.txt and the storing of a huge feed.
	stepTime = 10 * time.Minute
	// After heartbeatTime of silence, a worker's activities go to another.
	heartbeatTime = 15 * time.Second
	// staffingTime is how long a check waits for the workers of one address, or the browser's.
	staffingTime = 10 * time.Second
	forever      = 100 * 365 * 24 * time.Hour
)

// Activities fail only by our own fault, such as a store that is away, so they are retried without end.
var untilItWorks = &temporal.RetryPolicy{InitialInterval: time.Second, MaximumInterval: 10 * time.Second}

func local(ctx workflow.Context, summary string) workflow.Context {
	return workflow.WithLocalActivityOptions(ctx, workflow.LocalActivityOptions{
		StartToCloseTimeout: stepTime, ScheduleToCloseTimeout: forever, RetryPolicy: untilItWorks, Summary: contract.Literal(summary),
	})
}

func queued(ctx workflow.Context, queue, summary string) workflow.Context {
	options := workflow.ActivityOptions{
		TaskQueue: queue, StartToCloseTimeout: stepTime, HeartbeatTimeout: heartbeatTime,
		RetryPolicy: untilItWorks, Summary: contract.Literal(summary),
	}
	if queue != workflow.GetInfo(ctx).TaskQueueName {
		options.ScheduleToStartTimeout = staffingTime
	}
	return workflow.WithActivityOptions(ctx, options)
}

// unstaffed reports an activity that no worker took.
func unstaffed(err error) bool {
	var timeout *temporal.TimeoutError
	return errors.As(err, &timeout) && timeout.TimeoutType() == enumspb.TIMEOUT_TYPE_SCHEDULE_TO_START
}
