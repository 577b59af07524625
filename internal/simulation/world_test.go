package simulation

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/internal/journaltest"
)

const (
	roundsPerWorld = 20
	// Real commits are slow, so few worlds have them.
	sqliteEvery = 50
)

var epoch = time.Date(2026, 5, 4, 15, 0, 0, 0, time.UTC)

// world is one fake, the processes that call it, and the journal that they share.
type world struct {
	t      *testing.T
	dice   *rand.Rand
	tamper tamper
	api    api
	traits
	journal         book // nil if there is none
	journalHasClock bool
	machines        [uploader + 1]machine
	intents         []*intent
	// clockJumped says that a process slept with a reply unread, and so took an old Date for the present.
	clockJumped bool
	fillers     int

	// mu guards what the calls of a round share.
	mu        sync.Mutex
	replicas  [uploader + 1]*process
	attempts  []*attempt
	rotations int
	tally     tally
	// background is what may outlive a call: late requests and timed events.
	background sync.WaitGroup

	log        []fmt.Stringer
	violations []violation
}

// traits is what the world must know of its API.
type traits struct {
	name      string
	kinds     []kind
	window    time.Duration
	hasEnsure bool
	// storesFailures keeps a key useless until it expires.
	storesFailures bool
	// dropsIDs says that receivables do not show their externalId.
	dropsIDs bool
}

func isPixWorld(seed uint64) bool { return seed%3 == 0 }

func newWorld(t *testing.T, seed uint64, tamper tamper) *world {
	time.Sleep(time.Until(epoch)) // The bubble's clock starts in 2000.
	w := &world{t: t, dice: rand.New(rand.NewPCG(seed, 0)), tamper: tamper, tally: tally{}}
	if isPixWorld(seed) {
		w.api, w.traits = newPix(w)
	} else {
		w.api, w.traits = newMaxpay(w)
	}
	switch {
	case seed%sqliteEvery == 0:
		w.journal = journaltest.SQLite(t).MustOpen(t)
		w.event("world with a SQLite journal")
	case isPixWorld(seed) || !oneIn(w.dice, 3):
		w.journal = new(memory)
		w.event("world with a memory journal")
	default:
		w.event("world with no journal")
	}
	w.journalHasClock = oneIn(w.dice, 2)
	for i, maxAttempts := range [...]int{0, 1, 3, 0} {
		skew := pick(w.dice, 0, 0, 10*time.Minute, 3*time.Hour) * pick[time.Duration](w.dice, -1, 1)
		w.machines[i] = machine{maxAttempts: maxAttempts, skew: skew, hasJournal: w.journal != nil, followsRotation: w.journal != nil && oneIn(w.dice, 2)}
	}
	if oneIn(w.dice, 2) { // as the command runs
		w.machines[uploader].hasJournal = false
	}
	w.note(text(fmt.Sprintf("%+v, journal has a clock: %t", w.machines, w.journalHasClock)))
	return w
}

func (w *world) run() {
	for range roundsPerWorld {
		w.interlude()
		w.play(w.plan())
		if len(w.violations) > 0 {
			return
		}
	}
	w.finish()
}

// interlude is what happens while no call is running.
func (w *world) interlude() {
	switch w.dice.IntN(12) {
	case 0:
		w.expireKeys()
	case 1:
		time.Sleep(w.window - upTo(w.dice, 15*time.Minute))
		w.event("keys about to expire")
	case 2:
		time.Sleep(upTo(w.dice, w.window/2))
	case 3:
		w.rotate("credentials rotated")
	case 4:
		w.settle()
	case 5, 6:
		if len(w.intents) > 0 {
			in := w.recentIntent()
			if r, ok := in.live(); ok {
				w.api.void(in, r)
				w.judge(&round{start: w.now()})
			}
		}
	}
}

func (w *world) expireKeys() {
	time.Sleep(w.window + upTo(w.dice, w.window))
	w.event("keys expired")
}

func (w *world) rotate(event string) {
	w.mu.Lock()
	w.api.RotateCredentials()
	w.rotations++
	w.mu.Unlock()
	w.event(event)
}

func (w *world) now() moment { return moment{w.api.Now(), w.rotations} }

// remembers reports whether a key first sent at m is well inside its window by every clock, under the same credentials.
func (w *world) remembers(m moment) bool {
	var slowest, fastest time.Duration
	for _, replica := range w.machines {
		slowest, fastest = min(slowest, replica.skew), max(fastest, replica.skew)
	}
	return m.rotations == w.rotations && w.api.Now().Sub(m.time)+fastest-slowest < w.window*3/4
}

func (w *world) state(e entry) idem.State {
	stored, err := w.journal.Get(w.t.Context(), e.id)
	require.NoError(w.t, err)
	return stored.State
}

// doubts returns the intent's entries that are in doubt now.
func (w *world) doubts(in *intent) (open []entry) {
	for _, e := range in.entries {
		if w.state(e) == idem.InDoubt {
			open = append(open, e)
		}
	}
	return open
}

// settle is a person who reads the server's ledger, and tells the journal the truth.
func (w *world) settle() {
	for _, in := range w.intents {
		for _, e := range w.doubts(in) {
			if r, applied := in.madeBy(e.revision); applied {
				require.NoError(w.t, w.journal.SettleApplied(w.t.Context(), e.id, fmt.Appendf(nil, `{"id":%d}`, r.id)))
				w.event("settled as applied")
			} else {
				require.NoError(w.t, w.journal.SettleNotApplied(w.t.Context(), e.id))
				w.event("settled as not applied")
			}
		}
	}
}

func (w *world) count(name string, n int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.tally[w.name+": "+name] += n
}

// event counts something, and notes it for the story of a failure.
func (w *world) event(name string) {
	w.count(name, 1)
	w.note(text(name))
}

func (w *world) note(line fmt.Stringer) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.log = append(w.log, line)
}

type text string

func (t text) String() string { return string(t) }

func (w *world) story() string {
	var b strings.Builder
	for _, line := range w.log {
		fmt.Fprintln(&b, line)
	}
	return b.String()
}
