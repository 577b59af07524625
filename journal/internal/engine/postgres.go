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
// may be another client's next: its settings and locks end with their transaction,
// and it sends each statement whole, with [bind].
type Postgres struct {
	db      *sql.DB
	ownsDB  bool
	timeout time.Duration
	// running has an element for each operation, since a borrowed pool may have no limit.
	running chan struct{}
	// queryOptions are the arguments that keep the driver from preparing a query.
	queryOptions []any
}

func newPostgres(db *sql.DB) *Postgres {
	return &Postgres{db: db, timeout: PostgresTimeout, running: make(chan struct{}, maxConns)}
}

// Own returns an engine that sets up the pool and closes it. Its driver must prepare no statement.
func Own(db *sql.DB) *Postgres {
	db.SetMaxOpenConns(maxConns)
	db.SetMaxIdleConns(maxConns)
	db.SetConnMaxIdleTime(5 * time.Minute)
	p := newPostgres(db)
	p.ownsDB = true
	return p
}

// Borrow returns an engine that leaves the pool as it is.
func Borrow(ctx context.Context, db *sql.DB) (*Postgres, error) {
	if db == nil {
		return nil, errors.New("the *sql.DB is nil")
	}
	p := newPostgres(db)
	err := p.Limit(ctx, func(ctx context.Context) (err error) {
		p.queryOptions, err = unpreparedQueryOptions(ctx, db)
		return err
	})
	if err != nil {
		return nil, err
	}
	return p, nil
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

// Read implements [Engine]. A query is right at any isolation level: it has one
// snapshot, and cannot conflict with the journal's writes, which are not serializable.
func (p *Postgres) Read(ctx context.Context, scan func(*sql.Rows) error, query string, args ...any) error {
	// Rows come as text, in which pgx reads only this format of bytes.
	query = `SELECT * FROM (` + bind(query, args) + `) AS found WHERE set_config('bytea_output', 'hex', true) = 'hex'`
	return p.Limit(ctx, func(ctx context.Context) error {
		return Query(ctx, p.db, scan, query, p.queryOptions...)
	})
}

// At a stricter level, the loser of a swap would get an error in place of false.
const writeSettings = `SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET LOCAL synchronous_commit = on; `

// Write implements [Engine]. Statements that are sent together are one
// transaction, so the settings cost no round trip and end with the write.
func (p *Postgres) Write(ctx context.Context, query string, args ...any) (int64, error) {
	statements := writeSettings + bind(query, args)
	var changed int64
	err := p.Limit(ctx, func(ctx context.Context) (err error) {
		changed, err = RowsAffected(p.db.ExecContext(ctx, statements))
		return err
	})
	if err != nil {
		return 0, err
	}
	return changed, nil
}

// The timeout frees the rows of a process whose machine vanished in mid-transaction.
const transactionSettings = writeSettings + `SET LOCAL idle_in_transaction_session_timeout = '10s'`

// Transact implements [Engine].
func (p *Postgres) Transact(ctx context.Context, change func(context.Context, Tx) error) error {
	return p.Limit(ctx, func(ctx context.Context) error {
		tx, err := p.db.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		defer tx.Rollback() //nolint:errcheck // it has nothing to add to the error returned
		if _, err := tx.ExecContext(ctx, transactionSettings); err != nil {
			return err
		}
		if err := change(ctx, postgresTx{tx, p.queryOptions}); err != nil {
			return err
		}
		return tx.Commit()
	})
}

type postgresTx struct {
	tx           *sql.Tx
	queryOptions []any
}

func (t postgresTx) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	return t.tx.ExecContext(ctx, bind(query, args))
}

func (t postgresTx) QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row {
	return t.tx.QueryRowContext(ctx, bind(query, args), t.queryOptions...)
}

// Now implements [Engine]. It selects a number, since a timestamp's text depends on DateStyle.
func (p *Postgres) Now(ctx context.Context) (time.Time, error) {
	const query = `SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::bigint`
	var micros int64
	err := p.Limit(ctx, func(ctx context.Context) error {
		return p.db.QueryRowContext(ctx, query, p.queryOptions...).Scan(&micros)
	})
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
