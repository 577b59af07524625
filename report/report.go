// Package report writes the outcome of an upload, with a line for each source
// row: as a Spanish workbook for accounting, or as CSV or JSON Lines for an ERP
// to read back.
//
// CSV and JSON Lines have these fields, in this order: line, legalNumber,
// externalId, receivableType, issueDate, dueDate, taxId, businessName, amount,
// currencyCode, authCode, outcome, reasonCode, reason, fix, receivableId,
// receivableAccountId, cvu, alias and dryRun. The amount has the sign that the
// document gave it. What is not set is empty in CSV and left out of JSON.
//
// JSON Lines keeps text whole. A spreadsheet may open the other two, so there
// control characters become spaces and a text is cut at 2,000 characters; in
// CSV, an apostrophe goes before anything that could start a formula.
package report

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/maxpaygo/maxpay-go/bulk"
)

// Format is a kind of file. Its value is the file's extension.
type Format string

const (
	// XLSX is a workbook with totals and a detail sheet, where types that subtract are negative.
	XLSX Format = "xlsx"
	// CSV is UTF-8 with commas and a header.
	CSV Format = "csv"
	// JSONL is JSON Lines: an object for each row.
	JSONL Format = "jsonl"
)

var writers = map[Format]func(io.Writer, *bulk.Result) error{XLSX: writeXLSX, CSV: writeCSV, JSONL: writeJSONL}

// FormatOf returns the format that the extension of path names, in any letter case.
func FormatOf(path string) (Format, error) {
	format := Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(path), ".")))
	if writers[format] == nil {
		return "", fmt.Errorf("report: the name %q must end in .xlsx, .csv or .jsonl", path)
	}
	return format, nil
}

// Write writes the report. For a dry run, every sheet of a workbook says that it
// is a simulation, and every line of the other formats has dryRun true. A large
// workbook passes through a file in the temporary directory.
func Write(w io.Writer, format Format, result *bulk.Result) error {
	if writers[format] == nil {
		return fmt.Errorf("report: unknown format %q: use xlsx, csv or jsonl", format)
	}
	if err := writers[format](w, result); err != nil {
		return fmt.Errorf("report: writing %s: %w", format, err)
	}
	return nil
}
