package main

import (
	"fmt"
	"io"
	"slices"

	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
	"github.com/maxpaygo/maxpay-go/report"
)

// customersBesideReport is how many customers the summary shows when a report has them all.
const customersBesideReport = 20

// customersSummary is what customers prints, as text or as JSON.
type customersSummary struct {
	rowCounts
	NewCodes int `json:"newCodes"`
	verdict
	File      layout           `json:"file,omitzero"`
	Reasons   []*outcome.Group `json:"reasons"`
	Customers []customerLine   `json:"customers"`
	Demo      *customersLedger `json:"demo,omitzero"`

	result *bulk.CustomerResult
}

type customerLine struct {
	Line         int          `json:"line"`
	Code         string       `json:"customerCode,omitzero"`
	TaxID        string       `json:"taxId,omitzero"`
	BusinessName string       `json:"businessName,omitzero"`
	Branch       string       `json:"branchExternalCode,omitzero"`
	Outcome      bulk.Outcome `json:"outcome"`
	ReasonCode   string       `json:"reasonCode,omitzero"`
	ClientID     int64        `json:"clientId,omitzero"`
	AccountID    int64        `json:"receivableAccountId,omitzero"`
	CVU          string       `json:"cvu,omitzero"`
	Alias        string       `json:"alias,omitzero"`
}

func lineOf(row bulk.CustomerRow) customerLine {
	c := row.Customer
	line := customerLine{Line: c.Line, Code: c.Code, TaxID: c.TaxID, BusinessName: c.BusinessName, Branch: c.BranchCode, Outcome: row.Outcome, ClientID: row.ClientID}
	if row.Reason != nil {
		line.ReasonCode = row.Reason.Code
	}
	if a := row.Account; a != nil {
		line.AccountID, line.CVU, line.Alias = a.ID, a.CVU, a.Alias
	}
	return line
}

// summarizeCustomers rewrites the result's fixes so that they name flags, in the report too.
func summarizeCustomers(file layout, result *bulk.CustomerResult) *customersSummary {
	fixes := flagFixes{}
	for i, row := range result.Rows {
		result.Rows[i].Reason = fixes.translate(row.Reason)
	}
	all := result.Summary(listedPerReason)
	return &customersSummary{
		rowCounts: countRows(len(result.Rows), all.Counts, result.NewClients, result.NewAccounts), NewCodes: result.NewCodes,
		verdict: verdict{ExitStatus: statusFor[all.Action]},
		File:    file, Reasons: all.Reasons, Customers: xslices.Map(result.Rows, lineOf), result: result,
	}
}

func (s *customersSummary) writeReport(w io.Writer, format report.Format) error {
	return report.WriteCustomers(w, format, s.result)
}

func (s *customersSummary) print(p *printer) {
	printLayout(p, &s.File)
	printColumns(p, &s.File)
	if !slices.ContainsFunc(s.File.Columns, func(c column) bool { return c.Field == "customerCode" }) {
		p.line("No column gives the customer code. If one has it, pass --column customerCode=HEADER.")
	}
	s.printCustomers(p)
	for _, group := range s.Reasons {
		printReason(p, group, s.words(group.Outcome))
	}
	s.printCounts(p, outcome.TotalOrder, s.words)
	s.printNewCodes(p)
	if s.DryRun {
		p.line("This was a dry run: nothing was written to the server.")
	}
	if s.Report != "" {
		p.line("Every row is in %s.", s.Report)
	}
	if s.Demo != nil {
		s.Demo.print(p)
	}
	switch s.ExitStatus {
	case statusAgain:
		p.line("Not finished. Run it again: nothing will be duplicated.")
	case statusUsage:
		p.line("Nothing was created.")
	}
}

func (s *customersSummary) printCustomers(p *printer) {
	shown := s.Customers
	if s.Report != "" {
		shown = shown[:min(len(shown), customersBesideReport)]
	}
	if len(shown) == 0 {
		return
	}
	rows := [][]string{{"Code", "CUIT", "Name", "Outcome", "CVU", "Alias"}}
	for _, c := range shown {
		name := fmt.Sprintf("%.30s", c.BusinessName)
		if c.Branch != "" {
			name += fmt.Sprintf(" (%.12s)", c.Branch)
		}
		rows = append(rows, []string{fmt.Sprintf("%.20s", c.Code), fmt.Sprintf("%.13s", c.TaxID), name, s.words(c.Outcome), c.CVU, c.Alias})
	}
	p.line("")
	p.table(rows, len(rows[0]))
	p.andMore(len(s.Customers) - len(shown))
}

func (s *customersSummary) printNewCodes(p *printer) {
	switch {
	case s.NewCodes == 0:
	case s.DryRun:
		p.line("%s would be given a code.", count(s.NewCodes, "stored client"))
	default:
		p.line("%s given a code.", count(s.NewCodes, "stored client"))
	}
}
