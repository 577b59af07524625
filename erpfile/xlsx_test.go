package erpfile_test

import (
	"archive/zip"
	"io/fs"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/erpfile"
)

func rawSheet(rows ...string) string {
	return `<?xml version="1.0"?><x:worksheet><x:sheetData><row>` + textCells("legalNumber", "taxId", "amount", "businessName") +
		"</row><row>" + strings.Join(rows, "</row><row>") + "</row></x:sheetData></x:worksheet>"
}

func TestStoredNumbers(t *testing.T) {
	for amount, want := range map[string]string{
		"<v>38447.370000000003</v>": "38447.37", "<v>73674477.989999995</v>": "73674477.99", "<v>7.367447799E7</v>": "73674477.99",
		"<f>100.1-100</f><v>9.9999999999994316E-2</v>": "0.10", "<v>1.5</v>": "1.50", "<v>-8.4000000000000004</v>": "-8.40",
		"<v>10.005000000000001</v>": "reject:fraction-of-centavo", "<v>1.234</v>": "reject:fraction-of-centavo",
		"<f>A1*2</f>": "reject:no-value", "<v>1E999</v>": "reject:bad-amount",
	} {
		f := read(t, rawWorkbook(t, rawSheet(textCells("a")+"<c><v>3.0712345671E10</v></c><c>"+amount+"</c>"), ""))
		assert.Equal(t, []string{want}, each(f, amountOf), amount)
		assert.Equal(t, cuit, f.Documents[0].TaxID)
	}
	f := read(t, rawWorkbook(t, rawSheet(
		"<c><v>12345678901234500</v></c>"+textCells(cuit, "1"),
		textCells("a")+"<c><v>30712300000</v></c>"+textCells("1")), ""))
	assert.Equal(t, []string{"reject:scientific-notation", "reject:scientific-notation"}, each(f, amountOf))
}

func TestStoredText(t *testing.T) {
	// Enough rows for the XML to be read in several pieces.
	var rows, want []string
	for range 1000 {
		rows = append(rows, textCells("a", cuit, "1")+`<c t='s'><v>1</v></c>`, textCells("a", cuit, "1", "<![CDATA[<A> <&amp;> <B>]]><!-- <c> <c> -->"))
		want = append(want, "Peña & Hijos", "<A> <&amp;> <B>")
	}
	shared := `<si><t/></si><si><r><t xml:space="preserve">Pe&#241;a </t></r><r><t>&amp; Hijos_x000D_</t></r><rPh><t>x</t></rPh></si>`
	assert.Equal(t, want, each(read(t, rawWorkbook(t, rawSheet(rows...), shared)), func(d bulk.Document) string { return d.BusinessName }))
}

func TestDamagedSheets(t *testing.T) {
	row := textCells("a", cuit, "1")
	for want, sheet := range map[string]string{
		"unexpected EOF": strings.TrimSuffix(rawSheet(row), "</row></x:sheetData></x:worksheet>"),
		"is missing":     rawSheet(row + `<c t="s"><v>7</v></c>`),
		"out of order":   rawSheet(row + `<c r="A2"><v>7</v></c>`),
		"1000 columns":   rawSheet(row + `<c r="XFD2"><v>7</v></c>`),
	} {
		_, err := erpfile.Read(strings.NewReader(rawWorkbook(t, sheet, "")), erpfile.Options{})
		assert.ErrorContains(t, err, want)
	}
}

var sheetHeader = []any{"legalNumber", "taxId", "amount", "issueDate"}

func TestDateSystems(t *testing.T) {
	for from1904, serial := range map[bool]float64{false: 46146.99, true: 44684.99} {
		file := workbook(t, func(x *excelize.File) {
			require.NoError(t, x.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &from1904}))
			setRows(t, x, "Sheet1", sheetHeader, []any{"a", cuit, 1, serial}, []any{"b", cuit, 1, 20260504}, []any{"c", cuit, 1, 0})
		})
		assert.Equal(t, []string{"2026-05-04", "2026-05-04", "reject:bad-date"}, each(read(t, file), dateOf))
	}
}

func TestDatesThatExcelSwapped(t *testing.T) {
	file := workbook(t, func(x *excelize.File) {
		setRows(t, x, "Sheet1", sheetHeader, []any{"a", cuit, 1, time.Date(2026, 4, 5, 0, 0, 0, 0, time.UTC)}, []any{"b", cuit, 1, "13/05/2026"})
	})
	_, err := erpfile.Read(strings.NewReader(file), erpfile.Options{})
	assert.ErrorContains(t, err, "may have swapped")
}

func TestCurrencyInACellFormat(t *testing.T) {
	for format, want := range map[string]string{`[$USD]\ #,##0.00`: "USD", `"U$S"\ 0.00`: "USD", `[$€-2]\ 0.00`: "EUR", `[$$-2C0A]\ #,##0.00;[Red]0`: "ARS"} {
		d := read(t, workbook(t, func(x *excelize.File) {
			setRows(t, x, "Sheet1", sheetHeader, []any{"a", cuit, 641.37})
			style, err := x.NewStyle(&excelize.Style{CustomNumFmt: &format})
			require.NoError(t, err)
			require.NoError(t, x.SetCellStyle("Sheet1", "C2", "C2", style))
		})).Documents[0]
		assert.Equal(t, want+" 641.37", d.Currency+" "+d.Amount.String(), format)
	}
}

func TestCurrencyInARedefinedBuiltInFormat(t *testing.T) {
	const accounting = 44
	d := read(t, workbook(t, func(x *excelize.File) {
		setRows(t, x, "Sheet1", sheetHeader, []any{"a", cuit, 641.37})
		style, err := x.NewStyle(&excelize.Style{CustomNumFmt: new(`_-* #,##0.00\ "€"_-`)})
		require.NoError(t, err)
		require.NoError(t, x.SetCellStyle("Sheet1", "C2", "C2", style))
		x.Styles.NumFmts.NumFmt[0].NumFmtID, x.Styles.CellXfs.Xf[style].NumFmtID = accounting, new(accounting)
	})).Documents[0]
	assert.Equal(t, "EUR", d.Currency)
}

// rewritten is a workbook with each pair of texts replaced, in its parts and their names.
func rewritten(t *testing.T, book string, pairs ...string) string {
	archive, err := zip.NewReader(strings.NewReader(book), int64(len(book)))
	require.NoError(t, err)
	replacer := strings.NewReplacer(pairs...)
	var entries []string
	for _, part := range archive.File {
		content, err := fs.ReadFile(archive, part.Name)
		require.NoError(t, err)
		entries = append(entries, replacer.Replace(part.Name), replacer.Replace(string(content)))
	}
	return zipped(t, entries...)
}

func TestWorkbooksOfOtherWritersAreRead(t *testing.T) {
	book := workbook(t, func(x *excelize.File) {
		setRows(t, x, "Sheet1", sheetHeader, []any{"a", cuit, 641.37})
		style, err := x.NewStyle(&excelize.Style{CustomNumFmt: new(`[$USD] 0.00`)})
		require.NoError(t, err)
		require.NoError(t, x.SetCellStyle("Sheet1", "C2", "C2", style))
	})
	for name, pair := range map[string][]string{
		"a long sheet name":         {`name="Sheet1"`, `name="Listado de comprobantes de ventas mayo"`},
		"a slash in a sheet name":   {`name="Sheet1"`, `name="Ventas 05/2026"`},
		"texts under another name":  {"sharedStrings.xml", "strings.xml"},
		"styles under another name": {"styles.xml", "styles2.xml"},
	} {
		d := read(t, rewritten(t, book, pair...)).Documents[0]
		assert.Equal(t, "a USD 641.37", d.LegalNumber+" "+d.Currency+" "+d.Amount.String(), name)
	}
}

func TestAFormulasTextIsUnescaped(t *testing.T) {
	row := textCells("a", cuit, "1") + `<c t="str"><f>F2</f><v>a_x000A_b_x005F_x000A_</v></c>`
	assert.Equal(t, "a\nb_x000A_", read(t, rawWorkbook(t, rawSheet(row), "")).Documents[0].BusinessName)
}

func TestSheets(t *testing.T) {
	with := func(sheets ...string) string {
		return workbook(t, func(x *excelize.File) {
			setRows(t, x, "Sheet1", []any{"Resumen"}, []any{"Total", 3})
			for i, sheet := range sheets {
				setRows(t, x, sheet, sheetHeader, []any{"a", cuit, i + 1})
			}
		})
	}
	assert.Equal(t, "Mayo", read(t, with("Mayo")).Sheet)

	two := with("Mayo", "Junio")
	_, err := erpfile.Read(strings.NewReader(two), erpfile.Options{})
	assert.ErrorContains(t, err, `("Mayo", "Junio"): choose one with erpfile.Options.Sheet`)
	_, err = erpfile.Read(strings.NewReader(two), erpfile.Options{Sheet: "Julio"})
	assert.ErrorContains(t, err, `no sheet "Julio"`)
	f, err := erpfile.Read(strings.NewReader(two), erpfile.Options{Sheet: "junio"})
	require.NoError(t, err)
	assert.Equal(t, []string{"2.00"}, each(f, amountOf))
}

func TestMergedCells(t *testing.T) {
	f := read(t, workbook(t, func(x *excelize.File) {
		setRows(t, x, "Sheet1", []any{"CUIT", "Moneda", "Fecha", "Número", "Total"},
			[]any{30712345671, "USD", 46146, "B 4-1", 1}, []any{nil, nil, nil, "B 4-2", 2}, []any{nil, nil, nil, "B 4-3"}, []any{0, nil, nil, "B 4-4", 4})
		for from, to := range map[string]string{"A2": "A4", "B2": "B3", "C2": "C3", "E3": "E4"} {
			require.NoError(t, x.MergeCell("Sheet1", from, to))
		}
	}))
	assert.Equal(t, []string{
		"FB-0004-00000001 INVOICE 1.00 USD 2026-05-04 " + cuit + " reject:foreign-currency", "FB-0004-00000002 INVOICE 2.00 USD 2026-05-04 " + cuit + " reject:foreign-currency",
		"FB-0004-00000003 INVOICE 0.00 ARS " + cuit + " reject:no-amount", "FB-0004-00000004 INVOICE 4.00 ARS skip:no-buyer",
	}, each(f, whole))
}

func TestItemLinesUnderOneMergedInvoice(t *testing.T) {
	f := read(t, workbook(t, func(x *excelize.File) {
		setRows(t, x, "Sheet1", []any{"Número", "CUIT", "Total", "Detalle", "Tipo de artículo"},
			[]any{"FA 4-1", cuit, 1500.5, "Yerba", "Almacén"}, []any{nil, nil, nil, "Azúcar", "Almacén"}, []any{nil, nil, nil, "Sal"}, []any{"FA 4-2", cuit, 7})
		for _, c := range []string{"A", "B", "C"} {
			require.NoError(t, x.MergeCell("Sheet1", c+"2", c+"4"))
		}
	}))
	assert.Equal(t, []string{"FA-0004-00000001 INVOICE 1500.50 ARS " + cuit, "FA-0004-00000002 INVOICE 7.00 ARS " + cuit}, each(f, whole))
}

func TestCellsAreReadAsASpreadsheetShowsThem(t *testing.T) {
	for name, want := range map[string]string{
		"value-and-inline.xlsx": "ARS 100.00", "boolean-amount.xlsx": "ARS reject:bad-amount", "format-padding.xlsx": "ARS 100.00",
	} {
		d := read(t, sample(t, name)).Documents[0]
		assert.Equal(t, want, d.Currency+" "+amountOf(d), name)
	}
}

func TestATextCellIsReadByTheFilesDecimalMark(t *testing.T) {
	f := read(t, rawWorkbook(t, rawSheet(textCells("a", cuit, "1.500"), textCells("b", cuit, "2,5"), textCells("c", cuit)+"<c><v>1.500</v></c>"), ""))
	assert.Equal(t, []string{"1500.00", "2.50", "1.50"}, each(f, amountOf))
}
