package reconcile

import (
	"slices"

	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

const (
	// roundingCents is the most that a payment may differ by.
	roundingCents = 100
	// mostInstalments is how many earlier deposits are tried with a new one.
	mostInstalments = 5
	// Above manyDocuments, instalments and certificates are tried only against one
	// invoice or the whole balance. Each try would be slow, and would fit by chance.
	manyDocuments = 100
	// If more than mostNeighbours amounts lie within neighbourhoodCents of a deposit,
	// being within a peso of one of them is no evidence.
	mostNeighbours     = 20
	neighbourhoodCents = 500_00
)

// applyAmount tries the rules that go by a deposit's amount.
func (p *planner) applyAmount(d *deposit) {
	pay, found := p.explainByLaterPaid(d)
	if !found {
		pay, found = p.explainAmong(d, p.candidates(d.party))
	}
	if found {
		p.close(pay)
	}
}

// explainByLaterPaid tries only what someone else set to PAID after the deposit was made. They may
// have been applying it, by hand or with other books, and then it must not pay an open invoice too.
func (p *planner) explainByLaterPaid(d *deposit) (payment, bool) {
	return p.explainAmong(d, p.paidSince(d))
}

func (p *planner) explainAmong(d *deposit, all []*document) (payment, bool) {
	issued := withoutSpentNotes(xslices.Filter(all, func(doc *document) bool { return doc.date.Cmp(d.date) <= 0 }))
	pay, found := p.explain(d, issued)
	if !found && len(issued) < len(all) {
		pay, found = explainAdvance(d, all)
	}
	pay.documents = preferPaidElsewhere(pay.documents, issued)
	return pay, found
}

func (p *planner) explain(d *deposit, documents []*document) (payment, bool) {
	if len(documents) == 0 {
		return payment{}, false
	}
	alone := payment{rule: RuleExact, deposits: []*deposit{d}}
	alone.documents = matchDocuments(documents, d.unapplied(), d)
	if len(alone.documents) > 0 {
		return alone, true
	}
	if pay, found := p.explainWithAdditions(d, documents); found {
		return pay, true
	}
	alone.documents = p.nearlyEqual(d.unapplied(), documents)
	if netUnexplained(alone.documents) != d.unapplied() {
		alone.rule = RuleRounding
	}
	return alone, len(alone.documents) > 0
}

// explainAdvance takes a deposit as paid ahead of one invoice. Sums are not tried:
// as invoices keep coming, some sum of them would fit any old deposit in the end.
func explainAdvance(d *deposit, documents []*document) (payment, bool) {
	invoice := oldestInvoiceOf(documents, d.unapplied())
	if invoice == nil || invoice.date.Cmp(d.date) <= 0 {
		return payment{}, false
	}
	return payment{rule: RuleExact, deposits: []*deposit{d}, documents: []*document{invoice}}, true
}

// explainWithAdditions adds earlier deposits and certificates. If two ways of doing so pay different documents, neither is taken.
func (p *planner) explainWithAdditions(d *deposit, documents []*document) (payment, bool) {
	var fitting []payment
	for _, pay := range p.additions(d) {
		if len(documents) <= manyDocuments {
			pay.documents = matchDocuments(documents, pay.cents(), d)
		} else if invoice := oldestInvoiceOf(documents, pay.cents()); invoice != nil {
			pay.documents = []*document{invoice}
		} else if netUnexplained(documents) == pay.cents() {
			pay.documents = documents
		}
		if len(pay.documents) > 0 {
			fitting = append(fitting, pay)
		}
	}
	if len(fitting) == 0 {
		return payment{}, false
	}
	// A wider payment that takes in the first one's documents only adds other deposits' business.
	first := fitting[0]
	contradicts := func(other payment) bool { return !hasAll(other.documents, first.documents) }
	return first, !slices.ContainsFunc(fitting[1:], contradicts)
}

// additions returns the payments that a deposit may be the last part of, simplest first.
func (p *planner) additions(d *deposit) []payment {
	waiting := xslices.Filter(p.waiting(d.party), func(other *deposit) bool { return other.hold == "" })
	earlier := waiting[:slices.Index(waiting, d)]
	recent := earlier[max(len(earlier)-mostInstalments, 0):]

	var instalments [][]*deposit
	for _, other := range slices.Backward(recent) {
		instalments = append(instalments, []*deposit{other, d})
	}
	for count := 2; count <= len(recent); count++ {
		instalments = append(instalments, append(slices.Clone(recent[len(recent)-count:]), d))
	}
	if len(earlier) > len(recent) {
		instalments = append(instalments, append(slices.Clone(earlier), d))
	}

	payments := p.withCertificates([]*deposit{d})
	for _, deposits := range instalments {
		payments = append(payments, payment{rule: RuleInstalments, deposits: deposits})
	}
	if len(instalments) > 0 {
		payments = append(payments, p.withCertificates(instalments[0])...)
	}
	return payments
}

// withCertificates returns a payment for each set of certificates that may have come with the last deposit.
func (p *planner) withCertificates(deposits []*deposit) []payment {
	return xslices.Map(p.certificateSets(deposits[len(deposits)-1]), func(certificates []Certificate) payment {
		return payment{rule: RuleWithholding, deposits: deposits, certificates: certificates}
	})
}

// nearlyEqual returns the whole balance or the one invoice that is within a peso of an amount.
func (p *planner) nearlyEqual(cents int64, documents []*document) []*document {
	if netUnexplained(documents) == cents {
		return documents
	}
	if oldestInvoiceOf(documents, cents) != nil {
		return nil // it fits exactly, and Match has found that in doubt
	}
	var near []*document
	neighbours := map[int64]bool{}
	for _, doc := range documents {
		open := doc.unexplained()
		if doc.isNote() || neighbours[open] || max(open-cents, cents-open) > neighbourhoodCents {
			continue
		}
		neighbours[open] = true
		if p.isRounding(cents, open) {
			near = append(near, doc)
		}
	}
	if len(near) == 1 && len(neighbours) <= mostNeighbours {
		return near
	}
	owed := xslices.Filter(documents, func(doc *document) bool { return !doc.paidElsewhere })
	for _, balance := range [][]*document{documents, owed} {
		if len(near) == 0 && p.isRounding(cents, netUnexplained(balance)) {
			return balance
		}
	}
	return nil
}

// isRounding is false for a deposit of a peso or less, which is sent to test an account.
func (l *ledger) isRounding(paid, owed int64) bool {
	return l.isInPesos() && paid > roundingCents && owed > 0 && max(paid-owed, owed-paid) <= roundingCents
}

func oldestInvoiceOf(documents []*document, cents int64) *document {
	for _, d := range documents {
		if !d.isNote() && d.unexplained() == cents {
			return d
		}
	}
	return nil
}

// preferPaidElsewhere swaps each document for one of the same amount that someone
// else set to PAID. They saw a payment, and it must not pay the neighbour too.
func preferPaidElsewhere(chosen, candidates []*document) []*document {
	spare := map[int64][]*document{}
	for _, d := range candidates {
		if d.paidElsewhere && !slices.Contains(chosen, d) {
			cents := d.sign() * d.unexplained()
			spare[cents] = append(spare[cents], d)
		}
	}
	swapped := slices.Clone(chosen)
	for i, d := range slices.Backward(chosen) {
		cents := d.sign() * d.unexplained()
		if !d.paidElsewhere && len(spare[cents]) > 0 {
			swapped[i], spare[cents] = spare[cents][0], spare[cents][1:]
		}
	}
	if len(spentNotes(swapped)) == 0 {
		return swapped
	}
	if invoices := xslices.Filter(candidates, isInvoice); len(invoices) < len(candidates) {
		return preferPaidElsewhere(chosen, invoices)
	}
	return chosen
}

// matchDocuments is [Match] on documents, for an amount paid on a deposit's day.
func matchDocuments(documents []*document, cents int64, d *deposit) []*document {
	match := func(documents []*document) []*document {
		decision := Match(itemsOf(documents), Deposit{Amount: amountOf(cents), Date: d.date})
		return documentsWithIDs(documents, decision.Closed)
	}
	matched := match(documents)
	if len(spentNotes(matched)) == 0 {
		return matched
	}
	return match(xslices.Filter(documents, func(doc *document) bool { return !doc.isNote() || !doc.paidElsewhere }))
}

func itemsOf(documents []*document) []Item {
	return xslices.Map(documents, func(d *document) Item {
		return Item{ID: d.ID, Amount: amountOf(d.sign() * d.unexplained()), IssueDate: d.date}
	})
}

func documentsWithIDs(documents []*document, ids []int64) []*document {
	wanted := make(map[int64]bool, len(ids))
	for _, id := range ids {
		wanted[id] = true
	}
	return xslices.Filter(documents, func(d *document) bool { return wanted[d.ID] })
}
