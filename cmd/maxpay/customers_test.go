package main

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

func TestSalesWithOnlyCodesUploadAfterTheirCustomers(t *testing.T) {
	env, fake := serve(t)
	list, sales := sample("customers.csv"), sample("customer-codes.csv")
	assert.Equal(t, counts{Rows: 3, NotAttempted: 3}, invoke(t, nil, "", "check", sales, "--json").counts(t, statusDone))
	early := invoke(t, env, "", "upload", sales, "--json")
	assert.Equal(t, counts{Rows: 3, Rejected: 3}, early.counts(t, statusPerson))
	assert.Contains(t, early.stdout, "maxpay customers")

	assert.Equal(t, counts{Rows: 3, Created: 3}, invoke(t, env, "", "customers", list, "--dry-run", "--json").counts(t, statusDone))
	assert.Empty(t, fake.Clients())
	assert.Equal(t, counts{Rows: 3, Created: 3}, invoke(t, env, "", "customers", list, "--json").counts(t, statusDone))
	assert.Equal(t, counts{Rows: 3, Created: 3}, invoke(t, env, "", "upload", sales, "--json").counts(t, statusDone))

	owed := map[string]string{}
	for _, a := range fake.Accounts() {
		for _, c := range fake.Clients() {
			if c.ID == a.ClientID {
				owed[c.TaxID] = a.PendingAmount.String()
			}
		}
	}
	assert.Equal(t, map[string]string{"30990001010": "1210.00", "30990002025": "2210.00", "30990003048": "3210.00"}, owed)
}

func TestCustomersShowsTheCVUInEveryOutput(t *testing.T) {
	env, fake := serve(t)
	client := fake.SeedClient(maxpaytest.Client{TaxID: "30712345671", BusinessName: "Sur", ExternalID: "0101"})
	a := fake.SeedAccount(maxpaytest.Account{ClientID: client.ID})
	const list = "Clave;CUIT;Nombre\n0101;30712345671;Sur\n0102;30712345672;Norte\n"
	run := func(args ...string) string {
		e := invoke(t, env, list, append([]string{"customers", "-", "--column", "customerCode=Clave"}, args...)...)
		require.Equal(t, statusPerson, e.status, e.stderr)
		return e.stdout
	}
	reportIn := func(name string) string {
		path := filepath.Join(t.TempDir(), name)
		run("--report", path)
		return path
	}
	inJSON := fmt.Sprintf(`"clientId":%d,"receivableAccountId":%d,"cvu":%q,"alias":%q`, client.ID, a.ID, a.CVU, a.Alias)
	assert.Regexp(t, "0101 +30712345671 +Sur +unchanged +"+a.CVU+" +"+a.Alias, run())
	assert.Contains(t, run("--json"), inJSON)
	assert.Contains(t, readFile(t, reportIn("r.jsonl")), inJSON)
	assert.Contains(t, readFile(t, reportIn("r.csv")), fmt.Sprintf("2,0101,30712345671,Sur,,,unchanged,,,,%d,%d,%s,%s,false", client.ID, a.ID, a.CVU, a.Alias))

	book, err := excelize.OpenFile(reportIn("r.xlsx"))
	require.NoError(t, err)
	defer book.Close()
	rows, err := book.GetRows("Clientes")
	require.NoError(t, err)
	assert.Equal(t, []string{"Línea", "Código", "CUIT", "Razón social", "Resultado", "CVU", "Alias"}, rows[0][:7])
	assert.Equal(t, []string{"2", "0101", "30712345671", "Sur", "Ya cargado", a.CVU, a.Alias}, rows[1][:7])
	assert.Contains(t, rows[2][9], "dígito verificador")
}

func TestCustomersDemoAgreesWithTheLedger(t *testing.T) {
	e := invoke(t, nil, "", "customers", "--demo", "--json")
	assert.Equal(t, counts{Rows: 8, Created: 6, Skipped: 2}, e.counts(t, statusDone))
	assert.Contains(t, e.stdout, `"clients":6,"accounts":6,"exact":6`)
}

func TestCustomersWithoutAScopeSaysWhichItNeeds(t *testing.T) {
	env, _ := serve(t, maxpaytest.WithScopes("clients:read", "receivable-accounts:read"))
	e := invoke(t, env, "", "customers", sample("customers.csv"), "--json")
	assert.Equal(t, counts{Rows: 3, NotAttempted: 3}, e.counts(t, statusUsage))
	assert.Contains(t, e.stderr, "the API key must")
}
