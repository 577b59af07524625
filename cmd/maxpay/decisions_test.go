package main

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/charmap"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

func TestReviewSheetExplainsEachSuggestion(t *testing.T) {
	o := newOffice(t)
	deposit := o.unclearDeposit()
	book := o.report(statusPerson, "reconcile")
	for title, want := range map[string]string{
		"Estado": "Para revisar", "Decisión": "", "Sin aplicar": "750.00",
		"Sugerencia 2": "FA-0001-00000101, FA-0001-00000102", "Por qué 2": "Son consecutivos y suman el importe del depósito", "Diferencia 2": "0.00",
		"Por qué 3": "Es todo el saldo", "Diferencia 3": "-750.00",
	} {
		assert.Equal(t, want, book.get(deposit, title), title)
	}
	assert.Contains(t, book.get(deposit, "Qué puede escribir"), "El número de una sugerencia")

	styleID, err := book.GetCellStyle(reviewSheet, book.cell(deposit, "Decisión"))
	require.NoError(t, err)
	style, err := book.GetStyle(styleID)
	require.NoError(t, err)
	const textFormat = 49
	assert.Equal(t, textFormat, style.NumFmt, "101,110 must not become a number")
}

func TestDecisionIsFollowedOnce(t *testing.T) {
	for decision, want := range map[string]string{
		"1": "--P", "2": "PP-", "101, 102": "PP-", "Factura A 1-103": "--P", "102, 103": "-P-", "102, 103 ajuste": "-PPP",
	} {
		t.Run(decision, func(t *testing.T) {
			o := newOffice(t)
			deposit := o.unclearDeposit()
			sheet := o.report(statusPerson, "reconcile").decide(deposit, decision)
			assert.Len(t, o.reconcile(statusDone, "--decisions", sheet).Entries, 1)
			assert.Equal(t, want, o.statuses())

			again := o.reconcile(statusDone, "--decisions", sheet)
			assert.Empty(t, again.Entries)
			assert.Empty(t, again.Changes)
		})
	}
}

func TestSuggestionMeansTheDocumentsOnTheSheet(t *testing.T) {
	o := newOffice(t)
	o.invoices(1000_00, 4000_00)
	deposit := o.pay(980_00, "")
	book := o.report(statusPerson, "reconcile")
	require.Equal(t, "FA-0001-00000101", book.get(deposit, "Sugerencia 1"))
	o.invoices(985_00)
	require.Equal(t, "FA-0001-00000103", o.report(statusPerson, "reconcile").get(deposit, "Sugerencia 1"))

	o.reconcile(statusDone, "--decisions", book.decide(deposit, "1 ajuste"))
	require.Equal(t, "P--P", o.statuses())
	adjustment := o.fake.Receivables()[3]
	assert.Equal(t, "ADJUSTMENT", adjustment.Type)
	assert.EqualValues(t, 20_00, adjustment.Amount)
}

func TestSuggestionOfMoreDocumentsThanACellShows(t *testing.T) {
	o := newOffice(t)
	o.invoices(slices.Repeat([]maxpaytest.Cents{10_00}, 500)...)
	deposit := o.pay(4995_00, "")
	book := o.report(statusPerson, "reconcile")
	require.Contains(t, book.get(deposit, "Sugerencia 1"), "y 488 más")
	require.Greater(t, len(book.get(deposit, "Código de control")), 2000)
	assert.Len(t, o.reconcile(statusDone, "--dry-run", "--decisions", book.decide(deposit, "1")).Changes, 499)
}

func TestShortfallOfAPartPaymentCanBeAcceptedAndUndone(t *testing.T) {
	o := newOffice(t)
	o.invoices(1000_00)
	deposit := o.pay(900_00, "FA-0001-00000101")
	book := o.report(statusDone, "reconcile")
	assert.Contains(t, book.get(deposit, "Qué puede escribir"), "«ajuste»")
	o.reconcile(statusDone, "--decisions", book.decide(deposit, "ajuste"))
	assert.Equal(t, "PP", o.statuses())

	o.reconcile(statusPerson, "--decisions", book.decide(deposit, "deshacer"))
	assert.Equal(t, "-D", o.statuses())
	assert.Equal(t, 1, o.reconcile(statusPerson).NeedsPerson, "no rule applies it again")
}

func TestOldSheetDoesNotOverturnLaterDecisions(t *testing.T) {
	o := newOffice(t)
	deposit := o.unclearDeposit()
	chooses := o.report(statusPerson, "reconcile").decide(deposit, "1")
	undoes := o.report(statusDone, "reconcile", "--decisions", chooses).decide(deposit, "deshacer")
	newest := o.report(statusPerson, "reconcile", "--decisions", undoes)

	assert.Len(t, o.reconcile(statusPerson, "--decisions", chooses).Decisions.Outdated, 1)
	assert.Equal(t, "---", o.statuses())

	o.reconcile(statusDone, "--decisions", newest.decide(deposit, "2"))
	assert.Len(t, o.reconcile(statusDone, "--decisions", undoes).Decisions.Outdated, 1)
	assert.Equal(t, "PP-", o.statuses())
}

func TestOldSheetDoesNotWriteOffAReversedInstalment(t *testing.T) {
	o := newOffice(t)
	o.invoices(1000_00)
	first := o.pay(500_00, "FA-0001-00000101")
	second := o.pay(480_00, "FA-0001-00000101")
	sheet := o.report(statusDone, "reconcile").decide(first, "ajuste")
	_, err := o.fake.Reverse(second)
	require.NoError(t, err)

	// The first run finds the reversal on the server, and the second in the books.
	for range 2 {
		assert.Contains(t, o.run(statusPerson, "reconcile", "--decisions", sheet).stdout, "was taken back after this was decided")
		assert.Equal(t, "-", o.statuses())
	}
	o.reconcile(statusDone, "--decisions", o.report(statusDone, "reconcile").decide(first, "ajuste"))
	assert.Equal(t, "PP", o.statuses())
}

func TestUndoingWhatOnlyADryRunAppliedDoesNotApplyIt(t *testing.T) {
	o := newOffice(t)
	o.invoices(100_00, 100_00)
	deposit := o.pay(100_00, "")
	book := o.report(statusDone, "reconcile", "--dry-run")
	assert.Contains(t, o.run(statusPerson, "reconcile", "--decisions", book.decide(deposit, "deshacer")).stdout, "there is nothing to undo")
	assert.Equal(t, "--", o.statuses())
	o.reconcile(statusDone, "--decisions", book.decide(deposit, "deshacer 102"))
	assert.Equal(t, "-P", o.statuses())
}

func TestUndoingFreesAnInvoiceForAnyRowOfTheSheet(t *testing.T) {
	o := newOffice(t)
	o.invoices(100_00, 100_00, 555_00, 9000_00)
	short := o.pay(90_00, "")
	mistaken := o.pay(100_00, "")
	book := o.report(statusPerson, "reconcile")
	require.Equal(t, "P---", o.statuses())
	book.decide(short, "101 ajuste")
	sheet := book.decide(mistaken, "deshacer 102")
	o.reconcile(statusDone, "--decisions", sheet)
	assert.Equal(t, "PP--P", o.statuses())
	assert.Empty(t, o.reconcile(statusDone, "--decisions", sheet).Entries)
}

func TestSheetMayBeSortedFilteredOrSavedAsCSV(t *testing.T) {
	for name, save := range map[string]func(*testing.T, workbookFile) string{
		"sorted and filtered": func(t *testing.T, book workbookFile) string {
			rows := book.rows(reviewSheet)
			require.NoError(t, book.SetSheetRow(reviewSheet, "A2", &rows[2]))
			require.NoError(t, book.SetSheetRow(reviewSheet, "A3", &rows[1]))
			require.NoError(t, book.SetRowVisible(reviewSheet, 2, false))
			return book.saveCopy()
		},
		"Excel's CSV": func(t *testing.T, book workbookFile) string {
			var content bytes.Buffer
			w := csv.NewWriter(charmap.Windows1252.NewEncoder().Writer(&content))
			w.Comma, w.UseCRLF = ';', true
			require.NoError(t, w.WriteAll(book.rows(reviewSheet)))
			return writeFile(t, "revisada.csv", content.String())
		},
	} {
		t.Run(name, func(t *testing.T) {
			o := newOffice(t)
			first := o.unclearDeposit()
			o.openAccount(`Bar "Ñandú"; SRL`, "30990002025")
			second := o.unclearDeposit()
			book := o.report(statusPerson, "reconcile")
			book.decide(first, "1")
			book.decide(second, "2")
			o.reconcile(statusDone, "--decisions", save(t, book))
			assert.Equal(t, "--PPP-", o.statuses())
		})
	}
}

// The file is the demo's report, filled in and saved by LibreOffice. It also pins the format of the control code.
func TestSheetSavedByLibreOffice(t *testing.T) {
	e := (&office{t: t}).run(statusDone, "reconcile", "--demo", "--decisions", filepath.Join("testdata", "decisions-libreoffice.xlsx"))
	assert.Contains(t, e.stdout, "13 as their customers meant, 0 not.")
}

func TestCSVReportAndAPlainListAreSheetsToo(t *testing.T) {
	o := newOffice(t)
	o.unclearDeposit()
	path := filepath.Join(t.TempDir(), "r.csv")
	o.run(statusPerson, "reconcile", "--report", path)
	filled := strings.Replace(readFile(t, path), "750.00,,FA", "750.00,2,FA", 1)
	assert.Equal(t, statusDone, invoke(t, o.env, filled, "reconcile", "--decisions", "-").status)

	o.openAccount("Bar Norte", "30990002025")
	list := fmt.Sprintf("depositId,decision\n%d,", o.unclearDeposit())
	assert.Contains(t, invoke(t, o.env, list+"1\n", "reconcile", "--decisions", "-").stdout, "line 2: a suggestion's number needs the row's control code")
	assert.Equal(t, statusDone, invoke(t, o.env, list+"106\n", "reconcile", "--decisions", "-").status)
	assert.Equal(t, "PP---P", o.statuses())
}

func TestBadDecisionIsReportedByLineAndLosesNoOther(t *testing.T) {
	for decision, want := range map[string]string{
		"4": "has no suggestion with that number", "0": "has no suggestion with that number",
		"1, 2": "has a suggestion's number and something more", "FA-0001-00000999": "has no document", "deshacer no sé": "has no document",
	} {
		t.Run(decision, func(t *testing.T) {
			o := newOffice(t)
			good := o.unclearDeposit()
			o.openAccount("Bar Norte", "30990002025")
			o.invoices(1000_00, 4000_00)
			bad := o.pay(980_00, "")
			book := o.report(statusPerson, "reconcile")
			book.decide(good, "2")
			o.invoices(980_00) // A rule would apply it to this, against the person's wish.

			badRows := o.reconcile(statusPerson, "--decisions", book.decide(bad, decision)).Decisions.BadRows
			require.Len(t, badRows, 1)
			assert.Equal(t, book.cell(bad, "Decisión"), fmt.Sprint("B", badRows[0].Line))
			assert.Contains(t, badRows[0].Text, want)
			assert.Equal(t, "PP----", o.statuses())
		})
	}
}

func TestSheetOfAnotherServerOrDepositIsNotFollowed(t *testing.T) {
	sandbox, production := newOffice(t), newOffice(t)
	deposit := sandbox.unclearDeposit()
	require.Equal(t, deposit, production.unclearDeposit())
	book := sandbox.report(statusPerson, "reconcile")
	e := production.run(statusPerson, "reconcile", "--decisions", book.decide(deposit, "1"))
	assert.Contains(t, e.stdout, "line 2: its control code is not this deposit's")
	assert.Equal(t, "---", production.statuses())

	other := sandbox.pay(750_00, "")
	require.NoError(t, book.SetCellInt(reviewSheet, book.cell(deposit, "ID del depósito"), other))
	assert.Len(t, sandbox.reconcile(statusPerson, "--dry-run", "--decisions", book.saveCopy()).Decisions.BadRows, 1)
}

func TestDamagedReviewCodeIsRefused(t *testing.T) {
	client, err := maxpay.New(maxpay.Config{BaseURL: "http://127.0.0.1/v1", ClientID: "id", ClientSecret: "secret", Company: "acme"})
	require.NoError(t, err)
	code := reviewCode{cursor: 12, suggestions: [][]int64{{101, 102}, {105}}}
	text := code.format(client, 7)
	parsed, ok := parseReviewCode(text, client, 7)
	require.True(t, ok)
	assert.Equal(t, code, parsed)
	for i := range text {
		for _, damaged := range []string{text[:i], text[:i] + "x" + text[i+1:], text[:i] + text[i+1:]} {
			_, ok := parseReviewCode(damaged, client, 7)
			assert.False(t, ok, damaged)
		}
	}
}
