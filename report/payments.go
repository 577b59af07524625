package report

import (
	"cmp"
	"fmt"
	"io"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
	"github.com/maxpaygo/maxpay-go/payout"
)

// WritePayments writes a payment run's report, with a line for each source row.
//
// CSV and JSON Lines have these fields, in this order: line, externalId, recipient,
// name, taxId, amount, description, scheduledDate, outcome, reasonCode, reason, fix,
// transferId, status, sent, newRecipient and dryRun, which is true of any plan.
func WritePayments(w io.Writer, format Format, result *payout.Result) error {
	rows := func(yield func(*payout.Row, error) bool) {
		for _, original := range result.Rows {
			row := *original
			row.Reason, row.Transfer = cmp.Or(row.Reason, noReason), cmp.Or(row.Transfer, noTransfer)
			if !yield(&row, nil) {
				return
			}
		}
	}
	r := Report{
		Title: "Pagos por Max Pay", DryRun: result.PlanOnly,
		Summary: func() [][]Value { return paymentSummary(result) }, SummaryWidths: []int{24, 11, 24, 64},
		Tables: []AnyTable{Table[*payout.Row]{"Detalle", paymentColumns(result.PlanOnly), rows, len(result.Rows)}},
	}
	if r.DryRun {
		r.Title = "SIMULACIÓN: esta ejecución no pagó nada"
	}
	return r.Write(w, format)
}

// noTransfer stands in for nil, so that a column need not check.
var noTransfer = &maxpay.Transfer{}

func paymentColumns(planOnly bool) []Column[*payout.Row] {
	return []Column[*payout.Row]{
		{"line", "Línea", 1, 10, func(r *payout.Row) Value { return Integer(int64(r.Payment.Line)) }},
		{"externalId", "Identificador", 12, 44, func(r *payout.Row) Value { return Text(r.ExternalID) }},
		{"recipient", "CBU, CVU o alias", 4, 28, func(r *payout.Row) Value { return Text(r.Payment.Recipient()) }},
		{"name", "Razón social", 3, 36, func(r *payout.Row) Value { return Text(r.Payment.Name) }},
		{"taxId", "CUIT", 7, 16, func(r *payout.Row) Value { return Text(r.Payment.TaxID) }},
		{"amount", "Importe", 5, 21, paymentAmount},
		{"description", "Descripción", 8, 30, func(r *payout.Row) Value { return Text(r.Payment.Description) }},
		{"scheduledDate", "Fecha de pago", 9, 18, func(r *payout.Row) Value { return Day(r.Payment.Date) }},
		{"outcome", "Resultado", 2, 22, func(r *payout.Row) Value { return paymentOutcome(r.Outcome) }},
		{"reasonCode", "Código del motivo", 14, 23, func(r *payout.Row) Value { return Text(r.Reason.Code) }},
		{"reason", "Motivo", 10, 60, func(r *payout.Row) Value { return prose(r.Reason.Text, r.Reason.SpanishText) }},
		{"fix", "Qué hacer", 11, 60, func(r *payout.Row) Value { return prose(r.Reason.Fix, r.Reason.SpanishFix) }},
		{"transferId", "ID en Max Pay", 13, 19, func(r *payout.Row) Value { return Integer(r.Transfer.ID) }},
		{Name: "status", Value: func(r *payout.Row) Value { return Text(string(r.Transfer.Status)) }},
		{Name: "sent", Value: func(r *payout.Row) Value { return Bool(r.Sent) }},
		{"newRecipient", "Destinatario nuevo", 6, 22, newRecipient},
		{Name: "dryRun", Value: func(*payout.Row) Value { return Bool(planOnly) }},
	}
}

func paymentAmount(r *payout.Row) Value {
	if r.Payment.Amount.IsZero() {
		return Value{}
	}
	return Money(r.Payment.Amount.Decimal())
}

func newRecipient(r *payout.Row) Value {
	v := Bool(r.NewRecipient)
	if r.NewRecipient {
		v.cell, v.style = "Sí", Attention
	}
	return v
}

func paymentOutcome(o payout.Outcome) Value {
	description := outcome.DescribePayment(o)
	v := Translated(string(o), description.Spanish)
	if description.Action != outcome.Nothing {
		return v.As(Attention)
	}
	return v
}

func paymentSummary(result *payout.Result) [][]Value {
	var lines [][]Value
	if source := result.Source; source != nil {
		lines = append(lines, []Value{Text(fmt.Sprintf("Cuenta de origen: %d (%s). Importes en pesos.", source.ID, source.Alias)).As(Note)})
	}
	lines = append(lines, nil, []Value{Text("Resultado").As(Header), Text("Pagos").As(Header), Text("Importe").As(Header), Text("Qué significa").As(Header)})
	for _, o := range outcome.PaymentOrder {
		if n := result.Count(o); n > 0 {
			lines = append(lines, []Value{paymentOutcome(o), Integer(int64(n)), Money(result.Amount(o)), Text(outcome.DescribePayment(o).SpanishMeaning)})
		}
	}
	return append(lines, []Value{Text("Total").As(TotalText), Integer(int64(len(result.Rows))).As(TotalInteger), Money(result.Total).As(TotalMoney)})
}
