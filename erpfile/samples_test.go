package erpfile_test

import (
	"encoding/csv"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/erpfile"
)

var arcaDocuments = []string{
	"FA-0004-00000011 INVOICE 98576.00 ARS 2026-05-04 30712345671 CUIT KIOSCO SUR SRL 76190000000101",
	"FB-0004-00000011 INVOICE 38447.37 ARS 2026-05-05 30700001128 CUIT CLUB PEÑAROL 76190000000108",
	"FCEA-0004-00000011 INVOICE 73674477.99 ARS 2026-05-06 33710003330 CUIT MAYORISTA DEL OESTE SA 76190000000115",
	"NDA-0004-00000011 DEBT 19.99 ARS 2026-05-07 30712345671 CUIT KIOSCO SUR S.R.L. 76190000000122",
	"FB-0004-00000012 INVOICE 8.40 ARS 2026-05-13 27300002221 CUIL ALMACÉN LA ESQUINA 76190000000129",
	"FB-0004-00000013 INVOICE 41500.40 ARS 2026-05-14 99000001 76190000000136 skip:buyer-dni",
	"FB-0004-00000014 INVOICE 3990.07 ARS 2026-05-14 76190000000143 skip:no-buyer",
	"FA-0004-00000012 INVOICE 0.00 ARS 2026-05-15 30712345671 CUIT KIOSCO SUR SRL 76190000000150",
	"FA-0004-00000013 INVOICE 641.37 USD 2026-05-18 33710003330 CUIT MAYORISTA DEL OESTE SA 76190000000157 reject:foreign-currency",
	"NCA-0004-00000011 CREDIT_NOTE 5000.00 ARS 2026-05-20 30712345671 CUIT KIOSCO SUR SRL 76190000000164",
}

var samples = map[string][]string{
	"arca-17.csv": arcaDocuments, "arca-28.csv": arcaDocuments, "arca-28.zip": arcaDocuments, "arca-2022.csv": arcaDocuments,
	"erp-report.csv": {
		"NCA-0004-00000011 CREDIT_NOTE -5000.00 ARS 2026-05-20 30712345671 KIOSCO SUR SRL A0000400000011",
		"FA-0004-00000011 INVOICE 98576.00 ARS 2026-05-04 2026-06-03 30712345671 KIOSCO SUR SRL",
		`FB-0004-00000011 INVOICE 38447.37 ARS 2026-05-05 2026-06-04 30700001128 CLUB "PEÑAROL"; SEDE`,
		"FA-0004-00000020 INVOICE 1000.00 ARS 2026-05-13 2026-06-12 30712345672 KIOSCO SUR SRL reject:bad-check-digit",
		"FA-0004-00000021 INVOICE 250.00 ARS 33710003330 MAYORISTA DEL OESTE SA reject:bad-date",
	},
	"script.jsonl": {
		"0001-00012345 INVOICE 45000.00 ARS 2026-05-15 2026-05-30 30712345671 KIOSCO SUR SRL",
		"0001-NC-00001 CREDIT_NOTE 5000.00 ARS 2026-05-20 30712345671 KIOSCO SUR SRL 0001-00012345",
		"CUOTA-2026-05-17 INVOICE 19.99 ARS 27300002221 ALMACÉN LA ESQUINA",
	},
}

func TestSamples(t *testing.T) {
	for name, want := range samples {
		f, err := erpfile.Open("testdata/"+name, erpfile.Options{})
		require.NoError(t, err, name)
		assert.Equal(t, want, each(f, whole), name)

		piped, err := erpfile.Read(iotest.OneByteReader(strings.NewReader(sample(t, name))), erpfile.Options{})
		require.NoError(t, err, name)
		assert.Equal(t, f, piped, name)
	}
	_, err := erpfile.Open("testdata/arca-purchases.csv", erpfile.Options{})
	assert.ErrorContains(t, err, "holds purchases")
}

func TestConventionsAreReported(t *testing.T) {
	f := read(t, sample(t, "erp-report.csv"))
	assert.Equal(t, []string{"4", "5", "6", "7", "8"}, each(f, func(d bulk.Document) string { return strconv.Itoa(d.Line) }))
	assert.Contains(t, f.Columns, erpfile.Column{Field: "businessName", Header: "Razón social"})
	f.Documents, f.Columns = nil, nil
	assert.Equal(t, &erpfile.File{
		Format: "csv", Encoding: "windows-1252", Separator: ";", HeaderLine: 3, NotRows: []int{10},
		Decimal: erpfile.Comma, DateOrder: erpfile.DayFirst,
	}, f)
	assert.Equal(t, "comprobantes_consulta_csv_emitidos.csv", read(t, sample(t, "arca-28.zip")).Sheet)
}

func encode(t *testing.T, e encoding.Encoding, text string) string {
	encoded, err := e.NewEncoder().String(text)
	require.NoError(t, err)
	return encoded
}

func TestResavedSamples(t *testing.T) {
	for name, separator := range map[string]rune{"arca-17.csv": ';', "arca-28.csv": ';', "arca-2022.csv": ',', "erp-report.csv": ';'} {
		text := strings.ReplaceAll(sample(t, name), "\r", "")
		if name == "erp-report.csv" {
			text, _ = charmap.Windows1252.NewDecoder().String(text)
		}
		r := csv.NewReader(strings.NewReader(text))
		r.Comma = separator
		rows, err := r.ReadAll()
		require.NoError(t, err)
		with := func(separator rune) string {
			var b strings.Builder
			w := csv.NewWriter(&b)
			w.Comma = separator
			require.NoError(t, w.WriteAll(rows))
			return b.String()
		}
		typed := asWorkbook(t, rows, typedCell)
		for form, content := range map[string]string{
			"semicolon": with(';'), "comma": with(','), "tab": with('\t'), "bar": with('|'),
			"utf-8 with a mark": "\ufeff" + text,
			"windows-1252":      encode(t, charmap.Windows1252, text),
			"utf-16le":          encode(t, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), with('\t')),
			"utf-16be":          encode(t, unicode.UTF16(unicode.BigEndian, unicode.UseBOM), text),
			"capitals":          strings.ToUpper(text),
			"small letters":     strings.ReplaceAll(strings.ToLower(text), "a0000", "A0000"),
			"crlf":              strings.ReplaceAll(text, "\n", "\r\n"),
			"cr":                strings.ReplaceAll(text, "\n", "\r"),
			"empty lines":       strings.ReplaceAll(text, "\n", "\n\n"),
			"last separator":    strings.ReplaceAll(with(';'), "\n", ";\n"),
			"titles":            "sep=;\n\"Ventas, mayo\nCUIT;30-71234567-1;Total;5\n\n" + text,
			"zip":               zipped(t, "__MACOSX/._a.csv", "x", "leame.pdf", "x", "dir/a.csv", text),
			"xlsx of text":      asWorkbook(t, rows, func(s string) any { return s }),
			"xlsx typed":        typed,
			"xlsx in a zip":     zipped(t, "a.xlsx", typed),
		} {
			t.Run(name+"/"+form, func(t *testing.T) { assert.Equal(t, samples[name], each(read(t, content), whole)) })
		}
	}
}

func typedCell(s string) any {
	for _, layout := range []string{time.DateOnly, "2/1/2006"} {
		if day, err := time.Parse(layout, s); err == nil {
			return day
		}
	}
	if n, err := strconv.ParseFloat(strings.Replace(s, ",", ".", 1), 64); err == nil {
		return n
	}
	return s
}

func asWorkbook(t *testing.T, rows [][]string, cell func(string) any) string {
	table := [][]any{{"Mis Comprobantes Emitidos - CUIT 30700001128"}}
	for _, row := range rows {
		var cells []any
		for _, s := range row {
			cells = append(cells, cell(s))
		}
		table = append(table, cells)
	}
	return workbook(t, func(x *excelize.File) { setRows(t, x, "Sheet1", table...) })
}

func TestResavedJSON(t *testing.T) {
	lines := sample(t, "script.jsonl")
	array := "[" + strings.ReplaceAll(strings.TrimSpace(lines), "\n", ",") + "]"
	for form, content := range map[string]string{
		"array":        array,
		"wrapped":      `{"count":3,"meta":{"a":1},"invoices":` + array + `,"next":null}`,
		"indented":     strings.ReplaceAll(lines, `,"`, ",\n  \""),
		"windows-1252": encode(t, charmap.Windows1252, lines),
		"utf-16":       encode(t, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), array),
		"key case":     strings.Replace(lines, "taxId", "TaxID", 1),
		"snake case":   strings.NewReplacer("legalNumber", "legal_number", "taxId", "tax_id").Replace(lines),
	} {
		assert.Equal(t, samples["script.jsonl"], each(read(t, content), whole), form)
	}
}

func TestAccentsOnTheLastRow(t *testing.T) {
	text := "legalNumber;taxId;amount;businessName\n" + strings.Repeat("1;"+cuit+";1;A\n", 5000) + "2;" + cuit + ";1;Peña €"
	for want, e := range map[string]encoding.Encoding{
		"utf-8": unicode.UTF8, "windows-1252": charmap.Windows1252, "utf-16le": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
	} {
		f := read(t, encode(t, e, text))
		assert.Equal(t, want, f.Encoding)
		assert.Equal(t, "Peña €", f.Documents[5000].BusinessName)
	}
}

func Example() {
	f, err := erpfile.Open("testdata/erp-report.csv", erpfile.Options{})
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, d := range f.Documents {
		if d.Reject != nil {
			fmt.Println(d.Reject.Text)
		} else {
			fmt.Println(d.LegalNumber, d.Amount)
		}
	}
	// Output:
	// NCA-0004-00000011 -5000.00
	// FA-0004-00000011 98576.00
	// FB-0004-00000011 38447.37
	// line 7, column "CUIT": "30-71234567-2" has a wrong check digit
	// line 8, column "Fecha de emisión": "31/4/2026" is not a valid date
}

func ExampleRead() {
	report := strings.NewReader("Comprobante;CUIT;A cobrar\nNC B 4-11;30-71234567-1;1.234\n")
	f, err := erpfile.Read(report, erpfile.Options{
		Columns: map[erpfile.Field]string{"amount": "A cobrar"},
		Decimal: erpfile.Comma,
	})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(f.Documents[0].LegalNumber, f.Documents[0].Type, f.Documents[0].Amount)
	// Output: NCB-0004-00000011 CREDIT_NOTE 1234.00
}
