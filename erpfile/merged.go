package erpfile

import "bytes"

type cellAt struct{ line, column int }

// addMerged notes a range such as A2:A5.
func (h *header) addMerged(ref []byte) {
	from, to, _ := bytes.Cut(ref, []byte(":"))
	column, first := cutColumn(from)
	_, last := cutColumn(to)
	if first, last := index(first), index(last); last > first && h.feeds(column) {
		h.merged[cellAt{first, column}] = last
	}
}

// mergedAbove has the merged cells that reach down to the current row.
type mergedAbove struct {
	row
	lastLine [fieldCount]int
}

// continues reports whether r is one more item of the document above: it shares its amount and its identity.
func (m *mergedAbove) continues(r *row) bool {
	for _, f := range [...]field{fieldLegalNumber, fieldNumber, fieldExternalID} {
		if r.line <= m.lastLine[f] && m.cell[f] != "" {
			return r.line <= m.lastLine[fieldAmount]
		} else if r.cell[f] != "" {
			break
		}
	}
	return false
}

// fill gives r the values that a sheet stores only in a merged cell's first row.
// An amount is not copied down: it would be owed twice.
func (m *mergedAbove) fill(r *row, h *header) {
	for f, column := range h.column {
		if bit := uint32(1) << f; r.line <= m.lastLine[f] && field(f) != fieldAmount {
			r.cell[f], r.numeric = m.cell[f], r.numeric&^bit|m.numeric&bit
		} else if r.line > m.lastLine[f] && column >= 0 {
			m.cell[f], m.numeric, m.lastLine[f] = r.cell[f], m.numeric&^bit|r.numeric&bit, h.merged[cellAt{r.line, column}]
		}
	}
}
