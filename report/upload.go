package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
)

const nothingUploaded = "SIMULACIÓN: no se cargó nada en Max Pay"

// Write writes an upload's report, with a line for each source row.
//
// CSV and JSON Lines have these fields, in this order: line, legalNumber,
// externalId, receivableType, issueDate, dueDate, taxId, businessName, amount,
// currencyCode, authCode, outcome, reasonCode, reason, fix, receivableId,
// receivableAccountId, cvu, alias and dryRun. Their amount has the sign that the
// document gave it; in a workbook, types that subtract are negative.
func Write(w io.Writer, format Format, result *bulk.Result) error {
	return uploadReport(result).Write(w, format)
}

func uploadReport(result *bulk.Result) Report {
	return Report{
		Title: "Carga de comprobantes en Max Pay", DryRun: result.DryRun, dryRunTitle: nothingUploaded,
		Summary: func() [][]Value { return uploadSummary(result) }, SummaryWidths: []int{11, 22, 20, 11, 24, 58},
		Tables: []AnyTable{tableOf("Detalle", uploadColumns(result.DryRun), result.Rows)},
	}
}

func uploadColumns(dryRun bool) []Column[bulk.Row] {
	return []Column[bulk.Row]{
		{"line", "Línea", 1, 10, func(r bulk.Row) Value { return Integer(int64(r.Document.Line)) }},
		{"legalNumber", "Comprobante", 2, 24, func(r bulk.Row) Value { return Text(r.Document.LegalNumber) }},
		{"externalId", "ID externo", 15, 24, func(r bulk.Row) Value { return Text(r.Document.ExternalID) }},
		{"receivableType", "Tipo", 4, 18, func(r bulk.Row) Value { return TypeOfReceivable(r.Document.Type) }},
		{"issueDate", "Emisión", 5, 13, func(r bulk.Row) Value { return Day(r.Document.IssueDate) }},
		{"dueDate", "Vencimiento", 6, 17, func(r bulk.Row) Value { return Day(r.Document.DueDate) }},
		{"taxId", "CUIT", 7, 16, func(r bulk.Row) Value { return Text(r.Document.TaxID) }},
		{"businessName", "Razón social", 8, 36, func(r bulk.Row) Value { return Text(r.Document.BusinessName) }},
		{"amount", "Importe", 9, 21, documentAmount},
		{"currencyCode", "Moneda", 10, 13, func(r bulk.Row) Value { return Text(cmp.Or(r.Document.Currency, "ARS")) }},
		{"authCode", "CAE", 14, 19, func(r bulk.Row) Value { return Text(r.Document.AuthCode) }},
		{"outcome", "Resultado", 3, 16, func(r bulk.Row) Value { return outcomeValue(r.Outcome, dryRun) }},
		{"reasonCode", "Código del motivo", 13, 23, func(r bulk.Row) Value { return reasonCode(r.Reason) }},
		{"reason", "Motivo", 11, 60, func(r bulk.Row) Value { return reasonText(r.Reason) }},
		{"fix", "Qué hacer", 12, 60, func(r bulk.Row) Value { return reasonFix(r.Reason) }},
		{"receivableId", "ID en Max Pay", 16, 19, func(r bulk.Row) Value { return Integer(r.ReceivableID) }},
		{"receivableAccountId", "ID de cuenta", 17, 17, func(r bulk.Row) Value { return Integer(orEmpty(r.Account).ID) }},
		{"cvu", "CVU", 18, 28, func(r bulk.Row) Value { return Text(orEmpty(r.Account).CVU) }},
		{"alias", "Alias", 19, 26, func(r bulk.Row) Value { return Text(orEmpty(r.Account).Alias) }},
		{Name: "dryRun", Value: func(bulk.Row) Value { return boolValue(dryRun) }},
	}
}

func documentAmount(r bulk.Row) Value {
	if r.Document.Amount.IsZero() {
		return Value{}
	}
	v := Money(r.Document.SignedAmount())
	v.text = r.Document.Amount.String()
	return v
}

func prose(english, spanish string) Value {
	return Translated(english, cmp.Or(spanish, english)).as(wrappedStyle)
}

func reasonCode(r *bulk.Reason) Value { return Text(orEmpty(r).Code) }
func reasonText(r *bulk.Reason) Value { return prose(orEmpty(r).Text, orEmpty(r).SpanishText) }
func reasonFix(r *bulk.Reason) Value  { return prose(orEmpty(r).Fix, orEmpty(r).SpanishFix) }

func outcomeValue(o outcome.Outcome, dryRun bool) Value {
	return describedOutcome(o, outcome.Describe(o, dryRun))
}

func describedOutcome(o outcome.Outcome, description outcome.Description) Value {
	v := Translated(string(o), description.Spanish)
	if description.Action != outcome.Nothing {
		return v.as(attentionStyle)
	}
	return v
}

var typeNames = map[maxpay.ReceivableType]string{
	"": "Sin tipo", maxpay.Invoice: "Factura", maxpay.Debt: "Nota de débito", maxpay.CreditNote: "Nota de crédito",
	maxpay.MissingProduct: "Faltante", maxpay.ReturnProduct: "Devolución", maxpay.BrokenProduct: "Rotura",
	maxpay.Adjustment: "Ajuste", maxpay.Retention: "Retención",
}

func typeName(t maxpay.ReceivableType) string { return cmp.Or(typeNames[t], string(t)) }

func uploadSummary(result *bulk.Result) [][]Value {
	counts := "Filas: %d. Clientes nuevos: %d. Cuentas nuevas: %d."
	if result.DryRun {
		counts = "Filas: %d. Clientes que se crearían: %d. Cuentas que se crearían: %d."
	}
	lines := [][]Value{
		NoteLine(fmt.Sprintf(counts, len(result.Rows), result.NewClients, result.NewAccounts)),
		NoteLine("Las notas de crédito y los demás comprobantes que restan deuda van en negativo."),
	}
	if slices.ContainsFunc(result.Rows, func(r bulk.Row) bool { return !fitsNumber(r.Document.Amount.Decimal()) }) {
		lines = append(lines, NoteLine("Los importes de más de 15 cifras van como texto: estos totales los incluyen, pero SUMA no."))
	}
	header := HeaderLine("Moneda", "Resultado", "Tipo", "Filas", "Importe", "Qué significa")
	return slices.Concat(lines, [][]Value{nil, header}, totalLines(result.Totals(), result.DryRun))
}

// totalLines lists the totals by currency, outcome and type, with a subtotal for each outcome and a total for each currency.
func totalLines(totals []bulk.Total, dryRun bool) [][]Value {
	slices.SortStableFunc(totals, func(a, b bulk.Total) int {
		return cmp.Or(
			cmp.Compare(a.Currency, b.Currency),
			cmp.Compare(slices.Index(outcome.TotalOrder, a.Outcome), slices.Index(outcome.TotalOrder, b.Outcome)),
			cmp.Compare(b.Type.Sign(), a.Type.Sign()),
			cmp.Compare(typeName(a.Type), typeName(b.Type)),
		)
	})
	var lines [][]Value
	var subtotal, total outcome.Sum
	for i, t := range totals {
		lines = append(lines, []Value{Text(t.Currency), outcomeValue(t.Outcome, dryRun), Text(typeName(t.Type)), Integer(int64(t.Rows)), Money(t.Amount)})
		subtotal.Add(t.Rows, t.Amount)
		total.Add(t.Rows, t.Amount)
		endsCurrency := i+1 == len(totals) || totals[i+1].Currency != t.Currency
		if endsCurrency || totals[i+1].Outcome != t.Outcome {
			words := outcome.Describe(t.Outcome, dryRun)
			lines = append(lines, append(sumLine(t.Currency, words.Spanish, "Subtotal", subtotal), Text(words.SpanishMeaning)), nil)
			subtotal = outcome.Sum{}
		}
		if endsCurrency {
			lines = append(lines, sumLine(t.Currency, "Todos los resultados", "Total", total), nil)
			total = outcome.Sum{}
		}
	}
	return lines
}

func sumLine(currency, outcomes, label string, sum outcome.Sum) []Value {
	return []Value{
		Text(currency).as(totalTextStyle), Text(outcomes).as(totalTextStyle), Text(label).as(totalTextStyle),
		Integer(int64(sum.Rows)).as(totalIntegerStyle), Money(sum.Amount).as(totalMoneyStyle),
	}
}
