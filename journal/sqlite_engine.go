package journal

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/maxpaygo/maxpay-go/journal/internal/engine"
)

// sqliteEngine reads through the pool, and writes through the one connection of its groupWriter.
type sqliteEngine struct {
	*groupWriter
	db *sql.DB
}

func (sqliteEngine) Dialect() engine.Dialect {
	return engine.Dialect{
		BytesType:         "BLOB",
		CountVersionTable: `SELECT count(*) FROM sqlite_schema WHERE name = 'maxpay_journal_schema'`,
	}
}

func (e sqliteEngine) Read(ctx context.Context, scan func(*sql.Rows) error, query string, args ...any) error {
	return whileBusy(ctx, func() error { return engine.Query(ctx, e.db, scan, query, args...) })
}

// Transact takes the leader's turn, so that the process's writers queue and do not poll the file's lock.
func (e sqliteEngine) Transact(ctx context.Context, change func(context.Context, engine.Tx) error) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case e.lead <- struct{}{}:
	}
	defer func() { <-e.lead }()

	// Cancelling a transaction would close the connection that all writers share.
	uncancelled := context.WithoutCancel(ctx)
	return whileBusy(ctx, func() error {
		tx, err := e.conn.BeginTx(uncancelled, nil)
		if err != nil {
			return err
		}
		defer tx.Rollback() //nolint:errcheck // it has nothing to add to the error returned
		if err := change(uncancelled, tx); err != nil {
			return err
		}
		return tx.Commit()
	})
}

func (sqliteEngine) Now(context.Context) (time.Time, error) { return time.Now(), nil }

func (e sqliteEngine) Close() error { return errors.Join(e.close(), e.db.Close()) }
