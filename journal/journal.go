// Package journal keeps a durable record of writes in SQLite or PostgreSQL, so
// that an operation is not repeated after a crash or once the server has
// forgotten its key.
//
// Use [Open] for the processes of one machine and [OpenPostgres] for replicas.
// A journal holds keys, digests and replies, and no credential or request body.
package journal

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"github.com/maxpaygo/maxpay-go/idem"
)

// Journal is an [idem.Journal] on a database. It is safe for concurrent use,
// and several processes may share the database.
type Journal struct {
	db     *sql.DB
	engine engine
}

var (
	_ idem.Journal = (*Journal)(nil)
	_ idem.Clock   = (*Journal)(nil)
)

// engine is the part that differs between databases. Each method has a time limit.
type engine interface {
	// limit runs query within the time limit, and again while the database is locked.
	limit(ctx context.Context, query func(context.Context) error) error
	// write commits one statement and returns the number of rows that it changed.
	write(ctx context.Context, query string, args ...any) (int64, error)
	// transact commits what change does, or none of it. It may call change more than once.
	transact(ctx context.Context, change func(context.Context, *sql.Tx) error) error
	now(ctx context.Context) (time.Time, error)
	close() error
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
	n, err := j.engine.write(ctx, query, rowID(e.EntryID),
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
	now, err := j.engine.now(ctx)
	if err != nil {
		return time.Time{}, fmt.Errorf("journal: reading the time: %w", err)
	}
	return now, nil
}

// Close releases the database. Later calls fail.
func (j *Journal) Close() error {
	if err := errors.Join(j.engine.close(), j.db.Close()); err != nil {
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
func selectRows[T any](ctx context.Context, j *Journal, fields func(*T) []any, statement string, args ...any) (records []T, err error) {
	err = j.engine.limit(ctx, func(ctx context.Context) error {
		rows, err := j.db.QueryContext(ctx, statement, args...)
		if err != nil {
			return err
		}
		defer rows.Close()
		records = nil
		for rows.Next() {
			var record T
			if err := rows.Scan(fields(&record)...); err != nil {
				return err
			}
			records = append(records, record)
		}
		return rows.Err()
	})
	return records, err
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
