package bulk

import (
	"slices"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/docnum"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
	"github.com/maxpaygo/maxpay-go/internal/samedoc"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

// parent is an invoice or debit note that a note may reduce. It is a row, a stored record, or both.
type parent struct {
	step        *step
	record      *record
	legalNumber string
	typ         maxpay.ReceivableType
	issueDate   maxpay.Date
	// amount is in centavos, and balance is that less the notes that are stored or planned under it.
	amount, balance int64
}

func (p *parent) hasStatus(statuses ...maxpay.ReceivableStatus) bool {
	return p.record != nil && slices.Contains(statuses, p.record.status)
}

// isClosed reports whether the server takes no note under it.
func (p *parent) isClosed() bool {
	return p.hasStatus(maxpay.ReceivableDisabled, maxpay.ReceivableSettled)
}

func (p *parent) needsPerson() bool { return p.step != nil && p.step.needsPerson() }

// canBeStored reports whether it is stored, or nothing is known to be wrong with its row.
func (p *parent) canBeStored() bool { return p.record != nil || !p.needsPerson() }

// serial is the part of a fiscal number that all of its spellings share.
type serial struct {
	pointOfSale uint32
	number      uint64
}

func serialOf(n docnum.Number) serial { return serial{n.PointOfSale, n.Serial} }

// parentSet is the possible parents on one account.
type parentSet struct {
	byID     map[int64]*parent
	byNumber map[string]*parent
	bySerial map[serial][]*parent
	parents  []*parent
	// annulled has the rows that the source has cancelled, and annulledIndex their positions.
	annulled      []*Document
	annulledIndex samedoc.Index
}

func newParentSet() *parentSet {
	return &parentSet{byID: map[int64]*parent{}, byNumber: map[string]*parent{}, bySerial: map[serial][]*parent{}}
}

func (set *parentSet) addRow(st *step) {
	d := st.Document
	if d.Skip != nil && d.Annulled {
		set.annulledIndex.Add(d.identity(nil), len(set.annulled))
		set.annulled = append(set.annulled, d)
	}
	if st.Outcome != Skipped {
		set.add(&parent{step: st, record: st.storedRecord(), legalNumber: d.LegalNumber, typ: d.Type, issueDate: d.IssueDate, amount: d.Amount.Cents()})
	}
}

// addRecord is called after every addRow, so that a row and its record are one parent.
func (set *parentSet) addRecord(r *record) {
	switch {
	case set.byID[r.id] != nil:
		set.byNumber[r.legalNumber] = set.byID[r.id]
	case r.typ.Sign() > 0:
		set.add(&parent{record: r, legalNumber: r.legalNumber, typ: r.typ, issueDate: r.issueDate, amount: r.amount.Cents()})
	}
}

// deduct takes a stored note off its parent's balance. It is called after every addRecord.
func (set *parentSet) deduct(r *record) {
	if p := set.byID[r.parentID]; p != nil && r.typ.Sign() < 0 && !r.disabled() {
		p.balance -= r.amount.Cents()
	}
}

func (set *parentSet) add(p *parent) {
	p.balance = p.amount
	set.parents = append(set.parents, p)
	if p.record != nil {
		set.byID[p.record.id] = p
	}
	set.byNumber[p.legalNumber] = p
	if number, isFiscal := samedoc.ReadNumber(p.legalNumber, string(p.typ)); isFiscal {
		set.bySerial[serialOf(number)] = append(set.bySerial[serialOf(number)], p)
	}
}

// isOwed reports whether a parent counts towards the account's debt.
func (set *parentSet) isOwed(p *parent) bool {
	return p.canBeStored() && !p.isClosed() && !p.hasStatus(maxpay.ReceivablePaid) && !set.isAnnulled(p)
}

// isAnnulled reports whether the source has cancelled a parent. A row from before [Options.Since] is given no record, and counts too.
func (set *parentSet) isAnnulled(p *parent) bool {
	if p.step != nil {
		return p.step.findOnly
	}
	stored := p.record.identity()
	return slices.ContainsFunc(set.annulledIndex.Search(stored), func(i int) bool {
		return samedoc.Compare(set.annulled[i].identity(nil), stored, true) >= samedoc.UnclearSeries
	})
}

// parentChoice is a note's parent, or the obstacle to choosing one.
type parentChoice struct {
	parent   *parent
	obstacle *Reason
	// notFound says that nothing has the name that the note gives.
	notFound bool
	// certain says that no record outside the set could be a better choice.
	certain bool
}

// choose is for a note that names its parent.
func (set *parentSet) choose(note *Document) parentChoice {
	name := note.ParentLegalNumber
	best, certain := set.findByName(note)
	switch {
	case len(best) == 0:
		return parentChoice{obstacle: outcome.Fill(missingParent, name), notFound: true}
	case len(best) > 1 && best[0].canBeStored():
		return parentChoice{obstacle: outcome.Fill(ambiguousParent, name, best[0].legalNumber, best[1].legalNumber), certain: certain}
	}
	return parentChoice{parent: best[0], certain: certain && best[0].canBeStored()}
}

// findByName returns the parents that fit a note's ParentLegalNumber best, and whether none could fit better.
func (set *parentSet) findByName(note *Document) (best []*parent, certain bool) {
	name := readParentName(note)
	bestFit := noFit
	for _, p := range set.bySerial[serialOf(name.number)] {
		switch fit := name.fit(p); {
		case fit > bestFit:
			best, bestFit = []*parent{p}, fit
		case fit == bestFit && fit != noFit:
			best = append(best, p)
		}
	}
	if p := set.byNumber[name.text]; best == nil && p != nil {
		return []*parent{p}, !name.isFiscal
	}
	// A rejected row holds its place against worse fits, and yields it to its own stored record.
	best = prefer(best, (*parent).canBeStored)
	best = prefer(best, func(p *parent) bool { return !p.hasStatus(maxpay.ReceivableDisabled) })
	return best, bestFit == fitsWell
}

// prefer returns the parents that pass a test, or all of them if none does.
func prefer(parents []*parent, test func(*parent) bool) []*parent {
	if passing := xslices.Filter(parents, test); len(passing) > 0 {
		return passing
	}
	return parents
}
