package reconcile

import (
	"slices"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/lenient"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

// ledger is an account's documents and deposits with its entries applied. It is
// where a plan is made, and it reaches neither the network nor the database.
// Amounts are in centavos.
type ledger struct {
	account *maxpay.Account
	clients *directory
	now     time.Time
	since   maxpay.Date

	documents    []*document // oldest first
	documentByID map[int64]*document
	deposits     []*deposit // oldest first
	depositByID  map[int64]*deposit
	parties      []*party
	partyByKey   map[string]*party
	names        *nameIndex // made when a choice needs it

	entries []*Entry       // the stored ones, then the planned ones
	stored  int            // how many are in the books
	built   int            // how many it was built from
	undone  map[int64]bool // by the entry's number
	facts   factSet
	// deductionNotes are the server's records of the books' deductions, by legal number.
	// They are not among the documents: their entries account for them.
	deductionNotes map[string]*maxpay.Receivable
	// unexplainedReversals name no movement.
	unexplainedReversals []*maxpay.Movement
}

// record adds an entry to the plan.
func (l *ledger) record(entry Entry) {
	entry.AccountID, entry.Number, entry.Time = l.account.ID, l.lastNumber()+1, l.now.UTC().Truncate(time.Second)
	l.apply(&entry)
}

func (l *ledger) lastNumber() int64 { return int64(len(l.entries)) }

func (l *ledger) planned() []*Entry { return l.entries[l.stored:] }

func (l *ledger) apply(entry *Entry) {
	l.entries = append(l.entries, entry)
	if entry.isUndo() {
		l.undone[entry.Undoes] = true
	}
	for _, part := range entry.Deposits {
		d := l.depositByID[part.ID]
		d.used += entry.sign() * part.Amount.Cents()
		d.entries = append(d.entries, entry)
		switch entry.Rule {
		case RuleUndone:
			d.hold = ReasonUndone
		case RulePerson, RuleAdjustment:
			d.hold = ""
		}
	}
	for _, part := range entry.Documents {
		d := l.documentByID[part.ID]
		d.used += entry.sign() * part.Amount.Abs().Cents()
		d.entries = append(d.entries, entry)
		d.party.changes++
		switch {
		case entry.Rule == RuleReversed && part.PaidElsewhere:
			// Whoever set it to PAID was counting on this deposit.
			d.closedBy, d.paidElsewhere, d.isLeftOut = entry, false, false
		case !entry.isUndo() && !part.PaidElsewhere && (part.Closes || d.isClosedByEntries()):
			d.closedBy = entry
		}
	}
}

// inForce returns the entries that have not been taken back.
func (l *ledger) inForce(entries []*Entry) []*Entry {
	return xslices.Filter(entries, func(e *Entry) bool { return !e.isUndo() && !l.undone[e.Number] })
}

// takeBack undoes every entry of a deposit, newest first.
func (l *ledger) takeBack(d *deposit, rule Rule) {
	for _, entry := range slices.Backward(l.inForce(d.entries)) {
		undo := *entry
		undo.Cursor, undo.Rule, undo.Undoes = 0, rule, entry.Number
		l.record(undo)
	}
}

// cancelByOwnNotes closes the invoices that no money has touched and that their own
// notes cancel in full. That needs no entry, and ends if a note is disabled.
func (l *ledger) cancelByOwnNotes() {
	for _, d := range l.documents {
		d.cancelled = 0
	}
	for _, invoice := range l.documents {
		left := invoice.total()
		if invoice.used > 0 || sumUnexplained(invoice.notes) < left {
			continue
		}
		invoice.cancelled = left
		for _, note := range invoice.notes {
			note.cancelled = min(left, max(note.unexplained(), 0))
			left -= note.cancelled
		}
	}
}

// isLeftOut reports whether a deposit is from before [Config.Since], and not in the books.
func (l *ledger) isLeftOut(d *deposit) bool { return d.date.Cmp(l.since) < 0 && len(d.entries) == 0 }

func (l *ledger) isInPesos() bool { return l.currency() == pesos }

const pesos = "ARS"

func dayOf(t time.Time) maxpay.Date { return maxpay.DateOf(t.In(lenient.Argentina)) }

func daysBetween(from, to maxpay.Date) int {
	const secondsInDay = 24 * 60 * 60
	return int((to.Time(time.UTC).Unix() - from.Time(time.UTC).Unix()) / secondsInDay)
}

// amountOf cannot fail for a sum over one account: see maxAccountCents.
func amountOf(cents int64) maxpay.Amount {
	amount, _ := maxpay.AmountFromCents(cents)
	return amount
}
