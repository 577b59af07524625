package reconcile

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/samedoc"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

// Choice is a person's decision on one deposit. Giving it again changes nothing.
//
// The notes that it names are taken first, and the money goes to its invoices in
// the order given. The last may be left partly paid, unless it is a peso short at
// most, which is rounding. Money left over stays unapplied.
type Choice struct {
	// AccountID is the deposit's account. [Reconciler.Run] does not need it.
	AccountID int64
	// DepositID is the movement's id.
	DepositID int64
	// DocumentIDs and Documents name documents of one customer on the account. Each of Documents
	// is a legal number in any spelling, an external id or, failing those, a serial number or an id.
	DocumentIDs []int64
	Documents   []string
	// AcceptShortfall closes what the money leaves open, with the invoice's own notes and then an ADJUSTMENT.
	// With no documents, it closes those that the deposit has paid in part.
	AcceptShortfall bool
	// SeenCursor, if set, is that of the last entry which the person knew of. AcceptShortfall is
	// refused if a payment of its invoices was taken back later, since the shortfall has grown.
	SeenCursor *int64
	// Undo takes back the deposit's entries, and no rule applies it again. With
	// documents, they replace what it paid.
	Undo bool
}

// Decide stores a person's choice and tells the server. It applies no other rule.
// If the choice cannot be followed, the error is a [*Problem].
func (r *Reconciler) Decide(ctx context.Context, choice Choice) (*Result, error) {
	j := r.newJob(Options{Choices: []Choice{choice}})
	j.appliesRules = func(*party) bool { return false }
	result, err := j.runAccount(ctx, choice.AccountID)
	if err != nil {
		return result, err
	}
	for _, problem := range result.Problems {
		if problem.Kind == ProblemChoice {
			return result, &problem
		}
	}
	return result, nil
}

// Undo takes back what a deposit paid. Its documents are open again, and it waits
// for a person, as do the instalments that were applied with it.
func (r *Reconciler) Undo(ctx context.Context, accountID, depositID int64) (*Result, error) {
	return r.Decide(ctx, Choice{AccountID: accountID, DepositID: depositID, Undo: true})
}

// AcceptShortfall closes the invoice that a deposit paid in part, with an ADJUSTMENT for the rest.
func (r *Reconciler) AcceptShortfall(ctx context.Context, accountID, depositID int64) (*Result, error) {
	return r.Decide(ctx, Choice{AccountID: accountID, DepositID: depositID, AcceptShortfall: true})
}

var (
	unknownDeposit   = Words{"there is no such deposit", "no existe ese depósito"}
	reversedDeposit  = Words{"the bank has reversed it", "el banco lo revirtió"}
	appliedDeposit   = Words{"it is already applied to other documents: undo that first", "ya está aplicado a otros comprobantes: primero deshaga esa decisión"}
	noInvoiceChosen  = Words{"name at least one open invoice", "indique al menos una factura pendiente"}
	unknownDocument  = Words{"its account has no document %.40q", "su cuenta no tiene el comprobante %.40q"}
	unclearDocument  = Words{"%.40q can be several documents: give the whole number, with its letter", "%.40q puede ser varios comprobantes: escriba el número completo, con su letra"}
	closedDocument   = Words{"document %.40q is closed or disabled", "el comprobante %.40q ya está cancelado o anulado"}
	severalCustomers = Words{"the documents belong to different customers", "los comprobantes son de clientes distintos"}
	notesCoverAll    = Words{"the notes cancel the invoices, and leave nothing to pay", "las notas cancelan las facturas, y no queda nada por pagar"}
	shortfallGrew    = Words{"another payment of %.40q was taken back after this was decided: look at its shortfall again", "otro pago de %.40q se dio de baja después de esta decisión: vuelva a revisar su faltante"}
	moneyRunsOut     = Words{"the money runs out before document %.40q", "el dinero no alcanza para el comprobante %.40q"}
)

func choiceProblem(c Choice, why Words) *Problem {
	return &Problem{Kind: ProblemChoice, AccountID: c.AccountID, DepositID: c.DepositID, Words: Words{
		fmt.Sprintf("deposit %d: %s", c.DepositID, why.English), fmt.Sprintf("depósito %d: %s", c.DepositID, why.Spanish),
	}}
}

// undoFor takes back what a choice undoes or replaces. A replacement that is in force already is left alone.
func (l *ledger) undoFor(c Choice) {
	chosen, problem := l.chosenDocuments(c)
	if !c.Undo || problem != nil {
		return
	}
	d := l.depositByID[c.DepositID]
	byPerson := xslices.Filter(l.inForce(d.entries), (*Entry).isByPerson)
	decided := l.documentsPaidBy(byPerson)
	if c.AcceptShortfall {
		for _, invoice := range chosen {
			decided = without(decided, without(invoice.notes, chosen))
		}
	}
	if len(chosen) == 0 || len(chosen) != len(decided) || !hasAll(decided, chosen) {
		l.takeBack(d, RuleUndone)
	}
}

// applyChoice records what is left of a choice after [ledger.undoFor], or says why it cannot.
func (l *ledger) applyChoice(c Choice) *Problem {
	c.AccountID = l.account.ID
	d := l.depositByID[c.DepositID]
	chosen, problem := l.chosenDocuments(c)
	if problem != nil {
		return problem
	}
	if c.Undo && len(chosen) == 0 {
		return nil
	}
	if d.reversal != nil {
		return choiceProblem(c, reversedDeposit)
	}

	paid := l.documentsPaidBy(l.inForce(d.entries))
	if c.AcceptShortfall && len(chosen) == 0 {
		chosen = paid
	}
	if len(chosen) == 0 {
		return choiceProblem(c, noInvoiceChosen)
	}

	added := without(chosen, paid)
	// What is open of an invoice that the deposit's adjustment closed is another deposit's, taken back since.
	adjustments := xslices.Filter(l.inForce(d.entries), func(e *Entry) bool { return e.Rule == RuleAdjustment })
	open := without(stillOpen(chosen), l.documentsPaidBy(adjustments))
	if len(added) == 0 && (!c.AcceptShortfall || sumUnexplained(xslices.Filter(open, isInvoice)) == 0) {
		return nil
	}
	if d.unapplied() == 0 && len(added) > 0 {
		return choiceProblem(c, appliedDeposit)
	}
	for _, doc := range added {
		if doc.unexplained() <= 0 {
			return choiceProblem(c, closedDocument.with(doc.name()))
		}
	}
	return l.recordChoice(c, d, open)
}

func (l *ledger) recordChoice(c Choice, d *deposit, documents []*document) *Problem {
	invoices, notes := xslices.Filter(documents, isInvoice), xslices.Filter(documents, (*document).isNote)
	switch {
	case len(invoices) == 0:
		return choiceProblem(c, noInvoiceChosen)
	case slices.ContainsFunc(documents, func(doc *document) bool { return doc.party != invoices[0].party }):
		return choiceProblem(c, severalCustomers)
	case netUnexplained(documents) <= 0:
		return choiceProblem(c, notesCoverAll)
	}

	money := min(d.unapplied(), netUnexplained(documents))
	entry := Entry{Rule: RulePerson, Customer: invoices[0].party.Customer, Deposits: []DepositPart{d.part(money)}}
	left := money + sumUnexplained(notes)
	if shortfall := netUnexplained(documents) - money; !c.AcceptShortfall && l.isRounding(money, netUnexplained(documents)) {
		entry.Difference = amountOf(-shortfall)
		left += shortfall
	}
	var ownNoteParts []DocumentPart
	for _, invoice := range invoices {
		covered := min(left, invoice.unexplained())
		left -= covered
		if covered == 0 && invoice.used == 0 {
			return choiceProblem(c, moneyRunsOut.with(invoice.name()))
		}
		if shortfall := invoice.unexplained() - covered; shortfall > 0 && c.AcceptShortfall {
			if c.SeenCursor != nil && lostPaymentAfter(*c.SeenCursor, invoice, d) {
				return choiceProblem(c, shortfallGrew.with(invoice.name()))
			}
			// A note under the invoice may be the very reason for the shortfall, and must not be credited twice.
			ownNotes := without(stillOpen(invoice.notes), notes)
			ownNoteParts = append(ownNoteParts, partsUpTo(ownNotes, shortfall)...)
			if rest := shortfall - sumUnexplained(ownNotes); rest > 0 {
				entry.Rule = RuleAdjustment
				entry.Deductions = append(entry.Deductions, l.adjustment(d, invoice, rest))
			}
			covered += shortfall
		}
		if covered == 0 {
			return choiceProblem(c, moneyRunsOut.with(invoice.name()))
		}
		entry.Documents = append(entry.Documents, invoice.part(covered))
	}
	entry.Documents = slices.Concat(entry.Documents, wholeParts(notes), ownNoteParts)
	l.record(entry)
	return nil
}

// lostPaymentAfter reports whether another deposit's payment of an invoice was taken back after a cursor.
// An undoing that is only planned does not count: it came with the choice, from the same person.
func lostPaymentAfter(cursor int64, invoice *document, d *deposit) bool {
	return slices.ContainsFunc(invoice.entries, func(e *Entry) bool {
		isPlannedReversal := e.Rule == RuleReversed && e.Cursor == 0
		isLater := isPlannedReversal || (e.isUndo() && e.Cursor > cursor)
		return isLater && !slices.Contains(d.entries, e)
	})
}

// adjustment's legal number is a stored format. It has the entry's number, since
// the server keeps the number of one that was withdrawn.
func (l *ledger) adjustment(d *deposit, invoice *document, cents int64) Deduction {
	id := fmt.Sprintf("%d-%d-%d", d.id, invoice.ID, l.lastNumber()+1)
	return Deduction{
		Type: maxpay.Adjustment, LegalNumber: samedoc.NumberFromID(string(maxpay.Adjustment), id),
		ParentID: invoice.ID, Date: dayOf(l.now), Amount: amountOf(cents),
	}
}

func (l *ledger) chosenDocuments(c Choice) ([]*document, *Problem) {
	var chosen []*document
	add := func(d *document) {
		if !slices.Contains(chosen, d) {
			chosen = append(chosen, d)
		}
	}
	for _, id := range c.DocumentIDs {
		if l.documentByID[id] == nil {
			return nil, choiceProblem(c, unknownDocument.with(strconv.FormatInt(id, 10)))
		}
		add(l.documentByID[id])
	}
	for _, name := range c.Documents {
		found := l.documentsCalled(strings.TrimSpace(name))
		if len(found) == 0 {
			return nil, choiceProblem(c, unknownDocument.with(name))
		}
		if len(found) > 1 {
			return nil, choiceProblem(c, unclearDocument.with(name))
		}
		add(found[0])
	}
	return chosen, nil
}

func (l *ledger) documentsCalled(name string) []*document {
	if exact := xslices.Filter(l.documents, func(d *document) bool { return name != "" && d.LegalNumber == name }); len(exact) > 0 {
		return exact
	}
	if l.names == nil {
		l.names = newNameIndex(l.documents)
	}
	if found := l.names.find(name); len(found) > 0 {
		return found
	}
	found := slices.Clone(l.names.findSerial(name))
	id, err := strconv.ParseInt(name, 10, 64)
	if byID := l.documentByID[id]; err == nil && byID != nil && !slices.Contains(found, byID) {
		found = append(found, byID)
	}
	return found
}

func (l *ledger) documentsPaidBy(entries []*Entry) []*document {
	var ids []int64
	for _, entry := range entries {
		for _, part := range entry.Documents {
			ids = append(ids, part.ID)
		}
	}
	return documentsWithIDs(l.documents, ids)
}

func hasAll(documents, wanted []*document) bool { return len(without(wanted, documents)) == 0 }

func isInvoice(d *document) bool { return !d.isNote() }

func (d *document) name() string {
	return cmp.Or(d.LegalNumber, d.ExternalID, strconv.FormatInt(d.ID, 10))
}
