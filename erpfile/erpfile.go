// Package erpfile reads the sales files that ARCA, an ERP or a script gives
// (CSV, TSV, xlsx, ZIP, JSON and JSON Lines) into documents for package bulk.
// It uses no network.
//
// A file that cannot be read safely is refused whole, with an error that names
// the cause. A bad row is not an error: it is a document with Reject set.
package erpfile

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"

	"github.com/maxpaygo/maxpay-go/bulk"
)

// Options settles what a file leaves open. The zero value suits most files.
// Errors name each option by its flag in the maxpay command.
type Options struct {
	// Columns maps a field to the header that feeds it (--column field=Header),
	// in place of the header that would be recognised. An empty header leaves
	// the field unread.
	Columns map[Field]string
	// Decimal is the amounts' decimal mark (--decimal).
	Decimal DecimalMark
	// DateOrder is that of dates such as 04/05/2026 (--date-order).
	DateOrder DateOrder
	// Sheet names the sheet of a workbook, or the file in a ZIP (--sheet).
	Sheet string
}

// DecimalMark is the character before an amount's centavos.
type DecimalMark string

// The decimal marks.
const (
	Comma DecimalMark = "comma"
	Point DecimalMark = "point"
)

// DateOrder says whether the day or the month comes first.
type DateOrder string

// The date orders.
const (
	DayFirst   DateOrder = "dmy"
	MonthFirst DateOrder = "mdy"
)

// File is a file's documents and the conventions that they were read by. A
// convention that does not apply, or that no cell needed, is left empty.
type File struct {
	// Documents has one entry for each row, in the file's order.
	Documents []bulk.Document

	// Format is "csv", "tsv", "xlsx", "json" or "jsonl". For a ZIP it is that of the file inside.
	Format string
	// Sheet is the sheet of a workbook, or the file in a ZIP, that was read.
	Sheet string
	// Encoding is "utf-8", "utf-16le", "utf-16be" or "windows-1252".
	Encoding string
	// Separator is the character between the cells of a text file.
	Separator string
	// HeaderLine counts from 1.
	HeaderLine int
	// Columns has the headers that feed a field, and Ignored the others, both in the file's order.
	Columns []Column
	Ignored []string
	// NotRows has the lines below the header that were passed over although they
	// are not empty: totals, captions and repeated headers.
	NotRows []int

	Decimal   DecimalMark
	DateOrder DateOrder
}

// Column is a header, as the file spells it, and the field that it feeds.
type Column struct {
	Field  Field
	Header string
}

// Open reads the file at path. See [Read].
func Open(path string, opts Options) (*File, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return Read(f, opts)
}

// Read reads a whole file, finding its format from its content. A stream, such
// as a pipe, is held in memory while it is read.
func Read(r io.Reader, opts Options) (*File, error) {
	if err := opts.validate(); err != nil {
		return nil, err
	}
	f := new(File)
	t, err := f.load(r, opts)
	if err != nil {
		return nil, err
	}
	amounts, err := t.amounts.settle(opts.Decimal)
	if err != nil {
		return nil, err
	}
	order, err := t.dates.settle(opts.DateOrder)
	if err != nil {
		return nil, err
	}
	f.Decimal, f.DateOrder = amounts.mark, order
	if t.heldInput > largeInput {
		debug.FreeOSMemory() // Otherwise the stream's pages and the documents' add up.
	}
	f.addDocuments(t, amounts)
	return f, nil
}

// load keeps the cells that feed a field, so that the input can be let go
// before the documents are allocated.
func (f *File) load(r io.Reader, opts Options) (*table, error) {
	content, err := randomAccess(r)
	if err != nil {
		return nil, err
	}
	grids, err := f.open(content, opts)
	if err != nil {
		return nil, err
	}
	g, head, err := chooseGrid(grids, opts)
	if err != nil {
		return nil, err
	}
	f.Format, f.Separator, f.Sheet, f.HeaderLine = g.format, g.separator, cmp.Or(g.sheet, f.Sheet), head.line
	f.Columns, f.Ignored = head.describe()
	t, err := readTable(g, head, opts)
	if err != nil {
		return nil, err
	}
	f.NotRows = t.notRows
	source, _, size := content.Outer()
	if _, inMemory := source.(blocks); inMemory {
		t.heldInput = size
	}
	return t, nil
}

// chose reports whether the user named the field's column, or said that it has none.
func (o Options) chose(f field) bool {
	_, ok := o.Columns[fields[f].name]
	return ok
}

func (o Options) validate() error {
	if o.Decimal != "" && o.Decimal != Comma && o.Decimal != Point {
		return fmt.Errorf("--decimal is %q: use comma or point", o.Decimal)
	}
	if o.DateOrder != "" && o.DateOrder != DayFirst && o.DateOrder != MonthFirst {
		return fmt.Errorf("--date-order is %q: use dmy or mdy", o.DateOrder)
	}
	for name := range o.Columns {
		if !slices.Contains(Fields(), name) {
			return fmt.Errorf("--column names the field %q, which does not exist: use one of %v", name, Fields())
		}
	}
	return nil
}
