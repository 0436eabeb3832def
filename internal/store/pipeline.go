package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

// postgresTx is a transaction with its connection, through which pgx can send many statements at once.
type postgresTx struct {
	*sql.Tx
	conn *sql.Conn
}

type statement struct {
	query string
	args  []any
}

// pipeline collects statements instead of running them.
type pipeline struct {
	runner
	statements []statement
}

func (p *pipeline) ExecContext(_ context.Context, query string, args ...any) (sql.Result, error) {
	p.statements = append(p.statements, statement{query, args})
	return driver.RowsAffected(0), nil
}

// collect returns the statements that write would run on PostgreSQL. So write must not read, or count the rows
// that it changes. SQLite has no round trips to save, and runs them at once.
func (tx *Tx) collect(write func() error) ([]statement, error) {
	if !tx.postgres {
		return nil, write()
	}
	queued := &pipeline{runner: tx.db}
	tx.db = queued
	err := write()
	tx.db = queued.runner
	return queued.statements, err
}

// inOneTrip sends the statements that were collected, if there are any.
func (tx *Tx) inOneTrip(ctx context.Context, statements []statement) error {
	if len(statements) == 0 {
		return nil
	}
	var batch pgx.Batch
	for _, s := range statements {
		batch.Queue(s.query, s.args...)
	}
	if err := tx.db.(postgresTx).conn.Raw(func(conn any) error {
		return conn.(*stdlib.Conn).Conn().SendBatch(ctx, &batch).Close()
	}); err != nil {
		return fmt.Errorf("store: %w", err)
	}
	return nil
}

// writeEnd writes a check's end and the wake-ups. The first of those, usually the only one, joins the check's statement.
func (tx *Tx) writeEnd(ctx context.Context) error {
	statements, err := tx.collect(func() error { return tx.writeWakeups(ctx) })
	if err != nil {
		return err
	}
	if len(tx.atCommit) > 0 {
		first := min(len(statements), 1)
		statements = slices.Replace(statements, 0, first, join(append(tx.atCommit, statements[:first]...)))
	}
	return tx.inOneTrip(ctx, statements)
}

var parameter = regexp.MustCompile(`\$\d+`)

// join makes one statement of several. They run in no given order, so each must change rows of its own.
func join(statements []statement) (joined statement) {
	var queries []string
	for _, s := range statements {
		queries = append(queries, parameter.ReplaceAllStringFunc(s.query, func(name string) string {
			n, _ := strconv.Atoi(name[1:]) // the pattern has only digits
			return "$" + strconv.Itoa(n+len(joined.args))
		}))
		joined.args = append(joined.args, s.args...)
	}
	last := len(queries) - 1
	for i, query := range queries[:last] {
		queries[i] = fmt.Sprintf("write%d AS (%s)", i, query)
	}
	if joined.query = queries[last]; last > 0 {
		joined.query = "WITH " + strings.Join(queries[:last], ", ") + " " + queries[last]
	}
	return joined
}
