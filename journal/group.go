package journal

import (
	"context"
	"database/sql"
	"errors"

	"github.com/maxpaygo/maxpay-go/journal/internal/engine"
)

// maxGroup bounds how long one commit keeps other processes waiting.
const maxGroup = 256

// groupWriter lets concurrent writes to SQLite share one flush to disk. One
// caller leads: it takes the file's lock, adds the writes of those who are
// waiting and commits for all. A caller can give up only before its write is
// taken, so cancelling neither fails the others nor leaves a change behind.
type groupWriter struct {
	lead    chan struct{} // full while there is a leader, who owns the fields below
	waiting chan *pendingWrite

	conn     *sql.Conn
	prepared map[string]*sql.Stmt
}

type pendingWrite struct {
	query   string
	args    []any
	changed int64
	done    chan error
}

func newGroupWriter(ctx context.Context, db *sql.DB) (*groupWriter, error) {
	conn, err := db.Conn(ctx)
	if err != nil {
		return nil, err
	}
	return &groupWriter{
		lead:     make(chan struct{}, 1),
		waiting:  make(chan *pendingWrite),
		conn:     conn,
		prepared: map[string]*sql.Stmt{},
	}, nil
}

func (g *groupWriter) Write(ctx context.Context, query string, args ...any) (int64, error) {
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	w := &pendingWrite{query: query, args: args, done: make(chan error, 1)}
	select {
	case <-ctx.Done():
		return 0, ctx.Err()
	case g.waiting <- w:
	case g.lead <- struct{}{}:
		defer func() { <-g.lead }()
		if err := whileBusy(ctx, func() error { return g.control("BEGIN IMMEDIATE") }); err != nil {
			return 0, err
		}
		g.commitGroup(w)
	}
	if err := <-w.done; err != nil {
		return 0, err
	}
	return w.changed, nil
}

func (g *groupWriter) commitGroup(first *pendingWrite) {
	var group []*pendingWrite
	var err error
	for w := first; w != nil; w = g.nextWaiting() {
		group = append(group, w)
		w.changed, err = g.exec(w.query, w.args...)
		if err != nil || len(group) == maxGroup {
			break
		}
	}
	if err == nil {
		err = g.control("COMMIT")
	}
	if err != nil {
		_ = g.control("ROLLBACK") // fails if SQLite has rolled back by itself
	}
	for _, w := range group {
		w.done <- err
	}
}

func (g *groupWriter) nextWaiting() *pendingWrite {
	select {
	case w := <-g.waiting:
		return w
	default:
		return nil
	}
}

func (g *groupWriter) control(query string) error {
	_, err := g.exec(query)
	return err
}

func (g *groupWriter) exec(query string, args ...any) (int64, error) {
	if g.prepared[query] == nil {
		stmt, err := g.conn.PrepareContext(context.Background(), query)
		if err != nil {
			return 0, err
		}
		g.prepared[query] = stmt
	}
	return engine.RowsAffected(g.prepared[query].Exec(args...))
}

func (g *groupWriter) close() error {
	g.lead <- struct{}{}
	defer func() { <-g.lead }()
	var errs []error
	for _, stmt := range g.prepared {
		errs = append(errs, stmt.Close())
	}
	clear(g.prepared)
	if err := g.conn.Close(); !errors.Is(err, sql.ErrConnDone) {
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}
