package store

import (
	"context"
	"time"
)

// Plan is what a reader pays for.
type Plan string

// The plans.
const (
	Free Plan = "free"
	Pro  Plan = "pro"
	Team Plan = "team"
)

// Reader is a user of the app. One who stays active has ActiveUntil Forever.
type Reader struct {
	ID          string
	Plan        Plan
	ActiveUntil time.Time
}

func (r *Reader) fields() []any { return []any{&r.ID, &r.Plan, &r.ActiveUntil} }

const feedsOfReader = `SELECT feed_id FROM subscriptions WHERE reader_id = $2`

// Reader reads one reader.
func (q queries) Reader(ctx context.Context, id string) (Reader, error) {
	return one(ctx, q, (*Reader).fields, `SELECT id, plan, active_until FROM readers WHERE id = $1`, id)
}

// Readers lists readers in the order of their ids.
func (q queries) Readers(ctx context.Context, after string, limit int) ([]Reader, error) {
	return all(ctx, q, (*Reader).fields, `SELECT id, plan, active_until FROM readers WHERE id > $1 ORDER BY id LIMIT $2`, after, limit)
}

// EnsureReader locks a reader, and makes an unknown one: free and active.
func (tx *Tx) EnsureReader(ctx context.Context, id string) (Reader, error) {
	return one(ctx, tx.queries, (*Reader).fields, `INSERT INTO readers (id, plan, active_until) VALUES ($1, $2, $3)
		ON CONFLICT (id) DO UPDATE SET plan = readers.plan RETURNING id, plan, active_until`, id, Free, Forever)
}

// SaveReader writes a reader. A free reader keeps no boosts.
func (tx *Tx) SaveReader(ctx context.Context, r Reader) error {
	if r.Plan == Free {
		if err := tx.run(ctx, `DELETE FROM boosts WHERE reader_id = $1`, r.ID); err != nil {
			return err
		}
	}
	return tx.run(ctx, `UPDATE readers SET plan = $2, active_until = $3 WHERE id = $1`, r.ID, r.Plan, r.ActiveUntil)
}

// WakeReader marks all of a reader's feeds for waking.
func (tx *Tx) WakeReader(ctx context.Context, id string) error {
	return tx.wakeFeeds(ctx, feedsOfReader, id)
}

// DeleteReader deletes a reader with their subscriptions, boosts and imports. Entries stay.
func (s *Store) DeleteReader(ctx context.Context, id string) error {
	return s.Write(ctx, func(tx *Tx) error {
		if _, err := tx.Reader(ctx, id); err != nil {
			return err
		}
		if err := tx.WakeReader(ctx, id); err != nil {
			return err
		}
		return tx.runAll(ctx, []string{`DELETE FROM boosts WHERE reader_id = $1`, `DELETE FROM readers WHERE id = $1`}, id)
	})
}
