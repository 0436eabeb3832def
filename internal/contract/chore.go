package contract

import "time"

// Input starts a workflow of any kind.
type Input struct {
	ID string `json:"id"`
	// Name is only for people: the Web UI shows the input at the top of a workflow's page.
	Name string `json:"name,omitempty"`
}

// Step is the result of one step of a chore, which is any workflow but a feed's: what happened, and
// when to take the next.
type Step struct {
	// Summary labels the timer, or is the workflow's result.
	Summary string `json:"summary"`
	// Next is zero when the chore is done.
	Next time.Time `json:"next,omitzero"`
}

// StepActivity names the activity that takes a step of this kind of chore.
func (k Kind) StepActivity() string { return k.WorkflowType() + "Step" }
