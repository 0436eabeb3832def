package store

import (
	"context"
	"encoding/json"
	"errors"
	"time"
)

// ErrRaced says that another writer changed a feed's entries since they were read.
var ErrRaced = errors.New("the feed's entries changed meanwhile")

// Keys are the hashes by which an entry is known again; 0 means that it lacks that part.
type Keys struct {
	GUID, Link, Title int64
	// Fingerprint covers the entry as the feed sent it, Content as it is stored, and Words only its wording.
	Fingerprint, Content, Words int64
}

// Edits is an entry's recent history of change.
type Edits struct {
	// On is the number of the check that last found it changed, and Run counts its changes in close succession.
	On, Run int64
	// Muted marks an edit that is stored but not yet in the log.
	Muted bool
}

// Seen is what is kept of an entry to know it again, even after pruning.
type Seen struct {
	ID                     int64
	Keys                   Keys
	Edits                  Edits
	PublishedAt, UpdatedAt time.Time
	Pruned                 bool
}

// Body is what a feed says in an entry.
type Body struct {
	GUID, Title, URL, Author string
	Summary, HTML, ImageURL  string
	// Categories and Enclosures are JSON arrays, as the API shows them.
	Categories, Enclosures json.RawMessage
}

// Draft is an entry on its way into the store.
type Draft struct {
	Seen
	Body
	// The rest is for new entries only. PostedAt is when it counts as a post; Dated says that this is its own date.
	PostedAt time.Time
	Dated    bool
	Backfill bool
	// PageID is the page that it awaits an image from, and PageImage one that is known already.
	PageID, PageImage string
}

// SeenLike returns a feed's entries that share a GUID, link or title key with those given.
func (q queries) SeenLike(ctx context.Context, feedID string, guids, links, titles []int64) ([]Seen, error) {
	const keys = `SELECT id FROM entries WHERE feed_id = $1 AND `
	return all(ctx, q, func(s *Seen) []any {
		return []any{&s.ID, &s.Keys.GUID, &s.Keys.Link, &s.Keys.Title, &s.Keys.Fingerprint, &s.Keys.Content, &s.Keys.Words,
			&s.Edits.On, &s.Edits.Run, &s.Edits.Muted, &s.PublishedAt, &s.UpdatedAt, &s.Pruned}
	}, `SELECT id, guid_key, link_key, title_key, fingerprint, content_key, words_key,
			edited_on, edit_run, muted, published_at, updated_at, seq IS NULL
		FROM entries WHERE feed_id = $1 AND id IN (`+
		keys+`guid_key`+q.in("$2")+` UNION ALL `+keys+`link_key`+q.in("$3")+` UNION ALL `+keys+`title_key`+q.in("$4")+`)`,
		feedID, list(q, guids), list(q, links), list(q, titles))
}

// BumpVersion claims the right to write a feed's entries, or returns ErrRaced.
func (tx *Tx) BumpVersion(ctx context.Context, feedID string, version int64) error {
	bumped, err := tx.exec(ctx, `UPDATE feeds SET version = version + 1 WHERE id = $1 AND version = $2`, feedID, version)
	if err == nil && bumped == 0 {
		return ErrRaced
	}
	return err
}

// AddEntries appends new entries to the log, in the order given.
func (tx *Tx) AddEntries(ctx context.Context, feedID string, drafts []Draft, now time.Time) error {
	seq, err := tx.extendLog(ctx, len(drafts))
	if err != nil {
		return err
	}
	for i, d := range drafts {
		// An id comes from the entry's first form. If that form returns after the entry was edited
		// beyond recognition, it is not new.
		if err := tx.run(ctx, `INSERT INTO entries (feed_id, id, seq, guid_key, link_key, title_key, fingerprint, content_key,
				words_key, posted_at, dated, backfill, first_seen_at, logged_at, published_at, updated_at, page_id, page_image,
				guid, title, url, author, image_url, categories, enclosures, summary, content_html, edited_on, edit_run, muted)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $13, $14, $15, $16, $17,
				$18, $19, $20, $21, $22, $23, $24, $25, $26, 0, 0, FALSE) ON CONFLICT (feed_id, id) DO NOTHING`,
			feedID, d.ID, seq+int64(i), d.Keys.GUID, d.Keys.Link, d.Keys.Title, d.Keys.Fingerprint, d.Keys.Content,
			d.Keys.Words, d.PostedAt, d.Dated, d.Backfill, now, d.PublishedAt, d.UpdatedAt, d.PageID, d.PageImage,
			d.GUID, d.Title, d.URL, d.Author, d.ImageURL, string(d.Categories), string(d.Enclosures), d.Summary, d.HTML); err != nil {
			return err
		}
	}
	return nil
}

// EditEntry rewrites an entry where it stands in the log. A pruned one only gets the new keys.
func (tx *Tx) EditEntry(ctx context.Context, feedID string, d Draft) error {
	if err := tx.run(ctx, `UPDATE entries SET guid_key = $3, link_key = $4, title_key = $5, fingerprint = $6, content_key = $7,
			words_key = $8, edited_on = $9, edit_run = $10, muted = $11, published_at = $12, updated_at = $13
		WHERE feed_id = $1 AND id = $2`, feedID, d.ID, d.Keys.GUID, d.Keys.Link, d.Keys.Title, d.Keys.Fingerprint, d.Keys.Content,
		d.Keys.Words, d.Edits.On, d.Edits.Run, d.Edits.Muted, d.PublishedAt, d.UpdatedAt); err != nil {
		return err
	}
	return tx.run(ctx, `UPDATE entries SET guid = $3, title = $4, url = $5, author = $6, image_url = $7, categories = $8,
			enclosures = $9, summary = $10, content_html = $11
		WHERE feed_id = $1 AND id = $2 AND seq IS NOT NULL`, feedID, d.ID, d.GUID, d.Title, d.URL, d.Author, d.ImageURL,
		string(d.Categories), string(d.Enclosures), d.Summary, d.HTML)
}

// EntryRef names an entry.
type EntryRef struct {
	FeedID string
	ID     int64
}

func (r *EntryRef) fields() []any { return []any{&r.FeedID, &r.ID} }

// Announce moves changed entries to the end of the log.
func (tx *Tx) Announce(ctx context.Context, entries []EntryRef, now time.Time) error {
	seq, err := tx.extendLog(ctx, len(entries))
	if err != nil {
		return err
	}
	for i, e := range entries {
		if err := tx.run(ctx, `UPDATE entries SET seq = $3, logged_at = $4, muted = FALSE
			WHERE feed_id = $1 AND id = $2 AND seq IS NOT NULL`, e.FeedID, e.ID, seq+int64(i), now); err != nil {
			return err
		}
	}
	return nil
}

// AnnounceMuted announces the muted edits made before a check, and reports whether later ones remain.
func (tx *Tx) AnnounceMuted(ctx context.Context, feedID string, before int64, now time.Time) (remain bool, err error) {
	const muted = `SELECT feed_id, id FROM entries WHERE feed_id = $1 AND muted AND seq IS NOT NULL`
	settled, err := all(ctx, tx.queries, (*EntryRef).fields, muted+` AND edited_on < $2`, feedID, before)
	if err == nil {
		err = tx.Announce(ctx, settled, now)
	}
	if err != nil {
		return false, err
	}
	return one(ctx, tx.queries, value[bool], `SELECT EXISTS (`+muted+`)`, feedID)
}

// extendLog reserves n positions and returns the first. The row stays locked until the commit, so
// positions become visible in order.
func (tx *Tx) extendLog(ctx context.Context, n int) (int64, error) {
	if n == 0 {
		return 0, nil
	}
	tx.logged = true
	head, err := one(ctx, tx.queries, value[int64], `UPDATE log_head SET seq = seq + $1 RETURNING seq`, n)
	return head - int64(n) + 1, err
}
