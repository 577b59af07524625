package bulk

import (
	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/samedoc"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

// screenForSync is screen for a sync, which looks for the paid documents too. Where one row
// says that a document is annulled or paid and another row disagrees, neither may change
// its record: contradicted maps the position of each to that of the other.
func screenForSync(docs []Document, since maxpay.Date) (steps []*step, contradicted map[int]int) {
	steps = screen(docs, since)
	var closed rowIndex
	for i, st := range steps {
		d := st.Document
		st.closesNothing = false
		st.findOnly = d.isClosed() && !d.isBefore(since) && d.canBeFound()
		if !st.findOnly {
			continue
		}
		if copies := closed.search(steps, d); len(copies) > 0 {
			st.findOnly = false // the first copy speaks for it, or is contradicted below
		} else {
			closed.Add(d.identity(nil), i)
		}
	}

	contradicted = map[int]int{}
	for i, st := range steps {
		if d := st.Document; d.Skip != nil && !d.isClosed() {
			continue
		}
		for _, first := range closed.search(steps, st.Document) {
			if !closeAlike(steps[first].Document, st.Document) {
				contradicted[first], contradicted[i] = i, first
				steps[first].findOnly = false
			}
		}
	}
	return steps, contradicted
}

// isClosed reports whether the source has annulled or collected the document.
func (d *Document) isClosed() bool { return d.Skip != nil && (d.Annulled || d.Paid) }

// closeAlike reports whether other asks of a record just what the annulled or paid row first does.
func closeAlike(first, other *Document) bool {
	switch {
	case !other.isClosed() || first.Annulled != other.Annulled:
		return false
	case first.Annulled:
		return true
	}
	return first.Amount.Abs() == other.Amount.Abs()
}

// rowIndex finds rows by their document.
type rowIndex struct{ samedoc.Index }

// search returns the positions of the rows that are the same document as d.
func (x *rowIndex) search(steps []*step, d *Document) []int {
	return xslices.Filter(x.Search(d.identity(nil)), func(position int) bool {
		other := steps[position].Document
		typeIsUnread := d.Type.Sign() == 0 && d.LegalNumber == other.LegalNumber
		return typeIsUnread || compareRows(other, d).Same()
	})
}
