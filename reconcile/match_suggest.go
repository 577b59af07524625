package reconcile

import maxpay "github.com/maxpaygo/maxpay-go"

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
// when [Match] closes nothing.
func Suggest(items []Item, deposit Deposit) []Suggestion {
	var suggestions []Suggestion
	for _, ids := range exactCombinations(items, deposit) {
		suggestions = append(suggestions, Suggestion{Kind: SuggestExactCombination, ItemIDs: ids})
	}
	var nearest *Suggestion
	for _, item := range items {
		difference, err := maxpay.AmountFromCents(deposit.Amount.Cents() - item.Amount.Cents())
		if err != nil || item.Amount.Sign() <= 0 {
			continue
		}
		if nearest == nil || difference.Abs().Cmp(nearest.Difference.Abs()) < 0 {
			nearest = &Suggestion{Kind: SuggestNearestInvoice, ItemIDs: []int64{item.ID}, Difference: difference}
		}
	}
	if nearest != nil && !nearest.Difference.IsZero() {
		suggestions = append(suggestions, *nearest)
	}
	return suggestions[:min(len(suggestions), maxSuggestions)]
}
