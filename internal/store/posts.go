package store

import (
	"context"
	"time"
)

// Posts sums up when a feed posted.
type Posts struct {
	// Recent counts the posts since a time, and RecentDated those of them that carry their own date.
	Recent, RecentDated int
	// Oldest and Newest are of all the feed's entries.
	Oldest, Newest time.Time
}

// Posts counts a feed's posts, pruned ones too.
func (q queries) Posts(ctx context.Context, feedID string, since time.Time) (Posts, error) {
	return one(ctx, q, func(p *Posts) []any { return []any{&p.Recent, &p.RecentDated, &p.Oldest, &p.Newest} },
		`SELECT count(*), count(CASE WHEN dated THEN 1 END),
			(SELECT min(posted_at) FROM entries WHERE feed_id = $1), (SELECT max(posted_at) FROM entries WHERE feed_id = $1)
		FROM entries WHERE feed_id = $1 AND posted_at > $2`, feedID, since)
}
