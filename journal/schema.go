package journal

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
)

// migrations[n] takes a journal from schema version n to n+1. Released steps never
// change. BYTES stands for the database's type for bytes.
var migrations = []string{
	// Callers' strings are bytes because PostgreSQL's text refuses NUL and
	// invalid UTF-8. Times are microseconds since 1970.
	`CREATE TABLE maxpay_journal (
	id                BYTES NOT NULL PRIMARY KEY,
	base_url          BYTES NOT NULL,
	company           BYTES NOT NULL,
	idem_key          BYTES NOT NULL,
	state             TEXT NOT NULL,
	operation         BYTES NOT NULL,
	body_digest       TEXT NOT NULL,
	credential_digest TEXT NOT NULL,
	first_sent        BIGINT NOT NULL,
	updated           BIGINT NOT NULL,
	status            INTEGER NOT NULL,
	result            BYTES,
	version           BIGINT NOT NULL,
	in_flight_until   BIGINT NOT NULL
);
CREATE INDEX maxpay_journal_in_doubt ON maxpay_journal (first_sent) WHERE state = 'in-doubt';
INSERT INTO maxpay_journal_schema VALUES (1)`,

	`ALTER TABLE maxpay_journal ADD COLUMN first_sent_by_server BIGINT;
ALTER TABLE maxpay_journal ADD COLUMN first_sent_by_journal BIGINT;
ALTER TABLE maxpay_journal ADD COLUMN last_attempt BIGINT;
ALTER TABLE maxpay_journal ADD COLUMN last_attempt_by_server BIGINT;
ALTER TABLE maxpay_journal ADD COLUMN last_attempt_by_journal BIGINT;
ALTER TABLE maxpay_journal ADD COLUMN key_may_be_lost BOOLEAN NOT NULL DEFAULT FALSE`,

	createBooks,
}

const (
	createVersion = `CREATE TABLE IF NOT EXISTS maxpay_journal_schema (version INTEGER NOT NULL)`
	selectVersion = `SELECT version FROM maxpay_journal_schema`
	updateVersion = `UPDATE maxpay_journal_schema SET version = $1`
)

// Option changes how a journal is opened.
type Option int

// MustExist refuses a database that holds no journal, and leaves it alone. It is
// for tools, to which a mistyped name would otherwise show nothing in doubt.
const MustExist Option = 1

// dialect is what differs between databases in making the tables.
type dialect struct {
	bytesType string
	// lock makes migrations take turns, if beginning a transaction does not.
	lock string
}

// prepare makes the tables, or brings them up to this release's version.
func (d dialect) prepare(ctx context.Context, db *sql.DB, mustExist bool) error {
	var version int
	// Reading first spares a current journal the lock, and its user the right to change tables.
	err := db.QueryRowContext(ctx, selectVersion).Scan(&version)
	if err != nil && mustExist {
		return fmt.Errorf("it is not a journal: %w", err)
	}
	if err == nil && version >= len(migrations) {
		return checkVersion(version)
	}
	if err := d.migrate(ctx, db); err != nil {
		return fmt.Errorf("bringing its tables to schema version %d, which their owner must do once: %w", len(migrations), err)
	}
	return nil
}

func checkVersion(version int) error {
	if version < 0 || version > len(migrations) {
		return fmt.Errorf("it has schema version %d and this release reads version %d: upgrade maxpay-go", version, len(migrations))
	}
	return nil
}

// migrate runs the missing steps in one transaction.
func (d dialect) migrate(ctx context.Context, db *sql.DB) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it has nothing to add to the error returned
	if _, err := tx.ExecContext(ctx, d.lock+createVersion); err != nil {
		return err
	}
	var version int
	if err := tx.QueryRowContext(ctx, selectVersion).Scan(&version); err != nil && !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	if err := checkVersion(version); err != nil {
		return err
	}
	for _, step := range migrations[version:] {
		if _, err := tx.ExecContext(ctx, strings.ReplaceAll(step, "BYTES", d.bytesType)); err != nil {
			return err
		}
	}
	if _, err := tx.ExecContext(ctx, updateVersion, len(migrations)); err != nil {
		return err
	}
	return tx.Commit()
}
