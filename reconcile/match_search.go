package reconcile

import (
	"cmp"
	"math"
	"slices"
)

const (
	// maxSteps bounds one search. A step is a look at one run.
	maxSteps = 2_000_000
	// stepsPerFit is what it costs to weigh and keep a choice that fits.
	stepsPerFit = 50
	// maxRuns is the most runs of invoices, and of notes, that are tried. A
	// choice of more runs weighs too little to count, for or against.
	maxRuns = 12
)

// combination is a set of amounts that adds up to the deposit. It stands for
// all the choices that have those amounts, and weighs what they do together.
type combination struct {
	choice choice
	weight float64
}

type searchResult struct {
	// combinations has the heaviest first.
	combinations []*combination
	// untriedWeight is the weight of the shapes that were not searched to the end.
	untriedWeight float64
}

// findCombinations tries every choice of one shape after another, the simplest
// first, until none is left or the steps run out.
func findCombinations(open *openItems) searchResult {
	var result searchResult
	byFingerprint := map[uint64]*combination{}
	s := search{open: open, stepsLeft: maxSteps}
	for _, shape := range open.shapes() {
		fits := s.fitsOf(shape)
		if s.stepsLeft <= 0 {
			result.untriedWeight += open.shapeWeight(shape)
		}
		for _, fit := range fits {
			fingerprint := open.fingerprint(fit)
			c := byFingerprint[fingerprint]
			if c == nil {
				c = &combination{choice: fit}
				byFingerprint[fingerprint] = c
				result.combinations = append(result.combinations, c)
			}
			c.weight += open.weight(fit)
		}
	}
	if result.untriedWeight > 0 && len(result.combinations) == 1 && hasOnlyOneCombination(open) {
		result.untriedWeight = 0
	}
	slices.SortStableFunc(result.combinations, func(a, b *combination) int {
		return cmp.Compare(b.weight, a.weight)
	})
	return result
}

// shapes lists the shapes that the items allow, the quickest to search first.
func (o *openItems) shapes() []shape {
	invoices, notes := len(o.invoices.items), len(o.notes.items)
	var shapes []shape
	for invoiceRuns := 1; invoiceRuns <= min((invoices+1)/2, maxRuns); invoiceRuns++ {
		for noteRuns := 0; noteRuns <= min((notes+1)/2, maxRuns); noteRuns++ {
			shapes = append(shapes, shape{invoiceRuns, noteRuns})
		}
	}
	size := func(s shape) float64 {
		return math.Pow(float64(invoices+1), float64(s.invoiceRuns)) * math.Pow(float64(notes+1), float64(s.noteRuns))
	}
	slices.SortStableFunc(shapes, func(a, b shape) int { return cmp.Compare(size(a), size(b)) })
	return shapes
}

// search picks runs depth first: the notes, which raise the amount that
// invoices have to explain, and then the invoices.
type search struct {
	open      *openItems
	stepsLeft int
	shape     shape
	picked    choice
	fits      []choice
}

// fitsOf returns the choices of one shape that add up to the deposit: all of
// them, unless the steps run out.
func (s *search) fitsOf(shape shape) []choice {
	s.shape = shape
	s.fits = nil
	s.pickNotes(0, s.open.deposit.Amount.Cents())
	return s.fits
}

// pickNotes picks the remaining runs of notes, from the index first on.
// Missing is the amount that invoices have to add up to so far.
func (s *search) pickNotes(first int, missing int64) {
	if len(s.picked.notes) == s.shape.noteRuns {
		s.pickInvoices(0, missing)
		return
	}
	notes := &s.open.notes
	for start := first; start < len(notes.items) && s.stepsLeft > 0; start++ {
		for end := start + 1; end <= len(notes.items) && s.stepsLeft > 0; end++ {
			s.stepsLeft--
			r := itemRun{start, end}
			s.picked.notes = append(s.picked.notes, r)
			s.pickNotes(end+1, missing-notes.sum(r))
			s.picked.notes = s.picked.notes[:len(s.picked.notes)-1]
		}
	}
}

// pickInvoices picks the remaining runs of invoices, from the index first on,
// so that they add up to missing.
func (s *search) pickInvoices(first int, missing int64) {
	laterRuns := s.shape.invoiceRuns - len(s.picked.invoices) - 1
	if laterRuns == 0 {
		s.pickLastInvoices(first, missing)
		return
	}
	invoices := &s.open.invoices
	count := len(invoices.items)
	// Each later run needs an item of its own and a skipped one before it.
	lastEnd := count - 2*laterRuns
	for start := first; start < lastEnd && invoices.sum(itemRun{start, count}) > missing; start++ {
		for end := start + 1; end <= lastEnd; end++ {
			if s.stepsLeft <= 0 {
				return
			}
			s.stepsLeft--
			r := itemRun{start, end}
			if invoices.sum(r) >= missing {
				break
			}
			s.picked.invoices = append(s.picked.invoices, r)
			s.pickInvoices(end+1, missing-invoices.sum(r))
			s.picked.invoices = s.picked.invoices[:len(s.picked.invoices)-1]
		}
	}
}

// pickLastInvoices slides a window over the invoices, and keeps a choice
// wherever the window adds up to missing.
func (s *search) pickLastInvoices(first int, missing int64) {
	invoices := &s.open.invoices
	window := itemRun{first, first + 1}
	for window.end <= len(invoices.items) && s.stepsLeft > 0 {
		s.stepsLeft--
		sum := invoices.sum(window)
		if sum == missing {
			s.stepsLeft -= stepsPerFit
			s.fits = append(s.fits, choice{
				invoices: slices.Concat(s.picked.invoices, []itemRun{window}),
				notes:    slices.Clone(s.picked.notes),
			})
		}
		if sum <= missing {
			window.end++
		} else {
			window.start++
		}
	}
}
