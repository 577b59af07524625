package simulation

import (
	"errors"
	"slices"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/idem"
)

// finish stops the faults, and requires every intent to end with its record: at once if it
// can, else once the keys have expired, and only where nothing else can tell, through a person.
func (w *world) finish() {
	time.Sleep(3 * time.Minute) // for accounts that are provisioning, and slow operations
	w.restart(0)
	waiting := w.rerunAll(w.intents, "recovered at once", w.mayWait)
	w.expireKeys()
	waiting = w.rerunAll(waiting, "recovered later", w.mayNeedAPerson)
	w.settle()
	for _, in := range waiting {
		switch c := w.rerun(in); {
		case w.isFinal(c):
			w.count("recovered once settled", 1)
		case errors.Is(c.err, idem.ErrUnsettled) && w.hasNamelessRival(in):
			w.count("left to a person, beside a nameless record", 1)
		default:
			w.violate(stuck, "%v", c)
		}
	}
}

// rerunAll returns the intents that did not end, and were allowed not to.
func (w *world) rerunAll(intents []*intent, event string, mayFail func(*intent) bool) (waiting []*intent) {
	for _, in := range intents {
		allowed := mayFail(in)
		switch c := w.rerun(in); {
		case w.isFinal(c):
			w.count(event, 1)
		case allowed:
			waiting = append(waiting, in)
		default:
			w.violate(stuck, "%v", c)
		}
	}
	return waiting
}

// rerun asks for the intent's record as it is stored, or for a new one if there is none.
func (w *world) rerun(in *intent) *call {
	c := w.newCall(in, create, in.body, in.revision)
	if w.hasEnsure {
		c.method = ensure
	}
	if in.hasNumber {
		c.legalNumber = pick(w.dice, spellings(in)...)
	}
	if live, ok := in.live(); ok {
		c.body, c.revision = original, live.revision
		if live.content != w.api.content(in, original) {
			c.body = changed
		}
	} else if _, used := in.madeBy(in.revision); used || len(in.records) > in.revision {
		c.revision = max(in.revision+1, len(in.records))
	}
	c.replica = 0
	w.play(&round{start: w.now(), calls: []*call{c}})
	return c
}

// isFinal allows a mismatch only for a record that does differ, or a void one that no revision
// can pass over: one that holds a business key or, with no journal, one that is identical to the call's.
func (w *world) isFinal(c *call) bool {
	in := c.intent
	_, isLive := in.live()
	switch {
	case c.outcome() == success, c.outcome() == storedTwice:
		return true
	case errors.Is(c.err, maxpay.ErrJournalRequired):
		return in.kind == transferKind && w.journal == nil
	case c.outcome() != mismatch:
		return false
	case isLive:
		named, _ := in.find(func(r record) bool { return r.id == c.reply.id })
		return !w.isAsAsked(c, named) || (named.void && in.wasStoredTwice())
	}
	_, numbered := in.find(func(r record) bool { return r.legalNumber != "" })
	return numbered || (w.journal == nil && c.reply.content == w.api.content(in, c.body))
}

// mayWait reports whether the documentation lets an intent's next call fail with no fault.
func (w *world) mayWait(in *intent) bool {
	live, isLive := in.live()
	switch {
	case in.kind.guarded():
		return false
	case w.hasEnsure && isLive && !live.isNameless():
		return false
	case w.mayBeNameless(in):
		return true
	case in.kind == numberedKind:
		return false
	case w.storesFailures:
		return true
	}
	mayResend := !in.varied && !in.hasNumber && w.remembers(in.first) && (w.hasEnsure || !w.clockJumped)
	return len(w.doubts(in)) > 0 && (!mayResend || (w.hasEnsure && len(in.records) > 0))
}

// mayNeedAPerson reports whether a listing may be unable to settle the intent.
func (w *world) mayNeedAPerson(in *intent) bool { return !w.hasEnsure || w.mayBeNameless(in) }

// mayBeNameless reports whether a record that shows no name could be the intent's, for all that the SDK can know.
func (w *world) mayBeNameless(in *intent) bool {
	return w.dropsIDs && in.kind.isReceivable() && (in.kind != numberedKind || w.hasNamelessRival(in))
}

// hasNamelessRival reports whether a receivable of the intent's type shows no name.
func (w *world) hasNamelessRival(in *intent) bool {
	return in.kind.isReceivable() && slices.ContainsFunc(w.intents, func(other *intent) bool {
		_, nameless := other.find(record.isNameless)
		return nameless && other.kind.isReceivable() && other.kind.isInvoice() == in.kind.isInvoice()
	})
}
