package bulk

import "github.com/maxpaygo/maxpay-go/internal/samedoc"

// verdict is how a row ends.
type verdict struct {
	outcome Outcome
	reason  *Reason
}

// judgeRepeats returns, by position, a verdict for the rows that repeat a document. Copies that
// agree are skipped, all but the first. If any copy disagrees, all are rejected.
func judgeRepeats(rows []Row) map[int]verdict {
	verdicts := map[int]verdict{}
	for first, copies := range groupCopies(rows) {
		different, found := findDisagreement(rows, first, copies)
		if found {
			verdicts[first] = verdict{Rejected, contradictoryRows.with(lineOf(rows, different))}
		}
		for _, i := range copies {
			switch {
			case !found:
				verdicts[i] = verdict{Skipped, repeatedRow.with(lineOf(rows, first))}
			case i != different && isPlainCopy(rows[first].Document, rows[i].Document):
				verdicts[i] = verdict{Rejected, contradictoryRows.with(lineOf(rows, different))}
			default:
				verdicts[i] = verdict{Rejected, contradictoryRows.with(lineOf(rows, first))}
			}
		}
	}
	return verdicts
}

// groupCopies maps the first row of each repeated document to its later rows. A row
// that is already rejected counts too: nothing says that its copy is the right one.
func groupCopies(rows []Row) map[int][]int {
	copies := map[int][]int{}
	var index samedoc.Index
	for i, row := range rows {
		d := row.Document
		if row.Outcome == Skipped || d.LegalNumber == "" || d.Type.Sign() == 0 {
			continue
		}
		identity := d.identity(nil)
		first, best := i, samedoc.Different
		for _, earlier := range index.Search(identity) {
			if likeness := compareRows(rows[earlier].Document, d); likeness > best {
				first, best = earlier, likeness
			}
		}
		if best > samedoc.SharedID {
			copies[first] = append(copies[first], i)
		} else {
			index.Add(identity, i)
		}
	}
	return copies
}

// findDisagreement returns a copy that disagrees with the first row or with another copy.
func findDisagreement(rows []Row, first int, copies []int) (position int, found bool) {
	// Each spelling is compared with every other: 4-11 agrees with FA-4-11 and with FB-4-11, which are two documents.
	spellings := map[string]*Document{rows[first].Document.LegalNumber: rows[first].Document}
	for _, i := range copies {
		d := rows[i].Document
		for _, earlier := range spellings {
			if !isPlainCopy(earlier, d) {
				return i, true
			}
		}
		spellings[d.LegalNumber] = d
	}
	return 0, false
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

// lineOf numbers a row for a message, by its position if the source gave no lines.
func lineOf(rows []Row, position int) int {
	if line := rows[position].Document.Line; line > 0 {
		return line
	}
	return position + 1
}
