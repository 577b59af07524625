// Package bulk uploads many documents to Max Pay, each exactly once.
//
// The server is the only state. Every document is sent with a legal number,
// which the server keeps unique, so any number of runs, on any number of
// machines, create it once. An upload lists what exists, creates the missing
// clients and accounts, sends what is missing in batches, and confirms it by
// listing. It never edits or deletes a record.
package bulk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
)

// ErrMissingScope stops an upload before its first write, if the login shows that it would be refused.
var ErrMissingScope = errors.New("the credentials lack the scope")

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

// ParentRule picks among the unpaid invoices of the note's account that were
// issued no later than the note and, less their other notes, are no smaller.
type ParentRule string

// The rules for a credit note's parent.
const (
	LatestInvoice ParentRule = "latest"
	OldestInvoice ParentRule = "oldest"
)

// Check gives the outcomes that need no server. Rows that are ready to be sent are [NotAttempted].
func Check(docs []Document, opts Options) *Result {
	u := newUpload(docs, opts)
	for i := range u.open() {
		if u.isOrphan(i) {
			u.end(i, Rejected, noParent)
		}
	}
	u.attachNotes()
	return &u.Result
}

// Upload stores every document that is missing, and leaves docs as they are.
//
// It always returns a row for each document, and one bad row stops nothing. The
// error says why the upload stopped early: the context ended, the credentials or
// a scope were refused, or the server could not be reached. Running it again is always safe.
func Upload(ctx context.Context, c *maxpay.Client, docs []Document, opts Options) (*Result, error) {
	u := newUpload(docs, opts)
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	u.session = &session{client: c, stop: stop, progress: &progressReporter{show: opts.Progress}}

	if rule := opts.CreditNoteParent; rule != "" && rule != LatestInvoice && rule != OldestInvoice {
		u.stop(fmt.Errorf("bulk: %q is not a rule for a credit note's parent", rule))
	}
	if ctx.Err() == nil && (u.anyOpen() || len(u.annulled) > 0) {
		u.plan(ctx)
	}
	planErr := context.Cause(ctx)
	for _, step := range []func(context.Context){u.provision, u.sendDebts, u.sendNotes} {
		if ctx.Err() == nil && u.anyOpen() {
			step(ctx)
		}
	}
	if planErr == nil && !opts.DryRun {
		u.findDuplicates(ctx)
	}

	err := planErr
	stopped := stoppedEarly.with(context.Cause(ctx))
	for i := range u.Rows {
		switch row := &u.Rows[i]; {
		case u.isOpen(i) && row.Outcome == Unknown:
			row.Reason, err = unconfirmed, context.Cause(ctx)
		case u.isOpen(i):
			row.Reason, err = stopped, context.Cause(ctx)
		case row.Outcome == Unknown || row.Outcome == NotAttempted:
			err = context.Cause(ctx)
		}
	}
	u.attachNotes()
	return &u.Result, err
}

func newUpload(docs []Document, opts Options) *upload {
	opts.Patience = cmp.Or(max(opts.Patience, 0), 15*time.Second)
	u := &upload{Result: Result{Rows: make([]Row, len(docs)), DryRun: opts.DryRun}, items: make([]item, len(docs)), opts: opts}
	for i := range docs {
		u.screen(i, &docs[i])
	}
	for i, v := range judgeRepeats(u.Rows) {
		if u.isOpen(i) {
			u.end(i, v.outcome, v.reason)
		}
	}
	u.byLegalNumber = make(map[string]int, len(docs))
	for i, row := range slices.Backward(u.Rows) {
		if row.Outcome != Skipped && row.Document.Type.Sign() != 0 {
			u.byLegalNumber[row.Document.LegalNumber] = i
		}
	}
	return u
}
