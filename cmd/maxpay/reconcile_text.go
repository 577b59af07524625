package main

import (
	"cmp"
	"fmt"
	"strings"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
	"github.com/maxpaygo/maxpay-go/reconcile"
	"github.com/maxpaygo/maxpay-go/report"
)

func (s *reconcileSummary) print(p *printer) {
	s.printEntries(p)
	s.printUnapplied(p)
	if len(s.Problems) > 0 {
		p.line("%s to look at", count(len(s.Problems), "problem"))
		printSome(p, s.Problems, func(problem reconcile.Problem) { p.line("  %s", problem.Words.English) })
		p.line("")
	}
	s.printFiles(p)

	p.line("%s in %s: %d applied, %d with credit left, %d reversed, %d for a person.",
		count(len(s.Deposits), "deposit"), count(s.Accounts, "account"), s.Applied, s.Credit, s.Reversed, s.NeedsPerson)
	if !s.Since.IsZero() {
		p.line("Deposits made before %s are left out. To change that day, give --since and --change-since.", s.Since.String())
	}
	if s.NewBooks && s.Demo == nil {
		p.line("This journal's books are new. If you have reconciled before, it lacks those decisions: use that journal, or its backup.")
	}
	s.printChanges(p)
	if s.DryRun {
		p.line("This was a dry run: nothing was stored, in the books or on the server.")
	}
	switch {
	case s.Report != "" && s.NeedsPerson > 0:
		p.line("Every deposit is in %s. Fill in its decisions, and return it with --decisions.", s.Report)
	case s.Report != "":
		p.line("Every deposit is in %s.", s.Report)
	case s.NeedsPerson > 0:
		p.line("To decide them, add --report cobranzas.xlsx, fill it in and return it with --decisions.")
	}
	if s.Demo != nil {
		s.Demo.print(p)
	}
	if s.ExitStatus == statusAgain {
		p.line("Not finished. Run it again: no deposit will be applied twice.")
	}
}

// printSome keeps a summary short, whatever the size of the company.
func printSome[T any](p *printer, all []T, printOne func(T)) {
	for _, one := range all[:min(len(all), listedPerReason)] {
		printOne(one)
	}
	p.andMore(len(all) - listedPerReason)
}

// printEntries lists this run's decisions, by rule.
func (s *reconcileSummary) printEntries(p *printer) {
	var rules []reconcile.Rule
	byRule := map[reconcile.Rule][]reconcile.Entry{}
	for _, entry := range s.Entries {
		if byRule[entry.Rule] == nil {
			rules = append(rules, entry.Rule)
		}
		byRule[entry.Rule] = append(byRule[entry.Rule], entry)
	}
	for _, rule := range rules {
		verb := "applied"
		if rule == reconcile.RuleReversed || rule == reconcile.RuleUndone {
			verb = "taken back"
		}
		if s.DryRun {
			verb = "would be " + verb
		}
		p.line("%s %s: %s", count(len(byRule[rule]), "payment"), verb, rule.Words().English)
		printSome(p, byRule[rule], func(entry reconcile.Entry) { p.line("  %s", describeEntry(entry)) })
		p.line("")
	}
}

func describeEntry(entry reconcile.Entry) string {
	amounts := xslices.Map(entry.Deposits, func(d reconcile.DepositPart) string { return d.Amount.String() })
	text := fmt.Sprintf("%s, %s, %s: %s", entry.Deposits[len(entry.Deposits)-1].Date, customerName(entry.Customer),
		strings.Join(amounts, " + "), documentNames(entry.Documents))
	for _, deduction := range entry.Deductions {
		text += fmt.Sprintf(", less %s (%s)", deduction.Amount, strings.ToLower(string(deduction.Type)))
	}
	if !entry.Difference.IsZero() {
		text += ", " + describeDifference(entry.Difference)
	}
	return text
}

func describeDifference(difference maxpay.Amount) string {
	switch difference.Sign() {
	case -1:
		return difference.Abs().String() + " short"
	case +1:
		return difference.String() + " over"
	}
	return "exact"
}

func customerName(c reconcile.Customer) string {
	return fmt.Sprintf("%.40s", cmp.Or(c.Name, c.TaxID, "(unknown)"))
}

func documentNames(documents []reconcile.DocumentPart) string {
	return joinFirst("%.60s", xslices.Map(documents, report.DocumentName))
}

func (s *reconcileSummary) printUnapplied(p *printer) {
	if s.NeedsPerson == 0 {
		return
	}
	p.line("%s for a person", count(s.NeedsPerson, "deposit"))
	printSome(p, s.report.NeedsPerson(), func(d reconcile.DepositResult) {
		p.line("  %s, %s, %s (deposit %d): %s", d.Date, customerName(d.Customer), d.Unapplied, d.ID, d.Reason.Words().English)
		for i, suggestion := range d.Suggestions {
			p.line("    %d. %s: %s (%s)", i+1, documentNames(suggestion.Documents), suggestion.Why.English, describeDifference(suggestion.Difference))
		}
	})
	p.line("")
}

// printFiles lists every bad row, since each is a person's work that was not used.
func (s *reconcileSummary) printFiles(p *printer) {
	printRows := func(f *fileSummary) {
		for _, row := range append(f.BadRows, f.Outdated...) {
			p.line("  %s", row.Text)
		}
		p.line("")
	}
	if f := s.Decisions; f != nil {
		p.line("%s: %s, %d not followed", f.Name, count(f.Rows, "decision"), len(f.BadRows)+len(f.Outdated))
		printRows(f)
	}
	if f := s.Withholdings; f != nil {
		unused := xslices.Filter(s.Certificates, func(c reconcile.CertificateResult) bool { return !c.Used })
		p.line("%s: %s (%d with no deposit to explain yet), %s left out, %s",
			f.Name, count(len(s.Certificates), "certificate"), len(unused), count(f.Perceptions, "perception"), count(len(f.BadRows), "bad row"))
		printRows(f)
	}
}

func (s *reconcileSummary) printChanges(p *printer) {
	actions := []struct {
		action      reconcile.Action
		noun, words string
	}{
		{reconcile.ActionMarkPaid, "document", "marked paid"},
		{reconcile.ActionReopen, "document", "reopened"},
		{reconcile.ActionCreateNote, "note", "created"},
		{reconcile.ActionDisableNote, "note", "disabled"},
	}
	byAction, byOutcome := map[reconcile.Action]int{}, map[reconcile.Outcome]int{}
	for _, change := range s.Changes {
		if s.DryRun || change.Outcome == reconcile.OutcomeDone {
			byAction[change.Action]++
		} else {
			byOutcome[change.Outcome]++
		}
	}
	var counts []string
	for _, a := range actions {
		if n := byAction[a.action]; n > 0 {
			counts = append(counts, count(n, a.noun)+" "+a.words)
		}
	}
	if n := byOutcome[reconcile.OutcomeRefused]; n > 0 {
		counts = append(counts, count(n, "change")+" refused")
	}
	if n := byOutcome[reconcile.OutcomeFailed] + byOutcome[reconcile.OutcomePlanned]; n > 0 {
		counts = append(counts, count(n, "change")+" left for the next run")
	}
	switch {
	case len(counts) == 0:
	case s.DryRun:
		p.line("On the server there would be %s.", strings.Join(counts, ", "))
	default:
		p.line("On the server: %s.", strings.Join(counts, ", "))
	}
}
