package engine

import (
	"context"
	"database/sql"
	"errors"
)

// postgresTx prepares each statement itself, and closes it before the transaction
// ends. Left alone, pgx would keep it in the session, and a pooler gives the next
// transaction another session.
type postgresTx struct {
	tx       *sql.Tx
	prepared map[string]*sql.Stmt
}

// inTransaction commits what run does, or none of it.
func (p *Postgres) inTransaction(ctx context.Context, run func(*postgresTx) error) error {
	// When a transaction's context ends, database/sql rolls it back with its statements
	// still open. So once it has begun, only the time limit ends that context.
	txCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), p.timeout)
	defer cancel()
	detach := context.AfterFunc(ctx, cancel)
	// At a stricter level, the loser of a swap would get an error in place of false.
	tx, err := p.db.BeginTx(txCtx, &sql.TxOptions{Isolation: sql.LevelReadCommitted})
	detach()
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it has nothing to add to the error returned

	t := &postgresTx{tx: tx, prepared: map[string]*sql.Stmt{}}
	err = run(t)
	for _, statement := range t.prepared {
		err = errors.Join(err, statement.Close())
	}
	if err != nil {
		return err
	}
	return tx.Commit()
}

func (t *postgresTx) prepare(ctx context.Context, query string) (*sql.Stmt, error) {
	if statement, ok := t.prepared[query]; ok {
		return statement, nil
	}
	statement, err := t.tx.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	t.prepared[query] = statement
	return statement, nil
}

// ExecContext implements [Tx]. With no arguments, query may be several statements, which no driver prepares.
func (t *postgresTx) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	if len(args) == 0 {
		return t.tx.ExecContext(ctx, query)
	}
	statement, err := t.prepare(ctx, query)
	if err != nil {
		return nil, err
	}
	return statement.ExecContext(ctx, args...)
}

// QueryContext implements [Tx].
func (t *postgresTx) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	statement, err := t.prepare(ctx, query)
	if err != nil {
		return nil, err
	}
	return statement.QueryContext(ctx, args...)
}
