package bulk

import (
	"maps"
	"slices"

	maxpay "github.com/maxpaygo/maxpay-go"
)

// noteArrival keeps a listed receivable that has no row's number, since it may be a row under another name.
func (s *sender) noteArrival(r *maxpay.Receivable) {
	if s.planned.ids[r.ID] {
		return
	}
	arrival := newRecord(r)
	s.arrivals[r.ID] = arrival
	if arrival.identity().IsUnnamed() {
		s.nameless[r.AccountID] = true
	}
}

// finishArrived ends the rows that are still to be sent, though someone has stored them since the plan.
func (s *sender) finishArrived(rows []*step) {
	if len(s.arrivals) == 0 {
		return
	}
	for i, m := range matchRecords(rows, slices.Collect(maps.Values(s.arrivals))) {
		st := rows[i]
		switch {
		case m.record == nil || st.isDone():
			continue
		case m.conflict() != nil:
			st.finishDisputed(m.record, m.conflict())
		case st.Outcome == Unknown: // its batch may still store a second copy
			st.finish(Unknown, unchecked)
		default:
			st.finishStored(m.record, Unchanged)
		}
		if m.likeness.Same() {
			delete(s.arrivals, m.record.id)
		}
		s.progress.advance(1)
	}
}

// findNameless returns the accounts that have a record with no name, unless the server is seen to keep external ids.
func findNameless(records []*record) map[int64]bool {
	accounts := map[int64]bool{}
	for _, r := range records {
		if r.externalID != "" {
			return map[int64]bool{}
		}
		if r.legalNumber == "" {
			accounts[r.accountID] = true
		}
	}
	return accounts
}

// needsJournal reports whether a row may be a record with no name, whatever its values. Only the
// journal or the row's own idempotency key can tell, and a batch uses neither.
func (s *sender) needsJournal(st *step) bool {
	hasNameless := func(a *maxpay.Account) bool { return s.nameless[a.ID] }
	return st.Document.ExternalID != "" && slices.ContainsFunc(st.buyer.taxIDAccounts, hasNameless)
}
