package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

func TestReconcileNeedsNoSetUpAndAppliesADepositOnce(t *testing.T) {
	o := newOffice(t)
	o.invoices(100_00, 100_00)
	deposit := o.pay(100_00, "")

	e := o.run(statusDone, "reconcile")
	assert.Contains(t, e.stdout, "1 payment applied: the documents add up to the deposit\n")
	assert.Contains(t, e.stdout, "Kiosco Sur, 100.00: FA-0001-00000101\n")
	assert.Contains(t, e.stdout, "On the server: 1 document marked paid.")

	t.Chdir(t.TempDir())
	again := o.reconcile(statusDone)
	assert.Equal(t, 1, again.Applied)
	assert.Empty(t, again.Entries)
	assert.Equal(t, "P-", o.statuses())

	book := o.report(statusDone, "reconcile")
	assert.Equal(t, "Los comprobantes suman el importe del depósito", book.get(deposit, "Motivo"))
	assert.Equal(t, "FA-0001-00000101", book.get(deposit, "Comprobantes pagados"))
}

func TestReconcileDryRunStoresNothing(t *testing.T) {
	o := newOffice(t)
	unclear := o.unclearDeposit()
	o.openAccount("Bar Norte", "30990002025")
	o.invoices(100_00)
	o.pay(100_00, "")

	sheet := o.report(statusPerson, "reconcile", "--dry-run").decide(unclear, "2")
	e := o.run(statusDone, "reconcile", "--dry-run", "--decisions", sheet)
	assert.Contains(t, e.stdout, "1 payment would be applied: a person decided it")
	assert.Equal(t, "----", o.statuses())

	first := o.reconcile(statusPerson)
	assert.Len(t, first.Entries, 1, "the books were empty")
	assert.Equal(t, 1, first.NeedsPerson)
	o.reconcile(statusDone, "--decisions", sheet)
	assert.Equal(t, "PP-P", o.statuses())
}

func TestReconcileSinceLeavesOutOlderDeposits(t *testing.T) {
	o := newOffice(t, maxpaytest.WithStartTime(time.Now().AddDate(0, 0, -10)))
	o.invoices(100_00, 230_00)
	o.pay(100_00, "")
	o.fake.Advance(10 * 24 * time.Hour)
	o.pay(230_00, "")
	since := o.today.AddDays(-5).String()
	assert.Contains(t, o.run(statusDone, "balances", "--since", since, "--json").stdout, `"net":100.00`)
	o.env[envConfig] = writeFile(t, "settings.toml", "[reconcile]\nsince = "+since+"\n")
	assert.Equal(t, 1, o.reconcile(statusDone, "--dry-run").Applied)
	assert.Contains(t, o.run(statusDone, "balances", "--json").stdout, `"net":100.00`)
	delete(o.env, envConfig)

	assert.Equal(t, 1, o.reconcile(statusDone, "--since", since).Applied)
	assert.Contains(t, o.run(statusDone, "reconcile").stdout, "Deposits made before "+since+" are left out.")
	assert.Equal(t, "-P", o.statuses())
	assert.Contains(t, o.run(statusDone, "balances", "--json").stdout, `"net":100.00`)

	earlier := o.today.AddDays(-20).String()
	assert.Contains(t, o.run(statusUsage, "reconcile", "--since", earlier).stderr, "add --change-since")
	assert.Equal(t, 2, o.reconcile(statusDone, "--since", earlier, "--change-since").Applied)
}

func TestReconcileSaysOnceThatItsBooksAreNew(t *testing.T) {
	o := newOffice(t)
	assert.Contains(t, o.run(statusDone, "reconcile").stdout, "books are new")
	assert.NotContains(t, o.run(statusDone, "reconcile").stdout, "books are new")
}

func TestReconcileThatCannotStartLeavesTheLastReport(t *testing.T) {
	for _, command := range []string{"reconcile", "balances"} {
		o := newOffice(t)
		report := writeFile(t, "report.csv", "yesterday's")
		secret := o.env[envClientSecret]
		o.env[envClientSecret] = "wrong"
		e := o.run(statusUsage, command, "--report", report, "--json")
		assert.Contains(t, e.stderr, "check "+envClientID)
		assert.Contains(t, e.stdout, `"exitStatus":2`)

		o.env[envClientSecret] = secret
		o.fake.Inject(maxpaytest.Fault{Method: "GET", Kind: maxpaytest.HangBefore, Times: -1})
		assert.Contains(t, o.run(statusAgain, command, "--report", report, "--timeout", "200ms").stderr, "--timeout of 200ms reached")
		assert.Equal(t, "yesterday's", readFile(t, report))
	}
}

func TestReconcileThatStopsEarlySaysSoAndTheNextRunFinishes(t *testing.T) {
	o := newOffice(t)
	o.invoices(100_00)
	o.pay(100_00, "")
	o.fake.Inject(maxpaytest.Fault{Path: "/v1/receivables/*/status", Status: 403, Times: -1})
	book := o.report(statusAgain, "reconcile")
	assert.Contains(t, book.rows("Resumen")[1][0], "no terminó")
	e := o.run(statusAgain, "reconcile")
	assert.Contains(t, e.stdout, "1 change left for the next run")
	assert.Contains(t, e.stderr, "the API key must")

	o.fake.ClearFaults()
	assert.Empty(t, o.reconcile(statusDone).Entries)
	assert.Equal(t, "P", o.statuses())
}

func TestReconcileReportsForAnERP(t *testing.T) {
	o := newOffice(t)
	o.invoices(100_00)
	deposit := o.pay(100_00, "=1+1\x1b[2J")
	dir := t.TempDir()
	o.run(statusDone, "reconcile", "--report", filepath.Join(dir, "r.csv"))
	header, row, _ := strings.Cut(readFile(t, filepath.Join(dir, "r.csv")), "\n")
	assert.Equal(t, "depositId,receivableAccountId,date,amount,currencyCode,text,taxId,name,payerTaxId,payerName,state,changed,reasonCode,reason,"+
		"documents,unapplied,decision,suggestion1,why1,difference1,suggestion2,why2,difference2,suggestion3,why3,difference3,reviewCode,dryRun", header)
	assert.Contains(t, row, fmt.Sprintf("%d,%d,%s,100.00,ARS,'=1+1 [2J,%s,", deposit, o.account, o.today, kioskTaxID))
	assert.Contains(t, row, ",applied,true,exact,the documents add up to the deposit,FA-0001-00000101,0.00,")

	o.run(statusDone, "reconcile", "--report", filepath.Join(dir, "r.jsonl"))
	assert.Contains(t, readFile(t, filepath.Join(dir, "r.jsonl")), `"state":"applied","changed":false,"reasonCode":"exact"`)
}

func (o *office) certificates(rows ...string) string {
	content := "CUIT;Fecha;Certificado;Importe;Operación\n"
	for _, row := range rows {
		content += fmt.Sprintf("%s;%s;%s\n", kioskTaxID, o.today, row)
	}
	return writeFile(o.t, "retenciones.csv", content)
}

func TestWithholdingIsStoredOnceAndAPerceptionNever(t *testing.T) {
	o := newOffice(t)
	o.invoices(1000_00, 4000_00)
	o.pay(980_00, "")

	e := o.run(statusPerson, "reconcile", "--withholdings", o.certificates("5;20,00;PERCEPCION"))
	assert.Contains(t, e.stdout, "1 perception left out")
	assert.Equal(t, "--", o.statuses())

	file := o.certificates("6;veinte;RETENCION", "7;20,00;RETENCION", "8;33,00;RETENCION")
	e = o.run(statusPerson, "reconcile", "--withholdings", file)
	assert.Contains(t, e.stdout, "2 certificates (1 with no deposit to explain yet)")
	assert.Contains(t, e.stdout, `line 2, column "Importe": "veinte" is not an amount`)

	book := o.report(statusPerson, "reconcile", "--withholdings", file)
	assert.Equal(t, `Línea 2, columna "Importe": "veinte" no es un importe`, book.rows("Avisos")[1][1])
	assert.Equal(t, "Registrada", book.rows("Retenciones")[1][4])
	o.run(statusDone, "reconcile", "--withholdings", o.certificates("7;20,00;RETENCION"))

	stored := o.fake.Receivables()
	require.Equal(t, "P-P", o.statuses())
	assert.Equal(t, "RETENTION", stored[2].Type)
	assert.Equal(t, stored[0].ID, stored[2].ParentID)
	assert.EqualValues(t, 20_00, stored[2].Amount)
}

func TestLateCertificateClosesWhatAPersonAppliedInPart(t *testing.T) {
	o := newOffice(t)
	o.invoices(1000_00, 4000_00)
	deposit := o.pay(980_00, "")
	o.reconcile(statusDone, "--decisions", o.report(statusPerson, "reconcile").decide(deposit, "1"))
	assert.Equal(t, "--", o.statuses())
	o.reconcile(statusDone, "--withholdings", o.certificates("7;20,00;RETENCION"))
	assert.Equal(t, "P-P", o.statuses())
}

func TestUnclearWithholdingsNameAFlagThatSettlesThem(t *testing.T) {
	o := newOffice(t)
	o.invoices(10_000_00, 40_000_00)
	o.pay(9000_00, "")
	file := o.certificates("7;1.000;RETENCION")
	assert.Contains(t, o.run(statusUsage, "reconcile", "--withholdings", file).stderr, "pass --decimal comma or --decimal point")
	o.run(statusDone, "reconcile", "--withholdings", file, "--decimal", "comma")
	assert.Equal(t, "P-P", o.statuses())
}

func TestReportNeverReplacesAFileThatIsBeingRead(t *testing.T) {
	o := newOffice(t)
	deposit := o.unclearDeposit()
	for flag, path := range map[string]string{
		"--decisions": o.report(statusPerson, "reconcile").decide(deposit, "2"), "--withholdings": o.certificates("7;20,00;RETENCION"),
	} {
		before := readFile(t, path)
		otherName := filepath.Join(t.TempDir(), "link"+filepath.Ext(path))
		require.NoError(t, os.Link(path, otherName))
		for _, report := range []string{path, otherName} {
			assert.Contains(t, o.run(statusUsage, "reconcile", flag, path, "--report", report).stderr, "it is the file of "+flag)
		}
		redirected, err := os.Open(path)
		require.NoError(t, err)
		assert.Equal(t, statusUsage, invokeIn(t.Context(), o.env, redirected, "reconcile", flag, "-", "--report", path).status)
		require.NoError(t, redirected.Close())
		assert.Equal(t, before, readFile(t, path))
	}
	assert.Equal(t, "---", o.statuses())
}

func TestReconcileRefusesBadUsage(t *testing.T) {
	o := newOffice(t)
	for args, want := range map[string]string{
		"--since ayer":                       "write a day of the calendar",
		"--decisions a.csv --decisions b":    "name one file in each run",
		"--decisions - --withholdings -":     "only one of",
		"--decisions missing.xlsx":           "missing.xlsx: ",
		"--decisions demo.csv":               "exactly one sheet",
		"--withholdings demo.csv":            "name it with --column",
		"--withholdings demo.csv --column x": "write field=Header",
	} {
		assert.Contains(t, o.run(statusUsage, strings.Fields("reconcile "+args)...).stderr, want)
	}
	assert.Zero(t, o.fake.Stats().Requests)
}

func TestReconcileDemoShowsEachRuleAndTakesItsSheetBack(t *testing.T) {
	o := &office{t: t}
	e := o.run(statusPerson, "reconcile", "--demo")
	for _, want := range []string{
		"add up to the deposit", "names the documents", "several deposits", "withholding certificate", "one peso", "pays part", "whole balance for three days",
		"13 deposits in 10 accounts: 9 applied, 1 with credit left, 1 reversed, 2 for a person.",
		"10 invoices marked paid: 10 as their customers meant, 0 not.",
	} {
		assert.Contains(t, e.stdout, want)
	}

	book := o.report(statusPerson, "reconcile", "--demo")
	require.NoError(t, book.SetCellStr(reviewSheet, "B2", "1 ajuste"))
	require.NoError(t, book.SetCellStr(reviewSheet, "B3", "2"))
	assert.Contains(t, o.run(statusDone, "reconcile", "--demo", "--decisions", book.saveCopy()).stdout, "13 as their customers meant, 0 not.")
}
