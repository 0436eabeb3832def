package store

import (
	"context"
	"time"
)

// RobotsKept is how long the last good robots.txt holds while its server fails.
const RobotsKept = 30 * 24 * time.Hour

// RobotsFile is an origin's robots.txt as cached.
type RobotsFile struct {
	Origin    string // scheme, host and port
	Host      string
	Status    int    // of the latest answer; 0 if there was none
	Error     string // why there was none
	FetchedAt time.Time
	ExpiresAt time.Time
	GoodAt    time.Time // when Body was fetched
	Body      []byte    // empty allows everything
}

func (f *RobotsFile) fields() []any {
	return []any{&f.Origin, &f.Host, &f.Status, &f.Error, &f.FetchedAt, &f.ExpiresAt, &f.GoodAt, &f.Body}
}

const selectRobots = `SELECT origin, host, status, error, fetched_at, expires_at, good_at, body FROM robots `

// RobotsFile returns an origin's file, even an expired one.
func (q queries) RobotsFile(ctx context.Context, origin string) (RobotsFile, error) {
	return one(ctx, q, (*RobotsFile).fields, selectRobots+`WHERE origin = $1`, origin)
}

// SaveRobotsFile replaces an origin's file.
func (s *Store) SaveRobotsFile(ctx context.Context, f RobotsFile) error {
	return s.WriteLight(ctx, func(tx *Tx) error {
		return tx.run(ctx, `INSERT INTO robots (origin, host, status, error, fetched_at, expires_at, good_at, body)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT (origin) DO UPDATE SET
			status = $3, error = $4, fetched_at = $5, expires_at = $6, good_at = $7, body = $8`,
			f.Origin, f.Host, f.Status, f.Error, f.FetchedAt, f.ExpiresAt, f.GoodAt, f.Body)
	})
}

// PruneNetwork deletes the robots.txt files, pace states, pauses and waiting redirects that no longer matter.
func (s *Store) PruneNetwork(ctx context.Context, now time.Time) error {
	return s.WriteLight(ctx, func(tx *Tx) error {
		if err := tx.run(ctx, `DELETE FROM robots WHERE fetched_at < $1`, now.Add(-RobotsKept)); err != nil {
			return err
		}
		return tx.runAll(ctx, []string{
			`DELETE FROM pace WHERE expires_at < $1`,
			`DELETE FROM pauses WHERE expires_at < $1`,
			`DELETE FROM detours WHERE expires_at < $1`,
		}, now)
	})
}
