package main

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

// officeWithDebts has a customer with a debt of each age and an unapplied deposit, and another with one invoice.
func officeWithDebts(t *testing.T) *office {
	o := newOffice(t)
	for i, daysLate := range []int{0, 30, 31, 90, 91} {
		due := o.today.AddDays(-daysLate)
		o.document(maxpaytest.Receivable{Amount: maxpaytest.Cents(1000_00 << i), IssueDate: due.AddDays(-10).String(), DueDate: due.String()})
	}
	o.pay(55_50, "")
	o.openAccount("Bar\x1b[2J", "30990002025")
	o.invoices(7_00)
	return o
}

func TestBalancesByAge(t *testing.T) {
	o := officeWithDebts(t)
	text := o.run(statusDone, "balances").stdout
	assert.Regexp(t, `Kiosco Sur +30990001010 +1000.00 +2000.00 +4000.00 +8000.00 +16000.00 +-55.50 +30944.50\n`, text)
	assert.Regexp(t, `Total +1000.00 +2007.00 +4000.00 +8000.00 +16000.00 +-55.50 +30951.50\n`, text)
	assert.NotContains(t, text, "\x1b")

	object := o.run(statusDone, "balances", "--json").stdout
	assert.Contains(t, object, `"customers":[{"customer":{"taxId":"30990001010","name":"Kiosco Sur"}`)
	assert.Contains(t, object, `"totals":[{"currency":"ARS","debt":{"notDue":1000.00,"days1To30":2007.00,"days31To60":4000.00,`+
		`"days61To90":8000.00,"over90":16000.00,"total":31007.00},"notes":0.00,"unapplied":55.50,"net":30951.50}]`)

	path := filepath.Join(t.TempDir(), "saldos.csv")
	o.run(statusDone, "balances", "--report", path)
	assert.Contains(t, readFile(t, path), "taxId,name,currencyCode,notDue,days1To30,days31To60,days61To90,over90,debt,notes,unapplied,net,date\n"+
		"30990001010,Kiosco Sur,ARS,1000.00,2000.00,4000.00,8000.00,16000.00,31000.00,0.00,55.50,30944.50,"+o.today.String())
}

func TestBalancesChartShowsTheDebtByAge(t *testing.T) {
	book := officeWithDebts(t).report(statusDone, "balances")
	assert.Equal(t, [][]string{
		{"A vencer", "1,000.00"}, {"1 a 30 días", "2,007.00"}, {"31 a 60 días", "4,000.00"}, {"61 a 90 días", "8,000.00"}, {"Más de 90 días", "16,000.00"},
	}, book.rows("Resumen")[5:10])
	chart, found := book.Pkg.Load("xl/charts/chart1.xml")
	require.True(t, found)
	assert.Contains(t, fmt.Sprintf("%s", chart), "!$A$6:$A$10<")
	assert.Contains(t, fmt.Sprintf("%s", chart), "!$B$6:$B$10<")
	summary, _ := book.Pkg.Load("xl/worksheets/sheet1.xml")
	assert.Contains(t, fmt.Sprintf("%s", summary), "<drawing ")
}

func TestBalancesChangeNothing(t *testing.T) {
	o := newOffice(t)
	o.invoices(100_00)
	o.pay(100_00, "")
	assert.Contains(t, o.run(statusDone, "balances").stdout, "no customer owes anything")
	assert.Len(t, o.report(statusDone, "balances").rows("Saldos"), 1)
	assert.Equal(t, "-", o.statuses())
	assert.Len(t, o.reconcile(statusDone).Entries, 1)
}

func TestStatementHasARunningBalance(t *testing.T) {
	o := newOffice(t)
	o.invoices(100_00, 250_00)
	o.pay(100_00, "mayo")
	text := o.run(statusDone, "balances", "--customer", "30-99000101-0").stdout
	assert.Regexp(t, `(?s)FA-0001-00000101 +100.00 +100.00\n.*FA-0001-00000102 +250.00 +350.00\n.*deposit +mayo +-100.00 +250.00\n.*owes 250.00`, text)
	assert.Contains(t, o.run(statusDone, "balances", "--customer", kioskTaxID, "--json").stdout, `"amount":-100.00,"balance":250.00}],"balance":250.00}`)

	rows := o.report(statusDone, "balances", "--customer", kioskTaxID).rows("Movimientos")
	assert.Equal(t, []string{"Factura", "FA-0001-00000102", "250.00", "", "350.00"}, rows[2][1:6])
	assert.Equal(t, []string{"Depósito", "mayo", "", "100.00", "250.00"}, rows[3][1:6])

	assert.Contains(t, o.run(statusUsage, "balances", "--customer", "30990002025").stderr, "no account or document is of the CUIT 30990002025")
	assert.Contains(t, o.run(statusUsage, "balances", "--customer", "Kiosco").stderr, "write a CUIT")
}

func TestBalancesDemo(t *testing.T) {
	assert.Regexp(t, `Total .* 1883590.00\n`, (&office{t: t}).run(statusDone, "balances", "--demo").stdout)
}
