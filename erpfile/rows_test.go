package erpfile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/maxpaygo/maxpay-go/bulk"
)

func TestRowsAreNeverMergedOrLost(t *testing.T) {
	const head, bad = "Número;CUIT;Cliente;Total;Detalle\n", "reject:malformed-line"
	for name, tt := range map[string]struct {
		file string
		want []string
	}{
		"unquoted quotes": {head + "1-1;@;\"EL SOL\" SRL;10;\n1-2;@;BAR \"LA LUNA\";20;\n",
			[]string{`2 "EL SOL" SRL 10.00`, `3 BAR "LA LUNA" 20.00`}},
		"a quote that closes rows later": {head + "1-1;@;\"EL SOL;10;\n1-2;@;B;20;\n1-3;@;TV 32\";30;\n",
			[]string{`2 "EL SOL 10.00`, "3 B 20.00", `4 TV 32" 30.00`}},
		"the same, with short rows": {head + "1-1;@;\"EL SOL;10\n1-3;@;TV 32\";30\n", []string{"2 " + bad, "3 " + bad}},
		"a quote that never closes": {head + "1-1;@;\"EL SOL;10;\n1-2;@;B;20;\n", []string{`2 "EL SOL 10.00`, "3 B 20.00"}},
		"quotes around a separator": {head + "1-1;@;\"A;5\" SRL;10\n1-2;@;B;20;\n", []string{"2 " + bad, "3 B 20.00"}},
		"all quoted, none doubled": {`"Número","CUIT","Cliente","Total"` + "\n" + `"1-1","@",""EL SOL" SRL","10"`,
			[]string{`2 "EL SOL" SRL 10.00`}},
		"a line break in a cell":   {head + "1-1;@;\"A\nB\";10;\"x;\n\ny\"\n1-2;@;C;20;\n", []string{"2 A\nB 10.00", "6 C 20.00"}},
		"a line break in a header": {"Número;CUIT;Cliente;\"Importe\ntotal\"\n1-1;@;A;10\n", []string{"3 A 10.00"}},
		"an unquoted separator":    {head + "1-1;@;A;5;10;x\n1-2;@;B;20;\n", []string{"2 " + bad, "3 B 20.00"}},
		"an unquoted decimal comma": {"Número,CUIT,Cliente,Total,Detalle\n1-1,@,A,10,50,\n1-2,@,B,20,\n",
			[]string{"2 " + bad, "3 B 20.00"}},
		"a separator after each row": {head + "1-1;@;A;10;;\n1-2;@;B;20;;\n", []string{"2 A 10.00", "3 B 20.00"}},
		"empty cells left out":       {head + "1-1;@;A;10\n1-2;@;B;20", []string{"2 A 10.00", "3 B 20.00"}},
		"cut short":                  {head + "1-1;@;A;10;\n1-2;@;B;2", []string{"2 A 10.00", "3 " + bad}},
		"another separator":          {head + "1-1,@,El Sol,10,\n", []string{"2 reject:bad-number"}},
		"totals and captions": {head + "1-1;@;A;10;\nSubtotal A;;;10;\nPágina 1 de 2\n---;---\n" + head + "1-2;@;B;20;\n;;TOTAL GENERAL;30;\n2;;;30;Totales\n;;;30;\n",
			[]string{"2 A 10.00", "7 B 20.00"}},
		"dates summed":        {"Tipo;Fecha;Número;CUIT;Total\nFAC;4/5/2026;1-1;@;10\nTotal;46146;;;10\n", []string{"2  10.00"}},
		"every column summed": {"Fecha;Número;CUIT;Total\n4/5/2026;1-1;@;10\nTotal;1;@;10\n", []string{"2  10.00"}},
		"clients called total": {head + "1-1;@;TOTAL SA;10;Total\n;@;TOTAL;20;\n;;TOTAL SA;5;\n1-2;;TOTAL;5;\n;;;7;\n",
			[]string{"2 TOTAL SA 10.00", "3 reject:no-identity", "4 reject:no-identity", "5 skip:no-buyer", "6 skip:no-buyer"}},
		"a broken JSON line": {`{"externalId":"a","taxId":"@","amount":1e2}` + "\n{\"externalId\":\n\n" + `{"externalId":"c","taxId":"@","amount":1,"amount":2}`,
			[]string{"1  100.00", "2 " + bad, "4 " + bad}},
		"JSON values": {"[\n" + `{"externalId":"a","taxId":"@","amount":9007199254740993.01},` + "\n7,\n\n" +
			`{"externalId":"b","taxId":"@","amount":1.005},` + "\n" + `{"externalId":"c","taxId":["@"],"amount":1}]`,
			[]string{"2  9007199254740993.01", "3 " + bad, "5 reject:fraction-of-centavo", "6 reject:no-value"}},
		"no rows":       {head, nil},
		"an empty list": {"[ ]", nil},
	} {
		f := read(t, strings.ReplaceAll(tt.file, "@", cuit))
		assert.Equal(t, tt.want, each(f, func(d bulk.Document) string {
			return fmt.Sprint(d.Line, " ", verdict(d, d.BusinessName+" "+d.Amount.String()))
		}), name)
	}
}

func TestABuyerLeftOutIsNotSkipped(t *testing.T) {
	const out, none = "reject:buyer-left-out", "skip:no-buyer"
	for rows, want := range map[string]string{
		"@;Sur;A 4-1;1|;;A 4-2;1":     out,
		";Norte S.R.L.;4-1;1":         out,
		"90001234;Sur;M 4-1;1":        out,
		"0;;FCEB 4-1;1":               out,
		"@;Sur;A 4-1;1|;;B 4-2;1":     none,
		"@;Sur;4-1;1|;Sur;B 4-3;1":    none,
		"@;Sur;4-1;1|;Ana Sosa;4-2;1": none,
		"@;Sur;4-1;1|0;;4-2;1":        none,
		";;B 4-1;1":                   none,
		";;A 4-1;0":                   none,
	} {
		rows = strings.NewReplacer("|", "\n", "@", cuit).Replace(rows)
		got := each(read(t, "CUIT;Cliente;Número;Total\n"+rows), amountOf)
		assert.Equal(t, want, got[len(got)-1], rows)
	}
}

func TestOtherLayouts(t *testing.T) {
	for name, file := range map[string]string{
		"Portal IVA": "Fecha de Emisión;Tipo de Comprobante;Punto de Venta;Número de Comprobante;Número de Comprobante Hasta;Tipo Doc. Comprador;" +
			"Nro. Doc. Comprador;Denominación Comprador;Fecha de Vencimiento del Pago;Importe Total;Moneda Original;Tipo de Cambio;Total Neto Gravado;Total IVA\n" +
			"2026-05-04;1;4;11;11;80;@;Sur;2026-06-03;121,00;PES;1;100,00;21,00\n",
		"English": "Invoice Date,Due Date,Type,Invoice No.,Customer,Tax ID,Net,Tax,Total\n2026-05-04,2026-06-03,Invoice,A 4-11,Sur,@,100,21,121\n",
		"Tango":   "FECHA_EMIS;FECHA_VTO;T_COMP;N_COMP;COD_CLIENT;RAZON_SOCI;CUIT;IMPORTE\n04/05/2026;03/06/2026;FAC;A0000400000011;K1;Sur;@;121\n",
		"SAP":     "Nº documento;Factura;Fecha de documento;Vencimiento;Cliente;Nº ident.fis.1;Importe\n90001234;0004A00000011;04.05.2026;03.06.2026;Sur;@;121\n",
		"short names": "FECHA;Vto.;Cbte.;Nº;Tipo doc.;N° doc.;Cliente;Razón  Social;Neto;IVA;Importe ($);Vto. CAE\n" +
			"4/5/26;3/6/26;FCA;4-11;CUIT;@;17;Sur;100;21;121;14/5/26\n",
	} {
		got := each(read(t, strings.ReplaceAll(file, "@", cuit)), func(d bulk.Document) string { d.DocumentType = ""; return whole(d) })
		assert.Equal(t, []string{"FA-0004-00000011 INVOICE 121.00 ARS 2026-05-04 2026-06-03 " + cuit + " SUR"}, got, name)
	}
}
