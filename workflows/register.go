package workflows

// Registry is a worker, a test environment or a replayer.
type Registry interface{ RegisterWorkflow(workflow any) }

// Register adds all the workflows, each under its function's name.
func Register(r Registry) {
	r.RegisterWorkflow(Feed)
	r.RegisterWorkflow(Thumbnail)
	r.RegisterWorkflow(Icon)
	r.RegisterWorkflow(Lease)
	r.RegisterWorkflow(Preview)
	r.RegisterWorkflow(Webhook)
}
