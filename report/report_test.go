package report_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/report"
)

var formats = []report.Format{report.XLSX, report.CSV, report.JSONL}

// fullRow has every field set.
func fullRow() bulk.Row {
	return bulk.Row{
		Document: &bulk.Document{
			Line: 2, LegalNumber: "NC-A-00003-00000041", ExternalID: "0041", Type: maxpay.CreditNote,
			IssueDate: maxpay.MustParseDate("2026-03-02"), DueDate: maxpay.MustParseDate("2026-04-01"),
			TaxID: "30712345671", BusinessName: `Almacén "Ñandú", S.A.`, Amount: maxpay.MustParseAmount("73674477.90"),
			AuthCode: "76091234567890",
		},
		Outcome: bulk.Conflict,
		Reason: &bulk.Reason{
			Code: "changed", Text: "The amount differs.", Fix: "Compare them.",
			SpanishText: "El importe es distinto.", SpanishFix: "Compárelos.",
		},
		ReceivableID: 901,
		Account:      &maxpay.Account{ID: 17, CVU: "0000003100012345678901", Alias: "nandu.demo"},
	}
}

func twoRows() *bulk.Result {
	return &bulk.Result{Rows: []bulk.Row{fullRow(), {Document: &bulk.Document{Line: 3}, Outcome: bulk.Rejected}}}
}

// withText has s in every field that holds text.
func withText(s string) *bulk.Result {
	return &bulk.Result{Rows: []bulk.Row{{
		Document: &bulk.Document{
			LegalNumber: s, ExternalID: s, Type: maxpay.ReceivableType(s), TaxID: s, BusinessName: s, Currency: s, AuthCode: s,
		},
		Outcome: bulk.Outcome(s),
		Reason:  &bulk.Reason{Code: s, Text: s, Fix: s},
		Account: &maxpay.Account{CVU: s, Alias: s},
	}}}
}

const textFields = 13

// randomRows has amounts of up to the given number of digits.
func randomRows(n, digits int) *bulk.Result {
	random := rand.New(rand.NewPCG(1, 2))
	result := &bulk.Result{NewClients: 3, NewAccounts: 4}
	for i := range n {
		row := fullRow()
		d := row.Document
		d.Line, d.LegalNumber, row.ReceivableID = i+2, fmt.Sprintf("A-00003-%08d", i), int64(i+1)
		d.TaxID, d.AuthCode = fmt.Sprint(30e9+random.Int64N(1e9)), fmt.Sprint(76e12+random.Int64N(1e12))
		d.Type = []maxpay.ReceivableType{maxpay.Invoice, maxpay.Debt, maxpay.CreditNote}[random.IntN(3)]
		d.Currency = []string{"", "ARS", "USD"}[random.IntN(3)]
		limit := decimal.New(1, int32(1+random.IntN(digits))).IntPart()
		d.Amount = maxpay.MustParseAmount(decimal.New(1+random.Int64N(limit-1), -2).String())
		if row.Outcome = []bulk.Outcome{bulk.Created, bulk.Unchanged, bulk.Conflict}[random.IntN(3)]; row.Outcome != bulk.Conflict {
			row.Reason = nil
		}
		result.Rows = append(result.Rows, row)
	}
	return result
}

func written(t *testing.T, format report.Format, result *bulk.Result) *bytes.Buffer {
	t.Helper()
	var b bytes.Buffer
	require.NoError(t, report.Write(&b, format, result))
	return &b
}

func TestFormatOf(t *testing.T) {
	for path, want := range map[string]report.Format{
		"a.xlsx": report.XLSX, "dir.csv/INFORME.XLSX": report.XLSX, "a.b.csv": report.CSV, "a.jsonl": report.JSONL,
		"a.xls": "", "a.json": "", "csv": "", "a.csv/b": "", "": "",
	} {
		got, err := report.FormatOf(path)
		assert.Equal(t, want, got, path)
		assert.Equal(t, want == "", err != nil, path)
	}
	assert.ErrorContains(t, report.Write(io.Discard, "pdf", twoRows()), `unknown format "pdf"`)
}

func TestCSV(t *testing.T) {
	assert.Equal(t, `line,legalNumber,externalId,receivableType,issueDate,dueDate,taxId,businessName,amount,currencyCode,authCode,outcome,reasonCode,reason,fix,receivableId,receivableAccountId,cvu,alias,dryRun
2,NC-A-00003-00000041,0041,CREDIT_NOTE,2026-03-02,2026-04-01,30712345671,"Almacén ""Ñandú"", S.A.",73674477.90,ARS,76091234567890,conflict,changed,The amount differs.,Compare them.,901,17,0000003100012345678901,nandu.demo,false
3,,,,,,,,,ARS,,rejected,,,,,,,,false
`, written(t, report.CSV, twoRows()).String())
}

func TestJSONL(t *testing.T) {
	assert.Equal(t, `{"line":2,"legalNumber":"NC-A-00003-00000041","externalId":"0041","receivableType":"CREDIT_NOTE","issueDate":"2026-03-02","dueDate":"2026-04-01","taxId":"30712345671","businessName":"Almacén \"Ñandú\", S.A.","amount":73674477.90,"currencyCode":"ARS","authCode":"76091234567890","outcome":"conflict","reasonCode":"changed","reason":"The amount differs.","fix":"Compare them.","receivableId":901,"receivableAccountId":17,"cvu":"0000003100012345678901","alias":"nandu.demo","dryRun":false}
{"line":3,"currencyCode":"ARS","outcome":"rejected","dryRun":false}
`, written(t, report.JSONL, twoRows()).String())
}

func TestCSVTextIsInert(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "+1": "'+1", "-1+1": "'-1+1", "@SUM(1)": "'@SUM(1)", "＝1": "'＝1",
		" =1": "' =1", "\t=1": "' =1", "\x00=1": "' =1", "\ufeff=1": "'\ufeff=1", "\u00a0=1": "'\u00a0=1",
		"a;=1;+2": "a;'=1;'+2", `a;"=1`: `a;'"=1`, "a\r\n=1": "a  =1", "a\t=1": "a =1",
		"30-71234567-1": "30-71234567-1", "Ñu; a=b": "Ñu; a=b", "a\xffb": "a\ufffdb",
		strings.Repeat("ñ", 2000):   strings.Repeat("ñ", 2000),
		strings.Repeat("ñ", 40_000): strings.Repeat("ñ", 2000) + "…",
	} {
		rows, err := csv.NewReader(written(t, report.CSV, withText(text))).ReadAll()
		require.NoError(t, err)
		require.Len(t, rows, 2)
		assert.Equal(t, textFields, occurrences(rows[1], want), "%.40q", text)
	}
}

func occurrences(cells []string, want string) int {
	n := 0
	for _, cell := range cells {
		if cell == want {
			n++
		}
	}
	return n
}

func TestNegativeAmountStaysANumber(t *testing.T) {
	result := twoRows()
	result.Rows[0].Document.Amount = maxpay.MustParseAmount("-9999999999999999.99")
	assert.Contains(t, written(t, report.CSV, result).String(), ",-9999999999999999.99,")
	assert.Contains(t, written(t, report.JSONL, result).String(), `"amount":-9999999999999999.99,`)
}

func TestJSONLKeepsText(t *testing.T) {
	text := "=1\x00\n\u2028" + strings.Repeat("ñ", 40_000)
	line := written(t, report.JSONL, withText(text+"\xff")).Bytes()
	assert.Equal(t, len(line)-1, bytes.IndexAny(line, "\n\u2028"))
	var got struct {
		Name string `json:"businessName"`
	}
	require.NoError(t, json.Unmarshal(line, &got))
	assert.Equal(t, text+"\ufffd", got.Name)
}

func TestDryRunMarksEveryLine(t *testing.T) {
	for format, mark := range map[report.Format]string{report.CSV: ",true\n", report.JSONL: `"dryRun":true`} {
		var b strings.Builder
		require.NoError(t, report.Write(&b, format, dry(twoRows())))
		assert.Equal(t, 2, strings.Count(b.String(), mark))
	}
}

func TestWriteErrorIsReturned(t *testing.T) {
	r, w := io.Pipe()
	require.NoError(t, r.Close())
	for _, format := range formats {
		for _, result := range []*bulk.Result{twoRows(), randomRows(500, 9)} {
			assert.ErrorIs(t, report.Write(w, format, result), io.ErrClosedPipe, format)
		}
	}
}

func BenchmarkWrite(b *testing.B) {
	for _, format := range formats {
		for _, rows := range []int{50_000, 500_000} {
			b.Run(fmt.Sprintf("%s/rows=%d", format, rows), func(b *testing.B) {
				result := randomRows(rows, 9)
				b.ReportAllocs()
				for b.Loop() {
					require.NoError(b, report.Write(io.Discard, format, result))
				}
			})
		}
	}
}

func dry(result *bulk.Result) *bulk.Result {
	result.DryRun = true
	return result
}
