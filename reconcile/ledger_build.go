package reconcile

import (
	"cmp"
	"errors"
	"slices"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/lenient"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

// maxAccountCents keeps every sum over an account within what an Amount holds.
const maxAccountCents = 100_000_000_000_000_000

var errTooMuchMoney = errors.New("its documents and deposits add up to more than 1,000,000,000,000,000")

// newLedger applies the stored entries to what the server shows.
func newLedger(s *snapshot, now time.Time, since maxpay.Date) *ledger {
	l := &ledger{
		account: s.account, clients: s.clients, now: now, since: since, stored: len(s.entries), built: len(s.entries),
		documentByID: map[int64]*document{}, depositByID: map[int64]*deposit{}, partyByKey: map[string]*party{},
		undone: map[int64]bool{}, facts: newFactSet(s.facts), deductionNotes: map[string]*maxpay.Receivable{},
	}
	l.addDocuments(s)
	l.addDeposits(s)
	l.assignParties()
	for _, entry := range s.entries {
		l.apply(&entry)
	}
	l.adoptRetentions()
	for _, d := range l.documents {
		d.paidElsewhere = l.isPaidElsewhere(d)
	}
	l.leaveOutPaidBeforeSince()
	l.cancelByOwnNotes()
	return l
}

func (l *ledger) addDocuments(s *snapshot) {
	accountedFor := deductionNumbers(s.entries)
	repeated := repeatedRetentions(s)
	add := func(r *maxpay.Receivable) {
		d := &document{Receivable: r, date: cmp.Or(r.IssueDate, r.ReceivableDate, dayOf(r.CreationDate))}
		l.documents = append(l.documents, d)
		l.documentByID[r.ID] = d
	}
	for _, r := range s.documents {
		switch {
		case accountedFor[r.LegalNumber]:
			l.deductionNotes[r.LegalNumber] = r
		case r.Type.Sign() != 0 && !repeated[r.ID]:
			add(r)
		}
	}
	// A document that the server has stopped listing is as good as disabled.
	for _, entry := range s.entries {
		for _, part := range entry.Documents {
			if l.documentByID[part.ID] == nil {
				add(&maxpay.Receivable{ID: part.ID, Type: part.Type, LegalNumber: part.LegalNumber, IssueDate: part.IssueDate, Status: maxpay.ReceivableDisabled})
			}
		}
	}
	slices.SortFunc(l.documents, olderFirst)
	for _, d := range l.documents {
		if parent := l.documentByID[d.ParentID]; parent != nil && d.isNote() {
			parent.notes = append(parent.notes, d)
		}
	}
}

// olderFirst orders a day's documents by number, since a batch may store them in any order.
func olderFirst(a, b *document) int {
	return cmp.Or(a.date.Cmp(b.date), cmp.Compare(len(a.LegalNumber), len(b.LegalNumber)), cmp.Compare(a.LegalNumber, b.LegalNumber), cmp.Compare(a.ID, b.ID))
}

// deductionNumbers returns the legal numbers of the notes that are not documents
// of their own. A retention outlives an entry that is taken back, since the tax
// was withheld all the same, and is then a note like any other. An adjustment does not.
func deductionNumbers(entries []Entry) map[string]bool {
	numbers := map[string]bool{}
	for _, entry := range entries {
		for _, deduction := range entry.Deductions {
			if entry.isUndo() && deduction.Type == maxpay.Retention {
				delete(numbers, deduction.LegalNumber)
			} else {
				numbers[deduction.LegalNumber] = true
			}
		}
	}
	return numbers
}

// adoptRetentions notes that a PAID on a retention which has outlived its entry was set for that entry.
func (l *ledger) adoptRetentions() {
	madeBy := map[string]*Entry{}
	for _, entry := range l.entries {
		for _, deduction := range entry.Deductions {
			madeBy[deduction.LegalNumber] = entry
		}
	}
	for _, d := range l.documents {
		if d.closedBy == nil {
			d.closedBy = madeBy[d.LegalNumber]
		}
	}
}

func (l *ledger) addDeposits(s *snapshot) {
	add := func(d *deposit) {
		l.deposits = append(l.deposits, d)
		l.depositByID[d.id] = d
	}
	reversalTimes := map[int64]time.Time{} // by the deposit's id
	depositOfReversal := map[int64]int64{}
	for _, m := range s.movements {
		if m.Operation != maxpay.OperationDeposit || m.Type == maxpay.MovementDebit || m.Amount.Sign() <= 0 {
			continue
		}
		made := cmp.Or(m.MovementDate, m.CreationDate, l.now)
		payer := newCustomer(m.CounterParty.TaxID, m.CounterParty.Name)
		add(&deposit{id: m.ID, time: made, date: dayOf(made), cents: m.Amount.Cents(), text: m.Detail, payer: payer})
		if m.RollbackMovementID != 0 {
			reversalTimes[m.ID] = made
			depositOfReversal[m.RollbackMovementID] = m.ID
		}
	}
	for _, m := range s.movements {
		if m.Operation != maxpay.OperationRollback {
			continue
		}
		if original := cmp.Or(m.OriginalMovementID, depositOfReversal[m.ID]); original != 0 {
			reversalTimes[original] = cmp.Or(m.MovementDate, m.CreationDate, l.now)
		} else {
			l.unexplainedReversals = append(l.unexplainedReversals, m)
		}
	}

	// An event may have brought a deposit that the list does not show yet.
	unlisted := map[int64]bool{}
	for _, entry := range s.entries {
		for _, part := range entry.Deposits {
			if l.depositByID[part.ID] == nil {
				add(&deposit{id: part.ID, time: part.Date.Time(lenient.Argentina), date: part.Date, payer: entry.Customer})
				unlisted[part.ID] = true
			}
			if unlisted[part.ID] {
				l.depositByID[part.ID].cents += entry.sign() * part.Amount.Cents()
			}
		}
	}

	for _, d := range l.deposits {
		if at, reversed := reversalTimes[d.id]; reversed {
			d.reversal = &at
		} else if fact, reversed := l.facts.get(factReversed, d.id); reversed {
			d.reversal = &fact.Noted
		}
	}
	slices.SortFunc(l.deposits, func(a, b *deposit) int { return cmp.Or(a.time.Compare(b.time), cmp.Compare(a.id, b.id)) })
}

func (l *ledger) holdsTooMuch() bool {
	var sum int64
	for _, d := range l.documents {
		sum = min(sum+d.Amount.Abs().Cents(), maxAccountCents)
	}
	for _, d := range l.deposits {
		sum = min(sum+d.cents, maxAccountCents)
	}
	return sum == maxAccountCents
}

// replay returns the ledger as it is after its first count entries. It is how part
// of a plan is dropped, and how a retention whose entry was taken back becomes a note.
func (l *ledger) replay(s *snapshot, count int) *ledger {
	isCurrent := !slices.ContainsFunc(l.entries[l.built:], (*Entry).isUndo)
	if count == len(l.entries) && isCurrent {
		return l
	}
	planned := *s
	planned.entries = xslices.Map(l.entries[:count], func(e *Entry) Entry { return *e })
	again := newLedger(&planned, l.now, l.since)
	again.stored = l.stored
	return again
}
