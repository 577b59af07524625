package reconcile

import (
	"slices"

	maxpay "github.com/maxpaygo/maxpay-go"
)

// write is a change with what it takes to send it.
type write struct {
	Change
	// note is what ActionCreateNote asks for, and created is what it got.
	note    maxpay.ReceivableParams
	created *maxpay.Receivable
}

// writes returns what brings the server into line with the ledger. It compares the
// two, so it finds what any earlier run stored and did not get to tell.
func (l *ledger) writes() []write {
	var writes []write
	add := func(action Action, id int64, legalNumber string, cause *Entry, note maxpay.ReceivableParams) {
		if !l.facts.hasSince(factRefused(action), id, cause) {
			writes = append(writes, write{Change: Change{l.account.ID, action, id, legalNumber, OutcomePlanned}, note: note})
		}
	}
	change := func(action Action, r *maxpay.Receivable, cause *Entry) {
		add(action, r.ID, r.LegalNumber, cause, maxpay.ReceivableParams{})
	}

	// Notes go first: a settlement may close a PAID invoice at any moment, and then it takes none.
	for _, entry := range l.entries {
		if entry.isUndo() {
			continue
		}
		for _, deduction := range entry.Deductions {
			note, parent := l.deductionNotes[deduction.LegalNumber], l.documentByID[deduction.ParentID]
			switch {
			case l.undone[entry.Number]:
				if note != nil && deduction.Type == maxpay.Adjustment && canChange(note.Status) {
					change(ActionDisableNote, note, entry)
				}
			case note == nil && canChange(parent.Status):
				add(ActionCreateNote, parent.ID, deduction.LegalNumber, entry, noteParams(deduction, parent))
			case note != nil && isUnpaid(note.Status):
				change(ActionMarkPaid, note, entry)
			}
		}
	}
	for _, d := range l.documents {
		switch {
		case d.isUnpaidOnServer() && d.isClosedByEntries():
			change(ActionMarkPaid, d.Receivable, d.entries[len(d.entries)-1])
		case l.isWronglyPaid(d):
			change(ActionReopen, d.Receivable, d.closedBy)
		}
	}
	return writes
}

// isWronglyPaid reports whether the server shows a PAID whose entry was taken back.
func (l *ledger) isWronglyPaid(d *document) bool {
	return d.Status == maxpay.ReceivablePaid && !d.isClosedByEntries() && l.mayShowOurPaid(d)
}

// noteParams makes the body of a create, which is a stored format.
func noteParams(deduction Deduction, parent *document) maxpay.ReceivableParams {
	description := "Ajuste por diferencia de cobro"
	if deduction.Type == maxpay.Retention {
		description = "Retención, certificado " + plainNumber(deduction.Certificate)
	}
	return maxpay.ReceivableParams{
		AccountID: parent.AccountID, ParentID: parent.ID, ClientID: parent.ClientID, Currency: parent.Currency,
		Type: deduction.Type, LegalNumber: deduction.LegalNumber, Amount: deduction.Amount, IssueDate: deduction.Date,
		Description: description,
	}
}

var (
	stillPaid = Words{
		"document %.40q is owed again, but the server will not take it back from PAID",
		"el comprobante %.40q vuelve a adeudarse, pero Max Pay no permite quitarle el estado PAID",
	}
	documentChanged = Words{
		"document %.40q was disabled or reduced after it was applied: undo the decision on deposit %d",
		"el comprobante %.40q fue anulado o reducido después de aplicarse: deshaga la decisión del depósito %d",
	}
	unexplainedReversal = Words{
		"reversal %d, of %s, does not say which deposit it undoes",
		"la reversa %d, de %s, no indica qué depósito revierte",
	}
)

// problems returns where the server and the books disagree, once the changes have been sent.
func (l *ledger) problems(changes []Change) []Problem {
	var problems []Problem
	for _, d := range l.documents {
		if d.used > d.total() {
			entries := l.inForce(d.entries)
			depositID := entries[len(entries)-1].Deposits[0].ID
			problems = append(problems, Problem{ProblemDocumentChanged, l.account.ID, depositID, d.ID, documentChanged.with(d.name(), depositID)})
		}
		if d.isNote() || !l.isWronglyPaid(d) {
			continue
		}
		refusedNow := slices.ContainsFunc(changes, func(c Change) bool {
			return c.Action == ActionReopen && c.DocumentID == d.ID && c.Outcome == OutcomeRefused
		})
		if refusedNow || l.facts.hasSince(factRefused(ActionReopen), d.ID, d.closedBy) {
			problems = append(problems, Problem{Kind: ProblemStillPaid, AccountID: l.account.ID, DocumentID: d.ID, Words: stillPaid.with(d.name())})
		}
	}
	for _, m := range l.unexplainedReversals {
		problems = append(problems, Problem{Kind: ProblemReversal, AccountID: l.account.ID, Words: unexplainedReversal.with(m.ID, m.Amount)})
	}
	return problems
}
