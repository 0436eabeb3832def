package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
)

type runner interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// queries runs statements, in or out of a transaction. Each distinct text stays prepared, so values
// are always $n parameters.
type queries struct {
	db       runner
	postgres bool
	// sqlite is nil in a transaction, and on PostgreSQL.
	sqlite *sqliteEngine
}

// exec runs a statement and returns how many rows it changed.
func (q queries) exec(ctx context.Context, query string, args ...any) (int64, error) {
	result, err := q.db.ExecContext(ctx, query, encode(args)...)
	if err != nil {
		return 0, fmt.Errorf("store: %w", err)
	}
	return result.RowsAffected()
}

// run is exec for callers that do not count.
func (q queries) run(ctx context.Context, query string, args ...any) error {
	_, err := q.exec(ctx, query, args...)
	return err
}

// runAll runs several statements that take the same arguments.
func (q queries) runAll(ctx context.Context, statements []string, args ...any) error {
	for _, statement := range statements {
		if err := q.run(ctx, statement, args...); err != nil {
			return err
		}
	}
	return nil
}

// in follows a column, and tests it against a parameter made by list.
func (q queries) in(param string) string {
	if q.postgres {
		return " = ANY(" + param + ")"
	}
	return " IN (SELECT value FROM json_each(" + param + "))"
}

// list makes one parameter of many values.
func list[T string | int64](q queries, values []T) any {
	if q.postgres {
		return values
	}
	text, _ := json.Marshal(append([]T{}, values...)) // strings and integers always encode
	return string(text)
}

// forUpdate ends a SELECT that locks its rows. SQLite has one writer and needs nothing.
func (q queries) forUpdate() string {
	if q.postgres {
		return " FOR UPDATE"
	}
	return ""
}

// lightly ends the WHERE of a statement that stands alone, so that its commit does not wait for the disk.
func (q queries) lightly() string {
	if q.postgres {
		return " AND set_config('synchronous_commit', 'off', true) = 'off'"
	}
	return ""
}
