package erpfile

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"iter"
	"slices"
	"strings"
)

// row is a record's cells by field, cleaned.
type row struct {
	line, width int
	flaw        flaw
	numeric     uint32 // A bit for each field.
	cell        [fieldCount]string
}

func (r *row) isNumeric(f field) bool { return r.numeric&(1<<f) != 0 }

// table holds a file's rows between two passes, since no amount or date can be
// read until all have been seen. They are packed, as they may be millions.
type table struct {
	head                    *header
	isWorkbook, isDelimited bool
	date1904                bool

	// adding is kept here so that a row costs no allocation.
	adding  row
	packed  []string
	filling []byte
	rows    int
	size    int
	// width is the fewest cells of any row that reaches the last column.
	width   int
	notRows []int
	// heldInput is the memory that the input took, if it was a stream.
	heldInput int64

	amounts amountSurvey
	dates   dateSurvey
	unread  []unreadColumn
}

func readTable(g *grid, head *header, opts Options) (*table, error) {
	t := &table{head: head, isWorkbook: g.format == "xlsx", isDelimited: g.separator != "", date1904: g.date1904}
	if g.scan == nil {
		return t, nil
	}
	t.unread = unreadColumns(head, opts)
	var addErr error
	err := g.scan(head, func(rec *record) bool {
		if rec.line > head.line {
			addErr = t.add(rec, opts)
		}
		return addErr == nil
	})
	t.packed, t.filling = append(t.packed, string(t.filling)), nil
	return t, cmp.Or(err, addErr, t.checkUnread())
}

func (t *table) add(rec *record, opts Options) error {
	r := &t.adding
	*r = row{line: rec.line, width: len(rec.cells), flaw: rec.flaw}
	for f, column := range t.head.column {
		if column >= 0 && column < len(rec.cells) {
			r.cell[f] = clean(rec.cells[column])
			if column < len(rec.numeric) && rec.numeric[column] {
				r.numeric |= 1 << f
			}
		}
	}
	if t.isDelimited && filledCells(rec.cells[min(r.width, len(t.head.names)):]) > 0 {
		r.flaw = cmp.Or(r.flaw, extraCells)
	}
	if t.isDelimited || t.isWorkbook {
		if isRow, err := t.isRow(rec, r, opts); !isRow {
			return err
		}
	}
	if r.flaw == sound {
		t.survey(r)
		t.surveyUnread(rec.cells, r)
	}
	return t.pack(r)
}

func (t *table) isRow(rec *record, r *row, opts Options) (bool, error) {
	hasAmount := hasDigit(r.cell[fieldAmount])
	if !hasAmount && filledCells(rec.cells) == 0 {
		return false, nil
	}
	if !hasAmount && !hasDigit(r.cell[fieldTaxID]) && mayBeHeader(rec.cells) {
		if again := matchHeader(rec.cells, opts); again.complete() {
			if again.column != t.head.column || again.checkSales() != nil || !slices.Equal(trimEmpty(again.folded), trimEmpty(t.head.folded)) {
				return false, fmt.Errorf("line %d starts another table, with other columns: give each table as its own file", r.line)
			}
			t.notRows = append(t.notRows, r.line)
			return false, nil
		}
	}
	if isTotals(rec.cells, r) || !hasAmount && isCaption(rec.cells, r) {
		t.notRows = append(t.notRows, r.line)
		return false, nil
	}
	return true, nil
}

func trimEmpty(names []string) []string {
	for len(names) > 0 && names[len(names)-1] == "" {
		names = names[:len(names)-1]
	}
	return names
}

func (t *table) survey(r *row) {
	if r.width >= len(t.head.names) && (t.width == 0 || r.width < t.width) {
		t.width = r.width
	}
	if !r.isNumeric(fieldAmount) {
		t.amounts.add(r.cell[fieldAmount], r.line)
	}
	for i, f := range [...]field{fieldIssueDate, fieldDueDate} {
		if day, ok := t.serialDate(r, f); ok {
			t.dates.addTyped(i, day)
		} else {
			t.dates.addText(i, r.cell[f], r.line)
		}
	}
}

// A packed row is its line, width and numeric bits, its flaw, and a cell and a
// NUL for each field that has a column. No clean cell has a NUL.
const packedHeadSize = 13

func (t *table) pack(r *row) error {
	b := t.filling
	for _, n := range [...]uint32{uint32(r.line), uint32(r.width), r.numeric} {
		b = binary.LittleEndian.AppendUint32(b, n)
	}
	b = append(b, byte(r.flaw))
	for f := range fieldCount {
		if t.head.has(f) {
			b = append(append(b, r.cell[f]...), 0)
		}
	}
	if t.rows++; len(b) >= blockSize {
		t.packed, t.size, b = append(t.packed, string(b)), t.size+len(b), b[:0]
	}
	if t.filling = b; t.size > maxFileSize {
		return errFileSize
	}
	return nil
}

// drain yields the rows once, letting go of them as it goes.
func (t *table) drain() iter.Seq[*row] {
	return func(yield func(*row) bool) {
		var r row
		var above mergedAbove
		for i, block := range t.packed {
			for t.packed[i] = ""; block != ""; {
				number := func(at int) uint32 { return binary.LittleEndian.Uint32([]byte(block[at : at+4])) }
				r.line, r.width, r.numeric, r.flaw = int(number(0)), int(number(4)), number(8), flaw(block[packedHeadSize-1])
				block = block[packedHeadSize:]
				for f := range fieldCount {
					if t.head.has(f) {
						r.cell[f], block, _ = strings.Cut(block, "\x00")
					}
				}
				if len(t.head.merged) > 0 {
					if above.continues(&r) {
						continue
					}
					above.fill(&r, t.head)
				}
				// An empty cell too many is harmless on every row. On a few, their cells have moved.
				if t.isDelimited && r.width > max(t.width, len(t.head.names)) {
					r.flaw = cmp.Or(r.flaw, extraCells)
				}
				if !yield(&r) {
					return
				}
			}
		}
	}
}
