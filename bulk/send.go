package bulk

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"

	maxpay "github.com/maxpaygo/maxpay-go"
)

const (
	largestBatch = 500
	// smallestBatch is where a batch and its confirmation start to cost fewer requests than the rows.
	smallestBatch = 20
	// waveSize bounds the rows that are sent and not confirmed, and so those that a stop leaves unknown.
	waveSize = 10_000
)

// sendDebts sends the invoices and debts, which the notes depend on.
func (u *upload) sendDebts(ctx context.Context) {
	var ready []int
	total := 0
	for i, d := range u.open() {
		if total++; d.Type.Sign() > 0 {
			ready = append(ready, i)
		}
	}
	u.progress.begin(Sending, total)
	u.send(ctx, ready)
}

func (u *upload) send(ctx context.Context, rows []int) {
	if u.opts.DryRun {
		for _, i := range rows {
			u.end(i, Created, nil)
		}
		u.progress.advance(len(rows))
		return
	}
	for _, i := range rows {
		u.items[i].ready = true
	}
	for wave := range slices.Chunk(rows, waveSize) {
		size := len(wave)
		wave = u.stillOpen(wave) // a listing may have shown that another run sent some
		u.progress.advance(size - len(wave))
		if len(wave) >= smallestBatch && !u.noBatches && ctx.Err() == nil {
			u.sendBatches(ctx, wave)
			wave = u.stillOpen(wave)
		}
		inParallel(ctx, wave, func(i int) {
			u.sendOne(ctx, i)
			u.progress.advance(1)
		})
	}
}

func (u *upload) stillOpen(rows []int) []int {
	return slices.DeleteFunc(slices.Clone(rows), func(i int) bool { return !u.isOpen(i) })
}

// sendOne gives a row its exact answer.
func (u *upload) sendOne(ctx context.Context, i int) {
	row := &u.Rows[i]
	r, created, err := u.createReceivable(ctx, row.Document, u.params(i))
	if err != nil {
		v := u.judgeFailure(ctx, err)
		if v.outcome == NotAttempted && row.Outcome == Unknown {
			v = verdict{Unknown, unconfirmed}
		}
		u.end(i, v.outcome, v.reason)
		return
	}
	outcome := Unchanged
	// The plan would have seen a recent record, so this one was made by a late batch or a lost attempt.
	if created || (r.LegalNumber == row.Document.LegalNumber && !r.CreationDate.Before(u.snap.recent.FromDate)) {
		outcome = Created
	}
	u.compare(i, newRecord(r), outcome)
}

// submission is what became of a wave's batches.
type submission struct {
	mu        sync.Mutex
	lastBatch int64
	largest   int
}

// sendBatches submits rows and confirms them. Those that it leaves open go one by one.
func (u *upload) sendBatches(ctx context.Context, rows []int) {
	before := u.countReceivables(ctx, maxpay.ReceivableFilter{FromDate: u.mark})
	if !before.known {
		u.noBatches = true // they could not be confirmed
		return
	}

	var sub submission
	rest := rows
	if u.batchSize == 0 { // the first batch finds out what the server takes
		n := min(largestBatch, len(rows))
		refused := u.submit(ctx, rows[:n], &sub)
		u.noBatches = refused && sub.largest == 0
		if u.batchSize, rest = largestBatch, rows[n:]; refused {
			u.batchSize = sub.largest
		}
	}
	if !u.noBatches {
		batches := slices.Collect(slices.Chunk(rest, u.batchSize))
		inParallel(ctx, batches, func(batch []int) { u.submit(ctx, batch, &sub) })
	}
	submitted := slices.DeleteFunc(slices.Clone(rows), func(i int) bool { return u.Rows[i].Outcome != Unknown })
	u.confirm(ctx, submitted, before.rows, sub.lastBatch)
}

// submit sends one batch, in halves if it must, and reports whether the server
// refused it whole. Rows that may have got through become Unknown, and stay open.
func (u *upload) submit(ctx context.Context, rows []int, sub *submission) (refused bool) {
	items := make([]maxpay.ReceivableParams, len(rows))
	for n, i := range rows {
		items[n] = u.params(i)
	}
	batch, err := u.client.Receivables.SubmitBatch(ctx, items)
	u.noteWrite(err)
	if err == nil || errors.Is(err, maxpay.ErrOutcomeUnknown) {
		for _, i := range rows {
			u.Rows[i].Outcome = Unknown
		}
	}
	_, invalid := errors.AsType[*maxpay.ValidationError](err)
	switch {
	case err == nil:
		sub.mu.Lock()
		defer sub.mu.Unlock()
		sub.lastBatch, sub.largest = max(sub.lastBatch, batch.ID), max(sub.largest, len(rows))
		return false
	case invalid || hasStatus(err, http.StatusBadRequest) || hasStatus(err, http.StatusRequestEntityTooLarge):
		if half := (len(rows) + 1) / 2; half >= smallestBatch/4 {
			u.submit(ctx, rows[:half], sub)
			u.submit(ctx, rows[half:], sub)
		}
		return true
	}
	// Whatever else keeps batches from working, sending a row alone will meet it, or get past it.
	return hasStatus(err, http.StatusNotImplemented) || !maxpay.TryLater(err)
}
