package idem

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/maxpaygo/maxpay-go/internal/wait"
)

const (
	// reportTimeout bounds the journal's write after an attempt, which outlives the caller's context.
	reportTimeout = 10 * time.Second
	// reportGrace is how long after its timeout a live call needs to report back.
	reportGrace = time.Second
	// longGone is how long after its timeout an attempt needs no waiting for. It
	// covers a slow commit of its claim.
	longGone = time.Minute
)

var errOtherCredentials = fmt.Errorf("it was sent with other credentials, whose keys the server keeps apart: %w", ErrUnsettled)

// claim is the right to make one attempt. It holds what the entry said of other calls' attempts.
type claim struct {
	inFlightUntil time.Time
	lastAttempt   Moment
}

func (c *call) label() string { return cmp.Or(c.req.Label, c.operation()) }

func (c *call) wrote(e Entry) bool { return c.written != nil && c.written.Version == e.Version }

// supersede retires the earlier revisions, so that none is sent beside this one.
func (c *call) supersede(ctx context.Context) error {
	for _, key := range c.req.Supersedes {
		e, err := c.s.amend(ctx, key, func(e *Entry) bool {
			if e.Version != 0 && e.State != Refused {
				return false
			}
			e.State, e.Operation = Superseded, c.label()
			return true
		})
		if err != nil {
			return err
		}
		if e.State == InDoubt {
			return &OutcomeUnknownError{Key: key, Err: fmt.Errorf("revision %q is refused while this earlier one is in doubt: %w", c.req.Key, ErrUnsettled)}
		}
		if e.State == Done && c.req.Superseding != nil {
			if err := c.req.Superseding(e); err != nil {
				return err
			}
		}
	}
	return nil
}

// consultJournal reads the entry into e, and reports whether the call goes on. It
// runs before every attempt: between two, another call may have finished or freed the entry.
func (c *call) consultJournal(ctx context.Context, e *Entry) bool {
	var err error
	*e, err = c.awaitOtherCalls(ctx)
	if err != nil {
		c.stop(err, true)
		return false
	}
	switch {
	case e.State == Done:
		c.takeResult(*e)
		return false
	case e.State == Superseded:
		c.stop(ErrSuperseded, false)
		return false
	case e.State == InDoubt && !c.req.Matches(*e):
		c.stop(cmp.Or(c.obstacle(*e), ErrBodyChanged), false)
		return false
	}
	return true
}

// awaitOtherCalls returns the entry. For a write with a look-up, it first waits
// until no other call's attempt is in flight: the server may hold a second copy
// behind the first, apply the first, answer 500, forget the key and run the second.
func (c *call) awaitOtherCalls(ctx context.Context) (Entry, error) {
	for {
		e, err := c.s.Recall(ctx, c.req.Key)
		if err != nil || c.wrote(e) {
			return e, err
		}
		c.othersDoubt = e.State == InDoubt
		if !c.othersDoubt {
			return e, nil
		}
		c.firstSent, c.windowInherited = e.firstSent(), true
		if c.req.Lookup != nil && c.req.Matches(e) {
			changed, err := c.s.awaitReport(ctx, e)
			if err != nil {
				return e, err
			}
			if changed {
				continue
			}
		}
		c.keyMayBeLost = c.keyMayBeLost || e.keyMayBeLost()
		return e, nil
	}
}

// awaitReport waits until e changes or its attempt has timed out, and reports whether it changed.
func (s *Sender) awaitReport(ctx context.Context, e Entry) (bool, error) {
	if e.InFlightUntil.IsZero() || s.surelyPassed(ctx, e.lastAttempt(), longGone) {
		return false, nil
	}
	// Both times are from the other call's clock, so they give its timeout whatever ours says.
	timeout := min(e.InFlightUntil.Sub(e.Updated)-skewMargin, abandonAfter)
	deadline := time.Now().Add(timeout + reportGrace)
	for pause := 2 * time.Millisecond; time.Now().Before(deadline); pause = min(2*pause, 500*time.Millisecond) {
		if err := wait.For(ctx, pause); err != nil {
			return false, fmt.Errorf("waiting for another call that is sending it: %w", err)
		}
		current, err := s.Recall(ctx, e.Key)
		if err != nil || current.Version != e.Version {
			return true, err
		}
	}
	return false, nil
}

// takeResult ends the call with the result of an entry that is done.
func (c *call) takeResult(e Entry) {
	if e.BodyDigest != "" && !c.req.Matches(e) {
		c.stop(ErrBodyChanged, false)
		return
	}
	c.reply = Response{Status: e.Status, Body: e.Result, Journaled: true}
	c.err = c.decode()
	if c.err != nil {
		c.othersDoubt = true
		c.err = fmt.Errorf("the journal has the operation as done, with a result that cannot be read (%w): %w", c.err, ErrUnsettled)
	}
}

// obstacle says why an entry in doubt can never be resent, if that is so.
func (c *call) obstacle(e Entry) error {
	switch {
	case e.CredentialDigest != c.s.credential:
		return errOtherCredentials
	case c.s.now().longestSince(c.windowStart()) >= c.s.usable:
		return errWindowClosed
	}
	return nil
}

// mayResend reports whether an attempt may follow what another call left in doubt.
// That needs the server's time, and so does a first send that no shared clock would date.
func (c *call) mayResend(ctx context.Context, e Entry) bool {
	isResend := e.State == InDoubt && !c.wrote(e)
	_, journalHasClock := c.s.cfg.Journal.(Clock)
	hasSharedClock := journalHasClock || !c.s.now().Server.IsZero()
	if !isResend && hasSharedClock {
		return true
	}
	if err := c.obstacle(e); isResend && err != nil {
		c.stop(err, false)
		return false
	}
	if c.s.cfg.ProbeClock {
		if err := c.s.askServerTime(ctx); err != nil {
			c.attempts++
			c.judgeFailure(err, true)
			return false
		}
	}
	return true
}

// claim marks the write as in flight, provided that the entry is still e. It
// returns nil if another call changed the entry first, or if this call has ended.
func (c *call) claim(ctx context.Context, e Entry) (granted *claim, lostRace bool) {
	// The server's window may have opened at a refused send, so that one is kept while it can be open.
	first := e.State != InDoubt && c.written == nil
	windowPassed := first && (e.Version == 0 || c.s.surelyPassed(ctx, e.firstSent(), c.s.cfg.Window+skewMargin))
	now, err := c.s.nowWithJournal(ctx)
	if err != nil {
		c.stop(err, true)
		return nil, false
	}
	if windowPassed {
		c.firstSent, c.windowInherited = now, false
	} else if first {
		c.firstSent, c.windowInherited = e.firstSent(), true
	}
	if !c.windowIsOpen(now) {
		return nil, false
	}

	granted = new(claim)
	if e.State == InDoubt {
		granted.lastAttempt = e.lastAttempt()
		if c.req.Lookup == nil { // with one, the call has waited them out
			granted.inFlightUntil = e.InFlightUntil
		}
	}
	c.describe(&e)
	e.State, e.Status, e.Result, e.Updated = InDoubt, 0, nil, now.Local
	e.InFlightUntil = latest(granted.inFlightUntil, now.Local.Add(c.s.cfg.AttemptTimeout+skewMargin))
	e.LastAttempt = granted.lastAttempt.orLater(now.add(c.s.cfg.AttemptTimeout))
	swapped, err := c.s.journal.Swap(ctx, e)
	if err != nil {
		c.stop(err, true)
		return nil, false
	}
	if !swapped {
		return nil, true
	}
	e.Version++
	c.written = &e
	return granted, false
}

// describe makes e an entry for this call's request.
func (c *call) describe(e *Entry) {
	start := c.windowStart()
	e.Operation, e.BodyDigest, e.CredentialDigest = c.label(), c.req.digest(), c.s.credential
	e.FirstSent, e.FirstSentByServer, e.FirstSentByJournal = start.Local, start.Server, start.Journal
	e.KeyMayBeLost = c.keyMayBeLost
}

// report stores how the claimed attempt ended, or a success that needed none. If
// it cannot, the entry stays in doubt, which is safe.
func (c *call) report(ctx context.Context, claim *claim) {
	if c.err != nil && c.ownDoubt && !c.again && c.s.cfg.ProbeClock && c.windowStart().Server.IsZero() {
		_ = c.s.askServerTime(ctx) // so that whoever resends need not trust this process's clock
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), reportTimeout)
	defer cancel()
	var err error
	if c.err == nil {
		err = c.reportSuccess(ctx)
	} else {
		err = c.reportFailure(ctx, claim)
	}
	if err != nil {
		c.s.cfg.Logger.LogAttrs(ctx, slog.LevelError, "the journal keeps a finished operation in doubt",
			slog.String("key", c.req.Key), slog.String("error", err.Error()))
	}
}

func (c *call) reportSuccess(ctx context.Context) error {
	_, err := c.s.amend(ctx, c.req.Key, func(e *Entry) bool {
		if e.State == Done {
			return false
		}
		c.describe(e)
		e.State, e.Status, e.Result, e.InFlightUntil = Done, c.reply.Status, c.reply.Body, time.Time{}
		return true
	})
	return err
}

func (c *call) reportFailure(ctx context.Context, claim *claim) error {
	// A refusal of this attempt does not answer for one that another call has in flight.
	if claim.inFlightUntil.After(c.written.Updated) {
		c.othersDoubt = true
	}
	now, err := c.s.nowWithJournal(ctx)
	if err != nil {
		return err
	}
	var changed bool
	e, err := c.s.amend(ctx, c.req.Key, func(e *Entry) bool {
		switch {
		case c.wrote(*e):
			changed = true
		case e.State == Done || e.State == InDoubt: // another call has sent it since
			c.othersDoubt, changed = true, false
		default: // nor does another call's refusal answer for this attempt
			changed = c.inDoubt()
		}
		if changed {
			c.describe(e)
			e.State, e.InFlightUntil, e.LastAttempt = Refused, claim.inFlightUntil, claim.lastAttempt.orLater(now)
			if c.inDoubt() {
				e.State = InDoubt
			}
		}
		return changed
	})
	if err == nil && changed {
		c.written = &e
	}
	return err
}
