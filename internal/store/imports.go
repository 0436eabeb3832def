package store

import (
	"context"
	"time"
)

// Import is the progress of one imported file.
type Import struct {
	ID, Reader string
	CreatedAt  time.Time
	// Pending counts the feeds that await their first check, and Failed the lines and first checks that went wrong.
	Total, Pending, Failed int
}

// ImportItem is one line of an import.
type ImportItem struct {
	Position, Line     int
	URL, FeedID, Error string
	Pending            bool
}

// An item's state comes from its feed, or from the one that its feed has turned out to be.
const (
	importItems = ` FROM import_items i LEFT JOIN feeds own ON own.id = i.feed_id
		LEFT JOIN feeds f ON f.id = coalesce(nullif(own.merged_into, ''), own.id) WHERE i.import_id = $1 `
	itemPending = `coalesce(f.checks = 0 AND NOT f.blocked AND f.status <> 'idle', FALSE)`
	itemError   = `CASE WHEN f.blocked THEN 'the operator has blocked this domain'
		WHEN f.last_success_at = 0 THEN f.last_error ELSE i.error END`
)

// AddImport begins an import.
func (tx *Tx) AddImport(ctx context.Context, id, reader string, now time.Time) error {
	return tx.run(ctx, `INSERT INTO imports (id, reader_id, created_at) VALUES ($1, $2, $3)`, id, reader, now)
}

// AddImportItem records a line, with its feed or its error.
func (tx *Tx) AddImportItem(ctx context.Context, importID string, item ImportItem) error {
	return tx.run(ctx, `INSERT INTO import_items (import_id, position, line, url, feed_id, error) VALUES ($1, $2, $3, $4, $5, $6)`,
		importID, item.Position, item.Line, item.URL, item.FeedID, item.Error)
}

// Enlist marks a feed that was never checked as in use, ahead of its workflow's first plan.
func (tx *Tx) Enlist(ctx context.Context, feedID string) error {
	return tx.run(ctx, `UPDATE feeds SET status = 'ok' WHERE id = $1 AND status = 'idle' AND checks = 0`, feedID)
}

// Import reads an import's progress.
func (q queries) Import(ctx context.Context, id string) (Import, error) {
	return one(ctx, q, func(i *Import) []any { return []any{&i.ID, &i.Reader, &i.CreatedAt, &i.Total, &i.Pending, &i.Failed} },
		`SELECT id, reader_id, created_at, total, pending, failed FROM imports, (SELECT count(*) AS total,
			count(CASE WHEN `+itemPending+` THEN 1 END) AS pending, count(nullif(`+itemError+`, '')) AS failed`+importItems+`) AS progress
		WHERE id = $1`, id)
}

// ImportItems lists an import's lines after a Position; positions count from 1.
func (q queries) ImportItems(ctx context.Context, id string, after, limit int) ([]ImportItem, error) {
	return all(ctx, q, func(i *ImportItem) []any { return []any{&i.Position, &i.Line, &i.URL, &i.FeedID, &i.Error, &i.Pending} },
		`SELECT i.position, i.line, i.url, coalesce(f.id, ''), `+itemError+`, `+itemPending+importItems+
			`AND i.position > $2 ORDER BY i.position LIMIT $3`, id, after, limit)
}

// PruneImports forgets the reports of old imports.
func (tx *Tx) PruneImports(ctx context.Context, before time.Time) error {
	return tx.run(ctx, `DELETE FROM imports WHERE created_at < $1`, before)
}
