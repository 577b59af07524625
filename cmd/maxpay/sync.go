package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/maxpaygo/maxpay-go/bulk"
)

// syncJob is the flags of a sync.
type syncJob struct {
	source
	maxDisable *int
}

func (a *app) syncCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sync FILE",
		Short: "Upload a file, and apply what was annulled, paid or changed in it",
		Long: `Upload a file as "maxpay upload" does, and apply what has changed in the documents
that are stored already:
  - an annulled row disables its record and that record's notes;
  - a paid row sets its record to PAID, with the credit notes taken off it;
  - another due date, issue date or description is edited, and so is the amount of
    an unpaid document that has no fiscal number and no notes.

It never undoes PAID, SETTLED or DISABLED. The records issued within the file's dates
that the file lacks are listed, and left alone. Running it again is always safe.

` + settingsHelp + "\n\n" + statusHelp,
		Example: `  maxpay sync ventas.csv --dry-run
  maxpay sync ventas.csv --report cambios.xlsx
  maxpay sync ventas.csv --max-disable 300
  maxpay sync --demo`,
	}
	var j syncJob
	a.addJob(cmd, job{
		readsFile: true, demoFile: syncDemoToday,
		online:      true,
		dryRunHelp:  "show each change with its old and new value, and write nothing to the server",
		emptyResult: &syncSummary{}, run: j.run,
	})
	addFlag(cmd, "max-disable", "N", "do nothing if more than N records would be disabled (default 20, or 5% of the rows if that is more)", func(text string) error {
		j.maxDisable = new(int)
		return within(j.maxDisable, strconv.Atoi, 0, math.MaxInt32)(text)
	})
	j.addFlags(cmd)
	return cmd
}

func (j *syncJob) run(ctx context.Context, r *runner) (result, error) {
	if r.demo && r.cmd.Flags().NArg() == 0 {
		if err := uploadSample(ctx, r.client, syncDemoYesterday); err != nil {
			return nil, err
		}
	}
	file, err := j.read(ctx, r)
	if err != nil {
		return nil, err
	}
	j.rules.DryRun, j.rules.Progress = r.dryRun, r.progress.show
	synced, stop := bulk.Sync(ctx, r.client, file.Documents, bulk.SyncOptions{Options: j.rules, MaxDisable: j.maxDisable})

	s := summarizeSync(layoutOf(r.input.name, file), synced)
	s.ExitStatus = statusFor[s.Action]
	changed := slices.ContainsFunc(synced.Changes, func(c bulk.Change) bool { return c.Applied })
	s.wrote = !r.dryRun && (changed || s.mayHaveCreated())
	if limit, exceeded := errors.AsType[*bulk.DisableLimitError](stop); exceeded {
		s.ExitStatus = statusUsage
		s.fail(fmt.Sprintf("it would disable %s, and the limit is %d: check them with --dry-run and, if they are right, pass --max-disable %d",
			count(limit.Records, "record"), limit.Limit, limit.Records), statusUsage)
	} else {
		s.stop = stop
	}
	if synced.NotInFile != nil && !synced.NotInFile.Complete {
		s.fail("the company's list could not be read whole, so the file may lack more records than are listed", statusAgain)
	}
	if r.demo {
		s.audit(r.fake)
	}
	return s, nil
}
