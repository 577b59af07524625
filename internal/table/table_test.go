package table_test

import (
	"fmt"
	"strings"

	"github.com/maxpaygo/maxpay-go/internal/table"
)

func Example() {
	payee := table.NewField("taxId", "cuit, cuil")
	amount := table.NewField("amount", "importe neto", "importe, monto")
	day := table.NewField("date", "fecha de pago")
	payments := &table.Layout{
		Holds:    "payments",
		Fields:   []*table.Field{payee, amount, day},
		Required: [][]*table.Field{{payee}, {amount}},
		Amounts:  []*table.Field{amount},
		Dates:    []*table.Field{day},
	}
	file := "Pagos de mayo\nC.U.I.T.;Monto;Imp. neto;Fecha pago\n30-71234567-1;9;1.234;4/5/26\n30-71234567-2;9;5,5;ayer\nTotal;18;1.239,5;\n"

	t, err := table.Open(strings.NewReader(file), payments, table.Options{})
	if err != nil {
		panic(err)
	}
	defer t.Close()
	if err := t.Survey(func(row table.Row) bool { return row.Text(payee) != "Total" }); err != nil {
		panic(err)
	}
	if err := t.Settle(); err != nil {
		panic(err)
	}
	err = t.Each(func(row table.Row) {
		cuit, cuitErr := row.Cell(payee).CUIT()
		paid, amountErr := row.Amount(amount)
		date, dateErr := row.Date(day)
		fmt.Printf("%d: %q %s %q (%v, %v, %v)\n", row.Line, cuit, paid, date, cuitErr, amountErr, dateErr)
	})
	fmt.Println(t.NotRows, err)
	// Output:
	// 3: "30712345671" 1234.00 "2026-05-04" (<nil>, <nil>, <nil>)
	// 4: "" 5.50 "" (wrong check digit, <nil>, not a date)
	// [5] <nil>
}
