package main

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/maxpaygo/maxpay-go/internal/outcome"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
	"github.com/maxpaygo/maxpay-go/payout"
	"github.com/maxpaygo/maxpay-go/report"
)

// listedPayments bounds each list in a summary. The report and --json have every row.
const listedPayments = 50

// paySummary is what pay prints, as text or as JSON.
type paySummary struct {
	Rows            int                     `json:"rows"`
	Total           decimal.Decimal         `json:"total"`
	Counts          map[outcome.Outcome]int `json:"counts"`
	Sent            int                     `json:"sent"`
	PlanOnly        bool                    `json:"planOnly"`
	SourceAccountID int64                   `json:"sourceAccountId,omitzero"`
	verdict
	File     layout         `json:"file,omitzero"`
	Payments []payLine      `json:"payments"`
	Demo     *payDemoLedger `json:"demo,omitzero"`

	result *payout.Result
}

// payLine is one row of the file.
type payLine struct {
	Line         int             `json:"line"`
	ExternalID   string          `json:"externalId,omitzero"`
	Recipient    string          `json:"recipient"`
	Amount       decimal.Decimal `json:"amount"`
	Outcome      outcome.Outcome `json:"outcome"`
	NewRecipient bool            `json:"newRecipient"`
	TransferID   int64           `json:"transferId,omitzero"`
	ReasonCode   string          `json:"reasonCode,omitzero"`
	Reason       string          `json:"reason,omitzero"`
	Fix          string          `json:"fix,omitzero"`
}

// summarizePayments rewrites the result's fixes so that they name flags, in the report too.
func summarizePayments(file layout, result *payout.Result) *paySummary {
	s := &paySummary{Rows: len(result.Rows), Total: result.Total, Counts: map[outcome.Outcome]int{}, PlanOnly: result.PlanOnly, File: file, result: result}
	if result.Source != nil {
		s.SourceAccountID = result.Source.ID
	}
	fixes := flagFixes{}
	action := outcome.Nothing
	for _, row := range result.Rows {
		row.Reason = fixes.translate(row.Reason)
		action = max(action, outcome.DescribePayment(row.Outcome).Action)
		s.Counts[row.Outcome]++
		s.Payments = append(s.Payments, payLineOf(row))
		if row.Sent {
			s.Sent++
		}
	}
	s.ExitStatus, s.wrote = statusFor[action], s.Sent+s.Counts[payout.Unknown] > 0
	return s
}

func payLineOf(row *payout.Row) payLine {
	line := payLine{
		Line: row.Payment.Line, ExternalID: row.ExternalID, Recipient: row.Payment.Recipient(), Amount: row.Payment.Amount.Decimal(),
		Outcome: row.Outcome, NewRecipient: row.NewRecipient,
	}
	if row.Transfer != nil {
		line.TransferID = row.Transfer.ID
	}
	if row.Reason != nil {
		line.ReasonCode, line.Reason, line.Fix = row.Reason.Code, row.Reason.Text, row.Reason.Fix
	}
	return line
}

func (s *paySummary) writeReport(w io.Writer, format report.Format) error {
	return report.WritePayments(w, format, s.result)
}

func (s *paySummary) print(p *printer) {
	printLayout(p, &s.File)
	if s.PlanOnly {
		printColumns(p, &s.File)
	}
	if source := s.result.Source; source != nil {
		p.line("From account %d, %.30s.", source.ID, source.Alias)
	}
	var totals [][]string
	for _, o := range outcome.PaymentOrder {
		if s.Counts[o] == 0 {
			continue
		}
		words := outcome.DescribePayment(o).English
		totals = append(totals, []string{words, strconv.Itoa(s.Counts[o]), "ARS", s.result.Amount(o).StringFixed(2)})
		rows := xslices.Filter(s.result.Rows, func(row *payout.Row) bool { return row.Outcome == o })
		if s.PlanOnly || o == payout.Scheduled {
			printPayments(p, count(len(rows), "row")+" "+words, rows)
		}
		printPaymentReasons(p, words, rows)
	}
	s.printNewRecipients(p)

	p.line("")
	p.line("Totals")
	p.table(append(totals, []string{"the whole file", strconv.Itoa(s.Rows), "ARS", s.Total.StringFixed(2)}), 1)
	if s.DryRun && s.PlanOnly {
		p.line("This was a dry run. To pay, use --confirm %s in place of --dry-run.", s.Total.StringFixed(2))
	}
	s.printReport(p, s.Rows > listedPayments, "pagos.xlsx")
	if s.Demo != nil {
		s.Demo.print(p)
	}
	if s.ExitStatus == statusAgain {
		p.line("Not finished. Run it again: nothing will be paid twice.")
	}
}

func printPayments(p *printer, title string, rows []*payout.Row) {
	p.line("")
	p.line("%s", title)
	var lines [][]string
	for _, row := range rows[:min(len(rows), listedPayments)] {
		payment := row.Payment
		lines = append(lines, []string{
			fmt.Sprint("line ", payment.Line), fmt.Sprintf("%.30s", payment.ID), payment.Recipient(), fmt.Sprintf("%.30s", payment.Name),
			payment.Date.String(), payment.Amount.String(),
		})
	}
	p.table(lines, len(lines[0])-1)
	p.andMore(len(rows) - len(lines))
}

// printPaymentReasons groups the rows of one outcome by their remedy.
func printPaymentReasons(p *printer, words string, rows []*payout.Row) {
	var groups []*outcome.Group
	byRemedy := map[[2]string]*outcome.Group{}
	for _, row := range rows {
		if row.Reason == nil {
			continue
		}
		remedy := [2]string{row.Reason.Code, row.Reason.Fix}
		if byRemedy[remedy] == nil {
			byRemedy[remedy] = &outcome.Group{Code: row.Reason.Code, Fix: row.Reason.Fix}
			groups = append(groups, byRemedy[remedy])
		}
		group := byRemedy[remedy]
		group.Rows++
		if group.Rows == 1 || row.Outcome != payout.NotAttempted && group.Rows <= listedPayments {
			group.Listed = append(group.Listed, outcome.ListedRow{Line: row.Payment.Line, LegalNumber: row.Payment.ID, Text: row.Reason.Text})
		}
	}
	for _, group := range groups {
		printReason(p, group, words)
	}
}

// printNewRecipients lists them all, since they are what a person has to check before confirming.
func (s *paySummary) printNewRecipients(p *printer) {
	if !s.PlanOnly {
		return
	}
	var lines [][]string
	seen := map[string]bool{}
	for _, row := range s.result.Rows {
		payment := row.Payment
		if name := strings.ToLower(payment.Recipient()); row.NewRecipient && !seen[name] {
			seen[name] = true
			lines = append(lines, []string{fmt.Sprint("line ", payment.Line), payment.Recipient(), payment.TaxID, fmt.Sprintf("%.40s", payment.Name)})
		}
	}
	if len(lines) > 0 {
		p.line("")
		p.line("%s never paid before: check each with its holder", count(len(lines), "recipient"))
		p.table(lines, len(lines[0]))
	}
}
