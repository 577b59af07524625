package bulk

import (
	"cmp"
	"slices"
	"sort"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/docnum"
	"github.com/maxpaygo/maxpay-go/internal/samedoc"
)

// parent is an invoice or debt that a note may reduce: a row, a stored record, or both.
type parent struct {
	id          int64 // 0 if it is not stored
	row         int   // -1 if it is not among the documents
	legalNumber string
	typ         maxpay.ReceivableType
	issueDate   maxpay.Date
	status      maxpay.ReceivableStatus
	// left is the amount in centavos, less the notes that this upload puts under it.
	left int64
	// faulty says that its row needs a person.
	faulty bool
}

func (p *parent) disabled() bool { return p.status == maxpay.ReceivableDisabled }

// closed reports whether the server takes no note under it.
func (p *parent) closed() bool {
	return p.status == maxpay.ReceivableDisabled || p.status == maxpay.ReceivableSettled
}

// serial is the part of a fiscal number that all of its spellings share.
type serial struct {
	pointOfSale uint32
	number      uint64
}

func serialOf(n docnum.Number) serial { return serial{n.PointOfSale, n.Serial} }

// family is the possible parents on one account.
type family struct {
	ids      map[int64]*parent
	byNumber map[string]*parent
	bySerial map[serial][]*parent
	invoices []*parent // those that a rule may choose, by date once sorted
	sorted   bool
	// notes are the stored ones that stand, and credited their centavos by parent.
	notes    map[int64]bool
	credited map[int64]int64
}

func newFamily() *family {
	return &family{
		ids: map[int64]*parent{}, byNumber: map[string]*parent{}, bySerial: map[serial][]*parent{},
		notes: map[int64]bool{}, credited: map[int64]int64{},
	}
}

func (f *family) add(p *parent) {
	if p.id != 0 {
		f.ids[p.id] = p
	}
	f.byNumber[p.legalNumber] = p
	if number, ok := samedoc.ReadNumber(p.legalNumber, string(p.typ)); ok {
		f.bySerial[serialOf(number)] = append(f.bySerial[serialOf(number)], p)
	}
	if p.typ == maxpay.Invoice && (p.id != 0 || !p.faulty) {
		f.invoices, f.sorted = append(f.invoices, p), false
	}
}

func (f *family) addStored(s *record) {
	switch known := f.ids[s.id]; {
	case known != nil:
		known.status, f.byNumber[s.legalNumber] = s.status, known
	case s.typ.Sign() > 0:
		f.add(&parent{id: s.id, row: -1, legalNumber: s.legalNumber, typ: s.typ, issueDate: s.issueDate, status: s.status, left: s.amount.Cents()})
	case s.status != maxpay.ReceivableDisabled && !f.notes[s.id]:
		f.notes[s.id] = true
		f.credited[s.parentID] += s.amount.Cents()
	}
}

// How well a document fits the name that a note gives.
const (
	noFit = iota
	// fitsAsDebt is a debt spelled just as a name that says no type.
	fitsAsDebt
	// fitsLoosely has no letter, or is of another family of the right letter.
	fitsLoosely
	fitsWell
)

// named returns the documents that fit a note's ParentLegalNumber best. certain
// says that no record outside the family could fit better.
func (f *family) named(note *Document) (best []*parent, certain bool) {
	name := note.ParentLegalNumber
	wanted, isFiscal := samedoc.ReadNumber(name, string(maxpay.Invoice))
	if !isFiscal {
		if p := f.byNumber[name]; p != nil {
			return []*parent{p}, !p.unstored()
		}
		return nil, false
	}
	// A note reduces a document of its own series, unless the name says another.
	written, _ := docnum.ParseWritten(name)
	own, _ := samedoc.ReadNumber(note.LegalNumber, string(note.Type))
	stated := written.Class != docnum.Unspecified && written.Series != ""
	if wanted.Series = written.Series; wanted.Series == "" || (!stated && wanted.Series == samedoc.Letter(own.Series)) {
		wanted.Series = own.Series
	}

	top := 0
	for _, p := range f.bySerial[serialOf(wanted)] {
		number, _ := samedoc.ReadNumber(p.legalNumber, string(p.typ))
		fit := noFit
		switch {
		case number.Class != wanted.Class && p.legalNumber == name:
			fit = fitsAsDebt
		case number.Class != wanted.Class:
		case number.Series == wanted.Series || p.legalNumber == name:
			fit = fitsWell
		case number.Series == "" || wanted.Series == "" || (!stated && samedoc.Letter(number.Series) == samedoc.Letter(wanted.Series)):
			fit = fitsLoosely
		}
		// A rejected row holds its place against worse fits, and yields it to its own stored record.
		score := 2 * fit
		if p.unstored() {
			score--
		}
		if score > top {
			top, best = score, nil
		}
		if score == top && fit != noFit {
			best = append(best, p)
		}
	}
	if p := f.byNumber[name]; best == nil && p != nil {
		best = append(best, p)
	}
	if live := slices.DeleteFunc(slices.Clone(best), (*parent).disabled); len(live) > 0 {
		best = live // the others are copies that were disabled
	}
	return best, top == 2*fitsWell
}

// unstored reports whether p is a row that needs a person, with no record known.
func (p *parent) unstored() bool { return p.faulty && p.id == 0 }

func (f *family) byRule(rule ParentRule, note *Document) *parent {
	if !f.sorted {
		slices.SortFunc(f.invoices, func(a, b *parent) int {
			return cmp.Or(a.issueDate.Cmp(b.issueDate), cmp.Compare(a.legalNumber, b.legalNumber))
		})
		f.sorted = true
	}
	earlier := f.invoices
	if !note.IssueDate.IsZero() {
		earlier = earlier[:sort.Search(len(earlier), func(i int) bool { return earlier[i].issueDate.Cmp(note.IssueDate) > 0 })]
	}
	order := slices.All(earlier)
	if rule == LatestInvoice {
		order = slices.Backward(earlier)
	}
	for _, p := range order {
		if cents := note.Amount.Abs().Cents(); p.left >= cents && p.left-f.credited[p.id] >= cents && !p.closed() && p.status != maxpay.ReceivablePaid {
			return p
		}
	}
	return nil
}
