// Package simulation drives both APIs through seeded sequences of faults,
// restarts and races, and judges every answer by the fakes' own ledgers.
//
//	go test ./internal/simulation -v -run TestSimulation -ops 1000000
//
// An operation is one Create, Ensure or upload. The calls are spread over small
// worlds, each with its own seed, fake, journal and clocks.
//
// A few races make a second record whatever a client does. They occur in the worlds:
// the oracle recognises each from the fake's request log, counts it, and requires
// later calls to report both records. Any other second record is a violation.
//
// A caller that asks for a second record gets one, so the worlds have no Create
// under another spelling than the stored one, no new revision of a PIX operation that is
// done, and no two revisions at once without a journal. Nor does a document lose its
// number on a server that drops external ids, which would leave it no name at all.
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
	ops          = flag.Int("ops", fullRun, "how many operations to simulate, at least")
	firstSeed    = flag.Uint64("seed", 1, "the seed of the first world; the others count up from it")
	showRequests = flag.Bool("requests", false, "put every request in the story of a failure")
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
					w := simulate(t, seed, scenario{})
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

// scenario departs from the usual world. Its zero value does not.
type scenario struct {
	// only is the kind of every intent.
	only   kind
	tamper tamper
}

func simulate(t *testing.T, seed uint64, s scenario) (w *world) {
	synctest.Test(t, func(t *testing.T) {
		w = newWorld(t, seed, s.tamper)
		if s.only != "" {
			w.kinds = []kind{s.only}
		}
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
		"maxpay: world with no journal", "maxpay: journal required", "maxpay: batch applied",
		"maxpay: key forgotten", "maxpay: applied after the gateway gave up", "maxpay: " + racedUnderOtherKeys,
		"maxpay: found under another spelling by Ensure", "maxpay: found under another spelling by Upload",
		"maxpay: duplicate reported by Ensure", "maxpay: duplicate reported by Upload", "pix: recovered once settled",
		"maxpay: recovered later",
	}
	for _, api := range []string{"maxpay", "pix"} {
		for _, event := range []string{
			"world with a memory journal", "world with a SQLite journal",
			"outcome success", "outcome refused", "outcome unknown", "unsettled", "body changed", "superseded",
			"context ended", "restart", "crash after sending", "crash at the last journal write", "journal failed",
			"keys expired", "slept between attempts", "credentials rotated", "credentials rotated under load",
			"concurrent callers", "changed body", "revision", "settled as applied", "settled as not applied",
			"connection refused", "request arrived late", "applied though unknown", "recovered at once",
			"call with a slow clock", "call with a fast clock",
		} {
			names = append(names, api+": "+event)
		}
	}
	for _, k := range maxpayKinds {
		names = append(names, "maxpay: success of Ensure "+string(k), "maxpay: success of Create "+string(k))
		if k.isReceivable() {
			names = append(names, "maxpay: success of Upload "+string(k))
		}
	}
	for _, k := range pixKinds {
		names = append(names, "pix: success of Create "+string(k))
	}
	return append(names, expectedFaults()...)
}
