package bulk

import (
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
}

func (u *upload) pair(i, s int) { u.items[i].match, u.stored[s].claimed = int32(s+1), true }

func (u *upload) isUnmatched(i int) bool { return u.isOpen(i) && u.items[i].match == 0 }

// matchExternalIDs finds a document that one side knows only by its external id.
func (u *upload) matchExternalIDs() {
	type key struct {
		typ maxpay.ReceivableType
		id  string
	}
	index := map[key]int{}
	for s := range u.stored {
		if r := &u.stored[s]; !r.claimed && r.externalID != "" {
			index[key{r.kind.Value().typ, r.externalID}] = s
		}
	}
	for i, d := range u.open() {
		s, ok := index[key{d.Type, d.ExternalID}]
		if !ok || u.stored[s].claimed || !u.isUnmatched(i) {
			continue
		}
		derived, other := numberFromID(d.Type, d.ExternalID), u.stored[s].legalNumber
		if other == "" || other == derived || d.LegalNumber == derived {
			u.pair(i, s)
		}
	}
}

// claim is a row that may be a stored record, under another spelling.
type claim struct {
	row, record int
	// sameSeries is false if either side has no letter, and the other has.
	sameSeries, sameAmount bool
}

func (u *upload) matchSpellings() {
	type key struct {
		accountID int64
		serial    serial
	}
	index := map[key][]int{}
	for s := range u.stored {
		if r := &u.stored[s]; !r.claimed {
			if number, ok := readFiscal(r.legalNumber, r.kind.Value().typ); ok {
				k := key{r.accountID, number.serial}
				index[k] = append(index[k], s)
			}
		}
	}
	if len(index) == 0 {
		return
	}

	var claims []claim
	for i, d := range u.open() {
		number, ok := readFiscal(d.LegalNumber, d.Type)
		if !ok || !u.isUnmatched(i) {
			continue
		}
		for _, account := range u.items[i].buyer.accounts {
			for _, s := range index[key{account.ID, number.serial}] {
				r := &u.stored[s]
				if other, _ := readFiscal(r.legalNumber, r.kind.Value().typ); r.kind.Value().typ == d.Type && number.mayBe(other) {
					claims = append(claims, claim{i, s, number.series == other.series, r.amount == d.Amount.Abs()})
				}
			}
		}
	}
	// A record that stands is a better match than one that was cancelled.
	slices.SortStableFunc(claims, func(a, b claim) int { return u.cancelled(a.record) - u.cancelled(b.record) })

	u.grant(claims, func(c claim) bool { return c.sameSeries && c.sameAmount })
	u.grant(claims, func(c claim) bool { return c.sameSeries })
	u.grant(claims, func(c claim) bool { return c.sameAmount })
	u.grant(claims, func(claim) bool { return true })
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
		switch r := &u.stored[c.record]; {
		case !u.isUnmatched(c.row):
		case claimants[c.record] == 1:
			u.pair(c.row, c.record)
		default:
			r.claimed = true
			u.Rows[c.row].ReceivableID, u.Rows[c.row].Account = r.id, u.items[c.row].buyer.owned(r.accountID)
			u.end(c.row, Conflict, contestedRecord.with(r.legalNumber))
		}
	}
}

// params is the receivable that a row asks for.
func (u *upload) params(i int) maxpay.ReceivableParams {
	d := u.Rows[i].Document
	p := maxpay.ReceivableParams{
		ExternalID: d.ExternalID, Type: d.Type, Amount: d.Amount.Abs(), LegalNumber: d.LegalNumber,
		ParentID: u.items[i].parentID, Description: d.Description, IssueDate: d.IssueDate, DueDate: d.DueDate,
		InvoiceData: maxpay.InvoiceData{AuthCode: d.AuthCode},
	}
	if account := u.Rows[i].Account; account != nil {
		p.AccountID = account.ID
	}
	return p
}

// compare ends a row whose document is the stored record s: with outcome if they agree.
func (u *upload) compare(i int, s *stored, outcome Outcome) {
	row, d := &u.Rows[i], u.Rows[i].Document
	row.ReceivableID = s.id
	if account := u.items[i].buyer.owned(s.accountID); account != nil {
		row.Account = account
	}
	p, r := u.params(i), s.receivable()
	p.LegalNumber = "" // it has been matched, in whatever spelling
	if d.Type.Sign() > 0 || d.ParentLegalNumber == "" {
		p.ParentID = s.parentID // what a rule chooses may change from night to night
	}

	switch diffs := p.Compare(&r); {
	case len(diffs) > 0:
		u.end(i, Conflict, conflictReason(s.id, diffs))
	case !d.DueDate.IsZero() && d.DueDate != s.dueDate:
		u.end(i, outcome, otherDueDate.with(s.dueDate, d.DueDate))
	default:
		u.end(i, outcome, nil)
	}
}
