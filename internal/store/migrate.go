package store

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"
)

//go:embed migrations/*.sql
var migrationFiles embed.FS

type migrator struct{ *goose.Provider }

func newMigrator(dialect goose.Dialect, db *sql.DB, options ...goose.ProviderOption) (*migrator, error) {
	files, err := fs.Sub(migrationFiles, "migrations")
	if err != nil {
		return nil, err
	}
	provider, err := goose.NewProvider(dialect, db, files, options...)
	return &migrator{provider}, err
}

// Migrate brings the schema up to date. It refuses one that a later release wrote.
func (s *Store) Migrate(ctx context.Context) error {
	m, err := s.engine.migrations()
	if err == nil {
		_, err = m.Up(ctx)
	}
	if err != nil {
		return fmt.Errorf("migrate the store: %w", err)
	}
	return s.CheckSchema(ctx)
}

// CheckSchema refuses any schema but the one that this release writes.
func (s *Store) CheckSchema(ctx context.Context) error {
	m, err := s.engine.migrations()
	if err != nil {
		return err
	}
	have, want, err := m.GetVersions(ctx)
	switch {
	case err != nil:
		return fmt.Errorf("read the store's schema version: %w", err)
	case have < want:
		return fmt.Errorf("the store has schema version %d and this release needs %d: start `tidings serve` of this release first, which migrates it", have, want)
	case have > want:
		return fmt.Errorf("the store has schema version %d but this release knows only up to %d: upgrade tidings", have, want)
	}
	return nil
}
