package bulk

import (
	"slices"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

// planClosedRow plans a row that is annulled or paid. One that is not stored stays skipped.
func (p *syncPlanner) planClosedRow(st *step, m match) {
	doubt := st.Document.reasonNotToClose()
	switch {
	case m.record == nil:
		p.planNotFound(st)
	case doubt != nil && m.record.status.IsOpen():
		st.setRecord(m.record)
		st.finish(Rejected, doubt)
	case doubt != nil: // its record is closed already, and is not edited either
		st.setRecord(m.record)
	case m.seriesDoubt != nil && st.Document.Paid && m.record.isCollected(): // whichever document it is, nothing is owed
	case !m.isCertain():
		planAnnulled(st, m)
	case m.record.disabled() && st.Document.Annulled && len(p.notes[m.record.id]) == 0:
		st.setRecord(m.record)
		p.annulledRows[m.record.id] = st
		p.needNotes(m.record)
	case st.Document.Annulled:
		p.planDisable(st, m.record)
	default:
		p.planPaid(st, m.record)
	}
}

// reasonNotToClose says why an annulled or paid row cannot be trusted, or is nil.
func (d *Document) reasonNotToClose() *Reason {
	if d.Reject == nil && d.Type.Sign() > 0 && d.Amount.Sign() < 0 { // it may be the credit note with that number
		return outcome.Fill(negativeDebt, d.Amount)
	}
	return d.Reject
}

func (p *syncPlanner) planNotFound(st *step) {
	b := st.buyer
	// With another issue date in the file, the record may be older than all that was read.
	p.history = append(p.history, accountsOf([]*step{st})...)
	switch {
	case b.obstacle != nil && b.obstacle.outcome == NotAttempted:
		st.finish(NotAttempted, b.obstacle.reason)
	case slices.ContainsFunc(b.taxIDAccounts, p.stored.isIncomplete):
		st.finish(NotAttempted, unprovenAbsence)
	}
}

// needNotes asks for all of r's notes, and reports whether they can be read. They are on its account, and no older than it.
func (p *syncPlanner) needNotes(r *record) (readable bool) {
	if r.typ.Sign() < 0 {
		return true
	}
	if r.created.Before(p.stored.recent.FromDate) {
		p.history = append(p.history, r.accountID)
	}
	return !p.stored.incomplete[r.accountID]
}

// standingNotes returns r's notes that no update disables, and the updates that disable the others.
func (p *syncPlanner) standingNotes(r *record) (standing []*record, disabling []*update) {
	for _, note := range p.notes[r.id] {
		if u := p.disabledBy[note]; u != nil {
			disabling = append(disabling, u)
		} else {
			standing = append(standing, note)
		}
	}
	return standing, disabling
}

func (p *syncPlanner) planDisable(st *step, r *record) {
	st.setRecord(r)
	differences := st.differencesFrom(r)
	differences = withoutField(differences, "status")
	// A document may be altered before it is annulled, but where the number has no letter the amount is part of the evidence.
	if !st.mayBeOtherSeries(r) {
		differences = withoutField(differences, "amount")
	}
	notes, disabling := p.standingNotes(r)
	toDisable := xslices.Filter(append(slices.Clone(notes), r), func(r *record) bool { return !r.disabled() })
	closed := xslices.Filter(toDisable, func(r *record) bool { return !r.status.IsOpen() })
	notesAreReadable := p.needNotes(r)

	switch {
	case len(differences) > 0:
		st.finish(Conflict, conflictReason(r.id, differences))
	case st.lacksEvidence(r):
		st.finish(Conflict, outcome.Fill(contestedRecord, r.legalNumber))
	case len(closed) > 0:
		st.finish(Conflict, closedReason(closed[0].id, closed[0].status))
	case !notesAreReadable:
		st.finish(NotAttempted, unprovenNotes)
	case len(toDisable) > 0:
		u := &update{step: st, record: r, outcome: Disabled, notes: notes, after: disabling}
		for _, target := range toDisable {
			u.addChange(target, "status", string(target.status), string(maxpay.ReceivableDisabled))
			p.projectStatus(target, maxpay.ReceivableDisabled)
			p.disabledBy[target] = u
		}
		p.updates = append(p.updates, u)
		p.annulledRows[r.id] = st
	}
}

func (p *syncPlanner) planPaid(st *step, r *record) {
	st.setRecord(r)
	// PAID is never undone, so another amount is left to a person.
	differences := append(st.differencesFrom(p.project(r)), foreignAmountDifference(st.Document, r)...)
	switch {
	case len(differences) > 0:
		st.finish(Conflict, conflictReason(r.id, differences))
	case st.lacksEvidence(r):
		st.finish(Conflict, outcome.Fill(contestedRecord, r.legalNumber))
	case r.isCollected():
		st.finish(Unchanged, nil)
		p.planEdit(st, r)
	case !r.status.IsOpen():
		st.finish(Conflict, closedReason(r.id, r.status))
	case p.reducesOpenDebt(r):
		st.finish(Unchanged, nil)
	default:
		notesAreReadable := p.needNotes(r)
		if !notesAreReadable {
			st.finish(NotAttempted, unprovenNotes)
			return
		}
		u := p.newEdit(st, r, editFor(st.Document, r, false))
		u.outcome = Paid
		if parent := p.paidBy[r.parentID]; parent != nil && st.isNote() {
			u.after = []*update{parent}
		}
		p.paidBy[r.id] = u
		u.addChange(r, "status", string(r.status), string(maxpay.ReceivablePaid))
		p.projectStatus(r, maxpay.ReceivablePaid)
		p.updates = append(p.updates, u)
	}
}

// reducesOpenDebt reports whether r is a note whose parent will still be owed, or may be. An ERP shows a
// note as paid once it is applied, but in Max Pay a note that is PAID is no longer taken off the debt.
func (p *syncPlanner) reducesOpenDebt(r *record) bool {
	if r.typ.Sign() >= 0 || r.parentID == 0 {
		return false
	}
	parent := p.byID[r.parentID]
	if parent == nil {
		p.history = append(p.history, r.accountID)
		return true
	}
	return p.project(parent).status.IsOpen()
}

// planEdit edits r, unless it differs from its row in something that cannot be edited.
func (p *syncPlanner) planEdit(st *step, r *record) {
	differences := st.differencesFrom(p.project(r))
	if len(withoutField(differences, "amount")) > 0 {
		return
	}
	withAmount := len(differences) > 0
	var disabling []*update
	if withAmount {
		if st.Document.isFiscal() || r.isFiscal() || st.mayBeOtherSeries(r) || !r.status.IsOpen() {
			return
		}
		var notes []*record
		notes, disabling = p.standingNotes(r)
		notesAreReadable := p.needNotes(r)
		if len(notes) > 0 || !notesAreReadable {
			return
		}
	}

	edit := editFor(st.Document, r, withAmount)
	switch {
	case edit == maxpay.ReceivableEdit{}:
	case !r.status.IsOpen() && r.status != maxpay.ReceivablePaid:
		p.conflicts[st] = notEditedReason(r, edit)
	default:
		u := p.newEdit(st, r, edit)
		u.after = disabling
		p.updates = append(p.updates, u)
	}
}

func (p *syncPlanner) newEdit(st *step, r *record, edit maxpay.ReceivableEdit) *update {
	u := &update{step: st, record: r, outcome: Updated, edit: edit}
	for _, d := range r.editedFields(edit) {
		u.addChange(r, d.Field, d.Stored, d.Wanted)
	}
	p.after[r] = r.edited(edit)
	return u
}
