package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

// serveYesterday returns a server that holds the demo's first file.
func serveYesterday(t *testing.T, opts ...maxpaytest.Option) (vars, *maxpaytest.Server) {
	env, fake := serve(t, opts...)
	require.Equal(t, statusDone, invoke(t, env, syncDemoYesterday, "upload", "-").status)
	return env, fake
}

func TestSyncShowsItsChangesThenMakesThemOnce(t *testing.T) {
	env, fake := serveYesterday(t)
	before := fake.Receivables()
	preview := invoke(t, env, syncDemoToday, "sync", "-", "--dry-run")
	assert.Equal(t, statusDone, preview.status)
	for _, want := range []string{
		`line 3, FA-0004-00000002: dueDate "2026-06-03" -> "2026-06-30"`,
		`line 4, NCA-0004-00000001: status "PENDING" -> "DISABLED"`,
		`line 6, PEDIDO-77: amount "15000.00" -> "16500.00"`,
		"issued from 2026-05-04 to 2026-05-08: 1 record, ARS 48400.00.\n  FA-0004-00000004",
		"6 rows: 1 would be created, 2 would be updated, 1 would be marked paid, 1 unchanged, 1 would be disabled.",
	} {
		assert.Contains(t, preview.stdout, want)
	}
	assert.Equal(t, before, fake.Receivables())

	first := invoke(t, env, syncDemoToday, "sync", "-", "--json")
	assert.Equal(t, statusDone, first.status)
	var got map[string]any
	require.NoError(t, json.Unmarshal([]byte(first.stdout), &got))
	assert.Subset(t, got, map[string]any{"rows": 6.0, "created": 1.0, "updated": 2.0, "paid": 1.0, "disabled": 1.0, "unchanged": 1.0})
	assert.Contains(t, first.stdout, `"legalNumber":"PEDIDO-77","field":"amount","old":"15000.00","new":"16500.00","applied":true}`)
	assert.Contains(t, first.stdout, `"notInFile":{"from":"2026-05-04","to":"2026-05-08","complete":true,"rows":1,"amount":`)

	after := fake.Receivables()
	assert.Contains(t, invoke(t, env, syncDemoToday, "sync", "-").stdout, "6 rows: 0 created, 5 unchanged, 1 skipped.")
	assert.Equal(t, after, fake.Receivables())
}

func TestSyncReportsHaveTheChangesAndWhatTheFileLacks(t *testing.T) {
	env, _ := serveYesterday(t)
	withoutAnnulment := strings.Replace(syncDemoToday, "Anulada", "", 1)
	path := filepath.Join(t.TempDir(), "cambios.csv")
	require.Equal(t, statusDone, invoke(t, env, withoutAnnulment, "sync", "-", "--dry-run", "--report", path).status)
	lines := strings.Split(strings.TrimSpace(readFile(t, path)), "\n")
	require.Len(t, lines, 9)
	assert.True(t, strings.HasSuffix(lines[0], ",dryRun,changes"))
	assert.Contains(t, lines[2], `dueDate ""2026-06-03"" -> ""2026-06-30""`)
	assert.Contains(t, lines[7]+lines[8], ",NCA-0004-00000001,,CREDIT_NOTE,2026-05-06,,,,-12100.00,ARS,,notInFile,")

	path = filepath.Join(t.TempDir(), "cambios.xlsx")
	require.Equal(t, statusDone, invoke(t, env, withoutAnnulment, "sync", "-", "--report", path).status)
	book, err := excelize.OpenFile(path)
	require.NoError(t, err)
	defer book.Close()
	for sheet, want := range map[string]string{
		"Resumen":         "[ARS Solo en Max Pay Total 2 36,300.00",
		"Detalle":         "[2 FA-0004-00000001 Marcado pagado",
		"Cambios":         "[3 FA-0004-00000002 Vencimiento 03/06/2026 30/06/2026 Sí",
		"Solo en Max Pay": "NCA-0004-00000001 Nota de crédito Pendiente 06/05/2026  -12,100.00",
	} {
		rows, err := book.GetRows(sheet)
		require.NoError(t, err)
		assert.Contains(t, fmt.Sprint(rows), want)
	}
}

func TestSyncOverItsDisableLimitDoesNothing(t *testing.T) {
	env, fake := serveYesterday(t)
	before := fake.Receivables()
	for _, flag := range []string{"--dry-run", "--json", "--since=2026-05-01"} {
		e := invoke(t, env, syncDemoToday, "sync", "-", "--max-disable", "1", flag)
		assert.Equal(t, statusUsage, e.status)
		assert.Contains(t, e.stderr, "it would disable 2 records, and the limit is 1")
		assert.Contains(t, e.stderr, "--max-disable 2")
	}
	assert.Equal(t, statusUsage, invoke(t, env, syncDemoToday, "sync", "-", "--max-disable", "-1").status)
	assert.Equal(t, before, fake.Receivables())
	assert.Equal(t, statusDone, invoke(t, env, syncDemoToday, "sync", "-", "--max-disable", "2").status)
}

func TestSyncExitStatuses(t *testing.T) {
	env, _ := serveYesterday(t, maxpaytest.WithBehavior(maxpaytest.Behavior{Put: maxpaytest.PutIgnored}))
	assert.Equal(t, statusPerson, invoke(t, env, syncDemoToday, "sync", "-").status)

	env, fake := serveYesterday(t)
	fake.Inject(maxpaytest.Fault{Method: "PATCH", Status: 403, Code: "insufficient-scope", Skip: 1})
	onePaid := strings.Replace(syncDemoYesterday, "2026-06-03,,\n", "2026-06-03,,Pagada\n", 2)
	assert.Equal(t, statusAgain, invoke(t, env, onePaid, "sync", "-").status, "status 2 would say that nothing was written")
}

func TestSyncEditsNothingThatAFlagMadeUp(t *testing.T) {
	const columns = "legalNumber,receivableType,taxId,businessName,amount,currencyCode,exchangeRate,issueDate,dueDate,description,status\n"
	const stored = columns + "P-1,INVOICE,30712345671,Kiosco Sur,12100.00,ARS,,2026-05-04,2026-05-20,Flete,\n" +
		"P-2,INVOICE,30712345671,Kiosco Sur,10.00,USD,1210.50,2026-05-04,2026-05-20,Flete,\n"
	const later = columns + "P-1,INVOICE,30712345671,Kiosco Sur,10.00,USD,1210.00,2026-05-04,,,\n" +
		"P-2,INVOICE,30712345671,Kiosco Sur,10.00,USD,1210.50,2026-05-04,,Flete,Pagada\n" +
		"P-3,INVOICE,30712345671,Kiosco Sur,1.00,ARS,,2026-05-04,,,\n"
	env, fake := serve(t)
	for _, file := range []string{stored, later} {
		e := invoke(t, env, file, "sync", "-", "--convert-currency", "--due-days", "30")
		require.Equal(t, statusDone, e.status, e.stdout+e.stderr)
	}
	var got []string
	for _, r := range fake.Receivables() {
		got = append(got, strings.Join([]string{r.LegalNumber, r.Status, r.DueDate, r.Description}, " "))
	}
	assert.ElementsMatch(t, []string{
		"P-1 PENDING 2026-05-20 Flete", "P-2 PAID 2026-05-20 Flete (USD 10.00, tipo de cambio 1210.5)", "P-3 PENDING 2026-06-03 ",
	}, got)
}

func TestSyncDemo(t *testing.T) {
	e := invoke(t, nil, "", "sync", "--demo")
	assert.Equal(t, statusDone, e.status, e.stderr)
	assert.Contains(t, e.stdout, "6 rows: 1 created, 2 updated, 1 marked paid, 1 unchanged, 1 disabled.")

	own := invoke(t, nil, oneInvoice, "sync", "--demo", "-")
	assert.Equal(t, statusDone, own.status, own.stderr)
	assert.Contains(t, own.stdout, "Its own ledger holds 1 receivable:")
}
