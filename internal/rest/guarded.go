package rest

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/google/uuid"

	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/internal/diff"
)

// How much older than the call a record must be for its reply to be a replay.
const (
	// replayByServerClock covers two timestamps that are cut to whole seconds.
	replayByServerClock = 2 * time.Second
	// ReplayByOurClock allows for a clock that is a little off.
	ReplayByOurClock = time.Minute
)

// post makes a create, and reads the record again if the reply may be a replay,
// which can be a day stale. It returns no record if the journal or a look-up answered.
func (r *Resource[T]) post(ctx context.Context, w Write) (record *T, created bool, resp idem.Response, err error) {
	start := r.Sender.Now()
	record, resp, err = r.fetch(ctx, w.Request)
	if err != nil || resp.Journaled || resp.Status == 0 {
		return nil, false, resp, err
	}
	returnedBefore := r.noteReturned(r.ID(record))
	if returnedBefore || r.isOlderThanCall(ctx, record, resp, start) {
		record, err = r.ReadBack(ctx, w, r.ID(record))
		return record, false, resp, err
	}
	existed := r.Upserts && resp.Status == http.StatusOK
	return record, !existed, resp, nil
}

// isOlderThanCall asks two clocks. A reply's Date may be replayed with it, and the login's cannot. Ours may be hours off.
func (r *Resource[T]) isOlderThanCall(ctx context.Context, record *T, resp idem.Response, start time.Time) bool {
	created := r.CreationDate(record)
	if created.IsZero() {
		return false
	}
	replied, err := http.ParseTime(resp.Header.Get("Date"))
	if err == nil && replied.Sub(created) > r.Sender.Now().Sub(start)+replayByServerClock {
		return true
	}
	ahead, known := r.ClockAhead(ctx)
	if known {
		return start.Add(ahead).Sub(created) > replayByServerClock
	}
	return start.Sub(created) > ReplayByOurClock
}

// Guard describes the business key by which the server keeps a create from happening twice.
// The zero value is for a server that answers a repeat with the record.
type Guard[T any] struct {
	// Holder reports whether an error says that the business key is taken, and by which record if it is named.
	Holder func(error) (id int64, taken bool)
	// Find looks for the record that holds the business key, when a 409 does not name it.
	Find func(context.Context) (*T, error)
	// BeforeResend may return the record, or an error, instead of a resend under another key. It may be nil.
	BeforeResend func(ctx context.Context, failure error) (*T, error)
}

func (g Guard[T]) holder(err error) (id int64, taken bool) {
	if g.Holder == nil {
		return 0, false
	}
	return g.Holder(err)
}

// EnsureGuarded is SendGuarded, and compares the record.
func (r *Resource[T]) EnsureGuarded(ctx context.Context, w Write, g Guard[T], compare func(*T) []diff.Difference) (*T, bool, error) {
	record, created, err := r.SendGuarded(ctx, w, g)
	if err != nil {
		return nil, false, err
	}
	return r.Verify(record, created, compare(record))
}

// SendGuarded creates a record, or fetches the one that holds its business key.
func (r *Resource[T]) SendGuarded(ctx context.Context, w Write, g Guard[T]) (record *T, created bool, err error) {
	record, created, err = r.postUnderAnyKey(ctx, w, g)
	id, taken := g.holder(err)
	if !taken {
		return record, created, err
	}
	if id > 0 {
		record, err = r.ReadBack(ctx, w, id)
		return record, false, err
	}
	record, findErr := g.Find(ctx)
	if findErr != nil {
		return nil, false, w.Unknown(fmt.Errorf("the record exists, but could not be looked up: %w", findErr))
	}
	if record == nil {
		return nil, false, w.Unknown(fmt.Errorf("no list shows the record that the server says it has: %w", err))
	}
	return record, false, nil
}

// postUnderAnyKey uses w's key and, if the server may have stored a failure under that, a random one.
func (r *Resource[T]) postUnderAnyKey(ctx context.Context, w Write, g Guard[T]) (*T, bool, error) {
	if w.HasOwnKey {
		record, created, _, err := r.post(ctx, w)
		return record, created, err
	}
	w.Budget = new(idem.Budget)
	if failure := r.owedResends.take(w); failure != nil {
		return r.resend(ctx, w, g, failure)
	}
	record, created, _, err := r.post(ctx, w)
	if _, taken := g.holder(err); !taken && mayBeStoredUnderKey(err) {
		return r.resend(ctx, w, g, err)
	}
	return record, created, err
}

// resend tries a random key, in case the server has stored a failure under w's. The business key makes that harmless.
func (r *Resource[T]) resend(ctx context.Context, w Write, g Guard[T], failure error) (*T, bool, error) {
	inDoubt := errors.Is(failure, idem.ErrOutcomeUnknown)
	if g.BeforeResend != nil {
		record, err := g.BeforeResend(ctx, failure)
		if err != nil && inDoubt {
			err = w.Unknown(err)
		}
		if record != nil || err != nil {
			return record, false, err
		}
	}
	if !r.Sender.HasAttempts(w.Budget) {
		r.owedResends.put(w, failure)
		return nil, false, failure
	}
	w.Key, w.InDoubt = uuid.NewString(), inDoubt
	record, created, _, err := r.post(ctx, w)
	return record, created, err
}

// mayBeStoredUnderKey reports whether err is a reply that the server may keep giving for the key.
func mayBeStoredUnderKey(err error) bool {
	p, ok := errors.AsType[*Problem](err)
	if !ok || p.Code == "insufficient-scope" || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return false
	}
	return idem.MayBeStored(p.Status, p.Code)
}
