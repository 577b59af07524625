package main

import (
	"cmp"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/erpfile"
)

const jsonUsage = "print one JSON object instead of the summary"

// summary is what check and upload print, as text or as JSON.
type summary struct {
	Rows         int `json:"rows"`
	Created      int `json:"created"`
	Unchanged    int `json:"unchanged"`
	Conflict     int `json:"conflict"`
	Rejected     int `json:"rejected"`
	Skipped      int `json:"skipped"`
	Unknown      int `json:"unknown"`
	NotAttempted int `json:"notAttempted"`

	NewClients  int    `json:"newClients"`
	NewAccounts int    `json:"newAccounts"`
	DryRun      bool   `json:"dryRun"`
	ExitStatus  int    `json:"exitStatus"`
	Error       string `json:"error,omitzero"`
	Report      string `json:"report,omitzero"`

	File               layout      `json:"file,omitzero"`
	Totals             []total     `json:"totals"`
	CreditNotesLeftOut leftOut     `json:"creditNotesLeftOut,omitzero"`
	Reasons            []*reason   `json:"reasons"`
	Demo               *demoLedger `json:"demo,omitzero"`
}

// layout is how a file was read.
type layout struct {
	Name       string              `json:"name"`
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

type total struct {
	Type     string       `json:"receivableType"`
	Currency string       `json:"currencyCode"`
	Outcome  bulk.Outcome `json:"outcome"`
	Rows     int          `json:"rows"`
	Amount   string       `json:"amount"`
}

// leftOut adds up the rejected credit notes in pesos. One in another currency
// overstates nothing, since its invoice is left out too.
type leftOut struct {
	Rows   int    `json:"rows"`
	Amount string `json:"amount"`
}

// reason is the rows that ended alike and have one remedy.
type reason struct {
	Outcome bulk.Outcome `json:"outcome"`
	Code    string       `json:"code"`
	Fix     string       `json:"fix,omitzero"`
	Rows    int          `json:"rows"`
	Listed  []listedRow  `json:"listed"`
}

type listedRow struct {
	Line        int    `json:"line"`
	LegalNumber string `json:"legalNumber,omitzero"`
	Text        string `json:"text"`
}

// byUrgency is the order in which reasons are shown.
var byUrgency = []bulk.Outcome{bulk.Conflict, bulk.Rejected, bulk.Unknown, bulk.NotAttempted, bulk.Skipped, bulk.Created, bulk.Unchanged}

func needsPerson(o bulk.Outcome) bool { return o == bulk.Conflict || o == bulk.Rejected }

// summarize lists up to limit rows for each reason that needs a person, and one for any other.
func summarize(name string, file *erpfile.File, result *bulk.Result, limit int) *summary {
	s := &summary{
		Rows: len(result.Rows), Created: result.Count(bulk.Created), Unchanged: result.Count(bulk.Unchanged),
		Conflict: result.Count(bulk.Conflict), Rejected: result.Count(bulk.Rejected), Skipped: result.Count(bulk.Skipped),
		Unknown: result.Count(bulk.Unknown), NotAttempted: result.Count(bulk.NotAttempted),
		NewClients: result.NewClients, NewAccounts: result.NewAccounts,
		File: layoutOf(name, file), Reasons: groupReasons(result.Rows, limit),
	}
	var notes decimal.Decimal
	for _, t := range result.Totals() {
		s.Totals = append(s.Totals, total{string(t.Type), t.Currency, t.Outcome, t.Rows, t.Amount.StringFixed(2)})
		if t.Type.Sign() < 0 && t.Outcome == bulk.Rejected && t.Currency == "ARS" {
			notes = notes.Sub(t.Amount)
			s.CreditNotesLeftOut = leftOut{s.CreditNotesLeftOut.Rows + t.Rows, notes.StringFixed(2)}
		}
	}
	return s
}

func layoutOf(name string, f *erpfile.File) layout {
	l := layout{
		Name: name, Format: f.Format, Sheet: f.Sheet, Encoding: f.Encoding, Separator: f.Separator, HeaderLine: f.HeaderLine,
		Decimal: f.Decimal, DateOrder: f.DateOrder, Ignored: f.Ignored, NotRows: f.NotRows,
	}
	for _, c := range f.Columns {
		l.Columns = append(l.Columns, column(c))
	}
	return l
}

func groupReasons(rows []bulk.Row, limit int) []*reason {
	var reasons []*reason
	index := map[[3]string]*reason{}
	for _, row := range rows {
		if row.Reason == nil {
			continue
		}
		key := [3]string{string(row.Outcome), row.Reason.Code, row.Reason.Fix}
		r := index[key]
		if r == nil {
			r = &reason{Outcome: row.Outcome, Code: row.Reason.Code, Fix: row.Reason.Fix}
			index[key], reasons = r, append(reasons, r)
		}
		if r.Rows++; r.Rows == 1 || needsPerson(r.Outcome) && r.Rows <= limit {
			r.Listed = append(r.Listed, listedRow{row.Document.Line, row.Document.LegalNumber, row.Reason.Text})
		}
	}
	slices.SortStableFunc(reasons, func(a, b *reason) int {
		return cmp.Compare(slices.Index(byUrgency, a.Outcome), slices.Index(byUrgency, b.Outcome))
	})
	return reasons
}

// fail records something that went wrong besides the rows. A status of 2 stands, since it says that nothing was sent.
func (s *summary) fail(text string, status int) {
	if s.Error != "" {
		s.Error += "; "
	}
	s.Error += text
	if s.ExitStatus != statusUsage {
		s.ExitStatus = max(s.ExitStatus, status)
	}
}

func (a *app) show(s *summary, asText func(*printer, *summary)) {
	a.summarized, a.status = true, s.ExitStatus
	if a.json {
		a.out.json(s)
	} else {
		asText(a.out, s)
	}
}
