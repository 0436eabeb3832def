// Package starter signals the workflows of a running Tidings from Go, with the same effect as its HTTP API.
// It needs only a Temporal client, and compiles none of the service.
package starter

import (
	"context"
	"errors"
	"fmt"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"

	"github.com/tidings-fetch/tidings/internal/contract"
)

type (
	// Boost says how long a boost lasts, in Seconds, and which Reader owns it.
	// The zero value is the operator's boost for 30 days.
	Boost = contract.Boost
	// Schedule says when a feed is checked next, and why. It is the schedule object of the HTTP API.
	Schedule = contract.Schedule
)

// ErrNoWorkflow reports a feed id that has no running workflow: it is wrong, or the feed was purged or merged.
var ErrNoWorkflow = contract.ErrNoWorkflow

// Starter reaches feeds by the ids that the HTTP API gives them. It is safe for concurrent use.
type Starter struct{ temporal client.Client }

// New wraps a client of the Temporal namespace that Tidings runs in.
func New(temporal client.Client) *Starter { return &Starter{temporal} }

// Boost has a feed checked every ten minutes. A signal has no answer, so the boost of a reader who may
// not boost is dropped; Status shows whether it took effect.
func (s *Starter) Boost(ctx context.Context, feedID string, boost Boost) error {
	return explain(feedID, s.temporal.SignalWorkflow(ctx, contract.Feed.WorkflowID(feedID), "", contract.SignalBoost, boost))
}

// Unboost ends one reader's boost, or the operator's if reader is empty.
func (s *Starter) Unboost(ctx context.Context, feedID, reader string) error {
	return explain(feedID, s.temporal.SignalWorkflow(ctx, contract.Feed.WorkflowID(feedID), "", contract.SignalUnboost, Boost{Reader: reader}))
}

// Refresh has a feed checked now, unless its publisher asked for a pause or it has no active reader.
func (s *Starter) Refresh(ctx context.Context, feedID string) error {
	return explain(feedID, s.temporal.SignalWorkflow(ctx, contract.Feed.WorkflowID(feedID), "", contract.SignalRefresh, nil))
}

// Status returns a feed's schedule as its workflow last saw it.
func (s *Starter) Status(ctx context.Context, feedID string) (schedule Schedule, err error) {
	answer, err := s.temporal.QueryWorkflow(ctx, contract.Feed.WorkflowID(feedID), "", contract.QueryStatus)
	if err != nil {
		return schedule, explain(feedID, err)
	}
	return schedule, answer.Get(&schedule)
}

// Wake has a workflow read the store again, and starts it if it is not running. Tidings does this
// itself after every change; apps have no need to. The label names the workflow in the Web UI.
func (s *Starter) Wake(ctx context.Context, kind contract.Kind, id, label string) error {
	options := client.StartWorkflowOptions{TaskQueue: kind.Queue(), StaticSummary: contract.Literal(label)}
	_, err := s.temporal.SignalWithStartWorkflow(ctx, kind.WorkflowID(id), contract.SignalWake, nil,
		options, kind.WorkflowType(), contract.Input{ID: id, Name: label})
	return err
}

func explain(feedID string, err error) error {
	if _, missing := errors.AsType[*serviceerror.NotFound](err); missing {
		return fmt.Errorf("feed %s: %w", feedID, ErrNoWorkflow)
	}
	return err
}
