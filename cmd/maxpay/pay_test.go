package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

// servePayments returns a fake, and a function that runs pay on a file and checks its status and output.
func servePayments(t *testing.T, opts ...maxpaytest.Option) (*maxpaytest.Server, func(file, flags string, status int, want string)) {
	env, fake := serve(t, opts...)
	journalPath := filepath.Join(t.TempDir(), "journal.db")
	return fake, func(file, flags string, status int, want string) {
		t.Helper()
		e := invoke(t, env, "", append([]string{"pay", file, "--journal", journalPath}, strings.Fields(flags)...)...)
		assert.Equal(t, status, e.status, "%s\n%s%s", flags, e.stdout, e.stderr)
		assert.Contains(t, e.stdout+e.stderr, want, flags)
	}
}

func TestPayDemo(t *testing.T) {
	e := invoke(t, nil, "", "pay", "--demo")
	assert.Equal(t, statusDone, e.status, e.stderr)
	assert.Contains(t, e.stdout, "60 exactly once with the file's recipient and amount, 0 duplicated")
}

func TestPayNeedsTheWholeTotal(t *testing.T) {
	fake, pay := servePayments(t)
	file := sample("supplier-payments.csv")
	pay(file, "", statusUsage, "add --confirm 3600.50")
	pay(file, "--dry-run --confirm 3600.50", statusDone, "3 recipients never paid before")
	pay(file, "--confirm 360050", statusUsage, "adds up to 3600.50")
	pay(file, "--confirm 3.600", statusUsage, "two decimals")
	pay(file, "--confirm 3600.500001", statusUsage, "two decimals")
	pay(file, "--confirm USD3600.50", statusUsage, "in pesos")
	pay(writeFile(t, "bad.csv", "OP;CBU;Importe\n1;molino.sur;5\n2;9,99E+21;5\n"), "--confirm 10", statusUsage, "turned into a number")
	require.Empty(t, fake.Transfers())

	pay(file, "--confirm 3.600,50 --json", statusDone, `"counts":{"paid":3}`)
	for _, total := range []string{"3600,5", "3,600.50", "$3.600,50"} {
		pay(file, "--json --confirm "+total, statusDone, `"counts":{"alreadyPaid":3}`)
	}
	assert.Len(t, fake.Transfers(), 3)
}

func TestPayNamesTheFlagThatARowNeeds(t *testing.T) {
	fake, pay := servePayments(t)
	file := writeFile(t, "banco.csv", "Alias;Monto\nmolino.sur;250,00\n")
	pay(file, "--confirm 250", statusUsage, "--run")
	fake.FailNextTransfer("Cuenta cerrada")
	pay(file, "--confirm 250 --run a", statusPerson, "Cuenta cerrada")
	retry := fmt.Sprint("--retry-failed ", fake.Transfers()[0].ID)
	pay(file, "--confirm 250 --run a", statusPerson, retry)
	pay(file, "--confirm 250 --run a --wait 0 "+retry, statusAgain, "1 row pending")
	pay(file, "--confirm 250 --run a "+retry, statusDone, "paid already")
	pay(file, "--run b --dry-run", statusDone, "1 row held")
	pay(file, "--confirm 250 --run b", statusPerson, "--allow-repeat")
	require.Len(t, fake.Transfers(), 2)
	pay(file, "--confirm 250 --run b --allow-repeat", statusDone, "paid")
	assert.Len(t, fake.Transfers(), 3)
}

func TestPayWithoutTheScopeSendsNothing(t *testing.T) {
	_, pay := servePayments(t, maxpaytest.WithScopes("receivables:read"))
	pay(sample("supplier-payments.csv"), "--confirm 3600.50", statusUsage, "the API key must")
}

func TestPayReports(t *testing.T) {
	_, pay := servePayments(t)
	file, folder := writeFile(t, "pagos.csv", "OP;Alias;Monto\nOP-1;molino.sur;250,50\n"), t.TempDir()
	pay(file, "--report "+filepath.Join(folder, "plan.csv"), statusUsage, "plan.csv")
	assert.Equal(t, []string{
		"line,externalId,recipient,name,taxId,amount,description,scheduledDate,outcome,reasonCode,reason,fix,transferId,status,sent,newRecipient,dryRun",
		"2,OP-1,molino.sur,,,250.50,,,toPay,,,,,,false,true,true",
	}, strings.Fields(readFile(t, filepath.Join(folder, "plan.csv"))))

	pay(file, "--confirm 250,50 --report "+filepath.Join(folder, "pagos.xlsx"), statusDone, "pagos.xlsx")
	book, err := excelize.OpenFile(filepath.Join(folder, "pagos.xlsx"))
	require.NoError(t, err)
	defer book.Close()
	rows, err := book.GetRows("Detalle")
	require.NoError(t, err)
	assert.Equal(t, []string{"2", "Pagado", "", "molino.sur", "250.50", "Sí"}, rows[1][:6])
}

func TestAJournalEntryShowsItsExternalID(t *testing.T) {
	for key, want := range map[string]string{
		"erp-mi%20firma-sa-trf-OP-1": "OP-1", "erp-mi%20firma-sa-trf-a%C3%B1o/molino.sur/1~r=2": "año/molino.sur/1",
		"erp-mi%20firma-sa-trf-OP~h=0a": "", "my-own-key": "",
	} {
		assert.Equal(t, want, externalIDOf(idem.Entry{EntryID: idem.EntryID{Company: "mi firma-sa", Key: key}, Operation: "POST /transfers"}), key)
	}
	assert.Equal(t, "saque 7", externalIDOf(idem.Entry{Operation: `withdrawal "saque 7"`}))
}
