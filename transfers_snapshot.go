package maxpay

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/maxpaygo/maxpay-go/internal/diff"
)

// TransferSnapshot is all of a company's transfers.
type TransferSnapshot struct {
	Transfers []*Transfer
	// Doubts are the transfers in the journal, whoever sent them, that are not among those and may yet be.
	Doubts []*TransferDoubt
	// Time is when they were read, by the server's clock if it shows one.
	Time time.Time
}

func (s *TransferSnapshot) has(id int64) bool {
	return slices.ContainsFunc(s.Transfers, func(t *Transfer) bool { return t.ID == id })
}

// Snapshot is GET /transfers, for a caller who relies on a transfer's absence: it
// gives the whole list or an error. The look-ups of Ensure and Create go on from
// it, and read only the transfers that are newer.
//
// It settles the journal's transfers in doubt where the list is evidence, and
// returns the rest. A journal must implement [idem.DoubtLister].
func (s *TransferService) Snapshot(ctx context.Context) (_ *TransferSnapshot, err error) {
	ctx, call := s.c.api.StartCall(ctx, "Transfers.Snapshot")
	defer call.End(&err)
	// The journal is read first, so that a transfer which ends meanwhile is in one of the two.
	entries, err := s.c.api.Sender.Doubts(ctx, isTransferEntry)
	if err != nil {
		return nil, fmt.Errorf("maxpay: %w", err)
	}
	transfers, err := transferIndex(s.c).Load(ctx)
	if err != nil {
		return nil, err
	}
	now := s.c.api.Sender.Now()
	if ahead, known := s.c.api.ClockAhead(ctx); known {
		now = now.Add(ahead)
	}
	snapshot := &TransferSnapshot{Transfers: transfers, Time: now}
	if err := s.addDoubts(ctx, snapshot, entries); err != nil {
		return nil, fmt.Errorf("maxpay: %w", err)
	}
	return snapshot, nil
}

// Compare returns the fields for which [TransferService.Ensure] would not take t for p's transfer, whatever its status.
func (p TransferParams) Compare(t *Transfer) []Difference {
	_ = p.normalize() // only its defaults matter here
	return diff.Content(p.compare(t))
}
