package bulk

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

const (
	// lookBackDays is how long before the earliest issue date the recent receivables start.
	lookBackDays = 10
	// shortList is the number of pages up to which a list is read whole, without narrowing it.
	shortList = 10
)

// snapshot is the stored receivables that some documents may be.
type snapshot struct {
	records []*record
	ids     map[int64]bool
	// incomplete has the accounts whose list may lack rows, and so proves no absence.
	incomplete map[int64]bool
	// wholeHistory says that the buyers' accounts were read back to their first receivable.
	wholeHistory bool
	// historyRead has the accounts that were, if not all were.
	historyRead map[int64]bool
	// wholeCompany says that every receivable of the company was read.
	wholeCompany bool

	// recent selects the receivables created since shortly before the documents were issued,
	// and recentSize is how many the company had before any was read.
	recent     maxpay.ReceivableFilter
	recentSize listSize
	// takenAt is a time on the server's clock. Whatever was created before it was there to be read.
	takenAt time.Time
}

// add keeps a receivable, unless it is already there. As a [visitor], it asks for more.
func (snap *snapshot) add(r *maxpay.Receivable) bool {
	if !snap.ids[r.ID] {
		snap.ids[r.ID] = true
		snap.records = append(snap.records, newRecord(r))
	}
	return true
}

func (snap *snapshot) isIncomplete(a *maxpay.Account) bool { return snap.incomplete[a.ID] }

// lackingHistory returns the accounts, of those given, whose older receivables were not read.
func (snap *snapshot) lackingHistory(accountIDs []int64) []int64 {
	return xslices.Filter(accountIDs, func(id int64) bool { return !snap.wholeHistory && !snap.historyRead[id] })
}

// noteHistory records that some accounts were read back to their first receivable, and which of the lists may lack rows.
func (snap *snapshot) noteHistory(accountIDs, incomplete []int64) {
	for _, id := range accountIDs {
		snap.historyRead[id] = true
	}
	snap.noteIncomplete(incomplete)
}

func (snap *snapshot) countIssued(first, last maxpay.Date) int {
	n := 0
	for _, r := range snap.records {
		if r.issueDate.Cmp(first) >= 0 && r.issueDate.Cmp(last) <= 0 {
			n++
		}
	}
	return n
}

func (snap *snapshot) noteIncomplete(accountIDs []int64) {
	for _, id := range accountIDs {
		snap.incomplete[id] = true
	}
}

// snapshotReader fills a snapshot for some documents.
type snapshotReader struct {
	*session
	snap *snapshot
	docs []*step
	// awaitBuyers returns once the buyers have their accounts. The company's list need not wait for that.
	awaitBuyers func()
}

// readSnapshot reads the receivables among which the documents may be stored:
//   - the recent ones, of the company or of the buyers, whichever takes fewer requests;
//   - the company's that have the issue date of a document;
//   - the buyers' older ones, if the company has some with no issue date, since no filter finds those.
//
// A short list is read whole. So is any for a dry run, where the server gets no chance to refuse a number that is taken.
func (s *session) readSnapshot(ctx context.Context, docs []*step, buyers int, awaitBuyers func(), dryRun bool) *snapshot {
	since := lookBackFrom(docs)
	snap := &snapshot{ids: map[int64]bool{}, incomplete: map[int64]bool{}, historyRead: map[int64]bool{}, recent: maxpay.ReceivableFilter{FromDate: since}}
	r := snapshotReader{s, snap, docs, awaitBuyers}
	all, older := maxpay.ReceivableFilter{}, maxpay.ReceivableFilter{ToDate: since}

	olderSize := listSize{known: true}
	var counting sync.WaitGroup
	counting.Go(func() { snap.takenAt = s.readNewestCreation(ctx) })
	counting.Go(func() { snap.recentSize = s.countReceivables(ctx, snap.recent) })
	if !since.IsZero() {
		counting.Go(func() { olderSize = s.countReceivables(ctx, older) })
	}
	counting.Wait()
	total := listSize{snap.recentSize.rows + olderSize.rows, snap.recentSize.known && olderSize.known}
	// Reading by buyer takes a request for each, and may read the documents twice: by account, and by issue date.
	byBuyer := buyers + 2*len(docs)/pageSize

	switch {
	case total.isEmpty() && snap.takenAt.IsZero(): // the first receivable may be newer than the counts
		snap.wholeHistory, snap.wholeCompany = true, true
	case total.fitsIn(shortList) || (olderSize.isEmpty() && total.fitsIn(byBuyer)):
		snap.wholeHistory = true
		r.readCompany(ctx, all)
	case snap.recentSize.fitsIn(byBuyer):
		r.readCompany(ctx, snap.recent)
		r.readIssueDates(ctx, older)
		r.readOlder(ctx, older, olderSize, dryRun)
	case olderSize.isEmpty():
		r.readByBuyer(ctx, true, dryRun)
	default:
		undated := r.hasUndated(ctx, older, olderSize)
		r.readByBuyer(ctx, undated, dryRun)
	}
	return snap
}

// readByBuyer reads the buyers' receivables, recent or all, and the company's that have the issue date of a document.
func (r snapshotReader) readByBuyer(ctx context.Context, wholeHistory, dryRun bool) {
	all := maxpay.ReceivableFilter{}
	// A few documents cost little to read twice. Their dates show which
	// accounts will need their history, and those are then listed only once.
	datesFirst := !wholeHistory && !dryRun && len(r.docs) <= pageSize
	if datesFirst {
		r.readIssueDates(ctx, all)
		accountIDs := accountsOf(r.unmatched())
		r.snap.noteHistory(accountIDs, r.listAccounts(ctx, all, accountIDs, r.keep))
	}
	if wholeHistory {
		r.readBuyers(ctx, all)
		r.snap.wholeHistory = true
	} else {
		r.readBuyers(ctx, r.snap.recent)
	}
	if dryRun && len(r.notFound()) > 0 {
		r.readCompany(ctx, all)
		r.snap.wholeHistory = true
	} else if !datesFirst {
		r.readIssueDates(ctx, all)
	}
}

// lookBackFrom returns when the recent receivables start. It is zero if a document has no issue date.
func lookBackFrom(docs []*step) time.Time {
	earliest := maxpay.DateOf(time.Now()) // what is dated ahead may be stored already
	for _, st := range docs {
		if st.Document.IssueDate.Cmp(earliest) < 0 {
			earliest = st.Document.IssueDate
		}
	}
	return earliest.AddDays(-lookBackDays).Time(time.UTC)
}

func (r snapshotReader) keep(receivable *maxpay.Receivable) bool {
	r.snap.add(receivable)
	if len(r.snap.records)%pageSize == 0 {
		r.progress.advance(pageSize)
	}
	return true
}

// readCompany falls back on the buyers' own lists, so that a row that cannot be read holds up only its account.
func (r snapshotReader) readCompany(ctx context.Context, f maxpay.ReceivableFilter) {
	complete := r.listCompany(ctx, f, r.keep)
	if !complete {
		r.readBuyers(ctx, f)
	} else if f == (maxpay.ReceivableFilter{}) {
		r.snap.wholeCompany = true
	}
}

func (r snapshotReader) readBuyers(ctx context.Context, f maxpay.ReceivableFilter) {
	r.awaitBuyers()
	unread := xslices.Filter(accountsOf(r.docs), func(id int64) bool { return !r.snap.historyRead[id] })
	r.snap.noteIncomplete(r.listAccounts(ctx, f, unread, r.keep))
}

// readIssueDates reads what passes a filter and was issued on the day of a document, whoever has it.
func (r snapshotReader) readIssueDates(ctx context.Context, f maxpay.ReceivableFilter) {
	issued := xslices.GroupBy(r.docs, func(st *step) maxpay.Date { return st.Document.IssueDate })
	delete(issued, maxpay.Date{})
	days := slices.SortedFunc(maps.Keys(issued), maxpay.Date.Cmp)
	if len(days) == 0 {
		return
	}

	period := f
	period.FromIssueDate, period.ToIssueDate = days[0], days[len(days)-1]
	rows, err := r.client.Receivables.Count(ctx, period)
	if hasStatus(err, http.StatusBadRequest) { // the form of this filter's value is not documented
		r.readCompany(ctx, f)
		return
	}
	size := r.sizeOf(rows, err)
	alreadyRead := size.known && f.ToDate.IsZero() && size.rows == r.snap.countIssued(period.FromIssueDate, period.ToIssueDate)
	if size.isEmpty() || alreadyRead {
		return
	}
	if size.fitsIn(len(days)) {
		r.readCompany(ctx, period)
		return
	}
	for _, day := range days {
		f.FromIssueDate, f.ToIssueDate = day, day
		complete := r.listCompany(ctx, f, r.keep)
		if !complete {
			r.readBuyers(ctx, period)
			return
		}
	}
}

// readOlder looks further back for the documents that have not turned up.
func (r snapshotReader) readOlder(ctx context.Context, older maxpay.ReceivableFilter, size listSize, dryRun bool) {
	missing := r.notFound()
	if len(missing) == 0 {
		return
	}
	if dryRun {
		r.readCompany(ctx, older)
		r.snap.wholeHistory = true
		return
	}
	undated := r.hasUndated(ctx, older, size)
	if undated {
		r.awaitBuyers()
		r.readHistory(ctx, r.snap, accountsOf(missing))
	}
}

// hasUndated reports whether a list of a given size may have receivables with no issue date.
func (r snapshotReader) hasUndated(ctx context.Context, f maxpay.ReceivableFilter, size listSize) bool {
	f.FromIssueDate = maxpay.MustParseDate("1900-01-01")
	dated, err := r.client.Receivables.Count(ctx, f)
	return err != nil || !size.known || dated < size.rows
}

// notFound returns the documents whose exact number has not been read.
func (r snapshotReader) notFound() []*step {
	stored := make(map[string]bool, len(r.snap.records))
	for _, rec := range r.snap.records {
		stored[rec.legalNumber] = true
	}
	return xslices.Filter(r.docs, func(st *step) bool { return !stored[st.Document.LegalNumber] })
}

// unmatched returns the documents that may have to be sent, going by what has been read.
func (r snapshotReader) unmatched() []*step {
	r.awaitBuyers()
	var docs []*step
	for i, m := range matchRecords(r.docs, r.snap.records) {
		if st := r.docs[i]; m.record == nil && !st.findOnly && st.buyer.obstacle == nil {
			docs = append(docs, st)
		}
	}
	return docs
}

// accountsOf returns every account of the documents' buyers.
func accountsOf(docs []*step) []int64 {
	var ids []int64
	seen := map[*buyer]bool{}
	for _, st := range docs {
		if seen[st.buyer] {
			continue
		}
		seen[st.buyer] = true
		for _, a := range st.buyer.taxIDAccounts {
			ids = append(ids, a.ID)
		}
	}
	return ids
}

// readHistory adds the older receivables of some accounts to a snapshot that has their recent ones.
func (s *session) readHistory(ctx context.Context, snap *snapshot, accountIDs []int64) {
	older := maxpay.ReceivableFilter{ToDate: snap.recent.FromDate}
	snap.noteHistory(accountIDs, s.listCheapest(ctx, older, accountIDs, snap.add))
}

// readArrivals returns the receivables that were created after the snapshot was taken, on the given accounts
// at least, and the accounts that may have more. If the count shows that only the job's own were, it reads none.
func (s *session) readArrivals(ctx context.Context, snap *snapshot, accountIDs []int64, createdByJob int) (arrivals []*record, incomplete []int64) {
	size := s.countReceivables(ctx, snap.recent)
	if size.known && snap.recentSize.known && size.rows == snap.recentSize.rows+createdByJob {
		return nil, nil
	}
	fresh := snapshot{ids: maps.Clone(snap.ids)}
	incomplete = s.listCheapest(ctx, maxpay.ReceivableFilter{FromDate: snap.takenAt}, accountIDs, fresh.add)
	return fresh.records, incomplete
}
