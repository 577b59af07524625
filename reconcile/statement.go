package reconcile

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/paging"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

// Statement is one customer's history in pesos, over all their accounts.
type Statement struct {
	Customer Customer        `json:"customer"`
	Date     maxpay.Date     `json:"date"`
	Lines    []StatementLine `json:"lines"`
	// Balance is the last line's, and the customer's [Balance.Net].
	Balance maxpay.Amount `json:"balance"`
}

// StatementLine is one thing that changed what a customer owes.
type StatementLine struct {
	Date      maxpay.Date `json:"date"`
	Kind      LineKind    `json:"kind"`
	AccountID int64       `json:"accountId"`
	// ID is the document's or the deposit's. For a deduction it is the invoice's.
	ID int64 `json:"id"`
	// Reference is a document's number, or a deposit's text.
	Reference string `json:"reference"`
	// Amount is positive if it adds to the debt.
	Amount  maxpay.Amount `json:"amount"`
	Balance maxpay.Amount `json:"balance"`
}

// LineKind is what a statement's line is.
type LineKind string

// The kinds of line.
const (
	LineInvoice       LineKind = "invoice"
	LineDebitNote     LineKind = "debit_note"
	LineNote          LineKind = "note"
	LineDeposit       LineKind = "deposit"
	LineWithholding   LineKind = "withholding"
	LineAdjustment    LineKind = "adjustment"
	LineRounding      LineKind = "rounding"
	LinePaidElsewhere LineKind = "paid_elsewhere"
	LineReversal      LineKind = "reversal"
)

// lineOrder is the order of the lines of one day.
var lineOrder = []LineKind{
	LineInvoice, LineDebitNote, LineNote, LineDeposit, LineWithholding, LineAdjustment, LineRounding, LinePaidElsewhere, LineReversal,
}

var lineWords = map[LineKind]Words{
	LineInvoice:       {"invoice", "factura"},
	LineDebitNote:     {"debit note", "nota de débito"},
	LineNote:          {"credit note", "nota de crédito"},
	LineDeposit:       {"deposit", "depósito"},
	LineWithholding:   {"withholding", "retención"},
	LineAdjustment:    {"adjustment", "ajuste"},
	LineRounding:      {"rounding", "redondeo"},
	LinePaidElsewhere: {"closed by other means", "cancelado por otro medio"},
	LineReversal:      {"reversal", "reversa"},
}

// Words names the kind.
func (k LineKind) Words() Words { return wordsFor(lineWords, k) }

func lineKindOf(t maxpay.ReceivableType) LineKind {
	switch t {
	case maxpay.Invoice:
		return LineInvoice
	case maxpay.Debt:
		return LineDebitNote
	case maxpay.Retention:
		return LineWithholding
	case maxpay.Adjustment:
		return LineAdjustment
	}
	return LineNote
}

// Statement returns the history of the customer with a CUIT, oldest first, as
// [Reconciler.Balances] counts it. For one with no account and no document the error matches [maxpay.ErrNotFound].
func (r *Reconciler) Statement(ctx context.Context, taxID string) (*Statement, error) {
	taxID, err := maxpay.NormalizeTaxID(taxID)
	if err != nil {
		return nil, err
	}
	snapshots, err := r.readCustomer(ctx, taxID)
	if err != nil {
		return nil, fmt.Errorf("reconcile: reading customer %s: %w", taxID, err)
	}
	ledgers, err := r.planLedgers(ctx, snapshots)
	if err != nil {
		return nil, err
	}

	statement := &Statement{Date: dayOf(r.client.Now())}
	for _, l := range ledgers {
		if p := l.partyByKey[taxID]; p != nil && l.isInPesos() {
			statement.Customer = p.Customer
			statement.Lines = append(statement.Lines, l.statementLines(p)...)
		}
	}
	if statement.Customer.TaxID == "" {
		return nil, fmt.Errorf("reconcile: no account or document is of CUIT %s: %w", taxID, maxpay.ErrNotFound)
	}
	slices.SortStableFunc(statement.Lines, func(a, b StatementLine) int {
		return cmp.Or(a.Date.Cmp(b.Date), cmp.Compare(slices.Index(lineOrder, a.Kind), slices.Index(lineOrder, b.Kind)))
	})
	var sums adder
	for i := range statement.Lines {
		sums.add(&statement.Balance, statement.Lines[i].Amount.Cents())
		statement.Lines[i].Balance = statement.Balance
	}
	return statement, sums.err
}

// readCustomer reads the accounts that a customer owns, and the shared ones that have their documents.
func (r *Reconciler) readCustomer(ctx context.Context, taxID string) ([]*snapshot, error) {
	owned, err := r.client.Accounts.FindByTaxID(ctx, taxID)
	if err != nil {
		return nil, err
	}
	var snapshots []*snapshot
	for _, account := range owned {
		s, err := r.readAccount(ctx, account, maxpay.ClientFilter{})
		if err != nil {
			return nil, err
		}
		snapshots = append(snapshots, s)
	}

	branches, err := collect(r.client.Clients.List(ctx, maxpay.ClientFilter{TaxID: taxID}))
	if err != nil {
		return nil, err
	}
	for _, branch := range branches {
		accountIDs, err := r.findOtherAccounts(ctx, branch.ID, snapshots)
		if err != nil {
			return nil, err
		}
		for _, id := range accountIDs {
			account, err := r.client.Accounts.GetWithOwner(ctx, id)
			if err != nil {
				return nil, err
			}
			s, err := r.readAccount(ctx, account, maxpay.ClientFilter{})
			if err != nil {
				return nil, err
			}
			snapshots = append(snapshots, s)
		}
	}
	return snapshots, nil
}

// findOtherAccounts returns the accounts, besides those that were read, that have documents of a client.
func (r *Reconciler) findOtherAccounts(ctx context.Context, clientID int64, read []*snapshot) ([]int64, error) {
	isClients := func(d *maxpay.Receivable) bool { return d.ClientID == clientID }
	known, documentsRead := map[int64]bool{}, 0
	for _, s := range read {
		known[s.account.ID] = true
		documentsRead += len(xslices.Filter(s.documents, isClients))
	}
	ofClient := maxpay.ReceivableFilter{ClientID: clientID}
	if documentsRead > paging.PageSize { // a count may save reading them all again
		total, err := r.client.Receivables.Count(ctx, ofClient)
		if err == nil && total == documentsRead {
			return nil, nil
		}
	}

	documents, err := collect(r.client.Receivables.List(ctx, ofClient))
	var others []int64
	for _, d := range xslices.Filter(documents, isClients) {
		if !known[d.AccountID] {
			known[d.AccountID] = true
			others = append(others, d.AccountID)
		}
	}
	return others, err
}

func (l *ledger) statementLines(p *party) []StatementLine {
	var lines []StatementLine
	add := func(date maxpay.Date, kind LineKind, id int64, reference string, cents int64) {
		if cents != 0 {
			lines = append(lines, StatementLine{Date: date, Kind: kind, AccountID: l.account.ID, ID: id, Reference: reference, Amount: amountOf(cents)})
		}
	}
	for _, d := range p.documents {
		add(d.date, lineKindOf(d.Type), d.ID, d.name(), d.sign()*d.total())
		closedOn := slices.MaxFunc([]maxpay.Date{d.date, dayOf(d.ModificationDate)}, maxpay.Date.Cmp)
		add(closedOn, LinePaidElsewhere, d.ID, d.name(), d.sign()*(d.open()-d.unexplained()))
	}

	// A person may have applied one payer's money to another customer's documents.
	credited := map[int64]int64{}
	for _, entry := range l.inForce(l.entries) {
		if l.documentByID[entry.Documents[0].ID].party != p {
			continue
		}
		for _, part := range entry.Deposits {
			credited[part.ID] += part.Amount.Cents()
		}
		for _, deduction := range entry.Deductions {
			add(deduction.Date, lineKindOf(deduction.Type), deduction.ParentID, cmp.Or(deduction.Certificate, deduction.LegalNumber), -deduction.Amount.Cents())
		}
		last := entry.Deposits[len(entry.Deposits)-1]
		add(last.Date, LineRounding, last.ID, "", entry.Difference.Cents())
	}
	for _, d := range l.deposits {
		isOwn := d.party == p && !l.isLeftOut(d)
		switch {
		case isOwn && d.reversal != nil:
			add(d.date, LineDeposit, d.id, d.text, -d.cents)
			add(dayOf(*d.reversal), LineReversal, d.id, d.text, d.cents)
		case isOwn:
			add(d.date, LineDeposit, d.id, d.text, -credited[d.id]-d.unapplied())
		default:
			add(d.date, LineDeposit, d.id, d.text, -credited[d.id])
		}
	}
	return lines
}
