package bulk

import (
	"context"

	maxpay "github.com/maxpaygo/maxpay-go"
)

// familyKey is the account or, while there is none, the buyer.
type familyKey struct {
	accountID int64
	buyer     *buyer
}

func (u *upload) familyOf(i int) familyKey {
	account, b := u.Rows[i].Account, u.items[i].buyer
	if account == nil && b != nil {
		account = b.account
	}
	if account != nil {
		return familyKey{accountID: account.ID}
	}
	return familyKey{buyer: b}
}

// sendNotes finds each note's parent, now that the invoices are stored, and sends it.
func (u *upload) sendNotes(ctx context.Context) {
	families := u.families()

	// A parent may be older than what the plan listed.
	var deeper []int64
	for i, d := range u.open() {
		key := u.familyOf(i)
		if _, certain := families[key].named(d); !u.snap.wholeHistory && key.accountID != 0 && (d.ParentLegalNumber == "" || !certain) {
			deeper = append(deeper, key.accountID)
		}
	}
	u.snap.noteIncomplete(u.listAccounts(ctx, maxpay.ReceivableFilter{}, deeper, func(r *maxpay.Receivable) bool {
		u.snap.add(r)
		return true
	}))
	if ctx.Err() != nil {
		return
	}
	if len(deeper) > 0 {
		u.match() // another run may have stored a note since the plan
		families = u.families()
	}

	var ready []int
	for _, byRule := range []bool{false, true} { // a rule chooses among what the named notes leave
		for i, d := range u.open() {
			if key := u.familyOf(i); byRule != (d.ParentLegalNumber == "") {
				continue
			} else if u.snap.incomplete[key.accountID] {
				u.end(i, NotAttempted, unprovenAbsence)
			} else if u.place(i, families[key]) {
				ready = append(ready, i)
				continue
			}
			u.progress.advance(1)
		}
	}
	u.send(ctx, ready)
}

// place gives a note its parent and reports true, or ends its row.
func (u *upload) place(i int, f *family) bool {
	d, it := u.Rows[i].Document, &u.items[i]
	p, obstacle := u.chooseParent(f, d)
	if p != nil {
		it.parentID = p.id
	}
	switch {
	case it.match != nil:
		u.compare(i, it.match, Unchanged)
	case p == nil:
		u.end(i, Rejected, obstacle)
	case p.faulty:
		u.end(i, Rejected, rejectedParent.with(p.legalNumber, lineOf(u.Rows, p.row)))
	case p.closed():
		u.end(i, Rejected, closedParent.with(p.legalNumber))
	case p.id == 0 && u.Rows[p.row].Outcome != Created: // in a dry run a created one has no id
		u.end(i, NotAttempted, pendingParent.with(p.legalNumber))
	default:
		p.left -= d.Amount.Abs().Cents()
		return true
	}
	return false
}

// families gathers the possible parents of the notes that are still open.
func (u *upload) families() map[familyKey]*family {
	families := map[familyKey]*family{}
	for i := range u.open() {
		if key := u.familyOf(i); families[key] == nil {
			families[key] = newFamily()
		}
	}
	for i, row := range u.Rows {
		if d, f := row.Document, families[u.familyOf(i)]; f != nil && d.Type.Sign() > 0 && row.Outcome != Skipped {
			f.add(&parent{
				id: row.ReceivableID, row: i, legalNumber: d.LegalNumber, typ: d.Type, issueDate: d.IssueDate,
				left: d.Amount.Cents(), faulty: row.Outcome == Conflict || row.Outcome == Rejected,
			})
		}
	}
	for _, s := range u.snap.records {
		if f := families[familyKey{accountID: s.accountID}]; f != nil {
			f.addStored(s)
		}
	}
	return families
}

func (u *upload) chooseParent(f *family, note *Document) (*parent, *Reason) {
	if note.ParentLegalNumber == "" {
		return f.byRule(u.opts.CreditNoteParent, note), noInvoiceForRule
	}
	switch named, _ := f.named(note); {
	case len(named) == 1 || (len(named) > 1 && named[0].unstored()):
		return named[0], nil
	case len(named) > 1:
		return nil, ambiguousParent.with(note.ParentLegalNumber, named[0].legalNumber, named[1].legalNumber)
	}
	if i, ok := u.byLegalNumber[note.ParentLegalNumber]; ok && u.Rows[i].Outcome == Rejected {
		return nil, rejectedParent.with(note.ParentLegalNumber, lineOf(u.Rows, i))
	}
	return nil, missingParent.with(note.ParentLegalNumber)
}
