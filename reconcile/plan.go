package reconcile

import (
	"slices"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

// uploadWait is how long an invoice may take to be uploaded after its deposit.
const uploadWait = 3 * 24 * time.Hour

// planner adds to a ledger the entries that the rules call for.
type planner struct {
	*ledger
	unusedCertificates map[*party][]Certificate
}

// applyReversals takes back the entries of the deposits that the bank reversed.
func (l *ledger) applyReversals() {
	for _, d := range l.deposits {
		if d.reversal == nil {
			continue
		}
		if len(d.entries) == 0 && !l.isLeftOut(d) {
			l.recordPaidBeforeReversal(d)
		}
		l.takeBack(d, RuleReversed)
	}
}

// recordPaidBeforeReversal records what a run would have, had it come before the reversal: the
// documents that someone else set to PAID for the deposit. They are then opened again with it.
func (l *ledger) recordPaidBeforeReversal(d *deposit) {
	paid := xslices.Filter(l.paidSince(d), func(doc *document) bool { return l.paidAt(doc).Before(*d.reversal) })
	if documents := matchDocuments(paid, d.cents, d); len(documents) > 0 {
		l.record(Entry{Rule: RuleExact, Customer: d.party.Customer, Deposits: []DepositPart{d.part(d.cents)}, Documents: wholeParts(documents)})
	}
}

// paidSince returns the candidates that someone else set to PAID after a deposit was made.
func (l *ledger) paidSince(d *deposit) []*document {
	return xslices.Filter(l.candidates(d.party), func(doc *document) bool { return doc.paidElsewhere && !l.paidAt(doc).Before(d.time) })
}

// applyRules places what it can of the parties' deposits. certificates are by CUIT.
func (l *ledger) applyRules(parties []*party, certificates map[string][]Certificate) {
	p := &planner{ledger: l, unusedCertificates: map[*party][]Certificate{}}
	for _, party := range parties {
		if party.isStranger {
			continue
		}
		if l.isInPesos() {
			p.unusedCertificates[party] = xslices.Filter(certificates[party.TaxID], func(c Certificate) bool { return !l.accountsFor(party, c) })
		}
		p.planParty(party)
	}
}

// planParty goes round until nothing changes, since each entry can make another deposit clear.
func (p *planner) planParty(party *party) {
	triedAt := map[*deposit]int{}
	for {
		before := party.changes
		p.closePartPaid(party)
		// Every text is read first, so that no deposit takes by its amount an invoice that another names.
		for _, d := range p.waiting(party) {
			p.applyText(d)
		}
		p.closePartPaid(party)
		for _, d := range p.waiting(party) {
			changes, tried := triedAt[d]
			if d.hold == "" && d.unapplied() > 0 && (!tried || changes != party.changes) {
				triedAt[d] = party.changes
				p.applyAmount(d)
			}
		}
		if party.changes == before {
			p.applyWholeBalance(party)
		}
		if party.changes == before {
			return
		}
	}
}

// waiting returns the party's deposits that have money for the rules to place.
func (l *ledger) waiting(party *party) []*deposit {
	return xslices.Filter(party.deposits, func(d *deposit) bool {
		return d.unapplied() > 0 && !l.isLeftOut(d) && !d.waitsForPerson()
	})
}

// candidates returns the party's documents that can explain a deposit. One that someone
// else set to PAID can, unless that was before [Config.Since]: its deposit is left out.
func (l *ledger) candidates(party *party) []*document {
	return withoutSpentNotes(xslices.Filter(party.documents, func(d *document) bool { return d.unexplained() > 0 && !d.isLeftOut }))
}

// spentNotes returns the notes that someone else set to PAID, if they would be taken from open
// invoices. Such a note was used already, so it goes only with its own invoice or with others that are PAID.
func spentNotes(documents []*document) []*document {
	paid := xslices.Filter(documents, func(d *document) bool { return d.paidElsewhere })
	if !slices.ContainsFunc(paid, (*document).isNote) {
		return nil
	}
	isOpen := map[int64]bool{}
	for _, d := range documents {
		isOpen[d.ID] = !d.paidElsewhere
	}
	paid = xslices.Filter(paid, func(d *document) bool { return !d.isNote() || !isOpen[d.ParentID] })
	if netUnexplained(paid) >= 0 {
		return nil
	}
	return xslices.Filter(paid, (*document).isNote)
}

func withoutSpentNotes(documents []*document) []*document {
	return without(documents, spentNotes(documents))
}

func without(documents, unwanted []*document) []*document {
	if len(unwanted) == 0 {
		return documents
	}
	return xslices.Filter(documents, func(d *document) bool { return !slices.Contains(unwanted, d) })
}

// payment is money and certificates that close documents in full.
type payment struct {
	rule         Rule
	deposits     []*deposit
	certificates []Certificate
	documents    []*document
}

func (pay payment) cents() int64 {
	cents := sumCertificates(pay.certificates)
	for _, d := range pay.deposits {
		cents += d.unapplied()
	}
	return cents
}

// close records a payment. All its money is used, and what it differs by is rounding.
func (p *planner) close(pay payment) {
	entry := Entry{Rule: pay.rule, Difference: amountOf(pay.cents() - netUnexplained(pay.documents))}
	entry.Deposits = xslices.Map(pay.deposits, func(d *deposit) DepositPart { return d.part(d.unapplied()) })
	p.recordClosing(entry, pay.documents, pay.certificates)
}

// recordClosing completes an entry with documents that it closes and certificates that it uses up.
func (p *planner) recordClosing(entry Entry, documents []*document, certificates []Certificate) {
	party := documents[0].party
	entry.Customer = party.Customer
	entry.Documents = append(entry.Documents, wholeParts(documents)...)
	for _, c := range certificates {
		entry.Deductions = append(entry.Deductions, Deduction{
			Type: maxpay.Retention, LegalNumber: c.LegalNumber(), ParentID: retentionParent(documents).ID,
			Date: c.Date, Amount: c.Amount, Certificate: c.Number,
		})
	}
	p.unusedCertificates[party] = xslices.Filter(p.unusedCertificates[party], func(c Certificate) bool { return !slices.Contains(certificates, c) })
	p.record(entry)
}

func wholeParts(documents []*document) []DocumentPart {
	return xslices.Map(documents, func(d *document) DocumentPart { return d.part(d.unexplained()) })
}

// closePartPaid closes the invoices whose remainder has since been explained, by
// their own notes or by certificates. The entry goes with the last deposit, and falls with it.
func (p *planner) closePartPaid(party *party) {
	for _, invoice := range party.documents {
		if invoice.isNote() || invoice.used == 0 || invoice.unexplained() <= 0 {
			continue
		}
		entries := p.inForce(invoice.entries)
		lastParts := entries[len(entries)-1].Deposits
		last := p.depositByID[lastParts[len(lastParts)-1].ID]
		entry := Entry{Deposits: []DepositPart{last.part(0)}}
		notes := stillOpen(invoice.notes)

		if sumUnexplained(notes) >= invoice.unexplained() {
			entry.Rule, entry.Documents = RuleOwnNotes, partsUpTo(notes, invoice.unexplained())
			p.recordClosing(entry, []*document{invoice}, nil)
			continue
		}
		for _, certificates := range p.certificateSets(last) {
			documents := []*document{invoice}
			if sumCertificates(certificates) != invoice.unexplained() {
				documents = append(documents, notes...)
			}
			if sumCertificates(certificates) == netUnexplained(documents) {
				entry.Rule = RuleWithholding
				p.recordClosing(entry, documents, certificates)
				break
			}
		}
	}
}

// partsUpTo takes so many centavos from documents, in order.
func partsUpTo(documents []*document, cents int64) []DocumentPart {
	var parts []DocumentPart
	for _, d := range documents {
		if taken := min(cents, d.unexplained()); taken > 0 {
			parts = append(parts, d.part(taken))
			cents -= taken
		}
	}
	return parts
}

// applyWholeBalance closes everything, if money that has waited for its invoice covers it.
func (p *planner) applyWholeBalance(party *party) {
	documents := p.candidates(party)
	balance := netUnexplained(documents)
	deposits := xslices.Filter(p.waiting(party), func(d *deposit) bool { return p.hasWaited(d.time) })
	// A new note may be what brought the balance within reach.
	newNotes := xslices.Filter(documents, func(d *document) bool { return d.isNote() && !p.hasWaited(d.CreationDate) })
	money := payment{deposits: deposits}.cents()
	if balance <= 0 || money < balance+sumUnexplained(newNotes) {
		return
	}
	entry := Entry{Rule: RuleBalance}
	for _, d := range deposits {
		if taken := min(balance, d.unapplied()); taken > 0 {
			entry.Deposits = append(entry.Deposits, d.part(taken))
			balance -= taken
		}
	}
	p.recordClosing(entry, documents, nil)
}

func (l *ledger) hasWaited(since time.Time) bool { return l.now.Sub(since) >= uploadWait }
