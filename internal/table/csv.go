package table

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"slices"
	"strings"
)

func separatorViews(lines []string) (views []view) {
	for _, separator := range []string{";", ",", "\t", "|"} {
		v := view{format: "csv", separator: separator}
		if separator == "\t" {
			v.format = "tsv"
		}
		v.scan = func(header *Header, visit func(Row) error) error {
			return newSplitter(separator, header).scan(lines, visit)
		}
		views = append(views, v)
	}
	return views
}

// splitter hands encoding/csv one record at a time. Left to find their ends by
// itself, it lets a stray quote swallow the rows that follow.
type splitter struct {
	separator string
	// header has no columns while it is being looked for.
	header *Header
	input  *bufio.Reader
	csv    *csv.Reader
}

func newSplitter(separator string, header *Header) *splitter {
	s := &splitter{separator: separator, header: cmp.Or(header, &Header{}), input: bufio.NewReader(nil)}
	s.csv = csv.NewReader(s.input)
	s.csv.Comma = rune(separator[0])
	s.csv.FieldsPerRecord = -1
	s.csv.ReuseRecord = true
	s.csv.TrimLeadingSpace = separator != "\t"
	return s
}

func (s *splitter) scan(lines []string, visit func(Row) error) error {
	width := len(s.header.Names)
	sawShortRow := false
	for next := s.header.lastLine; next < len(lines); {
		if lines[next] == "" {
			next++
			continue
		}
		texts, used, flaw := s.split(lines[next:])
		row := Row{Line: next + 1, lastLine: next + used, Flaw: flaw, Cells: make([]Cell, len(texts))}
		next += used
		for i, text := range texts {
			row.Cells[i].Text = clean(text)
			if i >= width && row.Cells[i].Text != "" {
				row.Flaw = cmp.Or(row.Flaw, ErrExtraCells)
			}
		}
		if len(texts) < width {
			// Some programs leave out empty cells at the end, but not on the last line alone.
			// After a final line end comes an empty line, so this one has none.
			if !sawShortRow && next == len(lines) && row.Line > s.header.lastLine+1 {
				row.Flaw = ErrCutShort
			}
			sawShortRow = true
		}
		if err := visit(row); err != nil {
			return err
		}
	}
	return nil
}

// split reads the record that starts on the first line, and says how many lines it took.
func (s *splitter) split(lines []string) (cells []string, used int, flaw error) {
	used = s.linesInRecord(lines)
	if cells, ok := s.parse(strings.Join(lines[:used], "\n")); ok {
		return cells, used, nil
	}
	cells, flaw = s.splitWithStrayQuotes(strings.Clone(lines[0])) // A cell must not keep the whole file in memory.
	return cells, 1, flaw
}

// parse succeeds if text is exactly one well-formed record.
func (s *splitter) parse(text string) ([]string, bool) {
	source := strings.NewReader(text)
	s.input.Reset(source)
	cells, err := s.csv.Read()
	return cells, err == nil && s.input.Buffered()+source.Len() == 0
}

// linesInRecord follows an open quote to the line that closes it, unless two of
// those lines are rows in their own right.
func (s *splitter) linesInRecord(lines []string) int {
	const maxLinesInRecord = 201
	if strings.Count(lines[0], `"`)%2 == 0 {
		return 1
	}
	var quotes, rows, size int
	for i, line := range lines[:min(len(lines), maxLinesInRecord)] {
		quotes += strings.Count(line, `"`)
		size += len(line)
		if s.looksLikeRow(line) {
			rows++
		}
		if rows > 1 || size > maxLineSize {
			break
		}
		if quotes%2 == 0 {
			return i + 1
		}
	}
	return 1
}

// looksLikeRow reports whether a line has every column, or most of them with an amount in its place.
func (s *splitter) looksLikeRow(line string) bool {
	if !s.header.IsLine() {
		return false
	}
	cells, width := strings.Split(line, s.separator), len(s.header.Names)
	return len(cells) >= width || slices.ContainsFunc(s.header.layout.Amounts, func(f *Field) bool {
		column, ok := s.header.Column(f)
		if !ok || len(cells) <= max(column, width/2) {
			return false
		}
		_, isAmount := parseAmount(strings.Trim(cells[column], `" `))
		return isAmount
	})
}

// splitWithStrayQuotes reads a line whose quotes are part of its text, as in
// "EL SOL" SRL. Quotes that may be hiding a separator make it flawed.
func (s *splitter) splitWithStrayQuotes(line string) (cells []string, flaw error) {
	cells = strings.Split(line, s.separator)
	allQuoted := !slices.ContainsFunc(cells, func(cell string) bool { return cell != "" && cell[0] != '"' })
	unpaired := 0
	for i, cell := range cells {
		cell = strings.TrimSpace(cell)
		quotes := strings.Count(cell, `"`)
		unpaired += quotes % 2
		if quotes < 2 || cell[0] != '"' || cell[len(cell)-1] != '"' {
			continue
		}
		if unquoted, ok := s.parse(cell); ok {
			cells[i] = unquoted[0]
		} else if allQuoted {
			cells[i] = cell[1 : len(cell)-1]
		}
	}
	if unpaired > 1 || unpaired == 1 && len(cells) < len(s.header.Names) {
		return cells, ErrStrayQuotes
	}
	return cells, nil
}
