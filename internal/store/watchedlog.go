package store

import (
	"context"
	"strconv"
)

// watchedLog is the table of entries or that of events, as a logWatch reads it.
type watchedLog struct {
	q     queries
	table string
}

func (l watchedLog) newest(ctx context.Context) (int64, error) {
	return one[int64](ctx, l.q, `SELECT coalesce(max(seq), 0) FROM `+l.table)
}

func (l watchedLog) after(ctx context.Context, seq int64) ([]position, error) {
	return all[position](ctx, l.q, `SELECT seq, feed_id FROM `+l.table+` WHERE seq > $1 ORDER BY seq LIMIT `+strconv.Itoa(watchRows), seq)
}

// standingFor lists the feeds whose ids may stand for the rows of some feeds: those, and all that were merged with them.
func (l watchedLog) standingFor(ctx context.Context, feeds []string) ([]string, error) {
	merged, err := all[string](ctx, l.q, `SELECT id FROM feeds WHERE merged_into <> '' AND merged_into IN (
		SELECT coalesce(nullif(merged_into, ''), id) FROM feeds WHERE id`+l.q.in("$1")+`)`, list(l.q, feeds))
	return append(merged, feeds...), err
}

// followers lists some of the readers of feeds, once for each that they follow. For a bare parameter
// as the limit, SQLite would compile the statement anew at each call.
func (l watchedLog) followers(ctx context.Context, feeds []string, limit int) ([]string, error) {
	return all[string](ctx, l.q, `SELECT reader_id FROM subscriptions WHERE feed_id`+l.q.in("$1")+` LIMIT $2 + 0`, list(l.q, feeds), limit)
}

// followersAmong keeps the readers who follow one of the feeds.
func (l watchedLog) followersAmong(ctx context.Context, feeds, readers []string) ([]string, error) {
	return all[string](ctx, l.q, `SELECT DISTINCT reader_id FROM subscriptions WHERE feed_id`+l.q.in("$1")+` AND reader_id`+l.q.in("$2"),
		list(l.q, feeds), list(l.q, readers))
}
