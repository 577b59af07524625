package export

import (
	"context"
	"iter"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/report"
)

type account = maxpay.Account

var accountStatuses = map[string]string{"PROVISIONING": "Esperando el CVU", "ACTIVE": "Activa", "DISABLED": "Deshabilitada"}

var accounts = listing[account]{
	name: "accounts", title: "Cuentas",
	dates: []DateField{Created}, statuses: accountStatuses,
	groups: accountStatuses, groupTitle: "Estado", amountTitle: "Pendiente",
	read: func(ctx context.Context, c *maxpay.Client, f Filter) iter.Seq2[row[account], error] {
		return withParty(listAccounts(ctx, c, f), func(a *account) (party, error) { return customerOf(a), nil })
	},
	describe: func(a *account) facts {
		dates := map[DateField]maxpay.Date{Created: dayOf(a.CreationDate)}
		about := facts{dates: dates, group: string(a.Status), currency: a.Currency}
		if a.Stats != nil {
			about.cents = a.Stats.PendingAmount.Cents()
		}
		return about
	},
	columns: []report.Column[row[account]]{
		id("receivableAccountId", "ID de cuenta", func(a *account) int64 { return a.ID }),
		partyTaxID[account](),
		partyName[account](),
		enum("status", "Estado", accountStatuses, func(a *account) maxpay.AccountStatus { return a.Status }),
		text("cvu", "CVU", 28, func(a *account) string { return a.CVU }),
		text("alias", "Alias", 26, func(a *account) string { return a.Alias }),
		column("pendingAmount", "Pendiente", 21, pendingAmount),
		text("currencyCode", "Moneda", 13, func(a *account) string { return a.Currency }),
		id("clientId", "ID de cliente", (*account).ClientID),
		id("associateId", "ID de asociado", (*account).AssociateID),
		timestamp("creationDate", "Creación", func(a *account) time.Time { return a.CreationDate }),
	},
}

func pendingAmount(a *account) report.Value {
	if a.Stats == nil {
		return report.Value{}
	}
	return report.Money(a.Stats.PendingAmount.Decimal())
}
