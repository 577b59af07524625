package reconcile

import (
	"math"
	"time"
)

// A weight is roughly the probability that a payer picks a choice, before we
// look at the deposit's amount. We picture a payer who starts at some invoice,
// pays a run of consecutive ones, perhaps skips a few and pays another run, and
// then does the same with the credit notes. Each such step multiplies the weight
// by its chance, so one run weighs far more than five.
//
// After changing a number in this file, run the payments benchmark.
const (
	// chanceOfOldestFirst is how often a payer makes a point of starting at the oldest item.
	chanceOfOldestFirst = 0.2
	// chanceOfAnotherRun is how often a payer skips some items and goes on with later ones.
	chanceOfAnotherRun = 0.4
	// chanceOfJump is how often that next run is anywhere, rather than close by.
	chanceOfJump = 0.1
	// chanceOfNotes is how often a payer who has open notes deducts any.
	chanceOfNotes = 0.5
)

// shape is the number of runs in a choice.
type shape struct{ invoiceRuns, noteRuns int }

// shapeWeight is the weight of all the choices of one shape together.
func (o *openItems) shapeWeight(s shape) float64 {
	weight := chanceOfRunCount(s.invoiceRuns)
	switch {
	case len(o.notes.items) == 0:
		return weight
	case s.noteRuns == 0:
		return weight * (1 - chanceOfNotes)
	default:
		return weight * chanceOfNotes * chanceOfRunCount(s.noteRuns)
	}
}

func chanceOfRunCount(runs int) float64 {
	return math.Pow(chanceOfAnotherRun, float64(runs-1)) * (1 - chanceOfAnotherRun)
}

func (o *openItems) weight(c choice) float64 {
	weight := o.shapeWeight(shape{len(c.invoices), len(c.notes)})
	weight *= chanceOfRuns(c.invoices, len(o.invoices.items))
	if len(c.notes) > 0 {
		weight *= chanceOfRuns(c.notes, len(o.notes.items))
	}
	return weight * o.dateFactor(c)
}

// chanceOfRuns is the probability of these runs among count items, given how many runs there are.
func chanceOfRuns(runs []itemRun, count int) float64 {
	span := runs[len(runs)-1].end - runs[0].start
	possibleStarts := count - span + 1
	chance := (1 - chanceOfOldestFirst) / float64(possibleStarts)
	if runs[0].start == 0 {
		chance += chanceOfOldestFirst
	}

	skipped := count
	for _, r := range runs {
		chance *= chanceOfLength(r.end - r.start)
		skipped -= r.end - r.start
	}
	for i := 1; i < len(runs); i++ {
		gap := runs[i].start - runs[i-1].end
		chance *= (1-chanceOfJump)*chanceOfLength(gap) + chanceOfJump/float64(skipped)
	}
	return chance
}

// chanceOfLength says that half of all runs and gaps have one item, a sixth
// have two, a twelfth three, and so on.
func chanceOfLength(length int) float64 {
	return 1 / (float64(length) * float64(length+1))
}

// dateFactor lowers the weight of a choice whose dates speak against it.
func (o *openItems) dateFactor(c choice) float64 {
	const (
		month            = 30 * 24 * time.Hour
		maxMonths        = 4
		notYetIssuedOdds = 0.1
	)
	oldest := o.invoices.items[c.invoices[0].start].IssueDate
	newest := o.invoices.items[c.invoices[len(c.invoices)-1].end-1].IssueDate
	if o.deposit.Date.IsZero() || oldest.IsZero() {
		return 1
	}

	// An invoice that has been passed over for months is likely to be passed over again.
	age := o.deposit.Date.Time(time.UTC).Sub(oldest.Time(time.UTC))
	months := float64(age) / float64(month)
	factor := 1 / min(max(months, 1), maxMonths)
	if newest.Cmp(o.deposit.Date) > 0 {
		factor *= notYetIssuedOdds
	}
	return factor
}

// chanceOfFit is the probability that an unrelated sum, of about the deposit's
// size, is equal to it: one in as many values as such a sum can take.
func (o *openItems) chanceOfFit() float64 {
	return float64(o.roundingUnit()) / float64(o.deposit.Amount.Cents())
}

// roundingUnit is the largest power of ten, in centavos, that divides the
// deposit and most of the items. Round amounts coincide far more often.
func (o *openItems) roundingUnit() int64 {
	unit := int64(1)
	for o.deposit.Amount.Cents()%(unit*10) == 0 {
		round := 0
		for _, item := range o.all {
			if item.Amount.Cents()%(unit*10) == 0 {
				round++
			}
		}
		if round <= len(o.all)/2 {
			break
		}
		unit *= 10
	}
	return unit
}

// coincidenceWeight is the weight of another explanation: that the deposit is a
// part payment, an advance or short by a withholding, and has this amount by chance.
func (o *openItems) coincidenceWeight() float64 {
	const (
		chanceOfInexact = 0.25
		// An inexact amount may lie anywhere in a range several times as wide as the deposit.
		rangeInDeposits = 10
		// A choice as natural as this is believed however round its amounts are.
		// Otherwise 1,000 would not pay ten fees of 100.
		naturalWeight = 1e-4
	)
	return min(chanceOfInexact*o.chanceOfFit()/rangeInDeposits, naturalWeight)
}
