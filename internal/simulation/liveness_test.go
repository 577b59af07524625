package simulation

import (
	"errors"
	"slices"
	"time"

	"github.com/maxpaygo/maxpay-go/idem"
)

// finish stops the faults, and requires every intent to end with its record: at
// once if it can, and else once the keys have expired and a person has settled the journal.
func (w *world) finish() {
	time.Sleep(3 * time.Minute) // for accounts that are provisioning, and slow operations
	w.restart(0)
	var waiting []*intent
	for _, in := range w.intents {
		mayWait := w.mayWait(in)
		switch c := w.rerun(in); {
		case w.isFinal(c):
			w.count("recovered at once", 1)
		case mayWait:
			waiting = append(waiting, in)
		default:
			w.violate(stuck, "%v", c)
		}
	}

	w.expireKeys()
	w.settle()
	for _, in := range waiting {
		switch c := w.rerun(in); {
		case w.isFinal(c):
			w.count("recovered later", 1)
		case errors.Is(c.err, idem.ErrUnsettled) && w.hasTwin(c):
			w.count("left to a person, beside an identical record", 1)
		default:
			w.violate(stuck, "%v", c)
		}
	}
}

// rerun asks for the intent's record as it is stored, or for a new one if there is none.
func (w *world) rerun(in *intent) *call {
	c := w.newCall(in, w.hasEnsure, in.body, in.revision)
	if live, ok := in.live(); ok {
		if c.body = original; live.content != w.api.content(in, original) {
			c.body = changed
		}
		c.revision = live.revision
	} else if _, used := in.madeBy(in.revision); used {
		c.revision++
	}
	c.replica = 0
	w.play(&round{start: w.now(), calls: []*call{c}})
	return c
}

// isFinal allows a mismatch only for a void record that no revision can pass over: one
// that holds a business key or, with no journal, one that is identical to the call's.
func (w *world) isFinal(c *call) bool {
	in := c.intent
	if _, isLive := in.live(); isLive || c.outcome() != mismatch {
		return c.outcome() == success
	}
	return in.kind.guarded() || (w.journal == nil && c.reply.content == w.api.content(in, c.body))
}

// mayWait reports whether the documentation lets an intent's next call fail with no fault.
func (w *world) mayWait(in *intent) bool {
	_, isLive := in.live()
	switch {
	case in.kind.guarded():
		return false
	case in.kind == w.hidden:
		return true
	case isLive && w.hasEnsure:
		return false
	case w.storesFailures:
		return true
	}
	return len(w.doubts(in)) > 0 && (in.varied || (w.hasEnsure && len(in.records) > 0) || !w.remembers(in.first))
}

// hasTwin reports whether a record that shows no externalId could be the call's, for all that the SDK can know.
func (w *world) hasTwin(c *call) bool {
	in := c.intent
	if in.kind != w.hidden || slices.ContainsFunc(in.entries, func(e entry) bool { return e.revision == c.revision && w.state(e) != "" }) {
		return false
	}
	return slices.ContainsFunc(w.intents, func(other *intent) bool {
		_, ok := other.find(func(r record) bool { return r.content == w.api.content(in, c.body) })
		return ok
	})
}
