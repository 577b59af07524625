package bulk

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"github.com/shopspring/decimal"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/samedoc"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

// NotInFile is the company's receivables that were issued within the dates of a
// sync's documents, are not disabled, and are none of those documents.
type NotInFile struct {
	// From and To are the first and last issue date. From is no earlier than [Options.Since].
	From, To maxpay.Date
	// Complete is false if the company's list could not be read whole, so that there may be more.
	Complete bool
	// Records are in order of issue date.
	Records []StoredRecord
}

// StoredRecord is a receivable that no document is.
type StoredRecord struct {
	ID, AccountID           int64
	LegalNumber, ExternalID string
	Type                    maxpay.ReceivableType
	Status                  maxpay.ReceivableStatus
	IssueDate, DueDate      maxpay.Date
	// Amount is positive, whatever the type.
	Amount maxpay.Amount
}

// SignedAmount is the record's effect on the debt: negative for a type that subtracts.
func (r *StoredRecord) SignedAmount() decimal.Decimal {
	return (&Document{Type: r.Type, Amount: r.Amount}).SignedAmount()
}

// Total adds up the records' signed amounts.
func (n *NotInFile) Total() decimal.Decimal {
	var total decimal.Decimal
	for i := range n.Records {
		total = total.Add(n.Records[i].SignedAmount())
	}
	return total
}

// period is a range of issue dates, both ends included.
type period struct{ first, last maxpay.Date }

func (p period) contains(day maxpay.Date) bool { return day.Cmp(p.first) >= 0 && day.Cmp(p.last) <= 0 }

// periodOf returns the rows' issue dates from since on, if there are any.
func periodOf(steps []*step, since maxpay.Date) (issued period, ok bool) {
	for _, st := range steps {
		day := st.Document.IssueDate
		if day.IsZero() {
			continue
		}
		if issued.first.IsZero() || day.Cmp(issued.first) < 0 {
			issued.first = day
		}
		if day.Cmp(issued.last) > 0 {
			issued.last = day
		}
	}
	if issued.last.IsZero() || issued.last.Cmp(since) < 0 {
		return period{}, false
	}
	if since.Cmp(issued.first) > 0 {
		issued.first = since
	}
	return issued, true
}

// readPeriod adds to a snapshot all that the company issued in a period, and reports whether it got all.
func (s *session) readPeriod(ctx context.Context, snap *snapshot, issued period) (complete bool) {
	f := maxpay.ReceivableFilter{FromIssueDate: issued.first, ToIssueDate: issued.last}
	rows, err := s.client.Receivables.Count(ctx, f)
	switch {
	case hasStatus(err, http.StatusBadRequest): // the form of this filter's value is not documented
		f = maxpay.ReceivableFilter{}
	case err != nil:
		s.stopOnError(ignoreIncomplete(err))
	case rows == snap.countIssued(issued.first, issued.last):
		return true
	}
	return s.listCompany(ctx, f, snap.add)
}

// findUnmatched returns the records of a period that stand, and are no row's. A row that
// was not looked for still has its record. If that row is skipped and the record is owed, it is a conflict.
func (p *syncPlan) findUnmatched(issued period, since maxpay.Date) []StoredRecord {
	matched := map[int64]bool{}
	var unmatchedRows samedoc.Index
	for i, st := range p.steps {
		if st.record != nil {
			matched[st.record.id] = true
		} else if st.isDone() && !st.findOnly && !st.Document.isBefore(since) {
			unmatchedRows.Add(st.Document.identity(nil), i)
		}
	}

	var unmatched []StoredRecord
	for _, r := range p.projected.records {
		if matched[r.id] || r.disabled() || !issued.contains(r.issueDate) {
			continue
		}
		rows := xslices.Filter(unmatchedRows.Search(r.identity()), func(position int) bool { return p.steps[position].isStoredAs(r) })
		if len(rows) == 0 {
			unmatched = append(unmatched, StoredRecord{
				ID: r.id, AccountID: r.accountID, LegalNumber: r.legalNumber, ExternalID: r.externalID,
				Type: r.typ, Status: r.status, IssueDate: r.issueDate, DueDate: r.dueDate, Amount: r.amount,
			})
			continue
		}
		st := p.steps[rows[0]]
		st.ReceivableID = r.id
		if st.Outcome == Skipped && r.status.IsOpen() && p.conflicts[st] == nil {
			p.conflicts[st] = skippedReason(st.Reason, r.id)
		}
	}
	slices.SortFunc(unmatched, func(a, b StoredRecord) int { return cmp.Or(a.IssueDate.Cmp(b.IssueDate), cmp.Compare(a.ID, b.ID)) })
	return unmatched
}

// isStoredAs is for a row that was not looked for, and so may have no buyer.
func (st *step) isStoredAs(r *record) bool {
	sameNumber := r.legalNumber != "" && st.Document.LegalNumber == r.legalNumber
	switch {
	case sameNumber && (st.Outcome == Rejected || !st.mayBeOtherSeries(r)):
		return true
	case st.buyer != nil:
		return st.compare(r).Same()
	}
	return samedoc.Compare(st.Document.identity(nil), r.identity(), false).Same()
}
