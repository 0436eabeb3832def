package workflows

import (
	"fmt"
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/tidings-fetch/tidings/internal/contract"
	"github.com/tidings-fetch/tidings/internal/feed/feedurl"
)

type feed struct {
	id    string
	state contract.FeedState
	// secondTry waits for its turn at the site.
	secondTry *contract.CheckInput
	checks    int
	inbox     inbox
	timer     timer
	recent    recentChecks
	shown     attributes
	name      shownName
}

// Feed is the life of one feed: sleep until a check is due or a signal comes, act, and sleep again.
// It ends only when the feed is purged or merged, and returns which. The activities work out each time
// by schedule.Next, so that the rules can change without breaking the replay of running workflows.
func Feed(ctx workflow.Context, in contract.FeedInput) (string, error) {
	f := &feed{id: in.ID, secondTry: in.Again, inbox: newInbox(ctx, in.Pending), recent: in.Recent, shown: inheritedAttributes(ctx)}
	if err := workflow.SetQueryHandler(ctx, contract.QueryStatus, func() (contract.Schedule, error) {
		return f.state.Schedule, nil
	}); err != nil {
		return "", err
	}
	var err error
	if in.State != nil {
		f.name = shownName(in.State.FeedName)
		redactOld(in.State)
		err = f.show(ctx, in.State)
	} else {
		drain(f.inbox.wake)
		err = f.readSchedule(ctx)
	}
	for ; err == nil; err = f.waitAndAct(ctx) {
		switch {
		case f.state.Gone != "" && !f.inbox.waiting():
			return f.state.Gone, f.clearStatus(ctx)
		case workflow.GetInfo(ctx).GetCurrentHistoryLength() >= f.maxEvents() && f.inbox.mayHandOver(ctx):
			if err := f.clearStatus(ctx); err != nil {
				return "", err
			}
			return "", workflow.NewContinueAsNewError(ctx, contract.Feed.WorkflowType(), contract.FeedInput{
				Input: contract.Input{ID: f.id, Name: f.state.Name}, State: &f.state, Again: f.secondTry, Pending: f.inbox.handOver(), Recent: f.recent,
			})
		}
	}
	return "", err
}

// maxEvents is where a run hands over to a new one: after about eleven checks. Each check replays the run's history,
// so a longer run would cost more than the hand-overs that it saves.
func (f *feed) maxEvents() int {
	if f.state.Version == 0 {
		return 150
	}
	return 72
}

// waitAndAct waits for the timer or for signals, and does what they ask.
func (f *feed) waitAndAct(ctx workflow.Context) error {
	if !f.inbox.waiting() {
		f.setTimer(ctx)
	}
	if err := workflow.Await(ctx, func() bool { return f.timer.fired() || f.inbox.waiting() }); err != nil {
		return err
	}
	if boost, found := f.inbox.takeBoost(); found {
		return f.boost(ctx, boost)
	}
	// Signals are taken before the request, so a refresh that arrives during it gets one of its own. Each also moves
	// the check's id on: a task that is repeated with one more refresh must not pass for the check that it stored.
	f.checks += f.inbox.refresh.Len()
	woken, refresh := f.inbox.take()
	rang, at := f.timer.take()
	switch due := f.state.Schedule.NextCheckAt; {
	case refresh:
		return f.check(ctx, time.Time{})
	case rang && due != nil && !at.Before(*due):
		return f.check(ctx, *due)
	case rang || woken:
		return f.readSchedule(ctx)
	}
	return nil
}

// wait is why a feed sleeps.
type wait int

const (
	// idle has no timer: the feed has no active reader, or its domain is blocked. A signal ends it.
	idle wait = iota
	// scheduled is the regular interval, from 10 minutes for a boost to 7 days after a silent year.
	scheduled
	// backingOff follows a failure. It doubles from 15 minutes to a day, or to a week after a silent year.
	backingOff
	// held is the publisher's Retry-After, or a wait for a turn at the site. A refresh does not cut it short.
	held
)

func (f *feed) wait() wait {
	switch s := f.state.Schedule; {
	case s.NextCheckAt == nil:
		return idle
	case s.HeldUntil != nil:
		return held
	case s.Failures > 0:
		return backingOff
	}
	return scheduled
}

// setTimer gives the last outcome too, since the Web UI's timeline shows only timers' summaries. The first
// of a run names the feed; on all of them that would crowd out the reason.
func (f *feed) setTimer(ctx workflow.Context) {
	s := f.state
	summary := ""
	if f.timer.cancel == nil {
		summary = brief(s.Name, 50) + ": "
	}
	if s.Last != "" {
		summary += brief(s.Last, 70) + " → "
	}
	switch {
	case f.wait() == idle:
		f.timer.stop()
	case !s.ChangesAt.IsZero():
		f.timer.set(ctx, s.ChangesAt, summary+"until a boost, lease or reader runs out; "+s.Wait)
	default:
		f.timer.set(ctx, *s.Schedule.NextCheckAt, summary+s.Wait)
	}
}

func (f *feed) readSchedule(ctx workflow.Context) error {
	var state contract.FeedState
	if err := workflow.ExecuteLocalActivity(local(ctx, ""), a.ReadSchedule, f.id).Get(ctx, &state); err != nil {
		return err
	}
	return f.adopt(ctx, &state)
}

func (f *feed) boost(ctx workflow.Context, in contract.BoostInput) error {
	in.FeedID = f.id
	summary := "boost"
	if in.End {
		summary = "end a boost"
	}
	var state contract.FeedState
	if err := workflow.ExecuteLocalActivity(local(ctx, summary), a.SetBoost, in).Get(ctx, &state); err != nil {
		return err
	}
	return f.adopt(ctx, &state)
}

// check goes through the tries of one check. After a 403, a challenge or no answer, it gets a second try from
// another static address, and then one through the browser. due is zero for a refresh.
func (f *feed) check(ctx workflow.Context, due time.Time) error {
	f.checks++
	id := fmt.Sprintf("%s.%d", workflow.GetInfo(ctx).WorkflowExecution.RunID, f.checks)
	in := contract.CheckInput{FeedID: f.id, ID: id, Route: f.state.Route}
	if f.secondTry != nil {
		in = *f.secondTry
	}
	in.Due = due
	for {
		var result contract.CheckResult
		switch err := f.try(ctx, in).Get(ctx, &result); {
		case notPickedUp(err): // that route is skipped, and any worker picks the next
			in.Missing, in.Route = append(in.Missing, in.Route), contract.DefaultRoute
		case err != nil:
			return err
		case result.State == nil: // a second try, at once
			in = *result.Again
		default: // the check has ended, or is held
			f.secondTry = result.Again
			return f.adopt(ctx, result.State)
		}
	}
}

// try runs the check of a quick site inside this workflow task, at half the cost. Any other goes through a task queue.
func (f *feed) try(ctx workflow.Context, in contract.CheckInput) workflow.Future {
	summary := "check " + f.state.Name
	switch {
	case in.Failure != nil:
		summary = "try again after: " + in.Failure.Message
	case in.Due.IsZero():
		summary = "refresh " + f.state.Name
	case f.wait() == held:
		summary += " after a hold"
	case f.wait() == backingOff:
		summary += " after backing off"
	}
	if in.Route != contract.DefaultRoute {
		summary = "via " + string(in.Route) + ": " + summary
	} else if f.state.Quick {
		return workflow.ExecuteLocalActivity(local(ctx, summary), a.Check, in)
	}
	return workflow.ExecuteActivity(queued(ctx, in.Route.Queue(), summary), a.Check, in)
}

// adopt takes over an activity's state. One that has an outcome to tell gets a new timer, whose summary shows it.
func (f *feed) adopt(ctx workflow.Context, state *contract.FeedState) error {
	redactOld(state)
	if state.Last != "" && state.Version > 0 {
		f.timer.stop()
	}
	f.recent.add(state.Last, workflow.Now(ctx))
	return f.show(ctx, state)
}

// show makes a state the present one, in the Web UI too.
func (f *feed) show(ctx workflow.Context, state *contract.FeedState) error {
	if f.state = *state; state.Gone != "" {
		return nil
	}
	workflow.SetCurrentDetails(ctx, f.recent.details(state))
	return f.showAttributes(ctx)
}

// redactOld is for a state from the first release, replayed or carried over, which has whole paths.
func redactOld(state *contract.FeedState) {
	if state.Version == 0 {
		state.Name, state.Last = feedurl.Redact(state.Name), feedurl.Redact(state.Last)
	}
}
