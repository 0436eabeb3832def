package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"sync"

	_ "modernc.org/sqlite" // the driver
)

const (
	sqliteReaders     = 8
	sqliteBusyTimeout = "30000" // milliseconds
)

// sqliteEngine reads on a pool and writes on one connection, so that writers queue in Go
// and not in SQLite's sleeping busy handler.
type sqliteEngine struct {
	db      *sql.DB
	readers *prepared
	conn    *sql.Conn
	writer  *prepared
	writing chan struct{} // held by whoever uses conn
	durable bool          // the writer's present setting
}

func openSQLite(ctx context.Context, path string) (*Store, error) {
	// SQLite would make the file readable by all, and it holds keys and private feeds.
	if _, err := os.Stat(path); errors.Is(err, os.ErrNotExist) {
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			return nil, fmt.Errorf("create the store: %w", err)
		}
	}
	if err := dropStaleLog(path); err != nil {
		return nil, fmt.Errorf("open %s: %w", path, err)
	}
	settings := url.Values{"_pragma": {
		"busy_timeout(" + sqliteBusyTimeout + ")", "journal_mode(wal)", "synchronous(full)", "foreign_keys(on)",
		"temp_store(memory)", "wal_autocheckpoint(4000)", "journal_size_limit(67108864)", "secure_delete(on)",
		"fullfsync(on)", // on macOS, a plain fsync leaves the data in the drive's cache
	}}
	db, err := sql.Open("sqlite", fileURI(path)+"?"+settings.Encode())
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", path, err)
	}
	db.SetMaxOpenConns(sqliteReaders + 1)
	db.SetMaxIdleConns(sqliteReaders + 1)
	conn, err := db.Conn(ctx)
	if err == nil {
		_, err = conn.ExecContext(ctx, "PRAGMA cache_size = -8000")
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), db.Close())
	}
	e := &sqliteEngine{
		db: db, readers: &prepared{prepare: db.PrepareContext},
		conn: conn, writer: &prepared{prepare: conn.PrepareContext},
		writing: make(chan struct{}, 1), durable: true,
	}
	return &Store{queries: queries{db: e.readers, sqlite: e}, pool: db, engine: e}, nil
}

func (e *sqliteEngine) transact(ctx context.Context, durable bool, fn func(runner) error) error {
	return e.withWriter(ctx, durable, func(writer runner) error { return inTransaction(ctx, writer, fn) })
}

func (e *sqliteEngine) once(ctx context.Context, fn func(runner) error) error {
	return e.withWriter(ctx, false, fn)
}

func (e *sqliteEngine) withWriter(ctx context.Context, durable bool, fn func(runner) error) error {
	return e.alone(ctx, func(queries) error {
		if err := e.setDurable(durable); err != nil {
			return err
		}
		return fn(e.writer)
	})
}

// alone runs statements on the writer's connection, while nobody else does.
func (e *sqliteEngine) alone(ctx context.Context, fn func(queries) error) error {
	select {
	case e.writing <- struct{}{}:
		defer func() { <-e.writing }()
		return fn(queries{db: e.conn})
	case <-ctx.Done():
		return ctx.Err()
	}
}

// forLookup is q for reading a few rows, until done is called. On SQLite it takes the writer's connection if that is
// free: each commit empties the readers' caches, so they would fetch every page from the file again.
func (q queries) forLookup() (_ queries, done func()) {
	if e := q.sqlite; e != nil {
		select {
		case e.writing <- struct{}{}:
			return queries{db: e.writer}, func() { <-e.writing }
		default:
		}
	}
	return q, func() {}
}

func inTransaction(ctx context.Context, writer runner, fn func(runner) error) error {
	if _, err := writer.ExecContext(ctx, "BEGIN IMMEDIATE"); err != nil {
		return fmt.Errorf("store: begin: %w", err)
	}
	committed := false
	defer func() {
		if !committed {
			_, _ = writer.ExecContext(context.Background(), "ROLLBACK")
		}
	}()
	if err := fn(writer); err != nil {
		return err
	}
	if _, err := writer.ExecContext(ctx, "COMMIT"); err != nil {
		return fmt.Errorf("store: commit: %w", err)
	}
	committed = true
	return nil
}

func (e *sqliteEngine) setDurable(durable bool) error {
	if durable == e.durable {
		return nil
	}
	pragma := "PRAGMA synchronous = normal"
	if durable {
		pragma = "PRAGMA synchronous = full"
	}
	// This pragma acts when it is compiled, so it cannot stay prepared.
	if _, err := e.conn.ExecContext(context.Background(), pragma); err != nil {
		return fmt.Errorf("store: %w", err)
	}
	e.durable = durable
	return nil
}

func (e *sqliteEngine) close() error {
	e.writing <- struct{}{}
	defer func() { <-e.writing }()
	return errors.Join(e.writer.close(), e.readers.close(), e.conn.Close(), e.db.Close())
}

// prepared compiles each statement once; compiling costs more than running most of ours.
// A statement that has begun is not interrupted, because watching for that takes a goroutine each.
type prepared struct {
	prepare    func(context.Context, string) (*sql.Stmt, error)
	statements sync.Map
}

func (p *prepared) statement(ctx context.Context, query string) (*sql.Stmt, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if known, ok := p.statements.Load(query); ok {
		return known.(*sql.Stmt), nil
	}
	stmt, err := p.prepare(ctx, query)
	if err != nil {
		return nil, err
	}
	if known, raced := p.statements.LoadOrStore(query, stmt); raced {
		return known.(*sql.Stmt), stmt.Close()
	}
	return stmt, nil
}

func (p *prepared) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	stmt, err := p.statement(ctx, query)
	if err != nil {
		return nil, err
	}
	return stmt.Exec(args...)
}

func (p *prepared) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	stmt, err := p.statement(ctx, query)
	if err != nil {
		return nil, err
	}
	return stmt.Query(args...)
}

func (p *prepared) close() (err error) {
	for _, stmt := range p.statements.Range {
		err = errors.Join(err, stmt.(*sql.Stmt).Close())
	}
	return err
}
