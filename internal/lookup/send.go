package lookup

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

var (
	errEarlierRevisionStands = errors.New("an earlier revision stands")
	errTooSoon               = errors.New("an earlier attempt may still arrive, under a key or credentials that cannot be used again: " +
		"the same call settles it, an hour after that attempt")
)

// NoResendAfter5xx is the [idem.Request.Lookup] of a write that cannot be searched for.
func NoResendAfter5xx(_ context.Context, keyMayBeLost bool) ([]byte, error) {
	if keyMayBeLost {
		return nil, fmt.Errorf("the server may forget a key that failed, and there is no externalId to find the record by: %w", idem.ErrUnsettled)
	}
	return nil, nil
}

// send posts a write that was not found. h.Same holds only void records of earlier revisions.
func (w *Write[T]) send(ctx context.Context, h *history[T]) (Result[T], error) {
	ignored := xslices.Map(h.Same, w.ID)

	var found *T // by either hook
	req := w.Request
	req.Superseding = func(earlier idem.Entry) error { // it may have finished since the search
		record, err := w.recorded(ctx, earlier, h.Same)
		if err != nil || w.IsVoid(record) {
			return err
		}
		found = record
		return errEarlierRevisionStands
	}
	req.Lookup = NoResendAfter5xx
	if w.Find != nil {
		req.Lookup = func(ctx context.Context, keyMayBeLost bool) (result []byte, err error) {
			found, err = w.findAgain(ctx, ignored, keyMayBeLost)
			if found == nil {
				return nil, err
			}
			return resultOf(w.ID(found)), nil
		}
	}

	result, resp, err := w.Post(ctx, req)
	wasInDoubt := h.current().entry.State == idem.InDoubt
	switch {
	case errors.Is(err, errEarlierRevisionStands):
		return Result[T]{Record: found}, nil
	case err != nil:
		return w.afterFailure(ctx, ignored, wasInDoubt, err)
	case resp.Journaled: // another call finished it meanwhile
		record, err := w.recorded(ctx, idem.Entry{EntryID: idem.EntryID{Key: req.JournalKey()}, Result: resp.Body}, nil)
		return Result[T]{Record: record}, err
	case found != nil:
		return Result[T]{Record: found, Created: !wasInDoubt}, nil
	case resp.Doubted:
		return result, w.checkAfterDoubt(ctx, result.Record, h.Unnamed)
	}
	return result, nil
}

// findAgain looks for the record of an attempt that may have been applied.
func (w *Write[T]) findAgain(ctx context.Context, ignored []int64, keyMayBeLost bool) (*T, error) {
	found, searchErr := w.Find(ctx, ignored)
	live, err := w.live(found.Same)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w: %w", err, idem.ErrUnsettled)
	case live != nil:
		return live, nil
	case len(found.Same) > 0:
		return found.Same[len(found.Same)-1], nil
	case searchErr != nil:
		return nil, searchErr
	case (keyMayBeLost || !w.Sender.HasJournal()) && len(found.Unnamed) > 0:
		return nil, w.Unidentified(found.Unnamed[len(found.Unnamed)-1])
	case !w.Sender.HasJournal() && w.AnyUnnamed != nil && w.AnyUnnamed():
		return nil, fmt.Errorf("another call may have stored it with other values, and the server shows no externalId: %w", idem.ErrUnsettled)
	}
	return nil, nil
}

// afterFailure looks once more for a write whose last attempt left it in doubt.
func (w *Write[T]) afterFailure(ctx context.Context, ignored []int64, wasInDoubt bool, failure error) (Result[T], error) {
	if w.Find == nil || !errors.Is(failure, idem.ErrOutcomeUnknown) {
		return Result[T]{}, failure
	}
	record, err := w.findAgain(ctx, ignored, true)
	needsPerson := errors.Is(err, idem.ErrUnsettled)
	if record == nil && errors.Is(failure, idem.ErrUnsettled) && !needsPerson {
		return Result[T]{}, w.tooSoon(ctx)
	}
	if record == nil {
		return Result[T]{}, failure
	}
	// If this fails the entry stays in doubt, and the next call finds the record again.
	_ = w.Sender.Settle(ctx, w.Request, resultOf(w.ID(record)))
	return Result[T]{Record: record, Created: !wasInDoubt}, nil
}

// tooSoon is the error of a write that the journal can settle once no copy of it can still arrive.
func (w *Write[T]) tooSoon(ctx context.Context) error {
	var delay time.Duration
	for _, key := range append([]string{w.Request.JournalKey()}, w.Request.Supersedes...) {
		entry, _ := w.Sender.Recall(ctx, key) // the delay is only advice
		if entry.State == idem.InDoubt {
			delay = max(delay, w.Sender.UntilAbandoned(entry))
		}
	}
	return unknown(w.Request.Key, idem.After(delay, errTooSoon))
}

// checkAfterDoubt reports an earlier copy of the write that was applied too. It
// can have been if the server forgot the key between the look-up and the resend.
func (w *Write[T]) checkAfterDoubt(ctx context.Context, record *T, unnamedBefore []*T) error {
	if w.Find == nil {
		return nil
	}
	skip := append(xslices.Map(unnamedBefore, w.ID), w.ID(record))
	found, _ := w.Find(ctx, skip) // the record is stored whether or not this works
	if _, err := w.live(append(found.Same, record)); err != nil {
		return err
	}
	if len(found.Unnamed) > 0 {
		return unknown(w.Request.Key, fmt.Errorf("it is stored as record %d, and perhaps twice: %w", w.ID(record), w.Unidentified(found.Unnamed[0])))
	}
	return nil
}
