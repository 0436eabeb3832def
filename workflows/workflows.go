// Package workflows says what happens when: one file for each kind of workflow. The code is deterministic and does
// no I/O. Feeds run for years, so any change to the order of timers and activities goes behind workflow.GetVersion
// or contract.FeedVersion.
package workflows

import "github.com/tidings-fetch/tidings/activities"

// a only names activities. The worker has the value whose methods run.
var a *activities.Activities

// Registry is a worker, a test environment or a replayer.
type Registry interface{ RegisterWorkflow(workflow any) }

// Register adds all the workflows, each under its function's name.
func Register(r Registry) {
	for _, w := range []any{Feed, Thumbnail, Icon, Lease, Preview, Webhook, Backfill, Move} {
		r.RegisterWorkflow(w)
	}
}
