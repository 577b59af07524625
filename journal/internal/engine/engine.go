// Package engine runs the journal's statements on a database. It has the engine
// for PostgreSQL, which needs no driver. That for SQLite is in package journal.
package engine

import (
	"cmp"
	"context"
	"database/sql"
	"time"
)

// Engine is the part of a journal that differs between databases. Each method has
// a time limit. A function given to one may be called more than once and, if the
// method fails, may still be running when it returns.
type Engine interface {
	Dialect() Dialect
	// Read runs a query and gives its rows to scan.
	Read(ctx context.Context, scan func(*sql.Rows) error, query string, args ...any) error
	// Write commits one statement and returns the number of rows that it changed.
	Write(ctx context.Context, query string, args ...any) (int64, error)
	// Transact commits what change does, or none of it.
	Transact(ctx context.Context, change func(context.Context, Tx) error) error
	Now(ctx context.Context) (time.Time, error)
	Close() error
}

// Tx is the part of [sql.Tx] or [sql.DB] that a journal uses.
type Tx interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// Dialect is what differs between databases in making the tables.
type Dialect struct {
	BytesType string
	// CountVersionTable selects 1 if the table maxpay_journal_schema exists, and 0 if not.
	CountVersionTable string
	// LockSchema makes migrations take turns, if beginning a transaction does not.
	LockSchema string
}

// Query gives a query's rows to scan, and closes them.
func Query(ctx context.Context, tx Tx, scan func(*sql.Rows) error, query string, args ...any) error {
	rows, err := tx.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	return scan(rows)
}

// ScanNumber returns the scan for a query that gives one row of one number.
func ScanNumber(into *int64) func(*sql.Rows) error {
	return func(rows *sql.Rows) error {
		if !rows.Next() {
			return cmp.Or(rows.Err(), sql.ErrNoRows)
		}
		return rows.Scan(into)
	}
}

// QueryNumber runs such a query.
func QueryNumber(ctx context.Context, tx Tx, query string, args ...any) (number int64, err error) {
	err = Query(ctx, tx, ScanNumber(&number), query, args...)
	return number, err
}

// RowsAffected takes what ExecContext returns.
func RowsAffected(result sql.Result, err error) (int64, error) {
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}
