package maxpay

import (
	"context"
	"fmt"
	"time"

	"github.com/maxpaygo/maxpay-go/internal/wait"
)

// Wait's pause between two reads doubles from the first to the longest.
const (
	firstTransferPause   = 500 * time.Millisecond
	longestTransferPause = 30 * time.Second
)

// IsFinal reports whether the transfer has completed, failed or been cancelled. A status that the SDK does not know is not final.
func (s TransferStatus) IsFinal() bool { return s == TransferCompleted || s.void() }

// TransferFailedError is a transfer that failed or was cancelled, and so moved no money. See [WithRevision].
type TransferFailedError struct {
	ID     int64
	Status TransferStatus
	// Reason is the server's, and may be empty.
	Reason string
}

func (e *TransferFailedError) Error() string {
	text := fmt.Sprintf("maxpay: transfer %d ended as %.40q", e.ID, e.Status)
	if e.Reason != "" {
		text += fmt.Sprintf(": %.300q", e.Reason)
	}
	return text
}

// Err returns a [*TransferFailedError] if the transfer failed or was cancelled, and otherwise nil.
func (t *Transfer) Err() error {
	if !t.Status.void() {
		return nil
	}
	return &TransferFailedError{ID: t.ID, Status: t.Status, Reason: t.FailureReason}
}

// Wait reads a transfer until its status is final. One that failed or was
// cancelled comes with a [*TransferFailedError]. With any other error Wait returns
// the transfer as it last saw it, if it did.
//
// Give ctx a deadline: a transfer that is scheduled or awaits approval can take days.
// For many transfers, [TransferService.Refresh] takes fewer requests.
func (s *TransferService) Wait(ctx context.Context, id int64) (_ *Transfer, err error) {
	ctx, call := s.c.api.StartCall(ctx, "Transfers.Wait")
	defer call.End(&err)
	var last *Transfer
	pauses := wait.NewBackoff(firstTransferPause, longestTransferPause)
	for {
		transfer, err := s.Get(ctx, id)
		if err != nil {
			return last, err
		}
		if transfer.Status.IsFinal() {
			return transfer, transfer.Err()
		}
		last = transfer
		if err := pauses.Wait(ctx); err != nil {
			return last, fmt.Errorf("maxpay: transfer %d is still %.40q: %w", id, last.Status, err)
		}
	}
}

// Refresh updates transfers in place, from the pages of the list that hold them.
// One that moves to another page meanwhile may be left as it was.
func (s *TransferService) Refresh(ctx context.Context, transfers []*Transfer) (err error) {
	ctx, call := s.c.api.StartCall(ctx, "Transfers.Refresh")
	defer call.End(&err)
	current, err := resource[Transfer](s.c).Paged(nil).Reread(ctx, transfers, (*Transfer).created)
	for _, transfer := range transfers {
		if fresh, ok := current[transfer.ID]; ok {
			*transfer = *fresh
		}
	}
	return err
}
