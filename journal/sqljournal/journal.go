// Package sqljournal keeps the journal, and the books of package reconcile, in
// PostgreSQL, on a [sql.DB] that the program already has. It links no driver.
//
// It works with pgx and lib/pq, at any default isolation level, and behind a
// pooler in transaction mode. Package journal opens the same [Journal] on a
// SQLite file, or on PostgreSQL connections of its own.
package sqljournal

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/journal/internal/engine"
)

// Journal is an [idem.Journal] on a database. It is safe for concurrent use,
// and several processes may share the database.
type Journal struct {
	engine engine.Engine
}

var (
	_ idem.Journal = (*Journal)(nil)
	_ idem.Clock   = (*Journal)(nil)
)

// Open returns the journal in a PostgreSQL database. Unless an [Option] forbids
// it, Open creates the tables in the first schema of the search path, or brings
// those of an earlier release up to date.
//
// The pool stays the caller's: the journal never changes its settings or closes
// it, and holds a connection only during an operation, up to 16 at once. Its
// commits are durable whatever synchronous_commit is set to. An operation fails
// if it gets no answer in 20 seconds.
func Open(ctx context.Context, db *sql.DB, opts ...Option) (*Journal, error) {
	if db == nil {
		return nil, errors.New("journal: the *sql.DB is nil")
	}
	j, err := OpenEngine(ctx, engine.Borrow(db), opts...)
	if err != nil {
		return nil, fmt.Errorf("journal: opening the PostgreSQL journal: %w", err)
	}
	return j, nil
}

// OpenEngine is for package journal, which brings its own drivers. Programs call [Open].
func OpenEngine(ctx context.Context, e engine.Engine, opts ...Option) (*Journal, error) {
	j := &Journal{engine: e}
	if err := j.prepareSchema(ctx, opts); err != nil {
		return nil, err
	}
	return j, nil
}

const (
	columns = `base_url, company, idem_key, state, operation, body_digest, credential_digest, status, result,
		first_sent, first_sent_by_server, first_sent_by_journal, last_attempt, last_attempt_by_server, last_attempt_by_journal,
		updated, in_flight_until, key_may_be_lost, version`
	values = `$2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20`

	selectEntry = `SELECT ` + columns + ` FROM maxpay_journal WHERE id = $1`
	insertEntry = `INSERT INTO maxpay_journal (id, ` + columns + `) VALUES ($1, ` + values + `) ON CONFLICT (id) DO NOTHING`
	updateEntry = `UPDATE maxpay_journal SET (` + columns + `) = (` + values + `) WHERE id = $1 AND version + 1 = $20`
)

// Get implements [idem.Journal]. Times come back in UTC, to the microsecond.
func (j *Journal) Get(ctx context.Context, id idem.EntryID) (idem.Entry, error) {
	entries, err := j.query(ctx, selectEntry, rowID(id))
	if err != nil {
		return idem.Entry{}, fmt.Errorf("journal: reading key %q: %w", id.Key, err)
	}
	if len(entries) == 0 {
		return idem.Entry{EntryID: id}, nil
	}
	return entries[0], nil
}

// Swap implements [idem.Journal]. After an error the change may have been
// stored or not, as when a connection is lost during the commit.
func (j *Journal) Swap(ctx context.Context, e idem.Entry) (bool, error) {
	query := updateEntry
	if e.Version == 0 {
		query = insertEntry
	}
	n, err := j.engine.Write(ctx, query, rowID(e.EntryID),
		[]byte(e.BaseURL), []byte(e.Company), []byte(e.Key), string(e.State), []byte(e.Operation),
		e.BodyDigest, e.CredentialDigest, e.Status, e.Result,
		e.FirstSent.UnixMicro(), e.FirstSentByServer.UnixMicro(), e.FirstSentByJournal.UnixMicro(),
		e.LastAttempt.Local.UnixMicro(), e.LastAttempt.Server.UnixMicro(), e.LastAttempt.Journal.UnixMicro(),
		e.Updated.UnixMicro(), e.InFlightUntil.UnixMicro(), e.KeyMayBeLost, e.Version+1)
	if err != nil {
		return false, fmt.Errorf("journal: writing key %q: %w", e.Key, err)
	}
	return n == 1, nil
}

// Now implements [idem.Clock], with the PostgreSQL server's clock or, for SQLite, the machine's.
func (j *Journal) Now(ctx context.Context) (time.Time, error) {
	now, err := j.engine.Now(ctx)
	if err != nil {
		return time.Time{}, fmt.Errorf("journal: reading the time: %w", err)
	}
	return now, nil
}

// Close releases the database that package journal opened, and later calls fail.
// For a journal from [Open] it does nothing, since the pool is the caller's.
func (j *Journal) Close() error {
	if err := j.engine.Close(); err != nil {
		return fmt.Errorf("journal: closing: %w", err)
	}
	return nil
}

// rowID is a digest so that the index stays small and takes keys of any length.
// It is part of the stored format.
func rowID(id idem.EntryID) []byte {
	var b []byte
	for _, part := range []string{id.BaseURL, id.Company, id.Key} {
		b = binary.BigEndian.AppendUint64(b, uint64(len(part)))
		b = append(b, part...)
	}
	sum := sha256.Sum256(b)
	return sum[:]
}

// query runs a statement that selects columns.
func (j *Journal) query(ctx context.Context, statement string, args ...any) ([]idem.Entry, error) {
	fields := func(e *idem.Entry) []any {
		return []any{
			&e.BaseURL, &e.Company, &e.Key, &e.State, &e.Operation, &e.BodyDigest, &e.CredentialDigest, &e.Status, &e.Result,
			micros{&e.FirstSent}, micros{&e.FirstSentByServer}, micros{&e.FirstSentByJournal},
			micros{&e.LastAttempt.Local}, micros{&e.LastAttempt.Server}, micros{&e.LastAttempt.Journal},
			micros{&e.Updated}, micros{&e.InFlightUntil}, &e.KeyMayBeLost, &e.Version,
		}
	}
	return selectRows(ctx, j, fields, statement, args...)
}

// selectRows scans each row into the fields of a new record.
func selectRows[T any](ctx context.Context, j *Journal, fields func(*T) []any, statement string, args ...any) ([]T, error) {
	var records []T
	scan := func(rows *sql.Rows) error {
		records = nil
		for rows.Next() {
			var record T
			if err := rows.Scan(fields(&record)...); err != nil {
				return err
			}
			records = append(records, record)
		}
		return rows.Err()
	}
	if err := j.engine.Read(ctx, scan, statement, args...); err != nil {
		return nil, err
	}
	return records, nil
}

// selectNumber runs a statement that selects one integer.
func (j *Journal) selectNumber(ctx context.Context, statement string, args ...any) (int64, error) {
	var number int64
	if err := j.engine.Read(ctx, engine.ScanNumber(&number), statement, args...); err != nil {
		return 0, err
	}
	return number, nil
}

// micros scans microseconds since 1970. NULL leaves the time as it is.
type micros struct{ time *time.Time }

func (m micros) Scan(value any) error {
	var n sql.NullInt64
	err := n.Scan(value)
	if n.Valid {
		*m.time = time.UnixMicro(n.Int64).UTC()
	}
	return err
}
