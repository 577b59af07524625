package journal

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
)

const schemaVersion = 1

const (
	createVersion = `CREATE TABLE IF NOT EXISTS maxpay_journal_schema (version INTEGER NOT NULL)`
	selectVersion = `SELECT version FROM maxpay_journal_schema`

	// Callers' strings are bytes because PostgreSQL's text refuses NUL and
	// invalid UTF-8. Times are microseconds since 1970.
	createEntries = `CREATE TABLE maxpay_journal (
	id                %[1]s NOT NULL PRIMARY KEY,
	base_url          %[1]s NOT NULL,
	company           %[1]s NOT NULL,
	idem_key          %[1]s NOT NULL,
	state             TEXT NOT NULL,
	operation         %[1]s NOT NULL,
	body_digest       TEXT NOT NULL,
	credential_digest TEXT NOT NULL,
	first_sent        BIGINT NOT NULL,
	updated           BIGINT NOT NULL,
	status            INTEGER NOT NULL,
	result            %[1]s,
	version           BIGINT NOT NULL,
	in_flight_until   BIGINT NOT NULL
);
CREATE INDEX maxpay_journal_in_doubt ON maxpay_journal (first_sent) WHERE state = 'in-doubt';
INSERT INTO maxpay_journal_schema VALUES (%[2]d)`
)

// Option changes how a journal is opened.
type Option int

// MustExist refuses a database that holds no journal, and leaves it alone. It is
// for tools, to which a mistyped name would otherwise show nothing in doubt.
const MustExist Option = 1

// dialect is what differs between databases in making the tables.
type dialect struct {
	bytesType string
	// lock makes first opens take turns, if beginning a transaction does not.
	lock string
}

// prepare makes the tables if they are missing, and checks their version.
func (d dialect) prepare(ctx context.Context, db *sql.DB, mustExist bool) error {
	var version int
	// Reading first spares an existing journal the lock, and its user the right to create tables.
	err := db.QueryRowContext(ctx, selectVersion).Scan(&version)
	if err != nil && mustExist {
		return fmt.Errorf("it is not a journal: %w", err)
	} else if err != nil {
		if version, err = d.create(ctx, db); err != nil {
			return err
		}
	}
	if version != schemaVersion {
		return fmt.Errorf("it has schema version %d and this release reads version %d: upgrade maxpay-go", version, schemaVersion)
	}
	return nil
}

func (d dialect) create(ctx context.Context, db *sql.DB) (version int, err error) {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return 0, err
	}
	defer tx.Rollback() //nolint:errcheck // it has nothing to add to the error returned
	if _, err := tx.ExecContext(ctx, d.lock+createVersion); err != nil {
		return 0, err
	}
	if err := tx.QueryRowContext(ctx, selectVersion).Scan(&version); !errors.Is(err, sql.ErrNoRows) {
		return version, err
	}
	if _, err := tx.ExecContext(ctx, fmt.Sprintf(createEntries, d.bytesType, schemaVersion)); err != nil {
		return 0, err
	}
	return schemaVersion, tx.Commit()
}
