package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/maxpaygo/maxpay-go/bulk"
)

func (b workbook) heading() string {
	if b.DryRun {
		return "SIMULACIÓN: no se cargó nada en Max Pay"
	}
	return "Carga de comprobantes en Max Pay"
}

func (b workbook) summary() table {
	style, counts := b.title, "Filas: %d. Clientes nuevos: %d. Cuentas nuevas: %d."
	if b.DryRun {
		style, counts = b.warning, "Filas: %d. Clientes que se crearían: %d. Cuentas que se crearían: %d."
	}
	rows := [][]cell{
		{text(style, b.heading())},
		{text(0, fmt.Sprintf(counts, len(b.Rows), b.NewClients, b.NewAccounts))},
		{text(0, "Las notas de crédito y los demás comprobantes que restan deuda van en negativo.")},
	}
	if slices.ContainsFunc(b.Rows, func(r bulk.Row) bool { return !fitsNumber(r.Document.Amount.Decimal()) }) {
		rows = append(rows, []cell{text(0, "Los importes de más de 15 cifras van como texto: estos totales los incluyen, pero SUMA no.")})
	}
	byType := b.Totals()
	rows = append(rows, nil, b.headerRow("Moneda", "Resultado", "Tipo", "Filas", "Importe", "Qué significa"))
	for _, currency := range runs(byType, func(t bulk.Total) string { return t.Currency }) {
		rows = append(rows, b.currencyRows(currency)...)
	}
	return table{
		name: "Resumen", widths: []float64{11, 22, 20, 11, 24, 58},
		rows: len(rows), row: func(i int) ([]cell, int) { return rows[i], 1 },
	}
}

func (b workbook) headerRow(titles ...string) []cell {
	var row []cell
	for _, title := range titles {
		row = append(row, text(b.header, title))
	}
	return row
}

var outcomeOrder = []bulk.Outcome{
	bulk.Created, bulk.Unchanged, bulk.Conflict, bulk.Rejected, bulk.Unknown, bulk.NotAttempted, bulk.Skipped,
}

// currencyRows lists one currency's totals by outcome and type, with a subtotal for each outcome.
func (b workbook) currencyRows(totals []bulk.Total) [][]cell {
	slices.SortStableFunc(totals, func(x, y bulk.Total) int {
		return cmp.Or(
			cmp.Compare(slices.Index(outcomeOrder, x.Outcome), slices.Index(outcomeOrder, y.Outcome)),
			cmp.Compare(y.Type.Sign(), x.Type.Sign()),
			cmp.Compare(typeName(x.Type), typeName(y.Type)),
		)
	})
	var rows [][]cell
	for _, group := range runs(totals, func(t bulk.Total) string { return string(t.Outcome) }) {
		for _, t := range group {
			rows = append(rows, []cell{
				text(b.text, t.Currency), b.outcomeCell(t.Outcome), text(b.text, typeName(t.Type)),
				count(b.integer, t.Rows), money(b.money, t.Amount),
			})
		}
		outcome := outcomeIn(b.Result, group[0].Outcome)
		rows = append(rows, append(b.totalRow(outcome.name, "Subtotal", group), text(b.text, outcome.meaning)), nil)
	}
	return append(rows, b.totalRow("Todos los resultados", "Total", totals), nil)
}

func (b workbook) totalRow(outcome, label string, totals []bulk.Total) []cell {
	var sum bulk.Total
	for _, t := range totals {
		sum.Rows, sum.Amount = sum.Rows+t.Rows, sum.Amount.Add(t.Amount)
	}
	return []cell{
		text(b.totalText, totals[0].Currency), text(b.totalText, outcome), text(b.totalText, label),
		count(b.totalInteger, sum.Rows), money(b.totalMoney, sum.Amount),
	}
}

// runs cuts totals wherever the key changes.
func runs(totals []bulk.Total, key func(bulk.Total) string) [][]bulk.Total {
	var all [][]bulk.Total
	start := 0
	for i := range totals {
		if i+1 == len(totals) || key(totals[i+1]) != key(totals[i]) {
			all, start = append(all, totals[start:i+1]), i+1
		}
	}
	return all
}
