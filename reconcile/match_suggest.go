package reconcile

import (
	"cmp"
	"slices"

	maxpay "github.com/maxpaygo/maxpay-go"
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
// leading, and then the inexact suggestions, the nearest leading. An exact
// combination that is probably a coincidence comes last.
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

// inexactSuggestions returns at most one suggestion of each inexact kind, nearest first.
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
	add(SuggestNearestInvoice, o.nearestInvoice())
	add(SuggestWholeBalance, o.all)

	slices.SortStableFunc(suggestions, func(a, b Suggestion) int {
		return a.Difference.Abs().Cmp(b.Difference.Abs())
	})
	return suggestions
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
// deposit is short by up to a fifth, if there is one. A peso or less is
// rounding, not a withholding.
func (o *openItems) likeliestShortPaidRun() []Item {
	const onePeso = 100
	paid := o.deposit.Amount.Cents()
	count := len(o.invoices.items)

	var best []itemRun
	var bestWeight float64
	var bestSum int64
	end := 0
	for start := range count {
		for end < count && o.invoices.sum(itemRun{start, end}) <= paid+onePeso {
			end++
		}
		candidate := []itemRun{{start, end}}
		sum := o.invoices.sum(candidate[0])
		shortfall := sum - paid
		if shortfall <= onePeso || shortfall > sum/5 {
			continue
		}
		weight := o.weight(choice{invoices: candidate})
		if weight > bestWeight || (weight == bestWeight && sum < bestSum) {
			best, bestWeight, bestSum = candidate, weight, sum
		}
	}
	return o.oldestItemsFor(choice{invoices: best})
}
