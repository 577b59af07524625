// Package lookup makes a write that no business key guards happen once. The
// server would run such a write again after forgetting its key, so the record is
// looked for before every send, in the lists and in the journal.
package lookup

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/internal/paging"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

// Found is what a search saw. Each group has the oldest first.
type Found[T any] struct {
	// Same are this operation's records, of any revision.
	Same []*T
	// Contested differ from it, and yet may be it. They are never void.
	Contested []*T
	// Unnamed are identical to it, and show no name to tell them by.
	Unnamed []*T
}

// Write is one operation on records of type T.
type Write[T any] struct {
	Sender *idem.Sender
	// Request has the keys of the earlier revisions in Supersedes.
	Request idem.Request

	ID func(*T) int64
	// IsVoid reports whether a record failed or was cancelled.
	IsVoid func(*T) bool
	// IsIdentical reports whether a record has the operation's content, whatever its status.
	IsIdentical func(*T) bool
	// Find searches the server, and leaves out the ids in skip. With an error it
	// returns what it did see. It is nil if there is nothing to search by.
	Find func(ctx context.Context, skip []int64) (Found[T], error)
	// Get reads a record that the journal names. It returns nil unless the record can be this operation's.
	Get func(ctx context.Context, id int64) (*T, error)
	// WasGuarded reports whether a record was made under a business
	// key, in which case no journal recorded its revision. It may be nil.
	WasGuarded func(*T) bool
	// AnyUnnamed reports whether a record of any content was seen to show no name. It may be nil.
	AnyUnnamed func() bool
	// BeforeSend can stop a write that was not found. It may be nil.
	BeforeSend func(context.Context) error
	// Post sends req and reads the record in its reply, unless that came from the journal or a look-up.
	Post func(ctx context.Context, req idem.Request) (Result[T], idem.Response, error)

	// Duplicate is the error for several live records, and Unidentified for one of [Found.Unnamed].
	Duplicate    func(ids []int64) error
	Unidentified func(*T) error
}

// Result is the operation's record. The caller still has to compare it.
type Result[T any] struct {
	Record *T
	// Created says that this call stored it.
	Created bool
	// Sent says that the look-up did not find it, so this call went on to send.
	Sent bool
	// Posted says that the server answered this call's very body with it.
	Posted bool
}

// Once returns the operation's record, and sends the write only if there is none.
func (w *Write[T]) Once(ctx context.Context) (Result[T], error) {
	h, err := w.readHistory(ctx)
	if err != nil {
		return Result[T]{}, err
	}
	existing, err := w.existing(ctx, h)
	if existing != nil || err != nil {
		return Result[T]{Record: existing}, err
	}
	if err := w.prepareToSend(ctx, h); err != nil {
		return Result[T]{}, h.keepDoubt(err)
	}
	result, err := w.send(ctx, h)
	result.Sent = true
	return result, err
}

// OnceGuarded is Once for a write whose own name the server keeps unique. Only a
// record under another name has to be looked for, and send does the rest.
func (w *Write[T]) OnceGuarded(ctx context.Context, send func(context.Context) (record *T, created bool, err error)) (Result[T], error) {
	h := &history[T]{revisions: []*revision[T]{{key: w.Request.Key}}}
	h.Found, h.searchErr = w.Find(ctx, nil)
	outOfTime := errors.Is(h.searchErr, context.Canceled) || errors.Is(h.searchErr, context.DeadlineExceeded)
	if idem.TryLater(h.searchErr) && !outOfTime {
		h.searchErr = unknown(w.Request.Key, h.searchErr) // no journal says whether an earlier run stored it
	}
	existing, err := w.existing(ctx, h)
	if existing != nil || err != nil {
		return Result[T]{Record: existing}, err
	}
	record, created, err := send(ctx)
	return Result[T]{Record: record, Created: created, Sent: true}, err
}

// CheckAlone reports any other live record of the operation. It does not fail
// for a search that does, since record is stored all the same.
func (w *Write[T]) CheckAlone(ctx context.Context, record *T) error {
	if w.Find == nil {
		return nil
	}
	found, _ := w.Find(ctx, []int64{w.ID(record)})
	_, err := w.live(append(found.Same, record))
	return err
}

// existing returns the record that stands in the way of a new one, or nil if it is certain that none does.
func (w *Write[T]) existing(ctx context.Context, h *history[T]) (*T, error) {
	live, err := w.live(h.Same)
	if err != nil {
		return nil, err
	}
	w.settleApplied(ctx, h)

	current := h.current()
	switch {
	case live != nil:
		return live, nil
	case len(h.Contested) > 0:
		return h.Contested[0], nil
	case h.searchErr != nil:
		return nil, h.keepDoubt(h.searchErr)
	case current.record != nil:
		return current.record, nil
	}
	if void := w.voidObstacle(h); void != nil {
		return void, nil
	}

	// An entry in the journal knows better than a record with no name.
	if current.entry.Exists() {
		return nil, nil
	}
	mayIgnore := h.journaled && len(h.Unnamed) <= len(w.Request.Supersedes) && !slices.ContainsFunc(h.Unnamed, w.isLive)
	if len(h.Unnamed) > 0 && !mayIgnore {
		return nil, unknown(w.Request.Key, w.Unidentified(h.Unnamed[len(h.Unnamed)-1]))
	}
	return nil, nil
}

func (w *Write[T]) isLive(record *T) bool { return !w.IsVoid(record) }

// live returns the one record that is not void, or nil. Two are an error.
func (w *Write[T]) live(records []*T) (*T, error) {
	live := xslices.Filter(records, w.isLive)
	switch len(live) {
	case 0:
		return nil, nil
	case 1:
		return live[0], nil
	}
	ids := xslices.Map(live, w.ID)
	slices.Sort(ids)
	return nil, w.Duplicate(ids)
}

// voidObstacle returns one of the records, which are all void, that this revision may not ignore, or nil.
// Revision n ignores up to n. But only a journal can show that an identical one
// is not this very revision, which somebody cancelled and would not want back.
func (w *Write[T]) voidObstacle(h *history[T]) *T {
	void := h.Same
	if len(void) > len(w.Request.Supersedes) {
		return void[len(void)-1]
	}
	for _, record := range void {
		unrecorded := !h.journaled || (w.WasGuarded != nil && w.WasGuarded(record))
		if unrecorded && w.IsIdentical(record) {
			return record
		}
	}
	return nil
}

func (w *Write[T]) prepareToSend(ctx context.Context, h *history[T]) error {
	if err := w.settleNotApplied(ctx, h); err != nil {
		return err
	}
	if err := w.recordIgnored(ctx, h); err != nil {
		return err
	}
	if w.BeforeSend == nil {
		return nil
	}
	return w.BeforeSend(ctx)
}

func unknown(key string, cause error) error { return &idem.OutcomeUnknownError{Key: key, Err: cause} }

// keepDoubt keeps err from passing for "not applied" when the operation may have been.
func (h *history[T]) keepDoubt(err error) error {
	if errors.Is(err, idem.ErrOutcomeUnknown) {
		return err
	}
	mayExist := errors.Is(err, paging.ErrIncomplete) || slices.ContainsFunc(h.revisions, func(r *revision[T]) bool {
		return r.entry.State == idem.InDoubt || r.entry.State == idem.Done
	})
	if mayExist {
		return unknown(h.current().key, err)
	}
	return err
}

// resultOf is how the journal names a record. It is a stored format.
func resultOf(id int64) []byte { return fmt.Appendf(nil, `{"id":%d}`, id) }
