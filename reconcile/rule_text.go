package reconcile

import (
	"slices"

	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

// mostNotesTried is how many open notes are combined to explain why a named invoice was paid short.
const mostNotesTried = 10

// applyText applies a deposit to the documents that its text names. If they cannot
// take it, it holds the deposit, which must not pay a neighbour of the same amount.
func (p *planner) applyText(d *deposit) {
	d.hold, d.named = "", nil
	if d.used > 0 || !hasDigit(d.text) {
		return
	}
	if d.party.names == nil {
		d.party.names = newNameIndex(d.party.documents)
	}
	m := d.party.names.read(d.text)
	certain := resolveNames(m.clear, d.cents)
	withBare := resolveNames(slices.Concat(m.clear, m.bare), d.cents)

	if named := payable(withBare); p.mayHavePaidOthers(d, named) {
		d.hold, d.named = ReasonPaidElsewhere, named
		return
	}

	// Bare digits count only if the amount agrees.
	tries := [][]*document{payable(withBare), payable(certain)}
	if len(certain) == 0 {
		for _, meanings := range m.bare {
			tries = append(tries, payable(resolveNames([][]*document{meanings}, d.cents)))
		}
	}
	for _, named := range tries {
		if pay, found := p.explainNamed(d, named); found {
			p.close(pay)
			return
		}
	}

	named := payable(certain)
	invoices := xslices.Filter(named, isInvoice)
	owed := netUnexplained(named)
	isRepeat := func(doc *document) bool {
		return !doc.isNote() && doc.unexplained() <= 0 && doc.Amount.Cents() == d.cents
	}
	switch {
	case m.missing && !p.hasWaited(d.time):
		d.hold, d.named = ReasonNamesMissing, named
	case len(invoices) == 0:
		namesInvoice := slices.ContainsFunc(certain, isInvoice)
		if namesInvoice || slices.ContainsFunc(withBare, isRepeat) {
			d.hold = ReasonNamesClosed
		}
	case p.isRounding(d.cents, owed):
		p.close(payment{rule: RuleNamed, deposits: []*deposit{d}, documents: named})
	case owed <= 0:
		d.hold, d.named = ReasonNamesClosed, named
	case d.cents > owed:
		p.applySurplus(d, named)
	case len(invoices) == 1:
		p.applyPartPayment(d, invoices[0], named)
	default:
		d.hold, d.named = ReasonNamesTooMuch, named
	}
}

// mayHavePaidOthers reports whether a deposit names only open invoices, while someone else seems to have applied it to others.
func (p *planner) mayHavePaidOthers(d *deposit, named []*document) bool {
	invoices := xslices.Filter(named, isInvoice)
	if len(invoices) == 0 || slices.ContainsFunc(invoices, func(doc *document) bool { return doc.paidElsewhere }) {
		return false
	}
	_, found := p.explainByLaterPaid(d)
	return found
}

// resolveNames gives each name its one document. Where a name has several meanings,
// such as invoices A and B of one number, the amount decides or the name is dropped.
func resolveNames(names [][]*document, cents int64) []*document {
	var documents []*document
	for _, meanings := range names {
		meanings = slices.Compact(slices.SortedFunc(slices.Values(meanings), olderFirst))
		if len(meanings) > 1 {
			meanings = xslices.Filter(meanings, func(d *document) bool { return !d.isNote() && d.unexplained() == cents })
		}
		if len(meanings) == 1 && !slices.Contains(documents, meanings[0]) {
			documents = append(documents, meanings[0])
		}
	}
	return documents
}

// payable returns those of the named documents that a rule may use.
func payable(named []*document) []*document { return withoutSpentNotes(stillOpen(named)) }

func stillOpen(documents []*document) []*document {
	return xslices.Filter(documents, func(d *document) bool { return d.unexplained() > 0 })
}

// explainNamed makes a deposit close the named documents exactly, with the help of
// open notes or certificates if it is short.
func (p *planner) explainNamed(d *deposit, named []*document) (payment, bool) {
	owed := netUnexplained(named)
	if owed < d.cents {
		return payment{}, false
	}
	notes := xslices.Filter(p.candidates(d.party), func(doc *document) bool { return doc.isNote() && !slices.Contains(named, doc) })
	if !slices.ContainsFunc(named, func(doc *document) bool { return doc.paidElsewhere && !doc.isNote() }) {
		notes = without(notes, spentNotes(slices.Concat(named, notes)))
	}
	isOwn := func(note *document) bool { return slices.Contains(named, p.documentByID[note.ParentID]) }
	notes = slices.Concat(xslices.Filter(notes, isOwn), slices.DeleteFunc(slices.Clone(notes), isOwn))
	notes = notes[:min(len(notes), mostNotesTried)]

	alone := payment{rule: RuleNamed, deposits: []*deposit{d}}
	for _, pay := range append([]payment{alone}, p.withCertificates([]*deposit{d})...) {
		if deducted, found := notesAddingUpTo(notes, owed-pay.cents()); found {
			pay.documents = slices.Concat(named, deducted)
			return pay, len(spentNotes(pay.documents)) == 0
		}
	}
	return payment{}, false
}

// notesAddingUpTo prefers the notes that come first.
func notesAddingUpTo(notes []*document, cents int64) ([]*document, bool) {
	if cents <= 0 {
		return nil, cents == 0
	}
	for i, note := range notes {
		if rest, found := notesAddingUpTo(notes[i+1:], cents-note.unexplained()); found {
			return append([]*document{note}, rest...), true
		}
	}
	return nil, false
}

// applySurplus closes the named documents. A short text often names only one of those
// that were paid, so the rest of the money is left to the other rules.
func (p *planner) applySurplus(d *deposit, named []*document) {
	// The whole amount shows which notes went with it, which the rest alone may not.
	matched := matchDocuments(p.candidates(d.party), d.cents, d)
	if hasAll(matched, named) {
		p.close(payment{rule: RuleNamed, deposits: []*deposit{d}, documents: matched})
		return
	}
	p.recordClosing(Entry{Rule: RuleNamed, Deposits: []DepositPart{d.part(netUnexplained(named))}}, named, nil)
}

func (p *planner) applyPartPayment(d *deposit, invoice *document, named []*document) {
	notes := xslices.Filter(named, (*document).isNote)
	p.record(Entry{
		Rule: RulePartPayment, Customer: d.party.Customer, Deposits: []DepositPart{d.part(d.cents)},
		Documents: append([]DocumentPart{invoice.part(d.cents + sumUnexplained(notes))}, wholeParts(notes)...),
	})
}
