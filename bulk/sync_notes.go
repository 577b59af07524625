package bulk

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
	"github.com/maxpaygo/maxpay-go/internal/samedoc"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

// Max Pay takes an open note off the account's debt whatever its parent's status, so the
// notes of a paid invoice would show as credit. They are paid with it, and only at that moment:
// one that is open under an invoice which is PAID already came later, or was left unused on purpose.

// noteRows finds the rows that speak of a stored note, those that were not looked for included.
type noteRows struct {
	steps    []*step
	byRecord map[int64]*step
	// unmatched has the positions of the rows with no record.
	unmatched samedoc.Index
}

func newNoteRows(steps []*step) *noteRows {
	rows := &noteRows{steps: steps, byRecord: map[int64]*step{}}
	for i, st := range steps {
		switch {
		case st.record != nil:
			rows.byRecord[st.record.id] = st
		case st.isDone() && st.Document.Type.Sign() <= 0:
			rows.unmatched.Add(st.Document.identity(nil), i)
		}
	}
	return rows
}

func (rows *noteRows) of(note *record) []*step {
	candidates := xslices.Map(rows.unmatched.Search(note.identity()), func(position int) *step { return rows.steps[position] })
	found := xslices.Filter(candidates, func(st *step) bool { return st.isStoredAs(note) })
	if st := rows.byRecord[note.id]; st != nil {
		found = append(found, st)
	}
	return found
}

// planNotesOfPaid adds to each payment the notes that go with it. It is called once the new notes have their parents.
func (p *syncPlanner) planNotesOfPaid() {
	rows := newNoteRows(p.steps)
	newNotes := newNotesByParent(p.steps)
	for id, u := range p.paidBy {
		if p.notesExceed(u.record, newNotes[id]) {
			continue
		}
		u.newNotes = xslices.Filter(newNotes[id], func(st *step) bool { return !p.keepsNoteOpen(st) })
		for _, st := range u.newNotes {
			p.paidWith[st] = u
		}
		for _, note := range p.notes[id] {
			if note.typ.Sign() == 0 || !p.project(note).status.IsOpen() || slices.ContainsFunc(rows.of(note), p.keepsNoteOpen) {
				continue
			}
			u.notes = append(u.notes, note)
			u.addChange(note, "status", string(note.status), string(maxpay.ReceivablePaid))
			p.projectStatus(note, maxpay.ReceivablePaid)
			if st := rows.byRecord[note.id]; st != nil {
				p.paidWith[st] = u
			}
		}
	}
}

// newNotesByParent returns the notes that are to be sent, by the id of their stored parent.
func newNotesByParent(steps []*step) map[int64][]*step {
	notes := xslices.Filter(steps, func(st *step) bool { return st.isToSend() && st.parent != nil && st.parent.record != nil })
	return xslices.GroupBy(notes, func(st *step) int64 { return st.parent.record.id })
}

// notesExceed reports whether r's notes add up to more than r, so that a part of them is real credit.
func (p *syncPlanner) notesExceed(r *record, newNotes []*step) bool {
	left := r.amount.Cents()
	for _, note := range p.notes[r.id] {
		if after := p.project(note); !after.disabled() {
			left -= after.amount.Cents()
		}
		if left < 0 {
			return true
		}
	}
	for _, st := range newNotes {
		left -= st.cents()
		if left < 0 {
			return true
		}
	}
	return false
}

// keepsNoteOpen reports whether a note's row leaves it in doubt that the note was taken off its parent.
func (p *syncPlan) keepsNoteOpen(st *step) bool {
	d := st.Document
	switch {
	case d.Outstanding || d.Annulled || st.needsPerson() || p.conflicts[st] != nil:
		return true
	case d.ParentLegalNumber == "": // a rule chose its parent
		return true
	case st.Outcome == Skipped:
		return st.Reason.Code != beforeSince.Code && st.Reason.Code != repeatedRow.Code
	}
	return false
}

// listOpenNotes finds, for each paid or annulled row, the credit and debit notes that the plan leaves open under it.
func (p *syncPlan) listOpenNotes() {
	names := map[int64][]string{}
	for _, r := range p.projected.records {
		if r.parentID != 0 && r.status.IsOpen() {
			names[r.parentID] = append(names[r.parentID], cmp.Or(r.legalNumber, "id "+strconv.FormatInt(r.id, 10)))
		}
	}
	for parentID, notes := range newNotesByParent(p.steps) {
		for _, st := range xslices.Filter(notes, func(st *step) bool { return p.paidWith[st] == nil }) {
			names[parentID] = append(names[parentID], st.Document.LegalNumber)
		}
	}
	for _, st := range p.steps {
		if st.findOnly && st.record != nil && len(names[st.record.id]) > 0 {
			p.openNotes[st] = outcome.Fill(notesLeftOpen, strings.Join(slices.Sorted(slices.Values(names[st.record.id])), ", "))
		}
	}
}

// remarkOnNotes says that a note was paid with its parent, or that a parent was closed without some notes.
func (p *syncPlan) remarkOnNotes(st *step) *Reason {
	if st.needsPerson() || st.needsAnotherRun() {
		return nil
	}
	if u := p.paidWith[st]; u != nil && u.succeeded() {
		return outcome.Fill(paidWithParent, u.step.line)
	}
	return p.openNotes[st]
}

// payNotes comes before the parent's own write, so that a sync which is cut short finds the parent open, and finishes.
func (s *session) payNotes(ctx context.Context, u *update) {
	notes := slices.Clone(u.notes)
	for _, st := range u.newNotes {
		if st.needsAnotherRun() {
			u.end(NotAttempted, outcome.Fill(unsentNote, st.line))
			return
		}
		if !st.needsPerson() {
			notes = append(notes, st.record)
		}
	}
	for _, note := range notes {
		if u.isAnswered() {
			s.markPaid(ctx, u, note)
		}
	}
}
