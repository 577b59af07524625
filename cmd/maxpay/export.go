package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/internal/export"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
	"github.com/maxpaygo/maxpay-go/report"
)

const exportHelp = `The rows go to the file that --report names or, without it, to standard output as
CSV. Nothing is written until the whole list has been read.

Exit status: 0 every row was written; 2 bad usage, settings or credentials; 3 run it again.`

const exporting bulk.Stage = "exporting"

func (a *app) exportCommand() *cobra.Command {
	kinds := xslices.Map(export.Kinds(), a.exportKindCommand)
	return group(&cobra.Command{
		Use:   "export",
		Short: "Write out receivables, accounts, movements, transfers or settlements",
		Long:  "Write out one of Max Pay's lists, with the CUIT and name that go with each row.\n\n" + exportHelp,
		Example: `  maxpay export receivables --status pending,expired --report deuda.xlsx
  maxpay export movements --from 2026-05-01 --to 2026-05-31 > mayo.csv
  maxpay export accounts --demo`,
	}, kinds...)
}

type exporter struct {
	kind   export.Kind
	filter export.Filter
	// choseDate says that --date was given.
	choseDate bool
}

func (a *app) exportKindCommand(kind export.Kind) *cobra.Command {
	e := &exporter{kind: kind, filter: export.Filter{Date: kind.Dates[0]}}
	cmd := &cobra.Command{
		Use:               kind.Name,
		Short:             "Write out the " + kind.Name,
		Long:              "Write out the " + kind.Name + ".\n\n" + exportHelp + "\n\n" + settingsHelp,
		Example:           fmt.Sprintf("  maxpay export %[1]s --from 2026-05-01 --to 2026-05-31 --report mayo.xlsx\n  maxpay export %[1]s --demo", kind.Name),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	a.addJob(cmd, job{online: true, streams: true, emptyResult: &exportSummary{}, run: e.run})
	cmd.Flag("demo").Usage = "read sample records from a built-in fake server with faults on"
	cmd.Flag("timeout").Usage = "give up after this long, such as 90s or 30m"
	e.addFilters(cmd)
	return cmd
}

func (e *exporter) addFilters(cmd *cobra.Command) {
	byDate := "only rows whose " + string(e.filter.Date) + " date is this day or "
	addFlag(cmd, "from", "YYYY-MM-DD", byDate+"later", setDay(&e.filter.From))
	addFlag(cmd, "to", "YYYY-MM-DD", byDate+"earlier", setDay(&e.filter.To))
	addChoice(cmd, "date", "the date that --from and --to bound: "+strings.Join(stringsOf(e.kind.Dates), ", "), func(field export.DateField) {
		e.filter.Date, e.choseDate = field, true
	}, e.kind.Dates...)
	cmd.Flag("date").Hidden = len(e.kind.Dates) == 1

	addFlag(cmd, "status", "names", "only rows in one of these statuses, with commas: "+e.statusNames(), e.addStatuses, e.kind.Statuses...)
	cmd.Flag("status").Hidden = len(e.kind.Statuses) == 0
	addFlag(cmd, "cuit", "CUIT", "only the rows of this CUIT", e.setTaxID)
}

func (e *exporter) statusNames() string { return strings.Join(e.kind.Statuses, ", ") }

func (e *exporter) addStatuses(text string) error {
	if len(e.kind.Statuses) == 0 {
		return fmt.Errorf("%s have no status", e.kind.Name)
	}
	for name := range strings.SplitSeq(text, ",") {
		status := strings.ToUpper(strings.TrimSpace(name))
		if !slices.Contains(e.kind.Statuses, status) {
			return errors.New("use one of " + e.statusNames())
		}
		e.filter.Statuses = append(e.filter.Statuses, status)
	}
	return nil
}

func (e *exporter) setTaxID(text string) (err error) {
	if e.filter.TaxID != "" {
		return errors.New("name one CUIT only")
	}
	e.filter.TaxID, err = maxpay.NormalizeTaxID(text)
	if err != nil {
		return errors.New("write the 11 digits of a CUIT or CUIL, as in 30-71234567-1")
	}
	return nil
}

func (e *exporter) run(ctx context.Context, r *runner) (result, error) {
	from, to := e.filter.From, e.filter.To
	switch {
	case !from.IsZero() && !to.IsZero() && from.Cmp(to) > 0:
		return nil, fmt.Errorf("--from %s is after --to %s", from, to)
	case e.choseDate && from.IsZero() && to.IsZero():
		return nil, errors.New("--date needs --from or --to")
	}
	if r.demo {
		if err := fillDemo(ctx, r.fake); err != nil {
			return nil, err
		}
	}
	s := &exportSummary{Kind: e.kind.Name}
	s.tally.OnRow = func(rows int) { r.progress.show(bulk.Progress{Stage: exporting, Done: rows}) }
	s.report = e.kind.Report(ctx, r.client, e.filter, &s.tally)
	return s, nil
}

type exportSummary struct {
	Kind string `json:"kind,omitzero"`
	// Rows stays 0 unless every row was read.
	Rows int `json:"rows"`
	verdict

	report report.Report
	tally  export.Tally
}

func (s *exportSummary) writeReport(w io.Writer, format report.Format) error {
	if err := s.report.Write(w, format); err != nil {
		s.stop = s.tally.Err
		return err
	}
	s.Rows = s.tally.Rows
	return nil
}

func (s *exportSummary) print(p *printer) {
	if s.Report != "" {
		p.line("%s written to %s.", count(s.Rows, "row"), s.Report)
	}
}
