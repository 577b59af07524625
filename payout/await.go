package payout

import (
	"context"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/wait"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

// The pause between two readings doubles from the first to the longest.
const (
	firstPause   = 500 * time.Millisecond
	longestPause = 15 * time.Second
)

// awaitResults reads the pending transfers until none is left, or for opts.Wait.
func awaitResults(ctx context.Context, c *maxpay.Client, rows []*Row, opts Options) error {
	waiting, cancel := context.WithTimeout(ctx, opts.Wait)
	defer cancel()
	isPending := func(row *Row) bool { return row.Outcome == Pending }
	pending := xslices.Filter(rows, isPending)
	total := len(pending)

	pauses := wait.NewBackoff(firstPause, longestPause)
	for len(pending) > 0 {
		if waiting.Err() != nil {
			return context.Cause(ctx)
		}
		opts.show(Waiting, total-len(pending), total)
		transfers := xslices.Map(pending, func(row *Row) *maxpay.Transfer { return row.Transfer })
		err := c.Transfers.Refresh(waiting, transfers)
		for _, row := range pending {
			row.follow(row.Transfer)
		}
		if err != nil && waiting.Err() == nil && !maxpay.TryLater(err) {
			return err
		}
		pending = xslices.Filter(pending, isPending)
		if len(pending) > 0 {
			_ = pauses.Wait(waiting) // the loop's next turn sees the end
		}
	}
	return nil
}
