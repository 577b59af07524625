package bulk

import (
	"context"
	"fmt"
	"slices"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

// The outcomes that only [Sync] gives. In a dry run, each says what would be done.
const (
	// Updated is a row whose record was edited.
	Updated = outcome.Updated
	// Paid is a paid row whose record was set to PAID, and perhaps edited too.
	Paid = outcome.Paid
	// Disabled is an annulled row whose record was disabled, with its notes.
	Disabled = outcome.Disabled
)

// A sync may disable so many records, or this percentage of its documents if that is more.
const (
	usualDisables       = 20
	usualDisablePercent = 5
)

// SyncOptions changes a sync. The zero value is ready to use.
type SyncOptions struct {
	Options
	// MaxDisable is the most records that may be disabled, notes included.
	// Left nil it is 20, or 5% of the documents if that is more.
	MaxDisable *int
}

// DisableLimitError says that a sync wrote nothing, because it would have disabled too many records.
type DisableLimitError struct {
	Records, Limit int
}

func (e *DisableLimitError) Error() string {
	return fmt.Sprintf("bulk: the sync would disable %d of the stored records, and the limit is %d", e.Records, e.Limit)
}

// SyncResult has one row for each document, and what else a sync found.
type SyncResult struct {
	Result
	// Changes has all that the plan held for stored records, in the order of the rows.
	Changes []Change
	// NotInFile is nil if no document has an issue date, or the sync stopped before it had a plan.
	NotInFile *NotInFile
}

// Change is one field of one stored record.
type Change struct {
	// Document is that of the row which asks for the change.
	Document *Document
	// ReceivableID and LegalNumber name the record: the row's own, or one of its notes.
	ReceivableID int64
	LegalNumber  string
	// Field is "amount", "issueDate", "dueDate", "description" or "status". Old is empty if it had no value.
	Field, Old, New string
	// Applied says that the record was read back with the new value. It is false in a dry run.
	Applied bool
}

// Sync is an [Upload] that also applies what has changed in the documents that are stored:
//   - an annulled document disables its record and that record's notes;
//   - a paid one sets its record to PAID, with the credit notes that were taken off it;
//   - another due date, issue date or description is edited, and so is the amount
//     of an open record that has no fiscal number and no notes.
//
// An empty field is not compared. Any other difference is a conflict, as is an edit that the
// server refuses or ignores. Sync never undoes PAID, SETTLED or DISABLED, and only
// lists the records that docs lack. Running it again is always safe.
//
// The error is as in Upload, or a [*DisableLimitError], which a dry run gives too.
func Sync(ctx context.Context, c *maxpay.Client, docs []Document, opts SyncOptions) (*SyncResult, error) {
	ctx, s := startSession(ctx, c, &opts.Options)
	defer s.stop(nil)

	p := s.readAndPlanSync(ctx, docs, opts.Options)
	err := context.Cause(ctx)
	if err == nil {
		err = p.checkDisableLimit(opts.disableLimit(len(docs)))
	}

	var owners newOwners
	switch {
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case opts.DryRun:
		owners = p.preview()
	case err != nil:
		p.holdBack()
	default:
		owners = s.applySync(ctx, p, opts.Options)
	}
	finishStopped(p.steps, context.Cause(ctx))
	p.finishRows(context.Cause(ctx))
	if err == nil && slices.ContainsFunc(p.steps, (*step).needsAnotherRun) {
		err = context.Cause(ctx)
	}

	result := &SyncResult{Result: *newResult(p.steps, opts.Options, owners), NotInFile: p.notInFile}
	for i, st := range p.steps {
		result.Rows[i].Reason = joinRemarks(p.remarkOnNotes(st), st.remarkOnCollection(), result.Rows[i].Reason)
	}
	for _, u := range p.updates {
		result.Changes = append(result.Changes, u.changes...)
	}
	return result, err
}

// remarkOnCollection is no conflict: Max Pay may learn of a payment before the source does, and a paid note waits for its parent.
func (st *step) remarkOnCollection() *Reason {
	if st.Outcome == Unchanged && st.Document.Paid && st.record.status.IsOpen() {
		return noteOfOwedParent
	}
	agrees := st.Outcome == Unchanged || st.Outcome == Updated
	if !agrees || st.Document.Paid || !st.record.isCollected() {
		return nil
	}
	return outcome.Fill(collectedRecord, st.record.status, spanishStatus(st.record.status))
}

func (o SyncOptions) disableLimit(documents int) int {
	if o.MaxDisable != nil {
		return max(*o.MaxDisable, 0)
	}
	return max(usualDisables, documents*usualDisablePercent/100)
}

func (p *syncPlan) checkDisableLimit(limit int) error {
	records := 0
	for _, u := range p.updates {
		if u.outcome == Disabled {
			records += len(u.changes)
		}
	}
	if records > limit {
		return &DisableLimitError{Records: records, Limit: limit}
	}
	return nil
}

// holdBack ends every row that the plan would write for.
func (p *syncPlan) holdBack() {
	for _, st := range xslices.Filter(p.steps, (*step).isToSend) {
		st.finish(NotAttempted, overDisableLimit)
	}
	for _, u := range p.updates {
		u.end(NotAttempted, overDisableLimit)
	}
}

// preview ends the rows as applying the plan should.
func (p *syncPlan) preview() newOwners {
	for _, u := range p.updates {
		u.succeed()
	}
	return p.plan.preview()
}

// finishRows gives the rows the verdicts that were kept from them until the
// notes were sent: a due date that cannot be edited is no reason to reject a note.
func (p *syncPlan) finishRows(stop error) {
	for _, u := range p.updates {
		switch {
		case u.step.needsPerson(): // a second copy has turned up
		case u.ended == nil:
			u.step.finish(NotAttempted, outcome.Fill(stoppedEarly, stop))
		default:
			u.step.finish(u.ended.outcome, u.ended.reason)
		}
	}
	for st, reason := range p.conflicts {
		st.finish(Conflict, reason)
	}
	for _, st := range p.steps {
		st.Reason = withSyncFix(st.Reason)
	}
}
