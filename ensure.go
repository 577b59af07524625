package maxpay

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/google/uuid"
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
func (col *collection[T, P]) sendFresh(ctx context.Context, w *write) (v *T, created bool, err error) {
	start := col.c.sender.Now()
	v, resp, replay, err := col.send(ctx, w)
	if err != nil {
		return nil, false, err
	}
	replay = replay || resp.Journaled
	stale := replay
	if d, ok := Record(P(v)).(dated); ok && !d.created().IsZero() {
		old := start.Sub(d.created()) > replayByOurClock
		stale = stale || old
		// The server's own clock decides if it is shown, as ours may be hours off.
		if serverNow, err := http.ParseTime(resp.Header.Get("Date")); err == nil {
			old = serverNow.Sub(d.created()) > col.c.sender.Now().Sub(start)+replayByServerClock
		}
		replay = replay || old
	}
	if stale || replay {
		if v, err = col.readBack(ctx, w, P(v).recordID()); err != nil {
			return nil, false, err
		}
	}
	return v, !replay && resp.Status != http.StatusOK, nil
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
	// find looks for the record that holds the business key, when a 409 does not name it.
	find func(context.Context) (*T, error)
	// beforeResend may return the record, or an error, instead of a resend. It may be nil.
	beforeResend func(ctx context.Context, failure error) (*T, error)
}

// ensureGuarded creates a record, or fetches the one that holds its business key.
func (col *collection[T, P]) ensureGuarded(ctx context.Context, w *write, g guard[T]) (*T, bool, error) {
	v, created, err := col.sendFresh(ctx, w)

	// The server may have stored a failure under the key. The business key makes another key harmless.
	if _, exists := existingID(err); !exists && !w.hasKey && mayBeStored(err) {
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
			v, created, err = col.sendFresh(ctx, &resend)
		}
	}

	if id, exists := existingID(err); exists && id > 0 {
		v, err = col.readBack(ctx, w, id)
	} else if exists {
		conflict := err
		if v, err = g.find(ctx); err != nil {
			err = unconfirmed(w, fmt.Errorf("the record exists, but could not be looked up: %w", err))
		} else if v == nil {
			err = unconfirmed(w, fmt.Errorf("no list shows the record that the server says it has: %w", conflict))
		}
	}
	if err != nil {
		return nil, false, err
	}
	return verify[T, P](v, created, g.compare)
}

// existingID reports whether err says that the business key is taken, and by which record if it is named.
func existingID(err error) (id int64, exists bool) {
	if e, ok := errors.AsType[*DuplicatedLegalNumberError](err); ok {
		return e.ExistingResourceID, true
	}
	if e, ok := errors.AsType[*AccountExistsError](err); ok {
		return e.ExistingResourceID, true
	}
	return 0, false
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

// ensureListed is Ensure for a small collection, which is read whole before a create.
func (col *collection[T, P]) ensureListed(ctx context.Context, w *write, isOurs func(*T) bool, compare func(*T) []Difference) (*T, bool, error) {
	all := list[T, P](ctx, col.c, listing[T]{path: col.path, proof: true})
	v, err := first(all, isOurs)
	created := v == nil
	if v == nil && err == nil {
		if v, err = col.create(ctx, w, nil); errors.Is(err, ErrOutcomeUnknown) {
			if v, _ = first(all, isOurs); v != nil {
				created, err = false, nil
			}
		}
	}
	if err != nil {
		return nil, false, err
	}
	return verify[T, P](v, created, compare)
}
