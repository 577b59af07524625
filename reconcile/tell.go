package reconcile

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"

	"golang.org/x/sync/errgroup"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
	"github.com/maxpaygo/maxpay-go/journal/sqljournal"
)

// tell sends the writes of a ledger whose entries are stored. It ends in
// [sqljournal.ErrBooksChanged] if another run has added entries meanwhile, since what it sent may be out of date.
//
// A PAID that arrives after its entry was taken back must not pass for someone
// else's. So a run notes that it is sending before it checks the books, and no
// document counts as reopened while another run's note is there.
func (r *Reconciler) tell(ctx context.Context, l *ledger, writes []write) ([]Change, error) {
	if len(writes) == 0 {
		return nil, nil
	}
	sending := l.newFact(factSending, rand.Int64())
	sending.Noted = r.client.Now()
	if err := r.books.UpdateFacts(ctx, []sqljournal.Fact{sending}, nil); err != nil {
		return plannedChanges(writes), err
	}
	finished := []sqljournal.Fact{sending}
	othersSending, err := r.checkBeforeSending(ctx, l)
	if err != nil {
		return nil, errors.Join(err, r.books.UpdateFacts(ctx, nil, finished))
	}

	limited, cancel := context.WithTimeout(ctx, sendingLimit)
	defer cancel()
	changes, sendErr := r.sendAll(limited, writes)
	if sendErr != nil {
		finished = nil
	}
	var facts []sqljournal.Fact
	for _, change := range changes {
		switch {
		case change.Outcome == OutcomeRefused:
			facts = append(facts, l.newFact(factRefused(change.Action), change.DocumentID))
		case change.Outcome == OutcomeDone && change.Action == ActionReopen && !othersSending:
			facts = append(facts, l.newFact(factReopened, change.DocumentID))
		}
	}
	if err := errors.Join(sendErr, r.books.UpdateFacts(ctx, facts, finished)); err != nil {
		return changes, err
	}
	return changes, r.checkUnchanged(ctx, l)
}

func (r *Reconciler) checkBeforeSending(ctx context.Context, l *ledger) (othersSending bool, err error) {
	if err := r.checkUnchanged(ctx, l); err != nil {
		return false, err
	}
	facts, err := r.books.AccountFacts(ctx, l.account.ID)
	live, _ := newFactSet(facts).senders(r.client.Now())
	return len(live) > 1, err
}

func (r *Reconciler) checkUnchanged(ctx context.Context, l *ledger) error {
	count, err := r.books.EntryCount(ctx, l.account.ID)
	if err == nil && count != l.lastNumber() {
		return sqljournal.ErrBooksChanged
	}
	return err
}

// An account gets one more sender for every so many statuses, since a run already works on several accounts at once.
const statusesPerSender = 20

// sendAll creates and disables the notes in turn, and then sets the statuses.
// It stops at the first write that fails, and leaves the rest as planned.
func (r *Reconciler) sendAll(ctx context.Context, writes []write) ([]Change, error) {
	var notes, statuses []*write
	for _, w := range writes {
		if w.Action == ActionCreateNote || w.Action == ActionDisableNote {
			notes = append(notes, &w)
		} else {
			statuses = append(statuses, &w)
		}
	}

	err := r.sendEach(ctx, notes, 1)
	for _, w := range notes {
		if note := w.created; note != nil && isUnpaid(note.Status) {
			statuses = append(statuses, &write{Change: Change{w.AccountID, ActionMarkPaid, note.ID, note.LegalNumber, OutcomePlanned}})
		}
	}
	if err == nil {
		senders := min(1+len(statuses)/statusesPerSender, accountsAtOnce)
		err = r.sendEach(ctx, statuses, senders)
	}

	var changes []Change
	for _, w := range slices.Concat(notes, statuses) {
		changes = append(changes, w.Change)
	}
	return changes, err
}

// sendEach gives the writes their outcomes. It starts none after one has failed, and returns that one's error.
func (r *Reconciler) sendEach(ctx context.Context, writes []*write, senders int) error {
	// A failure leaves ctx alone, so that the writes in flight get their answers.
	group, untilFailure := errgroup.WithContext(context.WithoutCancel(ctx))
	group.SetLimit(senders)
	for _, w := range writes {
		group.Go(func() (err error) {
			if untilFailure.Err() != nil {
				return nil
			}
			w.created, err = r.send(ctx, *w)
			switch {
			case err == nil:
				w.Outcome = OutcomeDone
			case isRefusal(err):
				w.Outcome = OutcomeRefused
			default:
				w.Outcome = OutcomeFailed
				return fmt.Errorf("%s, document %d: %w", w.Action, w.DocumentID, err)
			}
			return nil
		})
	}
	return group.Wait()
}

// send returns the note, for a write that creates one.
func (r *Reconciler) send(ctx context.Context, w write) (note *maxpay.Receivable, err error) {
	receivables := r.client.Receivables
	switch w.Action {
	case ActionCreateNote:
		note, _, err = receivables.Ensure(ctx, w.note)
	case ActionDisableNote:
		err = receivables.Disable(ctx, w.DocumentID)
	case ActionMarkPaid:
		_, err = receivables.SetStatus(ctx, w.DocumentID, maxpay.ReceivablePaid)
	case ActionReopen:
		_, err = receivables.SetStatus(ctx, w.DocumentID, maxpay.ReceivablePending)
	}
	return note, err
}

// isRefusal reports whether asking again would get the same answer. A missing scope is not one: it can be granted.
func isRefusal(err error) bool {
	if errors.Is(err, maxpay.ErrOutcomeUnknown) {
		return false
	}
	if _, differs := errors.AsType[*maxpay.MismatchError](err); differs {
		return true
	}
	reply, ok := errors.AsType[*maxpay.APIError](err)
	if !ok || reply.Code == "" { // with no code, it may be a proxy's
		return false
	}
	return slices.Contains([]int{http.StatusBadRequest, http.StatusConflict, http.StatusUnprocessableEntity}, reply.StatusCode)
}

func plannedChanges(writes []write) []Change {
	return xslices.Map(writes, func(w write) Change { return w.Change })
}
