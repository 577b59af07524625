package main

import (
	"runtime"
	"slices"
	"time"
)

// contender is one way of doing a piece of work once.
type contender struct {
	name string
	do   func()
}

type timing struct {
	each          time.Duration
	allocs, bytes uint64
}

// race times the contenders in alternating rounds, so that a noisy moment hits
// them alike, and returns each one's median round.
func race(rounds, perRound int, contenders ...contender) []timing {
	results := make([][]timing, len(contenders))
	for range rounds {
		for i, c := range contenders {
			c.do()
			runtime.GC()
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			took := timed(func() {
				for range perRound {
					c.do()
				}
			})
			runtime.ReadMemStats(&after)
			n := uint64(perRound)
			results[i] = append(results[i], timing{took / time.Duration(n), (after.Mallocs - before.Mallocs + n/2) / n, (after.TotalAlloc - before.TotalAlloc) / n})
		}
	}
	medians := make([]timing, len(contenders))
	for i, r := range results {
		slices.SortFunc(r, func(a, b timing) int { return int(a.each - b.each) })
		medians[i] = r[len(r)/2]
	}
	return medians
}

// printRace prints a row for each contender. The first is ours.
func printRace(rounds, perRound int, contenders ...contender) {
	timings := race(rounds, perRound, contenders...)
	for i, t := range timings {
		row("%s | %s | %d | %d | %.2fx", contenders[i].name, round(t.each), t.allocs, t.bytes, ratio(t.each, timings[0].each))
	}
}

func raceHeader(what string) { header(what, "Median", "Allocations", "Bytes", "Time over ours") }

func timed(work func()) time.Duration {
	start := time.Now()
	work()
	return time.Since(start)
}

func ratio(a, b time.Duration) float64 { return float64(a) / float64(b) }

// round keeps three significant digits.
func round(d time.Duration) time.Duration {
	unit := time.Duration(1)
	for d/unit >= 1000 {
		unit *= 10
	}
	return d.Round(unit)
}
