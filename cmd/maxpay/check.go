package main

import (
	"context"
	"math"

	"github.com/spf13/cobra"

	"github.com/maxpaygo/maxpay-go/bulk"
)

func (a *app) checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check FILE",
		Short: "Show how a file reads, and every bad row in it",
		Long: `Show the columns and conventions by which a file is read, every bad row, and the
totals by type. It needs no credentials and uses no network. FILE may be - for
standard input.

Exit status: 0 no bad rows; 1 some rows need a person; 2 bad usage or file.`,
		Example: `  maxpay check ventas.csv
  maxpay check comprobantes.zip --credit-note-parent latest
  maxpay check ventas.xlsx --sheet Mayo --column 'amount=Total c/IVA'`,
	}
	var src source
	a.addJob(cmd, job{readsFile: true, emptyResult: &checkSummary{}, run: src.check})
	src.addFlags(cmd)
	return cmd
}

type checkSummary struct{ summary }

func (src *source) check(ctx context.Context, r *runner) (result, error) {
	file, err := src.read(ctx, r)
	if err != nil {
		return nil, err
	}
	s := &checkSummary{summarize(layoutOf(r.input.name, file), bulk.Check(file.Documents, src.rules), math.MaxInt)}
	if s.Conflict+s.Rejected > 0 {
		s.ExitStatus = statusPerson
	}
	return s, nil
}

func (s *checkSummary) print(p *printer) {
	printLayout(p, &s.File)
	printColumns(p, &s.File)
	printFindings(p, &s.Summary, func(o bulk.Outcome) string {
		if o == bulk.NotAttempted {
			return "ready"
		}
		return string(o)
	})
	p.line("")
	p.line("%s: %d ready, %d skipped, %d rejected.", count(s.Rows, "row"), s.NotAttempted, s.Skipped, s.Rejected)
}
