package main

import (
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

const (
	kioscoCUIT  = "30712345671"
	formulaCUIT = "30700001128"
	formulaName = "=1+1"
)

// seedBooks has one customer active late on 31 May in Argentina, which is June in UTC, and another on 1 June.
func seedBooks(t *testing.T) (vars, *maxpaytest.Server) {
	env, fake := serve(t, maxpaytest.WithStartTime(time.Date(2026, 6, 1, 2, 30, 0, 0, time.UTC)))
	client := fake.Client()
	for i, c := range []maxpaytest.Client{{BusinessName: "Kiosco Sur", TaxID: kioscoCUIT}, {BusinessName: formulaName, TaxID: formulaCUIT}} {
		account := fake.SeedAccount(maxpaytest.Account{ClientID: fake.SeedClient(c).ID})
		issued := []string{"2026-05-31", "2026-06-01"}[i]
		invoice := maxpaytest.Receivable{AccountID: account.ID, Amount: 100_10, LegalNumber: fmt.Sprint("F-", i), IssueDate: issued, DueDate: "2026-07-01"}
		fake.SeedReceivable(invoice)
		_, err := fake.Deposit(account.ID, maxpaytest.Cents(100_10+i))
		require.NoError(t, err)
		_, err = fake.Settle(account.ID)
		require.NoError(t, err)
		invoice.LegalNumber, invoice.DueDate = fmt.Sprint("P-", i), "2026-08-01"
		invoice = fake.SeedReceivable(invoice)
		if i == 0 {
			fake.SeedReceivable(maxpaytest.Receivable{AccountID: account.ID, Amount: 20_00, LegalNumber: "NC-0", Type: "CREDIT_NOTE", ParentID: invoice.ID})
		}
		_, _, err = client.Transfers.Ensure(t.Context(), maxpay.TransferParams{
			ExternalID: fmt.Sprint("OP-", i), SourceAccountID: fake.CurrentAccounts()[0].ID, Amount: maxpay.MustParseAmount("5"),
			Destination: maxpay.Destination{Alias: "proveedor.uno", CounterParty: maxpay.Payee{Name: c.BusinessName, TaxID: c.TaxID}},
		})
		require.NoError(t, err)
		fake.Advance(time.Hour)
	}
	closed := fake.SeedClient(maxpaytest.Client{BusinessName: "Cerrada SA", TaxID: "33710003330"})
	fake.SeedAccount(maxpaytest.Account{ClientID: closed.ID, Status: "DISABLED"})
	return env, fake
}

// exported returns the named columns of each row, joined by spaces.
func exported(t *testing.T, env vars, args, columns string) []string {
	t.Helper()
	e := invoke(t, env, "", strings.Fields("export "+args)...)
	require.Zero(t, e.status, e.stderr)
	lines, err := csv.NewReader(strings.NewReader(e.stdout)).ReadAll()
	require.NoError(t, err)
	var rows []string
	for _, line := range lines[1:] {
		byName := map[string]string{}
		for i, name := range lines[0] {
			byName[name] = line[i]
		}
		var cells []string
		for name := range strings.FieldsSeq(columns) {
			require.Contains(t, byName, name)
			cells = append(cells, byName[name])
		}
		rows = append(rows, strings.Join(cells, " "))
	}
	return rows
}

// behind puts a server of the test's own in front of the fake.
func behind(t *testing.T, env vars, handler http.HandlerFunc) {
	front := httptest.NewServer(handler)
	t.Cleanup(front.Close)
	env[envBaseURL] = front.URL + "/v1"
}

func TestExportFiltersWhetherOrNotTheServerDoes(t *testing.T) {
	t.Parallel()
	for _, ignored := range []string{"", "clientTaxId taxId clientId receivableAccountId status fromDate toDate fromIssueDate toIssueDate fromDueDate toDueDate"} {
		env, fake := seedBooks(t)
		behind(t, env, func(w http.ResponseWriter, r *http.Request) {
			query := r.URL.Query()
			for name := range strings.FieldsSeq(ignored) {
				if name != "status" || r.URL.Path != "/v1/receivable-accounts" { // without it, only the active ones are listed
					query.Del(name)
				}
			}
			r.URL.RawQuery = query.Encode()
			fake.ServeHTTP(w, r)
		})
		for _, tc := range []struct{ args, columns, want string }{
			{"receivables --cuit 30-71234567-1", "legalNumber businessName amount signedAmount", "F-0 Kiosco Sur 100.10 100.10|P-0 Kiosco Sur 100.10 100.10|NC-0 Kiosco Sur 20.00 -20.00"},
			{"receivables", "legalNumber", "F-0|P-0|NC-0|F-1|P-1"},
			{"receivables --to 2026-05-31", "legalNumber", "F-0|P-0"},
			{"receivables --from 2026-06-01", "legalNumber taxId businessName", "F-1 30700001128 '=1+1|P-1 30700001128 '=1+1"},
			{"receivables --date due --from 2026-08-01", "legalNumber", "P-0|P-1"},
			{"receivables --date creation --to 2026-05-31", "legalNumber", "F-0|P-0|NC-0"},
			{"receivables --status settled", "legalNumber", "F-0|F-1"},
			{"receivables --status paid,Pending", "legalNumber", "P-0|NC-0|P-1"},
			{"accounts", "businessName status", "Kiosco Sur ACTIVE|'=1+1 ACTIVE|Cerrada SA DISABLED"},
			{"accounts --status disabled", "taxId", "33710003330"},
			{"accounts --cuit " + kioscoCUIT, "pendingAmount", "80.10"},
			{"accounts --to 2026-05-31", "taxId", kioscoCUIT},
			{"movements --to 2026-05-31", "taxId signedAmount", kioscoCUIT + " 100.10|" + kioscoCUIT + " -100.10"},
			{"movements --from 2026-06-01", "signedAmount", "100.11|-100.11"},
			{"movements --cuit " + formulaCUIT, "signedAmount", "100.11|-100.11"},
			{"transfers --to 2026-05-31", "externalId businessName", "OP-0 Kiosco Sur"},
			{"transfers --cuit " + formulaCUIT, "externalId", "OP-1"},
			{"transfers --status completed --date execution --from 2026-06-01", "externalId", "OP-1"},
			{"settlements --status settled", "taxId collectedAmount", kioscoCUIT + " 100.10|" + formulaCUIT + " 100.11"},
			{"settlements --from 2026-06-01", "taxId", formulaCUIT},
			{"settlements --cuit " + kioscoCUIT, "businessName cycleDate", "Kiosco Sur 2026-05-31"},
		} {
			assert.ElementsMatch(t, strings.Split(tc.want, "|"), exported(t, env, tc.args, tc.columns), "%s, ignoring %q", tc.args, ignored)
		}
		assert.Empty(t, exported(t, env, "transfers --status failed", "externalId"))
	}
}

func TestExportNamesTheClientOfASharedAccount(t *testing.T) {
	env, fake := seedBooks(t)
	client := fake.Client()
	driver, _, err := client.Associates.Ensure(t.Context(), maxpay.AssociateParams{
		Type: "DRIVER", Name: "Reparto", LastName: "Uno", TaxID: "20301234563", DocumentNumber: "30123456", Phone: "+541100000000", Email: "reparto@example.com",
	})
	require.NoError(t, err)
	shared := fake.SeedAccount(maxpaytest.Account{AssociateID: driver.ID})
	fake.SeedReceivable(maxpaytest.Receivable{AccountID: shared.ID, ClientID: fake.Clients()[0].ID, Amount: 1, LegalNumber: "R-1"})

	assert.Contains(t, exported(t, env, "receivables", "legalNumber businessName"), "R-1 Kiosco Sur")
	assert.ElementsMatch(t, []string{"F-0", "P-0", "NC-0", "R-1"}, exported(t, env, "receivables --cuit "+kioscoCUIT, "legalNumber"))
}

func TestExportNeedsOnlyTheScopesThatDoctorChecks(t *testing.T) {
	for _, needs := range accessTable {
		if needs.topCommand() == "export" {
			env, fake := serve(t, maxpaytest.WithScopes(needs.scopes()...))
			fake.SeedAccount(maxpaytest.Account{ClientID: fake.SeedClient(maxpaytest.Client{BusinessName: "Sur", TaxID: kioscoCUIT}).ID})
			e := invoke(t, env, "", strings.Fields(needs.command+" --cuit "+kioscoCUIT)...)
			assert.Zero(t, e.status, e.stderr)
		}
	}
	env, _ := serve(t, maxpaytest.WithScopes("clients:read"))
	assert.Contains(t, invoke(t, env, "", "export", "movements").stderr, "the API key must read receivable-accounts and movements")
}

func TestExportRefusesAFilterWithNoMeaning(t *testing.T) {
	env, fake := serve(t)
	for args, want := range map[string]string{
		"":                                            "name a command",
		"movements --status pending":                  "movements have no status",
		"receivables --status completed":              "PENDING",
		"accounts --date due":                         "creation",
		"receivables --date due":                      "needs --from",
		"receivables --cuit 3071234567":               "11 digits",
		"receivables --from 31/05/2026":               "2026-05-31",
		"receivables --report deuda.pdf":              ".xlsx",
		"receivables --json":                          "needs --report",
		"transfers --from 2026-06-01 --to 2026-05-31": "is after",
	} {
		e := invoke(t, env, "", strings.Fields("export "+args)...)
		assert.Equal(t, statusUsage, e.status, args)
		assert.Contains(t, e.stderr, want)
	}
	assert.Zero(t, fake.Stats().Requests)
}

func TestAListThatEndsEarlyLeavesNoRows(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		kind   string
		spoil  func(http.ResponseWriter, *http.Request, context.CancelFunc) (answered bool)
		status int
	}{
		"a refused page": {"receivables", func(w http.ResponseWriter, r *http.Request, _ context.CancelFunc) bool {
			if r.URL.Query().Get("page") == "3" {
				w.WriteHeader(http.StatusForbidden)
				return true
			}
			return false
		}, statusUsage},
		"a page that is always empty": {"receivables", func(w http.ResponseWriter, r *http.Request, _ context.CancelFunc) bool {
			if r.URL.Query().Get("page") == "3" {
				w.Header().Set("X-Total-Count", "450")
				_, _ = io.WriteString(w, "[]")
				return true
			}
			return false
		}, statusAgain},
		"a refused account": {"movements", func(w http.ResponseWriter, r *http.Request, _ context.CancelFunc) bool {
			if strings.HasSuffix(r.URL.Path, "/movements") {
				w.WriteHeader(http.StatusForbidden)
				return true
			}
			return false
		}, statusUsage},
		"an interrupt": {"movements", func(_ http.ResponseWriter, r *http.Request, interrupt context.CancelFunc) bool {
			if strings.HasSuffix(r.URL.Path, "/movements") {
				interrupt()
				<-r.Context().Done()
				return true
			}
			return false
		}, statusAgain},
	} {
		t.Run(name, func(t *testing.T) {
			env, fake := serve(t)
			account := fake.SeedAccount(maxpaytest.Account{ClientID: fake.SeedClient(maxpaytest.Client{BusinessName: "Sur", TaxID: kioscoCUIT}).ID})
			for range 450 {
				fake.SeedReceivable(maxpaytest.Receivable{AccountID: account.ID, Amount: 1})
			}
			older := writeFile(t, "older.csv", "older")
			for _, flags := range [][]string{nil, {"--report", older}, {"--report", filepath.Join(filepath.Dir(older), "new.xlsx")}} {
				ctx, interrupt := context.WithCancel(t.Context())
				behind(t, env, func(w http.ResponseWriter, r *http.Request) {
					if !tc.spoil(w, r, interrupt) {
						fake.ServeHTTP(w, r)
					}
				})
				e := invokeIn(ctx, env, nil, append([]string{"export", tc.kind}, flags...)...)
				interrupt()
				assert.Equal(t, tc.status, e.status, e.stderr)
				assert.Contains(t, e.stderr, "no row was written")
				assert.Empty(t, e.stdout)
			}
			assert.Equal(t, "older", readFile(t, older))
			left, err := os.ReadDir(filepath.Dir(older))
			require.NoError(t, err)
			assert.Len(t, left, 1)
		})
	}
}

func TestExportToAFullDiskIsNotStatus0(t *testing.T) {
	env, _ := serve(t)
	assert.Equal(t, statusAgain, run(t.Context(), []string{"export", "accounts"}, env.get, nil, fullDisk{}, io.Discard))
}

func TestExportReadsManyAccountsSideBySide(t *testing.T) {
	env, fake := serve(t)
	var want []string
	for i := range 40 {
		owner := fake.SeedClient(maxpaytest.Client{BusinessName: fmt.Sprint("Sucursal ", i), TaxID: kioscoCUIT, BranchExternalCode: fmt.Sprint(i)})
		_, err := fake.Deposit(fake.SeedAccount(maxpaytest.Account{ClientID: owner.ID}).ID, maxpaytest.Cents(100*(i+1)))
		require.NoError(t, err)
		want = append(want, fmt.Sprintf("Sucursal %d %d.00", i, i+1))
	}
	// Neither of the first two requests is answered until the other has come.
	var arrived atomic.Int32
	both := make(chan struct{})
	behind(t, env, func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/movements") {
			if arrived.Add(1) == 2 {
				close(both)
			}
			<-both
		}
		fake.ServeHTTP(w, r)
	})
	assert.ElementsMatch(t, want, exported(t, env, "movements", "businessName amount"))
	assert.EqualValues(t, 40, arrived.Load())
}

func TestExportAsAWorkbookAndAsJSONLines(t *testing.T) {
	env, _ := seedBooks(t)
	path := filepath.Join(t.TempDir(), "deuda.xlsx")
	assert.Equal(t, "3 rows written to "+path+".\n", invoke(t, env, "", "export", "receivables", "--status", "pending", "--report", path).stdout)
	book, err := excelize.OpenFile(path)
	require.NoError(t, err)
	defer book.Close()
	summary, err := book.GetRows("Resumen")
	require.NoError(t, err)
	assert.Contains(t, summary, []string{"Solo en estado: Pendiente."})
	assert.Contains(t, summary, []string{"ARS", "Pendiente", "3", "180.20"})
	rows, err := book.GetRows("Comprobantes")
	require.NoError(t, err)
	assert.Subset(t, rows[1], []string{"P-1", "Factura", "Pendiente", formulaName, "01/06/2026 00:30"})

	path = filepath.Join(t.TempDir(), "cuentas.jsonl")
	e := invoke(t, env, "", "export", "accounts", "--report", path, "--json")
	assert.Contains(t, e.stdout, `"kind":"accounts","rows":3`)
	assert.Contains(t, readFile(t, path), `"taxId":"30700001128","businessName":"=1+1"`)
}

func TestTheExportDemoHasRowsOfEachKind(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"receivables", "accounts", "movements", "transfers", "settlements"} {
		assert.NotEmpty(t, exported(t, nil, kind+" --demo", "taxId")[0], kind)
	}
}
