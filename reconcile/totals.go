package reconcile

import (
	"fmt"
	"slices"
)

// Totals adds up the customers. It returns a balance with no customer for each currency, pesos first.
func (b *Balances) Totals() ([]Balance, error) {
	var totals []Balance
	var sums adder
	for _, customer := range b.Customers {
		i := slices.IndexFunc(totals, func(total Balance) bool { return total.Currency == customer.Currency })
		if i < 0 {
			i = len(totals)
			if customer.Currency == pesos {
				i = 0
			}
			totals = slices.Insert(totals, i, Balance{Currency: customer.Currency})
		}
		total := &totals[i]
		sums.add(&total.Debt.NotDue, customer.Debt.NotDue.Cents())
		sums.add(&total.Debt.Days1To30, customer.Debt.Days1To30.Cents())
		sums.add(&total.Debt.Days31To60, customer.Debt.Days31To60.Cents())
		sums.add(&total.Debt.Days61To90, customer.Debt.Days61To90.Cents())
		sums.add(&total.Debt.Over90, customer.Debt.Over90.Cents())
		sums.add(&total.Debt.Total, customer.Debt.Total.Cents())
		sums.add(&total.Notes, customer.Notes.Cents())
		sums.add(&total.Unapplied, customer.Unapplied.Cents())
		sums.add(&total.Net, customer.Net.Cents())
	}
	if sums.err != nil {
		return nil, fmt.Errorf("reconcile: adding up the balances: %w", sums.err)
	}
	return totals, nil
}
