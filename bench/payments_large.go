package main

import (
	"math/rand/v2"
	"time"

	"github.com/maxpaygo/maxpay-go/reconcile"
)

// benchLargeAccounts times Match and Suggest on generated accounts that use up their steps.
func benchLargeAccounts() {
	const size, deposits = 5000, 20
	random := rand.New(rand.NewPCG(1, 1))
	varied := func() int64 { return 100_000 + random.Int64N(100_000_000) }
	accounts := []struct {
		name  string
		cents func(index int) int64
	}{
		{"varied amounts", func(int) int64 { return varied() }},
		{"equal amounts", func(int) int64 { return 4_500_000 }},
		{"round amounts", func(int) int64 { return 100_000 * (1 + random.Int64N(20)) }},
		{"every other one a credit note", func(index int) int64 {
			if index%2 == 1 {
				return -varied() / 10
			}
			return varied()
		}},
	}

	header("5,000 open items", "Slowest Match", "Slowest Suggest")
	for _, account := range accounts {
		items := make([]reconcile.Item, size)
		for i := range items {
			items[i] = reconcile.Item{ID: int64(i), Amount: amountOf(account.cents(i))}
		}
		var slowestMatch, slowestSuggest time.Duration
		for i := range deposits {
			// From one item up to most of the account, and every other deposit short.
			paid := items[:1+i*i*size/(deposits*deposits)]
			deposit := reconcile.Deposit{Amount: amountOf(totalCents(paid))}
			if i%2 == 1 {
				deposit = lessWithholding(deposit)
			}
			slowestMatch = max(slowestMatch, timed(func() { reconcile.Match(items, deposit) }))
			slowestSuggest = max(slowestSuggest, timed(func() { reconcile.Suggest(items, deposit) }))
		}
		row("%s | %s | %s", account.name, round(slowestMatch), round(slowestSuggest))
	}
}
