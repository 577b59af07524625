package bulk

import (
	"github.com/maxpaygo/maxpay-go/internal/outcome"
	"github.com/maxpaygo/maxpay-go/internal/samedoc"
)

// finishRepeats ends the rows that repeat a document. Copies that agree are
// skipped, all but the first. If any copy disagrees, all are rejected.
func finishRepeats(steps []*step) {
	finish := func(st *step, ended Outcome, reason *Reason, other *step) {
		if !st.isDone() {
			st.finish(ended, outcome.Fill(reason, other.line))
		}
	}
	for first, copies := range groupCopies(steps) {
		different := findDisagreement(first, copies)
		if different != nil {
			finish(first, Rejected, contradictoryRows, different)
		}
		for _, st := range copies {
			switch {
			case different == nil:
				finish(st, Skipped, repeatedRow, first)
			case st != different && isPlainCopy(first.Document, st.Document):
				finish(st, Rejected, contradictoryRows, different)
			default:
				finish(st, Rejected, contradictoryRows, first)
			}
		}
	}
}

// groupCopies maps the first row of each repeated document to its later rows. A row
// that is already rejected counts too: nothing says that its copy is the right one.
func groupCopies(steps []*step) map[*step][]*step {
	copies := map[*step][]*step{}
	var index samedoc.Index
	for i, st := range steps {
		d := st.Document
		if st.Outcome == Skipped || d.LegalNumber == "" || d.Type.Sign() == 0 {
			continue
		}
		identity := d.identity(nil)
		var first *step
		best := samedoc.SharedID // which is too little to be a copy
		for _, earlier := range index.Search(identity) {
			if likeness := compareRows(steps[earlier].Document, d); likeness > best {
				first, best = steps[earlier], likeness
			}
		}
		if first != nil {
			copies[first] = append(copies[first], st)
		} else {
			index.Add(identity, i)
		}
	}
	return copies
}

// findDisagreement returns a copy that disagrees with the first row or with another copy, or nil.
func findDisagreement(first *step, copies []*step) *step {
	// Each spelling is compared with every other: 4-11 agrees with FA-4-11 and with FB-4-11, which are two documents.
	spellings := map[string]*Document{first.Document.LegalNumber: first.Document}
	for _, st := range copies {
		for _, earlier := range spellings {
			if !isPlainCopy(earlier, st.Document) {
				return st
			}
		}
		spellings[st.Document.LegalNumber] = st.Document
	}
	return nil
}

func compareRows(a, b *Document) samedoc.Likeness {
	return samedoc.Compare(b.identity(nil), a.identity(nil), keyOf(a) == keyOf(b))
}

// isPlainCopy reports whether two rows differ in nothing but the spelling of their number.
func isPlainCopy(a, b *Document) bool {
	likeness := compareRows(a, b)
	if !likeness.Same() || likeness == samedoc.SameID { // with SameID, only one of them has a number
		return false
	}
	return a.Type == b.Type && a.Series == b.Series && a.SignedAmount().Equal(b.SignedAmount()) && a.currency() == b.currency() &&
		keyOf(a) == keyOf(b) && a.IssueDate == b.IssueDate && a.DueDate == b.DueDate &&
		a.ParentLegalNumber == b.ParentLegalNumber && a.ExternalID == b.ExternalID && a.Description == b.Description &&
		(a.Reject == nil) == (b.Reject == nil)
}
