package reconcile

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"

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

// sendAll stops at the first write that fails, and leaves the rest as planned.
func (r *Reconciler) sendAll(ctx context.Context, writes []write) ([]Change, error) {
	var changes []Change
	queue := slices.Clone(writes)
	for len(queue) > 0 {
		w := queue[0]
		queue = queue[1:]
		note, err := r.send(ctx, w)
		switch {
		case err == nil:
			w.Outcome = OutcomeDone
		case isRefusal(err):
			w.Outcome = OutcomeRefused
		default:
			w.Outcome = OutcomeFailed
			changes = append(changes, w.Change)
			return append(changes, plannedChanges(queue)...), fmt.Errorf("%s, document %d: %w", w.Action, w.DocumentID, err)
		}
		changes = append(changes, w.Change)
		if note != nil && isUnpaid(note.Status) {
			queue = append(queue, write{Change: Change{w.AccountID, ActionMarkPaid, note.ID, note.LegalNumber, OutcomePlanned}})
		}
	}
	return changes, nil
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
