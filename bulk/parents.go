package bulk

import (
	"cmp"
	"slices"
	"sort"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/docnum"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
	"github.com/maxpaygo/maxpay-go/internal/samedoc"
)

// parent is an invoice or debit note that a note may reduce. It is a row, a stored record, or both.
type parent struct {
	step        *step
	record      *record
	legalNumber string
	typ         maxpay.ReceivableType
	issueDate   maxpay.Date
	// balance is its amount in centavos, less the notes that the plan puts under it.
	balance int64
}

func (p *parent) hasStatus(statuses ...maxpay.ReceivableStatus) bool {
	return p.record != nil && slices.Contains(statuses, p.record.status)
}

// isClosed reports whether the server takes no note under it.
func (p *parent) isClosed() bool {
	return p.hasStatus(maxpay.ReceivableDisabled, maxpay.ReceivableSettled)
}

func (p *parent) needsPerson() bool { return p.step != nil && p.step.needsPerson() }

// canBeStored reports whether it is stored, or nothing is known to be wrong with its row.
func (p *parent) canBeStored() bool { return p.record != nil || !p.needsPerson() }

// serial is the part of a fiscal number that all of its spellings share.
type serial struct {
	pointOfSale uint32
	number      uint64
}

func serialOf(n docnum.Number) serial { return serial{n.PointOfSale, n.Serial} }

// parentSet is the possible parents on one account.
type parentSet struct {
	byID     map[int64]*parent
	byNumber map[string]*parent
	bySerial map[serial][]*parent
	// invoices are those that a rule may choose.
	invoices []*parent
	// credited is the centavos of the stored notes, by their parent's id.
	credited map[int64]int64
}

func newParentSet() *parentSet {
	return &parentSet{byID: map[int64]*parent{}, byNumber: map[string]*parent{}, bySerial: map[serial][]*parent{}, credited: map[int64]int64{}}
}

func (set *parentSet) addRow(st *step) {
	d := st.Document
	set.add(&parent{step: st, record: st.record, legalNumber: d.LegalNumber, typ: d.Type, issueDate: d.IssueDate, balance: d.Amount.Cents()})
}

// addRecord is called after every addRow, so that a row and its record are one parent.
func (set *parentSet) addRecord(r *record) {
	switch {
	case set.byID[r.id] != nil:
		set.byNumber[r.legalNumber] = set.byID[r.id]
	case r.typ.Sign() > 0:
		set.add(&parent{record: r, legalNumber: r.legalNumber, typ: r.typ, issueDate: r.issueDate, balance: r.amount.Cents()})
	case !r.disabled():
		set.credited[r.parentID] += r.amount.Cents()
	}
}

func (set *parentSet) add(p *parent) {
	if p.record != nil {
		set.byID[p.record.id] = p
	}
	set.byNumber[p.legalNumber] = p
	if number, isFiscal := samedoc.ReadNumber(p.legalNumber, string(p.typ)); isFiscal {
		set.bySerial[serialOf(number)] = append(set.bySerial[serialOf(number)], p)
	}
	if p.typ == maxpay.Invoice && p.canBeStored() {
		set.invoices = append(set.invoices, p)
	}
}

func (set *parentSet) sortInvoices() {
	slices.SortFunc(set.invoices, func(a, b *parent) int {
		return cmp.Or(a.issueDate.Cmp(b.issueDate), cmp.Compare(a.legalNumber, b.legalNumber))
	})
}

// parentChoice is a note's parent, or the obstacle to choosing one.
type parentChoice struct {
	parent   *parent
	obstacle *Reason
	// notFound says that nothing has the name that the note gives.
	notFound bool
	// certain says that no record outside the set could be a better choice.
	certain bool
}

func (set *parentSet) choose(note *Document, rule ParentRule) parentChoice {
	name := note.ParentLegalNumber
	if name == "" {
		return parentChoice{parent: set.chooseByRule(note, rule), obstacle: noInvoiceForRule}
	}
	best, certain := set.findByName(note)
	switch {
	case len(best) == 0:
		return parentChoice{obstacle: outcome.Fill(missingParent, name), notFound: true}
	case len(best) > 1 && best[0].canBeStored():
		return parentChoice{obstacle: outcome.Fill(ambiguousParent, name, best[0].legalNumber, best[1].legalNumber), certain: certain}
	}
	return parentChoice{parent: best[0], certain: certain && best[0].canBeStored()}
}

// chooseByRule returns nil if no invoice is unpaid, early enough and large enough.
func (set *parentSet) chooseByRule(note *Document, rule ParentRule) *parent {
	invoices := set.invoices
	if !note.IssueDate.IsZero() {
		firstLater := sort.Search(len(invoices), func(i int) bool { return invoices[i].issueDate.Cmp(note.IssueDate) > 0 })
		invoices = invoices[:firstLater]
	}
	inOrder := slices.All(invoices)
	if rule == LatestInvoice {
		inOrder = slices.Backward(invoices)
	}
	for _, p := range inOrder {
		owed := p.balance
		if p.record != nil {
			owed -= set.credited[p.record.id]
		}
		if owed >= note.Amount.Abs().Cents() && !p.isClosed() && !p.hasStatus(maxpay.ReceivablePaid) {
			return p
		}
	}
	return nil
}

// findByName returns the parents that fit a note's ParentLegalNumber best, and whether none could fit better.
func (set *parentSet) findByName(note *Document) (best []*parent, certain bool) {
	name := readParentName(note)
	bestFit := noFit
	for _, p := range set.bySerial[serialOf(name.number)] {
		switch fit := name.fit(p); {
		case fit > bestFit:
			best, bestFit = []*parent{p}, fit
		case fit == bestFit && fit != noFit:
			best = append(best, p)
		}
	}
	if p := set.byNumber[name.text]; best == nil && p != nil {
		return []*parent{p}, !name.isFiscal
	}
	// A rejected row holds its place against worse fits, and yields it to its own stored record.
	best = prefer(best, (*parent).canBeStored)
	best = prefer(best, func(p *parent) bool { return !p.hasStatus(maxpay.ReceivableDisabled) })
	return best, bestFit == fitsWell
}

// prefer returns the parents that pass a test, or all of them if none does.
func prefer(parents []*parent, test func(*parent) bool) []*parent {
	if passing := filter(parents, test); len(passing) > 0 {
		return passing
	}
	return parents
}
