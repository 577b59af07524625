package journal

import (
	"context"
	"database/sql"
)

// transact takes the leader's turn, so that the process's writers queue and do not poll the file's lock.
func (e sqliteEngine) transact(ctx context.Context, change func(context.Context, *sql.Tx) error) error {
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
		return commit(uncancelled, tx, change)
	})
}

// The settings end with the transaction, so they hold behind a pooler. The
// timeout frees the rows of a process whose machine vanished in mid-transaction.
const postgresTransactionSettings = `SELECT set_config('synchronous_commit', 'on', true),
	set_config('idle_in_transaction_session_timeout', '10s', true)`

func (p postgresEngine) transact(ctx context.Context, change func(context.Context, *sql.Tx) error) error {
	return p.limit(ctx, func(ctx context.Context) error {
		tx, err := p.db.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelReadCommitted})
		if err != nil {
			return err
		}
		return commit(ctx, tx, func(ctx context.Context, tx *sql.Tx) error {
			if _, err := tx.ExecContext(ctx, postgresTransactionSettings); err != nil {
				return err
			}
			return change(ctx, tx)
		})
	})
}

func commit(ctx context.Context, tx *sql.Tx, change func(context.Context, *sql.Tx) error) error {
	defer tx.Rollback() //nolint:errcheck // it has nothing to add to the error returned
	if err := change(ctx, tx); err != nil {
		return err
	}
	return tx.Commit()
}
