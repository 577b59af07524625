package idem

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/maxpaygo/maxpay-go/internal/wait"
)

const (
	// reportGrace is how long after its timeout a live call needs to report back.
	reportGrace = time.Second
	// longGone is how long after its timeout an attempt needs no waiting for. It
	// covers a slow commit of its claim.
	longGone = time.Minute
)

// claim is the right to make one attempt. It holds what the entry said of other calls' attempts.
type claim struct {
	inFlightUntil time.Time
	lastAttempt   Moment
}

func (c *call) label() string { return cmp.Or(c.req.Label, c.operation()) }

func (c *call) wrote(e Entry) bool { return c.written != nil && c.written.Version == e.Version }

// supersedeEarlierRevisions makes sure that none of them is sent beside this one.
func (c *call) supersedeEarlierRevisions(ctx context.Context) error {
	if !c.journaled {
		return nil
	}
	for _, key := range c.req.Supersedes {
		e, err := c.sender.amend(ctx, key, func(e *Entry) bool {
			if e.Exists() && e.State != Refused {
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

// consultJournal returns the entry, or why the call ends here. It runs before every
// attempt: between two, another call may have finished or freed the entry.
func (c *call) consultJournal(ctx context.Context) (Entry, error) {
	if !c.journaled {
		return Entry{}, nil
	}
	e, err := c.awaitOtherCalls(ctx)
	switch {
	case err != nil:
		return e, err
	case e.State == Done:
		return e, c.takeResult(e)
	case e.State == Superseded:
		return e, ErrSuperseded
	}
	return e, nil
}

// awaitOtherCalls returns the entry. For a write with a look-up, it first waits
// until no other call's attempt is in flight: the server may hold a second copy
// behind the first, apply the first, answer 500, forget the key and run the second.
func (c *call) awaitOtherCalls(ctx context.Context) (Entry, error) {
	for {
		e, err := c.sender.Recall(ctx, c.req.JournalKey())
		if err != nil || c.wrote(e) {
			return e, err
		}
		c.othersDoubt = e.State == InDoubt
		if !c.othersDoubt {
			return e, nil
		}
		c.firstSent, c.windowInherited = e.firstSent(), true
		if c.req.Lookup != nil && c.req.Matches(e) {
			changed, err := c.sender.awaitReport(ctx, e)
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
	pauses := wait.NewBackoff(2*time.Millisecond, 500*time.Millisecond)
	for time.Now().Before(deadline) {
		if err := pauses.Wait(ctx); err != nil {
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
func (c *call) takeResult(e Entry) error {
	if e.BodyDigest != "" && !c.req.Matches(e) {
		return ErrBodyChanged
	}
	c.reply = Response{Status: e.Status, Body: e.Result, Journaled: true}
	if err := c.decode(); err != nil {
		c.othersDoubt = true
		return fmt.Errorf("the journal has the operation as done, with a result that cannot be read (%w): %w", err, ErrUnsettled)
	}
	return errAlreadyDone
}

// keyScope is the digest of all that must be the same for the server to recognise a resend.
func (c *call) keyScope() string {
	if c.req.JournalKey() == c.req.Key {
		return c.credential
	}
	return digest(c.credential + c.req.Key)
}

// checkKeyIsKnown fails if the server may not recognise a resend of e.
func (c *call) checkKeyIsKnown(e Entry) error {
	if e.CredentialDigest != c.keyScope() {
		return fmt.Errorf("it was sent with other credentials or another key, which the server keeps apart: %w", ErrUnsettled)
	}
	return c.checkWindow(c.sender.now())
}

// checkResend fails if no attempt may follow what the journal has in doubt. Following
// another call needs the server's time, and so does a first send that no shared clock would date.
func (c *call) checkResend(ctx context.Context, e Entry) error {
	if e.State == InDoubt {
		if err := c.checkKeyIsKnown(e); err != nil {
			return err
		}
	}
	isResend := e.State == InDoubt && !c.wrote(e)
	_, journalHasClock := c.sender.cfg.Journal.(Clock)
	hasSharedClock := journalHasClock || !c.sender.now().Server.IsZero()
	if c.sender.cfg.ProbeClock && (isResend || !hasSharedClock) {
		return c.sender.askServerTime(ctx) // for claimEntry, which checks the window again
	}
	return nil
}

// claimEntry marks the write as in flight, provided that the entry is still e.
func (c *call) claimEntry(ctx context.Context, e Entry) error {
	// The server's window may have opened at a refused send, so that one is kept while it can be open.
	firstClaimOfFreeEntry := e.State != InDoubt && c.written == nil
	windowPassed := firstClaimOfFreeEntry && (!e.Exists() || c.sender.surelyPassed(ctx, e.firstSent(), c.sender.cfg.Window+skewMargin))
	now, err := c.sender.nowWithJournal(ctx)
	if err != nil {
		return err
	}
	if windowPassed {
		c.firstSent, c.windowInherited = now, false
	} else if firstClaimOfFreeEntry {
		c.firstSent, c.windowInherited = e.firstSent(), true
	}
	if err := c.checkWindow(now); err != nil {
		return err
	}

	granted := new(claim)
	if e.State == InDoubt {
		granted.lastAttempt = e.lastAttempt()
		if c.req.Lookup == nil { // with one, the call has waited them out
			granted.inFlightUntil = e.InFlightUntil
		}
	}
	c.describe(&e)
	e.State, e.Status, e.Result, e.Updated = InDoubt, 0, nil, now.Local
	e.InFlightUntil = latest(granted.inFlightUntil, now.Local.Add(c.sender.cfg.AttemptTimeout+skewMargin))
	e.LastAttempt = granted.lastAttempt.orLater(now.add(c.sender.cfg.AttemptTimeout))
	swapped, err := c.sender.journal.Swap(ctx, e)
	if err != nil {
		return err
	}
	if !swapped {
		return errEntryChanged
	}
	e.Version++
	c.written, c.attempt.claim = &e, granted
	return nil
}

// describe makes e an entry for this call's request.
func (c *call) describe(e *Entry) {
	start := c.windowStart()
	e.Operation, e.BodyDigest, e.CredentialDigest = c.label(), c.req.digest(), c.keyScope()
	e.FirstSent, e.FirstSentByServer, e.FirstSentByJournal = start.Local, start.Server, start.Journal
	e.KeyMayBeLost = c.keyMayBeLost
}
