package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"time"
)

type runner interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// queries runs statements, in or out of a transaction. Each distinct text stays prepared, so values
// are always $n parameters. A time.Time is stored as Unix milliseconds, the zero time as 0.
type queries struct {
	db       runner
	postgres bool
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

// all scans every row into a T, at the addresses that fields gives.
func all[T any](ctx context.Context, q queries, fields func(*T) []any, query string, args ...any) ([]T, error) {
	rows, err := q.db.QueryContext(ctx, query, encode(args)...)
	if err != nil {
		return nil, fmt.Errorf("store: %w", err)
	}
	defer func() { _ = rows.Close() }()
	var found []T
	for rows.Next() {
		var zero T
		found = append(found, zero)
		targets := fields(&found[len(found)-1])
		for i, target := range targets {
			if t, ok := target.(*time.Time); ok {
				targets[i] = (*millis)(t)
			}
		}
		if err := rows.Scan(targets...); err != nil {
			return nil, fmt.Errorf("store: %w", err)
		}
	}
	if err := rows.Err(); err != nil {
		return nil, fmt.Errorf("store: %w", err)
	}
	return found, nil
}

// one is all for a single row; without one it returns ErrNotFound.
func one[T any](ctx context.Context, q queries, fields func(*T) []any, query string, args ...any) (T, error) {
	found, err := all(ctx, q, fields, query, args...)
	if err == nil && len(found) == 0 {
		err = ErrNotFound
	}
	if err != nil {
		var zero T
		return zero, err
	}
	return found[0], nil
}

// value is the fields function of a query with one column.
func value[T any](v *T) []any { return []any{v} }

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

func encode(args []any) []any {
	encoded := make([]any, len(args))
	for i, arg := range args {
		if t, ok := arg.(time.Time); ok {
			arg = int64(0)
			if !t.IsZero() {
				arg = t.UnixMilli()
			}
		}
		encoded[i] = arg
	}
	return encoded
}

type millis time.Time

func (m *millis) Scan(src any) error {
	var ms sql.NullInt64
	if err := ms.Scan(src); err != nil {
		return err
	}
	*m = millis{}
	if ms.Int64 != 0 {
		*m = millis(time.UnixMilli(ms.Int64).UTC())
	}
	return nil
}
