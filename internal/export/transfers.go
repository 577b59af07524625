package export

import (
	"context"
	"iter"
	"sync"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/report"
)

type transfer = maxpay.Transfer

var (
	transferStatuses = map[string]string{
		"PENDING": "Pendiente", "PENDING_APPROVAL": "Espera aprobación", "SCHEDULED": "Programada", "COMPLETED": "Realizada", "FAILED": "Fallida",
	}
	transferTypes = map[string]string{"OUTGOING_TRANSFER": "A terceros", "INTERNAL_TRANSFER": "Entre cuentas propias"}
)

var transfers = listing[transfer]{
	name: "transfers", title: "Transferencias",
	dates: []DateField{Created, Executed}, statuses: transferStatuses,
	groups: transferStatuses, groupTitle: "Estado", amountTitle: "Importe",
	read: readTransfers,
	describe: func(t *transfer) facts {
		dates := map[DateField]maxpay.Date{Created: dayOf(t.CreationDate), Executed: dayOf(t.ExecutionDate)}
		return facts{dates: dates, group: string(t.Status), currency: t.Currency, cents: t.Amount.Cents()}
	},
	columns: []report.Column[row[transfer]]{
		id("transferId", "ID en Max Pay", func(t *transfer) int64 { return t.ID }),
		text("externalId", "ID externo", 24, func(t *transfer) string { return t.ExternalID }),
		enum("type", "Tipo", transferTypes, func(t *transfer) maxpay.TransferType { return t.Type }),
		enum("status", "Estado", transferStatuses, func(t *transfer) maxpay.TransferStatus { return t.Status }),
		partyTaxID[transfer](),
		partyName[transfer](),
		money("amount", "Importe", func(t *transfer) maxpay.Amount { return t.Amount }),
		text("currencyCode", "Moneda", 13, func(t *transfer) string { return t.Currency }),
		text("cbuCvu", "CBU o CVU", 28, func(t *transfer) string { return t.Destination.CBUCVU }),
		text("alias", "Alias", 26, func(t *transfer) string { return t.Destination.Alias }),
		text("description", "Descripción", 40, func(t *transfer) string { return t.Description }),
		timestamp("creationDate", "Creación", func(t *transfer) time.Time { return t.CreationDate }),
		day("scheduledDate", "Programada", func(t *transfer) maxpay.Date { return t.ScheduledDate }),
		timestamp("executionDate", "Ejecución", func(t *transfer) time.Time { return t.ExecutionDate }),
		text("failureReason", "Motivo de la falla", 40, func(t *transfer) string { return t.FailureReason }),
		id("sourceAccountId", "ID de cuenta de origen", func(t *transfer) int64 { return t.SourceAccountID }),
		id("contactId", "ID de contacto", func(t *transfer) int64 { return t.ContactID }),
	},
}

// readTransfers reads them all, since the list has no documented filter.
func readTransfers(ctx context.Context, c *maxpay.Client, _ Filter) iter.Seq2[row[transfer], error] {
	contacts := sync.OnceValues(func() (map[int64]party, error) { return readContacts(ctx, c) })
	return withParty(c.Transfers.List(ctx), func(t *transfer) (party, error) {
		payee := t.Destination.CounterParty
		if payee != (maxpay.Payee{}) || t.ContactID == 0 {
			return newParty(payee.TaxID, payee.Name), nil
		}
		byID, err := contacts()
		return byID[t.ContactID], err
	})
}

func readContacts(ctx context.Context, c *maxpay.Client) (map[int64]party, error) {
	byID := map[int64]party{}
	for contact, err := range c.Contacts.List(ctx) {
		if err != nil {
			return nil, err
		}
		byID[contact.ID] = newParty(contact.TaxID, contact.Name)
	}
	return byID, nil
}
