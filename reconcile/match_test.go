package reconcile_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/reconcile"
)

var matchDay = maxpay.MustParseDate("2026-03-31")

func matchAmount(cents int64) maxpay.Amount {
	amount, err := maxpay.AmountFromCents(cents)
	if err != nil {
		panic(err)
	}
	return amount
}

// matchItems numbers the items from 1. All were issued a week before the deposit.
func matchItems(cents ...int64) []reconcile.Item {
	items := make([]reconcile.Item, len(cents))
	for i, c := range cents {
		items[i] = reconcile.Item{ID: int64(i + 1), Amount: matchAmount(c), IssueDate: matchDay.AddDays(-7)}
	}
	return items
}

func matchDeposit(cents int64) reconcile.Deposit {
	return reconcile.Deposit{Amount: matchAmount(cents), Date: matchDay}
}

func idRange(first, last int64) []int64 {
	var ids []int64
	for id := first; id <= last; id++ {
		ids = append(ids, id)
	}
	return ids
}

func ExampleMatch() {
	issued := maxpay.MustParseDate("2026-03-02")
	items := []reconcile.Item{
		{ID: 1, Amount: maxpay.MustParseAmount("45000.00"), IssueDate: issued},
		{ID: 2, Amount: maxpay.MustParseAmount("12100.50"), IssueDate: issued},
		{ID: 3, Amount: maxpay.MustParseAmount("8300.00"), IssueDate: issued},
		{ID: 4, Amount: maxpay.MustParseAmount("-1210.00"), IssueDate: issued},
	}
	deposit := reconcile.Deposit{Amount: maxpay.MustParseAmount("55890.50"), Date: issued.AddDays(20)}

	fmt.Println(reconcile.Match(items, deposit).Closed)
	// Output: [1 2 4]
}

func TestMatchClosesOnlyWhatTheAmountsShow(t *testing.T) {
	const largest = 999_999_999_999_999_999
	tests := []struct {
		name    string
		items   []int64
		deposit int64
		want    []int64
	}{
		{"one invoice", []int64{100_00, 250_00, 410_00}, 250_00, []int64{2}},
		{"one centavo", []int64{1}, 1, []int64{1}},
		{"the whole balance", []int64{100_00, 200_00}, 300_00, []int64{1, 2}},
		{"scattered invoices", []int64{100_00, 200_00, 400_00, 800_00, 1600_00}, 2100_00, []int64{1, 3, 5}},
		{"the oldest of equal invoices", []int64{70_00, 100_00, 100_00, 100_00}, 200_00, []int64{2, 3}},
		{"an older equal invoice outside the run", []int64{100_00, 999_00, 100_00, 35_00}, 135_00, []int64{1, 4}},
		{"an invoice less a note", []int64{-30_00, 100_00, 250_00}, 220_00, []int64{1, 3}},
		{"the oldest of equal notes", []int64{100_00, -30_00, -30_00}, 70_00, []int64{1, 2}},
		{"a note that is not deducted", []int64{100_00, -30_00}, 100_00, []int64{1}},
		{"an item with nothing open", []int64{100_00, 0, 50_00}, 150_00, []int64{1, 3}},
		{
			"a run beats scattered invoices",
			[]int64{101_00, 202_00, 5000_01, 50_00, 7000_02, 9000_04, 120_00, 6000_08, 8000_16, 133_00},
			303_00, []int64{1, 2},
		},
		{"the largest amount", []int64{largest}, largest, []int64{1}},

		{"one invoice or two", []int64{100_00, 200_00, 300_00}, 300_00, nil},
		{"two runs", []int64{100_00, 400_00, 200_00, 300_00}, 500_00, nil},
		{"one invoice or another less a note", []int64{100_00, 150_00, -50_00}, 100_00, nil},
		{"a centavo short", []int64{100_00}, 99_99, nil},
		{"a centavo over", []int64{100_00}, 100_01, nil},
		{"no items", nil, 100_00, nil},
		{"only notes", []int64{-100_00}, 100_00, nil},
		{"a deposit of zero", []int64{100_00, -100_00}, 0, nil},
		{"a negative deposit", []int64{50_00, -100_00}, -50_00, nil},
		{"a sum that wraps round", append(slices.Repeat([]int64{largest}, 18), 446_744_073_709_551_734), 100, nil},
		{"items that no amount can total", []int64{largest, 100_00}, 100_00, nil},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			items := matchItems(tt.items...)
			assert.Equal(t, tt.want, reconcile.Match(items, matchDeposit(tt.deposit)).Closed)
			assert.Equal(t, matchItems(tt.items...), items, "the caller's items")
		})
	}
}

func TestMatchPaysEqualFeesOldestFirst(t *testing.T) {
	for _, tt := range []struct{ open, paid int64 }{{12, 12}, {24, 12}, {24, 24}, {60, 10}, {5000, 1}, {5000, 3}} {
		t.Run(fmt.Sprintf("%d of %d", tt.paid, tt.open), func(t *testing.T) {
			const fee = 10_000_00
			items := matchItems(slices.Repeat([]int64{fee}, int(tt.open))...)
			for i := range items {
				items[i].IssueDate = matchDay.AddDays(-30 * (len(items) - i))
			}
			assert.Equal(t, idRange(1, tt.paid), reconcile.Match(items, matchDeposit(tt.paid*fee)).Closed)
		})
	}
}

func TestMatchLetsDatesTipTheBalance(t *testing.T) {
	// The deposit is the first invoice, or the last three.
	amounts := []int64{600_00, 7000_01, 100_00, 200_00, 300_00}
	deposit := matchDeposit(600_00)
	assert.Empty(t, reconcile.Match(matchItems(amounts...), deposit).Closed)

	notYetIssued := matchItems(amounts...)
	notYetIssued[4].IssueDate = matchDay.AddDays(1)
	assert.Equal(t, []int64{1}, reconcile.Match(notYetIssued, deposit).Closed)
	assert.Empty(t, reconcile.Match(notYetIssued, reconcile.Deposit{Amount: deposit.Amount}).Closed, "no date")
	assert.Equal(t, []int64{5}, reconcile.Match(notYetIssued[4:], matchDeposit(300_00)).Closed, "an advance")

	// The deposit is the last invoice, or the first and the third.
	stale := matchItems(100_00, 7000_01, 500_00, 9000_02, 600_00)
	assert.Empty(t, reconcile.Match(stale, deposit).Closed)
	stale[0].IssueDate = matchDay.AddDays(-365)
	stale = slices.Insert(stale, 1, reconcile.Item{ID: 6, Amount: matchAmount(8000_04), IssueDate: stale[1].IssueDate})
	assert.Equal(t, []int64{5}, reconcile.Match(stale, deposit).Closed)
}
