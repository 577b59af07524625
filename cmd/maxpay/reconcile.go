package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/erpfile"
	"github.com/maxpaygo/maxpay-go/reconcile"
)

// reconcileJob holds the flags of maxpay reconcile.
type reconcileJob struct {
	since        maxpay.Date
	changeSince  bool
	decisions    fileFlag
	withholdings withholdingsSource
}

func (a *app) reconcileCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "reconcile",
		Short: "Match deposits to invoices, and mark those paid",
		Long: `Decide which invoices each deposit pays, and mark them paid. It applies only what the
evidence shows. The report lists the rest with suggestions, and has a column for a
person's decisions: return it with --decisions.

Decisions are stored in the journal before the server is told, so running it again
is always safe. Every run for one company must use the same journal.

` + settingsHelp + `

Exit status:
  0  every deposit is applied, reversed or a customer's credit
  1  some deposits, or rows of a file, need a person
  2  bad usage, settings or file; nothing was changed
  3  run it again; it wins over 1`,
		Example: `  maxpay reconcile --report cobranzas.xlsx
  maxpay reconcile --demo
  maxpay reconcile --since 2026-06-01 --dry-run
  maxpay reconcile --decisions revisada.xlsx --withholdings retenciones.csv --report cobranzas.xlsx`,
	}
	var j reconcileJob
	a.addJob(cmd, job{
		online: true, journaled: true,
		dryRunHelp:  "show what would be applied, and change neither the books nor the server",
		emptyResult: &reconcileSummary{}, run: j.run,
	})
	addCollectionFlags(cmd, &j.since, "write a line for each deposit to this .xlsx, .csv or .jsonl file")
	cmd.Flags().BoolVar(&j.changeSince, "change-since", false, "let --since replace the day that the books have")
	j.decisions.add(cmd, "decisions", "follow the decisions that a person wrote in this report")
	j.withholdings.addFlags(cmd)
	return cmd
}

func (j *reconcileJob) run(ctx context.Context, r *runner) (result, error) {
	rows, withholdings, err := j.readFiles(ctx, r)
	if err != nil {
		return nil, err
	}
	reconciler, month, err := openReconciler(r, j.since)
	if err != nil {
		return nil, err
	}
	if month != nil {
		withholdings.Certificates = append(withholdings.Certificates, month.certificates...)
	}
	history, err := readHistory(ctx, reconciler)
	if err != nil {
		return nil, r.earlyFailure(ctx, err)
	}
	sheet := resolveDecisions(rows, r.client, history)

	reconciled, stop := reconciler.Run(ctx, reconcile.Options{
		DryRun: r.dryRun, ChangeSince: j.changeSince, Choices: sheet.choices, Certificates: withholdings.Certificates,
		Progress: func(p reconcile.Progress) {
			r.progress.show(bulk.Progress{Stage: bulk.Stage(p.Stage + " accounts"), Done: p.Done, Total: p.Total})
		},
	})
	if errors.Is(stop, reconcile.ErrSinceDiffers) {
		return nil, fmt.Errorf("%w. --since is no filter: leave it out or, to change the day for every later run, add --change-since", stop)
	}
	if stop != nil && reconciled.Accounts == 0 {
		return nil, r.earlyFailure(ctx, stop)
	}

	s := summarizeReconciliation(reconciled, sheet.takeRefusals(reconciled.Problems), stop)
	if j.decisions.given() {
		s.addDecisions(r.inputAt(j.decisions.path).name, len(rows), sheet)
	}
	if j.withholdings.given() {
		s.addWithholdings(r.inputAt(j.withholdings.path).name, withholdings)
	}
	cursor := history.cursor
	for _, entry := range reconciled.Entries {
		cursor = max(cursor, entry.Cursor)
	}
	s.report.ReviewCode = func(d *reconcile.DepositResult) string { return reviewCodeOf(d, cursor).format(r.client, d.ID) }
	if month != nil {
		s.auditMonth(month, j.decisions.given() || j.withholdings.given() || !j.since.IsZero())
	}
	return s, nil
}

func (j *reconcileJob) readFiles(ctx context.Context, r *runner) ([]erpfile.Decision, *erpfile.Withholdings, error) {
	if j.decisions.path == "-" && j.withholdings.path == "-" {
		return nil, nil, errors.New("only one of --decisions and --withholdings can be standard input")
	}
	var rows []erpfile.Decision
	err := j.decisions.read(ctx, r, func(content io.Reader) (err error) {
		rows, err = erpfile.ReadDecisions(content)
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	withholdings, err := j.withholdings.certificates(ctx, r)
	return rows, withholdings, err
}

// openReconciler returns a month only in a demo, which it plays first.
func openReconciler(r *runner, since maxpay.Date) (reconciler *reconcile.Reconciler, month *demoMonth, err error) {
	if r.demo {
		month, err = playMonth(r)
		if err != nil {
			return nil, nil, err
		}
	}
	reconciler, err = reconcile.New(reconcile.Config{Client: r.client, Journal: r.journal, Since: since})
	return reconciler, month, err
}

// earlyFailure is the error of a job that stopped with nothing to show, and so must leave the last report alone.
func (r *runner) earlyFailure(ctx context.Context, stop error) error {
	v := verdict{stop: stop}
	v.explainStop(ctx, r.needs())
	if v.ExitStatus == statusAgain {
		return stoppedError{errors.New(v.Error)}
	}
	return errors.New(v.Error)
}
