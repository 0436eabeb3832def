package store

import (
	"context"
	"time"
)

// SaveDetour keeps a redirect chain that waits for its next hop.
func (s *Store) SaveDetour(ctx context.Context, id string, chain []byte, expires time.Time) error {
	return s.WriteLight(ctx, func(tx *Tx) error {
		return tx.run(ctx, `INSERT INTO detours VALUES ($1, $2, $3) ON CONFLICT (id) DO UPDATE SET expires_at = $2, chain = $3`,
			id, expires, string(chain))
	})
}

// Detour returns a saved chain, unless it has expired.
func (q queries) Detour(ctx context.Context, id string, now time.Time) ([]byte, error) {
	return one(ctx, q, value[[]byte], `SELECT chain FROM detours WHERE id = $1 AND expires_at > $2`, id, now)
}
