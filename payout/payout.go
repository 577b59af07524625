// Package payout pays a list of recipients, each exactly once.
//
// A run reads the company's transfers once and makes a plan. If the caller has
// confirmed the list's total, it sends what is missing through
// [maxpay.TransferService.Ensure], and waits for the results by listing.
package payout

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/option"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
)

// These end a run before anything is sent.
var (
	// ErrRejected says that some rows cannot be paid as they are. The result has their reasons.
	ErrRejected = errors.New("some rows are rejected")
	// ErrNotConfirmed says that [Options.Confirm] is not the total. The result has the plan.
	ErrNotConfirmed = errors.New("the total is not confirmed")
	// ErrOptions is matched by the error for an option that is missing, or does not fit the payments or the company.
	ErrOptions = errors.New("nothing was sent")
)

// Payment is one row of a sheet. It needs an Amount, and a CBU or an Alias.
type Payment struct {
	// Line is its place in the source, for messages.
	Line int
	// ID names this one payment for ever, and is sent as it is, as the transfer's
	// ExternalID. Either every payment has one, or none does and [Options.Run] is set.
	ID string
	// CBU is a CBU or a CVU. If there is an Alias too, the money goes to the CBU.
	CBU, Alias string
	// Amount is in pesos.
	Amount                   maxpay.Amount
	Name, TaxID, Description string
	// Date schedules the transfer. One that has come, in Argentina, is paid at once.
	Date maxpay.Date
	// Reject is why the row could not be read, if it could not.
	Reject *Reason
}

// Options changes a run.
type Options struct {
	// Confirm must be the sum of all the payments, paid already or not, for any to be sent.
	Confirm maxpay.Amount
	// DryRun makes the plan and sends nothing.
	DryRun bool
	// Run names a list whose payments have no ID. Give the same name whenever that list is run, and never to another.
	// For payments that recur each month, put the month in it, as in "alquileres 2026-06".
	Run string
	// From is the source account's id, CVU or alias. The default is the only active MAIN account.
	From string
	// AllowRepeat pays the rows that would be [Held] for looking like another transfer.
	AllowRepeat bool
	// RetryFailed has the ids of failed or cancelled transfers whose rows are to be paid again. Each id allows one more transfer, ever.
	RetryFailed []int64
	// Wait is the longest that the run waits for results after sending.
	Wait time.Duration
	// Progress is called as the work advances, never twice at once. It must not block.
	Progress func(stage Stage, done, total int)
}

// Stage is a part of a run.
type Stage string

// The stages, in order. The last two count payments.
const (
	Planning Stage = "planning"
	Sending  Stage = "sending"
	Waiting  Stage = "waiting"
)

func (o Options) show(stage Stage, done, total int) {
	if o.Progress != nil {
		o.Progress(stage, done, total)
	}
}

// Pay makes the transfer of each payment that has none. The client needs a journal
// that can list its entries in doubt, as package journal's does.
//
// It always returns a row for each payment. The error says why the run was refused
// or stopped early. Running it again, with the same options, is always safe.
func Pay(ctx context.Context, c *maxpay.Client, payments []Payment, opts Options) (*Result, error) {
	result := newResult(payments)
	err := result.pay(ctx, c, opts)
	if err != nil {
		notSent := outcome.Fill(stoppedEarly, err)
		for _, row := range result.Rows {
			if row.Outcome == NotAttempted && row.Reason == nil {
				row.Reason = notSent
			}
		}
	}
	return result, err
}

func (r *Result) pay(ctx context.Context, c *maxpay.Client, opts Options) error {
	screen(r.Rows)
	if r.Count(Rejected) > 0 {
		return ErrRejected
	}
	if len(r.Rows) == 0 {
		return nil
	}
	if runName(opts.Run) == "" && slices.ContainsFunc(r.Rows, (*Row).lacksID) {
		return fmt.Errorf("the payments have no ids, so name this list with %s, and use the same name whenever you run it: %w", option.Run, ErrOptions)
	}

	opts.show(Planning, 0, 0)
	var err error
	r.Source, err = findSource(ctx, c, opts.From)
	if err != nil {
		return err
	}
	snapshot, err := c.Transfers.Snapshot(ctx)
	if err != nil {
		return err
	}
	plan, err := newPlan(r.Rows, r.Source.ID, snapshot, opts)
	if err != nil {
		return err
	}
	r.PlanOnly = opts.DryRun || !opts.Confirm.Decimal().Equal(r.Total)
	if opts.DryRun {
		return nil
	}
	if r.PlanOnly {
		return ErrNotConfirmed
	}

	if err := plan.apply(ctx, c, opts); err != nil {
		return err
	}
	return awaitResults(ctx, c, r.Rows, opts)
}
