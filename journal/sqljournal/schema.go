package sqljournal

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/maxpaygo/maxpay-go/journal/internal/engine"
)

// File n takes a journal to schema version n. What a released file does never changes.
//
//go:embed migrations/*.sql
var migrationFiles embed.FS

// Migrations returns the SQL that [Open] runs, for those who run their own
// migrations: one file for each schema version, to be run in the order of their
// names. psql, goose and golang-migrate take them as they are.
func Migrations() fs.FS {
	files, _ := fs.Sub(migrationFiles, "migrations") // fails only for a malformed name
	return files
}

// Option changes how a journal is opened.
type Option int

const (
	// MustExist refuses a database that holds no journal, and leaves it alone. It is
	// for tools, to which a mistyped name would otherwise show nothing in doubt.
	MustExist Option = 1
	// NoMigrate never creates or changes a table. If one of the [Migrations] has
	// not been run, the error names it.
	NoMigrate Option = 2
)

// prepareSchema makes the tables, or brings them up to this release's version.
func (j *Journal) prepareSchema(ctx context.Context, opts []Option) error {
	// Reading first spares a current journal the lock, and its user the right to change tables.
	version, err := j.schemaVersion(func(query string) (int64, error) { return j.selectNumber(ctx, query) })
	if err != nil {
		return fmt.Errorf("reading its schema version: %w", err)
	}
	if version == 0 && slices.Contains(opts, MustExist) {
		return errors.New("it is not a journal: it has no table maxpay_journal_schema")
	}
	missing, err := migrationsAfter(version)
	if err != nil || len(missing) == 0 {
		return err
	}

	advice := fmt.Sprintf("its schema is at version %d, so the owner of its tables must run %s, from sqljournal.Migrations",
		version, strings.Join(missing, ", "))
	if slices.Contains(opts, NoMigrate) {
		return errors.New(advice)
	}
	if err := j.engine.Transact(ctx, j.migrate); err != nil {
		return fmt.Errorf("%s: doing so here failed: %w", advice, err)
	}
	return nil
}

// migrate runs the files that are still missing once it has the lock.
func (j *Journal) migrate(ctx context.Context, tx engine.Tx) error {
	dialect := j.engine.Dialect()
	if dialect.LockSchema != "" {
		if _, err := tx.ExecContext(ctx, dialect.LockSchema); err != nil {
			return err
		}
	}
	version, err := j.schemaVersion(func(query string) (int64, error) { return engine.QueryNumber(ctx, tx, query) })
	if err != nil {
		return err
	}
	missing, err := migrationsAfter(version)
	if err != nil {
		return err
	}
	for _, name := range missing {
		text, err := fs.ReadFile(Migrations(), name)
		if err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, strings.ReplaceAll(string(text), "BYTEA", dialect.BytesType)); err != nil {
			return err
		}
	}
	return nil
}

// schemaVersion returns how many migrations have been run.
func (j *Journal) schemaVersion(selectNumber func(query string) (int64, error)) (int64, error) {
	// Selecting from a missing table would abort a PostgreSQL transaction.
	tables, err := selectNumber(j.engine.Dialect().CountVersionTable)
	if err != nil || tables == 0 {
		return 0, err
	}
	return selectNumber(`SELECT version FROM maxpay_journal_schema`)
}

// migrationsAfter returns the names of the files that a journal at a version lacks.
func migrationsAfter(version int64) ([]string, error) {
	names, err := fs.Glob(Migrations(), "*.sql")
	if err != nil {
		return nil, err
	}
	if version < 0 || version > int64(len(names)) {
		return nil, fmt.Errorf("it has schema version %d and this release reads version %d: upgrade maxpay-go", version, len(names))
	}
	return names[version:], nil
}
