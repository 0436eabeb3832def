package store

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/tidings-fetch/tidings/internal/feed"
)

const (
	// A feed's subscriptions are first counted when it has crowdSize, and then whenever crowdGrowth are uncounted.
	crowdSize   = 100
	crowdGrowth = 25
	// One transaction counts countBatch subscriptions, or recounts recountBatch readers.
	countBatch   = 500
	recountBatch = 10
)

// counted is a subscription, as it is counted in its feed's row.
type counted struct {
	FeedID    string
	CountedAs standing
}

// Tally keeps the audiences of large feeds quick to read.
func (s *Store) Tally(ctx context.Context, now time.Time) error {
	if err := s.WriteBatches(ctx, func(tx *Tx) (bool, error) { return tx.recountSome(ctx, now) }); err != nil {
		return err
	}
	ids, err := all[string](ctx, s.queries, `SELECT id FROM (SELECT `+uncountedFeed+` AS id, count(*) AS readers FROM subscriptions s
			WHERE `+uncountedFeed+` > '' GROUP BY 1 HAVING count(*) >= $1) AS grown
		WHERE readers + (SELECT counted FROM feeds WHERE feeds.id = grown.id) >= $2`, crowdGrowth, crowdSize)
	for _, id := range ids {
		if err == nil {
			err = s.WriteBatches(ctx, func(tx *Tx) (bool, error) { return tx.countSome(ctx, id, now) })
		}
	}
	return err
}

// countSome counts some of a feed's subscriptions. All of a reader's are counted as the same, which the reader's lock protects.
func (tx *Tx) countSome(ctx context.Context, feedID string, now time.Time) (more bool, err error) {
	ids, err := all[string](ctx, tx.queries, `SELECT id FROM readers WHERE id IN (
		SELECT reader_id FROM subscriptions s WHERE `+uncountedFeed+` = $1 LIMIT $2) ORDER BY id`+tx.forUpdate(), feedID, countBatch)
	if len(ids) == 0 {
		return false, err
	}
	if err := tx.run(ctx, `UPDATE readers SET counted_as = CASE WHEN active_until <= $1 THEN 1 WHEN plan = 'free' THEN 2 ELSE 3 END,
		recount_at = CASE WHEN active_until <= $1 THEN $2 ELSE active_until END
		WHERE counted_as = 0 AND id`+tx.in("$3"), now, feed.Forever, list(tx.queries, ids)); err != nil {
		return false, err
	}
	added, err := all[counted](ctx, tx.queries, `UPDATE subscriptions SET counted_as = (SELECT counted_as FROM readers WHERE id = reader_id)
		WHERE feed_id = $1 AND counted_as = 0 AND reader_id`+tx.in("$2")+` RETURNING feed_id, counted_as`, feedID, list(tx.queries, ids))
	if err != nil {
		return false, err
	}
	return len(ids) == countBatch, tx.changeTallies(ctx, 1, added)
}

// recountSome takes some readers who have lapsed or changed out of the counts. countSome comes to them again.
func (tx *Tx) recountSome(ctx context.Context, now time.Time) (more bool, err error) {
	due, err := all[struct {
		ID        string
		CountedAs standing
	}](ctx, tx.queries, `SELECT id, counted_as FROM readers WHERE counted_as > 0 AND recount_at <= $1 ORDER BY recount_at LIMIT $2`+tx.forUpdate(), now, recountBatch)
	if err != nil {
		return false, err
	}
	var removed []counted
	for _, r := range due {
		feeds, err := all[string](ctx, tx.queries, `UPDATE subscriptions SET counted_as = 0 WHERE reader_id = $1 AND counted_as > 0 RETURNING feed_id`, r.ID)
		if err == nil {
			err = tx.run(ctx, `UPDATE readers SET counted_as = 0 WHERE id = $1`, r.ID)
		}
		if err != nil {
			return false, err
		}
		for _, id := range feeds {
			removed = append(removed, counted{id, r.CountedAs})
		}
	}
	return len(due) == recountBatch, tx.changeTallies(ctx, -1, removed)
}

// deleteSubscriptions deletes those that meet a condition, and returns how many.
func (tx *Tx) deleteSubscriptions(ctx context.Context, where string, args ...any) (int, error) {
	deleted, err := all[counted](ctx, tx.queries, `DELETE FROM subscriptions WHERE `+where+` RETURNING feed_id, counted_as`, args...)
	if err != nil {
		return 0, err
	}
	return len(deleted), tx.changeTallies(ctx, -1, deleted)
}

// changeTallies adds subscriptions to their feeds' counts, or with the sign -1 takes them away.
func (tx *Tx) changeTallies(ctx context.Context, sign int, subscriptions []counted) error {
	changes := map[string]tally{}
	for _, s := range subscriptions {
		if s.CountedAs > 0 {
			changes[s.FeedID] = changes[s.FeedID].plus(sign, s.CountedAs)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(changes)) {
		change := changes[id]
		left, err := one[tally](ctx, tx.queries, `UPDATE feeds SET counted = counted + $2, counted_active = counted_active + $3,
			counted_paid = counted_paid + $4 WHERE id = $1 RETURNING counted, counted_active, counted_paid`, id, change.All, change.Active, change.Paid)
		if err != nil {
			return err
		}
		if (change.Active < 0 && left.Active == 0) || (change.Paid < 0 && left.Paid == 0) {
			tx.WakeFeeds(id)
		}
	}
	return nil
}
