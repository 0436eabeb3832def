package store

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tidings-fetch/tidings/internal/wait"
)

// yieldAfter is well below the second after which PostgreSQL looks for a deadlock.
const yieldAfter = 100 * time.Millisecond

// PostgreSQL reports a lock's timeout as a cancellation if the lock came at that very moment.
const lockTimedOut, canceled = "55P03", "57014"

// WriteYielding is Write for a transaction that locks many feeds. Instead of waiting long for a lock it gives up all of its
// own and starts over, so it cannot deadlock with any other. Two of them must lock in one order, or both may keep starting over.
func (s *Store) WriteYielding(ctx context.Context, fn func(*Tx) error) error {
	if !s.postgres {
		return s.Write(ctx, fn)
	}
	for {
		err := s.tryYielding(ctx, fn)
		if pg, ok := errors.AsType[*pgconn.PgError](err); !ok || !slices.Contains([]string{lockTimedOut, canceled, deadlockDetected}, pg.Code) {
			return err
		}
		if err := wait.For(ctx, rand.N(2*yieldAfter)); err != nil {
			return err
		}
	}
}

// tryYielding lets those of one process take turns. At once, they would mostly undo each other's work.
func (s *Store) tryYielding(ctx context.Context, fn func(*Tx) error) error {
	s.yielding.Lock()
	defer s.yielding.Unlock()
	return s.Write(ctx, func(tx *Tx) error {
		if err := tx.run(ctx, `SELECT set_config('lock_timeout', $1, true)`, yieldAfter.String()); err != nil {
			return err
		}
		return fn(tx)
	})
}

// WriteBatches runs batch in one WriteYielding after another, until it has no more to do.
func (s *Store) WriteBatches(ctx context.Context, batch func(*Tx) (more bool, err error)) (err error) {
	for more := true; more && err == nil; {
		err = s.WriteYielding(ctx, func(tx *Tx) (err error) {
			more, err = batch(tx)
			return err
		})
	}
	return err
}
