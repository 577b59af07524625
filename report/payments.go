package report

import (
	"fmt"
	"io"

	"github.com/maxpaygo/maxpay-go/internal/outcome"
	"github.com/maxpaygo/maxpay-go/payout"
)

// WritePayments writes a payment run's report, with a line for each source row.
//
// CSV and JSON Lines have these fields, in this order: line, externalId, recipient,
// name, taxId, amount, description, scheduledDate, outcome, reasonCode, reason, fix,
// transferId, status, sent, newRecipient and dryRun, which is true of any plan.
func WritePayments(w io.Writer, format Format, result *payout.Result) error {
	return Report{
		Title: "Pagos por Max Pay", DryRun: result.PlanOnly, dryRunTitle: "SIMULACIÓN: esta ejecución no pagó nada",
		Summary: func() [][]Value { return paymentSummary(result) }, SummaryWidths: []int{24, 11, 24, 64},
		Tables: []AnyTable{tableOf("Detalle", paymentColumns(result.PlanOnly), result.Rows)},
	}.Write(w, format)
}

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
		{"reasonCode", "Código del motivo", 14, 23, func(r *payout.Row) Value { return reasonCode(r.Reason) }},
		{"reason", "Motivo", 10, 60, func(r *payout.Row) Value { return reasonText(r.Reason) }},
		{"fix", "Qué hacer", 11, 60, func(r *payout.Row) Value { return reasonFix(r.Reason) }},
		{"transferId", "ID en Max Pay", 13, 19, func(r *payout.Row) Value { return Integer(orEmpty(r.Transfer).ID) }},
		{Name: "status", Value: func(r *payout.Row) Value { return Text(string(orEmpty(r.Transfer).Status)) }},
		{Name: "sent", Value: func(r *payout.Row) Value { return boolValue(r.Sent) }},
		{"newRecipient", "Destinatario nuevo", 6, 22, func(r *payout.Row) Value { return markValue(r.NewRecipient, attentionStyle) }},
		{Name: "dryRun", Value: func(*payout.Row) Value { return boolValue(planOnly) }},
	}
}

func paymentAmount(r *payout.Row) Value {
	if r.Payment.Amount.IsZero() {
		return Value{}
	}
	return Money(r.Payment.Amount.Decimal())
}

func paymentOutcome(o payout.Outcome) Value { return describedOutcome(o, outcome.DescribePayment(o)) }

func paymentSummary(result *payout.Result) [][]Value {
	var lines [][]Value
	if source := result.Source; source != nil {
		lines = append(lines, NoteLine(fmt.Sprintf("Cuenta de origen: %d (%s). Importes en pesos.", source.ID, source.Alias)))
	}
	lines = append(lines, nil, HeaderLine("Resultado", "Pagos", "Importe", "Qué significa"))
	for _, o := range outcome.PaymentOrder {
		if n := result.Count(o); n > 0 {
			lines = append(lines, []Value{paymentOutcome(o), Integer(int64(n)), Money(result.Amount(o)), Text(outcome.DescribePayment(o).SpanishMeaning)})
		}
	}
	return append(lines, []Value{Text("Total").as(totalTextStyle), Integer(int64(len(result.Rows))).as(totalIntegerStyle), Money(result.Total).as(totalMoneyStyle)})
}
