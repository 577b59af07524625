package bulk

import (
	"context"
	"errors"
	"iter"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
)

const (
	// workers is enough for 1,000 requests a second at 50 ms each. The client slows them to the server's rate.
	workers = 64
	// pageSize is the most rows that one request lists.
	pageSize = 200
)

// upload is the state of one run. Goroutines that work side by side touch different rows.
type upload struct {
	Result
	items []item // one for each row
	// byLegalNumber leads from a legal number to the row that stands for it.
	byLegalNumber map[string]int32

	client *maxpay.Client
	opts   Options
	stop   context.CancelCauseFunc

	// annulled are skipped rows whose record, if there is one, should be cancelled.
	annulled []int
	buyers   []*buyer
	stored   []stored
	// since is the creation date from which the plan listed receivables, or zero for all.
	since time.Time
	// mark is a time on the server's clock before which nothing that we send can have been created.
	mark      time.Time
	batchSize int // 0 until a batch has been accepted
	noBatches bool

	failures atomic.Int32 // in a row, of the kind that may pass

	progressMu sync.Mutex
	progress   Progress
}

// item is what an upload knows of a row, besides what it reports.
type item struct {
	buyer    *buyer
	parentID int64
	// match is the stored record that is this document, plus 1, or 0.
	match int32
	ended bool
	// ready says that the row's account and parent are settled, and it is to be sent.
	ready bool
}

func (u *upload) isOpen(i int) bool { return !u.items[i].ended }

// open yields the rows that have not ended.
func (u *upload) open() iter.Seq2[int, *Document] {
	return func(yield func(int, *Document) bool) {
		for i := range u.Rows {
			if u.isOpen(i) && !yield(i, u.Rows[i].Document) {
				return
			}
		}
	}
}

// sought yields the documents to look for on the server.
func (u *upload) sought() iter.Seq[*Document] {
	return func(yield func(*Document) bool) {
		for i := range u.Rows {
			if _, annulled := slices.BinarySearch(u.annulled, i); (annulled || u.isOpen(i)) && !yield(u.Rows[i].Document) {
				return
			}
		}
	}
}

func (u *upload) anyOpen() bool {
	for range u.open() {
		return true
	}
	return false
}

func (u *upload) end(i int, outcome Outcome, reason *Reason) {
	u.Rows[i].Outcome, u.Rows[i].Reason, u.items[i].ended = outcome, reason, true
}

// attachNotes shows the source's note on the rows that have nothing else to say.
func (u *upload) attachNotes() {
	for i := range u.Rows {
		if row := &u.Rows[i]; row.Reason == nil {
			row.Reason = row.Document.Note
		}
	}
}

// each runs work(0) to work(n-1) side by side, until the context ends.
func each(ctx context.Context, n int, work func(i int)) {
	var next atomic.Int64
	var wg sync.WaitGroup
	for range min(n, workers) {
		wg.Go(func() {
			for i := int(next.Add(1)) - 1; i < n && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				work(i)
			}
		})
	}
	wg.Wait()
}

// must reports whether err is nil, and stops the upload if it is not.
func (u *upload) must(err error) bool {
	if err != nil {
		u.stop(err)
	}
	return err == nil
}

// denied reports whether err would be the answer to every other row too.
func denied(err error) bool {
	e, ok := errors.AsType[*maxpay.APIError](err)
	return ok && (e.StatusCode == http.StatusUnauthorized || e.Code == "insufficient-scope" || e.Code == "forbidden")
}

// fromProxy reports whether err is a 4xx that the API itself did not give, and so says nothing of a row.
func fromProxy(err error) bool {
	e, ok := errors.AsType[*maxpay.APIError](err)
	return ok && e.Code == "" && e.StatusCode < http.StatusInternalServerError && !maxpay.TryLater(err)
}

func statusOf(err error) int {
	if e, ok := errors.AsType[*maxpay.APIError](err); ok {
		return e.StatusCode
	}
	return 0
}

// judge returns the outcome of a row for which a write gave err, and stops the
// upload if going on is pointless.
func (u *upload) judge(ctx context.Context, err error) (Outcome, *Reason) {
	_, invalid := errors.AsType[*maxpay.ValidationError](err)
	unknown := errors.Is(err, maxpay.ErrOutcomeUnknown)
	switch {
	case denied(err):
		u.stop(err)
	case !unknown && !maxpay.TryLater(err) && !fromProxy(err) && (invalid || statusOf(err) >= http.StatusBadRequest):
		return Rejected, refusedByServer.with(err)
	case u.failures.Add(1)%workers != 0 || ctx.Err() != nil:
	case fromProxy(err):
		u.stop(err)
	default:
		// Either these rows or the server are at fault. A read tells which.
		_, probeErr := u.client.Receivables.Count(ctx, maxpay.ReceivableFilter{FromDate: u.mark})
		u.must(unlessUncounted(probeErr))
	}
	if unknown {
		return Unknown, noAnswer.with(err)
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return NotAttempted, stoppedEarly.with(err)
}

// unlessUncounted forgives a server that gives no totals.
func unlessUncounted(err error) error {
	if errors.Is(err, maxpay.ErrListIncomplete) {
		return nil
	}
	return err
}

// listingIsCheaper reports whether reading a whole list takes no more requests
// than n narrow look-ups. It stops the upload if the list cannot be counted.
func (u *upload) listingIsCheaper(total int, err error, n int) bool {
	u.must(unlessUncounted(err))
	return err == nil && (total+pageSize-1)/pageSize <= n
}

func (u *upload) begin(stage Stage, total int) {
	u.report(func(p *Progress) { *p = Progress{Stage: stage, Total: total} })
}

func (u *upload) advance(n int) { u.report(func(p *Progress) { p.Done += n }) }

func (u *upload) report(change func(*Progress)) {
	if u.opts.Progress == nil {
		return
	}
	u.progressMu.Lock()
	defer u.progressMu.Unlock()
	change(&u.progress)
	shown := u.progress
	if shown.Total > 0 {
		shown.Done = min(shown.Done, shown.Total)
	}
	u.opts.Progress(shown)
}
