package erpfile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/erpfile"
)

// column is a file whose rows differ in one cell.
func column(header string, cells ...string) string {
	text := "legalNumber;taxId;" + header + "\n"
	for i, cell := range cells {
		text += fmt.Sprintf("N%d;%s;%s\n", i, cuit, cell)
	}
	return text
}

func dates(cells ...string) string {
	return column("amount;issueDate", strings.Split("1;"+strings.Join(cells, "\x00"+"1;"), "\x00")...)
}

var amountTests = map[string]string{
	"1.234,56": "1234.56", "1,234.56": "1234.56", "$ 1.234,56": "1234.56", "1234.5": "1234.50", "123,00-": "-123.00", "(5.00)": "-5.00",
	"-$ 5": "-5.00", "$ −5": "-5.00", "1\u00a0234,5": "1234.50", "1.234.567": "1234567.00", ",5": "0.50", "8,4000": "8.40", "$ -": "0.00",
	"9999999999999999.99": "9999999999999999.99", "99999999999999999": "reject:bad-amount", "": "reject:no-amount",
	"0,005": "reject:fraction-of-centavo", "1234.567": "reject:fraction-of-centavo", "7,36745E+07": "reject:scientific-notation",
	"1.23.4": "reject:bad-amount", "12,34.5": "reject:bad-amount", "--5": "reject:bad-amount", "5 mil": "reject:bad-amount",
	"(5": "reject:bad-amount", "10%": "reject:bad-amount", "#N/A": "reject:no-value",
}

func TestAmounts(t *testing.T) {
	for text, want := range amountTests {
		assert.Equal(t, []string{want}, each(read(t, column("amount", text)), amountOf), text)
	}
}

var dateTests = map[string]string{
	"2026-05-04": "2026-05-04", "4/5/2026": "2026-05-04", "04-05-26": "2026-05-04", "4.5.2026": "2026-05-04", "20260504": "2026-05-04",
	"20260504.0": "2026-05-04", "2026/5/4": "2026-05-04", "2026-05-04T23:30:00-03:00": "2026-05-04", "2026-05-04T00:00:00.000Z": "2026-05-04",
	"4/5/2026 11:59:00 p. m.": "2026-05-04", "4-may-26": "2026-05-04", "4 de mayo de 2026": "2026-05-04", "May 4, 2026": "2026-05-04",
	"1-set-2026": "2026-09-01", "5/13/2026": "2026-05-13", "": "", "/  /": "",
	"29/2/2026": "reject:bad-date", "4/5": "reject:bad-date", "46146": "reject:bad-date", "1/1/1800": "reject:bad-date", "4/5/202": "reject:bad-date",
}

func TestDates(t *testing.T) {
	for text, want := range dateTests {
		assert.Equal(t, []string{want}, each(read(t, dates(text)), dateOf), text)
	}
}

func TestConventionsAreSettledOncePerFile(t *testing.T) {
	for _, tt := range []struct {
		file string
		opts erpfile.Options
		show func(bulk.Document) string
		want string
	}{
		{file: column("amount", "1.234", "5,5"), show: amountOf, want: "1234.00 5.50"},
		{file: column("amount", "1,234", "5.5"), show: amountOf, want: "1234.00 5.50"},
		{file: column("amount", "10.005", "5.5"), show: amountOf, want: "reject:fraction-of-centavo 5.50"},
		{file: column("amount", "1,5", "2,5", "3.5", "1.000"), show: amountOf, want: "1.50 2.50 reject:bad-amount reject:bad-amount"},
		{column("amount", "1.000"), erpfile.Options{Decimal: erpfile.Point}, amountOf, "1.00"},
		{column("amount", "1.000", "1.5"), erpfile.Options{Decimal: erpfile.Comma}, amountOf, "1000.00 reject:bad-amount"},
		{file: dates("5/4/2026", "5/13/2026", "5/14/2026"), show: dateOf, want: "2026-05-04 2026-05-13 2026-05-14"},
		{dates("5/4/2026", "13/5/2026"), erpfile.Options{DateOrder: erpfile.MonthFirst}, dateOf, "2026-05-04 reject:bad-date"},
	} {
		f, err := erpfile.Read(strings.NewReader(tt.file), tt.opts)
		require.NoError(t, err, tt.file)
		assert.Equal(t, strings.Fields(tt.want), each(f, tt.show), tt.file)
	}
}

func TestIdentity(t *testing.T) {
	for _, tt := range [][3]string{
		{"Tipo;Letra;Pto. Vta.;Nro.", "FC;B;4;11", "FB-0004-00000011 INVOICE"},
		{"Tipo;Letra;Pto. Vta.;Nro.", "FCE;A;00004;00000000000000000011", "FCEA-0004-00000011 INVOICE"},
		{"Tipo;Punto de venta;Número", "3.0;4.0;1.011", "NCA-0004-00001011 CREDIT_NOTE"},
		{"Tipo;Número", "FA;B 4-11", "FB-0004-00000011 INVOICE"},
		{"Tipo;Número", "FAC;5-2587", "0005-00002587 INVOICE"},
		{"Tipo;Número", "N/C;5-2587", "NC-0005-00002587 CREDIT_NOTE"},
		{"Tipo;Número", "N/D;0001A00012345", "NDA-0001-00012345 DEBT"},
		{"Comprobante;Número", "Nota de crédito B;5-1", "NCB-0005-00000001 CREDIT_NOTE"},
		{"Number", "NC-A 00001-00000011", "NCA-0001-00000011 CREDIT_NOTE"},
		{"Número", "A0001000000384", "FA-0010-00000384 INVOICE"},
		{"legalNumber;Número", " 5-2587 ;1-1", "5-2587 INVOICE"},
		{"legalNumber;documentType", "0001-NC-00001;CUIT", "0001-NC-00001 CREDIT_NOTE"},
		{"externalId;receivableType", "X1;RETURN_PRODUCT", " RETURN_PRODUCT"},
		{"Tipo;Número;Comprobante asociado;Tipo comp. asociado;Pto. Vta. asoc.", "NCA;4-1;11;NDA;3", "NCA-0004-00000001 CREDIT_NOTE NDA-0003-00000011"},
		{"Tipo;Letra;PV;Número;Tipo asociado;Comprobante asociado", "NC;B;1;3;FA;11", "NCB-0001-00000003 CREDIT_NOTE 0001-00000011"},
		{"Tipo;Número;Tipo asociado;Comprobante asociado", "NC;1-3;FA;B 1-11", "NC-0001-00000003 CREDIT_NOTE FB-0001-00000011"},
		{"Tipo;Número;Tipo asociado;Comprobante asociado", "NC;1-3;FA;1-11", "NC-0001-00000003 CREDIT_NOTE FA-0001-00000011"},
		{"Tipo;Letra;Número;Comprobante asociado", "NC;B;1-3;FA 1-11", "NCB-0001-00000003 CREDIT_NOTE 0001-00000011"},
		{"Tipo;Letra;Número;Comprobante asociado", "NC;A;1-3;FA 1-11", "NCA-0001-00000003 CREDIT_NOTE FA 1-11"},
		{"Comprobante", "FC-0004-00000011", "0004-00000011 INVOICE"},
		{"Letra;Comprobante", "A;FC-0004-00000011", "FA-0004-00000011 INVOICE"},
		{"Tipo;Número", "11;FC-0004-00000011", "FC-0004-00000011 INVOICE"},
		{"Tipo;Número", "F.C.;0004/00000011", "0004-00000011 INVOICE"},
		{"Número", "003-00004-00000011", "NCA-0004-00000011 CREDIT_NOTE"},
		{"Tipo;Número", "FAV-A;4-11", "FA-0004-00000011 INVOICE"},
		{"Tipo;Número", "NCV-A;4-11", "NCA-0004-00000011 CREDIT_NOTE"},
		{"Tipo;Número", "NDV-B;4-11", "NDB-0004-00000011 DEBT"},
		{"legalNumber;Número", "X1;NC-A 4-11", "X1 CREDIT_NOTE"},
		{"Tipo;Número", "4;4-11", "skip:receipt"},
		{"Tipo;Número", "Recibo X;X0000400000011", "skip:receipt"},
		{"Tipo;Número", "Remito;4-11", "reject:unknown-type"},
		{"Tipo;Número", ";4-11", "reject:no-type"},
		{"Tipo;Número", "A;4-11", "reject:no-type"},
		{"Número;Comprobante asociado", "4-11;4-10", "reject:no-type"},
		{"Tipo;Número", "FCE;4-11", "reject:no-letter"},
		{"Tipo;Número", "Factura A;B 4-11", "reject:type-conflict"},
		{"receivableType;legalNumber", "INVOICE;NC-0004-00000011", "reject:type-conflict"},
		{"Número", "11", "reject:no-point-of-sale"},
		{"Número", "INV/2026/1", "reject:bad-number"},
		{"Número", "4E+11", "reject:scientific-notation"},
		{"legalNumber", "1,00001E+11", "reject:scientific-notation"},
		{"legalNumber", "#N/A", "reject:no-value"},
		{"legalNumber", "NULL", "reject:no-identity"},
		{"Punto de venta;Número", "5;4-11", "reject:bad-point-of-sale"},
		{"Punto de venta;Número Desde;Número Hasta", "4;11;12", "reject:number-range"},
	} {
		d := read(t, "CUIT;Total;"+tt[0]+"\n"+cuit+";1;"+tt[1]+"\n").Documents[0]
		assert.Equal(t, tt[2], verdict(d, strings.TrimRight(fmt.Sprint(d.LegalNumber, " ", d.Type, " ", d.ParentLegalNumber), " ")), tt)
	}
}

func TestSeriesIsWhatTheLegalNumberDoesNotShow(t *testing.T) {
	for _, tt := range [][3]string{
		{"legalNumber;Tipo", "0004-00000011;Factura B", "B"},
		{"legalNumber;Tipo;PV", "FB-0004-00000011;Factura B;4", ""},
		{"legalNumber;Tipo;Letra", "FC-0004-00000011;FA;B", "B"},
		{"legalNumber;Número", "11;A0000400000011", "A-0004"},
		{"externalId;Tipo;PV", "11;FAC;00005", "0005"},
		{"externalId;Tipo;Letra", "11;FCE;A", "FCEA"},
		{"Número;Tipo", "4-11;Factura A", ""},
	} {
		d := read(t, "CUIT;Total;"+tt[0]+"\n"+cuit+";1;"+tt[1]+"\n").Documents[0]
		assert.Equal(t, tt[2], verdict(d, d.Series), tt)
	}
}

func TestHeadOffice(t *testing.T) {
	show := func(d bulk.Document) string { return fmt.Sprint(d.HeadOffice) }
	assert.Equal(t, []string{"true", "false"}, each(read(t, column("amount;branchExternalCode", "1;", "1;S2")), show))
	assert.Equal(t, []string{"false"}, each(read(t, column("amount", "1")), show))
}

func TestABranchHasItsDescriptionAndAddress(t *testing.T) {
	show := func(d bulk.Document) string { return verdict(d, d.BranchDescription+"|"+d.BranchAddress) }
	rows := []string{"1;S2;Sur;Mitre 100", "1;S3;;", "1;;Central;#N/A", "1;S4;#N/A;Mitre 200"}
	for _, headers := range []string{
		"branchExternalCode;branchDescription;branchReferenceAddress",
		"Sucursal del cliente;Nombre de la sucursal;Domicilio de la sucursal",
		"Cód. sucursal cliente;Descripción sucursal cliente;Dirección sucursal cliente",
	} {
		f := read(t, column("amount;"+headers, rows...))
		assert.Equal(t, []string{"Sur|Mitre 100", "|", "|", "reject:no-value"}, each(f, show), headers)
	}

	f := read(t, column("amount;branchExternalCode;Nombre;Domicilio", rows[0]))
	assert.Equal(t, []string{"|"}, each(f, show), "a plain name or address is the client's")
}

func TestStatus(t *testing.T) {
	const unclear = "reject:unclear-status"
	for header, cells := range map[string]map[string]string{
		"Estado": {"ANULADA": "skip:annulled", "Factura anulada": "skip:annulled", "void": "skip:annulled", "En borrador": "skip:draft",
			"Cancelado": unclear, "Anulada por NC": unclear, "Publicado": "1.00", "": "1.00", "No anulado": "1.00", "Parcialmente cancelado": "1.00"},
		"Anulado":              {"Sí": "skip:annulled", "TRUE": "skip:annulled", "-1": "skip:annulled", "No": "1.00", "N": "1.00", "0": "1.00", "4/5/2026": unclear},
		"Borrador":             {"x": "skip:draft", "": "1.00"},
		"Anulado;Borrador":     {"No;Si": "skip:draft", "Si;Si": "skip:annulled", "No;No": "1.00"},
		"Anulado;Cancelado":    {"No;Si": "1.00"},
		"Estado;Observaciones": {"Anulada;Anulada": "skip:annulled"},
		"Cancelado":            {"S": unclear, "N": "1.00", "0,00": "1.00", "1,00": "1.00", "150,00": "1.00"},
	} {
		for cell, want := range cells {
			assert.Equal(t, []string{want}, each(read(t, column("amount;"+header, "1;"+cell)), amountOf), header+" "+cell)
		}
	}
	f, err := erpfile.Read(strings.NewReader(column("amount;Estado", "1;Cancelado")), erpfile.Options{Columns: map[erpfile.Field]string{"status": ""}})
	require.NoError(t, err)
	assert.Equal(t, []string{"1.00"}, each(f, amountOf))
}

func TestOnlyAnAnnulledRowIsMarked(t *testing.T) {
	f := read(t, "Fecha;Número;CUIT;Total;Estado\n"+strings.ReplaceAll(
		"4/5/2026;A 4-1;@;0;Anulada\n4/5/2026;A 4-2;@;1;Borrador\n4/5/2026;A 4-3;@;1;Anulada;x\n", "@", cuit))
	assert.Equal(t, []string{"true", "false", "false"}, each(f, func(d bulk.Document) string { return fmt.Sprint(d.Annulled) }))
	assert.Equal(t, "FA-0004-00000001 INVOICE 0.00 ARS 2026-05-04 "+cuit+" skip:annulled", whole(f.Documents[0]))
}

func TestBuyer(t *testing.T) {
	for cells, want := range map[string]string{
		";30.712.345.671;": cuit + " 0", ";\u200b30 71234567–1;": cuit + " 0", ";30712345671.0;": cuit + " 0", `;="30712345671";`: cuit + " 0",
		";３０７１２３４５６７１;": cuit + " 0", ";'30712345671;": cuit + " 0", ";;42": " 42", "DNI;12345678;42": " 42",
		";;": "skip:no-buyer", ";00-00000000-0;": "skip:no-buyer", ";Consumidor Final;": "skip:no-buyer", "99;0;": "skip:no-buyer",
		";12.345.678;": "skip:buyer-dni", ";DNI 12345678;": "skip:buyer-dni", "Pasaporte;AB123;": "skip:buyer-dni",
		"80;;": "reject:bad-tax-id", "CUIT;12345678;": "reject:bad-tax-id", ";3071234567;": "reject:bad-tax-id", ";pendiente;": "reject:bad-tax-id",
		";3,07123E+10;": "reject:scientific-notation", ";3,0712E+10;": "reject:scientific-notation", ";30712345672;": "reject:bad-check-digit",
		"FAC;30712345671;": "reject:unknown-document-type", ";;x": "reject:bad-account", ";#REF!;": "reject:no-value", ";#####;": "reject:no-value",
	} {
		d := read(t, "legalNumber;amount;documentType;taxId;receivableAccountId\n1;1;"+cells+"\n").Documents[0]
		assert.Equal(t, want, verdict(d, fmt.Sprint(d.TaxID, " ", d.AccountID)), cells)
	}
}

func TestDollarsNeverPassForPesos(t *testing.T) {
	f := read(t, column("amount;Moneda", "1;", "1;Pesos", "U$S 1;", "1 USD;$", "$ 1;Dólares", "1;060", "1;Pes.", "1;Dol."))
	assert.Equal(t, strings.Fields("ARS ARS USD USD USD 060 ARS USD"), each(f, func(d bulk.Document) string { return d.Currency }))

	f, err := erpfile.Read(strings.NewReader(column("Total (U$S)", "1")), erpfile.Options{Columns: map[erpfile.Field]string{"amount": "total (u$s)"}})
	require.NoError(t, err)
	assert.Equal(t, "USD", f.Documents[0].Currency)
}

func TestMangledCAE(t *testing.T) {
	for _, d := range read(t, column("amount;CAE", "1;7,43666E+13", "1;74366600000000")).Documents {
		assert.Nil(t, d.Reject)
		assert.Empty(t, d.AuthCode)
		require.NotNil(t, d.Note)
		assert.Equal(t, "mangled-cae", d.Note.Code)
	}
}

func TestEveryProblemOfARowIsNamed(t *testing.T) {
	d := read(t, "Número;CUIT;Total;Fecha\n4-11;30712345672;0,001;ayer\n").Documents[0]
	assert.Equal(t, "0004-00000011", d.LegalNumber)
	require.NotNil(t, d.Reject)
	assert.Equal(t, `line 2, column "CUIT": "30712345672" has a wrong check digit; column "Total": "0,001" has fractions of a centavo; `+
		`column "Fecha": "ayer" is not a valid date`, d.Reject.Text)
	assert.Equal(t, `línea 2, columna "CUIT": "30712345672" tiene mal el dígito verificador; columna "Total": "0,001" tiene fracciones de centavo; `+
		`columna "Fecha": "ayer" no es una fecha válida`, d.Reject.SpanishText)
	assert.Equal(t, 2, strings.Count(d.Reject.SpanishFix, ";"))
}
