package maxpay

import (
	"context"
	"time"

	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/internal/diff"
)

// TransferSnapshot is all of a company's transfers.
type TransferSnapshot struct {
	Transfers []*Transfer
	// Time is when they were read, by the server's clock if it shows one.
	Time time.Time
}

// Snapshot is GET /transfers, for a caller who relies on a transfer's absence: it
// gives the whole list or an error. The look-ups of Ensure and Create go on from
// it, and read only the transfers that are newer.
func (s *TransferService) Snapshot(ctx context.Context) (*TransferSnapshot, error) {
	transfers, err := s.index.Load(ctx)
	if err != nil {
		return nil, err
	}
	now := s.res.Sender.Now()
	if ahead, known := s.res.ClockAhead(ctx); known {
		now = now.Add(ahead)
	}
	return &TransferSnapshot{Transfers: transfers, Time: now}, nil
}

// Compare returns the fields for which [TransferService.Ensure] would not take t for p's transfer, whatever its status.
func (p TransferParams) Compare(t *Transfer) []Difference {
	_ = p.normalize() // only its defaults matter here
	return diff.Content(p.compare(t))
}

// InDoubt reports whether the journal has that revision of a transfer as sent, with no
// known result. [TransferService.Ensure] settles it. The original is revision 0.
func (s *TransferService) InDoubt(ctx context.Context, externalID string, revision int) (bool, error) {
	entry, err := s.res.Sender.Recall(ctx, transferIdentity(externalID).key(s.c.company, revision))
	return entry.State == idem.InDoubt, err
}

// MayArrive is [TransferService.InDoubt] for the hour after an attempt, in which
// the server may still make a transfer that no list shows.
func (s *TransferService) MayArrive(ctx context.Context, externalID string, revision int) (bool, error) {
	entry, err := s.res.Sender.Recall(ctx, transferIdentity(externalID).key(s.c.company, revision))
	return entry.State == idem.InDoubt && !s.res.Sender.Abandoned(ctx, entry), err
}
