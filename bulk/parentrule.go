package bulk

import (
	"cmp"
	"slices"
	"sort"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

// placeByRule places the notes of one account that name no parent. Those that cancel a
// whole invoice go first, so that no other note takes a part of it.
func (set *parentSet) placeByRule(notes []*step, rule ParentRule) {
	invoices := xslices.Filter(set.parents, set.canBeChosen)
	slices.SortFunc(invoices, func(a, b *parent) int {
		return cmp.Or(a.issueDate.Cmp(b.issueDate), cmp.Compare(a.legalNumber, b.legalNumber))
	})

	sameAmount := xslices.GroupBy(invoices, func(p *parent) int64 { return p.amount })
	notesByAmount := xslices.GroupBy(notes, (*step).cents)
	for cents, equalNotes := range notesByAmount {
		tree := newInvoiceTree(sameAmount[cents], rule)
		for _, note := range equalNotes {
			if i, found := tree.find(note.Document.IssueDate, cents); found {
				tree.place(note, i)
			}
		}
	}

	tree, debt := newInvoiceTree(invoices, rule), set.debt()
	for _, note := range xslices.Filter(notes, func(st *step) bool { return st.parent == nil }) {
		largest := tree.largest(note.Document.IssueDate)
		switch {
		case largest <= 0:
			note.finish(Rejected, noInvoiceForRule)
		case note.cents() > largest && note.cents() > debt:
			note.finish(Rejected, aboveDebt)
		default:
			i, _ := tree.find(note.Document.IssueDate, min(note.cents(), largest))
			tree.place(note, i)
		}
		if note.isToSend() {
			debt -= note.cents()
		}
	}
}

func (set *parentSet) canBeChosen(p *parent) bool { return p.typ == maxpay.Invoice && set.isOwed(p) }

// debt is what the account's unpaid invoices and debit notes add up to, less their notes, in centavos.
func (set *parentSet) debt() int64 {
	var cents int64
	for _, p := range xslices.Filter(set.parents, set.isOwed) {
		cents += p.balance
	}
	return cents
}

// invoiceTree is a segment tree of the balances of some invoices, so that a search takes logarithmic time.
type invoiceTree struct {
	// invoices are in the order of their issue dates.
	invoices []*parent
	rule     ParentRule
	// most has the largest balance under each node. Node 1 is the root, the children
	// of n are 2n and 2n+1, and the second half of the nodes are the invoices.
	most []int64
}

func newInvoiceTree(invoices []*parent, rule ParentRule) *invoiceTree {
	leaves := 1
	for leaves < len(invoices) {
		leaves *= 2
	}
	t := &invoiceTree{invoices: invoices, rule: rule, most: make([]int64, 2*leaves)}
	for i := range invoices {
		t.update(i)
	}
	return t
}

func (t *invoiceTree) leaves() int { return len(t.most) / 2 }

func (t *invoiceTree) update(i int) {
	node := t.leaves() + i
	t.most[node] = t.invoices[i].balance
	for node /= 2; node >= 1; node /= 2 {
		t.most[node] = max(t.most[2*node], t.most[2*node+1])
	}
}

// place puts a note under the invoice at position i.
func (t *invoiceTree) place(note *step, i int) {
	placeNote(note, parentChoice{parent: t.invoices[i]})
	t.update(i)
}

// nodesUpTo returns the nodes that cover the invoices issued no later than a date, the oldest first. With no date they cover all.
func (t *invoiceTree) nodesUpTo(date maxpay.Date) []int {
	count := sort.Search(len(t.invoices), func(i int) bool { return !date.IsZero() && t.invoices[i].issueDate.Cmp(date) > 0 })
	var nodes []int
	covered := 0
	for width := t.leaves(); width >= 1; width /= 2 {
		if covered+width <= count {
			nodes = append(nodes, (t.leaves()+covered)/width)
			covered += width
		}
	}
	return nodes
}

// largest returns the largest balance of an invoice issued no later than a date, or 0 if none has anything left.
func (t *invoiceTree) largest(date maxpay.Date) int64 {
	var cents int64
	for _, node := range t.nodesUpTo(date) {
		cents = max(cents, t.most[node])
	}
	return cents
}

// find returns the position of the rule's choice among the invoices issued no later than a date that have so many centavos left.
func (t *invoiceTree) find(date maxpay.Date, cents int64) (position int, found bool) {
	node, found := t.pick(t.nodesUpTo(date), cents)
	if !found {
		return 0, false
	}
	for node < t.leaves() {
		node, _ = t.pick([]int{2 * node, 2*node + 1}, cents)
	}
	return node - t.leaves(), true
}

// pick returns the latest or the oldest of some nodes that has an invoice with so many centavos left.
func (t *invoiceTree) pick(nodes []int, cents int64) (node int, found bool) {
	if t.rule == LatestInvoice {
		slices.Reverse(nodes)
	}
	for _, node := range nodes {
		if t.most[node] >= cents {
			return node, true
		}
	}
	return 0, false
}
