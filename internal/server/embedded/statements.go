//go:build !slim

package embedded

import (
	"context"
	"database/sql/driver"
	"errors"
	"io"
)

// maxStatements is several times what the server uses. Searches and multi-row inserts vary without end.
const maxStatements = 512

// cachingConnector makes connections that compile each statement once, and show every error to damage.
type cachingConnector struct {
	driver.Connector
	damage *damage
}

func (c cachingConnector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	caching := &cachingConn{sqliteConn: conn.(sqliteConn), damage: c.damage, statements: map[string]statement{}}
	for _, pragma := range pragmas {
		if _, err := caching.ExecContext(ctx, "PRAGMA "+pragma, nil); err != nil {
			return nil, errors.Join(err, caching.Close())
		}
	}
	return caching, nil
}

type sqliteConn interface {
	driver.Conn
	driver.SessionResetter
	driver.Validator
}

type statement interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

// cachingConn relies on its user to finish with one query's rows before the next, as the server does.
//
// Statements run without their context: watching it costs more than most of them take, and
// database/sql still honours it between statements and between rows.
type cachingConn struct {
	sqliteConn
	damage     *damage
	statements map[string]statement
}

func (c *cachingConn) ExecContext(_ context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	s, err := c.compiled(query)
	if err != nil {
		return nil, err
	}
	result, err := s.ExecContext(context.Background(), args)
	return result, c.damage.check(err)
}

func (c *cachingConn) QueryContext(_ context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	s, err := c.compiled(query)
	if err != nil {
		return nil, err
	}
	rows, err := s.QueryContext(context.Background(), args)
	if err != nil {
		return nil, c.damage.check(err)
	}
	return checkedRows{rows, c.damage}, nil
}

// BeginTx ignores the options, since the server gives none.
func (c *cachingConn) BeginTx(ctx context.Context, _ driver.TxOptions) (driver.Tx, error) {
	_, err := c.ExecContext(ctx, "BEGIN", nil)
	return transaction{c}, err
}

type transaction struct{ conn *cachingConn }

// Commit leaves no transaction open, as database/sql expects.
func (t transaction) Commit() error {
	_, err := t.conn.ExecContext(context.Background(), "COMMIT", nil)
	if err != nil {
		_ = t.Rollback() // SQLite may have done so itself
	}
	return err
}

func (t transaction) Rollback() error {
	_, err := t.conn.ExecContext(context.Background(), "ROLLBACK", nil)
	return err
}

type checkedRows struct {
	driver.Rows
	damage *damage
}

func (r checkedRows) Next(into []driver.Value) error {
	err := r.Rows.Next(into)
	if errors.Is(err, io.EOF) {
		return err
	}
	return r.damage.check(err)
}

func (c *cachingConn) Close() error {
	c.forget()
	return c.sqliteConn.Close()
}

func (c *cachingConn) compiled(query string) (statement, error) {
	if s, ok := c.statements[query]; ok {
		return s, nil
	}
	if len(c.statements) == maxStatements {
		c.forget()
	}
	s, err := c.Prepare(query)
	if err != nil {
		return nil, c.damage.check(err)
	}
	c.statements[query] = s.(statement)
	return c.statements[query], nil
}

func (c *cachingConn) forget() {
	for _, s := range c.statements {
		_ = s.Close() // it only repeats the error of the statement's last run
	}
	clear(c.statements)
}
