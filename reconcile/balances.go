package reconcile

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	maxpay "github.com/maxpaygo/maxpay-go"
)

// Balances is what each customer owes on a day.
type Balances struct {
	Date maxpay.Date `json:"date"`
	// Customers has those with anything open or unapplied, the largest Net first.
	Customers []Balance `json:"customers"`
}

// Balance is one customer's debt in one currency, over all their accounts. Money
// from an unknown payer on a shared account has a balance of its own, under the payer's name.
type Balance struct {
	Customer   Customer `json:"customer"`
	Currency   string   `json:"currency"`
	AccountIDs []int64  `json:"accountIds"`
	// Debt is what is open of invoices and debit notes.
	Debt Ages `json:"debt"`
	// Notes are the credit notes that are still to be taken, and Unapplied is money
	// that pays nothing yet. Neither is below zero.
	Notes     maxpay.Amount `json:"notes"`
	Unapplied maxpay.Amount `json:"unapplied"`
	// Net is Debt.Total less Notes and Unapplied.
	Net maxpay.Amount `json:"net"`
}

// Ages splits a debt by days past its due date, or past its issue date if it has none.
type Ages struct {
	NotDue     maxpay.Amount `json:"notDue"`
	Days1To30  maxpay.Amount `json:"days1To30"`
	Days31To60 maxpay.Amount `json:"days31To60"`
	Days61To90 maxpay.Amount `json:"days61To90"`
	Over90     maxpay.Amount `json:"over90"`
	Total      maxpay.Amount `json:"total"`
}

func (a *Ages) column(daysLate int) *maxpay.Amount {
	switch {
	case daysLate <= 0:
		return &a.NotDue
	case daysLate <= 30:
		return &a.Days1To30
	case daysLate <= 60:
		return &a.Days31To60
	case daysLate <= 90:
		return &a.Days61To90
	}
	return &a.Over90
}

// Balances returns what each customer owes today. It changes nothing, and counts
// the deposits that are not in the books yet as a run would apply them.
func (r *Reconciler) Balances(ctx context.Context) (*Balances, error) {
	ledgers, err := r.readLedgers(ctx)
	if err != nil {
		return nil, err
	}
	today := dayOf(r.client.Now())
	type key struct{ taxID, name, currency string }
	byCustomer := map[key]*Balance{}
	for _, l := range ledgers {
		for _, p := range l.parties {
			k := key{taxID: p.TaxID, currency: l.currency()}
			if p.TaxID == "" {
				k.name = p.Name
			}
			if byCustomer[k] == nil {
				byCustomer[k] = &Balance{Customer: p.Customer, Currency: k.currency}
			}
			if err := byCustomer[k].add(l, p, today); err != nil {
				return nil, fmt.Errorf("reconcile: the balance of %q: %w", p.TaxID, err)
			}
		}
	}

	balances := &Balances{Date: today}
	for _, b := range byCustomer {
		if !b.Debt.Total.IsZero() || !b.Notes.IsZero() || !b.Unapplied.IsZero() {
			balances.Customers = append(balances.Customers, *b)
		}
	}
	slices.SortFunc(balances.Customers, func(a, b Balance) int {
		return cmp.Or(b.Net.Cmp(a.Net), cmp.Compare(a.Customer.TaxID, b.Customer.TaxID),
			cmp.Compare(a.Customer.Name, b.Customer.Name), cmp.Compare(a.Currency, b.Currency))
	})
	return balances, nil
}

// add counts a customer's share of one account.
func (b *Balance) add(l *ledger, p *party, today maxpay.Date) error {
	var sums adder
	if !slices.Contains(b.AccountIDs, l.account.ID) {
		b.AccountIDs = append(b.AccountIDs, l.account.ID)
	}
	for _, d := range p.documents {
		owed := d.sign() * d.open()
		sums.add(&b.Net, owed)
		switch {
		case owed > 0:
			sums.add(b.Debt.column(daysBetween(cmp.Or(d.DueDate, d.date), today)), owed)
			sums.add(&b.Debt.Total, owed)
		case d.isNote():
			sums.add(&b.Notes, -owed)
		default: // money on an invoice that was disabled or reduced afterwards
			sums.add(&b.Unapplied, -owed)
		}
	}
	for _, d := range p.deposits {
		if !l.isLeftOut(d) {
			sums.add(&b.Unapplied, d.unapplied())
			sums.add(&b.Net, -d.unapplied())
		}
	}
	return sums.err
}

// adder adds to amounts, and keeps the first error: many accounts can hold more than an Amount.
type adder struct{ err error }

func (a *adder) add(sum *maxpay.Amount, cents int64) {
	if cents != 0 && a.err == nil {
		*sum, a.err = maxpay.AmountFromCents(sum.Cents() + cents)
	}
}

// readLedgers returns every account as a run would leave it.
func (r *Reconciler) readLedgers(ctx context.Context) ([]*ledger, error) {
	accounts, err := r.readAccounts(ctx, maxpay.AccountProvisioning, maxpay.AccountActive, maxpay.AccountDisabled)
	if err != nil {
		return nil, err
	}
	snapshots, err := r.readCompany(ctx, accounts, nil)
	if err != nil {
		return nil, err
	}
	return r.planLedgers(ctx, snapshots)
}

func (r *Reconciler) planLedgers(ctx context.Context, snapshots []*snapshot) ([]*ledger, error) {
	j := r.newJob(Options{DryRun: true})
	if err := j.loadBooks(ctx); err != nil {
		return nil, err
	}
	ledgers := make([]*ledger, len(snapshots))
	err := forEach(ctx, len(snapshots), StageApplying, nil, func(i int) error {
		plan, err := j.plan(snapshots[i], nil)
		if err == nil {
			ledgers[i] = plan.ledger
		}
		return accountError(snapshots[i].account.ID, err)
	})
	return ledgers, err
}
