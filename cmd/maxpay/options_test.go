package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRefusalsNameFlags(t *testing.T) {
	for _, tt := range []struct{ columns, flag, want string }{
		{"amount\n1.234", "", "pass --decimal comma or --decimal point"},
		{"amount;Fecha\n1;13/5/2026\n1;5/13/2026", "", "pass --date-order dmy or --date-order mdy"},
		{"amount;Moneda de pago\n1", "", "pass --column currencyCode=HEADER, and if not, --column currencyCode= with"},
		{"amount\n1", "--column=dueDate=Vence", `--column dueDate names "Vence"`},
		{"erpfile.Options.Sheet\n1", "", `"erpfile.Options.Sheet": name it with --column amount=HEADER`},
	} {
		file := "legalNumber;taxId;" + strings.ReplaceAll(tt.columns, "\n", "\nF-1;30712345671;") + "\n"
		assert.Contains(t, invoke(t, nil, file, strings.Fields("check - "+tt.flag)...).stderr, tt.want)
	}
}

func TestFixesNameFlagsInBothLanguages(t *testing.T) {
	src := &source{content: strings.NewReader("Número;CUIT;Total\n11;30712345671;1\n")}
	file, err := src.read(t.Context())
	require.NoError(t, err)
	reason := file.Documents[0].Reject
	assert.Contains(t, reason.Fix, "with --column pointOfSale=HEADER")
	assert.Contains(t, reason.SpanishFix, "con --column pointOfSale=ENCABEZADO")
}
