package e2e

import (
	"strings"
	"testing"
	"time"

	enumspb "go.temporal.io/api/enums/v1"
	sdkpb "go.temporal.io/api/sdk/v1"

	"github.com/tidings-fetch/tidings/internal/testing/publisher"
	"github.com/tidings-fetch/tidings/internal/testing/testkit"
)

func TestAShortRunHandsOnItsLatestChecks(t *testing.T) {
	t.Parallel()
	s, site := serve(t), startSite(t, "127.0.0.2")
	check(t, s.Unthrottle("127.0.0.2"))
	feed, c := s.add(site.Feed("/feed.xml", publisher.Channel{}, site.Posts(3, time.Hour)...).URL()), s.temporal()
	for range 12 {
		s.refresh(feed.ID)
	}
	testkit.Eventually(t, "eight checks in the details of a later run", func() bool {
		var metadata sdkpb.WorkflowMetadata
		run := must(c.DescribeWorkflowExecution(t.Context(), feed.WorkflowID, ""))(t).GetWorkflowExecutionInfo()
		check(t, must(c.QueryWorkflow(t.Context(), feed.WorkflowID, "", "__temporal_workflow_metadata"))(t).Get(&metadata))
		return run.GetFirstRunId() != run.GetExecution().GetRunId() && strings.Count(metadata.GetCurrentDetails(), "unchanged") == 8
	})
}

func TestAWorkflowIsStickyOnlyWhileItWaitsForAnActivity(t *testing.T) {
	t.Parallel()
	s, site := serve(t), startSite(t, "127.0.0.2")
	served := site.Feed("/feed.xml", publisher.Channel{}, site.Posts(3, time.Hour)...)
	feed, c := s.add(site.Handle("/slow.xml", publisher.Slow(slowAnswer, served))), s.temporal()
	awaitTimer(t, c, feed.WorkflowID, "")
	s.refresh(feed.ID)
	awaitTimer(t, c, feed.WorkflowID, "unchanged")

	var queues []enumspb.TaskQueueKind
	for _, event := range history(t, c, feed.WorkflowID) {
		if task := event.GetWorkflowTaskScheduledEventAttributes(); task != nil {
			queues = append(queues, task.GetTaskQueue().GetKind())
		}
	}
	testkit.Same(t, "the queues of the refresh and of the check's end", queues[len(queues)-2:],
		[]enumspb.TaskQueueKind{enumspb.TASK_QUEUE_KIND_NORMAL, enumspb.TASK_QUEUE_KIND_STICKY})
}
