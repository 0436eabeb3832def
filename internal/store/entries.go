package store

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tidings-fetch/tidings/internal/feed"
)

// ErrRaced says that another writer changed a feed's entries since they were read.
var ErrRaced = errors.New("the feed's entries changed meanwhile")

// entryRow is a new entry.
type entryRow struct {
	feed.Draft
	Seq, FirstSeq         int64
	FirstSeenAt, LoggedAt time.Time
	// PageID is the page that it awaits an image from, and PageImage one that is known already.
	PageID, PageImage string
}

// logTail is what a transaction appends to the log at its commit: changed entries, new ones, then events.
type logTail struct {
	announced []feed.EntryRef
	added     []entryRow
	events    []feed.Event
	at        time.Time
}

var seenColumns = `id, first_seq, seq IS NULL AS pruned, ` + columns[feed.Revision]("?")

// SeenLike returns a feed's entries that share a GUID, link or title key with those given.
func (q queries) SeenLike(ctx context.Context, feedID string, like []feed.Keys) ([]feed.Seen, error) {
	var guids, links, titles []int64
	for _, k := range like {
		guids, links, titles = append(guids, k.GUID), append(links, k.Link), append(titles, k.Title)
	}
	distinct := func(keys []int64) any {
		slices.Sort(keys)
		return list(q, slices.DeleteFunc(slices.Compact(keys), func(key int64) bool { return key == 0 }))
	}
	const keys = `SELECT id FROM entries WHERE feed_id = $1 AND `
	return all[feed.Seen](ctx, q, `SELECT `+seenColumns+` FROM entries WHERE feed_id = $1 AND id IN (`+
		keys+`guid_key`+q.in("$2")+` UNION ALL `+keys+`link_key`+q.in("$3")+` UNION ALL `+keys+`title_key`+q.in("$4")+`)`,
		feedID, distinct(guids), distinct(links), distinct(titles))
}

// EntriesWorded returns a feed's entries, from a date on, that have one of the keys as their Words.
func (q queries) EntriesWorded(ctx context.Context, feedID string, words []int64, from time.Time) ([]feed.Worded, error) {
	return all[feed.Worded](ctx, q, `SELECT `+seenColumns+`, title, summary, enclosures FROM entries
		WHERE feed_id = $1 AND posted_at >= $2 AND words_key`+q.in("$3"), feedID, from, list(q, words))
}

// OldestPost returns the earliest date among the entries that a feed had at a time, or the zero time.
func (q queries) OldestPost(ctx context.Context, feedID string, at time.Time) (time.Time, error) {
	return one[time.Time](ctx, q, `SELECT (SELECT posted_at FROM entries
		WHERE feed_id = $1 AND dated AND first_seen_at <= $2 ORDER BY posted_at LIMIT 1) AS oldest`, feedID, at)
}

// MutedEntries returns a feed's entries with an edit that the log has not announced.
func (q queries) MutedEntries(ctx context.Context, feedID string) ([]feed.Seen, error) {
	return all[feed.Seen](ctx, q, `SELECT `+seenColumns+` FROM entries WHERE feed_id = $1 AND muted AND seq IS NOT NULL`, feedID)
}

// EntriesSeenAfter returns those of a feed's last 200 entries in the log that it first had at or after a time, oldest first.
func (q queries) EntriesSeenAfter(ctx context.Context, feedID string, after time.Time) ([]feed.Draft, error) {
	return all[feed.Draft](ctx, q, selectFrom[feed.Draft]("entries")+`WHERE first_seen_at >= $2 AND seq IN (
		SELECT seq FROM entries WHERE feed_id = $1 AND seq IS NOT NULL ORDER BY seq DESC LIMIT 200) ORDER BY seq`, feedID, after)
}

// SaveEntries stores a batch, or returns ErrRaced. A pruned entry that was edited only gets the new keys.
func (tx *Tx) SaveEntries(ctx context.Context, b feed.Batch, now time.Time) error {
	if len(b.Added)+len(b.Edited)+len(b.Removed) == 0 && b.Episodes == nil {
		return nil
	}
	claimed, err := tx.exec(ctx, `UPDATE feeds SET version = version + 1 WHERE id = $1 AND version = $2`, b.FeedID, b.Version)
	if claimed == 0 {
		return cmp.Or(err, ErrRaced)
	}
	for _, d := range b.Edited {
		if err := update(ctx, tx, "entries", d.Revision, `feed_id = $1 AND id = $2`, d.FeedID, d.ID); err != nil {
			return err
		}
		if err := update(ctx, tx, "entries", d.Body, `feed_id = $1 AND id = $2 AND seq IS NOT NULL`, d.FeedID, d.ID); err != nil {
			return err
		}
	}
	for _, d := range b.Added {
		row := entryRow{Draft: d, FirstSeenAt: now, LoggedAt: now}
		if d.WantsImage {
			if err := tx.wantPage(ctx, &row, now); err != nil {
				return err
			}
		}
		tx.log.added = append(tx.log.added, row)
	}
	tx.Announce(now, b.Announced...)
	if err := tx.markRemoved(ctx, b.FeedID, b.Removed, now); err != nil {
		return err
	}
	return tx.saveEpisodeList(ctx, b.FeedID, b.Episodes)
}

// Announce moves changed entries to the end of the log.
func (tx *Tx) Announce(now time.Time, entries ...feed.EntryRef) {
	tx.log.announced, tx.log.at = append(tx.log.announced, entries...), now
}

func (l logTail) entries() int { return len(l.announced) + len(l.added) }

func (l logTail) length() int { return l.entries() + len(l.events) }

// writeLog holds the log's head until the commit, so that positions become visible in order.
// That stops every other writer of entries, so it is the last thing that a transaction does, in one round trip.
func (tx *Tx) writeLog(ctx context.Context) error {
	if tx.log.length() == 0 {
		return nil
	}
	seq, err := one[int64](ctx, tx.queries, `UPDATE log_head SET seq = seq + $1 RETURNING seq - $1`, tx.log.length())
	if err != nil {
		return err
	}
	statements, err := tx.collect(func() error { return tx.writeLogAfter(ctx, seq) })
	if err != nil {
		return err
	}
	return tx.inOneTrip(ctx, statements)
}

func (tx *Tx) writeLogAfter(ctx context.Context, seq int64) error {
	for _, e := range tx.log.announced {
		seq++
		if err := tx.run(ctx, `UPDATE entries SET first_seq = `+placeTie+`, seq = $3, logged_at = $4, muted = FALSE, relinked = FALSE
			WHERE feed_id = $1 AND id = $2 AND seq IS NOT NULL`, e.FeedID, e.ID, seq, tx.log.at); err != nil {
			return err
		}
	}
	for _, row := range tx.log.added {
		seq++
		// An id comes from the entry's first form. If that form returns after the entry was edited beyond recognition, it is not new.
		row.Seq, row.FirstSeq = seq, seq
		if err := insert(ctx, tx, "entries", row, `ON CONFLICT (feed_id, id) DO NOTHING`); err != nil {
			return err
		}
	}
	return tx.writeEvents(ctx, seq)
}
