package main

import (
	"io"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/erpfile"
	"github.com/maxpaygo/maxpay-go/reconcile"
	"github.com/maxpaygo/maxpay-go/report"
)

// reconcileSummary is what reconcile prints, as text or as JSON.
type reconcileSummary struct {
	Accounts int         `json:"accounts"`
	Since    maxpay.Date `json:"since,omitzero"`
	NewBooks bool        `json:"newBooks,omitzero"`
	// These four count the deposits in each state, whichever run decided them.
	Applied     int `json:"applied"`
	Credit      int `json:"credit"`
	NeedsPerson int `json:"needsPerson"`
	Reversed    int `json:"reversed"`
	verdict
	Deposits     []reconcile.DepositResult     `json:"deposits"`
	Entries      []reconcile.Entry             `json:"entries"`
	Changes      []reconcile.Change            `json:"changes"`
	Problems     []reconcile.Problem           `json:"problems"`
	Certificates []reconcile.CertificateResult `json:"certificates"`
	Decisions    *fileSummary                  `json:"decisions,omitzero"`
	Withholdings *fileSummary                  `json:"withholdings,omitzero"`
	Demo         *monthAudit                   `json:"demo,omitzero"`

	report report.Reconciliation
}

// fileSummary is what became of a file of decisions or withholdings.
type fileSummary struct {
	Name string `json:"name"`
	// Rows counts the decisions, or the certificates and perceptions, good or bad.
	Rows        int        `json:"rows"`
	Perceptions int        `json:"perceptions,omitzero"`
	BadRows     []lineText `json:"badRows"`
	Outdated    []lineText `json:"outdated,omitzero"`
}

type lineText struct {
	Line int    `json:"line"`
	Text string `json:"text"`
}

func summarizeReconciliation(reconciled *reconcile.Result, problems []reconcile.Problem, stop error) *reconcileSummary {
	inState := map[reconcile.State]int{}
	for _, d := range reconciled.Deposits {
		inState[d.State]++
	}
	s := &reconcileSummary{
		Accounts: reconciled.Accounts, Since: reconciled.Since, NewBooks: reconciled.NewBooks,
		Applied: inState[reconcile.StateApplied], Credit: inState[reconcile.StateCredit],
		NeedsPerson: inState[reconcile.StateNeedsPerson], Reversed: inState[reconcile.StateReversed],
		Deposits: reconciled.Deposits, Entries: reconciled.Entries, Changes: reconciled.Changes, Problems: problems, Certificates: reconciled.Certificates,
		verdict: verdict{stop: stop, wrote: !reconciled.DryRun && len(reconciled.Entries)+len(reconciled.Changes) > 0},
		report:  report.Reconciliation{Result: reconciled, Unfinished: stop != nil},
	}
	for _, problem := range problems {
		s.report.Notices = append(s.report.Notices, report.Notice{Words: problem.Words})
	}
	if s.NeedsPerson+len(problems) > 0 {
		s.ExitStatus = statusPerson
	}
	return s
}

func (s *reconcileSummary) addDecisions(name string, rows int, sheet *decisions) {
	s.Decisions = s.addFile(name, rows, sheet.badRows)
	s.Decisions.Outdated = s.addNotices(name, sheet.outdated)
}

func (s *reconcileSummary) addWithholdings(name string, file *erpfile.Withholdings) {
	s.Withholdings = s.addFile(name, len(file.Certificates)+file.Perceptions+len(file.BadRows), file.BadRows)
	s.Withholdings.Perceptions = file.Perceptions
}

func (s *reconcileSummary) addFile(name string, rows int, badRows []erpfile.BadRow) *fileSummary {
	if len(badRows) > 0 {
		s.ExitStatus = statusPerson
	}
	return &fileSummary{Name: name, Rows: rows, BadRows: s.addNotices(name, badRows)}
}

// addNotices puts rows in the report, and returns them in English.
func (s *reconcileSummary) addNotices(file string, rows []erpfile.BadRow) []lineText {
	var lines []lineText
	for _, row := range rows {
		s.report.Notices = append(s.report.Notices, report.Notice{Source: file, Words: row.Why})
		lines = append(lines, lineText{row.Line, row.Why.English})
	}
	return lines
}

func (s *reconcileSummary) writeReport(w io.Writer, format report.Format) error {
	return report.WriteReconciliation(w, format, s.report)
}
