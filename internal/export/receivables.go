package export

import (
	"context"
	"iter"
	"slices"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/report"
)

type receivable = maxpay.Receivable

var receivableStatuses = map[string]string{
	"PENDING": "Pendiente", "PAID": "Pagado", "EXPIRED": "Vencido", "SETTLED": "Liquidado", "DISABLED": "Anulado",
}

var receivables = listing[receivable]{
	name: "receivables", title: "Comprobantes",
	dates: []DateField{Issued, Due, Created}, statuses: receivableStatuses,
	groups: receivableStatuses, groupTitle: "Estado", amountTitle: "Importe",
	read: readReceivables,
	describe: func(r *receivable) facts {
		dates := map[DateField]maxpay.Date{Issued: r.IssueDate, Due: r.DueDate, Created: dayOf(r.CreationDate)}
		return facts{dates: dates, group: string(r.Status), currency: r.Currency, cents: debtCents(r)}
	},
	columns: []report.Column[row[receivable]]{
		id("receivableId", "ID en Max Pay", func(r *receivable) int64 { return r.ID }),
		text("legalNumber", "Comprobante", 24, func(r *receivable) string { return r.LegalNumber }),
		column("receivableType", "Tipo", 18, func(r *receivable) report.Value { return report.TypeOfReceivable(r.Type) }),
		enum("status", "Estado", receivableStatuses, func(r *receivable) maxpay.ReceivableStatus { return r.Status }),
		day("issueDate", "Emisión", func(r *receivable) maxpay.Date { return r.IssueDate }),
		day("dueDate", "Vencimiento", func(r *receivable) maxpay.Date { return r.DueDate }),
		partyTaxID[receivable](),
		partyName[receivable](),
		money("amount", "", func(r *receivable) maxpay.Amount { return r.Amount }),
		signedAmount(debtCents),
		text("currencyCode", "Moneda", 13, func(r *receivable) string { return r.Currency }),
		text("description", "Descripción", 40, func(r *receivable) string { return r.Description }),
		text("externalId", "ID externo", 24, func(r *receivable) string { return r.ExternalID }),
		id("parentReceivableId", "ID de su factura", func(r *receivable) int64 { return r.ParentID }),
		id("receivableAccountId", "ID de cuenta", func(r *receivable) int64 { return r.AccountID }),
		timestamp("creationDate", "Creación", func(r *receivable) time.Time { return r.CreationDate }),
	},
}

func debtCents(r *receivable) int64 {
	if r.Type.Sign() < 0 {
		return -r.Amount.Abs().Cents()
	}
	return r.Amount.Cents()
}

func readReceivables(ctx context.Context, c *maxpay.Client, f Filter) iter.Seq2[row[receivable], error] {
	d, err := readDirectory(ctx, c, f.TaxID)
	if err != nil {
		return failed[row[receivable]](err)
	}
	query := receivableQuery(f)
	list := c.Receivables.List(ctx, query)
	if f.TaxID != "" {
		list = receivablesOf(ctx, d, f.TaxID, query)
	}
	return withParty(list, func(r *receivable) (party, error) { return d.debtorOf(ctx, r) })
}

func receivableQuery(f Filter) maxpay.ReceivableFilter {
	var query maxpay.ReceivableFilter
	if len(f.Statuses) == 1 {
		query.Status = maxpay.ReceivableStatus(f.Statuses[0])
	}
	switch f.Date {
	case Issued:
		query.FromIssueDate, query.ToIssueDate = f.From, f.To
	case Due:
		query.FromDueDate, query.ToDueDate = f.From, f.To
	default:
		query.FromDate, query.ToDate = f.instants()
	}
	return query
}

// receivablesOf lists what is on a CUIT's own accounts, and then what names its clients on any other.
func receivablesOf(ctx context.Context, d *directory, taxID string, query maxpay.ReceivableFilter) iter.Seq2[*receivable, error] {
	clientIDs, err := d.readClients(ctx, taxID)
	if err != nil {
		return failed[*receivable](err)
	}
	var lists []iter.Seq2[*receivable, error]
	for _, accountID := range d.listed {
		ofAccount := query
		ofAccount.AccountID = accountID
		lists = append(lists, d.client.Receivables.List(ctx, ofAccount))
	}
	for _, clientID := range clientIDs {
		ofClient := query
		ofClient.ClientID = clientID
		lists = append(lists, where(d.client.Receivables.List(ctx, ofClient), func(r *receivable) bool {
			return r.ClientID == clientID && !slices.Contains(d.listed, r.AccountID)
		}))
	}
	return inTurn(lists)
}
