// Package report writes a job's rows: as a Spanish workbook for accounting, or
// as CSV or JSON Lines for an ERP to read back. [Write] does so for an upload,
// and a [Report] for any list of columns.
//
// What is not set is empty in CSV and left out of JSON. JSON Lines keeps text
// whole. A spreadsheet may open the other two, so there control characters
// become spaces and a text is cut at 2,000 characters; in CSV, an apostrophe
// goes before anything that could start a formula.
package report

import (
	"fmt"
	"io"
	"iter"
	"path/filepath"
	"strings"
)

// Format is a kind of file. Its value is the file's extension.
type Format string

// The formats.
const (
	XLSX  Format = "xlsx"  // a workbook with a summary sheet and detail sheets
	CSV   Format = "csv"   // UTF-8 with commas and a header
	JSONL Format = "jsonl" // JSON Lines: an object for each row
)

// FormatOf returns the format that the extension of path names, in any letter case.
func FormatOf(path string) (Format, error) {
	format := Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(path), ".")))
	if format != XLSX && format != CSV && format != JSONL {
		return "", fmt.Errorf("report: the name %q must end in .xlsx, .csv or .jsonl", path)
	}
	return format, nil
}

// Report is what a job has to show.
type Report struct {
	// Title heads the summary sheet.
	Title string
	// DryRun makes every sheet say that it is a simulation.
	DryRun bool
	// Summary returns the lines under the title. It is called after all the rows have been read.
	Summary       func() [][]Value
	SummaryWidths []int
	// Tables are the detail sheets, one or more. CSV and JSON Lines have only the first.
	Tables []AnyTable

	// dryRunTitle, if there is one, replaces Title in a dry run.
	dryRunTitle string
	// chart, if there is one, is drawn on the summary sheet.
	chart *barChart
}

// AnyTable is a [Table], whatever the type of its rows.
type AnyTable interface {
	writeCSV(io.Writer) error
	writeJSONL(io.Writer) error
	writeSheets(*workbook) error
}

// Table is a list of columns and the rows to put under them.
type Table[R any] struct {
	Sheet   string
	Columns []Column[R]
	// Rows is read once, and no row is kept. An error ends the report.
	Rows iter.Seq2[R, error]
	// Len is the number of rows, if it is known. A sheet then states its size.
	Len int
}

func tableOf[R any](sheet string, columns []Column[R], rows []R) Table[R] {
	each := func(yield func(R, error) bool) {
		for _, row := range rows {
			if !yield(row, nil) {
				return
			}
		}
	}
	return Table[R]{Sheet: sheet, Columns: columns, Rows: each, Len: len(rows)}
}

// orEmpty spares a column the check for nil.
func orEmpty[T any](p *T) *T {
	if p == nil {
		return new(T)
	}
	return p
}

// Column is one field of a row, in every format.
type Column[R any] struct {
	// Name is for CSV and JSON, and Title for a workbook, which leaves out a column that has none.
	Name, Title string
	// Place orders a workbook's columns, where the list's order will not do. Width is in characters.
	Place, Width int
	Value        func(R) Value
}

// Write writes the report. A large workbook passes through a file in the temporary directory.
func (r Report) Write(w io.Writer, format Format) error {
	var err error
	switch format {
	case XLSX:
		err = r.writeXLSX(w)
	case CSV:
		err = r.Tables[0].writeCSV(w)
	case JSONL:
		err = r.Tables[0].writeJSONL(w)
	default:
		return fmt.Errorf("report: unknown format %q: use xlsx, csv or jsonl", format)
	}
	if err != nil {
		return fmt.Errorf("report: writing %s: %w", format, err)
	}
	return nil
}
