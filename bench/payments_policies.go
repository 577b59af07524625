package main

import (
	"slices"

	"github.com/maxpaygo/maxpay-go/reconcile"
)

// policy returns the open items that a deposit closes.
type policy func(open []reconcile.Item, deposit reconcile.Deposit) []reconcile.Item

// otherPolicies are written from a description of each rule. They are not the vendors' code.
var otherPolicies = []struct {
	name   string
	decide policy
}{
	{"Max Pay's advice: the one invoice of that amount", onlyInvoiceOfAmount},
	{"Oldest first", oldestFirst},
	{"Odoo: the oldest of that amount, else the oldest that add up", odoo},
	{"Stripe: the smallest exact group of up to five, else oldest first", stripePolicy},
}

func match(open []reconcile.Item, deposit reconcile.Deposit) []reconcile.Item {
	ids := reconcile.Match(open, deposit).Closed
	return slices.DeleteFunc(slices.Clone(open), func(item reconcile.Item) bool {
		return !slices.Contains(ids, item.ID)
	})
}

func invoicesOfAmount(open []reconcile.Item, deposit reconcile.Deposit) []reconcile.Item {
	return slices.DeleteFunc(slices.Clone(open), func(item reconcile.Item) bool {
		return item.Amount != deposit.Amount
	})
}

func onlyInvoiceOfAmount(open []reconcile.Item, deposit reconcile.Deposit) []reconcile.Item {
	equal := invoicesOfAmount(open, deposit)
	if len(equal) != 1 {
		return nil
	}
	return equal
}

// oldestFirst closes invoices in order, and stops at the first that the money does not cover.
func oldestFirst(open []reconcile.Item, deposit reconcile.Deposit) []reconcile.Item {
	left := deposit.Amount.Cents()
	for i, item := range open {
		left -= item.Amount.Cents()
		if left < 0 {
			return open[:i]
		}
	}
	return open
}

func odoo(open []reconcile.Item, deposit reconcile.Deposit) []reconcile.Item {
	if equal := invoicesOfAmount(open, deposit); len(equal) > 0 {
		return equal[:1]
	}
	oldest := oldestFirst(open, deposit)
	if totalCents(oldest) != deposit.Amount.Cents() {
		return nil
	}
	return oldest
}

// stripePolicy falls back on every invoice, oldest first, that the money left still covers.
func stripePolicy(open []reconcile.Item, deposit reconcile.Deposit) []reconcile.Item {
	if group := smallestGroup(open, deposit.Amount.Cents()); group != nil {
		return group
	}
	var closed []reconcile.Item
	left := deposit.Amount.Cents()
	for _, item := range open {
		if item.Amount.Cents() <= left {
			left -= item.Amount.Cents()
			closed = append(closed, item)
		}
	}
	return closed
}

// smallestGroup returns the fewest invoices, five at most, that add up to
// cents, and the oldest such group if there are several.
func smallestGroup(open []reconcile.Item, cents int64) []reconcile.Item {
	// largest[i] is the largest amount in open[i:].
	largest := make([]int64, len(open)+1)
	for i, item := range slices.Backward(open) {
		largest[i] = max(largest[i+1], item.Amount.Cents())
	}
	// pairs has, for each sum, the pairs of indexes that give it, oldest first.
	pairs := map[int64][][2]int{}
	for i := range open {
		for j := i + 1; j < len(open); j++ {
			sum := open[i].Amount.Cents() + open[j].Amount.Cents()
			pairs[sum] = append(pairs[sum], [2]int{i, j})
		}
	}

	var find func(first, size int, missing int64) []reconcile.Item
	find = func(first, size int, missing int64) []reconcile.Item {
		if missing <= 0 || missing > int64(size)*largest[first] {
			return nil
		}
		if size == 2 {
			for _, pair := range pairs[missing] {
				if pair[0] >= first {
					return []reconcile.Item{open[pair[0]], open[pair[1]]}
				}
			}
			return nil
		}
		for i := first; i < len(open); i++ {
			left := missing - open[i].Amount.Cents()
			if size == 1 && left == 0 {
				return []reconcile.Item{open[i]}
			}
			if rest := find(i+1, size-1, left); rest != nil {
				return append(rest, open[i])
			}
		}
		return nil
	}
	for size := 1; size <= 5; size++ {
		if group := find(0, size, cents); group != nil {
			return group
		}
	}
	return nil
}
