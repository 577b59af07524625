package reconcile

import (
	"maps"
	"slices"
)

const maxAmountSteps = 200_000

// hasOnlyOneCombination reports whether it can prove that just one set of
// amounts adds up to the deposit. It asks how many items of each amount to take
// rather than which, so it finishes on an account of many equal fees, whose
// choices are too many to try.
func hasOnlyOneCombination(open *openItems) bool {
	counts := map[int64]int64{}
	var lowest, highest int64
	for _, item := range open.all {
		cents := item.Amount.Cents()
		counts[cents]++
		lowest += min(cents, 0)
		highest += max(cents, 0)
	}
	// Large amounts rule out the most, so they go first.
	amounts := slices.Sorted(maps.Keys(counts))
	slices.Reverse(amounts)

	s := amountSearch{counts: counts, stepsLeft: maxAmountSteps}
	s.take(amounts, open.deposit.Amount.Cents(), lowest, highest)
	return s.found == 1 && s.stepsLeft > 0
}

type amountSearch struct {
	counts    map[int64]int64
	stepsLeft int
	found     int
}

// take counts, up to two, the ways in which the amounts add up to missing.
// Lowest and highest are the least and the most that they can add up to.
func (s *amountSearch) take(amounts []int64, missing, lowest, highest int64) {
	if missing < lowest || missing > highest {
		return
	}
	if len(amounts) == 0 {
		s.found++
		return
	}
	amount := amounts[0]
	count := s.counts[amount]
	lowest -= min(amount*count, 0)
	highest -= max(amount*count, 0)
	for taken := int64(0); taken <= count && s.found < 2 && s.stepsLeft > 0; taken++ {
		s.stepsLeft--
		s.take(amounts[1:], missing-taken*amount, lowest, highest)
	}
}
