package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/bulk"
)

func TestRefusalsNameFlags(t *testing.T) {
	for _, tt := range []struct{ columns, flag, want string }{
		{"amount\n1.234", "", "pass --decimal comma or --decimal point"},
		{"amount;Fecha\n1;13/5/2026\n1;5/13/2026", "", "pass --date-order dmy or --date-order mdy"},
		{"amount;Moneda de pago\n1;USD", "", "pass --column currencyCode=HEADER, and if not, --column currencyCode= with"},
		{"amount\n1", "--column=dueDate=Vence", `--column dueDate names "Vence"`},
		{"erpfile.Options.Sheet\n1", "", `"erpfile.Options.Sheet": name it with --column amount=HEADER`},
	} {
		file := "legalNumber;taxId;" + strings.ReplaceAll(tt.columns, "\n", "\nF-1;30712345671;") + "\n"
		assert.Contains(t, invoke(t, nil, file, strings.Fields("check - "+tt.flag)...).stderr, tt.want)
	}
}

func TestFixesNameFlagsInBothLanguages(t *testing.T) {
	r := &runner{input: input{content: strings.NewReader("Número;CUIT;Total\n11;30712345671;1\n")}}
	checked, err := new(source).check(t.Context(), r)
	require.NoError(t, err)
	reason := checked.(*checkSummary).result.Rows[0].Reason
	assert.Contains(t, reason.Fix, "with --column pointOfSale=HEADER")
	assert.Contains(t, reason.SpanishFix, "con --column pointOfSale=ENCABEZADO")
}

func TestNoteWithNoParentNamesTheOptionOrTheFlag(t *testing.T) {
	note := bulk.Document{LegalNumber: "NC-1", Type: maxpay.CreditNote, TaxID: "30712345671", Amount: maxpay.MustParseAmount("1")}
	reason := bulk.Check([]bulk.Document{note}, bulk.Options{}).Rows[0].Reason
	assert.Contains(t, reason.Fix, "with bulk.Options.CreditNoteParent")
	assert.Contains(t, reason.SpanishFix, "con bulk.Options.CreditNoteParent")

	env, _ := serve(t)
	report := writeFile(t, "report.csv", "")
	e := invoke(t, env, oneInvoice+"NC-1,CREDIT_NOTE,30712345671,Kiosco Sur,1.00,2026-05-04,,\n", "upload", "-", "--report", report)
	assert.Contains(t, e.stdout, "with --credit-note-parent")
	assert.Contains(t, readFile(t, report), "with --credit-note-parent")
}
