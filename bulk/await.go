package bulk

import (
	"context"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/wait"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

const (
	quickestPoll     = 10 * time.Millisecond
	slowestBatchPoll = 500 * time.Millisecond
)

// batchWatch follows the count of new receivables while batches are worked.
type batchWatch struct {
	start time.Time
	// The count was first at the start and is current now. At target, every row may be stored.
	first, current, target int
	// grewAt is when the count last grew, and foundAt when a listing last showed a submitted row.
	grewAt, foundAt time.Time
	// othersWriting says that the last listing showed no submitted row, so the count's growth is someone else's.
	othersWriting bool
}

// pauseAtPace aims short of when the rest should be done, at the pace so far.
func (w *batchWatch) pauseAtPace() time.Duration {
	perRow := time.Since(w.start) / time.Duration(w.current-w.first)
	remaining := perRow * time.Duration(w.target-w.current)
	return min(max(remaining/2, quickestPoll), slowestBatchPoll)
}

// awaitBatches waits for submitted rows to appear in the list, and ends those that do. It
// polls the count, which is cheap and documented, and lists when that has risen enough or stalled.
func (s *sender) awaitBatches(ctx context.Context, rows []*step, countBefore int) {
	submitted, shown := len(rows), 0
	showProgress := func(done int) {
		s.progress.advance(done - shown)
		shown = done
	}
	defer func() { showProgress(submitted - len(rows)) }()

	sinceSubmission := maxpay.ReceivableFilter{FromDate: s.newestCreation}
	now := time.Now()
	w := batchWatch{start: now, grewAt: now, foundAt: now, first: countBefore, current: countBefore, target: countBefore + submitted}
	pauses := wait.NewBackoff(quickestPoll, slowestBatchPoll)
	var pause time.Duration
	for len(rows) > 0 {
		err := wait.For(ctx, pause)
		if err != nil {
			return
		}
		asked := time.Now() // a request may wait long for its turn, so what it shows is dated from before it
		count, err := s.client.Receivables.Count(ctx, sinceSubmission)
		if err != nil {
			s.stop(err)
			return
		}
		grew := count > w.current
		if grew {
			w.current, w.grewAt = count, time.Now()
			showProgress(min(count-w.first, submitted))
		}

		patience := s.patience
		if grew && !w.othersWriting {
			pauses = wait.NewBackoff(w.pauseAtPace(), slowestBatchPoll)
		} else {
			patience = s.patienceFor(ctx)
		}
		pause = pauses.Next()
		stalled := !grew && asked.Sub(w.grewAt) >= patience
		overdue := asked.Sub(w.foundAt) >= patience
		if w.current < w.target && !stalled && !overdue {
			continue
		}

		s.finishListed(ctx, sinceSubmission, rows)
		missing := xslices.Filter(rows, (*step).isToSend)
		w.othersWriting = len(missing) == len(rows)
		if !w.othersWriting {
			w.foundAt = time.Now()
		}
		rows, w.target = missing, w.current+len(missing)
		if stalled || (overdue && w.othersWriting) {
			return
		}
	}
}

// patienceFor says how long it is worth waiting with no progress, going by the last batch that was accepted, if any.
func (s *sender) patienceFor(ctx context.Context) time.Duration {
	inDoubt := s.patience / 5 // for a batch that cannot be read, or whose status may or may not be final
	if s.lastBatch == nil {
		return inDoubt
	}
	batch, err := s.client.Receivables.GetBatch(ctx, s.lastBatch.ID)
	switch {
	case err != nil:
		return inDoubt
	case batch.TotalItems > 0 && batch.SuccessCount+batch.FailureCount >= batch.TotalItems:
		return 0
	case batch.Status == maxpay.BatchProcessing:
		return s.patience
	}
	return inDoubt
}

// finishListed lists until it has seen the submitted rows and all else that is new, and ends every row that it meets, whoever created it.
func (s *sender) finishListed(ctx context.Context, f maxpay.ReceivableFilter, submitted []*step) {
	missing := len(submitted)
	s.listCheapest(ctx, f, accountsOf(submitted), func(r *maxpay.Receivable) bool {
		if r.CreationDate.After(s.newestCreation) {
			s.newestCreation = r.CreationDate
		}
		st := s.findRow(r.LegalNumber)
		seenBefore := s.planned.ids[r.ID] || (st != nil && st.isDone())
		switch {
		case st == nil:
			s.noteArrival(r)
		case st.isDone():
		case st.Outcome == Unknown:
			st.finishCreated(newRecord(r))
			missing--
		default:
			st.finishStored(newRecord(r), Unchanged)
		}
		// The newest come first, so what lies past a record that was seen before has been read already.
		return missing > 0 || !seenBefore
	})
}
