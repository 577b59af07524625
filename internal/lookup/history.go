package lookup

import (
	"context"
	"fmt"
	"slices"

	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/internal/lenient"
)

// history is what the server and the journal know of an operation.
type history[T any] struct {
	Found[T]
	// searchErr says that there may be more records than were found.
	searchErr error
	// journaled says that a journal records the revisions.
	journaled bool
	// revisions ends with the one that is being written.
	revisions []*revision[T]
}

type revision[T any] struct {
	key   string
	entry idem.Entry
	// record is the one that this revision made, if that is known.
	record *T
}

func (h *history[T]) current() *revision[T] { return h.revisions[len(h.revisions)-1] }

// unexplained returns the records that no revision is known to have made.
func (h *history[T]) unexplained() []*T {
	return slices.DeleteFunc(slices.Clone(h.Same), func(record *T) bool {
		return slices.ContainsFunc(h.revisions, func(r *revision[T]) bool { return r.record == record })
	})
}

func (w *Write[T]) readHistory(ctx context.Context) (*history[T], error) {
	h := &history[T]{journaled: w.Sender.HasJournal()}
	if w.Find != nil {
		h.Found, h.searchErr = w.Find(ctx, nil)
	}
	for _, key := range append(slices.Clone(w.Request.Supersedes), w.Request.JournalKey()) {
		entry, err := w.Sender.Recall(ctx, key)
		if err != nil {
			return nil, err
		}
		h.revisions = append(h.revisions, &revision[T]{key: key, entry: entry})
	}

	for _, r := range h.revisions {
		if r.entry.State != idem.Done {
			continue
		}
		record, err := w.recorded(ctx, r.entry, h.Same)
		if err != nil {
			// A live record is the answer whatever the journal says.
			h.searchErr = err
			continue
		}
		r.record = record
		if !slices.Contains(h.Same, record) {
			h.Same = append(h.Same, record)
		}
		h.Unnamed = slices.DeleteFunc(h.Unnamed, func(other *T) bool { return w.ID(other) == w.ID(record) })
	}
	return h, nil
}

// RecordID returns the id in a journal entry's result, or 0 if it has none.
func RecordID(result []byte) int64 {
	var record struct {
		ID int64 `json:"id"`
	}
	_ = lenient.Unmarshal(result, &record)
	return record.ID
}

// recorded returns the record that a finished entry names. It reads it, unless it is among known.
func (w *Write[T]) recorded(ctx context.Context, entry idem.Entry, known []*T) (*T, error) {
	id := RecordID(entry.Result)
	if id <= 0 {
		return nil, unknown(entry.Key, fmt.Errorf("the journal has it as done, with no record's id: %w", idem.ErrUnsettled))
	}
	for _, record := range known {
		if w.ID(record) == id {
			return record, nil
		}
	}

	record, err := w.Get(ctx, id)
	if err != nil {
		return nil, unknown(entry.Key, fmt.Errorf("record %d exists, but could not be read: %w", id, err))
	}
	if record != nil {
		return record, nil
	}
	// If a person settled the entry, they may have mistyped the id.
	if err := w.Sender.Reopen(ctx, entry.Key); err != nil {
		return nil, unknown(entry.Key, err)
	}
	return nil, unknown(entry.Key, ForeignRecordError(id))
}

// ForeignRecordError says that the journal names a record which is not the operation's.
func ForeignRecordError(id int64) error {
	return fmt.Errorf("the journal has it as record %d, which is not it: either it was settled with a wrong id, "+
		"or another company shares this journal and needs a Config.Company of its own: %w", id, idem.ErrUnsettled)
}

// settleApplied ends the doubt about a revision whose record was found.
func (w *Write[T]) settleApplied(ctx context.Context, h *history[T]) {
	for _, r := range h.revisions {
		unexplained := h.unexplained()
		if r.entry.State != idem.InDoubt || len(unexplained) == 0 {
			continue
		}
		r.record = unexplained[len(unexplained)-1]
		// If this fails the entry stays in doubt, and the next call finds the record again.
		_ = w.Sender.SettleApplied(ctx, r.key, resultOf(w.ID(r.record)))
	}
}

// settleNotApplied frees a revision that a complete search did not find, once no copy of it can still arrive.
func (w *Write[T]) settleNotApplied(ctx context.Context, h *history[T]) error {
	if w.Find == nil || len(h.Unnamed) > 0 {
		return nil
	}
	for _, r := range h.revisions {
		if r.record != nil || r.entry.State != idem.InDoubt || !w.Sender.Abandoned(ctx, r.entry) {
			continue
		}
		// The record of another body would not be among h.Unnamed.
		if !w.Request.Matches(r.entry) && w.AnyUnnamed != nil && w.AnyUnnamed() {
			return unknown(r.key, fmt.Errorf("it was sent with other values, and the server shows no externalId to find it by: %w", idem.ErrUnsettled))
		}
		if err := w.Sender.SettleNotApplied(ctx, r.entry); err != nil {
			return err
		}
	}
	return nil
}

// recordIgnored puts the void records that this revision ignores under earlier
// revisions, if the journal lacks them. Any other record that turns up is then this revision's own.
func (w *Write[T]) recordIgnored(ctx context.Context, h *history[T]) error {
	for _, r := range h.revisions[:len(h.revisions)-1] {
		unexplained := h.unexplained()
		if r.record != nil || len(unexplained) == 0 || !h.journaled {
			continue
		}
		r.record = unexplained[0]
		if err := w.Sender.SettleApplied(ctx, r.key, resultOf(w.ID(r.record))); err != nil {
			return err
		}
	}
	return nil
}
