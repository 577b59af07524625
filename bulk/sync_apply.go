package bulk

import (
	"context"
	"errors"
	"net/http"
	"slices"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

// updateWorkers is few, since a sync has few updates as a rule, and each worker beyond the rate limit costs a 429.
const updateWorkers = 12

// update is what a sync writes to the record of one row.
type update struct {
	step   *step
	record *record
	// outcome is Updated, Paid or Disabled: what is to be done, and how the row ends if it is.
	outcome Outcome
	// edit is empty if no field changes.
	edit maxpay.ReceivableEdit
	// notes are disabled or paid with the record. newNotes are paid with it too, once they are stored.
	notes    []*record
	newNotes []*step
	// after are the updates of other rows that must succeed first. They disable the record's other notes, or pay its parent.
	after   []*update
	changes []Change
	// ended is nil until the update has been tried or given up.
	ended *verdict
}

func (u *update) addChange(r *record, field, oldValue, newValue string) {
	u.changes = append(u.changes, Change{
		Document: u.step.Document, ReceivableID: r.id, LegalNumber: r.legalNumber, Field: field, Old: oldValue, New: newValue,
	})
}

func (u *update) end(ended Outcome, reason *Reason) { u.ended = &verdict{ended, reason} }
func (u *update) succeed()                          { u.end(u.outcome, nil) }
func (u *update) succeeded() bool                   { return u.ended != nil && u.ended.outcome == u.outcome }

// isAnswered reports whether the server has taken or refused each of the update's writes so far.
func (u *update) isAnswered() bool { return u.succeeded() || u.ended.outcome == Conflict }

func (u *update) markApplied(isApplied func(Change) bool) {
	for i, c := range u.changes {
		u.changes[i].Applied = c.Applied || isApplied(c)
	}
}

// applySync carries out a plan. Edits come before the creates, so that no note is stored under a record
// whose amount has still to change. Payments come after them, so that new notes are paid with their parent.
func (s *session) applySync(ctx context.Context, p *syncPlan, opts Options) newOwners {
	if len(p.updates) > 0 {
		s.stopOnError(s.checkScopes(ctx, p.plan))
	}
	s.applyUpdates(ctx, xslices.Filter(p.updates, func(u *update) bool { return u.outcome != Paid }))
	s.checkLateNotes(ctx, p)
	p.holdNotesOfUneditedAmounts()
	owners := s.apply(ctx, p.plan, p.projected, opts)
	s.applyUpdates(ctx, xslices.Filter(p.updates, func(u *update) bool { return u.outcome == Paid }))
	return owners
}

func (s *session) applyUpdates(ctx context.Context, updates []*update) {
	if len(updates) == 0 {
		return
	}
	s.progress.begin(Changing, len(updates))
	independent := xslices.Filter(updates, func(u *update) bool { return len(u.after) == 0 })
	dependent := xslices.Filter(updates, func(u *update) bool { return len(u.after) > 0 })
	for _, round := range [][]*update{independent, dependent} {
		inParallelUpTo(ctx, updateWorkers, round, func(u *update) {
			s.applyUpdate(ctx, u)
			s.progress.advance(1)
		})
	}
}

func (s *session) applyUpdate(ctx context.Context, u *update) {
	waiting := standingNote
	if u.outcome == Paid {
		waiting = unpaidParent
	}
	for _, earlier := range u.after {
		switch {
		case earlier.succeeded():
			continue
		case earlier.ended != nil && earlier.ended.outcome == Conflict:
			u.end(Conflict, outcome.Fill(waiting, earlier.step.line))
		default:
			u.end(NotAttempted, outcome.Fill(waiting, earlier.step.line))
		}
		return
	}

	u.succeed()
	if u.edit != (maxpay.ReceivableEdit{}) {
		s.editRecord(ctx, u)
	}
	// A server that takes no edits, or changes no note's status, must still learn of a payment.
	if u.outcome == Paid && u.isAnswered() {
		s.payNotes(ctx, u)
	}
	if u.outcome == Paid && u.isAnswered() {
		s.markPaid(ctx, u, u.record)
	}
	if u.outcome == Disabled {
		s.disable(ctx, u)
	}
}

func (s *session) editRecord(ctx context.Context, u *update) {
	_, err := write(ctx, s, func(ctx context.Context) (*maxpay.Receivable, error) {
		return s.client.Receivables.Edit(ctx, u.record.id, u.edit)
	})
	partial, isPartial := errors.AsType[*maxpay.UpdateError](err)
	u.markApplied(func(c Change) bool {
		isField := func(d maxpay.Difference) bool { return d.Field == c.Field }
		return c.Field != "status" && (err == nil || isPartial && !slices.ContainsFunc(partial.NotApplied, isField))
	})
	s.judgeUpdate(ctx, u, u.record, err)
}

// markPaid is for the update's record, or one of its notes.
func (s *session) markPaid(ctx context.Context, u *update, r *record) {
	_, err := write(ctx, s, func(ctx context.Context) (*maxpay.Receivable, error) {
		return s.client.Receivables.MarkPaid(ctx, r.id)
	})
	u.markApplied(func(c Change) bool { return c.ReceivableID == r.id && c.Field == "status" && err == nil })
	s.judgeUpdate(ctx, u, r, err)
}

func (s *session) disable(ctx context.Context, u *update) {
	noteIDs := xslices.Map(u.notes, func(note *record) int64 { return note.id })
	_, err := write(ctx, s, func(ctx context.Context) (*struct{}, error) {
		disabled, err := s.client.Receivables.AnnulListed(ctx, u.record.id, noteIDs)
		u.markApplied(func(c Change) bool { return err == nil || slices.Contains(disabled, c.ReceivableID) })
		return nil, err
	})
	s.judgeUpdate(ctx, u, u.record, err)
}

// judgeUpdate ends u if its write to r failed.
func (s *session) judgeUpdate(ctx context.Context, u *update, r *record, err error) {
	closed, isClosed := errors.AsType[*maxpay.ReceivableClosedError](err)
	ignored, isIgnored := errors.AsType[*maxpay.UpdateError](err)
	var unanswered error
	switch {
	case err == nil:
	case errors.Is(err, maxpay.ErrOutcomeUnknown):
		unanswered = err
		u.end(Unknown, outcome.Fill(changeUnconfirmed, err))
	case isClosed:
		u.end(Conflict, closedReason(closed.Stored.ID, closed.Stored.Status))
	case isIgnored:
		u.end(Conflict, ignoredReason(r.id, ignored))
	// A server that has no such method may say so with no error code.
	case isRefusal(err) && !isDenied(err), hasStatus(err, http.StatusMethodNotAllowed):
		u.end(Conflict, refusedReason(u, r, err))
	default:
		unanswered = err
		u.ended = new(s.judgeFailure(ctx, err))
	}
	if isDenied(err) {
		s.stop(err)
	}
	s.noteWrite(unanswered)
}

// checkLateNotes looks for notes that someone has put under a record between the plan and its disabling.
func (s *session) checkLateNotes(ctx context.Context, p *syncPlan) {
	parents := xslices.Filter(p.updates, func(u *update) bool { return u.outcome == Disabled && u.succeeded() && !u.step.isNote() })
	if len(parents) == 0 {
		return
	}
	accountIDs := xslices.Map(parents, func(u *update) int64 { return u.record.accountID })
	arrivals, incomplete := s.readArrivals(ctx, p.stored, accountIDs, 0)
	lateNotes := notesByParent(arrivals)
	for _, u := range parents {
		if len(lateNotes[u.record.id]) > 0 || ctx.Err() != nil || slices.Contains(incomplete, u.record.accountID) {
			u.end(Unknown, notesUnchecked)
		}
	}
}

// holdNotesOfUneditedAmounts keeps new notes from a record whose amount did not change, since with a note it never could.
func (p *syncPlan) holdNotesOfUneditedAmounts() {
	unedited := map[*step]*update{}
	for _, u := range p.updates {
		if !u.edit.Amount.IsZero() && !u.succeeded() {
			unedited[u.step] = u
		}
	}
	for _, note := range p.steps {
		if !note.isToSend() || note.parent == nil {
			continue
		}
		switch u := unedited[note.parent.step]; {
		case u == nil:
		case u.ended != nil && u.ended.outcome == Conflict:
			note.finish(Rejected, outcome.Fill(rejectedParent, note.parent.legalNumber, u.step.line))
		default:
			note.finish(NotAttempted, outcome.Fill(pendingParent, note.parent.legalNumber))
		}
	}
}
