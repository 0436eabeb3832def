package store

import (
	"cmp"
	"context"
	"time"

	"github.com/tidings-fetch/tidings/internal/contract"
	"github.com/tidings-fetch/tidings/internal/feed"
	"github.com/tidings-fetch/tidings/internal/feed/feedurl"
)

// feedRow is what the table holds of a feed.
type feedRow struct {
	feed.Identity
	feed.Location
	feed.Profile
	feed.State
}

// selectFeeds and fromFeeds are for readFeeds.
var selectFeeds = `SELECT ` + columns[feedRow]("f.?") + `, f.counted, ` + uncountedSums + `,
	(SELECT max(ends_at) FROM boosts WHERE feed_id = f.id) AS boosted_until,
	` + evenSchedule + ` AS even_schedule `

const fromFeeds = ` FROM feeds f LEFT JOIN subscriptions s ON ` + uncountedFeed + ` = f.id LEFT JOIN readers r ON r.id = s.reader_id `

// No parameter for merged_into: a partial index on it would have SQLite compile the statement anew at each call.
const whereFeed, groupFeeds = `WHERE f.id = $2 AND f.merged_into <> '` + erased + `'`, ` GROUP BY f.id`

// Feed reads one feed's own row, even if it was merged.
func (q queries) Feed(ctx context.Context, id string, now time.Time) (feed.Feed, error) {
	q, done := q.forLookup()
	defer done()
	return first(q.readFeeds(ctx, whereFeed+groupFeeds, now, id))
}

// LiveFeed reads the feed that answers for an id: itself, or the one it was merged into.
func (q queries) LiveFeed(ctx context.Context, id string, now time.Time) (feed.Feed, error) {
	f, err := q.Feed(ctx, id, now)
	if err == nil && f.MergedInto != "" {
		return q.Feed(ctx, f.MergedInto, now)
	}
	return f, err
}

// AddFeed stores a NewFeed, and gives it an ID. It does not hold its endpoint yet.
func (tx *Tx) AddFeed(ctx context.Context, f *feed.Feed) error {
	f.ID = NewID()
	tx.Start(Wakeup{contract.Feed, f.ID, feed.Forever, feedurl.Display(f.URL)})
	return insert(ctx, tx, "feeds", struct {
		feedRow
		NameKey string
		LeftAt  time.Time
	}{feedRow{f.Identity, f.Location, f.Profile, f.State}, f.Host, f.AddedAt}, "")
}

// RereadAudience brings f up to date after a change to its subscriptions or boosts.
func (tx *Tx) RereadAudience(ctx context.Context, f *feed.Feed, now time.Time) error {
	fresh, err := tx.Feed(ctx, f.ID, now)
	f.Audience = fresh.Audience
	return err
}

// SaveFeed writes the State and Location of a feed that was locked as before, reports the change,
// and wakes the workflows that it concerns.
func (tx *Tx) SaveFeed(ctx context.Context, before, after *feed.Feed, now time.Time) error {
	tx.WakeIfChanged(before, after, now)
	if err := tx.saveChange(ctx, before, after, now); err != nil {
		return err
	}
	return tx.saveState(ctx, after)
}

// WakeIfChanged wakes a feed's workflow if the change is one that it must hear of.
func (tx *Tx) WakeIfChanged(before, after *feed.Feed, now time.Time) {
	if feed.ChangesWorkflow(before, after, now) {
		tx.Wake(contract.Feed, after.ID, now.Add(SignalTime))
	}
}

// EndCheck saves a feed and its check, if there is one, and leaves the feed's wake-up to the caller. It must be the
// transaction's last change to the feed, since PostgreSQL gets both rows and the wake-up in one statement, at the commit.
func (tx *Tx) EndCheck(ctx context.Context, before, after *feed.Feed, c *feed.Check, now time.Time) (err error) {
	if err := tx.saveChange(ctx, before, after, now); err != nil {
		return err
	}
	tx.atCommit, err = tx.collect(func() error {
		if c == nil {
			return tx.saveState(ctx, after)
		}
		return cmp.Or(tx.AddCheck(ctx, after.ID, *c), tx.saveState(ctx, after))
	})
	return err
}

func (tx *Tx) saveState(ctx context.Context, f *feed.Feed) error {
	return update(ctx, tx, "feeds", f.State, `id = $1`, f.ID)
}

// saveChange writes the Location, and the events and wake-ups that follow from the change.
func (tx *Tx) saveChange(ctx context.Context, before, after *feed.Feed, now time.Time) error {
	tx.report(feed.StateEvents(before, after, now))
	if feed.ChangesLease(before, after) {
		tx.Start(Wakeup{contract.Lease, after.ID, now, feedurl.Display(after.URL)})
	}
	if !after.NewURLAskedAt.Equal(before.NewURLAskedAt) {
		tx.Start(Wakeup{contract.Move, after.ID, now, feedurl.Display(after.URL)})
	}
	if after.URL != before.URL {
		tx.Start(Wakeup{contract.Feed, after.ID, now.Add(SignalTime), feedurl.Display(after.URL)})
		if err := tx.readdressListing(ctx, after.ID, after.URL); err != nil {
			return err
		}
	}
	if after.Location == before.Location {
		return nil
	}
	return update(ctx, tx, "feeds", after.Location, `id = $1`, after.ID)
}

// SetStatus writes a feed's status ahead of its workflow.
func (tx *Tx) SetStatus(ctx context.Context, id string, status contract.Status) error {
	return tx.run(ctx, `UPDATE feeds SET status = $2 WHERE id = $1`, id, status)
}

// Describe gives a feed the profile that it now states, and has a new icon looked for.
func (tx *Tx) Describe(ctx context.Context, f *feed.Feed, d feed.SelfDescription, now time.Time) error {
	if d.IconID != f.IconID {
		if err := tx.EnsureIcon(ctx, d.SiteOrigin, d.IconURL, now); err != nil {
			return err
		}
	}
	if d.Profile == f.Profile {
		return nil
	}
	tx.report(feed.ProfileEvents(f, d.Profile, now))
	f.Profile = d.Profile
	return update(ctx, tx, "feeds", struct {
		feed.Profile
		NameKey string
	}{f.Profile, nameKey(f)}, `id = $1`, f.ID)
}
