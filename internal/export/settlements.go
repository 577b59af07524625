package export

import (
	"context"
	"iter"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/report"
)

type settlement = maxpay.Settlement

var settlementStatuses = map[string]string{"SCHEDULED": "Programada", "PROCESSING": "En proceso", "SETTLED": "Liquidada", "FAILED": "Fallida"}

var settlements = listing[settlement]{
	name: "settlements", title: "Liquidaciones",
	dates: []DateField{Cycle}, statuses: settlementStatuses,
	groups: settlementStatuses, groupTitle: "Estado", amountTitle: "Neto",
	read: readSettlements,
	describe: func(s *settlement) facts {
		dates := map[DateField]maxpay.Date{Cycle: s.CycleDate}
		return facts{dates: dates, group: string(s.Status), currency: s.Currency, cents: s.Summary.NetAmount.Cents()}
	},
	columns: []report.Column[row[settlement]]{
		id("settlementId", "ID en Max Pay", func(s *settlement) int64 { return s.ID }),
		day("cycleDate", "Ciclo", func(s *settlement) maxpay.Date { return s.CycleDate }),
		enum("status", "Estado", settlementStatuses, func(s *settlement) maxpay.SettlementStatus { return s.Status }),
		partyTaxID[settlement](),
		partyName[settlement](),
		id("receivablesSettledCount", "Comprobantes", func(s *settlement) int64 { return int64(s.Summary.ReceivablesSettled.Count) }),
		money("receivablesSettledAmount", "Facturado", func(s *settlement) maxpay.Amount { return s.Summary.ReceivablesSettled.Amount }),
		money("collectedAmount", "Cobrado", func(s *settlement) maxpay.Amount { return s.Summary.CollectedAmount }),
		money("difference", "Diferencia", func(s *settlement) maxpay.Amount { return s.Summary.Difference }),
		money("netAmount", "Neto", func(s *settlement) maxpay.Amount { return s.Summary.NetAmount }),
		text("currencyCode", "Moneda", 13, func(s *settlement) string { return s.Currency }),
		timestamp("settledAt", "Liquidada", func(s *settlement) time.Time { return s.SettledAt }),
		id("receivableAccountId", "ID de cuenta", func(s *settlement) int64 { return s.Source.AccountID }),
		id("currentAccountId", "ID de cuenta destino", func(s *settlement) int64 { return s.Destination.CurrentAccountID }),
	},
}

// readSettlements sends no date: the company's list documents no filter, and an account's does not say which date it bounds.
func readSettlements(ctx context.Context, c *maxpay.Client, f Filter) iter.Seq2[row[settlement], error] {
	d, err := readDirectory(ctx, c, f.TaxID)
	if err != nil {
		return failed[row[settlement]](err)
	}
	list := c.Settlements.List(ctx)
	if f.TaxID != "" {
		var lists []iter.Seq2[*settlement, error]
		for _, accountID := range d.listed {
			lists = append(lists, c.Accounts.Settlements(ctx, accountID, time.Time{}))
		}
		list = inTurn(lists)
	}
	return withParty(list, func(s *settlement) (party, error) {
		account, err := d.ownerOf(ctx, s.Source.AccountID)
		return account.party, err
	})
}
