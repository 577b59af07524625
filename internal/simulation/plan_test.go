package simulation

import (
	"slices"
	"time"
)

func (w *world) plan() *round {
	r := &round{start: w.now(), faulty: !oneIn(w.dice, 4)}
	first := w.someIntent()
	w.planCalls(r, first)
	if other := w.someIntent(); other != first && oneIn(w.dice, 3) {
		w.planCalls(r, other)
	}

	switch {
	case len(r.calls) == 1 && oneIn(w.dice, 8):
		r.sleepy, r.calls[0].mishap = true, sleeps
	case oneIn(w.dice, 12):
		r.rotateAfter = upTo(w.dice, time.Second)
		for _, c := range r.calls {
			c.restart = oneIn(w.dice, 2)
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
	in := &intent{kind: pick(w.dice, w.kinds...), number: 1, price: 100 * (1 + w.dice.Int64N(4))}
	for _, other := range w.intents {
		if other.kind == in.kind || (other.kind.isInvoice() && in.kind.isInvoice()) {
			in.number++
		}
	}
	w.api.adopt(in)
	w.intents = append(w.intents, in)
	return in
}

func (w *world) planCalls(r *round, in *intent) {
	revision := w.someRevision(in)
	// Only a journal can keep two revisions of a write with no business key from racing.
	revisionsRace := w.journal != nil && w.hasEnsure && oneIn(w.dice, 3)
	var calls []*call
	for range pick(w.dice, 1, 1, 1, 2, 2, 4) {
		c := w.newCall(in, w.someMethod(in), in.body, revision)
		if oneIn(w.dice, 6) {
			c.body = w.someBody(c)
		}
		if revisionsRace && oneIn(w.dice, 2) {
			c.revision = w.someRevision(in)
		}
		if c.method == upload {
			c.revision, c.replica = 0, uploader
		}
		if w.asksForASecondOperation(c) {
			continue
		}
		w.planTrouble(r, c)
		calls = append(calls, c)
	}
	if in.kind.isReceivable() {
		w.nameDocument(in, calls)
	}
	if len(calls) > 1 {
		w.count("concurrent callers", len(calls))
	}
	r.calls = append(r.calls, calls...)
}

func (w *world) planTrouble(r *round, c *call) {
	c.shaky, c.restart = r.faulty, oneIn(w.dice, 8)
	c.delay = upTo(w.dice, pick(w.dice, 50*time.Millisecond, 300*time.Millisecond, time.Minute))
	if oneIn(w.dice, 8) {
		c.patience = upTo(w.dice, pick(w.dice, 300*time.Millisecond, time.Minute))
	}
	if oneIn(w.dice, 3) {
		c.mishap = pick(w.dice, crashAfterSending, crashAtLastWrite, journalFails, arrivesLate)
	}
}

func (w *world) newCall(in *intent, m method, b body, revision int) *call {
	return &call{
		intent: in, method: m, body: b, revision: revision, withID: true,
		seed: w.dice.Uint64(), replica: w.dice.IntN(uploader), draws: map[string]uint64{},
	}
}

func (w *world) someMethod(in *intent) method {
	switch {
	case !w.hasEnsure:
		return create
	case in.kind.isReceivable():
		return pick(w.dice, create, ensure, upload)
	}
	return pick(w.dice, create, ensure)
}

func (w *world) someBody(c *call) body {
	if w.hasEnsure && c.method != upload {
		return pick(w.dice, original, changed, invalid)
	}
	return pick(w.dice, original, changed)
}

func (w *world) someRevision(in *intent) int {
	switch n := w.dice.IntN(10); {
	case n == 0:
		return in.revision + 1
	case n <= 4 && in.revision > 0: // a job that has not heard of the revision
		return in.revision - 1
	}
	return in.revision
}

// asksForASecondOperation reports whether c is a new revision of a PIX operation
// that is done, which is how a caller asks for another. After one in doubt it must be refused.
func (w *world) asksForASecondOperation(c *call) bool {
	live, isLive := c.intent.live()
	if w.hasEnsure || !isLive || c.revision <= live.revision {
		return false
	}
	return !slices.ContainsFunc(w.doubts(c.intent), func(e entry) bool { return e.revision == live.revision })
}
