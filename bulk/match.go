package bulk

import (
	"cmp"
	"slices"

	maxpay "github.com/maxpaygo/maxpay-go"
)

// match pairs rows with stored records, one to one: by exact spelling, then by
// external id, then by the document's number however it was spelled.
func (u *upload) match() {
	for s := range u.stored {
		if i, ok := u.byLegalNumber[u.stored[s].legalNumber]; ok {
			u.pair(int(i), s)
		}
	}
	u.matchExternalIDs()
	u.matchSpellings()
	u.suspectNameless()
	u.matchAnnulled()
}

func (u *upload) pair(i, s int) { u.items[i].match, u.stored[s].claimed = int32(s+1), true }

func (u *upload) isUnmatched(i int) bool { return u.isOpen(i) && u.items[i].match == 0 }

// matchExternalIDs finds a document that one side knows only by its external id.
func (u *upload) matchExternalIDs() {
	type key struct {
		typ maxpay.ReceivableType
		id  string
	}
	rows := map[key]int{} // by the legal number that the external id alone would give
	for i, d := range u.open() {
		if d.ExternalID != "" && u.isUnmatched(i) {
			rows[key{d.Type, numberFromID(d.Type, d.ExternalID)}] = i
		}
	}
	for s := range u.stored {
		r := &u.stored[s]
		if r.claimed || len(rows) == 0 {
			continue
		}
		typ := r.kind.Value().typ
		derived := cmp.Or(numberFromID(typ, r.externalID), r.legalNumber) // the server may drop externalId
		i, ok := rows[key{typ, derived}]
		if !ok || !u.isUnmatched(i) || (r.externalID == "" && find(u.items[i].buyer.kin, r.accountID) == nil) {
			continue
		}
		if !numberedApart(u.Rows[i].Document, r.legalNumber) {
			u.pair(i, s)
		}
	}
}

// numberedApart reports whether d and a record with its external id are two
// documents all the same, as each has a number of its own.
func numberedApart(d *Document, storedNumber string) bool {
	derived := numberFromID(d.Type, d.ExternalID)
	return storedNumber != d.LegalNumber && storedNumber != "" && storedNumber != derived && d.LegalNumber != derived
}

// suspectNameless stops a row that may be a record sent with only an external id, which the server dropped.
func (u *upload) suspectNameless() {
	type key struct {
		accountID int64
		typ       maxpay.ReceivableType
		amount    maxpay.Amount
		issueDate maxpay.Date
	}
	nameless := map[key]int{}
	for s := range u.stored {
		if r := &u.stored[s]; r.legalNumber == "" && r.externalID == "" && u.cancelled(s) == 0 {
			nameless[key{r.accountID, r.kind.Value().typ, r.amount, r.issueDate}] = s
		}
	}
	for i, d := range u.open() {
		if account := u.items[i].buyer.account; account != nil && d.ExternalID != "" && u.isUnmatched(i) {
			for _, issueDate := range []maxpay.Date{d.IssueDate, {}} { // it may have been sent with none
				if s, ok := nameless[key{account.ID, d.Type, d.Amount.Abs(), issueDate}]; ok {
					u.dispute(i, s, namelessRecord.with(u.stored[s].id))
					break
				}
			}
		}
	}
}

// matchAnnulled finds the debts that are still being collected, though the source has cancelled them.
func (u *upload) matchAnnulled() {
	rows := make(map[string]int, len(u.annulled))
	for _, i := range u.annulled {
		rows[u.Rows[i].Document.LegalNumber] = i
	}
	for s := range u.stored {
		if i, ok := rows[u.stored[s].legalNumber]; ok && !u.stored[s].claimed && u.cancelled(s) == 0 {
			u.dispute(i, s, stillStanding.with(u.stored[s].id))
		}
	}
}

// dispute ends a row that may or may not be a stored record.
func (u *upload) dispute(i, s int, reason *Reason) {
	r := &u.stored[s]
	r.claimed = true
	u.Rows[i].ReceivableID, u.Rows[i].Account = r.id, u.items[i].buyer.owned(r.accountID)
	u.end(i, Conflict, reason)
}

// claim is a row that may be a stored record, under another spelling.
type claim struct {
	row, record int
	// sameSeries is false if either side has no letter, and the other has.
	sameSeries, sameAmount bool
}

func (u *upload) matchSpellings() {
	index := map[serial][]int{}
	for s := range u.stored {
		if r := &u.stored[s]; !r.claimed {
			if number, ok := readFiscal(r.legalNumber, r.kind.Value().typ); ok {
				index[number.serial] = append(index[number.serial], s)
			}
		}
	}
	if len(index) == 0 {
		return
	}

	var claims, blurred []claim
	for i, d := range u.open() {
		number, ok := readFiscal(d.LegalNumber, d.Type)
		if !ok || !u.isUnmatched(i) {
			continue
		}
		for _, s := range index[number.serial] {
			r := &u.stored[s]
			other, _ := readFiscal(r.legalNumber, r.kind.Value().typ)
			c := claim{i, s, number.series == other.series, r.amount == d.Amount.Abs()}
			kin := find(u.items[i].buyer.kin, r.accountID) != nil
			switch {
			case r.kind.Value().typ != d.Type:
			case number.mayBe(other) && (kin || (c.sameSeries && number.series != "")): // with its letter, it is one document whoever has it
				claims = append(claims, c)
			case kin && c.sameAmount && (r.issueDate == d.IssueDate || r.issueDate.IsZero() || d.IssueDate.IsZero()) &&
				(number.blurs(d.LegalNumber, other) || other.blurs(r.legalNumber, number)):
				blurred = append(blurred, c)
			}
		}
	}
	// A record that stands is a better match than one that was cancelled.
	slices.SortStableFunc(claims, func(a, b claim) int { return u.cancelled(a.record) - u.cancelled(b.record) })

	u.grant(claims, func(c claim) bool { return c.sameSeries && c.sameAmount })
	u.grant(claims, func(c claim) bool { return c.sameSeries })
	u.grant(claims, func(c claim) bool { return c.sameAmount })
	u.grant(claims, func(claim) bool { return true })
	for _, c := range blurred {
		if r := &u.stored[c.record]; u.isUnmatched(c.row) && !r.claimed {
			u.dispute(c.row, c.record, contestedRecord.with(r.legalNumber))
		}
	}
}

func (u *upload) cancelled(s int) int {
	if u.stored[s].kind.Value().status == maxpay.ReceivableDisabled {
		return 1
	}
	return 0
}

// grant pairs the claims of one strength. Rows that claim one record together are in conflict.
func (u *upload) grant(claims []claim, strong func(claim) bool) {
	var live []claim
	claimants := map[int]int{}
	for _, c := range claims {
		if strong(c) && u.isUnmatched(c.row) && !u.stored[c.record].claimed {
			live = append(live, c)
			claimants[c.record]++
		}
	}
	for _, c := range live {
		switch {
		case !u.isUnmatched(c.row):
		case claimants[c.record] == 1:
			u.pair(c.row, c.record)
		default:
			u.dispute(c.row, c.record, contestedRecord.with(u.stored[c.record].legalNumber))
		}
	}
}
