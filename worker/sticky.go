package worker

import (
	"context"
	"slices"

	commandpb "go.temporal.io/api/command/v1"
	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/workflowservice/v1"
	"google.golang.org/grpc"
)

// stickyForActivities keeps a workflow on its worker's sticky queue only while it waits for an activity. One that sleeps
// has left the cache when it wakes, and the sticky queue would cost it a timer and a second call for its history.
func stickyForActivities() grpc.DialOption {
	return grpc.WithChainUnaryInterceptor(func(ctx context.Context, method string, request, reply any,
		conn *grpc.ClientConn, send grpc.UnaryInvoker, options ...grpc.CallOption,
	) error {
		if done, ok := request.(*workflowservice.RespondWorkflowTaskCompletedRequest); ok && !awaitsActivity(done) {
			done.StickyAttributes = nil
		}
		return send(ctx, method, request, reply, conn, options...)
	})
}

// awaitsActivity counts a local activity too, for which a new workflow task is forced.
func awaitsActivity(done *workflowservice.RespondWorkflowTaskCompletedRequest) bool {
	return done.GetForceCreateNewWorkflowTask() || slices.ContainsFunc(done.GetCommands(), func(c *commandpb.Command) bool {
		return c.GetCommandType() == enumspb.COMMAND_TYPE_SCHEDULE_ACTIVITY_TASK
	})
}
