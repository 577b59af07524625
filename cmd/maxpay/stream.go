package main

import (
	"context"
	"fmt"
	"io"

	"github.com/maxpaygo/maxpay-go/internal/tempfile"
	"github.com/maxpaygo/maxpay-go/report"
)

// stream writes the report of a job that reads its rows meanwhile. If they end early, no row is written.
func (r *runner) stream(ctx context.Context, res result, destination *reportFile) {
	v := res.common()
	var err error
	if destination == nil {
		err = r.printWhole(res)
	} else {
		err = destination.write(res)
	}
	v.explainStop(ctx, r.needs())
	switch {
	case err == nil:
		v.Report = r.reportPath
	case v.stop == nil:
		v.fail(fmt.Sprintf("the rows were not written: %v; correct that and run it again", err), statusAgain)
	case destination != nil && destination.previous != nil:
		v.fail("no row was written, and "+r.reportPath+" is still the older file", statusAgain)
	default:
		v.fail("no row was written", statusAgain)
	}
}

// printWhole holds the rows in a temporary file until the last one. Half a list,
// redirected to a file or piped to a program, would look like all of it.
func (r *runner) printWhole(res result) error {
	held, err := tempfile.Create()
	if err != nil {
		return err
	}
	defer held.Close()
	if err := res.writeReport(held, report.CSV); err != nil {
		return err
	}
	if _, err := held.Seek(0, io.SeekStart); err != nil {
		return err
	}
	r.progress.clear()
	_, err = io.Copy(r.stdout, held)
	return err
}
