package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	maxpay "github.com/maxpaygo/maxpay-go"
)

// fileFlag is a flag that names a file to read, or - for standard input.
type fileFlag struct {
	flag, path string
}

func (f *fileFlag) add(cmd *cobra.Command, flag, usage string) {
	f.flag = flag
	cmd.Flags().Var(parsedFlag{"FILE", f.set}, flag, usage)
}

func (f *fileFlag) set(path string) error {
	switch {
	case path == "":
		return errors.New("name a file")
	case f.given():
		return errors.New("name one file in each run")
	}
	f.path = path
	return nil
}

func (f *fileFlag) given() bool { return f.path != "" }

// read does nothing if the flag was not given. It refuses a file that the report would replace.
func (f *fileFlag) read(ctx context.Context, r *runner, parse func(io.Reader) error) error {
	if !f.given() {
		return nil
	}
	in := r.inputAt(f.path)
	if report, err := os.Stat(r.reportPath); err == nil && in.is(report) {
		return fmt.Errorf("--report: cannot write %s: it is the file of --%s; choose another name", r.reportPath, f.flag)
	}
	return in.read(ctx, parse)
}

// addCollectionFlags adds --since to a job that reads deposits, and words the runner's flags for it.
func addCollectionFlags(cmd *cobra.Command, since *maxpay.Date, reportHelp string) {
	cmd.Flags().Lookup("demo").Usage = "use a built-in fake server, with faults on and a month of invented payments"
	cmd.Flags().Lookup("report").Usage = reportHelp
	addFlag(cmd, "since", "YYYY-MM-DD", "leave out the deposits made before this day; reconcile stores the day for later runs", setDay(since))
}
