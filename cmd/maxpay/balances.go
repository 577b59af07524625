package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
	"github.com/maxpaygo/maxpay-go/reconcile"
	"github.com/maxpaygo/maxpay-go/report"
)

// balancesJob holds the flags of maxpay balances.
type balancesJob struct {
	since maxpay.Date
	taxID string
}

func (a *app) balancesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "balances",
		Short: "Show what each customer owes, by age, or one customer's statement",
		Long: `Show what each customer owes, by days past due, with the notes and the money that are
not applied yet. With --customer, show one customer's statement with a running balance.

It changes nothing. New deposits count as 'maxpay reconcile' would apply them, so give
both commands the same journal.

` + settingsHelp + `

Exit status: 0 done; 2 bad usage or settings, or no such customer; 3 run it again.`,
		Example: `  maxpay balances --report saldos.xlsx
  maxpay balances --customer 30-99000101-0
  maxpay balances --demo`,
	}
	var j balancesJob
	a.addJob(cmd, job{
		online: true, journaled: true,
		emptyResult: &balancesSummary{}, run: j.run,
	})
	addCollectionFlags(cmd, &j.since, "write the balances or the statement to this .xlsx, .csv or .jsonl file")
	cmd.Flags().Lookup("timeout").Usage = "give up after this long, such as 90s or 30m"
	addFlag(cmd, "customer", "CUIT", "show this customer's statement", func(text string) (err error) {
		j.taxID, err = maxpay.NormalizeTaxID(text)
		if err != nil {
			return errors.New("write a CUIT or CUIL of 11 digits")
		}
		return nil
	})
	return cmd
}

func (j *balancesJob) run(ctx context.Context, r *runner) (result, error) {
	if err := j.inheritSince(r); err != nil {
		return nil, err
	}
	reconciler, month, err := openReconciler(r, j.since)
	if err != nil {
		return nil, err
	}
	if month != nil { // the demo shows the books that the demo of reconcile leaves
		if _, err := reconciler.Run(ctx, reconcile.Options{Certificates: month.certificates}); err != nil {
			return nil, r.earlyFailure(ctx, err)
		}
	}
	r.progress.show(bulk.Progress{Stage: reading})
	if j.taxID != "" {
		return j.statement(ctx, r, reconciler)
	}
	balances, err := reconciler.Balances(ctx)
	if err != nil {
		return nil, r.earlyFailure(ctx, err)
	}
	totals, err := balances.Totals()
	if err != nil {
		return nil, err
	}
	return &balancesSummary{Balances: balances, Totals: xslices.Map(totals, totalOf)}, nil
}

// inheritSince takes the day that the settings give reconcile, or the two commands would count different deposits.
func (j *balancesJob) inheritSince(r *runner) error {
	if r.demo || !j.since.IsZero() {
		return nil
	}
	file, err := r.settings()
	if err != nil {
		return err
	}
	since, found := file.tables["reconcile"]["since"]
	if !found {
		return nil
	}
	return setFlag(r.cmd.Flag("since"), since)
}

func (j *balancesJob) statement(ctx context.Context, r *runner, reconciler *reconcile.Reconciler) (result, error) {
	statement, err := reconciler.Statement(ctx, j.taxID)
	_, serverRefused := errors.AsType[*maxpay.APIError](err)
	switch {
	case errors.Is(err, maxpay.ErrNotFound) && !serverRefused:
		return nil, fmt.Errorf("no account or document is of the CUIT %s", j.taxID)
	case err != nil:
		return nil, r.earlyFailure(ctx, err)
	}
	return &statementSummary{Statement: statement}, nil
}

type balancesSummary struct {
	verdict
	*reconcile.Balances
	Totals []balanceTotal `json:"totals"`
}

type balanceTotal struct {
	Currency  string         `json:"currency"`
	Debt      reconcile.Ages `json:"debt"`
	Notes     maxpay.Amount  `json:"notes"`
	Unapplied maxpay.Amount  `json:"unapplied"`
	Net       maxpay.Amount  `json:"net"`
}

func totalOf(b reconcile.Balance) balanceTotal {
	return balanceTotal{b.Currency, b.Debt, b.Notes, b.Unapplied, b.Net}
}

func (s *balancesSummary) writeReport(w io.Writer, format report.Format) error {
	return report.WriteBalances(w, format, s.Balances)
}

func (s *balancesSummary) print(p *printer) {
	if len(s.Customers) == 0 {
		p.line("On %s no customer owes anything or has credit.", s.Date)
	}
	for i, total := range s.Totals {
		if i > 0 {
			p.line("")
		}
		p.line("Balances in %s on %s, by days past due", total.Currency, s.Date)
		rows := [][]string{{"Customer", "CUIT", "Not due", "1-30", "31-60", "61-90", "Over 90", "Notes", "Unapplied", "Balance"}}
		for _, b := range s.Customers {
			if b.Currency == total.Currency {
				rows = append(rows, balanceRow(customerName(b.Customer), b.Customer.TaxID, totalOf(b)))
			}
		}
		p.table(append(rows, balanceRow("Total", "", total)), 2)
	}
	if s.Report != "" {
		p.line("Every balance is in %s.", s.Report)
	}
}

// balanceRow shows what reduces the debt as negative, so that the row adds up.
func balanceRow(name, taxID string, b balanceTotal) []string {
	row := []string{name, taxID}
	for _, debt := range []maxpay.Amount{b.Debt.NotDue, b.Debt.Days1To30, b.Debt.Days31To60, b.Debt.Days61To90, b.Debt.Over90} {
		row = append(row, unlessZero("", debt))
	}
	return append(row, unlessZero("-", b.Notes), unlessZero("-", b.Unapplied), b.Net.String())
}

func unlessZero(sign string, a maxpay.Amount) string {
	if a.IsZero() {
		return ""
	}
	return sign + a.String()
}

type statementSummary struct {
	verdict
	*reconcile.Statement
}

func (s *statementSummary) writeReport(w io.Writer, format report.Format) error {
	return report.WriteStatement(w, format, s.Statement)
}

func (s *statementSummary) print(p *printer) {
	p.line("Statement of %s (CUIT %s), in ARS", customerName(s.Customer), s.Customer.TaxID)
	rows := [][]string{{"Date", "Kind", "Reference", "Amount", "Balance"}}
	for _, line := range s.Lines {
		rows = append(rows, []string{line.Date.String(), line.Kind.Words().English, fmt.Sprintf("%.40s", line.Reference), line.Amount.String(), line.Balance.String()})
	}
	p.table(rows, 3)
	if s.Balance.Sign() < 0 {
		p.line("On %s the customer has a credit of %s.", s.Date, s.Balance.Abs())
	} else {
		p.line("On %s the customer owes %s.", s.Date, s.Balance)
	}
	if s.Report != "" {
		p.line("The statement is in %s.", s.Report)
	}
}
