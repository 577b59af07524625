package main

import (
	"cmp"
	"fmt"
	"io"
	"strconv"

	"github.com/shopspring/decimal"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
	"github.com/maxpaygo/maxpay-go/report"
)

// listedInSync is how many changes, and how many records that the file lacks, the text lists. A dry run lists all.
const listedInSync = 20

// syncSummary is what sync prints, as text or as JSON.
type syncSummary struct {
	summary
	Updated   int            `json:"updated"`
	Paid      int            `json:"paid"`
	Disabled  int            `json:"disabled"`
	Changes   []changedField `json:"changes"`
	NotInFile *notInFile     `json:"notInFile,omitzero"`

	synced *bulk.SyncResult
}

type changedField struct {
	Line         int    `json:"line"`
	ReceivableID int64  `json:"receivableId"`
	LegalNumber  string `json:"legalNumber,omitzero"`
	Field        string `json:"field"`
	Old          string `json:"old"`
	New          string `json:"new"`
	Applied      bool   `json:"applied"`
}

type notInFile struct {
	From     maxpay.Date `json:"from"`
	To       maxpay.Date `json:"to"`
	Complete bool        `json:"complete"`
	outcome.Sum
	Records []recordNotInFile `json:"records"`
}

type recordNotInFile struct {
	ReceivableID int64                   `json:"receivableId"`
	AccountID    int64                   `json:"receivableAccountId"`
	LegalNumber  string                  `json:"legalNumber,omitzero"`
	ExternalID   string                  `json:"externalId,omitzero"`
	Type         maxpay.ReceivableType   `json:"receivableType"`
	Status       maxpay.ReceivableStatus `json:"status"`
	IssueDate    maxpay.Date             `json:"issueDate"`
	Amount       decimal.Decimal         `json:"amount"`
}

func summarizeSync(file layout, synced *bulk.SyncResult) *syncSummary {
	s := &syncSummary{summary: summarize(file, &synced.Result, listedPerReason), synced: synced}
	s.Updated, s.Paid, s.Disabled = s.Counts[bulk.Updated], s.Counts[bulk.Paid], s.Counts[bulk.Disabled]
	for _, c := range synced.Changes {
		s.Changes = append(s.Changes, changedField{c.Document.Line, c.ReceivableID, c.LegalNumber, c.Field, c.Old, c.New, c.Applied})
	}
	if n := synced.NotInFile; n != nil {
		s.NotInFile = &notInFile{From: n.From, To: n.To, Complete: n.Complete, Sum: outcome.Sum{Rows: len(n.Records), Amount: n.Total()}}
		for _, r := range n.Records {
			listed := recordNotInFile{r.ID, r.AccountID, r.LegalNumber, r.ExternalID, r.Type, r.Status, r.IssueDate, r.SignedAmount()}
			s.NotInFile.Records = append(s.NotInFile.Records, listed)
		}
	}
	return s
}

func (s *syncSummary) writeReport(w io.Writer, format report.Format) error {
	return report.WriteSync(w, format, s.synced)
}

func (s *syncSummary) print(p *printer) {
	printLayout(p, &s.File)
	s.printChanges(p)
	printFindings(p, &s.Summary, s.words)
	s.printNotInFile(p)
	s.printCounts(p, outcome.TotalOrder, s.words)
	switch {
	case s.DryRun:
		p.line("This was a dry run: nothing was written to the server.")
	case s.ExitStatus == statusUsage:
		p.line("Nothing was uploaded or changed.")
	case s.ExitStatus == statusAgain:
		p.line("Not finished. Run it again: nothing will be done twice.")
	}
	s.printReport(p, s.Conflict+s.Rejected > listedPerReason, "cambios.xlsx")
	if s.Demo != nil {
		s.Demo.print(p)
	}
}

func (s *syncSummary) printChanges(p *printer) {
	if len(s.Changes) == 0 {
		return
	}
	p.line("")
	p.line("Changes")
	listed := s.listed(len(s.Changes))
	for _, c := range s.Changes[:listed] {
		remark := ""
		if !c.Applied && !s.DryRun {
			remark = " (not confirmed)"
		}
		p.line("  line %d, %s: %s %.200q -> %.200q%s", c.Line, recordName(c.LegalNumber, c.ReceivableID), c.Field, c.Old, c.New, remark)
	}
	printUnlisted(p, len(s.Changes)-listed)
}

func (s *syncSummary) printNotInFile(p *printer) {
	n := s.NotInFile
	if n == nil {
		return
	}
	p.line("")
	p.line("In Max Pay and not in the file, issued from %s to %s: %s, ARS %s.", n.From, n.To, count(n.Rows, "record"), n.Amount.StringFixed(2))
	listed := s.listed(len(n.Records))
	var rows [][]string
	for _, r := range n.Records[:listed] {
		name := recordName(cmp.Or(r.LegalNumber, r.ExternalID), r.ReceivableID)
		rows = append(rows, []string{name, fmt.Sprintf("%.40s", r.Type), fmt.Sprintf("%.40s", r.Status), r.IssueDate.String(), r.Amount.StringFixed(2)})
	}
	p.table(rows, 4)
	printUnlisted(p, len(n.Records)-listed)
}

func (s *syncSummary) listed(all int) int {
	if s.DryRun {
		return all
	}
	return min(all, listedInSync)
}

func printUnlisted(p *printer, more int) {
	if more > 0 {
		p.line("  and %d more, which --report and --json list", more)
	}
}

func recordName(number string, id int64) string {
	return cmp.Or(fmt.Sprintf("%.60s", number), "receivable "+strconv.FormatInt(id, 10))
}
