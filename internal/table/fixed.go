package table

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Fixed is a file with no header, whose columns are known by their widths.
type Fixed struct {
	Name string
	// Shape matches the lines of this file, and those of no other.
	Shape   *regexp.Regexp
	Columns []FixedColumn
	// Refusal, if set, explains why the file is not the one that is needed.
	Refusal error
}

// FixedColumn is a run of characters in each line. One with no header is not read.
type FixedColumn struct {
	Header string
	Width  int
	// Zeros says that the value is padded with zeros, and is empty if it has nothing else.
	Zeros bool
	// Decimals, if any, are implied: the value is a number whose last digits they are.
	Decimals int
}

// ErrLineWidth is the flaw of a fixed-width line whose columns may have moved.
var ErrLineWidth = errors.New("not as wide as the layout")

var errFixedWidth = errors.New("the file has fixed-width columns, in a layout that is not known: export it as .xlsx or CSV")

// lineViews returns the ways to see a text's lines as rows: by a known layout's widths, or by a separator.
func (t *Table) lineViews(lines []string) ([]view, error) {
	if fixed := t.fixedView(lines); fixed != nil {
		return []view{*fixed}, fixed.keys.check()
	}
	views := separatorViews(lines)
	if !looksFixedWidth(lines) {
		return views, nil
	}
	for _, v := range views {
		if header, err := t.findHeader(v); err != nil || len(header.columns) > 1 {
			return views, err
		}
	}
	return nil, errFixedWidth
}

// firstLines returns the lines that a layout is told by.
func firstLines(lines []string) (first []string) {
	for _, line := range lines {
		if len(first) == maxTitleRows {
			break
		}
		if !isBlankLine(line) {
			first = append(first, strings.TrimSuffix(line, "\x1a"))
		}
	}
	return first
}

// isBlankLine allows for the mark with which old programs end a file.
func isBlankLine(line string) bool { return strings.TrimLeft(line, " \t\x1a") == "" }

// fixedView returns the view of a file in one of the layout's fixed-width forms, or nil.
func (t *Table) fixedView(lines []string) *view {
	first := firstLines(lines)
	for _, fixed := range t.layout.Fixed {
		if !slices.ContainsFunc(first, fixed.Shape.MatchString) {
			continue
		}
		var names []string
		width := 0
		for _, column := range fixed.Columns {
			width += column.Width
			if column.Header != "" {
				names = append(names, column.Header)
			}
		}
		header := t.matchHeader(names)
		header.Known = fixed.Name
		if fixed.Refusal != nil {
			header.doubt = fixed.Refusal
		}
		return &view{format: "fixed-width", keys: header, scan: func(_ *Header, visit func(Row) error) error {
			for i, line := range lines {
				if isBlankLine(line) {
					continue
				}
				row := Row{Line: i + 1, lastLine: i + 1, Cells: make([]Cell, 0, len(names))}
				fixed.split(&row, strings.TrimSuffix(line, "\x1a"), width)
				if err := visit(row); err != nil {
					return err
				}
			}
			return nil
		}}
	}
	return nil
}

func (f *Fixed) split(row *Row, line string, width int) {
	// An editor may add spaces, or remove those of an empty last column.
	withoutLast := width - f.Columns[len(f.Columns)-1].Width
	trimmed := len(strings.TrimRight(line, " "))
	// extraBytes are those of accents. Some programs that write UTF-8 count them in a column's width.
	extraBytes := 0
	if trimmed != width && trimmed != withoutLast {
		extraBytes = len(line) - utf8.RuneCountInString(line)
	}
	if trimmed-extraBytes != width && trimmed-extraBytes != withoutLast {
		row.Flaw = ErrLineWidth
	}
	for _, column := range f.Columns {
		end := min(column.Width, len(line))
		if extraBytes > 0 {
			end = endOfCharacters(line, column.Width)
			extraBytes -= end - column.Width
		}
		if column.Header != "" {
			row.Cells = append(row.Cells, column.cell(line[:end]))
		}
		line = line[end:]
	}
}

// endOfCharacters returns how many bytes the first n characters take.
func endOfCharacters(s string, n int) int {
	for i := range s {
		if n == 0 {
			return i
		}
		n--
	}
	return len(s)
}

var impliedDecimals = &numberStyle{}

func (c FixedColumn) cell(text string) Cell {
	if c.Zeros {
		text = strings.TrimLeft(text, " 0")
	}
	text = clean(text)
	if c.Decimals == 0 {
		return Cell{Text: text}
	}
	figures := strings.TrimPrefix(text, "-")
	if len(figures) <= c.Decimals || !AllDigits(figures) {
		return Cell{Text: text}
	}
	point := len(text) - c.Decimals
	return Cell{Text: text[:point] + "." + text[point:], number: impliedDecimals}
}

var (
	padding = regexp.MustCompile(`\S {2,}\S|\d{20}`)
	// separators leaves out the comma of an amount, and one in a name.
	separators = regexp.MustCompile(`[;|\t]|,\D.*,\D|\D,.*\D,`)
)

// looksFixedWidth reports whether most lines are padded, and have nothing that separates cells.
func looksFixedWidth(lines []string) bool {
	first := firstLines(lines)
	padded := 0
	for _, line := range first {
		if padding.MatchString(line) && !separators.MatchString(line) {
			padded++
		}
	}
	return padded*2 > len(first)
}
