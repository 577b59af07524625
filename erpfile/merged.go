package erpfile

import "bytes"

type cellAt struct{ line, column int }

// addMerged notes a range such as A2:A5. An amount is not copied down: it would be owed twice.
func (h *header) addMerged(ref []byte) {
	from, to, _ := bytes.Cut(ref, []byte(":"))
	column, first := cutColumn(from)
	_, last := cutColumn(to)
	if first, last := index(first), index(last); last > first && h.feeds(column) && column != h.column[fieldAmount] {
		h.merged[cellAt{first, column}] = last
	}
}

// mergedAbove has the merged cells that reach down to the current row.
type mergedAbove struct {
	row
	lastLine [fieldCount]int
}

// fill gives r the values that a sheet stores only in a merged cell's first row.
func (m *mergedAbove) fill(r *row, h *header) {
	for f, column := range h.column {
		if bit := uint32(1) << f; r.line <= m.lastLine[f] {
			r.cell[f], r.numeric = m.cell[f], r.numeric&^bit|m.numeric&bit
		} else if column >= 0 {
			m.cell[f], m.numeric, m.lastLine[f] = r.cell[f], m.numeric&^bit|r.numeric&bit, h.merged[cellAt{r.line, column}]
		}
	}
}
