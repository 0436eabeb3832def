package feeds

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/tidings-fetch/tidings/internal/contract"
	"github.com/tidings-fetch/tidings/internal/fetch"
	"github.com/tidings-fetch/tidings/internal/ingest"
	"github.com/tidings-fetch/tidings/internal/parse"
	"github.com/tidings-fetch/tidings/internal/schedule"
	"github.com/tidings-fetch/tidings/internal/store"
)

// try is one attempt at a check.
type try struct {
	*Checker
	in    contract.CheckInput
	kind  fetch.Kind
	feed  store.Feed
	began time.Time
}

// Check makes one try of a check, unless the store says that none is wanted after all.
func (c *Checker) Check(ctx context.Context, in contract.CheckInput) (contract.CheckResult, error) {
	t := try{Checker: c, in: in, kind: fetch.Check, began: c.Now()}
	result, err := t.check(ctx)
	if errors.Is(err, store.ErrNotFound) { // purged, perhaps while we fetched
		return t.apply(ctx, noChange)
	}
	return result, err
}

// GiveUp records a check that Tidings itself cannot finish as failed, so that the feed backs off.
func (c *Checker) GiveUp(ctx context.Context, in contract.CheckInput) (contract.CheckResult, error) {
	t := try{Checker: c, in: in, feed: store.Feed{ID: in.FeedID}}
	t.in.Due = time.Time{}
	return t.fail(ctx, &contract.Failure{Message: "the feed could not be stored; the worker's log says why"})
}

func (t *try) check(ctx context.Context) (result contract.CheckResult, err error) {
	if t.feed, err = t.Store.Feed(ctx, t.in.FeedID, t.began); err != nil {
		return result, err
	}
	if !t.wanted() {
		if result, err = t.apply(ctx, noChange); t.feed.HeldUntil.After(t.began) && t.in.Failure != nil {
			result.Again = &t.in
		}
		return result, err
	}
	if at, missed := schedule.CatchUp(Facts(&t.feed, t.began), t.feed.NextCheckAt, t.began); missed && t.scheduled() {
		return t.apply(ctx, func(_ *store.Tx, f *store.Feed) error {
			f.CatchUpAt = at
			return nil
		})
	}
	if t.in.Failure != nil && t.in.Way == contract.Plain {
		// Either the plain way is next, or the way that was next had no worker.
		if way, found, err := t.nextWay(ctx); err != nil || !found || way != contract.Plain {
			return t.moveOn(ctx)
		}
	}
	return t.request(ctx)
}

func (t *try) scheduled() bool { return !t.in.Due.IsZero() && t.in.Failure == nil }

func (t *try) wanted() bool {
	f := &t.feed
	due := PlanOf(f, t.began).Due
	if f.MergedInto != "" || f.LastCheckID == t.in.ID || due.IsZero() {
		return false
	}
	// The timer ran on Temporal's clock, which may be ahead of ours.
	now := t.began
	if t.in.Due.After(now) {
		now = t.in.Due
	}
	if t.scheduled() {
		return !due.After(now)
	}
	return !f.RetryAfter.After(now) && !f.HeldUntil.After(now)
}

func (t *try) request(ctx context.Context) (contract.CheckResult, error) {
	f := &t.feed
	req := fetch.Request{Kind: t.kind, URL: f.URL, Subscribers: f.ActiveReaders, Turn: f.HeldUntil}
	req.ETag, req.LastModified = conditions(f.Validators, t.began)
	resp, err := t.Door.Do(ctx, req)
	if err == nil && resp.Status == http.StatusNotModified && req.ETag == "" && movedTo(f.URL, resp) != "" {
		// Any old page answers 304 to a date, so that does not show that the new address is a feed.
		resp.Close()
		if f.LastModified = nil; req.LastModified != "" {
			return t.request(ctx)
		}
	}
	switch err := err.(type) {
	case nil:
		defer resp.Close()
		return t.answered(ctx, resp, req.ETag != "" || req.LastModified != "")
	case *fetch.Held:
		return t.hold(ctx, err)
	case *fetch.Error:
		if err.Code == fetch.Disallowed {
			return t.disallowed(ctx, err.Message)
		}
		return t.fail(ctx, &contract.Failure{
			Message: err.Message, DurationMS: t.Now().Sub(t.began).Milliseconds(),
			Elsewhere: err.Code == fetch.Network || err.Code == fetch.Timeout,
		})
	default:
		return contract.CheckResult{}, err
	}
}

func (t *try) answered(ctx context.Context, resp *fetch.Response, conditional bool) (contract.CheckResult, error) {
	f, now := &t.feed, t.Now()
	if resp.Status == http.StatusNotModified && conditional {
		return t.succeed(ctx, resp, nil, after304(f.Validators, resp, now))
	}
	digest := digestOf(resp)
	validators := after200(f.Validators, resp, digest, now)
	if resp.Status/100 == 2 && digest == f.Digest {
		return t.succeed(ctx, resp, nil, validators)
	}
	doc, err := read(resp)
	if err == nil {
		return t.succeed(ctx, resp, doc, validators)
	}
	// An imported line may be a web page. It is followed once, to the feed that it advertises.
	if f.LastSuccessAt.IsZero() && f.LastStatus/100 != 2 {
		if link := advertised(f.URL, resp); link != "" {
			return t.apply(ctx, func(tx *store.Tx, f *store.Feed) error {
				f.LastStatus, f.HeldUntil = resp.Status, time.Time{}
				return tx.MoveFeed(ctx, f, link)
			})
		}
	}
	return t.fail(ctx, failureOf(resp, err))
}

func (t *try) succeed(ctx context.Context, resp *fetch.Response, doc *parse.Document, validators store.Validators) (contract.CheckResult, error) {
	now := t.Now()
	r := newRecord(t.in.ID, t.via(), resp, now)
	job := ingest.Job{Feed: t.feed, Now: now, Thumbnails: !t.feed.LastSuccessAt.IsZero()}
	if doc != nil {
		job.Items = doc.Items
	}
	var saved store.Feed
	got, err := ingest.Apply(ctx, t.Store, job, func(tx *store.Tx, got ingest.Result) (err error) {
		saved, err = t.changeIn(ctx, tx, t.feed.ID, t.once(func(tx *store.Tx, f *store.Feed) error {
			f.Validators = validators
			t.rememberWay(f, now)
			if moved := movedTo(f.URL, resp); moved != "" {
				if err := tx.MoveFeed(ctx, f, moved); err != nil {
					return err
				}
			}
			return r.succeeded(ctx, tx, f, resp, doc, got)
		}))
		return err
	})
	if err != nil {
		return contract.CheckResult{}, err
	}
	defer t.announce(&saved, got)
	return t.report(&saved, &r.check), nil
}

func (t *try) disallowed(ctx context.Context, why string) (contract.CheckResult, error) {
	r := &record{t.in.ID, store.Check{At: t.Now(), Outcome: store.Disallowed, Via: t.via(), Error: why}}
	return t.finish(ctx, r, func(tx *store.Tx, f *store.Feed) error {
		f.Failures = 0
		return r.save(ctx, tx, f)
	})
}

func (t *try) hold(ctx context.Context, held *fetch.Held) (contract.CheckResult, error) {
	t.Observe(Event{Feed: t.feed})
	result, err := t.apply(ctx, func(_ *store.Tx, f *store.Feed) error {
		f.HeldUntil, f.HeldReason = held.Until, held.Reason
		return nil
	})
	if t.in.Failure != nil {
		result.Again = &t.in
	}
	return result, err
}

// apply changes the feed without counting a check.
func (t *try) apply(ctx context.Context, change Change) (contract.CheckResult, error) {
	state, err := t.change(ctx, t.in.FeedID, t.Store.WriteLight, change)
	return contract.CheckResult{State: state}, err
}

// finish saves a check that stores no entries.
func (t *try) finish(ctx context.Context, r *record, change Change) (contract.CheckResult, error) {
	var saved store.Feed
	if err := t.Store.Write(ctx, func(tx *store.Tx) (err error) {
		saved, err = t.changeIn(ctx, tx, t.feed.ID, t.once(change))
		return err
	}); err != nil {
		return contract.CheckResult{}, err
	}
	return t.report(&saved, &r.check), nil
}

// once guards against a worker that was taken for dead and finishes the same check as its successor.
func (t *try) once(change Change) Change {
	return func(tx *store.Tx, f *store.Feed) error {
		if f.LastCheckID == t.in.ID {
			return nil
		}
		held, reason := f.HeldUntil, f.HeldReason
		err := change(tx, f)
		// A check that a hub asked for during this one may be about a newer post, and keeps its turn.
		if held.After(t.feed.HeldUntil) && held.After(t.Now()) {
			f.HeldUntil, f.HeldReason = held, reason
		}
		return err
	}
}

func (t *try) report(f *store.Feed, check *store.Check) contract.CheckResult {
	event := Event{Feed: *f, Check: check, Scheduled: t.scheduled()}
	if event.Scheduled {
		event.Late = max(t.began.Sub(t.feed.NextCheckAt), 0)
	}
	t.Observe(event)
	return contract.CheckResult{State: stateOf(f, Summarize(check), t.Now())}
}

func (t *try) via() string { return cmp.Or(string(t.Way), string(contract.PoolStatic)) }
