package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/journal"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
	"github.com/maxpaygo/maxpay-go/report"
)

const demoInputName = "demo.csv (built in)"

// job is what is particular to one command that works through rows. The runner does the rest.
type job struct {
	// readsFile gives the job a FILE argument. With --demo and no FILE it reads demoFile.
	readsFile bool
	demoFile  string
	// online gives the job a client, --demo, --report and --timeout.
	online bool
	// streams says that the result reads its rows from the server while it writes its report,
	// which goes to standard output as CSV if there is no --report.
	streams bool
	// journaled gives an online job --journal, and a client that keeps that journal.
	journaled bool
	// dryRunHelp gives the job --dry-run.
	dryRunHelp string
	// emptyResult is what --json prints, with the error, when there is no other.
	emptyResult result
	// run fails only if nothing was sent. A later failure goes in the result's verdict.
	run func(context.Context, *runner) (result, error)
}

// result is a job's summary. It embeds a verdict, and --json prints it.
type result interface {
	common() *verdict
	print(*printer)
	writeReport(io.Writer, report.Format) error
}

// runner carries out a job, and holds what the job may use.
type runner struct {
	*app
	job          job
	cmd          *cobra.Command
	demo, dryRun bool
	timeout      time.Duration
	reportPath   string
	journalPath  *string // nil without --journal

	input    input
	client   *maxpay.Client
	fake     *maxpaytest.Server // only in a demo
	journal  *journal.Journal   // only if the job is journaled
	progress progress
	releases []func()
	// contacted says that a request has been attempted.
	contacted atomic.Bool
}

// addJob makes cmd run a job. The job's own flags can be added after it.
func (a *app) addJob(cmd *cobra.Command, j job) {
	r := &runner{app: a, job: j, cmd: cmd}
	a.jobs[cmd] = j
	cmd.Args, cmd.RunE = r.checkArgs, a.action(r.run)
	flags := cmd.Flags()
	flags.SortFlags = false
	if j.online {
		flags.BoolVar(&r.demo, "demo", false, "use a built-in fake server with faults on and, with no FILE, a sample file")
	}
	if j.dryRunHelp != "" {
		flags.BoolVar(&r.dryRun, "dry-run", false, j.dryRunHelp)
	}
	flags.BoolVar(&a.json, "json", false, "print one JSON object instead of the summary")
	if j.online {
		flags.Var(pathFlag(&r.reportPath), "report", "write a line for each row to this .xlsx, .csv or .jsonl file")
		complete(cmd, "report", cobra.ShellCompDirectiveFilterFileExt, "xlsx", "csv", "jsonl")
		addFlag(cmd, "timeout", "duration", "stop sending after this long, such as 90s or 30m, and report", r.setTimeout)
	}
	if j.journaled {
		addJournalFlag(cmd, &r.journalPath)
	}
}

func (r *runner) checkArgs(cmd *cobra.Command, args []string) error {
	switch {
	case !r.job.readsFile:
		return cobra.NoArgs(cmd, args)
	case len(args) > 1:
		return fmt.Errorf("name one FILE, not %d: put a name that has spaces between quotes", len(args))
	case len(args) == 0 && !r.demo:
		return errors.New("name the FILE to read, or - for standard input")
	}
	return nil
}

func (r *runner) setTimeout(text string) (err error) {
	r.timeout, err = time.ParseDuration(text)
	if err != nil || r.timeout < 0 {
		return errors.New("write a duration such as 90s, 30m or 2h")
	}
	return nil
}

func (r *runner) run(ctx context.Context, args []string) error {
	if r.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, r.timeout, fmt.Errorf("--timeout of %s reached", r.timeout))
		defer cancel()
	}
	if len(args) == 0 {
		r.input = input{demoInputName, strings.NewReader(r.job.demoFile)}
	} else {
		r.input = r.inputAt(args[0])
	}
	if r.job.streams && r.json && r.reportPath == "" {
		return errors.New("--json needs --report: without it, standard output has the rows")
	}
	if len(args) > 0 || !r.demo { // a built-in sample is read as it is
		if err := r.useFileSettings(); err != nil {
			return err
		}
	}
	defer r.close()
	if r.job.online {
		if err := r.connect(ctx); err != nil {
			return err
		}
	}
	destination, err := prepareReport(r.reportPath, r.input)
	if err != nil {
		return err
	}
	if r.job.online {
		r.progress = newProgress(r.stderr)
		defer r.progress.clear()
	}
	res, err := r.job.run(ctx, r)
	if err != nil {
		return err
	}
	return r.finish(ctx, res, destination)
}

func (r *runner) useFileSettings() error {
	file, err := r.settings()
	if err != nil {
		return err
	}
	return file.setFlags(r.cmd)
}

// proveLogin logs in for a job that needed no request, such as one with an empty
// file. Otherwise a wrong secret would pass for a working setup.
func (r *runner) proveLogin(ctx context.Context, v *verdict) {
	if r.job.online && !r.demo && v.stop == nil && !r.contacted.Load() {
		_, v.stop = r.client.Scopes(ctx)
	}
}

func (r *runner) writeReport(res result, destination *reportFile) {
	if destination == nil {
		return
	}
	v := res.common()
	r.progress.show(bulk.Progress{Stage: reporting})
	if err := destination.write(res); err != nil {
		v.fail(fmt.Sprintf("the report %s was not written: %v; correct that and run it again", r.reportPath, err), statusAgain)
		return
	}
	v.Report = r.reportPath
}

// finish settles the exit status, writes the report and prints the summary.
func (r *runner) finish(ctx context.Context, res result, destination *reportFile) error {
	v := res.common()
	v.DryRun = r.dryRun
	// The report goes first: printing may block, or end the process with SIGPIPE.
	if r.job.streams {
		r.stream(ctx, res, destination)
	} else {
		r.proveLogin(ctx, v)
		v.explainStop(ctx, r.needs())
		r.writeReport(res, destination)
	}
	r.progress.clear()
	r.summarized, r.status = true, v.ExitStatus
	if r.json {
		r.out.json(res)
	} else {
		res.print(r.out)
	}
	if v.Error != "" {
		return errors.New(v.Error)
	}
	return nil
}

// needs completes "the API key must", for the command that is running.
func (r *runner) needs() string {
	return accessOf(r.cmd.CommandPath()).String()
}
