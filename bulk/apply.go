package bulk

import (
	"context"
	"slices"

	"github.com/maxpaygo/maxpay-go/internal/outcome"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

// apply carries out a plan, and gives each step its outcome. If the job is stopped, some steps are left to do.
func (s *session) apply(ctx context.Context, p plan, snap *snapshot, opts Options) newOwners {
	toSend := xslices.Filter(p.steps, (*step).isToSend)
	if len(toSend) == 0 {
		return newOwners{}
	}
	s.stopOnError(s.checkScopes(ctx, p))
	if ctx.Err() != nil {
		return newOwners{}
	}
	created := s.createAccounts(ctx, p.newAccounts)
	s.prepareAccounts(ctx, toSend, opts)

	toSend = xslices.Filter(toSend, (*step).isToSend)
	if len(toSend) > 0 && ctx.Err() == nil {
		s.progress.begin(Sending, len(toSend))
		out := newSender(s, snap, opts.Patience)
		out.send(ctx, xslices.Filter(toSend, func(st *step) bool { return !st.isNote() }))
		if ctx.Err() == nil {
			// The parents have their ids by now, and the server may have refused some.
			placeNotes(p.steps, snap, opts.CreditNoteParent)
			out.send(ctx, xslices.Filter(toSend, (*step).isNote))
		}
	}
	s.reportDuplicates(ctx, p.steps, snap)
	return created
}

// checkScopes keeps an upload from creating clients for documents that it may not send.
func (s *session) checkScopes(ctx context.Context, p plan) error {
	written := []string{"receivables"}
	if len(p.newAccounts) > 0 {
		written = append(written, "receivable-accounts")
	}
	if slices.ContainsFunc(p.newAccounts, (*buyer).lacksClient) {
		written = append(written, "clients")
	}
	return s.checkWriteScopes(ctx, written)
}

// prepareAccounts waits for the CVUs of the accounts that get debts, and ends the rows whose account is not ready.
func (s *session) prepareAccounts(ctx context.Context, toSend []*step, opts Options) {
	first := firstDebts(toSend)
	buyers := xslices.Map(first, func(st *step) *buyer { return st.buyer })
	s.awaitCVUs(ctx, buyers, 2*opts.Patience)
	for _, st := range toSend {
		st.Account = st.buyer.account
	}

	waiting := xslices.Filter(first, func(st *step) bool { return st.buyer.awaitsCVU() })
	inParallel(ctx, waiting, func(st *step) { s.tryWithoutCVU(ctx, st) })
	for _, st := range toSend {
		if obstacle := st.buyer.obstacle; obstacle != nil && !st.isDone() {
			st.finish(obstacle.outcome, obstacle.reason)
		}
	}
}

// tryWithoutCVU sends one row to an account with no CVU yet. Some servers
// accept it; on the others, the account's rows wait for the next run.
func (s *session) tryWithoutCVU(ctx context.Context, st *step) {
	r, err := createOnce(ctx, s, s.client.Receivables.Create, st.params(), randomKey())
	s.noteWrite(err)
	if err == nil {
		st.finishCreated(newRecord(r))
		return
	}
	if isTaken(err) {
		return
	}
	st.buyer.block(NotAttempted, outcome.Fill(stillProvisioning, st.Account.ID))
	v := s.judgeFailure(ctx, err)
	if v.outcome == Unknown {
		st.finish(v.outcome, v.reason)
	}
}

// reportDuplicates looks again after sending, since another writer may have stored a document meanwhile under another spelling.
func (s *session) reportDuplicates(ctx context.Context, steps []*step, snap *snapshot) {
	created := xslices.Filter(steps, func(st *step) bool { return st.Outcome == Created })
	if len(created) == 0 || ctx.Err() != nil {
		return
	}
	arrivals, incomplete := s.readArrivals(ctx, snap, accountsOf(created), len(created))
	for _, st := range created {
		if ctx.Err() != nil || slices.Contains(incomplete, st.Account.ID) {
			st.finish(Unknown, unchecked)
		}
	}
	if len(arrivals) == 0 {
		return
	}
	stored := xslices.Filter(steps, (*step).isStored)
	for i, m := range matchRecords(stored, slices.Concat(snap.records, arrivals)) {
		if len(m.duplicates) > 0 {
			stored[i].finishDisputed(m.record, m.conflict())
		}
	}
	nameless := xslices.Filter(arrivals, func(r *record) bool { return r.identity().IsUnnamed() })
	for i, m := range matchRecords(created, nameless) {
		if m.record != nil {
			created[i].finishDisputed(m.record, m.conflict())
		}
	}
}
