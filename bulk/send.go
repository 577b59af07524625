package bulk

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

const (
	largestBatch = 500
	// smallestBatch is where a batch and its confirmation start to cost fewer requests than the rows.
	smallestBatch = 20
	// smallestHalf is the size below which a refused batch is not halved again.
	smallestHalf = 5
	// waveSize bounds the rows that are sent and not confirmed, and so those that a stop leaves unknown.
	waveSize = 10_000
)

// batchSupport is what the sender has learnt of the server's batches.
type batchSupport int

const (
	batchesUntried batchSupport = iota
	batchesWork
	batchesFail
)

// sender creates receivables, in batches where it can.
type sender struct {
	*session
	patience time.Duration
	// planned is what the plan saw, and arrivals what listings have shown since that no row has been given.
	planned  *snapshot
	arrivals map[int64]*record
	// nameless has the accounts with a record whose external id the server may have dropped.
	nameless map[int64]bool
	// newestCreation is the latest creation date seen. Nothing that is sent next can have an earlier one.
	newestCreation time.Time
	batches        batchSupport
	batchSize      int
	// byNumber has the rows being sent, of every wave, sorted. A map of a large file's would be six times the size.
	byNumber []*step

	mu sync.Mutex
	// lastBatch is the accepted batch with the highest id, or nil.
	lastBatch *maxpay.Batch
	// largestAccepted is the most rows that the server has taken in one batch.
	largestAccepted int
}

func newSender(s *session, snap *snapshot, patience time.Duration) *sender {
	return &sender{
		session: s, patience: patience, planned: snap, arrivals: map[int64]*record{}, nameless: findNameless(snap.records),
		newestCreation: snap.takenAt, batchSize: largestBatch,
	}
}

// send creates the rows that are still to be sent, and counts them all as progress.
func (s *sender) send(ctx context.Context, rows []*step) {
	s.byNumber = slices.Clone(rows)
	slices.SortFunc(s.byNumber, func(a, b *step) int { return compareNumber(a, b.Document.LegalNumber) })
	for wave := range slices.Chunk(rows, waveSize) {
		unsent := xslices.Filter(wave, (*step).isToSend) // a listing may have shown that another run sent some
		s.progress.advance(len(wave) - len(unsent))
		s.finishArrived(unsent)
		batched := xslices.Filter(unsent, func(st *step) bool { return st.isToSend() && !s.needsJournal(st) })
		if len(batched) >= smallestBatch && s.batches != batchesFail && ctx.Err() == nil {
			s.sendBatches(ctx, batched)
			s.finishArrived(unsent)
		}
		inParallel(ctx, xslices.Filter(unsent, (*step).isToSend), func(st *step) {
			s.sendSingly(ctx, st)
			s.progress.advance(1)
		})
	}
}

// findRow returns the row being sent that has a legal number, or nil.
func (s *sender) findRow(legalNumber string) *step {
	i, found := slices.BinarySearchFunc(s.byNumber, legalNumber, compareNumber)
	if !found {
		return nil
	}
	return s.byNumber[i]
}

func compareNumber(st *step, legalNumber string) int {
	return strings.Compare(st.Document.LegalNumber, legalNumber)
}

// sendSingly gives a row its exact answer.
func (s *sender) sendSingly(ctx context.Context, st *step) {
	r, created, err := s.createReceivable(ctx, st.Document, st.params())
	if err != nil {
		v := s.judgeFailure(ctx, err)
		if v.outcome == NotAttempted && st.Outcome == Unknown { // its batch may still store it
			v = verdict{Unknown, unconfirmed}
		}
		st.finish(v.outcome, v.reason)
		return
	}
	// The plan would have seen a recent record, so a late batch or a lost attempt made this one.
	madeSincePlan := r.LegalNumber == st.Document.LegalNumber && !r.CreationDate.Before(s.planned.recent.FromDate)
	if created || madeSincePlan {
		st.finishCreated(newRecord(r))
	} else {
		st.finishStored(newRecord(r), Unchanged)
	}
}

// sendBatches submits rows and waits for them. Those that it does not end are to be sent singly.
func (s *sender) sendBatches(ctx context.Context, rows []*step) {
	before := s.countReceivables(ctx, maxpay.ReceivableFilter{FromDate: s.newestCreation})
	if !before.known {
		s.batches = batchesFail // they could not be confirmed
		return
	}

	s.lastBatch = nil
	rest := rows
	if s.batches == batchesUntried { // the first batch finds out what the server takes
		n := min(largestBatch, len(rows))
		rest = rows[n:]
		refused := s.submit(ctx, rows[:n])
		switch {
		case !refused:
			s.batches = batchesWork
		case s.lastBatch != nil:
			s.batches, s.batchSize = batchesWork, s.largestAccepted
		default:
			s.batches = batchesFail
		}
	}
	if s.batches == batchesWork {
		inParallel(ctx, slices.Collect(slices.Chunk(rest, s.batchSize)), func(batch []*step) { s.submit(ctx, batch) })
	}
	submitted := xslices.Filter(rows, func(st *step) bool { return st.Outcome == Unknown })
	s.awaitBatches(ctx, submitted, before.rows)
}

// submit sends one batch, in halves if it must, and reports whether the server
// refused it as a whole. Rows that may have got through become Unknown.
func (s *sender) submit(ctx context.Context, rows []*step) (refused bool) {
	items := xslices.Map(rows, (*step).params)
	batch, err := write(ctx, s.session, func(ctx context.Context) (*maxpay.Batch, error) {
		return s.client.Receivables.SubmitBatch(ctx, items)
	})
	s.noteWrite(err)
	if err == nil || errors.Is(err, maxpay.ErrOutcomeUnknown) {
		for _, st := range rows {
			st.Outcome = Unknown
		}
	}
	switch {
	case err == nil:
		s.mu.Lock()
		defer s.mu.Unlock()
		s.largestAccepted = max(s.largestAccepted, len(rows))
		if s.lastBatch == nil || batch.ID > s.lastBatch.ID {
			s.lastBatch = batch
		}
		return false
	case isA[*maxpay.ValidationError](err) || hasStatus(err, http.StatusBadRequest) || hasStatus(err, http.StatusRequestEntityTooLarge):
		if half := (len(rows) + 1) / 2; half >= smallestHalf {
			s.submit(ctx, rows[:half])
			s.submit(ctx, rows[half:])
		}
		return true
	}
	// Whatever else keeps batches from working, sending a row alone will meet it, or get past it.
	return hasStatus(err, http.StatusNotImplemented) || !maxpay.TryLater(err)
}
