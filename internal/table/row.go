package table

import (
	"errors"
	"slices"

	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

// The flaws that keep a row's cells from being trusted.
var (
	ErrStrayQuotes = errors.New("quotes may hide a separator")
	ErrExtraCells  = errors.New("more cells than the header")
	ErrCutShort    = errors.New("the last line is cut short")
	ErrNotAnObject = errors.New("not one JSON object")
	ErrRepeatedKey = errors.New("the same key twice")
)

// Row is a line of text, a row of a sheet or a JSON object.
type Row struct {
	Line  int
	Cells []Cell
	Flaw  error

	// lastLine is past Line if a cell has a line break.
	lastLine int
	// merged has, by column, the merged cells that reach down from a row above.
	merged map[int]Cell
	table  *Table
}

// At returns a column's cell, which is empty past the end of the row.
func (r Row) At(column int) Cell {
	if column >= len(r.Cells) {
		return Cell{}
	}
	return r.Cells[column]
}

// Cell returns a field's cell, which is empty if the field has no column.
func (r Row) Cell(f *Field) Cell {
	column, ok := r.table.Header.columns[f]
	if !ok {
		return Cell{}
	}
	return r.At(column)
}

// Text returns the text of a field's cell.
func (r Row) Text(f *Field) string { return r.Cell(f).Text }

// Texts returns the text of every cell.
func (r Row) Texts() []string {
	return xslices.Map(r.Cells, func(cell Cell) string { return cell.Text })
}

// FilledCells counts the cells that are not empty.
func (r Row) FilledCells() (n int) {
	for _, cell := range r.Cells {
		if cell.Text != "" {
			n++
		}
	}
	return n
}

// MergedAbove returns the value of a field whose cell is merged with the row above.
func (r Row) MergedAbove(f *Field) (cell Cell, merged bool) {
	if column, ok := r.table.Header.columns[f]; ok {
		cell, merged = r.merged[column]
	}
	return cell, merged
}

// WithMergedCells adds the values that a sheet stores only in a merged cell's
// first row. An amount is not copied down, since it would count twice.
func (r Row) WithMergedCells() Row {
	if len(r.merged) == 0 {
		return r
	}
	cells := make([]Cell, len(r.table.Header.Names))
	copy(cells, r.Cells)
	for field, column := range r.table.Header.columns {
		if above, ok := r.merged[column]; ok && !slices.Contains(r.table.layout.Amounts, field) {
			cells[column] = above
		}
	}
	r.Cells = cells
	return r
}
