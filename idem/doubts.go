package idem

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"
)

// DoubtLister is implemented by a [Journal] that can list its entries in doubt.
// A job needs it to notice an operation that was sent under another key than it would use.
type DoubtLister interface {
	// InDoubt returns every entry whose state is [InDoubt], the first sent first.
	InDoubt(ctx context.Context) ([]Entry, error)
}

var errCannotListDoubts = errors.New("the journal cannot list its entries in doubt: use package journal, or implement idem.DoubtLister")

// healthyAttempt is how long an attempt needs to report back when nothing is wrong.
const healthyAttempt = 5 * time.Second

// Doubts returns the entries in doubt of this server and company for which keep is true. Attempts
// that are in flight get a few seconds to end first. With no journal there are none.
func (s *Sender) Doubts(ctx context.Context, keep func(Entry) bool) ([]Entry, error) {
	entries, err := s.listDoubts(ctx, keep)
	if err != nil || len(entries) == 0 {
		return nil, err
	}
	waiting, cancel := context.WithTimeout(ctx, healthyAttempt)
	defer cancel()
	for _, e := range entries {
		_, _ = s.awaitReport(waiting, e) // one that does not report is listed again
	}
	return s.listDoubts(ctx, keep)
}

func (s *Sender) listDoubts(ctx context.Context, keep func(Entry) bool) ([]Entry, error) {
	if !s.HasJournal() {
		return nil, nil
	}
	lister, ok := s.cfg.Journal.(DoubtLister)
	if !ok {
		return nil, errCannotListDoubts
	}
	entries, err := bounded(ctx, "listing the journal's entries in doubt", lister.InDoubt)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(entries, func(e Entry) bool { return e.EntryID != s.entryID(e.Key) || !keep(e) }), nil
}

// AbandonedAt is when e becomes [Sender.Abandoned], unless it is sent again. It is by the server's clock if that is known.
func (e Entry) AbandonedAt() time.Time {
	last := e.lastAttempt()
	return cmp.Or(last.Server, last.Local).Add(abandonAfter)
}
