package erpfile_test

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/erpfile"
)

// readCell gives the document for one cell, if the file is not refused.
func readCell(t *testing.T, header, cell string, opts erpfile.Options) (bulk.Document, bool) {
	if strings.ContainsAny(cell, "\r\n") {
		return bulk.Document{}, false
	}
	f, err := erpfile.Read(strings.NewReader(column(header, `"`+strings.ReplaceAll(cell, `"`, `""`)+`";1`)), opts)
	if err != nil || len(f.Documents) == 0 {
		require.Error(t, err, "the row was dropped")
		return bulk.Document{}, false
	}
	return f.Documents[0], f.Documents[0].Reject == nil
}

func significantDigits(s string) string {
	return strings.Trim(strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, s), "0")
}

func FuzzAmount(f *testing.F) {
	for text := range amountTests {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		d, ok := readCell(t, "amount;x", text, erpfile.Options{})
		if !ok {
			return
		}
		require.Equal(t, significantDigits(text), significantDigits(d.Amount.String()), "digits were lost or made up")
		// With no flag, an amount is read only if no mark would give it another value.
		for _, mark := range []erpfile.DecimalMark{erpfile.Comma, erpfile.Point} {
			if forced, ok := readCell(t, "amount;x", text, erpfile.Options{Decimal: mark}); ok {
				require.Equal(t, d.Amount, forced.Amount)
			}
		}
	})
}

func FuzzDate(f *testing.F) {
	for text := range dateTests {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		d, ok := readCell(t, "issueDate;amount", text, erpfile.Options{})
		if !ok || d.IssueDate.IsZero() {
			return
		}
		iso := d.IssueDate.String()
		for _, part := range []string{iso[2:4], iso[8:]} {
			require.Contains(t, significantDigits("1"+text+"1"), strings.TrimPrefix(part, "0"))
		}
		again, _ := readCell(t, "issueDate;amount", iso, erpfile.Options{})
		require.Equal(t, d.IssueDate, again.IssueDate)
	})
}

func checkFile(t *testing.T, data []byte) {
	f, err := erpfile.Read(bytes.NewReader(data), erpfile.Options{})
	if err != nil {
		return
	}
	line := f.HeaderLine
	for _, d := range f.Documents {
		require.Greater(t, d.Line, line)
		line = d.Line
		require.True(t, utf8.ValidString(whole(d)+d.Description), whole(d))
		if d.Reject != nil {
			require.Contains(t, d.Reject.Text, "line "+strconv.Itoa(d.Line))
			require.NotEmpty(t, d.Reject.SpanishFix)
		} else if d.Skip == nil {
			require.NotEmpty(t, d.LegalNumber+d.ExternalID)
			require.NotZero(t, d.Type.Sign())
			require.True(t, len(d.TaxID) == len(cuit) || d.AccountID > 0)
		}
	}
}

func FuzzRead(f *testing.F) {
	for name := range samples {
		f.Add([]byte(sample(f, name)))
	}
	f.Add([]byte(`{"rows":[{"externalId":"a","client":{"taxId":30712345671},"amount":"1,5"}]}`))
	f.Fuzz(checkFile)
}

// FuzzSheet changes the XML inside a workbook, which a checksum hides from FuzzRead.
func FuzzSheet(f *testing.F) {
	f.Add(rawSheet(`<c r="A2" t="s"><v>0</v></c><c s="1"><v>3.0712345671E10</v></c><c><f>1</f><v>8.4000000000000004</v></c>`), "<si><t>a&amp;_x0041_</t></si>")
	f.Fuzz(func(t *testing.T, sheet, shared string) { checkFile(t, []byte(rawWorkbook(t, sheet, shared))) })
}

// FuzzNames checks that no text in a name gives a row another's amount.
func FuzzNames(f *testing.F) {
	f.Add(`"EL SOL" SRL`, `TV 32"`, `"A;B`)
	f.Fuzz(func(t *testing.T, a, b, c string) {
		if strings.ContainsAny(a+b+c, "\r\n") {
			return
		}
		documents := read(t, column("businessName;amount", a+";1", b+";2", c+";3")).Documents
		require.Len(t, documents, 3)
		for i, d := range documents {
			if d.Reject == nil {
				require.Equal(t, fmt.Sprintf("N%d %d.00", i, i+1), d.LegalNumber+" "+d.Amount.String())
			}
		}
	})
}

func BenchmarkRead(b *testing.B) {
	lines := strings.Split(sample(b, "arca-28.csv"), "\n")
	for _, rows := range []int{50_000, 500_000} {
		row := func(i int) []string {
			cells := strings.Split(lines[1+i%5], ";")
			cells[3], cells[4] = strconv.Itoa(i+1), strconv.Itoa(i+1)
			return cells
		}
		run := func(b *testing.B, file string) {
			b.SetBytes(int64(len(file)))
			for b.Loop() {
				require.Len(b, read(b, file).Documents, rows)
			}
		}
		b.Run(fmt.Sprint("csv/", rows), func(b *testing.B) {
			var file strings.Builder
			file.WriteString(lines[0])
			for i := range rows {
				file.WriteString("\n" + strings.Join(row(i), ";"))
			}
			run(b, file.String())
		})
		b.Run(fmt.Sprint("xlsx/", rows), func(b *testing.B) {
			run(b, workbook(b, func(x *excelize.File) {
				w, err := x.NewStreamWriter("Sheet1")
				require.NoError(b, err)
				for i := range rows + 1 {
					texts := strings.Split(strings.ReplaceAll(lines[0], `"`, ""), ";")
					if i > 0 {
						texts = row(i)
					}
					var cells []any
					for _, text := range texts {
						cells = append(cells, typedCell(text))
					}
					require.NoError(b, w.SetRow(fmt.Sprint("A", i+1), cells))
				}
				require.NoError(b, w.Flush())
			}))
		})
	}
}
