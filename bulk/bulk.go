// Package bulk uploads many documents to Max Pay, each exactly once.
//
// The server is the only state. Every document is sent with a legal number,
// which the server keeps unique, so any number of runs, on any number of
// machines, create it once. An upload reads what exists and makes a plan. Then it
// creates the missing clients and accounts, sends what is missing in batches, and
// confirms it by listing. It never edits or deletes a record: [Sync] is an
// upload that does.
package bulk

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
)

// ErrMissingScope stops an upload before its first write, if the login shows that it would be refused.
var ErrMissingScope = errors.New("the credentials lack the scope")

const defaultPatience = 15 * time.Second

// Options changes an upload. The zero value is ready to use.
type Options struct {
	// DryRun plans against the server and writes nothing.
	DryRun bool
	// Since skips the documents issued before it.
	Since maxpay.Date
	// CreditNoteParent chooses an invoice for a credit note that names none.
	// Without a rule such a note is rejected.
	CreditNoteParent ParentRule
	// Progress is called as the work advances, never twice at once. It must not block.
	Progress func(Progress)
	// Patience is how long batches may show no progress before their rows are sent
	// one by one. A new account gets twice as long for its CVU. The default is 15 s.
	Patience time.Duration
}

// ParentRule picks among the unpaid invoices of the note's account that are not annulled
// and were issued no later than the note. It takes one of the note's own amount, or else one
// that is no smaller less its other notes, or else the largest if the account's debt covers the note.
type ParentRule string

// The rules for a credit note's parent.
const (
	LatestInvoice ParentRule = "latest"
	OldestInvoice ParentRule = "oldest"
)

// Check gives the outcomes that need no server. Rows that are ready to be sent are [NotAttempted].
func Check(docs []Document, opts Options) *Result {
	steps := screen(docs, opts.Since)
	for _, st := range steps {
		if !st.isDone() && lacksParent(st, opts.CreditNoteParent) {
			st.finish(Rejected, noParent)
		}
	}
	return newResult(steps, opts, newOwners{})
}

// Upload stores every document that is missing, and leaves docs as they are.
//
// It always returns a row for each document, and one bad row stops nothing. The
// error says why the upload stopped early: the context ended, the credentials or a scope
// were refused, or the server could not be reached or took no writes. Running it again is always safe.
func Upload(ctx context.Context, c *maxpay.Client, docs []Document, opts Options) (*Result, error) {
	ctx, s := startSession(ctx, c, &opts)
	defer s.stop(nil)

	screened := screen(docs, opts.Since)
	p := plan{steps: screened}
	var snap *snapshot
	if ctx.Err() == nil && slices.ContainsFunc(p.steps, (*step).isWanted) {
		snap = s.read(ctx, screened, opts.DryRun)
		p = s.planWithHistory(ctx, screened, snap, func() plan { return makePlan(screened, snap, opts.CreditNoteParent) })
	}

	err := context.Cause(ctx)
	var owners newOwners
	switch {
	case err != nil:
	case opts.DryRun:
		owners = p.preview()
	default:
		owners = s.apply(ctx, p, snap, opts)
		if slices.ContainsFunc(p.steps, (*step).needsAnotherRun) {
			err = context.Cause(ctx)
		}
	}
	finishStopped(p.steps, err)
	return newResult(p.steps, opts, owners), err
}

// startSession fills in the defaults of opts. If they are not valid, the context has ended already.
func startSession(ctx context.Context, c *maxpay.Client, opts *Options) (context.Context, *session) {
	if opts.Patience <= 0 {
		opts.Patience = defaultPatience
	}
	ctx, stop := context.WithCancelCause(ctx)
	if rule := opts.CreditNoteParent; rule != "" && rule != LatestInvoice && rule != OldestInvoice {
		stop(fmt.Errorf("bulk: %q is not a rule for a credit note's parent", rule))
	}
	return ctx, &session{client: c, stop: stop, progress: &progressReporter{show: opts.Progress}}
}

// finishStopped ends the rows that were left when the job stopped.
func finishStopped(steps []*step, cause error) {
	notSent := outcome.Fill(stoppedEarly, cause)
	for _, st := range steps {
		switch {
		case st.isDone():
		case st.Outcome == Unknown:
			st.finish(Unknown, unconfirmed)
		default:
			st.finish(NotAttempted, notSent)
		}
	}
}

func newResult(steps []*step, opts Options, owners newOwners) *Result {
	result := &Result{Rows: make([]Row, len(steps)), DryRun: opts.DryRun, NewClients: owners.clients, NewAccounts: owners.accounts}
	for i, st := range steps {
		result.Rows[i] = st.Row
		result.Rows[i].Reason = st.explain(opts.CreditNoteParent)
	}
	return result
}
