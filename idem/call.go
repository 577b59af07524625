package idem

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// call is the state of one Send. The outcome is kept here and not read from
// go-retryablehttp, which drops the last reply when it gives up or the context ends.
type call struct {
	s   *Sender
	req Request

	started   time.Time
	firstSent time.Time // earlier than started, if the journal knows of an earlier send
	attempts  int
	renewed   bool // a 401 has had its one resend

	reply        Response
	err          error
	transient    bool          // err may pass by itself
	again        bool          // another attempt is wanted
	wait         time.Duration // before it
	doubt        bool          // the write may have been applied
	keyMayBeLost bool

	journaled, claimed bool
	entry              Entry     // as this call last claimed it
	rivalsUntil        time.Time // other calls may have it in flight until then
}

func (c *call) operation() string { return c.req.Method + " " + c.req.Path }

// step makes one attempt and decides on the next.
func (c *call) step(ctx context.Context) {
	c.again = false
	if x := c.prepare(ctx); x != nil {
		c.attempt(ctx, x)
	}
	if c.again {
		c.schedule(ctx)
	}
}

// prepare does all that must come before an attempt. It returns nil if the call has ended.
func (c *call) prepare(ctx context.Context) *exchange {
	if err := ctx.Err(); err != nil && !c.journaled {
		c.stop(err, true)
		return nil
	}
	if !c.lookUp(ctx) {
		return nil
	}
	if c.journaled && !c.claim(ctx) {
		return nil
	}
	x, err := c.newExchange(ctx)
	if err != nil {
		c.stop(err, false)
		return nil
	}
	if auth := c.s.cfg.Auth; auth != nil && !c.req.Anonymous {
		if err := auth.Authorize(&x.req); err != nil {
			c.stop(err, TryLater(err))
			return nil
		}
	}
	if err := c.s.pacer.wait(ctx); err != nil {
		c.stop(err, true)
		return nil
	}
	if c.req.Key != "" {
		switch {
		case c.doubt && c.s.expired(c.firstSent):
			c.stop(errWindowClosed, false)
			return nil
		case c.s.expired(c.started):
			c.stop(errors.New("the call outlasted the time for which the server remembers its key"), true)
			return nil
		}
	}
	return x
}

// lookUp reports whether the call goes on.
func (c *call) lookUp(ctx context.Context) bool {
	if c.req.Lookup == nil {
		return true
	}
	if c.journaled {
		e, err := c.s.Recall(ctx, c.req.Key)
		if err != nil {
			c.stop(err, true)
			return false
		}
		if e.State == Done || e.State == Superseded || (e.State == InDoubt && !c.req.Matches(e)) {
			return true
		}
		if e.State == InDoubt && e.Version != c.entry.Version {
			c.doubt = true
			c.keyMayBeLost = c.keyMayBeLost || e.Status != 0 || !e.InFlightUntil.IsZero()
		}
	}
	if !c.doubt {
		return true
	}
	result, err := c.req.Lookup(ctx, c.keyMayBeLost)
	if err != nil {
		c.stop(err, true)
		return false
	}
	if result == nil {
		return true
	}
	c.reply, c.err, c.claimed = Response{Body: result}, nil, false
	if c.journaled {
		_ = c.s.Settle(context.WithoutCancel(ctx), c.req, result) // if it fails, the next call finds the record again
	}
	return false
}

var errWindowClosed = fmt.Errorf("the server may have forgotten the key: %w", ErrUnsettled)

// schedule gives up on the next attempt if there is no budget or no time for it.
func (c *call) schedule(ctx context.Context) {
	budget := c.s.cfg.MaxAttempts
	if c.renewed {
		budget++
	}
	if c.attempts >= budget {
		c.again = false
		c.err = fmt.Errorf("gave up after %d attempts: %w", c.attempts, c.err)
	} else if err := affordable(ctx, c.wait); err != nil {
		c.stop(err, true)
	}
}

// stop ends the call with cause, and keeps the last attempt's error in the chain.
func (c *call) stop(cause error, transient bool) {
	c.again, c.transient = false, transient
	switch {
	case c.err == nil:
		c.err = cause
	case !errors.Is(c.err, cause):
		c.err = fmt.Errorf("%w (the last attempt: %w)", cause, c.err)
	}
}
