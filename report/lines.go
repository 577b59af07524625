package report

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"io"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

const bufferSize = 64 << 10

func (t Table[R]) writeCSV(w io.Writer) error {
	out := csv.NewWriter(bufio.NewWriterSize(w, bufferSize))
	fields := xslices.Map(t.Columns, func(c Column[R]) string { return c.Name })
	if err := out.Write(fields); err != nil {
		return err
	}
	err := t.forEachRow(t.Columns, func(values []Value) error {
		for i, v := range values {
			fields[i] = v.text
			if !v.literal {
				fields[i] = escapeFormulas(oneLine(v.text))
			}
		}
		return out.Write(fields)
	})
	out.Flush() // after a failure too, so that the output ends with a whole line
	return cmp.Or(err, out.Error())
}

func (t Table[R]) writeJSONL(w io.Writer) error {
	buffered := bufio.NewWriterSize(w, bufferSize)
	// Some readers end a line at U+2028, which EscapeForJS escapes.
	out := jsontext.NewEncoder(buffered, jsontext.AllowInvalidUTF8(true), jsontext.EscapeForJS(true))
	err := t.forEachRow(t.Columns, func(values []Value) error {
		err := out.WriteToken(jsontext.BeginObject)
		for i, v := range values {
			name := jsontext.String(t.Columns[i].Name)
			if v.literal {
				err = cmp.Or(err, out.WriteToken(name), out.WriteValue(jsontext.Value(v.text)))
			} else if v.text != "" {
				err = cmp.Or(err, out.WriteToken(name), out.WriteToken(jsontext.String(v.text)))
			}
		}
		return cmp.Or(err, out.WriteToken(jsontext.EndObject))
	})
	return cmp.Or(err, buffered.Flush())
}

// forEachRow stops at the first error, of the rows or of write.
func (t Table[R]) forEachRow(columns []Column[R], write func([]Value) error) error {
	values := make([]Value, len(columns))
	for row, err := range t.Rows {
		if err != nil {
			return err
		}
		for i, column := range columns {
			values[i] = column.Value(row)
		}
		if err := write(values); err != nil {
			return err
		}
	}
	return nil
}

// maxText is far below the 32,767 characters of a cell. Past those, Excel
// spills a CSV field into a new row, where it could start a formula.
const maxText = 2000

// oneLine makes s one line of valid UTF-8 that fits in a cell.
func oneLine(s string) string {
	if utf8.RuneCountInString(s) > maxText {
		s = string([]rune(s)[:maxText]) + "…"
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == '\u2028' || r == '\u2029' {
			return ' '
		}
		return r
	}, s)
}

// A spreadsheet set up for Argentina splits lines at semicolons, quoted or not, so a cell can also start after one.
var formulaStart = regexp.MustCompile(`(^|;)([\pZ\p{Cf}"]*[-=+@－＝＋＠])`)

// escapeFormulas keeps a spreadsheet from running s.
func escapeFormulas(s string) string {
	if s == "" || '0' <= s[0] && s[0] <= 'z' && !strings.ContainsAny(s, ";=@") {
		return s // most fields, for which the pattern would only cost time
	}
	return formulaStart.ReplaceAllString(s, "$1'$2")
}
