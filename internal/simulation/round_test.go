package simulation

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"testing/synctest"
	"time"
)

// round is some calls that overlap. It ends when nothing is in flight, and is then judged.
type round struct {
	start moment
	calls []*call
	// faulty rounds have faults on the server's side.
	faulty bool
	// still rounds leave no request in flight after its caller has gone.
	still bool
	// sleepy rounds have a jump of the clock in the middle of their one call.
	sleepy bool
	// rotateAfter is when the credentials change, if they do.
	rotateAfter time.Duration
}

func (w *world) plan() *round {
	r := &round{start: w.now(), faulty: !oneIn(w.dice, 4)}
	first := w.someIntent()
	w.planCalls(r, first)
	if other := w.someIntent(); other != first && oneIn(w.dice, 3) {
		w.planCalls(r, other)
	}

	if w.api.refusesForNow(r) && !*stragglers {
		r.still = true
		for _, c := range r.calls {
			c.suffers(arrivesLate)
		}
	}
	switch {
	case len(r.calls) == 1 && oneIn(w.dice, 8) && (w.journal != nil || len(first.records) == 0):
		// No client can stop a request that is already on its way when the clock jumps.
		r.still, r.sleepy, r.calls[0].mishap = true, true, sleeps
	case oneIn(w.dice, 12):
		r.rotateAfter = upTo(w.dice, time.Second)
		for _, c := range r.calls {
			// With no journal, nothing joins two calls in flight under different credentials.
			c.restart = w.journal != nil && oneIn(w.dice, 2)
		}
	}
	return r
}

func (w *world) recentIntent() *intent {
	return pick(w.dice, w.intents[max(0, len(w.intents)-3):]...)
}

func (w *world) someIntent() *intent {
	if len(w.intents) > 0 && !oneIn(w.dice, 4) {
		return w.recentIntent()
	}
	in := &intent{kind: pick(w.dice, w.kinds...), number: 1, price: 100 * (1 + w.dice.Int64N(4)), ensureOnly: w.hasEnsure && oneIn(w.dice, 3)}
	for _, other := range w.intents {
		if other.kind == in.kind {
			in.number++
		}
	}
	w.api.adopt(in)
	w.intents = append(w.intents, in)
	return in
}

func (w *world) planCalls(r *round, in *intent) {
	revision, planned := w.someRevision(in), 0
	for range pick(w.dice, 1, 1, 1, 2, 2, 4) {
		c := w.newCall(in, w.hasEnsure && (in.ensureOnly || oneIn(w.dice, 2)), in.body, revision)
		if oneIn(w.dice, 6) {
			if c.body = pick(w.dice, original, changed); w.hasEnsure && oneIn(w.dice, 3) {
				c.body = invalid
			}
		}
		if in.ensureOnly && w.journal != nil && oneIn(w.dice, 2) {
			c.revision = w.someRevision(in)
		}
		if !w.documentedSafe(c) {
			continue
		}
		c.shaky, c.restart = r.faulty, oneIn(w.dice, 8)
		c.delay = upTo(w.dice, pick(w.dice, 50*time.Millisecond, 300*time.Millisecond, time.Minute))
		if oneIn(w.dice, 8) {
			c.patience = upTo(w.dice, pick(w.dice, 300*time.Millisecond, time.Minute))
		}
		if oneIn(w.dice, 3) {
			c.mishap = pick(w.dice, crashAfterSending, crashAtLastWrite, journalFails, arrivesLate)
		}
		r.calls = append(r.calls, c)
		planned++
	}
	if planned > 1 {
		w.count("concurrent callers", planned)
	}
}

func (w *world) newCall(in *intent, ensure bool, b body, revision int) *call {
	return &call{
		intent: in, ensure: ensure, body: b, revision: revision,
		dice: rand.New(rand.NewPCG(w.dice.Uint64(), 0)), replica: w.dice.IntN(len(w.replicas)),
	}
}

func (w *world) someRevision(in *intent) int {
	switch n := w.dice.IntN(10); {
	case n == 0:
		return in.revision + 1
	case n <= 4 && in.revision > 0 && w.journal != nil: // a job that has not heard of the revision
		return in.revision - 1
	}
	return in.revision
}

// documentedSafe rules out the calls that the SDK's documentation says can make a second record.
func (w *world) documentedSafe(c *call) bool {
	in := c.intent
	if in.kind.guarded() {
		return true
	}
	if c.ensure {
		// With no journal and no externalId, only an identical record can be recognised.
		_, differs := in.find(func(r record) bool { return r.content != w.api.content(in, c.body) })
		if w.journal != nil || in.kind != w.hidden || !differs {
			return true
		}
	}
	live, isLive := in.live()
	if w.journal != nil {
		// A revision after one that is done is a second operation. After one in doubt it must be refused.
		return !isLive || c.revision <= live.revision ||
			slices.ContainsFunc(w.doubts(in), func(e entry) bool { return e.revision == live.revision })
	}
	if isLive && live.revision != c.revision {
		return false
	}
	made, isMade := in.madeBy(c.revision)
	return !isMade || w.remembers(made.made)
}

func (w *world) play(r *round) {
	w.note(text("-- " + r.start.time.Format(time.DateTime)))
	// Chosen now, a process has no newer credentials than the round began with.
	var processes []*process
	for _, c := range r.calls {
		p := w.replica(c.replica, oneIn(w.dice, 2))
		w.enrol(c, p)
		processes = append(processes, p)
	}
	if r.faulty {
		w.api.disturb(r)
	}
	var calls sync.WaitGroup
	for i, c := range r.calls {
		p := processes[i]
		calls.Go(func() {
			time.Sleep(c.delay)
			if c.restart {
				p = w.restart(c.replica)
			}
			c.run(p)
			w.note(c)
		})
	}
	if r.rotateAfter > 0 {
		w.after(r.rotateAfter, func() { w.rotate("credentials rotated under load") })
	}
	calls.Wait()
	w.background.Wait()
	synctest.Wait()
	w.api.calm()
	w.judge(r)
}

func (w *world) after(d time.Duration, do func()) {
	w.background.Go(func() {
		time.Sleep(d)
		do()
	})
}

func (w *world) enrol(c *call, p *process) {
	in := c.intent
	w.tally[operations]++
	if in.first.time.IsZero() {
		in.first = w.now()
	}
	if c.body != original {
		w.count("changed body", 1)
	}
	if c.revision > 0 {
		w.count("revision", 1)
	}
	if c.revision > in.revision && c.body != invalid {
		in.body = c.body
	}
	in.revision = max(in.revision, c.revision)
	in.varied = in.varied || c.body != original || c.revision > 0 || p.rotations != w.rotations
}

func (c *call) run(p *process) {
	ctx, cancel := context.WithCancel(context.WithValue(p.life, callKey{}, c))
	defer cancel()
	switch {
	case c.patience == 0:
	case oneIn(c.dice, 2):
		defer time.AfterFunc(c.patience, cancel).Stop()
	default:
		ctx, cancel = context.WithTimeout(ctx, c.patience)
		defer cancel()
	}
	c.reply, c.err = p.client(ctx, c)
}
