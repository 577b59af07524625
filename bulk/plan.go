package bulk

import (
	"context"
	"slices"
	"sync"

	"github.com/maxpaygo/maxpay-go/internal/outcome"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

// plan is what an upload is going to do. It is made from a snapshot, with no request.
type plan struct {
	// steps has one step for each document, in their order.
	steps []*step
	// newAccounts are the buyers that need an account. Those with no client need that too.
	newAccounts []*buyer
	// updates are a sync's writes to stored records.
	updates []*update
	// needsHistory are the accounts whose older receivables may hold a row that is to be sent, or the parent of a note.
	needsHistory []int64
}

// read gives the screened rows their buyers, and returns the receivables that they may be.
func (s *session) read(ctx context.Context, screened []*step, dryRun bool) *snapshot {
	s.progress.begin(Planning, 0)
	s.resolveCodes(ctx, screened)
	buyers := assignBuyers(screened)
	var resolving sync.WaitGroup
	resolving.Go(func() {
		dir := s.readDirectory(ctx, buyers)
		for _, b := range buyers {
			b.resolve(dir)
		}
	})
	snap := s.readSnapshot(ctx, xslices.Filter(screened, (*step).isWanted), len(buyers), resolving.Wait, dryRun)
	resolving.Wait()
	return snap
}

// planWithHistory plans again until the snapshot has all the older receivables that the plan asks for.
// If the job is stopped, the rows stay undecided.
func (s *session) planWithHistory(ctx context.Context, screened []*step, snap *snapshot, makePlan func() plan) plan {
	for ctx.Err() == nil {
		p := makePlan()
		unread := snap.lackingHistory(p.needsHistory)
		if len(unread) == 0 {
			return p
		}
		s.readHistory(ctx, snap, unread)
	}
	return plan{steps: screened}
}

// makePlan decides every row. It changes neither the screened rows nor the snapshot.
func makePlan(screened []*step, snap *snapshot, rule ParentRule) plan {
	// The rows are copied after matching, so that its indexes and the copies are not in memory together.
	matches := matchRecords(xslices.Filter(screened, (*step).isWanted), snap.records)
	p := newPlan(screened)
	wanted := xslices.Filter(p.steps, (*step).isWanted)
	for i, st := range wanted {
		// An upload changes no record, so it only remarks on another date unless the source is known to have series.
		if st.Document.Series != "" {
			matches[i].seriesDoubt = st.seriesDoubt(matches[i].record)
		}
	}
	p.decide(wanted, matches, snap, rule)
	return p
}

func newPlan(screened []*step) plan {
	return plan{steps: xslices.Map(screened, func(st *step) *step { return new(*st) })}
}

// decide plans the wanted rows, each by its match.
func (p *plan) decide(wanted []*step, matches []match, snap *snapshot, rule ParentRule) {
	for i, m := range matches {
		switch st := wanted[i]; {
		case st.closesNothing:
			planPaidNote(st, m)
		case st.findOnly:
			planAnnulled(st, m)
		case m.record != nil:
			planStored(st, m)
		default:
			planMissing(st, snap, rule)
		}
	}

	// A buyer with only notes gets no account: a new one could hold no parent.
	for _, st := range firstDebts(p.steps) {
		if st.buyer.account == nil {
			p.newAccounts = append(p.newAccounts, st.buyer)
		}
	}
	p.judgeBuyerless(snap)
	mayHoldParents := placeNotes(p.steps, snap, rule)
	mayHoldPaidNotes := questionPaidNotes(p.steps, snap)
	p.needsHistory = slices.Concat(mayHoldParents, mayHoldPaidNotes, accountsOf(xslices.Filter(p.steps, (*step).isToSend)))
}

func planPaidNote(st *step, m match) {
	if m.record != nil {
		st.setRecord(m.record)
	}
}

func planAnnulled(st *step, m match) {
	switch {
	case m.record == nil || m.record.disabled():
	case m.conflict() != nil:
		st.finishDisputed(m.record, m.conflict())
	case !m.likeness.Same():
		st.finishDisputed(m.record, outcome.Fill(contestedRecord, m.record.legalNumber))
	default:
		st.finishDisputed(m.record, outcome.Fill(stillStanding, m.record.id))
	}
}

func planStored(st *step, m match) {
	switch {
	case m.conflict() != nil:
		st.finishDisputed(m.record, m.conflict())
	case st.isNote() && st.Document.ParentLegalNumber != "":
		st.setRecord(m.record) // placeNotes compares it, once it has found its parent
	default:
		st.Account = st.buyer.account
		st.finishStored(m.record, Unchanged)
	}
}

func planMissing(st *step, snap *snapshot, rule ParentRule) {
	b := st.buyer
	st.Account = b.account
	switch {
	case lacksParent(st, rule):
		st.finish(Rejected, noParent)
	case b.obstacle != nil:
		st.finish(b.obstacle.outcome, b.obstacle.reason)
	case slices.ContainsFunc(b.taxIDAccounts, snap.isIncomplete):
		st.finish(NotAttempted, unprovenAbsence)
	default:
		st.action = actionCreate
	}
}

// firstDebts returns, for each buyer that has any, the first invoice or debit note to send.
func firstDebts(steps []*step) []*step {
	var first []*step
	seen := map[*buyer]bool{}
	for _, st := range steps {
		if st.isToSend() && !st.isNote() && !seen[st.buyer] {
			seen[st.buyer] = true
			first = append(first, st)
		}
	}
	return first
}

// preview ends the rows as applying the plan should, and counts the clients and accounts that it would create.
func (p plan) preview() newOwners {
	for _, st := range xslices.Filter(p.steps, (*step).isToSend) {
		st.finish(Created, nil)
	}
	withoutClient := xslices.Filter(p.newAccounts, (*buyer).lacksClient)
	return newOwners{clients: len(withoutClient), accounts: len(p.newAccounts)}
}
