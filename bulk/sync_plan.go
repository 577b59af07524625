package bulk

import (
	"cmp"
	"context"
	"slices"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

// syncPlan is the plan of an upload to the server as the plan's updates will leave it.
type syncPlan struct {
	plan
	// stored is the snapshot as it was read, and projected what the updates will make of it.
	stored, projected *snapshot
	// conflicts are rows that end so, though they do not hold up their notes.
	conflicts map[*step]*Reason
	// paidWith has the rows of the notes that are paid with their parent, and the parent's update.
	paidWith map[*step]*update
	// openNotes has the remark for each paid or annulled row that leaves notes open.
	openNotes map[*step]*Reason
	notInFile *NotInFile
}

// readAndPlanSync reads the server and plans the documents. If the job is stopped, the rows stay undecided.
func (s *session) readAndPlanSync(ctx context.Context, docs []Document, opts Options) *syncPlan {
	screened, contradicted := screenForSync(docs, opts.Since)
	issued, hasDates := periodOf(screened, opts.Since)
	undecided := &syncPlan{plan: plan{steps: screened}}
	if ctx.Err() != nil || (!hasDates && !slices.ContainsFunc(screened, (*step).isWanted)) {
		return undecided
	}

	snap := s.read(ctx, screened, opts.DryRun)
	if !snap.wholeCompany && slices.ContainsFunc(screened, (*step).hasBuyerDoubt) {
		snap.wholeCompany = s.listCompany(ctx, maxpay.ReceivableFilter{}, snap.add)
	}
	var complete bool
	if hasDates {
		complete = s.readPeriod(ctx, snap, issued)
	}
	var p *syncPlan
	s.planWithHistory(ctx, screened, snap, func() plan {
		p = makeSyncPlan(screened, contradicted, snap, opts.CreditNoteParent)
		return p.plan
	})
	if ctx.Err() != nil {
		return undecided
	}
	if hasDates {
		p.notInFile = &NotInFile{From: issued.first, To: issued.last, Complete: complete, Records: p.findUnmatched(issued, opts.Since)}
	}
	return p
}

// syncPlanner decides what to write to the records that rows have matched.
type syncPlanner struct {
	*syncPlan
	byID map[int64]*record
	// notes has the records that subtract and are not disabled, by their parent's id.
	notes map[int64][]*record
	// after has the records that will change, as they will be, and disabledBy the updates that will disable some.
	after      map[*record]*record
	disabledBy map[*record]*update
	// paidBy has the updates that will set a record to PAID, by its id.
	paidBy map[int64]*update
	// annulledRows has the annulled rows whose record is disabled or will be, by its id.
	annulledRows map[int64]*step
	// history is the accounts whose older receivables could change a decision.
	history []int64
}

// makeSyncPlan is makePlan for a sync. contradicted is from screenForSync.
func makeSyncPlan(screened []*step, contradicted map[int]int, snap *snapshot, rule ParentRule) *syncPlan {
	p := &syncPlan{plan: newPlan(screened), stored: snap, conflicts: map[*step]*Reason{}, paidWith: map[*step]*update{}, openNotes: map[*step]*Reason{}}
	inDispute := map[*step]bool{}
	for position, otherPosition := range contradicted {
		st, other := p.steps[position], p.steps[otherPosition]
		inDispute[st] = true
		if st.Document.Skip != nil {
			p.conflicts[st] = outcome.Fill(contradictedStatus, other.line)
		}
	}

	wanted := xslices.Filter(p.steps, (*step).isWanted)
	matches := matchRecords(wanted, snap.records)
	for i, st := range wanted {
		matches[i].seriesDoubt = st.seriesDoubt(matches[i].record)
	}
	planner := newSyncPlanner(p)
	for _, i := range planningOrder(wanted) {
		switch st, m := wanted[i], matches[i]; {
		case st.findOnly:
			planner.planClosedRow(st, m)
		case !inDispute[st] && m.isCertain():
			planner.planEdit(st, m.record)
		}
	}
	var live []*step
	var liveMatches []match
	for i, st := range wanted {
		if st.findOnly {
			st.record = planner.project(st.record)
			continue
		}
		m := matches[i]
		m.record = planner.project(m.record)
		live, liveMatches = append(live, st), append(liveMatches, m)
	}

	p.projected = planner.projectSnapshot()
	p.decide(live, liveMatches, p.projected, rule)
	planner.planNotesOfPaid()
	p.projected = planner.projectSnapshot()
	p.listOpenNotes()
	p.needsHistory = append(p.needsHistory, planner.history...)
	planner.explainDisabledNotes(live)
	p.keepUpdatesInRowOrder()
	return p
}

func newSyncPlanner(p *syncPlan) *syncPlanner {
	byID := make(map[int64]*record, len(p.stored.records))
	for _, r := range p.stored.records {
		byID[r.id] = r
	}
	return &syncPlanner{
		syncPlan: p, byID: byID, notes: notesByParent(p.stored.records), paidBy: map[int64]*update{},
		after: map[*record]*record{}, disabledBy: map[*record]*update{}, annulledRows: map[int64]*step{},
	}
}

// notesByParent leaves out what is disabled, and a debit note that names a parent, which is a debt of its own.
func notesByParent(records []*record) map[int64][]*record {
	notes := map[int64][]*record{}
	for _, r := range records {
		if r.parentID != 0 && r.typ.Sign() <= 0 && !r.disabled() {
			notes[r.parentID] = append(notes[r.parentID], r)
		}
	}
	return notes
}

// planningOrder returns the positions of the annulled notes, then of the other
// annulled rows, then of the rest, with the paid notes last. What is done for each depends on those before.
func planningOrder(rows []*step) []int {
	var annulledNotes, annulledDebts, others, paidNotes []int
	for i, st := range rows {
		switch {
		case st.Document.Paid && st.isNote():
			paidNotes = append(paidNotes, i)
		case !st.Document.Annulled:
			others = append(others, i)
		case st.isNote():
			annulledNotes = append(annulledNotes, i)
		default:
			annulledDebts = append(annulledDebts, i)
		}
	}
	return slices.Concat(annulledNotes, annulledDebts, others, paidNotes)
}

// isCertain reports whether the document is stored once, as a record that can be no other document.
func (m match) isCertain() bool { return m.record != nil && m.conflict() == nil && m.likeness.Same() }

// project returns r as the updates planned so far will leave it. r may be nil.
func (p *syncPlanner) project(r *record) *record { return cmp.Or(p.after[r], r) }

func (p *syncPlanner) projectStatus(r *record, status maxpay.ReceivableStatus) {
	changed := *p.project(r)
	changed.status = status
	p.after[r] = &changed
}

func (p *syncPlanner) projectSnapshot() *snapshot {
	projected := *p.stored
	projected.records = xslices.Map(p.stored.records, p.project)
	return &projected
}

// explainDisabledNotes gives their reason to the notes that stand in the source, and go with an annulled parent.
func (p *syncPlanner) explainDisabledNotes(live []*step) {
	for _, st := range live {
		if st.record == nil || !st.record.disabled() {
			continue
		}
		if parent := p.annulledRows[st.record.parentID]; parent != nil {
			st.finish(Conflict, outcome.Fill(annulledParent, parent.line))
		}
	}
}

// keepUpdatesInRowOrder also drops the edits of notes whose parent has turned out to be another.
func (p *syncPlan) keepUpdatesInRowOrder() {
	byRow := map[*step]*update{}
	for _, u := range p.updates {
		byRow[u.step] = u
	}
	p.updates = nil
	for _, st := range p.steps {
		if u := byRow[st]; u != nil && !st.needsPerson() && !st.needsAnotherRun() {
			p.updates = append(p.updates, u)
		}
	}
}
