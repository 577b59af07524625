package engine

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"
)

// maxConns leaves room for several replicas under the default limit of 100
// connections, which is both PostgreSQL's and PgBouncer's.
const maxConns = 16

// PostgresTimeout bounds each operation, for a server that stops answering. Tests shorten it.
var PostgresTimeout = 20 * time.Second

// Postgres is the engine for PostgreSQL. It leaves nothing in a session, which
// may be another client's next: its settings, locks and prepared statements end with their transaction.
type Postgres struct {
	db      *sql.DB
	ownsDB  bool
	timeout time.Duration
	// running has an element for each operation, since a borrowed pool may have no limit.
	running chan struct{}
}

// Borrow returns an engine that leaves the pool as it is.
func Borrow(db *sql.DB) *Postgres {
	return &Postgres{db: db, timeout: PostgresTimeout, running: make(chan struct{}, maxConns)}
}

// Own returns an engine that sets up the pool and closes it. Its driver must keep no prepared statement,
// so that a read or a write needs no transaction around it.
func Own(db *sql.DB) *Postgres {
	db.SetMaxOpenConns(maxConns)
	db.SetMaxIdleConns(maxConns)
	db.SetConnMaxIdleTime(5 * time.Minute)
	p := Borrow(db)
	p.ownsDB = true
	return p
}

// Dialect implements [Engine].
func (*Postgres) Dialect() Dialect {
	return Dialect{
		BytesType: "BYTEA",
		// to_regclass could miss a table that was made while this transaction waited for the lock.
		CountVersionTable: `SELECT count(*) FROM pg_class WHERE relname = 'maxpay_journal_schema' AND pg_table_is_visible(oid)`,
		// The lock's number is "maxpay" in ASCII.
		LockSchema: `SELECT pg_advisory_xact_lock(120265299485049)`,
	}
}

// Limit runs an operation within the limits on time and on connections.
func (p *Postgres) Limit(ctx context.Context, operation func(context.Context) error) error {
	limited, cancel := context.WithTimeout(ctx, p.timeout)
	defer cancel()
	err := p.runInTurn(limited, operation)
	for isSerializationFailure(err) {
		err = p.runInTurn(limited, operation)
	}
	if err == nil || limited.Err() == nil {
		return err
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if !p.ownsDB {
		return fmt.Errorf("PostgreSQL did not answer within %s, or the pool had no free connection", p.timeout)
	}
	// The idle connections are likely dead too, and each would cost another timeout.
	p.db.SetMaxIdleConns(0)
	p.db.SetMaxIdleConns(maxConns)
	return fmt.Errorf("PostgreSQL did not answer within %s", p.timeout)
}

// isSerializationFailure reports whether a statement lost a race at a strict default isolation level, and changed nothing.
func isSerializationFailure(err error) bool {
	type serverError interface {
		error
		SQLState() string
	}
	e, ok := errors.AsType[serverError](err)
	return ok && e.SQLState() == "40001"
}

func (p *Postgres) runInTurn(ctx context.Context, operation func(context.Context) error) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case p.running <- struct{}{}:
	}
	defer func() { <-p.running }()

	done := make(chan error, 1)
	go func() { done <- operation(ctx) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
	}
	// A driver needs a moment to give its connection back, but lib/pq would wait for a silent server for ever.
	select {
	case err := <-done:
		return err
	case <-time.After(time.Second):
		return ctx.Err()
	}
}

// runStatement runs one statement, in a transaction if the driver may prepare it.
func (p *Postgres) runStatement(ctx context.Context, run func(context.Context, Tx) error) error {
	return p.Limit(ctx, func(ctx context.Context) error {
		if p.ownsDB {
			return run(ctx, p.db)
		}
		return p.inTransaction(ctx, func(tx *postgresTx) error { return run(ctx, tx) })
	})
}

// Read implements [Engine].
func (p *Postgres) Read(ctx context.Context, scan func(*sql.Rows) error, query string, args ...any) error {
	return p.runStatement(ctx, func(ctx context.Context, tx Tx) error { return Query(ctx, tx, scan, query, args...) })
}

// Write implements [Engine]. The setting rides in the statement, at no round trip.
func (p *Postgres) Write(ctx context.Context, query string, args ...any) (int64, error) {
	query += ` RETURNING set_config('synchronous_commit', 'on', true)`
	var changed int64
	err := p.runStatement(ctx, func(ctx context.Context, tx Tx) (err error) {
		changed, err = RowsAffected(tx.ExecContext(ctx, query, args...))
		return err
	})
	if err != nil {
		return 0, err
	}
	return changed, nil
}

// The timeout frees the rows of a process whose machine vanished in mid-transaction.
const transactionSettings = `SET LOCAL synchronous_commit = on; SET LOCAL idle_in_transaction_session_timeout = '10s'`

// Transact implements [Engine].
func (p *Postgres) Transact(ctx context.Context, change func(context.Context, Tx) error) error {
	return p.Limit(ctx, func(ctx context.Context) error {
		return p.inTransaction(ctx, func(tx *postgresTx) error {
			if _, err := tx.ExecContext(ctx, transactionSettings); err != nil {
				return err
			}
			return change(ctx, tx)
		})
	})
}

// Now implements [Engine]. It selects a number, since a timestamp's text depends on DateStyle.
func (p *Postgres) Now(ctx context.Context) (time.Time, error) {
	var micros int64
	err := p.Read(ctx, ScanNumber(&micros), `SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::bigint`)
	if err != nil {
		return time.Time{}, err
	}
	return time.UnixMicro(micros), nil
}

// Close implements [Engine].
func (p *Postgres) Close() error {
	if !p.ownsDB {
		return nil
	}
	return p.db.Close()
}
