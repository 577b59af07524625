package bulk

import (
	"context"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/wait"
)

const (
	quickestPoll = 10 * time.Millisecond
	slowestPoll  = 500 * time.Millisecond
)

// confirm waits for submitted rows to appear in the list, and ends those that
// do. It watches the count of new receivables, which was before when they were
// submitted, since that is cheap and documented; lastBatch is only a hint.
func (u *upload) confirm(ctx context.Context, rows []int, before int, lastBatch int64) {
	filter := maxpay.ReceivableFilter{FromDate: u.mark}
	total, shown := len(rows), 0
	show := func(n int) { u.progress.advance(n - shown); shown = n }
	defer func() { show(total - len(rows)) }()

	start := time.Now()
	count, wanted := before, before+len(rows)
	// Others' receivables move the count too, so only a look that finds ours is progress.
	moved, confirmed, foreign := start, start, false
	for pause := time.Duration(0); len(rows) > 0 && wait.For(ctx, pause) == nil; {
		// A request may wait long for its turn, so what it shows is dated from before it.
		asked := time.Now()
		latest, err := u.client.Receivables.Count(ctx, filter)
		if err != nil {
			u.stop(err)
			return
		}
		patience, previous := u.opts.Patience, count
		if latest > count {
			moved = time.Now()
			show(max(shown, min(latest-before, total)))
		}
		rising := latest > count && !foreign
		if count = max(count, latest); rising {
			// Aim short of when the rest should be done, at the pace so far.
			perRow := time.Since(start) / time.Duration(count-before)
			pause = min(max(perRow*time.Duration(wanted-count)/2, quickestPoll), slowestPoll)
		} else {
			patience = u.patienceFor(ctx, lastBatch)
			pause = min(max(2*pause, quickestPoll), slowestPoll)
		}

		stalled, overdue := latest <= previous && asked.Sub(moved) >= patience, asked.Sub(confirmed) >= patience
		if count < wanted && !overdue && !stalled {
			continue
		}
		u.look(ctx, filter.FromDate, rows)
		left := u.stillOpen(rows)
		if foreign = len(left) == len(rows); !foreign {
			confirmed = time.Now()
		}
		if rows, wanted = left, count+len(left); stalled || (overdue && foreign) {
			return
		}
	}
}

// patienceFor says how long it is worth waiting with no progress.
func (u *upload) patienceFor(ctx context.Context, batchID int64) time.Duration {
	batch, err := u.client.Receivables.GetBatch(ctx, batchID)
	switch {
	case err == nil && batch.TotalItems > 0 && batch.SuccessCount+batch.FailureCount >= batch.TotalItems:
		return 0
	case err == nil && batch.Status == maxpay.BatchProcessing:
		return u.opts.Patience
	}
	return u.opts.Patience / 5 // it cannot be read, or has a status that may or may not be final
}

// look ends every row that is ready and shows in the list, whoever created it.
func (u *upload) look(ctx context.Context, since time.Time, rows []int) {
	ids := make([]int64, len(rows))
	for n, i := range rows {
		ids[n] = u.Rows[i].Account.ID
	}
	missing := len(rows) // the newest come first, so the earlier waves need not be read again
	u.listCheapest(ctx, maxpay.ReceivableFilter{FromDate: since}, ids, func(r *maxpay.Receivable) bool {
		if r.CreationDate.After(u.mark) {
			u.mark = r.CreationDate
		}
		if i, ok := u.byLegalNumber[r.LegalNumber]; ok && u.isOpen(i) && u.items[i].ready {
			s, outcome := newRecord(r), Unchanged
			if u.Rows[i].Outcome == Unknown {
				outcome, missing = Created, missing-1
			}
			u.compare(i, s, outcome)
		}
		return missing > 0
	})
}
