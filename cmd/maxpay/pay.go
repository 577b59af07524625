package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/erpfile"
	"github.com/maxpaygo/maxpay-go/internal/table"
	"github.com/maxpaygo/maxpay-go/payout"
)

const defaultPaymentWait = 2 * time.Minute

// payer is the pay command's flags.
type payer struct {
	reading erpfile.Options
	opts    payout.Options
}

func (a *app) payCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pay FILE",
		Short: "Pay a sheet of suppliers, each exactly once",
		Long: `Pay the rows of a sheet, each with a CBU, CVU or alias and an amount. Without
--confirm it shows the plan and pays nothing. FILE may be - for standard input.

A row is known by its id column (Orden de pago, OP or externalId). A sheet with none
needs --run NAME: the same name whenever that sheet is run, and never for another.
Running it again is then safe, however the rows are sorted. For payments that recur
each month, put the month in the name: --run "alquileres 2026-06".

` + settingsHelp + `

Exit status:
  0  every row is paid or scheduled, or --dry-run showed the plan
  1  some rows need a person (failed, held, conflict, awaiting approval, refused)
  2  bad usage, settings or file, a rejected row, or no matching --confirm; nothing was sent
  3  run it again (pending, unknown, notAttempted); it wins over 1`,
		Example: `  maxpay pay pagos.xlsx --confirm 3.600,50
  maxpay pay --demo
  maxpay pay banco.csv --run "fletes mayo 2026" --dry-run
  maxpay pay pagos.xlsx --confirm 3.600,50 --retry-failed 7012 --report pagados.xlsx`,
	}
	p := &payer{opts: payout.Options{Wait: defaultPaymentWait}}
	a.addJob(cmd, job{
		readsFile: true, demoFile: payDemoFile,
		online: true, journaled: true,
		dryRunHelp:  "show the plan, and pay nothing",
		emptyResult: &paySummary{}, run: p.pay,
	})
	addFlag(cmd, "confirm", "TOTAL", "pay, if this is the sum of the whole file, such as 3.600,50 or 3600.50", p.setConfirm)
	addFlag(cmd, "run", "NAME", "the name of a sheet that has no id column", setName(&p.opts.Run))
	addFlag(cmd, "from", "ACCOUNT", "the source account's id, CVU or alias (default the only active MAIN one)", setName(&p.opts.From))
	cmd.Flags().BoolVar(&p.opts.AllowRepeat, "allow-repeat", false, "pay the rows that are held for looking like another transfer")
	addFlag(cmd, "retry-failed", "ID", "pay again the row of this failed transfer (repeatable)", p.addRetries)
	addFlag(cmd, "wait", "duration", "wait this long for the results (default 2m)", within(&p.opts.Wait, time.ParseDuration, 0, 24*time.Hour))
	addColumnFlag(cmd, &p.reading, erpfile.PaymentFields())
	addReadingFlags(cmd, &p.reading)
	return cmd
}

// setName refuses an empty value, which is how a script's unset variable arrives.
func setName(name *string) func(string) error {
	return func(text string) error {
		*name = strings.TrimSpace(text)
		if *name == "" {
			return errors.New("it is empty")
		}
		return nil
	}
}

func (p *payer) setConfirm(text string) (err error) {
	p.opts.Confirm, err = table.TypedAmount(text)
	if err != nil {
		return errors.New("write the total in pesos with its two decimals, as in 3.600,00 or 3600.00")
	}
	return nil
}

func (p *payer) addRetries(list string) error {
	for text := range strings.SplitSeq(list, ",") {
		id, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
		if err != nil || id <= 0 {
			return errors.New("write the number that Max Pay gave the failed transfer, as the summary shows it")
		}
		p.opts.RetryFailed = append(p.opts.RetryFailed, id)
	}
	return nil
}

func (p *payer) pay(ctx context.Context, r *runner) (result, error) {
	r.progress.show(bulk.Progress{Stage: reading})
	var payments []payout.Payment
	var file *erpfile.File
	err := r.input.read(ctx, func(content io.Reader) (err error) {
		payments, file, err = erpfile.ReadPayments(content, p.reading)
		return err
	})
	if err != nil {
		return nil, err
	}
	if r.demo && r.input.name == demoInputName && p.opts.Confirm.IsZero() {
		p.opts.Confirm = payDemoTotal
	}

	p.opts.DryRun = r.dryRun
	p.opts.Progress = func(stage payout.Stage, done, total int) {
		r.progress.show(bulk.Progress{Stage: bulk.Stage(stage), Done: done, Total: total})
	}
	paid, stop := payout.Pay(ctx, r.client, payments, p.opts)
	if errors.Is(stop, payout.ErrOptions) {
		return nil, errors.New(withFlags(stop.Error()))
	}

	s := summarizePayments(layoutOf(r.input.name, file), paid)
	switch {
	case errors.Is(stop, payout.ErrRejected):
		s.ExitStatus, s.Error = statusUsage, count(paid.Count(payout.Rejected), "row")+" rejected, so nothing was sent"
	case errors.Is(stop, payout.ErrNotConfirmed):
		s.ExitStatus, s.Error = statusUsage, p.whyNotConfirmed(paid)
	case r.dryRun && stop == nil:
		s.ExitStatus = statusDone
	default:
		s.stop = stop
	}
	if r.demo {
		s.audit(r.fake)
	}
	return s, nil
}

func (p *payer) whyNotConfirmed(plan *payout.Result) string {
	total := plan.Total.StringFixed(2)
	if p.opts.Confirm.IsZero() {
		return "nothing was sent: to pay, check the plan and add --confirm " + total
	}
	return fmt.Sprintf("nothing was sent: --confirm is %s, and the whole file adds up to %s", p.opts.Confirm, total)
}
