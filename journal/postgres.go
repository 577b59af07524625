package journal

import (
	"cmp"
	"context"
	"crypto/tls"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/maxpaygo/maxpay-go/journal/internal/engine"
	"github.com/maxpaygo/maxpay-go/journal/sqljournal"
)

// OpenPostgres opens the journal in the database that dsn names, as a URL or as
// keyword=value pairs. If its tables are missing, it creates them in the first
// schema of the search path. It uses up to 16 connections, and its commits are
// durable whatever synchronous_commit is set to. An operation fails if it gets
// no answer in 20 seconds. It needs no setting to work behind a pooler in transaction mode.
func OpenPostgres(ctx context.Context, dsn string, opts ...Option) (*Journal, error) {
	config, err := pgx.ParseConfig(dsn)
	if err != nil || strings.TrimSpace(dsn) == "" {
		return nil, errors.New("journal: the PostgreSQL connection string is not valid, or names a file that cannot be read: " +
			"write it as postgres://user:password@host:5432/database, with special characters percent-encoded")
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, 15*time.Second)
	config.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe // keeps no statement in the session
	db := stdlib.OpenDB(*config)

	j, err := openPostgres(ctx, db, opts)
	if err != nil {
		return nil, fmt.Errorf("journal: opening the PostgreSQL journal: %w", errors.Join(err, db.Close()))
	}
	return j, nil
}

func openPostgres(ctx context.Context, db *sql.DB, opts []Option) (*Journal, error) {
	postgres := engine.Own(db)
	err := postgres.Limit(ctx, func(limited context.Context) error {
		if err := db.PingContext(limited); err != nil {
			return cmp.Or(ctx.Err(), connectCause(err))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return sqljournal.OpenEngine(ctx, postgres, opts...)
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
