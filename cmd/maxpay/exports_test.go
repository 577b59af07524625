package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestExportsOfERPs(t *testing.T) {
	const a, b, c = " 30990001010", " 30990002025", " 30990003048"
	pyafipws := []string{"FA-0004-00000011 1210.00 2026-05-01" + a, "FA-0004-00000012 2210.00 2026-05-02" + b, "FA-0004-00000013 3210.00 2026-05-03" + c}
	inPesos := []string{"FA-0002-00000012 24200.00 2026-05-15" + b, "NDA-0002-00000001 1210.00 2026-05-16" + a}
	sales := []string{"FA-0003-00000011 1210.00 2026-05-14" + a, "FA-0003-00000012 2420.00 2026-05-14" + b}
	var june []string
	for i, day := range []int{1, 2, 4, 5, 8, 11} {
		june = append(june, fmt.Sprintf("FA-0001-%08d 1210.00 2026-06-%02d%s", 100+i, day, a))
	}
	for args, want := range map[string]struct {
		// stored has each receivable's number, amount, dates and CUIT.
		stored            []string
		skipped, rejected int
		says              string
	}{
		"libro-iva-ventas.txt": {skipped: 1, rejected: 1, says: "no-parent", stored: []string{
			"FA-0004-00000011 121000.00 2026-05-04 2026-06-03" + a, "FA-0004-00000012 60500.50 2026-05-05 2026-06-04" + b, "TFA-0004-00000013 24200.00 2026-05-06" + c}},
		"row-per-vat-rate.csv":             {skipped: 1, stored: []string{"FA-0001-00000101 1210.00 2026-06-13" + a, "FA-0001-00000102 3525.00 2026-06-14" + b}},
		"row-per-vat-rate-equal.csv":       {skipped: 1, stored: []string{"FA-0001-00000101 1210.00 2026-06-13" + a, "FA-0001-00000102 2000.00 2026-06-14" + b}},
		"month-first.csv --date-order mdy": {stored: june},
		"pyafipws.csv":                     {stored: pyafipws},
		"pyafipws.json":                    {stored: pyafipws},
		"tango.csv": {says: `"layout":"Tango"`, stored: []string{
			"FA-0004-00000011 1210.00 2025-01-04" + a, "FA-0004-00000012 2420.00 2026-05-15" + b, "FA-0004-00000013 3630.00 2026-05-16" + c}},
		"tango.csv --since 2026-05-16 --due-days 10": {skipped: 2, stored: []string{"FA-0004-00000013 3630.00 2026-05-16 2026-05-26" + c}},
		"unknown-type-column.csv --column receivableType=ESP --credit-note-parent latest": {stored: []string{
			"0004-00000011 1210.00 2026-05-14" + a, "ND-0004-00000003 242.00 2026-05-15" + b, "NC-0004-00000002 121.00 2026-05-16" + a}},
		"already-paid.csv":     {skipped: 2, says: `"paid"`, stored: []string{"FA-0004-00000013 1000.00 2026-05-14" + c}},
		"credito-de-venta.csv": {rejected: 1, says: "NCA-0003-00000001", stored: sales},
		"credito-de-venta.csv --credit-note-parent latest": {stored: append(sales, "NCA-0003-00000001 121.00 2026-05-15"+a)},
		"arca-odd-rows.csv": {skipped: 6, rejected: 4, says: "not a sale to collect", stored: []string{"FA-0001-00000011 100.00 2026-05-15" + a}},
		"harmless-columns.csv": {stored: []string{
			"0004-00000011 1000.00 2026-05-14" + a, "0004-00000012 2000.00 2026-05-15" + b, "0004-00000013 3000.00 2026-05-16" + b}},
		"utc-timestamps.jsonl":           {stored: []string{"0001-00000001 100.00 2026-05-04" + a, "0001-00000002 200.00 2026-05-05" + a}},
		"value-and-inline.xlsx":          {stored: []string{"FA-0001-00000011 100.00 2026-05-15 30712345671"}},
		"format-padding.xlsx":            {stored: []string{"FA-0001-00000011 100.00 2026-05-15 30712345671"}},
		"boolean-amount.xlsx":            {rejected: 1},
		"dollars.csv":                    {rejected: 1, says: "pass --convert-currency", stored: inPesos},
		"dollars.csv --convert-currency": {stored: append(inPesos, "FA-0002-00000011 121000.00 2026-05-14"+a)},
	} {
		t.Run(args, func(t *testing.T) {
			t.Parallel()
			env, fake := serve(t)
			words := strings.Fields(args)
			command := append([]string{"upload", "--json", sample(words[0])}, words[1:]...)
			status := statusDone
			if want.rejected > 0 {
				status = statusPerson
			}
			n := len(want.stored)
			wantCounts := counts{Rows: n + want.skipped + want.rejected, Created: n, Skipped: want.skipped, Rejected: want.rejected}
			first := invoke(t, env, "", command...)
			assert.Equal(t, wantCounts, first.counts(t, status))
			assert.Contains(t, first.stdout, want.says)

			clients, buyers := map[int64]string{}, map[int64]string{}
			for _, client := range fake.Clients() {
				clients[client.ID] = client.TaxID
			}
			for _, account := range fake.Accounts() {
				buyers[account.ID] = clients[account.ClientID]
			}
			var stored []string
			for _, r := range fake.Receivables() {
				stored = append(stored, strings.Join(strings.Fields(fmt.Sprintln(r.LegalNumber, r.Amount, r.IssueDate, r.DueDate, buyers[r.AccountID])), " "))
			}
			assert.ElementsMatch(t, want.stored, stored)

			wantCounts.Created, wantCounts.Unchanged = 0, n
			assert.Equal(t, wantCounts, invoke(t, env, "", command...).counts(t, status))
		})
	}
}

func TestExportsThatAreRefused(t *testing.T) {
	env, fake := serve(t)
	for args, want := range map[string]string{
		"month-first.csv":     "--date-order mdy",
		"tango-purchases.csv": "holds purchases",
		"tango-purchases.csv --column businessName=NOM_PROVE --column taxId=IDENTIFTRI": "holds purchases",
		"supplier-payments.csv":                            "maxpay pay",
		"bank-payments.csv":                                "maxpay pay",
		"unknown-type-column.csv":                          `the column "ESP"`,
		"tango.csv --column issueDate= --since 2026-05-01": "--since needs issue dates",
		"tango.csv --column issueDate= --due-days 30":      "--due-days needs issue dates",
	} {
		words := strings.Fields(args)
		e := invoke(t, env, "", append([]string{"upload", sample(words[0])}, words[1:]...)...)
		assert.Equal(t, 2, e.status, args)
		assert.Contains(t, e.stderr, want, args)
	}
	assert.Zero(t, fake.Stats().Requests)
}

func TestSinceNeedsOnlySomeDates(t *testing.T) {
	const file = oneInvoice + "F-2,INVOICE,30712345671,Kiosco Sur,1.00,,,\n"
	e := invoke(t, nil, file, "check", "-", "--since", "2026-05-01", "--json")
	assert.Equal(t, counts{Rows: 2, NotAttempted: 2}, e.counts(t, statusDone))
	require.Zero(t, invoke(t, nil, header, "check", "-", "--since", "2026-05-01").status, "a file with no rows needs no dates")
}

func TestCheckNamesTheLayout(t *testing.T) {
	for name, want := range map[string]string{
		"libro-iva-ventas.txt": "Layout: ARCA Libro IVA Digital or CITI\n", "erp-report.csv": "Layout: none known",
	} {
		assert.Contains(t, invoke(t, nil, "", "check", sample(name)).stdout, want)
	}
	assert.Contains(t, invoke(t, nil, "", "check", "--json", sample("pyafipws.json")).stdout, `"layout":"pyafipws"`)
}
