// Package erpfile reads the sales files that ARCA, an ERP or a script gives
// (CSV, TSV, xlsx, ZIP, JSON, JSON Lines and ARCA's fixed-width book) into
// documents for package bulk. It uses no network.
//
// A file that cannot be read safely is refused whole, with an error that names
// the cause. A bad row is not an error: it is a document with Reject set.
package erpfile

import (
	"cmp"
	"io"
	"os"
	"slices"

	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/internal/docnum"
	"github.com/maxpaygo/maxpay-go/internal/table"
)

// Options settles what a file leaves open. The zero value suits most files.
// Errors and reasons name the option that would settle them.
type Options struct {
	// Columns maps a field to the header that feeds it, in place of the header
	// that would be recognised. An empty header leaves the field unread.
	Columns map[Field]string
	// Decimal is the amounts' decimal mark.
	Decimal DecimalMark
	// DateOrder is that of dates such as 04/05/2026.
	DateOrder DateOrder
	// Sheet names the sheet of a workbook, or the file in a ZIP.
	Sheet string
	// ConvertCurrency puts a row of another currency in pesos, at the row's own
	// rate, and adds its amount and rate to its description. Otherwise it is rejected.
	ConvertCurrency bool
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
	// Documents has one entry for each row, in the file's order. Of a document
	// with a row for each VAT rate, the first has the whole amount and the others are skipped.
	Documents []bulk.Document

	// Layout names the program whose columns were recognised, such as "Tango". It is
	// empty if the headers were matched one by one.
	Layout string
	// Format is "csv", "tsv", "xlsx", "json", "jsonl" or "fixed-width". For a ZIP it is that of the file inside.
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
func Open(path string, opts Options) (*File, error) { return readPath(path, opts, Read) }

func readPath[T any](path string, opts Options, read func(io.Reader, Options) (*T, error)) (*T, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return read(f, opts)
}

// Read reads a whole file, finding its format from its content. A long stream,
// or a large sheet, is kept in a temporary file while it is read.
func Read(r io.Reader, opts Options) (*File, error) {
	t, err := table.Open(r, sales, opts.forTable())
	if err != nil {
		return nil, err
	}
	defer t.Close()
	if err := survey(t); err != nil {
		return nil, err
	}
	documents, totals, err := readDocuments(t, opts)
	if err != nil {
		return nil, err
	}
	f := describe(t, totals)
	f.Documents = documents
	return f, nil
}

// describe returns how a table was read. totals has the lines that were passed over after its survey.
func describe(t *table.Table, totals []int) *File {
	f := &File{
		Layout: t.Header.Known, Format: t.Format, Sheet: t.Sheet, Encoding: t.Encoding, Separator: t.Separator,
		HeaderLine: t.Header.Line, NotRows: append(t.NotRows, totals...),
		Decimal: DecimalMark(t.Decimal), DateOrder: DateOrder(t.DateOrder),
	}
	slices.Sort(f.NotRows)
	for column, name := range t.Header.Names {
		for _, field := range t.Header.Fields(column) {
			f.Columns = append(f.Columns, Column{Field(field.Name), name})
		}
		if name != "" && !t.Header.Feeds(column) {
			f.Ignored = append(f.Ignored, name)
		}
	}
	return f
}

func (o Options) forTable() table.Options {
	columns := map[string]string{}
	for field, header := range o.Columns {
		columns[string(field)] = header
	}
	return table.Options{Columns: columns, Decimal: table.DecimalMark(o.Decimal), DateOrder: table.DateOrder(o.DateOrder), Sheet: o.Sheet}
}

// survey finds which lines are documents, and refuses a file that could be misread.
func survey(t *table.Table) error {
	if err := cmp.Or(checkAmountHeader(t.Header), checkBuyerHeader(t.Header)); err != nil {
		return err
	}
	unread, prov := unreadColumns(t.Header), findProvColumns(t.Header)
	lostType := hasLostType(t.Header)
	var untyped table.Evidence
	err := t.Survey(func(row table.Row) bool {
		if t.Header.IsLine() && (isTotals(row) || isCaption(row)) {
			return false
		}
		if row.Flaw != nil {
			return true
		}
		surveyUnread(unread, row)
		prov.survey(row)
		number := cmp.Or(row.Text(fieldLegalNumber), row.Text(fieldNumber), row.Text(fieldExternalID))
		if lostType && number != "" && statedClass(row) == docnum.Unspecified {
			untyped.Add(number, row.Line)
		}
		return true
	})
	if err != nil {
		return err
	}
	return cmp.Or(prov.check(t.Header, "purchases", "sales"), checkUnread(unread, t.Header), checkUntyped(untyped), t.Settle())
}
