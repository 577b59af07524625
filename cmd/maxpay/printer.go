package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/shopspring/decimal"
)

// printer is the one way by which text from a file, a server or a journal is
// shown. Only it can end a line, so that such text cannot forge one.
type printer struct {
	w   *bufio.Writer
	err error
}

func newPrinter(w io.Writer) *printer { return &printer{w: bufio.NewWriter(w)} }

func (p *printer) line(format string, args ...any) {
	fmt.Fprintf(escaper{p.w}, format, args...)
	_ = p.w.WriteByte('\n') // flush reports it
}

// twoDecimals writes a total as a string, which no reader rounds.
var twoDecimals = json.MarshalFunc(func(d decimal.Decimal) ([]byte, error) { return json.Marshal(d.StringFixed(2)) })

// json prints v on one line.
func (p *printer) json(v any) {
	p.err = cmp.Or(p.err, json.MarshalWrite(escaper{p.w}, v, jsontext.AllowInvalidUTF8(true), json.WithMarshalers(twoDecimals)))
	p.line("")
}

// table prints indented columns. Those from firstNumber on are aligned to the right.
func (p *printer) table(rows [][]string, firstNumber int) {
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	for _, row := range rows {
		var text strings.Builder
		for i, cell := range row {
			width := widths[i]
			if i < firstNumber {
				width = -width
			}
			fmt.Fprintf(&text, "  %*s", width, cell)
		}
		p.line("%s", strings.TrimRight(text.String(), " "))
	}
}

// andMore ends a list that leaves out n items.
func (p *printer) andMore(n int) {
	if n > 0 {
		p.line("  and %d more", n)
	}
}

// flush returns the first failure to print.
func (p *printer) flush() error { return cmp.Or(p.w.Flush(), p.err) }

// escaper spells out whatever could command a terminal or reorder its text. It
// uses JSON's escapes, so JSON keeps its value. A write must hold whole characters.
type escaper struct{ w *bufio.Writer }

func (n escaper) Write(text []byte) (int, error) {
	for _, r := range string(text) {
		if !isHidden(r) {
			_, _ = n.w.WriteRune(r) // flush reports it
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(n.w, `\u%04x`, unit)
		}
	}
	return len(text), nil
}

func isHidden(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsControl(r)
	}
	return r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp)
}

// count gives "1 row" or "2 rows".
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	if stem, ok := strings.CutSuffix(noun, "y"); ok {
		noun = stem + "ie"
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
