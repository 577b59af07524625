package reconcile

import (
	"cmp"
	"slices"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

// SuggestionKind says why a suggestion fits a deposit.
type SuggestionKind string

// The kinds of suggestion.
const (
	// SuggestExactCombination is a set of items that adds up to the deposit.
	SuggestExactCombination SuggestionKind = "exact_combination"
	// SuggestConsecutiveRun is a run of consecutive documents that adds up to the deposit.
	SuggestConsecutiveRun SuggestionKind = "consecutive_run"
	// SuggestNearestInvoice is the single invoice whose amount is nearest to the deposit.
	SuggestNearestInvoice SuggestionKind = "nearest_invoice"
	// SuggestPossibleWithholding is a set of items of which the deposit is short by up to a fifth.
	SuggestPossibleWithholding SuggestionKind = "possible_withholding"
	// SuggestWholeBalance is every open item.
	SuggestWholeBalance SuggestionKind = "whole_balance"
)

// Suggestion is a set of items that a deposit may have been meant for.
type Suggestion struct {
	Kind SuggestionKind
	// ItemIDs are in the order in which the items were given.
	ItemIDs []int64
	// Difference is the deposit less the sum of the items: negative if the
	// deposit is short, and zero if it fits exactly.
	Difference maxpay.Amount
}

const maxSuggestions = 3

// Suggest returns up to three suggestions, best first, for a person to review
// when [Match] closes nothing. Exact combinations come first, the likeliest
// leading. Then come those within a peso, those that a withholding may explain
// and the rest, the nearest leading in each group. An exact combination that is
// probably a coincidence comes last.
func Suggest(items []Item, deposit Deposit) []Suggestion {
	open, ok := newOpenItems(items, deposit)
	if !ok {
		return nil
	}
	combinations := findCombinations(open).combinations
	combinations = combinations[:min(len(combinations), maxSuggestions)]

	var likely, coincidences []Suggestion
	for _, c := range combinations {
		if c.weight >= open.coincidenceWeight() {
			likely = append(likely, open.exactSuggestion(c.choice))
		} else {
			coincidences = append(coincidences, open.exactSuggestion(c.choice))
		}
	}

	var suggestions []Suggestion
	for _, candidate := range slices.Concat(likely, open.inexactSuggestions(), coincidences) {
		repeated := slices.ContainsFunc(suggestions, func(s Suggestion) bool {
			return slices.Equal(s.ItemIDs, candidate.ItemIDs)
		})
		if !repeated && len(suggestions) < maxSuggestions {
			suggestions = append(suggestions, candidate)
		}
	}
	return suggestions
}

func (o *openItems) exactSuggestion(c choice) Suggestion {
	items := o.oldestItemsFor(c)
	kind := SuggestExactCombination
	switch {
	case len(items) == 1:
	case len(items) == len(o.all):
		kind = SuggestWholeBalance
	case areConsecutive(items, o.all), areConsecutive(items, o.invoices.items):
		kind = SuggestConsecutiveRun
	}
	return Suggestion{Kind: kind, ItemIDs: idsOf(items)}
}

func areConsecutive(items, among []Item) bool {
	start := slices.Index(among, items[0])
	end := start + len(items)
	return start >= 0 && end <= len(among) && slices.Equal(items, among[start:end])
}

// inexactSuggestions returns the suggestions that differ from the deposit, best first. Some may be repeated.
func (o *openItems) inexactSuggestions() []Suggestion {
	var suggestions []Suggestion
	add := func(kind SuggestionKind, items []Item) {
		var sum int64
		for _, item := range items {
			sum += item.Amount.Cents()
		}
		difference, err := maxpay.AmountFromCents(o.deposit.Amount.Cents() - sum)
		if sum > 0 && err == nil {
			suggestions = append(suggestions, Suggestion{Kind: kind, ItemIDs: idsOf(items), Difference: difference})
		}
	}
	add(SuggestPossibleWithholding, o.likeliestShortPaidRun())
	add(SuggestPossibleWithholding, o.nearestShortPaidInvoice())
	add(SuggestNearestInvoice, o.nearestInvoice())
	add(SuggestWholeBalance, o.all)

	slices.SortStableFunc(suggestions, func(a, b Suggestion) int {
		return compareDifferences(o.deposit.Amount.Cents(), a.Difference, b.Difference)
	})
	return suggestions
}

// compareDifferences puts first the likelier way for a deposit to differ from what it pays. Payers
// round and withhold far more often than they pay too much.
func compareDifferences(paid int64, a, b maxpay.Amount) int {
	const rounding, withholding, other = 1, 2, 3
	group := func(difference maxpay.Amount) int {
		switch {
		case difference.Abs().Cents() <= roundingCents:
			return rounding
		case mayBeWithholding(paid, paid-difference.Cents()):
			return withholding
		}
		return other
	}
	return cmp.Or(cmp.Compare(group(a), group(b)), a.Abs().Cmp(b.Abs()))
}

// mayBeWithholding reports whether a payment is short by up to a fifth, and by more than rounding.
func mayBeWithholding(paid, owed int64) bool {
	shortfall := owed - paid
	return shortfall > roundingCents && shortfall <= owed/5
}

// nearestShortPaidInvoice returns the smallest invoice that a withholding may explain, if there is one.
func (o *openItems) nearestShortPaidInvoice() []Item {
	shortPaid := xslices.Filter(o.invoices.items, func(item Item) bool { return mayBeWithholding(o.deposit.Amount.Cents(), item.Amount.Cents()) })
	if len(shortPaid) == 0 {
		return nil
	}
	return []Item{slices.MinFunc(shortPaid, func(a, b Item) int { return a.Amount.Cmp(b.Amount) })}
}

// nearestInvoice returns one item, or none if the account has no invoice.
func (o *openItems) nearestInvoice() []Item {
	if len(o.invoices.items) == 0 {
		return nil
	}
	distance := func(item Item) int64 {
		difference := item.Amount.Cents() - o.deposit.Amount.Cents()
		return max(difference, -difference)
	}
	nearest := slices.MinFunc(o.invoices.items, func(a, b Item) int {
		return cmp.Compare(distance(a), distance(b))
	})
	return []Item{nearest}
}

// likeliestShortPaidRun returns the likeliest run of invoices of which the
// deposit is short by up to a fifth, if there is one.
func (o *openItems) likeliestShortPaidRun() []Item {
	paid := o.deposit.Amount.Cents()
	count := len(o.invoices.items)

	var best []itemRun
	var bestWeight float64
	var bestSum int64
	end := 0
	for start := range count {
		for end < count && o.invoices.sum(itemRun{start, end}) <= paid+roundingCents {
			end++
		}
		candidate := []itemRun{{start, end}}
		sum := o.invoices.sum(candidate[0])
		if !mayBeWithholding(paid, sum) {
			continue
		}
		weight := o.weight(choice{invoices: candidate})
		if weight > bestWeight || (weight == bestWeight && sum < bestSum) {
			best, bestWeight, bestSum = candidate, weight, sum
		}
	}
	return o.oldestItemsFor(choice{invoices: best})
}
