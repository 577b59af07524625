// Package simulation drives both APIs through seeded sequences of faults,
// restarts and races, and judges every answer by the fakes' own ledgers.
//
//	go test ./internal/simulation -v -run TestSimulation -ops 1000000
//
// An operation is one call to the SDK. The calls are spread over small worlds,
// each with its own seed, fake, journal and clock.
//
// Three things are kept out of the worlds, since they can make a second record:
// the calls that the SDK documents as unsafe, a change of credentials between two
// overlapping calls that share no journal, and, unless -stragglers is given, an
// abandoned attempt that the server applies after refusing a later one.
package simulation

import (
	"flag"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
)

// fullRun is enough operations for every kind of event to occur.
const fullRun = 10_000

var (
	ops       = flag.Int("ops", fullRun, "how many operations to simulate, at least")
	firstSeed = flag.Uint64("seed", 1, "the seed of the first world; the others count up from it")
	// The SDK takes a refusal of an operation as the answer to its earlier attempts too.
	stragglers = flag.Bool("stragglers", false, "let an abandoned attempt be applied after a later one was refused")
)

func TestSimulation(t *testing.T) {
	var (
		mu    sync.Mutex
		total = tally{}
		seed  = *firstSeed
	)
	next := func(finished tally) (uint64, bool) {
		mu.Lock()
		defer mu.Unlock()
		for name, n := range finished {
			total[name] += n
		}
		seed++
		return seed - 1, total[operations] < *ops && !t.Failed()
	}
	t.Run("workers", func(t *testing.T) {
		for i := range min(runtime.GOMAXPROCS(0), 1+*ops/1000) {
			t.Run(fmt.Sprint(i), func(t *testing.T) {
				t.Parallel()
				for seed, more := next(nil); more; {
					w := simulate(t, seed, nil)
					if len(w.violations) > 0 {
						t.Errorf("world %d (run it alone with -seed %[1]d -ops 1): %s\n%s", seed, w.violations[0], w.story())
					}
					seed, more = next(w.tally)
				}
			})
		}
	})

	t.Log("\n" + total.String())
	if *ops >= fullRun && !t.Failed() {
		for _, name := range expected() {
			assert.Positive(t, total[name], "%q never occurred", name)
		}
	}
}

func TestSimulationCatchesANewKeyPerAttempt(t *testing.T) {
	for name, test := range map[string]struct {
		isPix  bool
		tamper tamper
	}{
		"maxpay": {false, newHeaderKey},
		"pix":    {true, newBodyKey},
	} {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(100) {
				if isPixWorld(seed) != test.isPix {
					continue
				}
				for _, v := range simulate(t, seed, test.tamper).violations {
					if v.rule == duplicate {
						t.Logf("world %d: %s", seed, v)
						return
					}
				}
			}
			t.Error("no duplicate was found")
		})
	}
}

func simulate(t *testing.T, seed uint64, tamper tamper) (w *world) {
	synctest.Test(t, func(t *testing.T) {
		w = newWorld(t, seed, tamper)
		w.run()
	})
	return w
}

// tally counts what happened, by name.
type tally map[string]int

const operations = "operations"

func (t tally) String() string {
	var b strings.Builder
	for _, name := range slices.Sorted(maps.Keys(t)) {
		fmt.Fprintf(&b, "%9d  %s\n", t[name], name)
	}
	return b.String()
}

// expected lists what a full run must have met, or it would prove little.
func expected() []string {
	names := []string{
		"maxpay: outcome exists", "maxpay: outcome mismatch", "maxpay: key reused", "maxpay: tokens expired",
		"maxpay: request held", "maxpay: rate limited", "maxpay: record voided", "maxpay: reply replayed",
		"maxpay: world with no journal",
	}
	for _, api := range []string{"maxpay", "pix"} {
		for _, event := range []string{
			"world with a memory journal", "world with a SQLite journal",
			"outcome success", "outcome refused", "outcome unknown", "unsettled", "body changed", "superseded",
			"context ended", "restart", "crash after sending", "crash at the last journal write", "journal failed",
			"keys expired", "slept between attempts", "credentials rotated", "credentials rotated under load",
			"concurrent callers", "changed body", "revision", "settled as applied", "settled as not applied",
			"connection refused", "request arrived late", "applied though unknown", "recovered at once", "recovered later",
		} {
			names = append(names, api+": "+event)
		}
	}
	for _, k := range maxpayKinds {
		names = append(names, "maxpay: success of Ensure "+string(k), "maxpay: success of Create "+string(k))
	}
	for _, k := range pixKinds {
		names = append(names, "pix: success of Create "+string(k))
	}
	return append(names, expectedFaults()...)
}
