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
	t.Parallel()
	tests := []struct {
		name            string
		invoices, notes int
		unit            int64
		accounts        int
		minApplied      int
		maxMistakes     int
	}{
		{"a few notes", 8, 3, 1, 2000, 1990, 0},
		{"more notes than invoices", 5, 8, 1, 300, 295, 0},
		{"whole pesos", 8, 4, 1_00, 2000, 1950, 0},
		{"whole pesos, many notes", 12, 8, 1_00, 50, 20, 0},
		{"too many combinations to try", 30, 12, 1, 4, 0, 0},
		// So few amounts are possible that a far-fetched payment can equal a natural one.
		{"thousands of pesos", 8, 4, 1000_00, 2000, 200, 2},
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
			assert.LessOrEqual(t, wrong+appliedShort, tt.maxMistakes)
		})
	}
}

func TestMatchFindsNaturalPaymentsAmongThousandsOfItems(t *testing.T) {
	account := generatedAccount(rand.New(rand.NewPCG(3, 4)), 5000, 0, 1)
	for name, ids := range map[string][]int64{
		"one invoice":       {3210},
		"a run":             idRange(2001, 2004),
		"the oldest 200":    idRange(1, 200),
		"one skipped":       slices.Concat(idRange(1, 2), idRange(4, 6)),
		"the whole balance": idRange(1, 5000),
	} {
		t.Run(name, func(t *testing.T) {
			deposit := matchDeposit(sumOfCents(centsOfIDs(account, ids)))
			assert.Equal(t, ids, reconcile.Match(matchItems(account...), deposit).Closed)
		})
	}
}

func TestMatchDoesNotTrustTheOnlyFitInAnUnfinishedSearch(t *testing.T) {
	t.Run("small fees", func(t *testing.T) {
		account := slices.Repeat([]int64{1_00}, 2000)
		account[1000], account[1001] = 14_000_00, 16_000_00
		deposit := matchDeposit(30_000_00)
		assert.Equal(t, []int64{1001, 1002}, reconcile.Match(matchItems(account...), deposit).Closed)

		// These three fit too, but lie beyond what there is time to search.
		account[1500], account[1700], account[1900] = 10_000_00, 10_000_00, 10_000_00
		assert.Empty(t, reconcile.Match(matchItems(account...), deposit).Closed)
	})
	t.Run("invoices and notes that may cancel out", func(t *testing.T) {
		random := rand.New(rand.NewPCG(5, 6))
		var account []int64
		for range 60 {
			account = append(account, random.Int64N(1e13), -random.Int64N(1e13))
		}
		account[60] = 300_00
		assert.Empty(t, reconcile.Match(matchItems(account...), matchDeposit(300_00)).Closed)
	})
}

func TestMatchDoesNotTrustAFarFetchedOnlyFit(t *testing.T) {
	// Every amount up to the balance is exactly one combination of powers of two.
	var account []int64
	for i := range 20 {
		account = append(account, 1<<i)
	}
	items := matchItems(account...)
	assert.Empty(t, reconcile.Match(items, matchDeposit(0b1010_1001_0101_0010_0101)).Closed)
	assert.Equal(t, idRange(17, 20), reconcile.Match(items, matchDeposit(0b1111<<16)).Closed)
}

func TestMatchAgreesWithTryingEverySubset(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for range 500 {
		account := generatedAccount(random, 1+random.IntN(7), random.IntN(3), 1)
		deposit := sumOfCents(generatedPayment(random, account))

		var fits [][]int64
		for subset := range 1 << len(account) {
			ids := slices.DeleteFunc(idRange(1, int64(len(account))), func(id int64) bool {
				return subset&(1<<(id-1)) == 0
			})
			if sumOfCents(centsOfIDs(account, ids)) == deposit {
				fits = append(fits, ids)
			}
		}
		require.Len(t, fits, 1)
		require.Equal(t, fits[0], reconcile.Match(matchItems(account...), matchDeposit(deposit)).Closed, account)
	}
}
