package bulk

import (
	"slices"

	"github.com/maxpaygo/maxpay-go/internal/outcome"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

// placeNotes gives a parent to each note that is not done, or ends its row.
// It returns the accounts on which an older receivable could change the choice.
func placeNotes(steps []*step, snap *snapshot, rule ParentRule) (needsHistory []int64) {
	notes := xslices.Filter(steps, func(st *step) bool { return st.isNote() && !st.isDone() })
	placedBefore := xslices.Filter(steps, func(st *step) bool { return st.followsRule(rule) && st.Outcome == Unchanged })
	if len(notes)+len(placedBefore) == 0 {
		return nil
	}
	sets := gatherParents(slices.Concat(notes, placedBefore), steps, snap.records)
	for _, note := range placedBefore { // the report names its invoice
		note.parent = sets[accountKeyOf(note)].byID[note.record.parentID]
		if note.parent == nil {
			needsHistory = append(needsHistory, note.record.accountID)
		}
	}
	rejected := map[string]*step{}
	for _, st := range slices.Backward(steps) {
		if st.Outcome == Rejected && st.Document.Type.Sign() != 0 {
			rejected[st.Document.LegalNumber] = st
		}
	}

	var unnamed []*step
	for _, note := range notes {
		certain := false
		switch {
		case note.Account != nil && snap.isIncomplete(note.Account): // its parent may be the row that is missing
			note.finish(NotAttempted, unprovenAbsence)
			continue
		case note.followsRule(rule):
			note.parent = nil
			unnamed = append(unnamed, note)
		default:
			certain = placeByName(note, sets[accountKeyOf(note)], rejected)
		}
		if note.Account != nil && !certain {
			needsHistory = append(needsHistory, note.Account.ID)
		}
	}
	// A rule chooses among what the notes that name their parent leave.
	for key, ofAccount := range xslices.GroupBy(unnamed, accountKeyOf) {
		sets[key].placeByRule(ofAccount, rule)
	}
	return needsHistory
}

// placeByName reports whether no record outside the set could be a better parent. rejected has the rejected rows by legal number.
func placeByName(note *step, set *parentSet, rejected map[string]*step) (certain bool) {
	choice := set.choose(note.Document)
	if row := rejected[note.Document.ParentLegalNumber]; choice.notFound && row != nil {
		choice.obstacle = outcome.Fill(rejectedParent, row.Document.LegalNumber, row.line)
	}
	// A stored note has a stored parent, so one that was not read may be older.
	parentMayBeOlder := note.record != nil && choice.parent != nil && choice.parent.record == nil
	placeNote(note, choice)
	return choice.certain && !parentMayBeOlder
}

func placeNote(note *step, choice parentChoice) {
	p := choice.parent
	note.parent = p
	switch {
	case note.record != nil:
		note.finishStored(note.record, Unchanged)
	case p == nil:
		note.finish(Rejected, choice.obstacle)
	case p.needsPerson():
		note.finish(Rejected, outcome.Fill(rejectedParent, p.legalNumber, p.step.line))
	case p.isClosed():
		note.finish(Rejected, outcome.Fill(closedParent, p.legalNumber))
	case p.record == nil && !p.step.isToSend():
		note.finish(NotAttempted, outcome.Fill(pendingParent, p.legalNumber))
	default:
		p.balance -= note.cents()
	}
}

// accountKey names an account by its id or, while it is still to be created, by its buyer.
type accountKey struct {
	id    int64
	buyer *buyer
}

func accountKeyOf(st *step) accountKey {
	switch {
	case st.Account != nil:
		return accountKey{id: st.Account.ID}
	case st.buyer != nil && st.buyer.account != nil:
		return accountKey{id: st.buyer.account.ID}
	}
	return accountKey{buyer: st.buyer}
}

// gatherParents returns the rows and records that may be parents, for each account that has a note.
func gatherParents(notes, steps []*step, records []*record) map[accountKey]*parentSet {
	sets := map[accountKey]*parentSet{}
	for _, note := range notes {
		if key := accountKeyOf(note); sets[key] == nil {
			sets[key] = newParentSet()
		}
	}
	for _, st := range steps {
		if set := sets[accountKeyOf(st)]; set != nil && st.Document.Type.Sign() > 0 {
			set.addRow(st)
		}
	}
	for _, r := range records {
		if set := sets[accountKey{id: r.accountID}]; set != nil {
			set.addRecord(r)
		}
	}
	for _, r := range records {
		if set := sets[accountKey{id: r.accountID}]; set != nil {
			set.deduct(r)
		}
	}
	return sets
}
