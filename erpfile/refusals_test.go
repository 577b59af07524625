package erpfile_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/erpfile"
)

func TestRefusalsNameTheCauseAndTheOption(t *testing.T) {
	type columns = map[erpfile.Field]string
	good := column("amount", "1")
	for _, tt := range []struct {
		file, want string
		// settledBy makes the file readable, if anything does.
		settledBy *erpfile.Options
	}{
		{" \n", "empty", nil},
		{"a;b\n1;2\n", "no header", nil},
		{"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", ".xls workbook", nil},
		{"<html><table>", "HTML", nil},
		{"a\x00;\x00", "UTF-16", nil},
		{sample(t, "arca-28.zip")[:900], "damaged", nil},
		{strings.Replace(sample(t, "arca-28.zip"), "98576,00", "98576,01", 1), "checksum", nil},
		{"[\n{\"amount\":1},\n{\"amount\":", "incomplete at line 3", nil},
		{`[{"amount":1}`, "incomplete", nil},
		{good + "taxId;legalNumber;amount\n", "line 3 starts another table", nil},
		{column("Total;Total", "1;2"), "rename", nil},
		{column("amount", "1.234"), `"1.234" on line 2 has thousands or decimals: pass erpfile.Options.Decimal`, &erpfile.Options{Decimal: erpfile.Comma}},
		{column("amount", "1.5", "1,5"), "erpfile.Options.Decimal", &erpfile.Options{Decimal: erpfile.Comma}},
		{dates("13/5/2026", "5/13/2026"), "erpfile.Options.DateOrder", &erpfile.Options{DateOrder: erpfile.DayFirst}},
		{dates("4/5/2026", "5/13/2026"), "erpfile.Options.DateOrder", &erpfile.Options{DateOrder: erpfile.MonthFirst}},
		{column("Neto", "1"), `Options.Columns["amount"]=`, &erpfile.Options{Columns: columns{"amount": "neto"}}},
		{column("Importe;Total", "1;2"), `both "Importe" and "Total"`, &erpfile.Options{Columns: columns{"amount": "Total"}}},
		{column("Importe;Total a pagar", "1;2"), `Options.Columns["amount"]=`, &erpfile.Options{Columns: columns{"amount": "Total a pagar"}}},
		{column("Total;Total con impuestos", "1;2"), `Options.Columns["amount"]=`, &erpfile.Options{Columns: columns{"amount": "Total"}}},
		{column("Total;Moneda de pago", "1;USD"), `Options.Columns["currencyCode"]=`, &erpfile.Options{Columns: columns{"currencyCode": "Moneda de pago"}}},
		{column("Total;Tipo de mov.", "1;NC"), `Options.Columns["receivableType"]=`, &erpfile.Options{Columns: columns{"receivableType": ""}}},
		{column("Importe;Neto;Tot. Gral.", "1;1;2"), `Options.Columns["amount"]=`, nil},
		{column("Total;TC", "1;FAC", "1;N/C"), `"TC", with "N/C" on line 3, may be the receivableType`, &erpfile.Options{Columns: columns{"receivableType": "TC"}}},
		{column("Total;TC", "1;1", "1;3"), `Options.Columns["receivableType"]=`, nil},
		{column("Total;Mov.", "1;Factura", "1;Crédito"), `Options.Columns["receivableType"]=`, nil},
		{column("Total;Mov.", "1;ND"), `Options.Columns["receivableType"]=`, nil},
		{column("Total;Concepto", "1;Recibo X"), `Options.Columns["receivableType"]=`, &erpfile.Options{Columns: columns{"receivableType": ""}}},
		{column("Total;Mda.", "1;$", "1;U$S"), `Options.Columns["currencyCode"]=`, &erpfile.Options{Columns: columns{"currencyCode": ""}}},
		{`{"externalId":"a","taxId":"1","amount":1,"docType":"CREDIT_NOTE"}`, `Options.Columns["receivableType"]=`, nil},
		{column("Total;Situación", "1;ANULADA"), `Options.Columns["status"]=`, &erpfile.Options{Columns: columns{"status": ""}}},
		{column("Total;Estado;Estado del comprobante", "1;Factura anulada;Autorizado"), `"Estado", with`, &erpfile.Options{Columns: columns{"status": "Estado del comprobante"}}},
		{column("Total;Estado;Estado del comprobante", "1;Cancelado;Autorizado"), `Options.Columns["status"]=`, nil},
		{column("Total;Cancelado;Situación", "1;0,00;Anulada"), `Options.Columns["status"]=`, nil},
		{column("Total;Anulado;Void", "1;No;Yes"), `Options.Columns["annulled"]=`, &erpfile.Options{Columns: columns{"annulled": "Anulado"}}},
		{column("Total;IVA;Total bruto", "100;21;121"), `Options.Columns["amount"]=`, nil},
		{column("Total;Tipo de mov.", "1;Devolución"), `Options.Columns["receivableType"]=`, nil},
		{"Número;CUIT;Total;Concepto\nFA 4-1;" + cuit + ";1;Nota de crédito", `Options.Columns["receivableType"]=`, nil},
		{"Número;CUIT;Total;Tipo de mov.\nFA 4-1;" + cuit + ";1;NC", `Options.Columns["receivableType"]=`, nil},
		{"Número;CUIT;Total;TC\nFA 4-1;" + cuit + ";1;1\n4-2;" + cuit + ";1;3", `Options.Columns["receivableType"]=`, nil},
		{column("Total;Identificación del cliente", "1;30700001128"), `Options.Columns["taxId"]=`, nil},
		{zipped(t, "a.csv", good, "b.csv", good), "erpfile.Options.Sheet", &erpfile.Options{Sheet: "b.csv"}},
	} {
		_, err := erpfile.Read(strings.NewReader(tt.file), erpfile.Options{})
		assert.ErrorContains(t, err, tt.want, tt.file)
		if tt.settledBy != nil {
			f, err := erpfile.Read(strings.NewReader(tt.file), *tt.settledBy)
			require.NoError(t, err, tt.file)
			assert.Nil(t, f.Documents[len(f.Documents)-1].Skip, tt.file)
		}
	}

	for want, opts := range map[string]erpfile.Options{
		"use comma or point": {Decimal: ","},
		"use dmy or mdy":     {DateOrder: "ymd"},
		"does not exist":     {Columns: columns{"price": "amount"}},
		`names "Vence"`:      {Columns: columns{"dueDate": "Vence"}},
	} {
		_, err := erpfile.Read(strings.NewReader(good), opts)
		assert.ErrorContains(t, err, want)
	}

	_, err := erpfile.Read(io.MultiReader(strings.NewReader(good), iotest.ErrReader(io.ErrUnexpectedEOF)), erpfile.Options{})
	assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
}

func TestHarmlessColumnsAreNotRefused(t *testing.T) {
	for _, file := range []string{
		column("Total;Condición", "1;Crédito", "1;Débito"),
		column("Total;Correo", "1;N/D", "1;a@example.com"),
		column("Total;Cantidad;TC", "1;3;1", "1;2;1"),
		column("Total;Observaciones", "1;", "1;Recibo"),
		column("Total;Plan", "1;3 cuotas"),
		column("Total;Concepto", "1;Recibos de sueldo", "1;Recibo 123", "1;Ajuste por dólar", "1;Factura A"),
		column("Total;Mda.", "1;$", "U$S 1;USD"),
		column("Total;Observaciones", "0;Anulada"),
		column("Importe;I.V.A.", "1;RI", "1;0,00"),
		"Número;CUIT;Total;Diario\nNC-A 4-1;" + cuit + ";1;Nota de crédito\n",
		"Número;Nro. Doc.;Total;Emisor\nB 4-1;12345678;1;30700001128\nB 4-2;" + cuit + ";1;30700001128\n",
	} {
		_, err := erpfile.Read(strings.NewReader(file), erpfile.Options{})
		assert.NoError(t, err, file)
	}
}

func TestANumberThatStatesItsClassOutweighsOtherColumns(t *testing.T) {
	for header, cell := range map[string]string{
		"Forma de pago": "Crédito", "TC": "1", "Concepto AFIP": "2", "Cond. IVA": "NC", "Correo": "N/D", "Tipo de venta": "Crédito", "Clase": "Mayorista",
	} {
		f := read(t, fmt.Sprintf("Número;CUIT;Total;%s\nFB 1-1;%s;1;%s\nNCB 1-1;%[2]s;1;%[3]s\n", header, cuit, cell))
		assert.Equal(t, []string{"INVOICE", "CREDIT_NOTE"}, each(f, func(d bulk.Document) string { return verdict(d, string(d.Type)) }), header)
	}
}

func TestTotalIsPreferredToThePriceBeforeDiscounts(t *testing.T) {
	for header, cells := range map[string]string{
		"Importe Bruto;Descuento;Neto;IVA;Total": "1000;100;900;189;1089",
		"Total bruto;Descuento;Total":            "1100;11;1089",
		"Total;Importe Bruto;Neto":               "1089;1000;900",
	} {
		assert.Equal(t, []string{"1089.00"}, each(read(t, column(header, cells)), amountOf), header)
	}
}

func TestLimits(t *testing.T) {
	claiming := func(name string, size uint64) string {
		var b bytes.Buffer
		w := zip.NewWriter(&b)
		_, err := w.CreateRaw(&zip.FileHeader{Name: name, Method: zip.Deflate, UncompressedSize64: size})
		require.NoError(t, err)
		require.NoError(t, w.Close())
		return b.String()
	}
	for want, file := range map[string]string{
		"limit of 2 GiB":        claiming("xl/workbook.xml", 3<<30),
		"limit of 500 times":    claiming("a.csv", 1<<30),
		"limit of 1 MiB":        column("amount", strings.Repeat("1", 1<<20)),
		"limit of 1000 columns": column("amount" + strings.Repeat(";x", 1000)),
		"limit of 5000000 rows": column("amount") + strings.Repeat("\n", 5_000_001),
	} {
		_, err := erpfile.Read(strings.NewReader(file), erpfile.Options{})
		assert.ErrorContains(t, err, want)
	}

	sparse := filepath.Join(t.TempDir(), "large.csv")
	require.NoError(t, os.WriteFile(sparse, nil, 0o600))
	require.NoError(t, os.Truncate(sparse, 1<<30+1))
	_, err := erpfile.Open(sparse, erpfile.Options{})
	assert.ErrorContains(t, err, "limit of 1 GiB")
}

func TestASheetThatTheZipLacksIsRefused(t *testing.T) {
	_, err := erpfile.Open("testdata/arca-28.zip", erpfile.Options{Sheet: "junio.csv"})
	assert.ErrorContains(t, err, `erpfile.Options.Sheet names "junio.csv"`)
}

func TestNamesAreNeverGarbled(t *testing.T) {
	for name, file := range map[string]string{
		"a mark before Windows-1252": "\ufeff" + column("amount;businessName", "1;Sur", "1;Pe\xf1a"),
		"UTF-8 with one letter cut":  column("amount;businessName", "1;Peña", "1;Pe\xc3"),
		"two exports joined":         column("amount;businessName", "1;Peña", "1;Pe\xf1a"),
	} {
		_, err := erpfile.Read(strings.NewReader(file), erpfile.Options{})
		assert.ErrorContains(t, err, "partly UTF-8, but line 3", name)
	}
	// These two bytes are a letter in UTF-8 too.
	f := read(t, column("amount;businessName", "1;\x93JOS\xc9\x94"))
	assert.Equal(t, "“JOSÉ”", f.Documents[0].BusinessName)
}
