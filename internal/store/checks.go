package store

import (
	"context"
	"time"
)

// Outcome is how a check ended.
type Outcome string

// The outcomes of a check.
const (
	Updated    Outcome = "updated"
	Unchanged  Outcome = "unchanged"
	Failed     Outcome = "failed"
	Disallowed Outcome = "disallowed"
)

// Checks are kept for a week, and always the last few.
const (
	checksKeptFor    = 7 * 24 * time.Hour
	checksAlwaysKept = 20
	checksPruneEvery = 8
)

// Check is the record of one check.
type Check struct {
	// Number counts a feed's checks from 1.
	Number  int64
	At      time.Time
	Outcome Outcome
	// Status is the HTTP status, or 0 without an answer.
	Status     int
	NewEntries int
	Bytes      int64
	DurationMS int64
	// Via says where the request left from: a pool's name, or a static address.
	Via   string
	Error string
}

// AddCheck records a check, and now and then drops the feed's old ones.
func (tx *Tx) AddCheck(ctx context.Context, feedID string, c Check) error {
	if c.Number%checksPruneEvery == 0 && c.Number > checksAlwaysKept {
		if err := tx.run(ctx, `DELETE FROM checks WHERE feed_id = $1 AND number <= $2 AND at < $3`,
			feedID, c.Number-checksAlwaysKept, c.At.Add(-checksKeptFor)); err != nil {
			return err
		}
	}
	return tx.run(ctx, `INSERT INTO checks (feed_id, number, at, outcome, status, new_entries, bytes, duration_ms, via, error)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)`,
		feedID, c.Number, c.At, c.Outcome, c.Status, c.NewEntries, c.Bytes, c.DurationMS, c.Via, c.Error)
}

// Checks lists a feed's checks, newest first. before is a check's Number, or 0 to start at the newest.
func (q queries) Checks(ctx context.Context, feedID string, before int64, limit int) ([]Check, error) {
	return all(ctx, q, func(c *Check) []any {
		return []any{&c.Number, &c.At, &c.Outcome, &c.Status, &c.NewEntries, &c.Bytes, &c.DurationMS, &c.Via, &c.Error}
	}, `SELECT number, at, outcome, status, new_entries, bytes, duration_ms, via, error FROM checks
		WHERE feed_id = $1 AND number < $2 ORDER BY number DESC LIMIT $3`, feedID, orLast(before), limit)
}

func orLast(position int64) int64 {
	if position == 0 {
		return 1<<63 - 1
	}
	return position
}
