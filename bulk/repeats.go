package bulk

// findRepeats ends the rows that are one document more than once. A copy that
// is already rejected still counts, if its type is known: nothing says that the other is the right one.
func (u *upload) findRepeats() {
	u.byLegalNumber = make(map[string]int32, len(u.Rows))
	// Distinct documents that share a serial are chained through earlier. Both hold a row plus 1.
	latest := make(map[serial]int32, len(u.Rows))
	earlier := make([]int32, len(u.Rows))
	var repeats [][2]int // a row, and the first that is its document
	rival, seriesOf := map[int]int{}, map[int32]string{}

	for i := range u.Rows {
		d := u.Rows[i].Document
		if u.Rows[i].Outcome == Skipped || d.LegalNumber == "" || d.Type.Sign() == 0 {
			continue
		}
		first, repeated := u.byLegalNumber[d.LegalNumber]
		number, isFiscal := readFiscal(d.LegalNumber, d.Type)
		if isFiscal && !repeated {
			for link := latest[number.serial]; link != 0 && !repeated; link = earlier[first] {
				first = link - 1
				repeated = respelled(u.Rows[first].Document, d, number)
			}
		}
		switch {
		case repeated:
			repeats = append(repeats, [2]int{i, int(first)})
			// A number with no letter may be a repeat of one series, but not of two.
			other, hasSeries := seriesOf[first]
			if !identical(u.Rows[first].Document, d) || (hasSeries && number.series != "" && number.series != other) {
				rival[int(first)] = i
			} else if number.series != "" {
				seriesOf[first] = number.series
			}
			continue
		case isFiscal:
			earlier[i], latest[number.serial] = latest[number.serial], int32(i+1)
		}
		u.byLegalNumber[d.LegalNumber] = int32(i)
	}

	// One row may know a document by its external id alone, and another by its number too.
	for i, d := range u.open() {
		if d.ExternalID == "" {
			continue
		}
		if j, ok := u.byLegalNumber[numberFromID(d.Type, d.ExternalID)]; ok && u.Rows[j].Document.LegalNumber != d.LegalNumber &&
			u.Rows[j].Document.Type == d.Type && u.Rows[j].Document.ExternalID == d.ExternalID {
			rival[i], rival[int(j)] = int(j), i
		}
	}

	rule := func(i int, outcome Outcome, reason *Reason, other int) {
		if u.isOpen(i) {
			u.end(i, outcome, reason.with(u.lineOf(other)))
		}
	}
	for _, pair := range repeats {
		i, first := pair[0], pair[1]
		other, contested := rival[first]
		switch {
		case !contested:
			rule(i, Skipped, repeatedRow, first)
		case i != other && identical(u.Rows[first].Document, u.Rows[i].Document):
			rule(i, Rejected, contradictoryRows, other)
		default:
			rule(i, Rejected, contradictoryRows, first)
		}
	}
	for first, other := range rival {
		rule(first, Rejected, contradictoryRows, other)
	}
}

// respelled reports whether b, whose number is given, is a under another spelling.
func respelled(a, b *Document, number fiscal) bool {
	other, _ := readFiscal(a.LegalNumber, a.Type)
	return a.Type == b.Type && number.mayBe(other) && (number.series == other.series || keyOf(a) == keyOf(b))
}

// identical leaves out what two exports of one document may spell differently.
func identical(a, b *Document) bool {
	return a.Type == b.Type && a.Series == b.Series && a.SignedAmount().Equal(b.SignedAmount()) && a.currency() == b.currency() &&
		keyOf(a) == keyOf(b) && a.IssueDate == b.IssueDate && a.DueDate == b.DueDate &&
		a.ParentLegalNumber == b.ParentLegalNumber && a.ExternalID == b.ExternalID && a.Description == b.Description &&
		(a.Reject == nil) == (b.Reject == nil)
}

// lineOf numbers a row for a message, by its place if the source gave no lines.
func (u *upload) lineOf(i int) int {
	if line := u.Rows[i].Document.Line; line > 0 {
		return line
	}
	return i + 1
}
