package check

import (
	"context"
	"errors"
	"time"

	"github.com/tidings-fetch/tidings/internal/check/ingest"
	"github.com/tidings-fetch/tidings/internal/check/moves"
	"github.com/tidings-fetch/tidings/internal/contract"
	"github.com/tidings-fetch/tidings/internal/feed"
	"github.com/tidings-fetch/tidings/internal/feed/schedule"
	"github.com/tidings-fetch/tidings/internal/store"
)

// errOvertaken drops an answer from an endpoint that the feed has left meanwhile.
var errOvertaken = errors.New("the feed has moved during its check")

// store compares a document that no check fetched, and commits it.
func (c *Checker) store(ctx context.Context, try feed.Try, result feed.Result, job ingest.Job) (Event, error) {
	job.Now = try.Began
	changes, err := ingest.Compare(ctx, c.Store, job)
	if err != nil {
		return Event{}, err
	}
	return c.commit(ctx, try, result, changes)
}

func (c *Checker) commitResult(ctx context.Context, try feed.Try, result feed.Result) (Event, error) {
	return c.store(ctx, try, result, ingest.Job{})
}

// commit stores the changes batch by batch, and the result with the last, so that a feed's validators are never
// ahead of its entries. If another writer gets in between, what is left is compared again.
func (c *Checker) commit(ctx context.Context, try feed.Try, result feed.Result, changes *ingest.Changes) (done Event, err error) {
	write := c.Store.Write
	switch feed.DurabilityOf(try, result) {
	case feed.Routine:
		write = c.Store.WriteRoutine
	case feed.Derived:
		write = c.Store.WriteLight
	}
	for err == nil {
		batch := changes.Next()
		err = write(ctx, func(tx *store.Tx) (err error) {
			if err = tx.SaveEntries(ctx, batch.Batch, changes.Now); err == nil && batch.Last {
				done, err = c.apply(ctx, tx, try, result, batch)
			}
			return err
		})
		switch {
		case errors.Is(err, store.ErrRaced):
			err = changes.CompareAgain(ctx)
		case err == nil && batch.Last:
			c.Observe(done)
			return done, nil
		case err == nil:
			changes.Stored(batch)
		}
	}
	return Event{}, err
}

// apply locks the feed, and saves what feed.Apply makes of it.
func (c *Checker) apply(ctx context.Context, tx *store.Tx, try feed.Try, result feed.Result, batch ingest.Batch) (done Event, err error) {
	now, news := c.Now(), batch.News
	before, posts, err := tx.LockFeedWithPosts(ctx, try.FeedID, now)
	if err != nil {
		return done, err
	}
	if len(batch.Added) > 0 && !before.Fetched() && !before.AnnounceAfter.Equal(batch.AnnounceAfter) { // an import came during the request
		return done, store.ErrRaced
	}
	if news.OverLimit {
		result = feed.OverLimit(result)
	}
	if before.LastCheckID == try.ID && try.ID != "" { // a worker that was taken for dead has finished this check too
		result = nil
	}
	f := before
	news.Muted = news.Muted || f.MutedEdits
	f.Relinked = f.Relinked || news.Relinked
	switch r := result.(type) {
	case feed.Fetched:
		if news.Muted, err = c.takeOver(ctx, tx, &f, r, news); err == nil && f.Displaced && !r.CutOff {
			err = moves.Merge(ctx, tx, &f, batch.Added, now)
		}
	case feed.Failed:
		if f.Displaced && f.Empty() {
			err = moves.FallBack(ctx, tx, &f, r.Code, now)
		}
	}
	tx.CountAddedPosts(&posts, f.ID, now)
	news.Posting = posts
	if err == nil && feed.DurabilityOf(try, result) != feed.Derived && f.LacksRhythm() {
		news.StoredDates, err = tx.PostDates(ctx, f.ID, schedule.PostsKept)
	}
	if err != nil {
		return done, err
	}

	done = Event{Result: result, News: news, Scheduled: try.Trigger == feed.ByTimer}
	if done.Scheduled {
		done.Late = max(try.Began.Sub(before.NextCheckAt), 0)
	}
	done.Feed, done.Check = feed.Apply(f, try, result, news, now)
	err = tx.EndCheck(ctx, &before, &done.Feed, done.Check, now)
	if try.Trigger == feed.ByVisitor {
		tx.WakeIfChanged(&before, &done.Feed, now)
	} else { // the workflow learns of the change from the answer, and needs no signal
		tx.Expect(contract.Feed, f.ID, done.Feed.NextTimer(now))
	}
	return done, err
}

// takeOver stores what a fetched feed says of itself, deals with a gap, and announces the edits whose time has come.
func (c *Checker) takeOver(ctx context.Context, tx *store.Tx, f *feed.Feed, r feed.Fetched, news feed.News) (stillMuted bool, err error) {
	now := c.Now()
	if r.Description != nil {
		err = describe(ctx, tx, f, *r.Description, now)
	}
	if err == nil && news.Gap {
		err = closeGap(ctx, tx, f, r.OlderURL, now)
	}
	if err == nil && f.Relink(now) {
		err = tx.AnnounceRelinked(ctx, f.ID, feed.RelinkedEpisodes, now)
	}
	if err != nil || !news.Muted {
		return false, err
	}
	entries, err := tx.MutedEntries(ctx, f.ID)
	for _, e := range entries {
		if ingest.Settled(e.Edits, f.Checks+1) {
			tx.Announce(now, feed.EntryRef{FeedID: f.ID, ID: e.ID})
		} else {
			stillMuted = true
		}
	}
	return stillMuted, err
}

// describe also takes a show out of the catalogue once it asks for that.
func describe(ctx context.Context, tx *store.Tx, f *feed.Feed, d feed.SelfDescription, now time.Time) error {
	if d.Unlisted {
		if err := tx.DeleteListing(ctx, f.ID); err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
	}
	return tx.Describe(ctx, f, d, now)
}
