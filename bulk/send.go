package bulk

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"

	"github.com/google/uuid"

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
	u.begin(Sending, total)
	u.send(ctx, ready)
}

func (u *upload) send(ctx context.Context, rows []int) {
	if u.opts.DryRun {
		for _, i := range rows {
			u.end(i, Created, nil)
		}
		u.advance(len(rows))
		return
	}
	for _, i := range rows {
		u.items[i].ready = true
	}
	for wave := range slices.Chunk(rows, waveSize) {
		size := len(wave)
		wave = u.stillOpen(wave) // a listing may have shown that another run sent some
		u.advance(size - len(wave))
		if len(wave) >= smallestBatch && !u.noBatches && ctx.Err() == nil {
			u.sendBatches(ctx, wave)
			wave = u.stillOpen(wave)
		}
		each(ctx, len(wave), func(n int) {
			u.sendOne(ctx, wave[n])
			u.advance(1)
		})
	}
}

func (u *upload) stillOpen(rows []int) []int {
	return slices.DeleteFunc(slices.Clone(rows), func(i int) bool { return !u.isOpen(i) })
}

// sendOne gives a row its exact answer.
func (u *upload) sendOne(ctx context.Context, i int) {
	row, p := &u.Rows[i], u.params(i)
	r, created, err := u.client.Receivables.Ensure(ctx, p)
	if other := mismatched(err); other != nil && numberedApart(row.Document, other.LegalNumber) {
		// Two documents share an external id, and so a key. Here the legal number is the identity.
		r, created, err = u.client.Receivables.Ensure(ctx, p, maxpay.WithIdempotencyKey(uuid.NewString()))
	}
	if other := mismatched(err); other != nil {
		r, err = other, nil
	}
	if err != nil {
		if outcome, reason := u.judge(ctx, err); outcome == NotAttempted && row.Outcome == Unknown {
			u.end(i, Unknown, unconfirmed)
		} else {
			u.end(i, outcome, reason)
		}
		return
	}
	u.failures.Store(0)
	s, outcome := keep(r), Unchanged
	// The plan would have matched its number, so a late batch or a lost attempt made it.
	if created || (r.LegalNumber == p.LegalNumber && !r.CreationDate.Before(u.since)) {
		outcome = Created
	}
	u.compare(i, &s, outcome)
}

func mismatched(err error) *maxpay.Receivable {
	if mismatch, ok := errors.AsType[*maxpay.MismatchError](err); ok {
		r, _ := mismatch.Stored.(*maxpay.Receivable)
		return r
	}
	return nil
}

// submission is what became of a wave's batches.
type submission struct {
	mu        sync.Mutex
	lastBatch int64
	largest   int
}

// sendBatches submits rows and confirms them. Those that it leaves open go one by one.
func (u *upload) sendBatches(ctx context.Context, rows []int) {
	before, err := u.client.Receivables.Count(ctx, maxpay.ReceivableFilter{FromDate: u.mark})
	if u.must(unlessUncounted(err)); err != nil {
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
		each(ctx, len(batches), func(n int) { u.submit(ctx, batches[n], &sub) })
	}
	submitted := slices.DeleteFunc(slices.Clone(rows), func(i int) bool { return u.Rows[i].Outcome != Unknown })
	u.confirm(ctx, submitted, before, sub.lastBatch)
}

// submit sends one batch, in halves if it must, and reports whether the server
// refused it whole. Rows that may have got through become Unknown, and stay open.
func (u *upload) submit(ctx context.Context, rows []int, sub *submission) (refused bool) {
	items := make([]maxpay.ReceivableParams, len(rows))
	for n, i := range rows {
		items[n] = u.params(i)
	}
	batch, err := u.client.Receivables.SubmitBatch(ctx, items)
	status := statusOf(err)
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
	case invalid || status == http.StatusBadRequest || status == http.StatusRequestEntityTooLarge:
		if half := (len(rows) + 1) / 2; half >= smallestBatch/4 {
			u.submit(ctx, rows[:half], sub)
			u.submit(ctx, rows[half:], sub)
		}
		return true
	}
	// Whatever else keeps batches from working, sending a row alone will meet it, or get past it.
	return status == http.StatusNotImplemented || !maxpay.TryLater(err)
}
