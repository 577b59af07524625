package bulk

import (
	"slices"

	"github.com/maxpaygo/maxpay-go/internal/outcome"
	"github.com/maxpaygo/maxpay-go/internal/samedoc"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

// isPaidNote reports whether the row is a note that names its parent, and that the source shows as used up.
func (st *step) isPaidNote() bool {
	d := st.Document
	return d.Skip != nil && d.Paid && st.isNote() && d.ParentLegalNumber != "" && !d.Amount.IsZero()
}

// questionPaidNotes rejects each paid note that is not stored and whose parent is owed. It may have been
// taken off that parent, whose debt is then too high without it, or refunded, and only a person can say which.
// It returns the accounts on which an older receivable could change that.
func questionPaidNotes(steps []*step, snap *snapshot) (needsHistory []int64) {
	notes := xslices.Filter(steps, func(st *step) bool {
		return st.findOnly && st.isPaidNote() && st.Outcome == Skipped && st.record == nil
	})
	if len(notes) == 0 {
		return nil
	}
	var paidRows samedoc.Index
	for i, st := range steps {
		if st.Document.Paid {
			paidRows.Add(st.Document.identity(nil), i)
		}
	}
	// An upload leaves open the record of a paid row.
	hasPaidRow := func(r *record) bool {
		return r != nil && slices.ContainsFunc(paidRows.Search(r.identity()), func(i int) bool {
			return samedoc.Compare(steps[i].Document.identity(nil), r.identity(), true).Same()
		})
	}

	sets := gatherParents(notes, steps, snap.records)
	for _, note := range notes {
		set := sets[accountKeyOf(note)]
		p := set.choose(note.Document).parent
		if p != nil && set.isOwed(p) && !hasPaidRow(p.record) {
			note.finish(Rejected, outcome.Fill(paidNoteOfDebt, p.legalNumber))
		}
	}
	return accountsOf(notes)
}
