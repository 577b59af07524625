package reconcile

import (
	"math/rand/v2"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

// openItems is a deposit and the items that it may pay. Invoices and notes are
// kept apart, because a note may go with any invoice and does not interrupt a run.
type openItems struct {
	deposit  Deposit
	all      []Item
	invoices sequence
	notes    sequence
}

// newOpenItems reports false if nothing can be matched to the deposit.
func newOpenItems(items []Item, deposit Deposit) (*openItems, bool) {
	// The limit of an Amount. Below it, no sum in the search overflows.
	const maxTotalCents = 999_999_999_999_999_999

	if deposit.Amount.Sign() <= 0 {
		return nil, false
	}
	open := &openItems{deposit: deposit}
	var invoices, notes []Item
	var total int64
	for _, item := range items {
		total += item.Amount.Abs().Cents()
		switch {
		case total > maxTotalCents:
			return nil, false
		case item.Amount.IsZero():
			continue
		case item.Amount.Sign() > 0:
			invoices = append(invoices, item)
		default:
			notes = append(notes, item)
		}
		open.all = append(open.all, item)
	}
	open.invoices = newSequence(invoices)
	open.notes = newSequence(notes)
	return open, true
}

// itemRun is the consecutive items of a sequence from start up to, but without, end.
type itemRun struct{ start, end int }

// choice is the items that a payer may have picked. Its runs are in order, and
// at least one item lies between each and the next.
type choice struct{ invoices, notes []itemRun }

// sequence is the invoices or the notes, oldest first, with running totals
// that give a run's sum and fingerprint in one subtraction.
type sequence struct {
	items        []Item
	cents        []int64
	fingerprints []uint64
}

func newSequence(items []Item) sequence {
	s := sequence{
		items:        items,
		cents:        make([]int64, len(items)+1),
		fingerprints: make([]uint64, len(items)+1),
	}
	for i, item := range items {
		cents := item.Amount.Cents()
		hash := rand.NewPCG(uint64(cents), uint64(cents)).Uint64()
		s.cents[i+1] = s.cents[i] + cents
		s.fingerprints[i+1] = s.fingerprints[i] + hash
	}
	return s
}

func (s *sequence) sum(r itemRun) int64 { return s.cents[r.end] - s.cents[r.start] }

// fingerprint is the sum of a hash of each amount, so choices that differ only
// by swapping items of equal amount have the same one.
func (o *openItems) fingerprint(c choice) uint64 {
	return o.invoices.fingerprint(c.invoices) + o.notes.fingerprint(c.notes)
}

func (s *sequence) fingerprint(runs []itemRun) uint64 {
	var sum uint64
	for _, r := range runs {
		sum += s.fingerprints[r.end] - s.fingerprints[r.start]
	}
	return sum
}

func (s *sequence) itemsIn(runs []itemRun) []Item {
	var items []Item
	for _, r := range runs {
		items = append(items, s.items[r.start:r.end]...)
	}
	return items
}

// oldestItemsFor returns the oldest items that have the amounts of the choice.
func (o *openItems) oldestItemsFor(c choice) []Item {
	wanted := map[maxpay.Amount]int{}
	for _, item := range append(o.invoices.itemsIn(c.invoices), o.notes.itemsIn(c.notes)...) {
		wanted[item.Amount]++
	}
	var items []Item
	for _, item := range o.all {
		if wanted[item.Amount] > 0 {
			wanted[item.Amount]--
			items = append(items, item)
		}
	}
	return items
}

func idsOf(items []Item) []int64 {
	return xslices.Map(items, func(item Item) int64 { return item.ID })
}
