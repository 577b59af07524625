package reconcile

import (
	"cmp"
	"errors"
	"slices"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/lenient"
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

// document is a receivable. Its amounts have no sign.
type document struct {
	*maxpay.Receivable
	party *party
	date  maxpay.Date
	notes []*document // those under it

	used int64 // by the entries in force
	// cancelled is what an invoice and its own notes take from each other, if they cancel it in full.
	cancelled     int64
	paidElsewhere bool
	// entries are all that ever touched it.
	entries []*Entry
	// closedBy is the last entry for which a run may have set it to PAID, or nil.
	closedBy *Entry
}

func (d *document) isNote() bool { return d.Type.Sign() < 0 }

func (d *document) sign() int64 { return int64(d.Type.Sign()) }

func (d *document) total() int64 {
	if d.Status == maxpay.ReceivableDisabled {
		return 0
	}
	return d.Amount.Cents()
}

// unexplained is what no entry or note accounts for. It is below zero if the
// document was reduced or disabled after it was used.
func (d *document) unexplained() int64 { return d.total() - d.used - d.cancelled }

// open is what is still owed of an invoice, or still to be taken of a note.
func (d *document) open() int64 {
	if d.paidElsewhere {
		return min(d.unexplained(), 0)
	}
	return d.unexplained()
}

func (d *document) isClosedByEntries() bool { return d.used > 0 && d.used >= d.total() }

func (d *document) isUnpaidOnServer() bool { return isUnpaid(d.Status) }

func isUnpaid(status maxpay.ReceivableStatus) bool {
	return status == maxpay.ReceivablePending || status == maxpay.ReceivableExpired
}

// canChange is false for SETTLED, DISABLED and any status that this release does not know.
func canChange(status maxpay.ReceivableStatus) bool {
	return isUnpaid(status) || status == maxpay.ReceivablePaid
}

// part is so many centavos of the document.
func (d *document) part(cents int64) DocumentPart {
	return DocumentPart{
		ID: d.ID, Type: d.Type, LegalNumber: d.LegalNumber, ExternalID: d.ExternalID, IssueDate: d.date,
		Amount: amountOf(d.sign() * cents), Closes: cents >= d.unexplained(), PaidElsewhere: d.paidElsewhere,
	}
}

// deposit is a movement that pays.
type deposit struct {
	id    int64
	time  time.Time
	date  maxpay.Date
	cents int64
	text  string
	payer Customer
	party *party

	used    int64
	entries []*Entry // all that ever touched it
	// reversal is when the bank took it back, or nil.
	reversal *time.Time
	// hold is why the rules must leave it alone, if they must.
	hold Reason
	// named are the documents in its text, if it is held for them.
	named []*document
}

func (d *deposit) unapplied() int64 {
	if d.reversal != nil {
		return 0
	}
	return d.cents - d.used
}

func (d *deposit) part(cents int64) DepositPart {
	return DepositPart{ID: d.id, Date: d.date, Amount: amountOf(cents)}
}

// maxAccountCents keeps every sum over an account within what an Amount holds.
const maxAccountCents = 100_000_000_000_000_000

var errTooMuchMoney = errors.New("its documents and deposits add up to more than 1,000,000,000,000,000")

// newLedger applies the stored entries to what the server shows.
func newLedger(s *snapshot, now time.Time, since maxpay.Date) (*ledger, error) {
	l := buildLedger(s, now, since)
	if l.holdsTooMuch() {
		return nil, errTooMuchMoney
	}
	return l, nil
}

func buildLedger(s *snapshot, now time.Time, since maxpay.Date) *ledger {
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
	l.cancelByOwnNotes()
	return l
}

func (l *ledger) addDocuments(s *snapshot) {
	accountedFor := deductionNumbers(s.entries)
	add := func(r *maxpay.Receivable) {
		d := &document{Receivable: r, date: cmp.Or(r.IssueDate, r.ReceivableDate, dayOf(r.CreationDate))}
		l.documents = append(l.documents, d)
		l.documentByID[r.ID] = d
	}
	for _, r := range s.documents {
		switch {
		case accountedFor[r.LegalNumber]:
			l.deductionNotes[r.LegalNumber] = r
		case r.Type.Sign() != 0:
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
	listed := len(l.deposits)
	for _, entry := range s.entries {
		for _, part := range entry.Deposits {
			if l.depositByID[part.ID] == nil {
				add(&deposit{id: part.ID, time: part.Date.Time(lenient.Argentina), date: part.Date, payer: entry.Customer})
			}
			if d := l.depositByID[part.ID]; slices.Contains(l.deposits[listed:], d) {
				d.cents += entry.sign() * part.Amount.Cents()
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
			d.closedBy, d.paidElsewhere = entry, false
		case !entry.isUndo() && !part.PaidElsewhere && (part.Closes || d.isClosedByEntries()):
			d.closedBy = entry
		}
	}
}

// inForce returns the entries that have not been taken back.
func (l *ledger) inForce(entries []*Entry) []*Entry {
	var kept []*Entry
	for _, entry := range entries {
		if !entry.isUndo() && !l.undone[entry.Number] {
			kept = append(kept, entry)
		}
	}
	return kept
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

func sumUnexplained(documents []*document) (cents int64) {
	for _, d := range documents {
		cents += max(d.unexplained(), 0)
	}
	return cents
}

// netUnexplained is the invoices less the notes.
func netUnexplained(documents []*document) (cents int64) {
	for _, d := range documents {
		cents += d.sign() * d.unexplained()
	}
	return cents
}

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

func filter[T any](all []T, keep func(T) bool) []T {
	var kept []T
	for _, element := range all {
		if keep(element) {
			kept = append(kept, element)
		}
	}
	return kept
}

// replay returns the ledger as it is after its first count entries. It is how part
// of a plan is dropped, and how a retention whose entry was taken back becomes a note.
func (l *ledger) replay(s *snapshot, count int) *ledger {
	isCurrent := !slices.ContainsFunc(l.entries[l.built:], (*Entry).isUndo)
	if count == len(l.entries) && isCurrent {
		return l
	}
	planned := *s
	planned.entries = make([]Entry, count)
	for i, entry := range l.entries[:count] {
		planned.entries[i] = *entry
	}
	again := buildLedger(&planned, l.now, l.since)
	again.stored = l.stored
	return again
}
