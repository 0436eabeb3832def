package store

import (
	"context"
	"errors"
	"time"

	"github.com/tidings-fetch/tidings/internal/contract"
	"github.com/tidings-fetch/tidings/internal/feed"
)

const (
	// erased is the merged_into of a feed whose rows wait to be deleted. No feed has this id, so it answers for nothing.
	erased = "erased"
	// erasureOpen is a setting that exists from an erasure's first commit until its bytes are gone.
	erasureOpen = "erasure_open"
	// eraseBatch is how many rows one transaction deletes, and eraseBytes how much text, since SQLite overwrites it.
	eraseBatch = 200
	eraseBytes = 2 << 20
)

type erasedFeed struct {
	ID string
	feed.Location
}

// EraseFeed takes a locked feed out of use for good, with those that were merged into it.
// That is quick, however large they are. FinishErasures deletes their rows.
func (tx *Tx) EraseFeed(ctx context.Context, id string, now time.Time) error {
	feeds, err := all[erasedFeed](ctx, tx.queries, selectFrom[erasedFeed]("feeds")+`WHERE id IN (`+withMerged+`)`, id)
	if err == nil {
		err = tx.bypass(ctx, id)
	}
	for _, f := range feeds {
		if err == nil {
			err = tx.forgetURLs(ctx, f)
		}
		if err == nil {
			err = tx.retire(ctx, f.ID, now)
		}
	}
	if err != nil {
		return err
	}
	return tx.openErasure(ctx)
}

// forgetURLs deletes a feed's endpoints, also those that a merge handed on, except where its successor is now.
func (tx *Tx) forgetURLs(ctx context.Context, f erasedFeed) error {
	successor, err := one[erasedFeed](ctx, tx.queries, selectFrom[erasedFeed]("feeds")+`WHERE id = $1`, f.MergedInto)
	if err != nil && !errors.Is(err, ErrNotFound) {
		return err
	}
	for _, key := range []string{f.Key(), f.Previous().Key(), f.OtherSource} {
		if successor.ID != "" && key != "" && key != successor.Key() {
			if err := tx.run(ctx, `UPDATE feed_urls SET feed_id = $2 WHERE url_hash = $1 AND feed_id = $3`, key, f.ID, successor.ID); err != nil {
				return err
			}
		}
	}
	if err := tx.run(ctx, `UPDATE feeds SET previous_url = '' WHERE id = $1 AND previous_url IN ($2, $3)`, f.MergedInto, f.URL, f.Previous().URL); err != nil {
		return err
	}
	return tx.runAll(ctx, []string{
		`DELETE FROM pauses WHERE url_hash IN (SELECT url_hash FROM feed_urls WHERE feed_id = $1)`,
		`DELETE FROM feed_urls WHERE feed_id = $1`,
		`UPDATE import_items SET url = '' WHERE feed_id = $1`, // another reader's, who has left it since
	}, f.ID)
}

// retire hides a feed and has its workflows deleted. The new version stops a check that is storing entries.
func (tx *Tx) retire(ctx context.Context, id string, now time.Time) error {
	if err := tx.run(ctx, `UPDATE feeds SET merged_into = $2, left_by = '', version = version + 1 WHERE id = $1`, id, erased); err != nil {
		return err
	}
	for _, kind := range contract.OfAFeed {
		tx.eraseWorkflow(kind, id, now)
	}
	leases, err := tx.LockLeases(ctx, id)
	if err != nil {
		return err
	}
	if len(leases) > 0 { // its workflow first tells the hub
		tx.Start(Wakeup{contract.Lease, id, now, "an erased feed"})
	}
	return tx.runAll(ctx, []string{`DELETE FROM subscriptions WHERE feed_id = $1`, `DELETE FROM catalog WHERE feed_id = $1`}, id)
}

// eraseWorkflow has the reconciler delete a workflow, once a signal that is on its way can no longer start it again.
func (tx *Tx) eraseWorkflow(kind contract.Kind, id string, now time.Time) {
	tx.Expect(kind, id, time.Time{})
	tx.Start(Wakeup{contract.Erasure, kind.WorkflowID(id), now.Add(SignalTime), erased})
}

// openErasure notes that FinishErasures has work. The value is new each time, so a pass that began earlier leaves it.
func (tx *Tx) openErasure(ctx context.Context) error {
	_, err := tx.changeSetting(ctx, erasureOpen, NewID())
	return err
}

// FinishErasures deletes the rows of erased feeds in short transactions, and then the bytes that deleted rows leave in SQLite.
func (s *Store) FinishErasures(ctx context.Context, now time.Time) error {
	// One pass serves all who waited for the pass before it.
	s.erasing.Lock()
	defer s.erasing.Unlock()
	pass, err := one[string](ctx, s.queries, `SELECT value FROM settings WHERE name = $1`, erasureOpen)
	if err != nil && !errors.Is(err, ErrNotFound) {
		return err
	}
	// A purge that was cut off has left rows too, but no bytes that must go.
	if err := s.deleteErased(ctx, now); err != nil || pass == "" {
		return err
	}
	if err := s.Write(ctx, func(tx *Tx) error { return tx.deleteLeftovers(ctx, now) }); err != nil {
		return err
	}
	if err := s.engine.scrub(ctx); err != nil {
		return err
	}
	return s.WriteLight(ctx, func(tx *Tx) error {
		return tx.run(ctx, `DELETE FROM settings WHERE name = $1 AND value = $2`, erasureOpen, pass)
	})
}

func (s *Store) deleteErased(ctx context.Context, now time.Time) (err error) {
	for err == nil {
		err = s.WriteLight(ctx, func(tx *Tx) error { return tx.deleteSomeErased(ctx, now) })
	}
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	return err
}

// deleteSomeErased deletes a batch of an erased feed's rows, and with the last the feed. It returns ErrNotFound if none is left.
func (tx *Tx) deleteSomeErased(ctx context.Context, now time.Time) error {
	id, err := one[string](ctx, tx.queries, `SELECT id FROM feeds WHERE merged_into <> '' AND merged_into = $1 LIMIT 1`+tx.forUpdate(), erased)
	if err != nil {
		return err
	}
	if deleted, err := tx.exec(ctx, `DELETE FROM subscriptions
		WHERE feed_id = $1 AND reader_id IN (SELECT reader_id FROM subscriptions WHERE feed_id = $1 LIMIT $2)`, id, eraseBatch); deleted > 0 || err != nil {
		return err
	}
	sizes, err := all[sized](ctx, tx.queries, `SELECT id AS number, `+entrySize+` AS size FROM entries WHERE feed_id = $1 LIMIT $2`, id, eraseBatch)
	if err != nil {
		return err
	}
	entries, err := all[struct{ URL, PageID string }](ctx, tx.queries, `DELETE FROM entries
		WHERE feed_id = $1 AND id`+tx.in("$2")+` RETURNING url, page_id`, id, list(tx.queries, fitting(sizes, eraseBytes)))
	if err != nil {
		return err
	}
	var pages []string
	for _, e := range entries {
		pages = append(pages, feed.KeyOf(pageURL(e.URL)), e.PageID)
	}
	if len(entries) == 0 {
		if pages, err = all[string](ctx, tx.queries, `UPDATE pages SET feed_id = ''
			WHERE id IN (SELECT id FROM pages WHERE feed_id = $1 LIMIT $2) RETURNING id`, id, eraseBatch); err != nil {
			return err
		}
	}
	if len(pages) == 0 {
		return tx.run(ctx, `DELETE FROM feeds WHERE id = $1`, id)
	}
	// A page stays if another feed asked for it or waits for it.
	pages, err = all[string](ctx, tx.queries, `DELETE FROM pages WHERE id`+tx.in("$2")+`
		AND NOT EXISTS (SELECT 1 FROM feeds WHERE feeds.id = pages.feed_id AND feeds.id <> $1)
		AND NOT EXISTS (SELECT 1 FROM entries WHERE page_id <> '' AND page_id = pages.id) RETURNING id`, id, list(tx.queries, pages))
	for _, page := range pages {
		tx.eraseWorkflow(contract.Thumbnail, page, now)
	}
	return err
}

// deleteLeftovers deletes what may name an erased feed's URLs without naming the feed.
func (tx *Tx) deleteLeftovers(ctx context.Context, now time.Time) error {
	for range 2 { // a declared icon, then the site's that it fell back on
		icons, err := tx.deleteUnusedIcons(ctx)
		if err != nil {
			return err
		}
		for _, id := range icons {
			tx.eraseWorkflow(contract.Icon, id, now)
		}
	}
	// A request that finds its pending redirect gone starts over.
	return tx.run(ctx, `DELETE FROM detours`)
}
