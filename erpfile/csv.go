package erpfile

import (
	"bufio"
	"encoding/csv"
	"slices"
	"strings"
)

// maxCellLines bounds the search for a closing quote.
const maxCellLines = 200

func delimitedGrids(t text) (grids []*grid) {
	for _, separator := range []string{";", ",", "\t", "|"} {
		g := &grid{format: "csv", separator: separator}
		if separator == "\t" {
			g.format = "tsv"
		}
		g.scan = func(head *header, yield func(*record) bool) error {
			return t.withLines(func(l *lines) { newSplitter(l, separator, head).scan(yield) })
		}
		grids = append(grids, g)
	}
	return grids
}

// splitter hands encoding/csv one record at a time. Left to find their ends by
// itself, it lets a stray quote swallow the rows that follow.
type splitter struct {
	*lines
	separator string
	head      *header
	source    strings.Reader
	buffer    *bufio.Reader
	csv       *csv.Reader
	cells     []string
}

func newSplitter(l *lines, separator string, head *header) *splitter {
	s := &splitter{lines: l, separator: separator, head: head}
	s.buffer = bufio.NewReader(&s.source)
	s.csv = csv.NewReader(s.buffer)
	s.csv.Comma, s.csv.FieldsPerRecord, s.csv.ReuseRecord = rune(separator[0]), -1, true
	s.csv.TrimLeadingSpace = separator != "\t"
	return s
}

func (s *splitter) scan(yield func(*record) bool) {
	var rec record
	var sawShort bool
	for line, ok := s.take(); ok; line, ok = s.take() {
		if line == "" || s.head != nil && s.number <= s.head.lastLine {
			continue
		}
		rec.line = s.number
		rec.cells, rec.flaw = s.cut(line)
		rec.lastLine = s.number
		if len(rec.cells) < s.width() {
			// Some programs leave out empty cells at the end, but not on the last line alone.
			if !sawShort && s.unended && len(s.ahead) == 0 && rec.line > s.head.lastLine+1 {
				rec.flaw = cutShort
			}
			sawShort = true
		}
		if !yield(&rec) {
			return
		}
	}
}

func (s *splitter) width() int {
	if s.head == nil {
		return 0
	}
	return len(s.head.names)
}

func (s *splitter) cut(line string) ([]string, flaw) {
	quotes := strings.Count(line, `"`)
	if quotes == 0 {
		return s.atSeparators(line), sound
	}
	if cells, ok := s.strictly(line); ok {
		return cells, sound
	}
	if quotes%2 == 1 {
		if cells, ok := s.acrossLines(line); ok {
			return cells, sound
		}
	}
	return s.literally(line)
}

func (s *splitter) atSeparators(line string) []string {
	s.cells = s.cells[:0]
	for cell := range strings.SplitSeq(line, s.separator) {
		s.cells = append(s.cells, cell)
	}
	return s.cells
}

func (s *splitter) strictly(text string) ([]string, bool) {
	s.source.Reset(text)
	s.buffer.Reset(&s.source)
	cells, err := s.csv.Read()
	return cells, err == nil && s.buffer.Buffered()+s.source.Len() == 0
}

// acrossLines reads a record with a line break in a quoted cell, unless two of
// its lines are rows in their own right.
func (s *splitter) acrossLines(first string) ([]string, bool) {
	rows, quotes, size := s.countRow(first), 1, len(first)
	for n := range maxCellLines {
		line, ok := s.peek(n)
		rows, quotes, size = rows+s.countRow(line), quotes+strings.Count(line, `"`), size+len(line)
		if !ok || rows > 1 || size > maxLineSize {
			break
		}
		if quotes%2 == 1 {
			continue
		}
		cells, ok := s.strictly(first + "\n" + strings.Join(s.ahead[:n+1], "\n"))
		for i := 0; ok && i <= n; i++ {
			s.take()
		}
		return cells, ok
	}
	return nil, false
}

// countRow is 1 for a line that could be a row, and otherwise 0.
func (s *splitter) countRow(line string) int {
	if s.head == nil {
		return 0
	}
	cells, at := s.atSeparators(line), s.head.column[fieldAmount]
	if len(cells) >= s.width() {
		return 1
	}
	if len(cells) > max(at, s.width()/2) {
		if _, ok := cutAmount(strings.Trim(cells[at], `" `)); ok {
			return 1
		}
	}
	return 0
}

// literally reads a line whose quotes are part of its text, as in "EL SOL" SRL.
// Quotes that may be hiding a separator make it flawed.
func (s *splitter) literally(line string) ([]string, flaw) {
	cells, unpaired := s.atSeparators(line), 0
	allQuoted := !slices.ContainsFunc(cells, func(cell string) bool { return cell != "" && cell[0] != '"' })
	for i, cell := range cells {
		cell = strings.TrimSpace(cell)
		quotes := strings.Count(cell, `"`)
		unpaired += quotes % 2
		if quotes >= 2 && cell[0] == '"' && cell[len(cell)-1] == '"' {
			if unquoted, ok := s.strictly(cell); ok {
				cells[i] = unquoted[0]
			} else if allQuoted {
				cells[i] = cell[1 : len(cell)-1]
			}
		}
	}
	if unpaired > 1 || unpaired == 1 && len(cells) < s.width() {
		return cells, strayQuotes
	}
	return cells, sound
}
