package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
)

// listedPerReason keeps an upload's summary short, whatever the size of the file.
const listedPerReason = 10

func (a *app) uploadCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "upload FILE",
		Short: "Upload a file's documents, each exactly once",
		Long: `Upload the documents of a CSV, TSV, xlsx, ZIP, JSON or JSON Lines file, creating the
clients and accounts that are missing. FILE may be - for standard input.

What is stored already is compared and left alone, so running it again is always
safe. Ctrl-C stops sending and still reports.

` + settingsHelp + "\n\n" + statusHelp,
		Example: `  maxpay upload --demo
  maxpay upload ventas.csv --dry-run
  maxpay upload ventas.csv --due-days 30 --timeout 30m --report carga.xlsx
  export-invoices | maxpay upload - --json`,
	}
	var src source
	a.addJob(cmd, job{
		readsFile: true, demoFile: demoFile,
		online:      true,
		dryRunHelp:  "show what would be created, and write nothing to the server",
		emptyResult: &summary{}, run: src.upload,
	})
	src.addFlags(cmd)
	return cmd
}

func (src *source) upload(ctx context.Context, r *runner) (result, error) {
	file, err := src.read(ctx, r)
	if err != nil {
		return nil, err
	}
	src.rules.DryRun, src.rules.Progress = r.dryRun, r.progress.show
	uploaded, stop := bulk.Upload(ctx, r.client, file.Documents, src.rules)

	s := summarize(layoutOf(r.input.name, file), uploaded, listedPerReason)
	s.ExitStatus, s.stop = statusFor[s.Action], stop
	s.wrote = !r.dryRun && s.mayHaveCreated()
	if r.demo {
		s.audit(r.fake)
	}
	return &s, nil
}

func (s *summary) print(p *printer) {
	printLayout(p, &s.File)
	printFindings(p, &s.Summary, s.words)
	s.printCounts(p, []bulk.Outcome{bulk.Created, bulk.Unchanged, bulk.Skipped, bulk.Conflict, bulk.Rejected, bulk.Unknown, bulk.NotAttempted}, s.words)
	if s.DryRun {
		p.line("This was a dry run: nothing was written to the server.")
	}
	hasUnlisted := func(g *outcome.Group) bool {
		return len(g.Listed) < g.Rows && outcome.Describe(g.Outcome, s.DryRun).Action == outcome.NeedsPerson
	}
	s.printReport(p, slices.ContainsFunc(s.Reasons, hasUnlisted), "carga.xlsx")
	if s.Demo != nil {
		s.Demo.print(p)
	}
	switch s.ExitStatus {
	case statusAgain:
		p.line("Not finished. Run it again: nothing will be duplicated.")
	case statusUsage:
		p.line("Nothing was uploaded.")
	}
}
