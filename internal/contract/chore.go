package contract

import "time"

// ChoreInput starts any workflow but a feed's.
type ChoreInput struct {
	ID string `json:"id"`
}

// Step is the result of one step of a chore: what happened, and when to take the next.
type Step struct {
	// Summary labels the timer, or is the workflow's result.
	Summary string `json:"summary"`
	// Next is zero when the chore is done.
	Next time.Time `json:"next,omitzero"`
}
