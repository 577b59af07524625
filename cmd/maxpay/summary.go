package main

import (
	"io"

	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/erpfile"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
	"github.com/maxpaygo/maxpay-go/report"
)

// summary is what check and upload print, as text or as JSON.
type summary struct {
	rowCounts
	verdict
	File layout `json:"file,omitzero"`
	outcome.Summary
	Demo *demoLedger `json:"demo,omitzero"`

	result *bulk.Result
}

// rowCounts is how a job's rows ended, and how many clients and accounts it created.
type rowCounts struct {
	Rows         int `json:"rows"`
	Created      int `json:"created"`
	Unchanged    int `json:"unchanged"`
	Conflict     int `json:"conflict"`
	Rejected     int `json:"rejected"`
	Skipped      int `json:"skipped"`
	Unknown      int `json:"unknown"`
	NotAttempted int `json:"notAttempted"`
	NewClients   int `json:"newClients"`
	NewAccounts  int `json:"newAccounts"`

	byOutcome map[bulk.Outcome]int
}

func countRows(rows int, n map[bulk.Outcome]int, newClients, newAccounts int) rowCounts {
	return rowCounts{
		Rows: rows, Created: n[bulk.Created], Unchanged: n[bulk.Unchanged], Conflict: n[bulk.Conflict],
		Rejected: n[bulk.Rejected], Skipped: n[bulk.Skipped], Unknown: n[bulk.Unknown], NotAttempted: n[bulk.NotAttempted],
		NewClients: newClients, NewAccounts: newAccounts, byOutcome: n,
	}
}

func (c *rowCounts) mayHaveCreated() bool { return c.Created+c.Unknown+c.NewClients+c.NewAccounts > 0 }

// layout is how a file was read.
type layout struct {
	Name       string              `json:"name"`
	Layout     string              `json:"layout,omitzero"`
	Format     string              `json:"format"`
	Sheet      string              `json:"sheet,omitzero"`
	Encoding   string              `json:"encoding,omitzero"`
	Separator  string              `json:"separator,omitzero"`
	HeaderLine int                 `json:"headerLine,omitzero"`
	Decimal    erpfile.DecimalMark `json:"decimal,omitzero"`
	DateOrder  erpfile.DateOrder   `json:"dateOrder,omitzero"`
	Columns    []column            `json:"columns"`
	Ignored    []string            `json:"ignored"`
	NotRows    []int               `json:"notRows"`
}

type column struct {
	Field  erpfile.Field `json:"field"`
	Header string        `json:"header"`
}

func layoutOf(name string, f *erpfile.File) layout {
	return layout{
		Name: name, Layout: f.Layout, Format: f.Format, Sheet: f.Sheet, Encoding: f.Encoding, Separator: f.Separator, HeaderLine: f.HeaderLine,
		Decimal: f.Decimal, DateOrder: f.DateOrder, Ignored: f.Ignored, NotRows: f.NotRows,
		Columns: xslices.Map(f.Columns, func(c erpfile.Column) column { return column(c) }),
	}
}

// summarize rewrites the result's fixes so that they name flags, in the report too.
func summarize(file layout, result *bulk.Result, maxListed int) summary {
	fixes := flagFixes{}
	for i, row := range result.Rows {
		result.Rows[i].Reason = fixes.translate(row.Reason)
	}
	all := result.Summary(maxListed)
	return summary{rowCounts: countRows(len(result.Rows), all.Counts, result.NewClients, result.NewAccounts), File: file, Summary: all, result: result}
}

func (s *summary) writeReport(w io.Writer, format report.Format) error {
	return report.Write(w, format, s.result)
}
