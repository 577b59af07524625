package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/spf13/cobra"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

// listedPerReason keeps an upload's summary short, whatever the size of the file.
const listedPerReason = 10

type uploader struct {
	*app
	src     *source
	demo    bool
	dryRun  bool
	timeout time.Duration
	report  string
}

func (a *app) uploadCommand() *cobra.Command {
	u := &uploader{app: a}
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
		Args: func(cmd *cobra.Command, args []string) error {
			if u.demo && len(args) == 0 {
				return nil
			}
			return oneFile(cmd, args)
		},
		RunE: a.action(u.run),
	}
	flags := cmd.Flags()
	flags.BoolVar(&u.demo, "demo", false, "use a built-in fake server with faults on and, with no FILE, a sample file")
	flags.BoolVar(&u.dryRun, "dry-run", false, "show what would be created, and write nothing to the server")
	flags.BoolVar(&a.json, "json", false, jsonUsage)
	flags.Var(parsedFlag{"path", u.setReport}, "report", "write a line for each row to this .xlsx, .csv or .jsonl file")
	complete(cmd, "report", cobra.ShellCompDirectiveFilterFileExt, "xlsx", "csv", "jsonl")
	addFlag(cmd, "timeout", "duration", "stop sending after this long, such as 90s or 30m, and report", u.setTimeout)
	u.src = newSource(cmd)
	return cmd
}

func (u *uploader) setReport(path string) error {
	if u.report = path; path == "" {
		return errors.New("name a file")
	}
	return nil
}

func (u *uploader) setTimeout(text string) (err error) {
	if u.timeout, err = time.ParseDuration(text); err != nil || u.timeout < 0 {
		return errors.New("write a duration such as 90s, 30m or 2h")
	}
	return nil
}

func (u *uploader) run(ctx context.Context, args []string) error {
	if u.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, u.timeout, fmt.Errorf("--timeout of %s reached", u.timeout))
		defer cancel()
	}
	if len(args) > 0 {
		u.src.choose(args[0], u.stdin)
	} else {
		u.src.name, u.src.content = demoName, strings.NewReader(demoFile)
	}
	client, fake, err := u.connect()
	if err != nil {
		return err
	}
	if fake != nil {
		defer fake.Close()
	}
	report, err := prepareReport(u.report, u.src)
	if err != nil {
		return err
	}

	bar := newProgress(u.stderr)
	defer bar.clear()
	bar.show(bulk.Progress{Stage: reading})
	file, err := u.src.read(ctx)
	if err != nil {
		return err
	}
	rules := u.src.rules
	rules.DryRun, rules.Progress = u.dryRun, bar.show
	result, stop := bulk.Upload(ctx, client, file.Documents, rules)
	if stop != nil && ctx.Err() != nil {
		stop = stopped(ctx)
	}

	s := summarize(u.src.name, file, result, listedPerReason)
	s.DryRun = u.dryRun
	s.ExitStatus = uploadStatus(s, stop)
	if stop != nil {
		s.fail(explainStop(stop), s.ExitStatus)
	}
	if fake != nil {
		s.audit(fake, result)
	}
	// The report goes first: printing may block, or end the process with SIGPIPE.
	if report != nil {
		bar.show(bulk.Progress{Stage: reporting})
		if err := report.write(result); err != nil {
			s.fail(fmt.Sprintf("the report %s was not written: %v; correct that and run it again", u.report, err), statusAgain)
		} else {
			s.Report = u.report
		}
	}
	bar.clear()
	u.show(s, printUpload)
	if s.Error != "" {
		return errors.New(s.Error)
	}
	return nil
}

// connect returns a fake only for a demo, which never looks at the environment.
func (u *uploader) connect() (*maxpay.Client, *maxpaytest.Server, error) {
	if u.demo {
		fake := newDemoServer()
		return fake.Client(), fake, nil
	}
	cfg, err := readSettings(u.env)
	if err != nil {
		return nil, nil, err
	}
	client, err := newClient(cfg)
	return client, nil, err
}

func explainStop(stop error) string {
	text := "stopped early: " + strings.ReplaceAll(stop.Error(), "maxpay: ", "")
	status := 0
	if e, ok := errors.AsType[*maxpay.APIError](stop); ok {
		status = e.StatusCode
	}
	switch _, ended := errors.AsType[stoppedError](stop); {
	case ended || maxpay.TryLater(stop):
		return text
	case status == http.StatusUnauthorized:
		return text + "; check " + envClientID + " and " + envClientSecret
	case status == http.StatusForbidden || errors.Is(stop, bulk.ErrMissingScope):
		return text + "; the API key must read and write clients, receivable-accounts and receivables"
	}
	return text + "; check " + envBaseURL
}
