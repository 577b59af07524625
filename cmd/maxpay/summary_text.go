package main

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/maxpaygo/maxpay-go/erpfile"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

const (
	// A wrong column can give each row a currency, and so a total, of its own.
	maxTotals = 40
	// maxNamed is for lists within one line.
	maxNamed = 30
)

func printLayout(p *printer, l *layout) {
	facts := []string{l.Format}
	add := func(known bool, format string, args ...any) {
		if known {
			facts = append(facts, fmt.Sprintf(format, args...))
		}
	}
	add(l.Sheet != "", "from %.80q", l.Sheet)
	add(l.Encoding != "", "%s", l.Encoding)
	add(l.Separator != "", "separator %q", l.Separator)
	add(l.HeaderLine != 0, "header on line %d", l.HeaderLine)
	add(l.Decimal != "", "decimal %s", l.Decimal)
	add(l.DateOrder == erpfile.DayFirst, "day first")
	add(l.DateOrder == erpfile.MonthFirst, "month first")
	p.line("%s: %s", l.Name, strings.Join(facts, ", "))
	if len(l.NotRows) > 0 {
		p.line("Passed over as totals, captions or headers: %s", joinFirst("line %d", l.NotRows))
	}
}

func printColumns(p *printer, l *layout) {
	p.line("")
	p.line("Layout: %s", cmp.Or(l.Layout, "none known, so the headers were matched one by one"))
	p.line("Columns")
	rows := xslices.Map(l.Columns, func(c column) []string { return []string{string(c.Field), fmt.Sprintf("%.80s", c.Header)} })
	p.table(rows, 2)
	if len(l.Ignored) > 0 {
		p.line("Not read: %s", joinFirst("%.40q", l.Ignored))
	}
}

func joinFirst[T int | string](format string, values []T) string {
	names := xslices.Map(values[:min(len(values), maxNamed)], func(v T) string { return fmt.Sprintf(format, v) })
	if more := len(values) - len(names); more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(names, ", ")
}

func printFindings(p *printer, s *outcome.Summary, words func(outcome.Outcome) string) {
	for _, r := range s.Reasons {
		printReason(p, r, words(r.Outcome))
	}
	if len(s.Totals) > 0 {
		p.line("")
		p.line("Totals")
		var rows [][]string
		for _, t := range s.Totals[:min(len(s.Totals), maxTotals)] {
			rows = append(rows, []string{cmp.Or(t.Type, "(no type)"), words(t.Outcome), strconv.Itoa(t.Rows), fmt.Sprintf("%.10s", t.Currency), t.Amount.StringFixed(2)})
		}
		p.table(rows, 2)
		p.andMore(len(s.Totals) - len(rows))
	}
	if notes := s.CreditNotesLeftOut; notes.Rows > 0 {
		p.line("")
		p.line("%s left out: the debt is overstated by ARS %s.", count(notes.Rows, "credit note"), notes.Amount.StringFixed(2))
	}
}

func (c *rowCounts) printCounts(p *printer, order []outcome.Outcome, words func(outcome.Outcome) string) {
	var counts []string
	for _, o := range order {
		if c.byOutcome[o] > 0 || o == outcome.Created || o == outcome.Unchanged {
			counts = append(counts, fmt.Sprintf("%d %s", c.byOutcome[o], words(o)))
		}
	}
	p.line("")
	p.line("%s: %s.", count(c.Rows, "row"), strings.Join(counts, ", "))
	if c.NewClients+c.NewAccounts > 0 {
		p.line("%s and %s %s.", count(c.NewClients, "client"), count(c.NewAccounts, "account"), words(outcome.Created))
	}
}

// words names an outcome, or in a dry run says what would happen.
func (v *verdict) words(o outcome.Outcome) string { return outcome.Describe(o, v.DryRun).English }

func printReason(p *printer, r *outcome.Group, ended string) {
	p.line("")
	p.line("%s %s (%s)", count(r.Rows, "row"), ended, r.Code)
	for _, row := range r.Listed {
		place := "line " + strconv.Itoa(row.Line)
		text := strings.TrimPrefix(row.Text, place+", ")
		if row.LegalNumber != "" {
			place = fmt.Sprintf("%s, %.60s", place, row.LegalNumber)
		}
		p.line("  %s: %.2000s", place, text)
	}
	p.andMore(r.Rows - len(r.Listed))
	if r.Fix != "" {
		p.line("  Fix: %s", r.Fix)
	}
}

// printReport says where the report is or, if there is none and the summary has left rows out, how to get one.
func (v *verdict) printReport(p *printer, rowsLeftOut bool, exampleName string) {
	if v.Report != "" {
		p.line("Every row is in %s.", v.Report)
	} else if rowsLeftOut {
		p.line("For every row, add --report %s (or .csv, .jsonl).", exampleName)
	}
}
