package bulk

import (
	"cmp"
	"context"
	"slices"
	"sort"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/docnum"
)

// parent is an invoice or debt that a note may reduce: a row, a stored record, or both.
type parent struct {
	id          int64 // 0 if it is not stored
	row         int   // -1 if it is not among the documents
	legalNumber string
	typ         maxpay.ReceivableType
	amount      maxpay.Amount
	issueDate   maxpay.Date
	closed      bool
}

// family is the possible parents on one account.
type family struct {
	ids      map[int64]*parent
	byNumber map[string]*parent
	bySerial map[serial][]*parent
	invoices []*parent // those that a rule may choose, by date once sorted
	sorted   bool
}

// familyKey is the account or, while there is none, the buyer.
type familyKey struct {
	accountID int64
	buyer     *buyer
}

func (u *upload) familyOf(i int) familyKey {
	if a := u.Rows[i].Account; a != nil {
		return familyKey{accountID: a.ID}
	}
	return familyKey{buyer: u.items[i].buyer}
}

func (f *family) add(p *parent) {
	if p.id != 0 {
		f.ids[p.id] = p
	}
	f.byNumber[p.legalNumber] = p
	if number, ok := readFiscal(p.legalNumber, p.typ); ok {
		f.bySerial[number.serial] = append(f.bySerial[number.serial], p)
	}
	if p.typ == maxpay.Invoice {
		f.invoices, f.sorted = append(f.invoices, p), false
	}
}

func (f *family) addStored(s *stored) {
	k := s.kind.Value()
	closed := k.status == maxpay.ReceivableDisabled || k.status == maxpay.ReceivableSettled
	if known := f.ids[s.id]; known != nil {
		known.closed = closed
		f.byNumber[s.legalNumber] = known
	} else if k.typ.Sign() > 0 {
		f.add(&parent{s.id, -1, s.legalNumber, k.typ, s.amount, s.issueDate, closed})
	}
}

// sendNotes finds each note's parent, now that the invoices are stored, and sends it.
func (u *upload) sendNotes(ctx context.Context) {
	families := u.families()

	// A parent may be older than what the plan listed.
	var deeper []int64
	for i, d := range u.open() {
		key := u.familyOf(i)
		if !u.since.IsZero() && key.accountID != 0 && (d.ParentLegalNumber == "" || len(families[key].named(d)) == 0) {
			deeper = append(deeper, key.accountID)
		}
	}
	unproven := u.listAccounts(ctx, time.Time{}, deeper, func(r *maxpay.Receivable) {
		s := keep(r)
		families[familyKey{accountID: s.accountID}].addStored(&s)
	})
	if ctx.Err() != nil {
		return
	}

	var ready []int
	for i, d := range u.open() {
		key, it := u.familyOf(i), &u.items[i]
		p, obstacle := u.chooseParent(families[key], d)
		if p != nil {
			it.parentID = p.id
		}
		switch {
		case unproven[key.accountID]:
			u.end(i, NotAttempted, unprovenAbsence)
		case it.match != 0:
			u.compare(i, &u.stored[it.match-1], Unchanged)
		case p == nil:
			u.end(i, Rejected, obstacle)
		case p.closed:
			u.end(i, Rejected, closedParent.with(p.legalNumber))
		case p.id != 0 || u.Rows[p.row].Outcome == Created: // in a dry run it has no id
			ready = append(ready, i)
			continue
		case u.Rows[p.row].Outcome == Unknown || u.Rows[p.row].Outcome == NotAttempted:
			u.end(i, NotAttempted, pendingParent.with(p.legalNumber))
		default:
			u.end(i, Rejected, rejectedParent.with(p.legalNumber, u.lineOf(p.row)))
		}
		u.advance(1)
	}
	u.send(ctx, ready)
}

// families gathers the possible parents of the notes that are still open.
func (u *upload) families() map[familyKey]*family {
	families := map[familyKey]*family{}
	for i := range u.open() {
		if key := u.familyOf(i); families[key] == nil {
			families[key] = &family{ids: map[int64]*parent{}, byNumber: map[string]*parent{}, bySerial: map[serial][]*parent{}}
		}
	}
	for i := range u.Rows {
		row, d := &u.Rows[i], u.Rows[i].Document
		f := families[u.familyOf(i)]
		if f == nil || u.items[i].buyer == nil || d.Type.Sign() < 0 {
			continue
		}
		p := &parent{row: i, legalNumber: d.LegalNumber, typ: d.Type, amount: d.Amount, issueDate: d.IssueDate}
		if row.Outcome != Conflict { // a note does not go under a record that a person has to look at
			p.id = row.ReceivableID
		} else if row.ReceivableID != 0 {
			f.ids[row.ReceivableID] = p
		}
		f.add(p)
	}
	for s := range u.stored {
		if f := families[familyKey{accountID: u.stored[s].accountID}]; f != nil {
			f.addStored(&u.stored[s])
		}
	}
	return families
}

func (u *upload) chooseParent(f *family, note *Document) (*parent, *Reason) {
	if note.ParentLegalNumber == "" {
		return f.byRule(u.opts.CreditNoteParent, note), noInvoiceForRule
	}
	switch named := f.named(note); len(named) {
	case 0:
		if i, ok := u.byLegalNumber[note.ParentLegalNumber]; ok && u.Rows[i].Outcome == Rejected {
			return nil, rejectedParent.with(note.ParentLegalNumber, u.lineOf(int(i)))
		}
		return nil, missingParent.with(note.ParentLegalNumber)
	case 1:
		return named[0], nil
	default:
		return nil, ambiguousParent.with(note.ParentLegalNumber, named[0].legalNumber, named[1].legalNumber)
	}
}

// named returns the documents that a note's ParentLegalNumber fits best. Named
// with no type it is an invoice, and with no letter, most likely of the note's own.
func (f *family) named(note *Document) []*parent {
	name := note.ParentLegalNumber
	if p := f.byNumber[name]; p != nil {
		return []*parent{p}
	}
	wanted, ok := readFiscal(name, maxpay.Invoice)
	if !ok {
		return nil
	}
	own, _ := docnum.Parse(note.LegalNumber)
	var fitting, best []*parent
	for _, p := range f.bySerial[wanted.serial] {
		if number, _ := readFiscal(p.legalNumber, p.typ); wanted.mayBe(number) {
			if fitting = append(fitting, p); number.series == cmp.Or(wanted.series, own.Series) {
				best = append(best, p)
			}
		}
	}
	if len(best) > 0 {
		return best
	}
	return fitting
}

func (f *family) byRule(rule ParentRule, note *Document) *parent {
	if !f.sorted {
		slices.SortFunc(f.invoices, func(a, b *parent) int {
			return cmp.Or(a.issueDate.Cmp(b.issueDate), cmp.Compare(a.legalNumber, b.legalNumber))
		})
		f.sorted = true
	}
	earlier := f.invoices
	if !note.IssueDate.IsZero() {
		earlier = earlier[:sort.Search(len(earlier), func(i int) bool { return earlier[i].issueDate.Cmp(note.IssueDate) > 0 })]
	}
	order := slices.All(earlier)
	if rule == LatestInvoice {
		order = slices.Backward(earlier)
	}
	for _, p := range order {
		if !p.closed && p.amount.Cmp(note.Amount.Abs()) >= 0 {
			return p
		}
	}
	return nil
}
