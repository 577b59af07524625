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

// The lock's number is "maxpay" in ASCII.
var postgres = dialect{bytesType: "BYTEA", lock: "SELECT pg_advisory_xact_lock(120265299485049);"}

// OpenPostgres opens the journal in the database that dsn names, as a URL or as
// keyword=value pairs. If its tables are missing, it creates them in the first
// schema of the search path. It uses up to 16 connections, and its commits are
// durable whatever synchronous_commit is set to.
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

	if err = db.PingContext(ctx); err != nil {
		err = cmp.Or(ctx.Err(), connectCause(err))
	} else {
		err = postgres.prepare(ctx, db, slices.Contains(opts, MustExist))
	}
	if err != nil {
		return nil, fmt.Errorf("journal: opening the PostgreSQL journal: %w", errors.Join(err, db.Close()))
	}
	return &Journal{db: db, writer: postgresWriter{db}}, nil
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

type postgresWriter struct{ db *sql.DB }

// The setting rides in the statement, at no round trip, so that it also holds
// behind a pooler that gives each transaction another session.
func (p postgresWriter) write(ctx context.Context, query string, args ...any) (int64, error) {
	return rowsAffected(p.db.ExecContext(ctx, query+` RETURNING set_config('synchronous_commit', 'on', true)`, args...))
}

func (postgresWriter) close() error { return nil }
