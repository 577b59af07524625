package reconcile_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/maxpaygo/maxpay-go/reconcile"
)

func TestSuggestSaysWhyEachFitsAndByHowMuch(t *testing.T) {
	const (
		exact       = reconcile.SuggestExactCombination
		run         = reconcile.SuggestConsecutiveRun
		nearest     = reconcile.SuggestNearestInvoice
		withholding = reconcile.SuggestPossibleWithholding
		balance     = reconcile.SuggestWholeBalance
	)
	suggest := func(kind reconcile.SuggestionKind, difference int64, ids ...int64) reconcile.Suggestion {
		return reconcile.Suggestion{Kind: kind, ItemIDs: ids, Difference: matchAmount(difference)}
	}
	type suggestions = []reconcile.Suggestion
	tests := []struct {
		name    string
		items   []int64
		deposit int64
		want    suggestions
	}{
		{
			"an ambiguous deposit", []int64{300_00, 100_00, 200_00}, 300_00,
			suggestions{suggest(exact, 0, 1), suggest(run, 0, 2, 3), suggest(balance, -300_00, 1, 2, 3)},
		},
		{
			"the three likeliest of more", []int64{500_00, 100_00, 400_00, 200_00, 300_00}, 500_00,
			suggestions{suggest(exact, 0, 1), suggest(run, 0, 2, 3), suggest(run, 0, 4, 5)},
		},
		{
			"with or without a note", []int64{100_00, 50_00, -50_00}, 100_00,
			suggestions{suggest(exact, 0, 1), suggest(balance, 0, 1, 2, 3)},
		},
		{
			"a run less a withholding", []int64{1000_00, 210_00, 5000_00}, 1190_00,
			suggestions{suggest(withholding, -20_00, 1, 2), suggest(nearest, 190_00, 1), suggest(balance, -5020_00, 1, 2, 3)},
		},
		{
			"a withholding before a nearer, smaller invoice", []int64{970_00, 1000_00}, 980_00,
			suggestions{suggest(withholding, -20_00, 2), suggest(nearest, 10_00, 1), suggest(balance, -990_00, 1, 2)},
		},
		{
			"the smallest withholding too", []int64{1200_00, 970_00, 1000_00}, 980_00,
			suggestions{suggest(withholding, -20_00, 3), suggest(withholding, -220_00, 1), suggest(nearest, 10_00, 2)},
		},
		{"short by a fifth", []int64{1000_00}, 800_00, suggestions{suggest(withholding, -200_00, 1)}},
		{"short by more than a fifth", []int64{1000_00}, 799_99, suggestions{suggest(nearest, -200_01, 1)}},
		{"short by rounding", []int64{1000_40}, 1000_00, suggestions{suggest(nearest, -40, 1)}},
		{
			"the oldest of equal invoices", []int64{90_00, 1000_00, 1000_00}, 1000_50,
			suggestions{suggest(nearest, 50, 2), suggest(withholding, -89_50, 1, 2), suggest(balance, -1089_50, 1, 2, 3)},
		},
		{
			"more than is owed", []int64{100_00, 200_00, -50_00}, 400_00,
			suggestions{suggest(balance, 150_00, 1, 2, 3), suggest(nearest, 200_00, 2)},
		},
		{"only notes", []int64{-100_00}, 100_00, nil},
		{"no items", nil, 100_00, nil},
		{"a deposit of zero", []int64{100_00}, 0, nil},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			assert.Equal(t, tt.want, reconcile.Suggest(matchItems(tt.items...), matchDeposit(tt.deposit)))
		})
	}
}
