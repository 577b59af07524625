package journal

import (
	"cmp"
	"context"
	"crypto/tls"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
)

// postgresConns leaves room for several replicas under the server's default limit of 100.
const postgresConns = 16

// postgresTimeout bounds each operation, for a server that stops answering. Tests shorten it.
var postgresTimeout = 20 * time.Second

// The lock's number is "maxpay" in ASCII.
var postgres = dialect{bytesType: "BYTEA", lock: "SELECT pg_advisory_xact_lock(120265299485049);"}

// OpenPostgres opens the journal in the database that dsn names, as a URL or as
// keyword=value pairs. If its tables are missing, it creates them in the first
// schema of the search path. It uses up to 16 connections, and its commits are
// durable whatever synchronous_commit is set to. An operation fails if it gets
// no answer in 20 seconds.
func OpenPostgres(ctx context.Context, dsn string, opts ...Option) (*Journal, error) {
	config, err := pgx.ParseConfig(dsn)
	if err != nil || strings.TrimSpace(dsn) == "" {
		return nil, errors.New("journal: the PostgreSQL connection string is not valid, or names a file that cannot be read: " +
			"write it as postgres://user:password@host:5432/database, with special characters percent-encoded")
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, 15*time.Second)
	db := stdlib.OpenDB(*config, stdlib.OptionAfterConnect(readCommitted))
	db.SetMaxOpenConns(postgresConns)
	db.SetMaxIdleConns(postgresConns)
	db.SetConnMaxIdleTime(5 * time.Minute)

	engine := postgresEngine{db, postgresTimeout}
	err = engine.limit(ctx, func(limited context.Context) error {
		if err := db.PingContext(limited); err != nil {
			return cmp.Or(ctx.Err(), connectCause(err))
		}
		return postgres.prepare(limited, db, slices.Contains(opts, MustExist))
	})
	if err != nil {
		return nil, fmt.Errorf("journal: opening the PostgreSQL journal: %w", errors.Join(err, db.Close()))
	}
	return &Journal{db: db, engine: engine}, nil
}

// At a stricter level, the loser of a swap would get an error in place of false.
func readCommitted(ctx context.Context, conn *pgx.Conn) error {
	_, err := conn.Exec(ctx, "SET default_transaction_isolation = 'read committed'")
	return err
}

// connectCause says why connecting failed without quoting the user, database or
// host, where a badly quoted connection string puts the password.
func connectCause(err error) error {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		hint := map[string]string{
			"28000": "check the user and pg_hba.conf",
			"28P01": "check the user and password",
			"3D000": "the database does not exist",
			"42704": "the connection string has an unknown setting",
			"53300": "it has too many connections",
			"57P03": "it is starting or stopping",
		}[e.Code]
		return fmt.Errorf("the server refused the connection (SQLSTATE %s): %s", e.Code, cmp.Or(hint, "see its log"))
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return errors.New("the server's certificate is not trusted: check the host and sslrootcert")
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return errors.New("the host's name was not found")
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return fmt.Errorf("%w: check the host and port", errno)
	}
	return errors.New("no connection was made: check the host, port and sslmode")
}

type postgresEngine struct {
	db      *sql.DB
	timeout time.Duration
}

func (p postgresEngine) limit(ctx context.Context, query func(context.Context) error) error {
	limited, cancel := context.WithTimeout(ctx, p.timeout)
	defer cancel()
	err := query(limited)
	if err == nil || limited.Err() == nil || ctx.Err() != nil {
		return err
	}
	// The idle connections are likely dead too, and each would cost another timeout.
	p.db.SetMaxIdleConns(0)
	p.db.SetMaxIdleConns(postgresConns)
	return fmt.Errorf("PostgreSQL did not answer within %s", p.timeout)
}

// The setting rides in the statement, at no round trip, so that it also holds
// behind a pooler that gives each transaction another session.
func (p postgresEngine) write(ctx context.Context, query string, args ...any) (changed int64, err error) {
	err = p.limit(ctx, func(ctx context.Context) error {
		changed, err = rowsAffected(p.db.ExecContext(ctx, query+` RETURNING set_config('synchronous_commit', 'on', true)`, args...))
		return err
	})
	return changed, err
}

func (p postgresEngine) now(ctx context.Context) (now time.Time, err error) {
	err = p.limit(ctx, func(ctx context.Context) error {
		return p.db.QueryRowContext(ctx, `SELECT clock_timestamp()`).Scan(&now)
	})
	return now, err
}

func (postgresEngine) close() error { return nil }
