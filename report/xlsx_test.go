package report_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"testing"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/report"
)

// Columns of the detail sheet.
const outcomeColumn, typeColumn, amountColumn, currencyColumn = 2, 3, 8, 9

var raw = excelize.Options{RawCellValue: true}

func open(t *testing.T, r io.Reader) *excelize.File {
	t.Helper()
	f, err := excelize.OpenReader(r)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, f.Close()) })
	return f
}

func rowsOf(t *testing.T, f *excelize.File, sheet string, options ...excelize.Options) [][]string {
	t.Helper()
	rows, err := f.GetRows(sheet, options...)
	require.NoError(t, err)
	return rows
}

// sheetXML returns a sheet as it is stored, counting from 1.
func sheetXML(t *testing.T, result *bulk.Result, sheet int) string {
	t.Helper()
	b := written(t, report.XLSX, result).Bytes()
	z, err := zip.NewReader(bytes.NewReader(b), int64(len(b)))
	require.NoError(t, err)
	content, err := fs.ReadFile(z, fmt.Sprintf("xl/worksheets/sheet%d.xml", sheet))
	require.NoError(t, err)
	return string(content)
}

func TestDetailSheet(t *testing.T) {
	f := open(t, written(t, report.XLSX, twoRows()))
	assert.Equal(t, []string{"Resumen", "Detalle"}, f.GetSheetList())
	assert.Equal(t, [][]string{
		{
			"Línea", "Comprobante", "Resultado", "Tipo", "Emisión", "Vencimiento", "CUIT", "Razón social", "Importe", "Moneda",
			"Motivo", "Qué hacer", "Código del motivo", "CAE", "ID externo", "ID en Max Pay", "ID de cuenta", "CVU", "Alias",
		},
		{
			"2", "NC-A-00003-00000041", "En conflicto", "Nota de crédito", "02/03/2026", "01/04/2026", "30712345671",
			`Almacén "Ñandú", S.A.`, "-73,674,477.90", "ARS", "El importe es distinto.", "Compárelos.", "changed",
			"76091234567890", "0041", "901", "17", "0000003100012345678901", "nandu.demo",
		},
		{"3", "", "Rechazado", "Sin tipo", "", "", "", "", "", "ARS"},
	}, rowsOf(t, f, "Detalle"))

	stored := sheetXML(t, twoRows(), 2)
	for _, want := range []string{
		"<v>46083</v>", "<v>-73674477.9</v>", "<t>30712345671</t>", "<t>76091234567890</t>", "<t>0000003100012345678901</t>",
		`state="frozen"`, `fitToPage="true"`, `<dimension ref="A1:S3"`, `<autoFilter ref="$A$1:$S$3"`, `numberStoredAsText="true"`,
	} {
		assert.Contains(t, stored, want)
	}
}

func TestValuesAtTheLimitsOfASpreadsheet(t *testing.T) {
	for _, tt := range []struct {
		amount, date string
		id           int64
		want         []string
	}{
		{"9999999999999.99", "1900-03-01", 1e15 - 1, []string{"<v>-9999999999999.99</v>", "<v>61</v>", "<v>999999999999999</v>"}},
		{"10000000000000.01", "1900-02-28", 1e15 + 1, []string{"<t>-10000000000000,01</t>", "<t>28/02/1900</t>", "<t>1000000000000001</t>"}},
		{"-0.01", "9999-12-31", 1, []string{"<v>-0.01</v>", "<v>2958465</v>"}},
	} {
		row := fullRow()
		row.Document.Amount, row.Document.DueDate, row.ReceivableID = maxpay.MustParseAmount(tt.amount), maxpay.MustParseDate(tt.date), tt.id
		result := &bulk.Result{Rows: []bulk.Row{row}}
		for _, want := range tt.want {
			assert.Contains(t, sheetXML(t, result, 2), want)
		}
		summary := sheetXML(t, result, 1)
		assert.Contains(t, summary, tt.want[0])
		assert.Equal(t, strings.HasPrefix(tt.want[0], "<t>"), strings.Contains(summary, "van como texto"))
	}
}

func TestAmountsAreExactAndTotalsTie(t *testing.T) {
	number := func(s string) decimal.Decimal { return decimal.RequireFromString(strings.Replace(s, ",", ".", 1)) }
	for _, digits := range []int{9, 15, 18} {
		result := randomRows(400, digits)
		f := open(t, written(t, report.XLSX, result))
		detail := rowsOf(t, f, "Detalle", raw)[1:]
		require.Len(t, detail, len(result.Rows))

		sums, counts := map[[3]string]decimal.Decimal{}, map[[3]string]int{}
		for i, row := range detail {
			amount, currency, outcome := number(row[amountColumn]), row[currencyColumn], row[outcomeColumn]
			require.Equal(t, result.Rows[i].Document.SignedAmount().String(), amount.String())
			for _, group := range [][3]string{
				{currency, outcome, row[typeColumn]}, {currency, outcome, "Subtotal"}, {currency, "Todos los resultados", "Total"},
			} {
				sums[group] = sums[group].Add(amount)
				counts[group]++
			}
		}
		for _, row := range rowsOf(t, f, "Resumen", raw) {
			if len(row) < 5 || row[0] == "Moneda" {
				continue
			}
			group := [3]string(row)
			assert.Equal(t, fmt.Sprint(counts[group]), row[3], group)
			assert.Equal(t, sums[group].String(), number(row[4]).String(), group)
			delete(counts, group)
		}
		assert.Empty(t, counts, "groups missing from the summary")
	}
}

func TestXLSXTextStaysText(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "=1+1", "</t><f>1</f>&": "</t><f>1</f>&", "_x000D_": "_x000D_",
		"a\x00\x1b\nb": "a   b", "a\xff\uffffb": "a\ufffd\ufffdb",
		strings.Repeat("😀", 40_000): strings.Repeat("😀", 2000) + "…",
	} {
		result := withText(text)
		rows := rowsOf(t, open(t, written(t, report.XLSX, result)), "Detalle")
		assert.Equal(t, textFields, occurrences(rows[1], want), "%.40q", text)
		assert.NotContains(t, sheetXML(t, result, 1)+sheetXML(t, result, 2), "<f>")
	}
}

func TestRowsContinueOnAnotherSheet(t *testing.T) {
	report.SetSheetRows(t, 51)
	for rows, sheets := range map[int][]string{0: {"Detalle"}, 50: {"Detalle"}, 101: {"Detalle", "Detalle 2", "Detalle 3"}} {
		f := open(t, written(t, report.XLSX, randomRows(rows, 9)))
		require.Equal(t, sheets, f.GetSheetList()[1:])
		seen := 0
		for _, sheet := range sheets {
			content := rowsOf(t, f, sheet)
			assert.LessOrEqual(t, len(content), 51)
			assert.Equal(t, "Línea", content[0][0])
			for _, row := range content[1:] {
				assert.Equal(t, fmt.Sprint(seen+2), row[0])
				seen++
			}
		}
		assert.Equal(t, rows, seen)
	}
}

func TestDryRunWorkbookSaysSo(t *testing.T) {
	var b bytes.Buffer
	require.NoError(t, report.Write(&b, report.XLSX, dry(randomRows(20, 9))))
	f := open(t, &b)
	require.Equal(t, []string{"Resumen (simulación)", "Detalle (simulación)"}, f.GetSheetList())
	assert.Equal(t, "SIMULACIÓN: no se cargó nada en Max Pay", rowsOf(t, f, f.GetSheetName(0))[0][0])
	for _, sheet := range f.GetSheetList() {
		content := fmt.Sprint(rowsOf(t, f, sheet))
		assert.Contains(t, content, "Se crearía")
		assert.NotContains(t, content, "Creado")
	}
}

func TestLongReasonGetsATallRow(t *testing.T) {
	result := twoRows()
	result.Rows[0].Reason.SpanishFix = strings.Repeat("Revíselo. ", 15)
	height, err := open(t, written(t, report.XLSX, result)).GetRowHeight("Detalle", 2)
	require.NoError(t, err)
	assert.EqualValues(t, 45, height)
}
