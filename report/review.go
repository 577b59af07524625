package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/maxpaygo/maxpay-go/internal/xslices"
	"github.com/maxpaygo/maxpay-go/reconcile"
)

// deposit is a row of the review sheet. Each row is complete, so that the sheet can be sorted and filtered.
type deposit = *reconcile.DepositResult

const mostSuggestions = 3

// depositColumns puts the decision among the two frozen columns, so that it stays beside whichever suggestion is being read.
func (run Reconciliation) depositColumns(format Format) []Column[deposit] {
	columns := []Column[deposit]{
		{"depositId", "ID del depósito", 34, 18, func(d deposit) Value { return Integer(d.ID) }},
		{"receivableAccountId", "ID de cuenta", 35, 17, func(d deposit) Value { return Integer(d.AccountID) }},
		{"date", "Fecha", 5, 12, func(d deposit) Value { return Day(d.Date) }},
		{"amount", "Importe", 4, 15, func(d deposit) Value { return amountValue(d.Amount) }},
		{"currencyCode", "Moneda", 33, 13, func(d deposit) Value { return Text(d.Currency) }},
		{"text", "Texto del pago", 6, 23, func(d deposit) Value { return Text(d.Text).as(wrappedStyle) }},
		{"taxId", "CUIT", 30, 16, func(d deposit) Value { return Text(d.Customer.TaxID) }},
		{"name", "Cliente", 1, 26, func(d deposit) Value { return Text(d.Customer.Name).as(wrappedStyle) }},
		{"payerTaxId", "CUIT de quien pagó", 32, 23, func(d deposit) Value { return Text(d.Payer.TaxID) }},
		{"payerName", "Quién pagó", 31, 30, func(d deposit) Value { return Text(d.Payer.Name) }},
		{"state", "Estado", 7, 15, func(d deposit) Value { return stateValue(d.State) }},
		{"changed", "En esta corrida", 29, 18, func(d deposit) Value { return markValue(d.Changed, textStyle) }},
		{Name: "reasonCode", Value: reasonCodes},
		{"reason", "Motivo", 8, 34, reasonValue},
		{"documents", "Comprobantes pagados", 9, 36, paidDocuments},
		{"unapplied", "Sin aplicar", 10, 15, func(d deposit) Value { return amountValue(d.Unapplied) }},
		{"decision", "Decisión", 2, 20, decisionCell},
	}
	if format == XLSX {
		columns = append(columns, Column[deposit]{Title: "Qué puede escribir", Place: 3, Width: 36, Value: decisionHint})
	}
	for i := range mostSuggestions {
		columns = append(columns, suggestionColumns(i)...)
	}
	return append(columns,
		Column[deposit]{"reviewCode", "Código de control", 36, 22, run.reviewCode},
		Column[deposit]{Name: "dryRun", Value: func(deposit) Value { return boolValue(run.DryRun) }},
	)
}

func (run Reconciliation) reviewCode(d deposit) Value {
	if run.ReviewCode == nil {
		return Value{}
	}
	code := run.ReviewCode(d)
	return Value{text: code, cell: verbatim(code), style: textStyle}
}

// rulesOf returns the rules by which a deposit was applied, each once.
func rulesOf(d deposit) []reconcile.Rule {
	var rules []reconcile.Rule
	for _, entry := range d.Entries {
		if !slices.Contains(rules, entry.Rule) {
			rules = append(rules, entry.Rule)
		}
	}
	return rules
}

func reasonCodes(d deposit) Value {
	codes := xslices.Map(rulesOf(d), func(rule reconcile.Rule) string { return string(rule) })
	if d.Reason != "" {
		codes = append(codes, string(d.Reason))
	}
	return Text(strings.Join(codes, " "))
}

func reasonValue(d deposit) Value {
	phrases := xslices.Map(rulesOf(d), reconcile.Rule.Words)
	if d.Reason != "" {
		phrases = append(phrases, d.Reason.Words())
	}
	if d.State == reconcile.StateReversed {
		phrases = append(phrases, reconcile.RuleReversed.Words())
	}
	return sentence(phrases...)
}

func paidDocuments(d deposit) Value {
	var names []string
	named := map[int64]bool{}
	for _, entry := range d.Entries {
		for _, document := range entry.Documents {
			if !named[document.ID] {
				named[document.ID] = true
				names = append(names, DocumentName(document))
			}
		}
		for _, deduction := range entry.Deductions {
			names = append(names, deduction.LegalNumber)
		}
	}
	return nameList(names)
}

// decisionCell is formatted as text, or a spreadsheet would turn 101,110 into a number and 1-5 into a date.
func decisionCell(d deposit) Value {
	v := Value{cell: verbatim(""), style: textStyle}
	if d.State == reconcile.StateNeedsPerson {
		return v.as(attentionStyle)
	}
	return v
}

func decisionHint(d deposit) Value {
	const shortfall = " Si falta dinero, agregue «ajuste» para no reclamarlo."
	var hint string
	switch {
	case len(d.Suggestions) > 0:
		hint = "El número de una sugerencia, o los comprobantes que paga." + shortfall
	case d.State == reconcile.StateNeedsPerson:
		hint = "Los comprobantes que paga, cuando estén cargados." + shortfall
	case d.State == reconcile.StateCredit && len(d.Entries) == 0:
		hint = "Los comprobantes que paga, si los hay."
	case leavesPartOpen(d):
		hint = "«ajuste» para no reclamar lo que faltó, o «deshacer» si está mal aplicado."
	case len(d.Entries) > 0:
		hint = "«deshacer», si está mal aplicado."
	}
	return Text(hint).as(wrappedStyle)
}

// leavesPartOpen reports whether the deposit's last word on some document is a part payment.
func leavesPartOpen(d deposit) bool {
	open := map[int64]bool{}
	for _, entry := range d.Entries {
		for _, document := range entry.Documents {
			if document.Closes {
				delete(open, document.ID)
			} else {
				open[document.ID] = true
			}
		}
	}
	return len(open) > 0
}

func suggestionColumns(i int) []Column[deposit] {
	const firstPlace, columnsEach = 11, 3
	column := func(offset int, name, title string, width int, value func(reconcile.Proposal) Value) Column[deposit] {
		return Column[deposit]{
			Name: fmt.Sprintf("%s%d", name, i+1), Title: fmt.Sprintf("%s %d", title, i+1), Place: firstPlace + i*columnsEach + offset, Width: width,
			Value: func(d deposit) Value {
				if i >= len(d.Suggestions) {
					return Value{}
				}
				return value(d.Suggestions[i])
			},
		}
	}
	return []Column[deposit]{
		column(0, "suggestion", "Sugerencia", 36, suggestedDocuments),
		column(1, "why", "Por qué", 26, func(p reconcile.Proposal) Value { return sentence(p.Why) }),
		column(2, "difference", "Diferencia", 16, func(p reconcile.Proposal) Value { return amountValue(p.Difference) }),
	}
}

func suggestedDocuments(p reconcile.Proposal) Value {
	return nameList(xslices.Map(p.Documents, DocumentName))
}

func reviewInstructions() [][]Value {
	example := func(written, meaning string) []Value {
		return []Value{Text(written).as(attentionStyle), Text(meaning).as(noteStyle)}
	}
	return [][]Value{
		{Text("Cómo revisar").as(titleStyle)},
		NoteLine("En la hoja " + depositsSheet + ", complete la columna Decisión y devuelva el archivo. Lo que quede vacío no cambia."),
		nil,
		example("2", "Aplica la sugerencia 2, tal como figura en esa fila."),
		example("FA-0001-00000101, FA-0001-00000105", "Aplica esos comprobantes, en ese orden. También sirve 101, 105."),
		example("2 ajuste", "Aplica la sugerencia 2, y cierra con un ajuste lo que falte. Sin «ajuste», el cliente lo sigue debiendo."),
		example("ajuste", "Cierra con un ajuste la factura que el depósito pagó en parte."),
		example("deshacer", "Deja el depósito sin aplicar, y sus facturas vuelven a estar pendientes."),
		example("deshacer FA-0001-00000107", "Deshace lo aplicado, y aplica ese comprobante en su lugar."),
		nil,
		NoteLine("Cada Diferencia es el dinero sin aplicar menos los comprobantes sugeridos: si es negativa, falta dinero."),
		NoteLine("Si lo que falta es una retención, no escriba «ajuste»: la factura se cierra cuando se cargue el certificado."),
		NoteLine("La hoja " + documentsSheet + " tiene la fecha y el importe de cada comprobante aplicado o sugerido."),
		NoteLine("Puede ordenar, filtrar y borrar filas. No cambie ni borre las columnas ID del depósito y Código de control."),
	}
}
