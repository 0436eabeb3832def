package feed

import (
	"cmp"
	"net/http"
	"time"

	"github.com/tidings-fetch/tidings/internal/contract"
)

// A site that answers within these is quick, and its next check may run inside the workflow's own task.
const (
	quickTime  = time.Second
	quickBytes = 2 << 20
)

// Apply returns the feed as a try's result leaves it, and the check to record if the result ends one.
// A nil result only brings the schedule up to date.
func Apply(f Feed, try Try, result Result, news News, now time.Time) (Feed, *Check) {
	var check *Check
	before := f
	switch r := result.(type) {
	case Fetched:
		check = &Check{Outcome: OutcomeUnchanged, Status: r.Status, NewEntries: news.New, Bytes: r.WireBytes, DurationMS: r.Duration.Milliseconds()}
		check.Gap, f.Documents = news.Gap, f.afterRead(r, news)
		if news.New+news.Edited > 0 {
			check.Outcome = OutcomeUpdated
		}
		f.LastSuccessAt, f.Failures, f.RetryAfter = now, 0, time.Time{}
		f.Quick, f.MutedEdits = r.Duration < quickTime && r.BodyBytes < quickBytes, news.Muted
		f.Validators, f.Routes = f.afterAnswer(r, now), f.afterSuccess(try, now)
	case Failed: // entries and validators stay as they are
		check = &Check{Outcome: OutcomeFailed, Status: r.Status, Bytes: r.Bytes, DurationMS: r.DurationMS, Error: r.Message}
		check.NewEntries = news.New                           // those that the daily limit had room for
		check.ErrorCode = cmp.Or(r.Code, contract.ErrorOther) // a try from before the upgrade has none
		f.Failures, f.RetryAfter, f.Quick = f.failuresAfter(r), r.RetryAt, false
		f.Routes = f.afterFailure(try, now)
	case Disallowed:
		check = &Check{Outcome: OutcomeDisallowed, Error: r.Why, ErrorCode: contract.ErrorDisallowed}
		f.Failures = 0
	case Postponed:
		f.HeldUntil, f.HeldReason, f.AskPrevious = r.Until, r.Reason, f.AskPrevious && r.AtPrevious
		if r.Unconditional { // or each turn would be spent on the same 304
			f.ETag, f.LastModified = nil, nil
		}
	case Searching:
		f.Search, f.HeldUntil, f.RecheckAt = r.Search.Save(), time.Time{}, now
	case Advertised:
		f.Search, f.HeldUntil = "", time.Time{}
	case Missed:
		f.CatchUpAt = r.CatchUpAt
	case Pushed:
		f.Rate, f.MutedEdits = news.Posting.Rate(now), news.Muted
	case Paged:
		f.Rate = news.Posting.Rate(now)
	}
	f.Intake = f.Intake.After(news.Counted, now)
	if check != nil {
		f.Checks++
		check.Number, check.At, check.Via = f.Checks, now, try.Via
		f.LastCheckID, f.LastCheckedAt, f.LastStatus, f.LastError = try.ID, now, check.Status, check.Error
		f.ErrorCode, f.Disallowed = check.ErrorCode, check.Outcome == OutcomeDisallowed
		f.ReportedFailing = check.ErrorCode != "" && (f.ReportedFailing || f.broken())
		f.Search = try.Search.Save()
		f.askNewURL(try.Trigger, now)
		f.AskPrevious = f.PreviousURL != "" && (check.Status == http.StatusUnauthorized || check.Status == http.StatusForbidden)
		f.Waits, f.Rate = f.AfterCheck(try.Waits), news.Posting.Rate(now)
		f.compareWithPushes(try, check.Outcome, news, now)
	}
	f.learn(&before, result, news, now)
	f.queueAfter(try, result, now)
	f.Reschedule(now)
	return f, check
}

// Durability says what is lost with a result, if a power cut comes before it has reached the disk.
type Durability int

const (
	// Lasting is news, a failure or a refresh's hold, and must not be lost.
	Lasting Durability = iota
	// Routine is a check that found the feed as it was. The feed would only be checked again.
	Routine
	// Derived would be worked out again.
	Derived
)

// DurabilityOf classes a try's result.
func DurabilityOf(try Try, result Result) Durability {
	switch r := result.(type) {
	case Fetched:
		if r.Description == nil {
			return Routine
		}
		return Lasting
	case Failed, Disallowed, Pushed, Paged:
		return Lasting
	case Postponed:
		if try.Due.IsZero() { // the hold is all that is left of a refresh
			return Lasting
		}
	}
	return Derived
}
