package simulation

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/idem"
)

// The rules that a world can break.
const (
	duplicate    = "duplicate"
	falseSuccess = "false success"
	falseRefusal = "false refusal"
	falseClaim   = "false claim about a stored record"
	unreported   = "duplicate not reported"
	unanswered   = "stored record not reported"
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
	// exists, mismatch and storedTwice say that there is a record, which may be the call's own.
	exists      outcome = "exists"
	mismatch    outcome = "mismatch"
	storedTwice outcome = "stored twice"
	// refused is every other error: the call added nothing.
	refused outcome = "refused"
)

func has[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

func (c *call) rowIs(outcome bulk.Outcome) bool {
	row, ok := errors.AsType[*rowError](c.err)
	return ok && row.outcome == outcome
}

func (c *call) outcome() outcome {
	switch {
	case c.err == nil:
		return success
	case len(c.reply.duplicates) > 0:
		return storedTwice
	case errors.Is(c.err, idem.ErrOutcomeUnknown), c.rowIs(bulk.Unknown):
		return unknown
	case has[*maxpay.MismatchError](c.err), c.rowIs(bulk.Conflict):
		return mismatch
	case c.method == create && (has[*maxpay.DuplicatedLegalNumberError](c.err) || has[*maxpay.AccountExistsError](c.err)):
		return exists
	case c.method == create && !c.isLiteral() && has[*maxpay.IdempotencyKeyReuseError](c.err) && c.reply.id != 0:
		return exists
	}
	return refused
}

// judge holds a round's answers against the ledger, and brings the intents up to date with it.
func (w *world) judge(r *round) {
	ledger := w.api.ledger()
	for _, in := range w.intents {
		rows := ledger[in.name()]
		for i := range rows {
			if i < len(in.records) {
				rows[i].seen, rows[i].excused = in.records[i].seen, in.records[i].excused
				continue
			}
			rows[i].seen = w.api.Now()
			rows[i].excused = w.judgeRepeat(in, rows[:i], rows[i])
			w.judgeNewRecord(r, in, rows[i])
		}
		for _, c := range r.calls {
			if c.intent == in {
				w.judgeClaims(r, c, rows, ledger)
				w.judgeSilence(c, rows)
				w.countOutcome(c)
			}
		}
		in.records = rows
	}
	for _, in := range w.intents {
		delete(ledger, in.name())
	}
	if len(ledger) > 0 {
		w.violate(falseRefusal, "nobody asked for %+v", ledger)
	}
}

// judgeRepeat holds a new record against the intent's earlier ones, and reports whether it is an unavoidable second.
func (w *world) judgeRepeat(in *intent, earlier []record, row record) (excused bool) {
	var race string
	replaced := 0
	for _, old := range earlier {
		name, unavoidable := w.api.excuse(in, old, row)
		switch {
		case unavoidable:
			race = name
		case !old.void:
			w.violate(duplicate, "%s got the record %v beside %v", in.name(), row, old)
		case old.revision == row.revision && old.content == row.content:
			w.violate(duplicate, "%s got the record %v a second time, after %v", in.name(), row, old)
		case old.content != row.content && !w.couldRecognise(in, row, old):
			// One record is live, and nothing shows that it corrects the cancelled one.
			w.count("cancelled record that shows no identity, replaced by another amount", 1)
		case !old.excused:
			replaced++
		}
	}
	// Each revision may replace one record that failed or was cancelled.
	if replaced > in.revision {
		w.violate(duplicate, "%s got the record %v with no revision, after %v", in.name(), row, earlier)
	}
	if race != "" {
		w.event(race)
	}
	return race != ""
}

// couldRecognise reports whether the call that stored row could know old as its own.
func (w *world) couldRecognise(in *intent, row, old record) bool {
	c := w.api.creator(in, row)
	return c == nil || c.canRecognise(old)
}

func (w *world) judgeNewRecord(r *round, in *intent, row record) {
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
	if in.kind == transferKind && w.journal == nil {
		w.violate(falseSuccess, "%s was paid with no journal", in.name())
	}
}

func indexOf(rows []record, id int64) int {
	return slices.IndexFunc(rows, func(row record) bool { return row.id == id })
}

// judgeClaims checks what a call was told. rows are the intent's records after the round; the intent has those from before.
func (w *world) judgeClaims(r *round, c *call, rows []record, ledger map[string][]record) {
	want := w.api.content(c.intent, c.body)
	i := indexOf(rows, c.reply.id)
	before, existed := c.intent.find(func(row record) bool { return row.id == c.reply.id })

	switch c.outcome() {
	case success:
		switch {
		case i < 0 || rows[i].content != want || (c.reply.content != "" && c.reply.content != want):
			w.violate(falseSuccess, "%v, which wanted %q; the ledger has %+v", c, want, rows)
		case c.method != create && before.void:
			w.violate(falseSuccess, "%v, which was void before the call", c)
		// A record's age tells a replay only if the call itself was short.
		case c.reply.created && existed && !r.sleepy && r.start.time.Sub(before.seen) > time.Minute:
			w.violate(falseClaim, "%v, which was there at %s", c, before.seen)
		}
	case mismatch:
		// An upload has no other word for a nameless record that may be its row.
		if c.method == upload && isNamelessIn(ledger, c.reply.id) {
			w.count("upload held back by a nameless record", 1)
		} else if i < 0 || (w.isAsAsked(c, rows[i]) && !rows[i].void) {
			w.violate(falseClaim, "%v; the ledger has %+v", c, rows)
		}
	case storedTwice:
		for _, id := range c.reply.duplicates {
			if at := indexOf(rows, id); at < 0 || rows[at].void {
				w.violate(falseClaim, "%v; the ledger has %+v", c, rows)
			}
		}
	case exists:
		if len(rows) == 0 || (c.reply.id != 0 && i < 0) {
			w.violate(falseClaim, "%v; the ledger has %+v", c, rows)
		}
	case refused:
		if has[*maxpay.IdempotencyKeyReuseError](c.err) && c.reply.id != 0 && i < 0 {
			w.violate(falseClaim, "%v; the ledger has %+v", c, rows)
		}
	}
}

// isAsAsked reports whether the call has no ground to say that the record differs. One
// that lacks the call's legal number altogether may be reported as a mismatch.
func (w *world) isAsAsked(c *call, r record) bool {
	lacksNumber := c.legalNumber != "" && r.legalNumber == ""
	// The revision and the spelling are in the body, all of which counts for Create.
	otherBody := c.revision != r.revision || c.legalNumber != r.legalNumber
	reusesKey := c.method == create && otherBody && has[*maxpay.IdempotencyKeyReuseError](c.err)
	return r.content == w.api.content(c.intent, c.body) && !lacksNumber && !reusesKey
}

func isNamelessIn(ledger map[string][]record, id int64) bool {
	for _, rows := range ledger {
		if i := indexOf(rows, id); i >= 0 {
			return rows[i].isNameless()
		}
	}
	return false
}

// judgeSilence checks that a call which looks first was told of the records that it could see.
func (w *world) judgeSilence(c *call, rows []record) {
	if !w.hasEnsure || c.intent.kind.guarded() || c.isLiteral() {
		return
	}
	var visible []int64
	for i, row := range rows {
		if row.void || !c.canRecognise(row) {
			continue
		}
		isOld := i < len(c.intent.records)
		if isOld {
			visible = append(visible, row.id)
		}
		// The call that stores a second receivable looks again, and so must see both.
		if !isOld && row.excused && c.faultFree && c.intent.kind.isReceivable() && w.api.creator(c.intent, row) == c {
			visible = append(recognised(c, rows[:i]), row.id)
			break
		}
	}

	switch {
	case len(visible) > 1:
		w.requireReport(c, visible)
	case len(visible) == 1 && len(rows) == 1 && c.faultFree:
		w.requireRecord(c, rows[0])
	}
}

func recognised(c *call, rows []record) (ids []int64) {
	for _, row := range rows {
		if !row.void && c.canRecognise(row) {
			ids = append(ids, row.id)
		}
	}
	return ids
}

func (w *world) requireReport(c *call, ids []int64) {
	isMissing := func(id int64) bool { return !slices.Contains(c.reply.duplicates, id) }
	switch {
	case !slices.ContainsFunc(ids, isMissing):
		w.count("duplicate reported by "+string(c.method), 1)
	case c.faultFree:
		w.violate(unreported, "%v; the records are %v", c, ids)
	}
}

// requireRecord is for a call that met no fault, and whose intent has had one record since before the round.
func (w *world) requireRecord(c *call, only record) {
	identical := w.isAsAsked(c, only)
	switch {
	case c.reply.id != only.id, identical && c.err != nil:
		w.violate(unanswered, "%v; the ledger has %v", c, only)
	case c.method == create && !identical && !has[*maxpay.IdempotencyKeyReuseError](c.err):
		w.violate(unanswered, "%v, which is no reuse of the key of %v", c, only)
	case identical && c.legalNumber != only.legalNumber:
		w.count("found under another spelling by "+string(c.method), 1)
	}
}

func (w *world) countOutcome(c *call) {
	w.count("outcome "+string(c.outcome()), 1)
	switch {
	case c.err == nil:
		w.count("success of "+string(c.method)+" "+string(c.intent.kind), 1)
	case errors.Is(c.err, maxpay.ErrJournalRequired):
		w.count("journal required", 1)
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
