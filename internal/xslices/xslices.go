// Package xslices has the functions on slices that the standard library lacks. None changes its argument.
package xslices

import "slices"

// Filter returns the items for which keep is true.
func Filter[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// Map returns the value of each item, or nil for no items.
func Map[T, V any](items []T, value func(T) V) []V {
	values := slices.Grow([]V(nil), len(items))
	for _, item := range items {
		values = append(values, value(item))
	}
	return values
}

// GroupBy returns the items that have each key, in their order.
func GroupBy[T any, K comparable](items []T, key func(T) K) map[K][]T {
	groups := map[K][]T{}
	for _, item := range items {
		k := key(item)
		groups[k] = append(groups[k], item)
	}
	return groups
}
