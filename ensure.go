package maxpay

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/google/uuid"

	"github.com/maxpaygo/maxpay-go/idem"
)

// How much older than the call a record must be for its reply to be a replay.
const (
	// replayByServerClock covers two timestamps that are cut to whole seconds.
	replayByServerClock = 2 * time.Second
	replayByOurClock    = time.Minute
)

// dated is a record with a creationDate.
type dated interface{ created() time.Time }

// sendFresh makes a create, and reads the record again if the reply may be a
// replay, which can be a day stale.
func (col *collection[T, P]) sendFresh(ctx context.Context, w *write) (v *T, created bool, resp idem.Response, err error) {
	start := col.c.sender.Now()
	v, resp, replay, err := col.send(ctx, w)
	if err != nil || resp.Journaled || resp.Status == 0 { // the server gave no reply
		return nil, false, resp, err
	}
	if d, ok := Record(P(v)).(dated); ok && !d.created().IsZero() {
		// A reply's Date may be replayed with it, and the login's cannot. Ours may be hours off.
		serverStart, slack := start, replayByOurClock
		if t, err := col.c.token(ctx); err == nil && t.dated {
			serverStart, slack = start.Add(t.skew), replayByServerClock
		}
		replay = replay || serverStart.Sub(d.created()) > slack
		if replied, err := http.ParseTime(resp.Header.Get("Date")); err == nil {
			replay = replay || replied.Sub(d.created()) > col.c.sender.Now().Sub(start)+replayByServerClock
		}
	}
	if replay {
		if v, err = col.readBack(ctx, w, P(v).recordID()); err != nil {
			return nil, false, resp, err
		}
	}
	return v, !replay && (resp.Status != http.StatusOK || !col.upserts), resp, nil
}

// verify returns v only if it is the record asked for.
func verify[T any, P record[T]](v *T, created bool, compare func(*T) []Difference) (*T, bool, error) {
	if diffs := compare(v); len(diffs) > 0 {
		return nil, false, &MismatchError{Stored: P(v), Differences: diffs}
	}
	return v, created, nil
}

// guard describes a create that the server's business key keeps from happening twice.
type guard[T any] struct {
	compare func(*T) []Difference
	// holder reports whether an error says that the business key is taken, and by which record
	// if it is named. It is nil where the server answers with the record instead.
	holder func(error) (id int64, taken bool)
	// find looks for the record that holds the business key, when a 409 does not name it.
	find func(context.Context) (*T, error)
	// beforeResend may return the record, or an error, instead of a resend. It may be nil.
	beforeResend func(ctx context.Context, failure error) (*T, error)
}

// ensureGuarded is sendGuarded, and compares the record.
func (col *collection[T, P]) ensureGuarded(ctx context.Context, w *write, g guard[T]) (*T, bool, error) {
	v, created, err := col.sendGuarded(ctx, w, g)
	if err != nil {
		return nil, false, err
	}
	return verify[T, P](v, created, g.compare)
}

// sendGuarded creates a record, or fetches the one that holds its business key.
func (col *collection[T, P]) sendGuarded(ctx context.Context, w *write, g guard[T]) (*T, bool, error) {
	if g.holder == nil {
		g.holder = func(error) (int64, bool) { return 0, false }
	}
	v, created, _, err := col.sendFresh(ctx, w)

	// The server may have stored a failure under the key. The business key makes another key harmless.
	if _, exists := g.holder(err); !exists && !w.hasKey && mayBeStored(err) {
		resend := *w
		resend.Key, resend.InDoubt = uuid.NewString(), errors.Is(err, ErrOutcomeUnknown)
		failure := err
		if err = nil; g.beforeResend != nil {
			v, err = g.beforeResend(ctx, failure)
		}
		switch {
		case err != nil && resend.InDoubt:
			err = unconfirmed(w, err)
		case err == nil && v == nil:
			v, created, _, err = col.sendFresh(ctx, &resend)
		}
	}

	if id, exists := g.holder(err); exists && id > 0 {
		v, err = col.readBack(ctx, w, id)
	} else if exists {
		conflict := err
		if v, err = g.find(ctx); err != nil {
			err = unconfirmed(w, fmt.Errorf("the record exists, but could not be looked up: %w", err))
		} else if v == nil {
			err = unconfirmed(w, fmt.Errorf("no list shows the record that the server says it has: %w", conflict))
		}
	}
	return v, created, err
}

// mayBeStored reports whether err is a reply that the server may keep giving for the key.
func mayBeStored(err error) bool {
	e, ok := errors.AsType[*APIError](err)
	if !ok || e.Code == "insufficient-scope" || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return false
	}
	return e.StatusCode >= http.StatusBadRequest && e.StatusCode != http.StatusUnauthorized &&
		e.StatusCode != http.StatusTooManyRequests
}

// findListed reads a small collection whole, if it must, for one record.
func (col *collection[T, P]) findListed(ctx context.Context, isOurs func(*T) bool) (*T, error) {
	return first(list[T, P](ctx, col.c, listing[T]{path: col.path, proof: true}), isOurs)
}
