// Package table turns a file's bytes into rows, and its cells into amounts, dates
// and CUITs. It reads CSV, TSV, xlsx, ZIP, JSON and JSON Lines. What the columns
// mean is for the caller to say, with a [Layout].
//
// No amount or date can be read until all have been seen, so a file is read
// twice: call [Open], [Table.Survey], [Table.Settle] and then [Table.Each].
package table

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/maxpaygo/maxpay-go/internal/option"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

// Options settles what a file leaves open.
type Options struct {
	// Columns maps a field's name to its header. An empty header leaves the field unread.
	Columns   map[string]string
	Decimal   DecimalMark
	DateOrder DateOrder
	Sheet     string
}

// Table is an open file. A convention that does not apply to it is left empty.
type Table struct {
	Format, Sheet, Encoding, Separator string
	Header                             *Header

	// RowCount and NotRows are set by Survey. NotRows has the lines that it passed over, empty ones aside.
	RowCount int
	NotRows  []int
	// Decimal and DateOrder are set by Settle.
	Decimal   DecimalMark
	DateOrder DateOrder

	layout  *Layout
	opts    Options
	view    view
	closers []io.Closer
	amounts amountSurvey
	// unreadDates is for the columns that are not read, such as a CAE's expiry.
	dates, unreadDates dateSurvey
	// narrowest is the fewest cells of any row that reaches the last column.
	narrowest int
}

// view is one way to see a file as rows: a sheet, or a choice of separator.
type view struct {
	format, sheet, separator string
	// keys is the header of a format that has no header line.
	keys *Header
	// scan visits the rows below the header or, given none, those where it may be.
	scan func(header *Header, visit func(Row) error) error
}

// errStop ends a scan early.
var errStop = errors.New("stop")

// Open finds a file's format from its content, and then its header.
func Open(r io.Reader, layout *Layout, opts Options) (*Table, error) {
	t := &Table{layout: layout, opts: opts, narrowest: math.MaxInt}
	t.dates.columns = map[*Field]dateColumn{}
	if err := t.checkOptions(); err != nil {
		return nil, err
	}
	views, err := t.open(r, opts.Sheet)
	if err == nil {
		err = t.chooseView(views)
	}
	if err != nil {
		t.Close()
		return nil, err
	}
	t.Format, t.Separator, t.Sheet = t.view.format, t.view.separator, cmp.Or(t.view.sheet, t.Sheet)
	return t, nil
}

// Close removes the temporary files that a large input needs.
func (t *Table) Close() {
	for _, closer := range t.closers {
		_ = closer.Close() // Nothing that was read depends on it.
	}
}

func (t *Table) checkOptions() error {
	if !slices.Contains([]DecimalMark{"", Comma, Point}, t.opts.Decimal) {
		return fmt.Errorf("%s is %q: use comma or point", option.Decimal, t.opts.Decimal)
	}
	if !slices.Contains([]DateOrder{"", DayFirst, MonthFirst}, t.opts.DateOrder) {
		return fmt.Errorf("%s is %q: use dmy or mdy", option.DateOrder, t.opts.DateOrder)
	}
	names := xslices.Map(t.layout.Fields, func(f *Field) string { return f.Name })
	for name := range t.opts.Columns {
		if !slices.Contains(names, name) {
			return fmt.Errorf("%s names the field %q, which does not exist: use one of %v", option.Columns, name, names)
		}
	}
	return nil
}

// chooseView picks the sheet, or the separator, that shows a header.
func (t *Table) chooseView(views []view) error {
	var usable []string
	for _, v := range views {
		if v.keys != nil {
			t.view, t.Header = v, v.keys
			return nil
		}
		header, err := t.findHeader(v)
		if err != nil {
			return err
		}
		if header.usable() {
			usable = append(usable, v.sheet)
		}
		if t.Header == nil || header.usable() || len(usable) == 0 && len(header.columns) > len(t.Header.columns) {
			t.view, t.Header = v, header
		}
		if header.complete() && v.separator != "" {
			break
		}
	}
	if len(usable) > 1 {
		return fmt.Errorf("several sheets hold %s (%s): choose one with %s", t.layout.Holds, quoteAll(usable), option.Sheet)
	}
	if len(t.Header.columns) == 0 {
		return fmt.Errorf("no header was recognised in the first rows: the file needs a row of column names, "+
			"and unusual ones are given as %s", adviseColumns(t.Header.missing()))
	}
	return t.Header.check()
}

// findHeader returns the first complete header or, to explain its lack, the row most like one.
func (t *Table) findHeader(v view) (*Header, error) {
	best := t.matchHeader(nil)
	var titles []string
	err := v.scan(nil, func(row Row) error {
		if row.FilledCells() == 0 {
			return nil
		}
		header := t.matchHeader(row.Texts())
		if header.complete() || len(header.columns) > len(best.columns) {
			header.Line, header.lastLine, header.Titles = row.Line, row.lastLine, titles
			best = header
		}
		titles = append(titles, strings.TrimSpace(strings.Join(row.Texts(), " ")))
		if best.complete() || len(titles) > maxTitleRows {
			return errStop
		}
		return nil
	})
	if errors.Is(err, errStop) {
		return best, nil
	}
	return best, err
}

// scan visits the rows below the header. Empty ones are not rows, except in JSON.
func (t *Table) scan(visit func(Row) error) error {
	return t.view.scan(t.Header, func(row Row) error {
		if t.Header.IsLine() && row.FilledCells() == 0 {
			return nil
		}
		row.table = t
		return visit(row)
	})
}

// Survey reads the file for the first time. It passes over repeated headers, and
// the rows that keep refuses, such as totals.
func (t *Table) Survey(keep func(Row) bool) error {
	var unread []int
	for column := range t.Header.Names {
		if !t.Header.Feeds(column) {
			unread = append(unread, column)
		}
	}
	return t.scan(func(row Row) error {
		repeated, err := t.repeatsHeader(row)
		if err != nil {
			return err
		}
		if repeated || !keep(row) {
			t.NotRows = append(t.NotRows, row.Line)
			return nil
		}
		t.RowCount++
		if row.Flaw != nil {
			return nil
		}
		if len(row.Cells) >= len(t.Header.Names) {
			t.narrowest = min(t.narrowest, len(row.Cells))
		}
		for _, field := range t.layout.Amounts {
			t.amounts.add(row.Cell(field), row.Line)
		}
		for _, field := range t.layout.Dates {
			t.dates.add(field, row.Cell(field), row.Line)
		}
		if t.dates.isOpen() {
			for _, column := range unread {
				t.unreadDates.addUnread(row.At(column).Text, row.Line)
			}
		}
		return nil
	})
}

func (t *Table) repeatsHeader(row Row) (bool, error) {
	hasNumber := slices.ContainsFunc(row.Cells, func(c Cell) bool { return c.Text != "" && AllDigits(c.Text) })
	hasAmount := slices.ContainsFunc(t.layout.Amounts, func(f *Field) bool { return HasDigit(row.Text(f)) })
	if !t.Header.IsLine() || hasNumber || hasAmount || row.FilledCells() < len(t.layout.Required) {
		return false, nil
	}
	again := t.matchHeader(row.Texts())
	if again.complete() && !again.sameAs(t.Header) {
		return false, fmt.Errorf("line %d starts another table, with other columns: give each table as its own file", row.Line)
	}
	return again.complete(), nil
}

// Settle decides the decimal mark and the order of dates, or refuses a file that leaves them open.
func (t *Table) Settle() (err error) {
	t.Decimal, err = t.amounts.settle(t.opts.Decimal)
	if err != nil {
		return err
	}
	t.DateOrder, err = t.dates.settle(t.opts.DateOrder, t.layout.Dates, &t.unreadDates)
	return err
}

// Each visits the rows that Survey kept, in order.
func (t *Table) Each(visit func(Row)) error {
	return t.scan(func(row Row) error {
		// An empty cell too many is harmless on every row. On a few, their cells have moved.
		if t.Separator != "" && len(row.Cells) > t.narrowest {
			row.Flaw = cmp.Or(row.Flaw, ErrExtraCells)
		}
		if _, passedOver := slices.BinarySearch(t.NotRows, row.Line); !passedOver {
			visit(row)
		}
		return nil
	})
}
