package feed

import (
	"reflect"
	"time"

	"github.com/tidings-fetch/tidings/internal/contract"
	"github.com/tidings-fetch/tidings/internal/feed/feedurl"
	"github.com/tidings-fetch/tidings/internal/feed/schedule"
)

// Facts gives the schedule what it needs to know of a feed.
func (f *Feed) Facts(now time.Time) schedule.Facts {
	return schedule.Facts{
		ID: f.ID, AddedAt: f.AddedAt, Rate: f.Rate, Waits: f.Waits, ActiveReaders: f.ActiveReaders, Blocked: f.Blocked,
		Paid: f.PaidUntil.After(now), Boosted: f.BoostedUntil.After(now), Push: f.PushUntil.After(now),
		Checks: f.Checks, LastCheckedAt: f.LastCheckedAt, LastStatus: f.LastStatus, Failures: f.Failures,
		Rhythm: f.Rhythm, Even: f.EvenSchedule,
	}
}

// Timing says when the feed is checked next, and why.
func (f *Feed) Timing(now time.Time) schedule.Timing { return schedule.Next(f.Facts(now)) }

// CurrentStatus sums up a feed. The stored Status lags behind it from a reader's change until the workflow wakes.
func (f *Feed) CurrentStatus() contract.Status {
	switch {
	case f.Blocked:
		return contract.StatusBlocked
	case f.ActiveReaders == 0:
		return contract.StatusIdle
	case f.Disallowed:
		return contract.StatusDisallowed
	case f.Failures > 0:
		return contract.StatusFailing
	}
	return contract.StatusOK
}

// Reschedule brings Status, Unfetched and NextCheckAt up to date. An overdue check keeps its time, so that its lateness stays known.
func (f *Feed) Reschedule(now time.Time) {
	f.moveUp(now)
	f.Status, f.Unfetched, f.Rhythm = f.CurrentStatus(), !f.Fetched(), schedule.Replan(f.Facts(now))
	switch due := f.Timing(now).Due; {
	case due.IsZero() || due.After(now):
		f.NextCheckAt = due
	case f.NextCheckAt.IsZero() || f.NextCheckAt.After(now):
		f.NextCheckAt = now
	}
}

// NextTimer is when the feed's workflow acts next: Forever while it is idle, and the zero time once it has ended.
func (f *Feed) NextTimer(now time.Time) time.Time {
	switch {
	case f.MergedInto != "":
		return time.Time{}
	case f.NextCheckAt.IsZero():
		return Forever
	case f.NextCheckAt.After(now):
		return f.NextCheckAt
	}
	return now
}

// Schedule is the feed's schedule as the API and the status query show it.
func (f *Feed) Schedule(now time.Time) contract.Schedule {
	timing := f.Timing(now)
	s := contract.Schedule{Reason: timing.Reason, NextCheckReason: timing.Why, Failures: f.Failures, Push: f.PushUntil.After(now)}
	if f.BoostedUntil.After(now) {
		s.BoostedUntil = new(f.BoostedUntil)
	}
	if !timing.Due.IsZero() {
		s.IntervalSeconds, s.NextCheckAt = new(int64(timing.Interval/time.Second)), new(timing.Due.UTC())
	}
	if denial := f.MayFetch(ByRefresh, now); denial != nil && !denial.Until.IsZero() {
		s.HeldUntil, s.HeldReason = new(denial.Until.UTC()), &denial.Reason
	}
	return s
}

// WorkflowState is all that the feed's workflow is told.
func (f *Feed) WorkflowState(now time.Time) *contract.FeedState {
	if f.MergedInto != "" {
		return &contract.FeedState{Gone: "merged into " + contract.Feed.WorkflowID(f.MergedInto)}
	}
	timing := f.Timing(now)
	state := &contract.FeedState{
		Version: contract.FeedVersion,
		Name:    feedurl.Display(f.URL), Host: f.Host, Status: f.CurrentStatus(), Schedule: f.Schedule(now), Wait: timing.Why, Quick: f.Quick,
		FeedName:      Naming{f.URL, f.Title, f.Private}.InTemporal(),
		FirstCheckDue: f.Checks == 0 && !timing.Due.IsZero() && !timing.Due.After(now),
	}
	if f.RouteUntil.After(timing.Due) && f.RouteUntil.After(now) {
		state.Route = f.Route
	}
	for _, end := range []time.Time{f.ReadUntil, f.PaidUntil, f.BoostedUntil, f.PushUntil} {
		if end.After(now) && end.Before(timing.Due) && (state.ChangesAt.IsZero() || end.Before(state.ChangesAt)) {
			state.ChangesAt = end
		}
	}
	return state
}

// ChangesWorkflow reports whether a change to a feed is one that its workflow must hear of.
func ChangesWorkflow(before, after *Feed, now time.Time) bool {
	return !reflect.DeepEqual(before.WorkflowState(now), after.WorkflowState(now))
}
