package report

import (
	"fmt"
	"io"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/reconcile"
)

// ageColumns are in the order of the chart's bars.
var ageColumns = []Column[reconcile.Balance]{
	{"notDue", "A vencer", 3, 18, func(b reconcile.Balance) Value { return amountValue(b.Debt.NotDue) }},
	{"days1To30", "1 a 30 días", 4, 18, func(b reconcile.Balance) Value { return amountValue(b.Debt.Days1To30) }},
	{"days31To60", "31 a 60 días", 5, 18, func(b reconcile.Balance) Value { return amountValue(b.Debt.Days31To60) }},
	{"days61To90", "61 a 90 días", 6, 18, func(b reconcile.Balance) Value { return amountValue(b.Debt.Days61To90) }},
	{"over90", "Más de 90 días", 7, 18, func(b reconcile.Balance) Value { return amountValue(b.Debt.Over90) }},
}

var netColumns = []Column[reconcile.Balance]{
	{"debt", "Deuda", 8, 18, func(b reconcile.Balance) Value { return amountValue(b.Debt.Total) }},
	{"notes", "Notas sin usar", 9, 18, func(b reconcile.Balance) Value { return amountValue(b.Notes) }},
	{"unapplied", "Cobros sin aplicar", 10, 21, func(b reconcile.Balance) Value { return amountValue(b.Unapplied) }},
	{"net", "Saldo", 11, 18, func(b reconcile.Balance) Value { return amountValue(b.Net) }},
}

// WriteBalances writes a line for each customer and currency. A workbook also has the totals, and a chart of the debt by age.
//
// CSV and JSON Lines have these fields, in this order: taxId, name, currencyCode,
// notDue, days1To30, days31To60, days61To90, over90, debt, notes, unapplied, net and date.
func WriteBalances(w io.Writer, format Format, balances *reconcile.Balances) error {
	totals, err := balances.Totals()
	if err != nil {
		return err
	}
	columns := []Column[reconcile.Balance]{
		{"taxId", "CUIT", 2, 16, func(b reconcile.Balance) Value { return Text(b.Customer.TaxID) }},
		{"name", "Cliente", 1, 36, func(b reconcile.Balance) Value { return Text(b.Customer.Name) }},
		{"currencyCode", "Moneda", 12, 13, func(b reconcile.Balance) Value { return Text(b.Currency) }},
	}
	columns = append(columns, ageColumns...)
	columns = append(columns, netColumns...)
	columns = append(columns, Column[reconcile.Balance]{Name: "date", Value: func(reconcile.Balance) Value { return Day(balances.Date) }})

	lines := [][]Value{
		NoteLine("Los días se cuentan desde el vencimiento o, si el comprobante no lo tiene, desde su emisión."),
		NoteLine("El saldo es la deuda menos las notas sin usar y los cobros sin aplicar. Si es negativo, es a favor del cliente."),
		nil,
	}
	r := Report{
		Title: "Saldos de clientes al " + spanishDate(balances.Date), SummaryWidths: []int{24, 22, 4, 24, 24, 24, 24},
		Summary: func() [][]Value { return lines },
		Tables:  []AnyTable{tableOf("Saldos", columns, balances.Customers)},
	}
	for _, total := range totals {
		lines = append(lines, HeaderLine("Antigüedad", "Importe ("+total.Currency+")"))
		if r.chart == nil {
			lastHeader := len(lines) + 1 // below the title
			r.chart = &barChart{
				title: "Deuda por antigüedad (" + total.Currency + ")", corner: fmt.Sprintf("D%d", lastHeader),
				firstRow: lastHeader + 1, lastRow: lastHeader + len(ageColumns),
			}
		}
		lines = append(lines, balanceLines(total)...)
	}
	if len(totals) == 0 {
		lines = append(lines, NoteLine("Ningún cliente tiene deuda ni saldo a favor."))
	}
	return r.Write(w, format)
}

func balanceLines(total reconcile.Balance) [][]Value {
	var lines [][]Value
	for _, age := range ageColumns {
		lines = append(lines, []Value{Text(age.Title), age.Value(total)})
	}
	return append(lines,
		[]Value{Text("Deuda").as(totalTextStyle), amountValue(total.Debt.Total).as(totalMoneyStyle)},
		[]Value{Text("Notas sin usar"), Money(total.Notes.Decimal().Neg())},
		[]Value{Text("Cobros sin aplicar"), Money(total.Unapplied.Decimal().Neg())},
		[]Value{Text("Saldo").as(totalTextStyle), amountValue(total.Net).as(totalMoneyStyle)},
		nil,
	)
}

// WriteStatement writes a line for each thing that changed what one customer owes.
//
// CSV and JSON Lines have these fields, in this order: date, kind, reference, debit,
// credit, balance, id, receivableAccountId and taxId.
func WriteStatement(w io.Writer, format Format, statement *reconcile.Statement) error {
	// side gives the amounts that have one sign.
	side := func(sign int) func(reconcile.StatementLine) Value {
		return func(l reconcile.StatementLine) Value {
			if l.Amount.Sign() != sign {
				return Value{}
			}
			return amountValue(l.Amount.Abs())
		}
	}
	columns := []Column[reconcile.StatementLine]{
		{"date", "Fecha", 1, 13, func(l reconcile.StatementLine) Value { return Day(l.Date) }},
		{"kind", "Concepto", 2, 26, func(l reconcile.StatementLine) Value {
			return Translated(string(l.Kind), capitalized(l.Kind.Words().Spanish))
		}},
		{"reference", "Referencia", 3, 36, func(l reconcile.StatementLine) Value { return Text(l.Reference) }},
		{"debit", "Debe", 4, 18, side(+1)},
		{"credit", "Haber", 5, 18, side(-1)},
		{"balance", "Saldo", 6, 18, func(l reconcile.StatementLine) Value { return amountValue(l.Balance) }},
		{"id", "ID en Max Pay", 7, 19, func(l reconcile.StatementLine) Value { return Integer(l.ID) }},
		{"receivableAccountId", "ID de cuenta", 8, 17, func(l reconcile.StatementLine) Value { return Integer(l.AccountID) }},
		{Name: "taxId", Value: func(reconcile.StatementLine) Value { return Text(statement.Customer.TaxID) }},
	}
	lines := [][]Value{
		nil,
		{Text("Cliente"), Text(statement.Customer.Name)},
		{Text("CUIT"), Text(statement.Customer.TaxID)},
		{Text("Saldo (ARS)").as(totalTextStyle), amountValue(statement.Balance).as(totalMoneyStyle)},
		nil,
		NoteLine("Un saldo negativo es a favor del cliente."),
	}
	return Report{
		Title: "Estado de cuenta al " + spanishDate(statement.Date), SummaryWidths: []int{16, 44},
		Summary: func() [][]Value { return lines },
		Tables:  []AnyTable{tableOf("Movimientos", columns, statement.Lines)},
	}.Write(w, format)
}

func spanishDate(d maxpay.Date) string { return d.Time(time.UTC).Format("02/01/2006") }
