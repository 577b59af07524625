package reconcile_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/maxpaygo/maxpay-go/reconcile"
)

// generatedAccount has invoices of 10,000 to 1,000,000 pesos, and notes a tenth
// of that size anywhere among them. Every amount is a multiple of unit centavos.
func generatedAccount(random *rand.Rand, invoices, notes int, unit int64) []int64 {
	var cents []int64
	for i := range invoices + notes {
		amount := int64(10_000_00 * math.Pow(100, random.Float64()))
		if i >= invoices {
			amount /= -10
		}
		cents = append(cents, amount/unit*unit)
	}
	random.Shuffle(len(cents), func(i, j int) { cents[i], cents[j] = cents[j], cents[i] })
	return cents
}

// generatedPayment picks a run of up to six invoices, or in one case of four
// any invoices at all, and deducts each note with even odds.
func generatedPayment(random *rand.Rand, account []int64) []int64 {
	invoices := slices.DeleteFunc(slices.Clone(account), func(c int64) bool { return c < 0 })
	for {
		if random.IntN(4) == 0 {
			random.Shuffle(len(invoices), func(i, j int) { invoices[i], invoices[j] = invoices[j], invoices[i] })
		}
		start := random.IntN(len(invoices))
		end := min(start+1+random.IntN(6), len(invoices))
		paid := slices.Clone(invoices[start:end])
		for _, cents := range account {
			if cents < 0 && random.IntN(2) == 0 {
				paid = append(paid, cents)
			}
		}
		if sumOfCents(paid) > 0 {
			return paid
		}
	}
}

func sumOfCents(cents []int64) int64 {
	var sum int64
	for _, c := range cents {
		sum += c
	}
	return sum
}

func centsOfIDs(account []int64, ids []int64) []int64 {
	var cents []int64
	for _, id := range ids {
		cents = append(cents, account[id-1])
	}
	return cents
}

func TestMatchIsNotMisledByCreditNotes(t *testing.T) {
	tests := []struct {
		name            string
		invoices, notes int
		unit            int64
		accounts        int
		minApplied      int
	}{
		{"a few notes", 8, 3, 1, 2000, 0},
		{"more notes than invoices", 5, 8, 1, 2000, 0},
		{"whole pesos", 8, 4, 1_00, 2000, 0},
		{"whole pesos, many notes", 12, 8, 1_00, 300, 0},
		{"thousands of pesos", 8, 4, 1000_00, 2000, 0},
		{"too many combinations to try", 30, 12, 1, 100, 0},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			var applied, wrong, appliedShort int
			for range tt.accounts {
				account := generatedAccount(random, tt.invoices, tt.notes, tt.unit)
				paid := generatedPayment(random, account)
				items, sum := matchItems(account...), sumOfCents(paid)

				closed := centsOfIDs(account, reconcile.Match(items, matchDeposit(sum)).Closed)
				if len(closed) > 0 {
					applied++
					require.Equal(t, sum, sumOfCents(closed))
					slices.Sort(closed)
					slices.Sort(paid)
					if !slices.Equal(closed, paid) {
						wrong++
					}
				}
				if len(reconcile.Match(items, matchDeposit(sum-sum*2/121)).Closed) > 0 {
					appliedShort++
				}
			}
			t.Logf("%d accounts: %d applied, %d wrong, %d applied when short", tt.accounts, applied, wrong, appliedShort)
			assert.GreaterOrEqual(t, applied, tt.minApplied)
			assert.Zero(t, wrong)
			assert.Zero(t, appliedShort)
		})
	}
}
