package simulation

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/idem"
)

// The rules that a world can break.
const (
	duplicate    = "duplicate"
	falseSuccess = "false success"
	falseRefusal = "false refusal"
	falseClaim   = "false claim about a stored record"
	stuck        = "no progress without faults"
)

type violation struct{ rule, detail string }

func (v violation) String() string { return v.rule + ": " + v.detail }

func (w *world) violate(rule, format string, args ...any) {
	w.violations = append(w.violations, violation{rule, fmt.Sprintf(format, args...)})
}

// outcome is what a caller was told.
type outcome string

const (
	success outcome = "success"
	unknown outcome = "unknown"
	// exists and mismatch say that there is a record, which may be the call's own.
	exists   outcome = "exists"
	mismatch outcome = "mismatch"
	// refused is every other error: the call added nothing.
	refused outcome = "refused"
)

func has[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

func (c *call) outcome() outcome {
	switch {
	case c.err == nil:
		return success
	case errors.Is(c.err, idem.ErrOutcomeUnknown):
		return unknown
	case has[*maxpay.MismatchError](c.err):
		return mismatch
	case !c.ensure && (has[*maxpay.DuplicatedLegalNumberError](c.err) || has[*maxpay.AccountExistsError](c.err)):
		return exists
	}
	return refused
}

// judge holds a round's answers against the ledger, and brings the intents up to date with it.
func (w *world) judge(r *round) {
	ledger := w.api.ledger()
	for _, in := range w.intents {
		rows, live := ledger[in.name()], 0
		delete(ledger, in.name())
		for i := range rows {
			if !rows[i].void {
				live++
			}
			if i < len(in.records) {
				rows[i].made, rows[i].seen = in.records[i].made, in.records[i].seen
			} else {
				rows[i].made, rows[i].seen = r.start, w.api.Now()
				w.judgeNewRecord(r, in, rows[i])
			}
		}
		// Each revision may replace one record that failed or was cancelled.
		if live > 1 || len(rows) > in.revision+1 {
			w.violate(duplicate, "%s has the records %+v", in.name(), rows)
		}
		for _, c := range r.calls {
			if c.intent == in {
				w.judgeCall(r, c, rows)
				w.countOutcome(c)
			}
		}
		in.records = rows
	}
	if len(ledger) > 0 {
		w.violate(falseRefusal, "nobody asked for %+v", ledger)
	}
}

func (w *world) judgeNewRecord(r *round, in *intent, row record) {
	if _, again := in.find(func(old record) bool { return old.revision == row.revision && old.content == row.content }); again {
		w.violate(duplicate, "%s got the record %v a second time", in.name(), row)
	}
	var told []outcome
	for _, c := range r.calls {
		if c.intent == in && w.api.content(in, c.body) == row.content && (in.kind.guarded() || c.revision == row.revision) {
			told = append(told, c.outcome())
		}
	}
	switch {
	case !slices.ContainsFunc(told, func(o outcome) bool { return o != refused }):
		w.violate(falseRefusal, "%s got the record %+v, and those who sent it were told %v", in.name(), row, told)
	case !slices.Contains(told, success) && slices.Contains(told, unknown):
		w.count("applied though unknown", 1)
	}
}

// judgeCall is given the intent's records after the round. The intent still has those from before.
func (w *world) judgeCall(r *round, c *call, rows []record) {
	want := w.api.content(c.intent, c.body)
	named := func(row record) bool { return row.id == c.reply.id }
	i := slices.IndexFunc(rows, named)
	before, existed := c.intent.find(named)

	switch c.outcome() {
	case success:
		switch {
		case i < 0 || rows[i].content != want || (c.reply.content != "" && c.reply.content != want):
			w.violate(falseSuccess, "%v, which wanted %q; the ledger has %+v", c, want, rows)
		case c.ensure && before.void:
			w.violate(falseSuccess, "%v, which was void before the call", c)
		// A record's age tells a replay only if the call itself was short.
		case c.reply.created && existed && !r.sleepy && r.start.time.Sub(before.seen) > time.Minute:
			w.violate(falseClaim, "%v, which was there at %s", c, before.seen)
		}
	case mismatch:
		if i < 0 || (rows[i].content == want && !rows[i].void) {
			w.violate(falseClaim, "%v; the ledger has %+v", c, rows)
		}
	case exists:
		if len(rows) == 0 || (c.reply.id != 0 && i < 0) {
			w.violate(falseClaim, "%v; the ledger has %+v", c, rows)
		}
	}
}

func (w *world) countOutcome(c *call) {
	w.count("outcome "+string(c.outcome()), 1)
	switch {
	case c.err == nil:
		w.count("success of "+c.method()+" "+string(c.intent.kind), 1)
	case errors.Is(c.err, idem.ErrUnsettled):
		w.count("unsettled", 1)
	case errors.Is(c.err, idem.ErrBodyChanged):
		w.count("body changed", 1)
	case errors.Is(c.err, idem.ErrSuperseded):
		w.count("superseded", 1)
	case errors.Is(c.err, context.Canceled), errors.Is(c.err, context.DeadlineExceeded):
		w.count("context ended", 1)
	case has[*maxpay.IdempotencyKeyReuseError](c.err):
		w.count("key reused", 1)
	}
}
