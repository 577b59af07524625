package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/erpfile"
)

const (
	// A wrong column can give each row a currency, and so a total, of its own.
	maxTotals = 40
	// maxNamed is for lists within one line.
	maxNamed = 30
)

// wording has a command's own names for some outcomes.
type wording map[bulk.Outcome]string

func (w wording) of(o bulk.Outcome) string { return cmp.Or(w[o], string(o)) }

func printCheck(p *printer, s *summary) {
	words := wording{bulk.NotAttempted: "ready"}
	printLayout(p, &s.File)
	printColumns(p, &s.File)
	printFindings(p, s, words)
	p.line("")
	p.line("%s: %d ready, %d skipped, %d rejected.", count(s.Rows, "row"), s.NotAttempted, s.Skipped, s.Rejected)
}

func printUpload(p *printer, s *summary) {
	words := wording{bulk.NotAttempted: "not attempted"}
	if s.DryRun {
		words[bulk.Created] = "would be created"
	}
	printLayout(p, &s.File)
	printFindings(p, s, words)

	p.line("")
	counts := []string{fmt.Sprintf("%d %s, %d unchanged", s.Created, words.of(bulk.Created), s.Unchanged)}
	for _, c := range []struct {
		rows    int
		outcome bulk.Outcome
	}{{s.Skipped, bulk.Skipped}, {s.Conflict, bulk.Conflict}, {s.Rejected, bulk.Rejected}, {s.Unknown, bulk.Unknown}, {s.NotAttempted, bulk.NotAttempted}} {
		if c.rows > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", c.rows, words.of(c.outcome)))
		}
	}
	p.line("%s: %s.", count(s.Rows, "row"), strings.Join(counts, ", "))
	if s.NewClients+s.NewAccounts > 0 {
		p.line("%s and %s %s.", count(s.NewClients, "client"), count(s.NewAccounts, "account"), words.of(bulk.Created))
	}
	if s.DryRun {
		p.line("This was a dry run: nothing was written to the server.")
	}
	if s.Report != "" {
		p.line("Every row is in %s.", s.Report)
	} else if slices.ContainsFunc(s.Reasons, func(r *reason) bool { return needsPerson(r.Outcome) && len(r.Listed) < r.Rows }) {
		p.line("For every row, add --report carga.xlsx (or .csv, .jsonl).")
	}
	if s.Demo != nil {
		s.Demo.print(p)
	}
	switch s.ExitStatus {
	case statusAgain:
		p.line("Not finished. Run it again: nothing will be duplicated.")
	case statusUsage:
		p.line("Nothing was uploaded.")
	}
}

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
		p.line("Passed over as totals, captions or headers: %s", named("line %d", l.NotRows))
	}
}

func printColumns(p *printer, l *layout) {
	p.line("")
	p.line("Columns")
	var rows [][]string
	for _, c := range l.Columns {
		rows = append(rows, []string{string(c.Field), fmt.Sprintf("%.80s", c.Header)})
	}
	p.table(rows, 2)
	if len(l.Ignored) > 0 {
		p.line("Not read: %s", named("%.40q", l.Ignored))
	}
}

func named[T int | string](format string, values []T) string {
	var names []string
	for _, v := range values[:min(len(values), maxNamed)] {
		names = append(names, fmt.Sprintf(format, v))
	}
	if more := len(values) - len(names); more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(names, ", ")
}

func printFindings(p *printer, s *summary, words wording) {
	for _, r := range s.Reasons {
		printReason(p, r, words)
	}
	if len(s.Totals) > 0 {
		p.line("")
		p.line("Totals")
		var rows [][]string
		for _, t := range s.Totals[:min(len(s.Totals), maxTotals)] {
			rows = append(rows, []string{cmp.Or(t.Type, "(no type)"), words.of(t.Outcome), strconv.Itoa(t.Rows), fmt.Sprintf("%.10s", t.Currency), t.Amount})
		}
		p.table(rows, 2)
		if more := len(s.Totals) - len(rows); more > 0 {
			p.line("  and %d more", more)
		}
	}
	if notes := s.CreditNotesLeftOut; notes.Rows > 0 {
		p.line("")
		p.line("%s left out: the debt is overstated by ARS %s.", count(notes.Rows, "credit note"), notes.Amount)
	}
}

func printReason(p *printer, r *reason, words wording) {
	p.line("")
	p.line("%s %s (%s)", count(r.Rows, "row"), words.of(r.Outcome), r.Code)
	for _, row := range r.Listed {
		place, text := "line "+strconv.Itoa(row.Line), row.Text
		if rest, ok := strings.CutPrefix(text, place+", "); ok {
			text = rest
		}
		if row.LegalNumber != "" {
			place = fmt.Sprintf("%s, %.60s", place, row.LegalNumber)
		}
		p.line("  %s: %.2000s", place, text)
	}
	if more := r.Rows - len(r.Listed); more > 0 {
		p.line("  and %d more", more)
	}
	if r.Fix != "" {
		p.line("  Fix: %s", r.Fix)
	}
}
