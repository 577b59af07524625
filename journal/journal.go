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
	writer writer
}

var _ idem.Journal = (*Journal)(nil)

// writer is the part that differs between databases: how a change is made durable.
type writer interface {
	// write commits one statement and returns the number of rows that it changed.
	write(ctx context.Context, query string, args ...any) (int64, error)
	close() error
}

const (
	columns = `base_url, company, idem_key, state, operation, body_digest, credential_digest,
		first_sent, updated, in_flight_until, status, result, version`

	selectEntry = `SELECT ` + columns + ` FROM maxpay_journal WHERE id = $1`

	insertEntry = `INSERT INTO maxpay_journal (id, state, operation, body_digest, credential_digest,
		first_sent, updated, in_flight_until, status, result, base_url, company, idem_key, version)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, 1) ON CONFLICT (id) DO NOTHING`

	updateEntry = `UPDATE maxpay_journal SET state = $2, operation = $3, body_digest = $4, credential_digest = $5,
		first_sent = $6, updated = $7, in_flight_until = $8, status = $9, result = $10, version = version + 1
		WHERE id = $1 AND version = $11`
)

// Get implements [idem.Journal]. Times come back in UTC, to the microsecond.
func (j *Journal) Get(ctx context.Context, id idem.EntryID) (idem.Entry, error) {
	var e idem.Entry
	err := whileBusy(ctx, func() (err error) {
		e, err = scanEntry(j.db.QueryRowContext(ctx, selectEntry, rowID(id)).Scan)
		return err
	})
	if errors.Is(err, sql.ErrNoRows) {
		return idem.Entry{EntryID: id}, nil
	} else if err != nil {
		return idem.Entry{}, fmt.Errorf("journal: reading key %q: %w", id.Key, err)
	}
	return e, nil
}

// Swap implements [idem.Journal]. After an error the change may have been
// stored or not, as when a connection is lost during the commit.
func (j *Journal) Swap(ctx context.Context, e idem.Entry) (bool, error) {
	query, args := updateEntry, []any{
		rowID(e.EntryID), string(e.State), []byte(e.Operation), e.BodyDigest, e.CredentialDigest,
		e.FirstSent.UnixMicro(), e.Updated.UnixMicro(), e.InFlightUntil.UnixMicro(), e.Status, e.Result,
	}
	if e.Version == 0 {
		query, args = insertEntry, append(args, []byte(e.BaseURL), []byte(e.Company), []byte(e.Key))
	} else {
		args = append(args, e.Version)
	}
	n, err := j.writer.write(ctx, query, args...)
	if err != nil {
		return false, fmt.Errorf("journal: writing key %q: %w", e.Key, err)
	}
	return n == 1, nil
}

// Close releases the database. Later calls fail.
func (j *Journal) Close() error {
	if err := errors.Join(j.writer.close(), j.db.Close()); err != nil {
		return fmt.Errorf("journal: closing: %w", err)
	}
	return nil
}

// rowID is a digest so that the index stays small and takes keys of any length.
// It is part of the stored format.
func rowID(id idem.EntryID) []byte {
	b := make([]byte, 0, 256)
	for _, part := range []string{id.BaseURL, id.Company, id.Key} {
		b = append(binary.BigEndian.AppendUint64(b, uint64(len(part))), part...)
	}
	sum := sha256.Sum256(b)
	return sum[:]
}

func scanEntry(scan func(...any) error) (idem.Entry, error) {
	var e idem.Entry
	var firstSent, updated, inFlightUntil int64
	err := scan(&e.BaseURL, &e.Company, &e.Key, &e.State, &e.Operation, &e.BodyDigest, &e.CredentialDigest,
		&firstSent, &updated, &inFlightUntil, &e.Status, &e.Result, &e.Version)
	e.FirstSent, e.Updated = time.UnixMicro(firstSent).UTC(), time.UnixMicro(updated).UTC()
	e.InFlightUntil = time.UnixMicro(inFlightUntil).UTC()
	return e, err
}
