// Package store keeps the truth: feeds, readers, entries and what is due. One SQL text serves SQLite and PostgreSQL.
package store

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"sync"
)

// ErrNotFound reports a row that does not exist.
var ErrNotFound = errors.New("not found")

// Store is an open database. Its own methods read outside any transaction; Write gives a Tx.
type Store struct {
	queries
	pool                   *sql.DB // for migrations
	engine                 engine
	entryWatch, eventWatch logWatch
	refusals               refusals
	erasing, yielding      sync.Mutex
}

// Tx is a write transaction. It has the reading methods too, and sees its own writes,
// except for wake-ups, the log and a check's end, which only its commit writes.
type Tx struct {
	queries
	wakeups  wakeups
	log      logTail
	atCommit []statement
}

// engine is what differs between the databases.
type engine interface {
	// transact may run fn again after a deadlock.
	transact(ctx context.Context, durable bool, fn func(runner) error) error
	// once is for a single statement that ends in queries.lightly, and needs no transaction.
	once(ctx context.Context, fn func(runner) error) error
	// secure prepares a database for scrub, once. scrub removes the bytes of deleted rows.
	secure(ctx context.Context) error
	scrub(ctx context.Context) error
	close() error
}

// IsPostgres tells a PostgreSQL URL from the path of a SQLite file.
func IsPostgres(location string) bool {
	return strings.HasPrefix(location, "postgres://") || strings.HasPrefix(location, "postgresql://")
}

// Open connects to a PostgreSQL URL or a SQLite file. Follow it with Migrate or CheckSchema.
func Open(ctx context.Context, location string) (*Store, error) {
	if IsPostgres(location) {
		return openPostgres(ctx, location)
	}
	return openSQLite(ctx, location)
}

// Close ends all connections.
func (s *Store) Close() error { return s.engine.close() }

// Ping reports whether the database answers.
func (s *Store) Ping(ctx context.Context) error {
	_, err := s.LogHead(ctx)
	return err
}

// Write runs fn in a transaction that is on disk when Write returns. fn may run more than once,
// and must not call Write itself.
func (s *Store) Write(ctx context.Context, fn func(*Tx) error) error {
	return s.transact(ctx, true, fn)
}

// WriteLight is Write without the wait for the disk, for what a power cut may forget, such as pace. If fn
// turns out to write entries or events, which an app may read at once, it is run again as by Write.
func (s *Store) WriteLight(ctx context.Context, fn func(*Tx) error) error {
	err := s.transact(ctx, false, fn)
	if errors.Is(err, errMustLast) {
		return s.Write(ctx, fn)
	}
	return err
}

var errMustLast = errors.New("the transaction must reach the disk")

// WriteRoutine is WriteLight where that is cheaper. PostgreSQL's writers share their waits for the disk, and
// to skip one would take a statement.
func (s *Store) WriteRoutine(ctx context.Context, fn func(*Tx) error) error {
	if s.postgres {
		return s.Write(ctx, fn)
	}
	return s.WriteLight(ctx, fn)
}

func (s *Store) transact(ctx context.Context, durable bool, fn func(*Tx) error) error {
	var tx *Tx
	err := s.engine.transact(ctx, durable, func(db runner) error {
		tx = &Tx{queries: queries{db: db, postgres: s.postgres}, wakeups: wakeups{byWorkflow: map[string]Wakeup{}}}
		if err := fn(tx); err != nil {
			return err
		}
		if !durable && tx.log.length() > 0 {
			return errMustLast
		}
		if err := tx.writeEnd(ctx); err != nil {
			return err
		}
		return tx.writeLog(ctx)
	})
	s.refusals.note(err)
	if err == nil && tx.log.entries() > 0 {
		s.entryWatch.notify()
	}
	if err == nil && len(tx.log.events) > 0 {
		s.eventWatch.notify()
	}
	return err
}

// remove runs a DELETE, and returns ErrNotFound if that finds nothing.
func (tx *Tx) remove(ctx context.Context, statement string, args ...any) error {
	removed, err := tx.exec(ctx, statement, args...)
	if err == nil && removed == 0 {
		return ErrNotFound
	}
	return err
}

// changeSetting saves a setting, and reports whether it was another before.
func (tx *Tx) changeSetting(ctx context.Context, name, value string) (bool, error) {
	changed, err := tx.exec(ctx, `INSERT INTO settings (name, value) VALUES ($1, $2)
		ON CONFLICT (name) DO UPDATE SET value = excluded.value WHERE settings.value <> excluded.value`, name, value)
	return changed > 0, err
}
