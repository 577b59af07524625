package erpfile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/charmap"

	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/erpfile"
)

func readWith(t *testing.T, content string, opts erpfile.Options) *erpfile.File {
	t.Helper()
	f, err := erpfile.Read(strings.NewReader(content), opts)
	require.NoError(t, err, content)
	return f
}

// lines makes a file from rows with | between them, where @ is a CUIT.
func lines(rows string) string { return strings.NewReplacer("|", "\n", "@", cuit).Replace(rows) + "\n" }

func TestKnownLayoutsAreNamed(t *testing.T) {
	for name, want := range map[string]string{
		"arca-17.csv": "ARCA Mis Comprobantes", "arca-28.zip": "ARCA Mis Comprobantes", "arca-2022.csv": "ARCA Mis Comprobantes",
		"libro-iva-ventas.txt": "ARCA Libro IVA Digital or CITI", "pyafipws.csv": "pyafipws", "pyafipws.json": "pyafipws",
		"tango.csv": "Tango", "row-per-vat-rate.csv": "Catedral", "script.jsonl": "Max Pay API", "erp-report.csv": "",
	} {
		assert.Equal(t, want, read(t, sample(t, name)).Layout, name)
	}
	portal := lines("Tipo de Comprobante;Punto de Venta;Número de Comprobante;Nro. Doc. Comprador;Importe Total;Moneda Original|1;4;11;@;1;PES")
	assert.Equal(t, "ARCA Portal IVA", read(t, portal).Layout)
}

func TestAKnownLayoutTakesAddedAndChosenColumns(t *testing.T) {
	file := lines("tipo_cbte;punto_vta;cbte_nro;tipo_doc;nro_doc;imp_total;cuit;fecha_vto;Comprobante asociado;Otro|3;4;11;80;@;5;30990009097;20260601;A 4-1;7")
	assert.Equal(t, []string{"NCA-0004-00000011 CREDIT_NOTE 5.00 ARS " + cuit + " CUIT A 4-1"}, each(read(t, file), whole))
	assert.Equal(t, []string{"7.00"}, each(readWith(t, file, erpfile.Options{Columns: map[erpfile.Field]string{"amount": "Otro"}}), amountOf))

	_, err := erpfile.Read(strings.NewReader(lines("Tipo;Número;Tipo doc.;Nro. doc.;Total;CUIT|1;4-1;80;@;5;30990009097")), erpfile.Options{})
	assert.ErrorContains(t, err, `both "CUIT" and "Nro. doc."`, "a plain CUIT may be the seller's")
}

func TestAnInvoiceThatARCARefusedIsNoDebt(t *testing.T) {
	file := lines("tipo_cbte;punto_vta;cbte_nro;tipo_doc;nro_doc;imp_total;resultado|1;4;11;80;@;5;A|1;4;12;80;@;5;R")
	assert.Equal(t, []string{"5.00", "reject:unclear-status"}, each(read(t, file), amountOf))
}

func TestFixedWidth(t *testing.T) {
	original := sample(t, "libro-iva-ventas.txt")
	text, err := charmap.Windows1252.NewDecoder().String(original)
	require.NoError(t, err)
	want := []string{
		"FA-0004-00000011 INVOICE 121000.00 ARS 2026-05-04 2026-06-03 30990001010 CUIT ALMACEN FICTICIO SRL",
		"FA-0004-00000012 INVOICE 60500.50 ARS 2026-05-05 2026-06-04 30990002025 CUIT ÑANDU INVENTADO SA",
		"TFA-0004-00000013 INVOICE 24200.00 ARS 2026-05-06 30990003048 CUIT DESPENSA DE PRUEBA SRL",
		"100 9000.00 ARS 2026-05-06 SIN IDENTIFICAR skip:no-debt",
		"NCA-0004-00000001 CREDIT_NOTE 12100.00 ARS 2026-05-07 30990001010 CUIT ALMACEN FICTICIO SRL",
	}
	for form, content := range map[string]string{
		"as exported":            original,
		"utf-8":                  text,
		"utf-8 padded in bytes":  strings.Replace(text, "INVENTADO SA ", "INVENTADO SA", 1),
		"lf, with empty lines":   strings.ReplaceAll(text, "\r\n", "\n\n"),
		"spaces after each line": strings.ReplaceAll(text, "\r\n", "  \r\n"),
		"an end mark":            original + "\x1a",
		"blank due dates":        strings.ReplaceAll(text, "00000000\r\n", "        \r\n"),
		"the same, trimmed":      strings.ReplaceAll(text, "00000000\r\n", "\r\n"),
		"in a zip":               zipped(t, "ventas.txt", original),
	} {
		assert.Equal(t, want, each(read(t, content), whole), form)
	}

	inBytes := strings.Replace(text, "INVENTADO SA ", "INVENTADO SA", 1)
	for _, end := range []string{"", "20260604  "} {
		assert.Equal(t, "60500.50", amountOf(read(t, strings.Replace(inBytes, "20260604", end, 1)).Documents[1]), end)
	}

	first, rest, _ := strings.Cut(text, "\r\n")
	for change, want := range map[[2]string]string{
		{"000000012100000", "-00000012100000"}: "-121000.00",
		{"000000012100000", "0000000121000 0"}: "reject:bad-amount",
		{"ALMACEN ", `"AL;M,A"`}:               "121000.00",
		{"ALMACEN ", "ALMACEN"}:                "reject:malformed-line",
		{"ALMACEN ", "ALMACEN  "}:              "reject:malformed-line",
		{"PES0001000000", "DOL1000500000"}:     "121060500.00",
	} {
		f := readWith(t, strings.Replace(first, change[0], change[1], 1)+"\n"+rest, erpfile.Options{ConvertCurrency: true})
		assert.Equal(t, want, amountOf(f.Documents[0]), change)
	}
}

func TestOtherFixedWidthFilesAreRefusedAsSuch(t *testing.T) {
	zeros := func(n int) string { return strings.Repeat("0", n) }
	purchase := "20260504001" + zeros(25) + strings.Repeat(" ", 16) + "80" + zeros(20) + fmt.Sprintf("%-30s", "SUR SRL") +
		zeros(120) + "PES00010000001 " + zeros(41) + strings.Repeat(" ", 30) + zeros(15)
	for file, want := range map[string]string{
		purchase:  "holds purchases",
		zeros(62): "VAT rates",
		"20260504FA000400000011PEREZ, ANA          30712345671000012100\n20260504FA000400000012SUR SRL             30712345671000012100": "fixed-width",
		"Fecha     Número   CUIT          Total\n4/5/2026  4-11     30712345671   1.210,00\n":                                            "fixed-width",
	} {
		_, err := erpfile.Read(strings.NewReader(file), erpfile.Options{})
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "Columns")
	}
}

func TestARowForEachVATRate(t *testing.T) {
	const part, bad = "skip:vat-rate-row", "reject:vat-rates"
	const header = "Número;CUIT;% IVA;Neto;IVA;Total"
	for name, tt := range map[string][2]string{
		"own totals":             {header + "|A 4-1;@;21;100;21;121|A 4-1;@;10,5;200;21;221", "342.00 " + part},
		"rows apart":             {header + "|A 4-1;@;21%;100;21;121|A 4-2;@;21%;100;21;121|A 4-1;@;27%;100;27;127", "248.00 121.00 " + part},
		"the whole on each":      {header + "|A 4-1;@;21;100;21;342|A 4-1;@;10,5;200;21;342", "342.00 " + part},
		"rounded parts":          {header + "|A 4-1;@;21;100;21;121,01|A 4-1;@;10,5;200;21;221", "342.01 " + part},
		"neither":                {header + "|A 4-1;@;21;100;21;500|A 4-1;@;10,5;200;21;500", bad + " " + bad},
		"the whole, and zero":    {header + "|A 4-1;@;21;100;21;342|A 4-1;@;10,5;200;21;0", bad + " " + bad},
		"a negative note":        {header + "|NCA 4-1;@;21;100;21;-121|NCA 4-1;@;10,5;200;21;-221", "-342.00 " + part},
		"a rate twice":           {header + "|A 4-1;@;21;100;21;121|A 4-1;@;21;200;42;242|A 4-1;@;0;5;0;5", bad + " " + bad + " " + bad},
		"exported twice":         {header + strings.Repeat("|A 4-1;@;21;100;21;121|A 4-1;@;0;5;0;5", 2), "126.00 " + part + " " + part + " " + part},
		"one line repeated":      {header + "|A 4-1;@;21;100;21;121|A 4-1;@;21;100;21;121|A 4-1;@;0;5;0;5", bad + " " + bad + " " + bad},
		"a note with both signs": {header + "|NCA 4-1;@;21;-100;-21;-121|NCA 4-1;@;0;5;0;5", bad + " " + bad},
		"a discount":             {header + "|A 4-1;@;21;100;21;121|A 4-1;@;0;-5;0;-5", "116.00 " + part},
		"the whole is owed":      {header + ";Saldo|A 4-1;@;21;100;21;121;126|A 4-1;@;0;5;0;5;126", "126.00 " + part},
		"each row is owed":       {header + ";Saldo|A 4-1;@;21;100;21;121;121|A 4-1;@;0;5;0;5;5", "126.00 " + part},
		"a part is owed":         {header + ";Saldo|A 4-1;@;21;100;21;121;123|A 4-1;@;0;5;0;5;123", "reject:partly-paid " + part},
		"the whole is paid":      {header + ";Pagado|A 4-1;@;21;100;21;121;126|A 4-1;@;0;5;0;5;126", "reject:unclear-status reject:unclear-status"},
		"a plain repeat":         {header + "|A 4-1;@;21;100;21;121|A 4-1;@;21;100;21;121", "121.00 121.00"},
		"another buyer":          {header + "|A 4-1;@;21;100;21;121|A 4-1;30990001010;0;5;0;5", bad + " " + bad},
		"a bad row":              {header + "|A 4-1;@;21;100;21;121|A 4-1;@;0;5;0;x", bad + " reject:bad-amount"},
		"a bare second row":      {header + "|A 4-1;@;21;100;21;121|;;0;5;0;5", bad + " " + bad},
		"a consumer's number":    {header + "|4-1;@;21;100;21;121|4-1;12345678;0;5;0;5", "121.00 skip:buyer-dni"},
		"a perception":           {header + ";Percep. IIBB|A 4-1;@;21;100;21;124;3|A 4-1;@;0;5;0;5;0", "129.00 " + part},
		"it is repeated too":     {header + ";Percep. IIBB|A 4-1;@;21;100;21;129;3|A 4-1;@;0;5;0;129;3", "129.00 " + part},
		"a type left out":        {"Tipo;" + header + "|FA;4-1;@;21;100;21;121|;4-1;@;0;5;0;5", bad + " reject:no-type"},
		"a type misspelt":        {"Tipo;" + header + "|FX;4-1;@;21;100;21;121|FA;4-1;@;0;5;0;5", "reject:unknown-type " + bad},
		"two columns headed IVA": {header + ";IVA|A 4-1;@;21;100;21;121;RI|A 4-1;@;0;5;0;5;RI", "126.00 " + part},
		"no rate column":         {"Número;CUIT;Neto;IVA;Total|A 4-1;@;100;21;121|A 4-1;@;200;21;221", "342.00 " + part},
		"only a rate column":     {"Número;CUIT;Alícuota;Total|A 4-1;@;21;100|A 4-1;@;10,5;100", bad + " " + bad},
		"paid":                   {header + ";Estado|A 4-1;@;21;100;21;121;Pagada|A 4-1;@;0;5;0;5;Pagada", "skip:paid " + part},
	} {
		assert.Equal(t, strings.Fields(tt[1]), each(read(t, lines(tt[0])), amountOf), name)
	}
}

func TestAMonthThatMayBeMonthFirstIsRefused(t *testing.T) {
	_, err := erpfile.Read(strings.NewReader(dates("6/1/26", "6/2/26 10:00")), erpfile.Options{})
	assert.ErrorContains(t, err, "all in June 2026 if the month comes first")

	for file, want := range map[string]string{
		dates("1/6/26", "2/6/26"):            "2026-06-01",
		dates("6/1/26", "6/1/26"):            "2026-01-06",
		dates("6/1/26", "6/2/26", "13/2/26"): "2026-01-06",
		dates("6/1/26", "7/2/26"):            "2026-01-06",
		column("amount;issueDate;dueDate", "1;1/6/26;1/7/26", "1;1/6/26;1/8/26"): "2026-06-01",
	} {
		assert.Equal(t, want, dateOf(read(t, file).Documents[0]), file)
	}
}

func TestAnUnreadColumnOfDatesShowsTheOrder(t *testing.T) {
	const header = "amount;issueDate;Vto. CAE"
	monthly := read(t, column(header, "1;01/01/2026;31/01/2026", "1;01/02/2026;28/02/2026"))
	assert.Equal(t, []string{"2026-01-01", "2026-02-01"}, each(monthly, dateOf))
	assert.Equal(t, []string{"2026-08-06"}, each(read(t, column(header, "1;6/8/26;1-15-26")), dateOf), "a code is no date")
	assert.Equal(t, []string{"2026-08-16"}, each(read(t, column(header, "1;16/8/26;6/18/26")), dateOf), "its own dates come first")

	_, err := erpfile.Read(strings.NewReader(column(header, "1;6/8/26;6/18/26")), erpfile.Options{})
	assert.ErrorContains(t, err, `another column has the month first ("6/18/26" on line 2)`)
}

func TestATimestampWithAZoneIsItsDayInArgentina(t *testing.T) {
	for text, day := range map[string]string{
		"2026-05-05T01:00:00.000Z": "04", "2026-05-05T02:59:59+00:00": "04", "2026-05-05T03:00:00Z": "05", "2026-05-05T00:00:01Z": "04",
		"2026-05-05T00:00:00Z": "05", "2026-05-05 00:00:00+00": "05", "2026-05-05 00:00 UTC": "05", "2026-05-05T00:00:00-03:00": "05",
		"2026-05-05T00:00:00+0200": "04", "2026-05-05T23:00:00-05:00": "06", "2026-05-05 01:00:00": "05",
		"2026-05-05T05:30:00+05:30": "05", "2026-05-04T21:00:00-03:00": "04",
		"5/5/2026 1:00 p. m. GMT": "05", "5/5/2026 12:30 AM GMT": "04",
	} {
		assert.Equal(t, []string{"2026-05-" + day}, each(read(t, dates(text)), dateOf), text)
	}
}

func TestPaidRows(t *testing.T) {
	const paid, owed, unclear = "skip:paid", "100.00", "reject:unclear-status"
	for header, cells := range map[string]map[string]string{
		"Estado": {"PAGADA": paid, "Cobrado": paid, "Totalmente pagado": paid, "paid": paid, "No pagado": owed, "Impaga": owed,
			"Pagado 100%": paid, "Pagado 50%": owed, "Pagado (transferencia)": unclear, "PAG": unclear, "Cancelada total": unclear, "Aún no cobrada": owed},
		"Estado;Estado de pago": {"Publicado;Pagado": paid, "Publicado;En proceso de pago": paid, "Publicado;No pagado": owed, "Anulada;Pagado": "skip:annulled"},
		"Saldo":                 {"0,00": paid, "$ -": paid, "-": paid, "100": owed, "": owed, "250": owed, "40": "reject:partly-paid", "x": "reject:bad-amount"},
		"Saldo;Estado":          {"0;Cancelado": "reject:unclear-status"},
		"Pagado":                {"Sí": paid, "TRUE": paid, "No": owed, "0,00": owed, "100,00": paid, "100,01": unclear, "40": "reject:partly-paid", "15/05/2026": unclear},
	} {
		for cell, want := range cells {
			d := read(t, column("amount;"+header, "100;"+cell)).Documents[0]
			assert.Equal(t, want, amountOf(d), header+" "+cell)
			assert.Equal(t, want == paid, d.Paid, header+" "+cell)
		}
	}

	d := read(t, sample(t, "already-paid.csv")).Documents[0]
	assert.Equal(t, "FA-0004-00000011 INVOICE 1000.00 ARS 2026-05-14 30990001010 ALMACEN FICTICIO SRL skip:paid", whole(d))
	assert.Equal(t, "partly-paid", read(t, column("amount;Estado", "100;Pago parcial")).Documents[0].Note.Code)
	assert.NotNil(t, read(t, column("amount;Estado;Saldo", "100;Pago parcial;")).Documents[0].Note, "no balance says how much")
	for field, want := range map[erpfile.Field][2]string{"balance": {"", owed}, "amount": {"Saldo", "40.00"}} {
		f := readWith(t, column("Total;Saldo", "100;40"), erpfile.Options{Columns: map[erpfile.Field]string{field: want[0]}})
		assert.Equal(t, want[1], amountOf(f.Documents[0]))
	}
}

func TestARCAsCodes(t *testing.T) {
	show := func(d bulk.Document) string { return verdict(d, d.LegalNumber) }
	for cells, want := range map[string]string{
		"17;80;@": "LSPA-0004-00000011", "119;80;@": "TNCM-0004-00000011", "5;80;@": "skip:no-debt", "083 - Tique;80;@": "skip:no-debt",
		"63;80;@": "reject:not-a-sale", "5 - Factura A;80;@": "reject:type-conflict", "998;80;@": "reject:unknown-type",
		"6;12;1234567": "skip:buyer-dni", "6;30;77": "skip:buyer-dni", "6;1;@": "reject:unknown-document-type",
		"6;80;11111111113": "reject:bad-tax-id", "6;80;27000000006": "skip:generic-cuit", "19;80;50000000016": "skip:generic-cuit",
	} {
		assert.Equal(t, []string{want}, each(read(t, lines("Número;Total;Tipo;Tipo doc.;Nro. doc.|4-11;1;"+cells)), show), cells)
	}
	assert.Equal(t, []string{"reject:unknown-type"}, each(read(t, lines("Número;Total;Tipo doc.;CUIT|4-11;1;80;@")), show))
	d := read(t, lines("Número;Total;Tipo;CUIT|4-11;1;33;@")).Documents[0]
	assert.Contains(t, d.Reject.Text, "Liquidación primaria de granos")
}

func TestPurchasesAndPaymentsAreRefusedWithAnyColumns(t *testing.T) {
	chosen := erpfile.Options{Columns: map[erpfile.Field]string{"businessName": "X"}}
	for headers, want := range map[string]string{
		"CUIT;Proveedor;Razón social": "purchases", "CUIT;Cód. proveedor": "purchases", "CUIT;Vendor name": "purchases",
		"CUIT;Proveedor;Comprador": "purchases", "CUIT Emisor": "purchases", "CUIT;IVA Crédito Fiscal": "purchases",
		"CUIT;CBU destino": "maxpay pay", "CUIT;Proveedor;CBU/CVU": "maxpay pay",
	} {
		for _, opts := range []erpfile.Options{{}, chosen} {
			_, err := erpfile.Read(strings.NewReader("Número;Total;X;"+headers+"\n"), opts)
			assert.ErrorContains(t, err, want, headers)
		}
	}
	for _, headers := range []string{"Cliente;Proveedor", "Cliente;CBU", "Proveedor de envío", "Vendedor", "CUIT Emisor", "Provincia", "Débito fiscal;Crédito fiscal"} {
		assert.Len(t, read(t, lines("Número;Total;CUIT;"+headers+"|4-1;1;@")).Documents, 1, headers)
	}
}

func TestPurchasesAreRefusedByTheirTitle(t *testing.T) {
	const rows = "|Número;Total;CUIT|4-1;1;@"
	for _, title := range []string{"Libro I.V.A. Compras - mayo", "Sur SA|;Subdiario de compras"} {
		_, err := erpfile.Read(strings.NewReader(lines(title+rows)), erpfile.Options{})
		assert.ErrorContains(t, err, "holds purchases, since it has the title", title)
	}
	for _, title := range []string{"Club de Compras SA", "Libro IVA Compras y Ventas"} {
		assert.Len(t, read(t, lines(title+rows)).Documents, 1, title)
	}
}

func TestACellInAnUnreadColumnCostsOnlyItsRow(t *testing.T) {
	const notes = "Número;CUIT;Total;Notas|4-1;@;1;Entregar|4-2;@;1;Llamar|4-3;@;1;"
	for file, want := range map[string]string{
		notes + "Recibo": "1.00", notes + "USD": "1.00", notes + "Pagado": "1.00",
		notes + "ANULADA": "reject:unclear-status", notes + "Nota de crédito": "reject:type-conflict",
		notes + "NDP": "reject:type-conflict", notes + "NCI": "reject:type-conflict", notes + "Nota de débito": "reject:type-conflict",
		"Número;CUIT;Total;Cond. IVA|4-1;@;1;RI|4-2;@;1;NC":   "1.00",
		"Número;CUIT;Importe;I.V.A.|4-1;@;1;2":                "reject:amount-may-lack-tax",
		"Número;CUIT;Importe;No gravado;ImpIva21|4-1;@;1;0;2": "reject:amount-may-lack-tax",
		"Factura;Nº documento;Fiscal;Total|4-1;90001234;@;1":  "reject:buyer-left-out",
	} {
		got := each(read(t, lines(file)), amountOf)
		assert.Equal(t, want, got[len(got)-1], file)
	}
}

func TestAnUnreadColumnOfTypesOrStatusesStopsTheFile(t *testing.T) {
	for file, field := range map[string]string{
		column("Total;X", "1;FAC", "1;FAC", "1;VTA", "-1;NCI"):        "receivableType",
		column("Total;X", "1;Pendiente", "1;Cobrada"):                 "status",
		column("Total;Situación", "1;Normal", "1;Normal", "1;Pagada"): "status",
		column("Total;Id moneda", "1;1", "1;2"):                       "currencyCode",
	} {
		_, err := erpfile.Read(strings.NewReader(file), erpfile.Options{})
		assert.ErrorContains(t, err, "may be the "+field, file)
		readWith(t, file, erpfile.Options{Columns: map[erpfile.Field]string{erpfile.Field(field): ""}})
	}
}

func TestConvertCurrency(t *testing.T) {
	show := func(d bulk.Document) string { return verdict(d, d.Amount.String()+" "+d.Currency+" "+d.Description) }
	convert := erpfile.Options{ConvertCurrency: true}
	for cells, want := range map[string]string{
		"10,01;USD;1.185,505;Mayo": "11866.91 ARS Mayo (USD 10.01, tipo de cambio 1185.505)",
		"10,50;060;1.200;":         "12600.00 ARS 060 10.50, tipo de cambio 1200",
		"U$S 10;;2;":               "20.00 ARS USD 10.00, tipo de cambio 2",
		"10;$;1000;":               "10.00 ARS ",
		"10;USD;;":                 "reject:bad-exchange-rate", "10;USD;1,00;": "reject:bad-exchange-rate", "10;USD;0;": "reject:bad-exchange-rate",
		"10;USD;1.200;": "reject:bad-exchange-rate", "10;Pesos arg.;1000;": "reject:foreign-currency",
		"10;USD;0,001;": "reject:bad-exchange-rate", "1000;PYG;0,15;": "150.00 ARS PYG 1000.00, tipo de cambio 0.15",
		"9999999999999999;USD;1000;": "reject:bad-amount",
	} {
		assert.Equal(t, []string{want}, each(readWith(t, column("Total;Moneda;Cotización;Detalle", cells), convert), show), cells)
	}
	assert.Equal(t, []string{"reject:foreign-currency"}, each(readWith(t, column("Total en pesos;Moneda;Cotización", "10;USD;1000"), convert), show))

	original := column("Total;Moneda Original;Cotización", "10;DOL;1000")
	assert.Equal(t, []string{"reject:foreign-currency"}, each(readWith(t, original, convert), amountOf))
	for header, want := range map[string]string{"": "10.00", "Moneda Original": "10000.00"} {
		chosen := erpfile.Options{ConvertCurrency: true, Columns: map[erpfile.Field]string{"currencyCode": header}}
		assert.Equal(t, []string{want}, each(readWith(t, original, chosen), amountOf))
	}

	f := readWith(t, lines("Número;CUIT;Moneda;Cotización;Tasa;Neto;IVA;Total|A 4-1;@;USD;1000;21;100;21;121|A 4-1;@;USD;1000;0;5;0;5"), convert)
	assert.Equal(t, "126000.00 ARS USD 126.00, tipo de cambio 1000", show(f.Documents[0]))
	f = readWith(t, lines("Número;CUIT;Moneda;Cotización;Tasa;Neto;IVA;Total|A 4-1;@;USD;1000;21;100;21;121|A 4-1;@;USD;1100;0;5;0;5"), convert)
	assert.Equal(t, []string{"reject:vat-rates", "reject:vat-rates"}, each(f, show))
}
