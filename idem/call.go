package idem

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"
)

// call is the state of one Send. The outcome is kept here and not read from
// go-retryablehttp, which drops the last reply when it gives up or the context ends.
type call struct {
	s       *Sender
	req     Request
	started time.Time // by [Config.Now]
	queued  time.Time // by the pacer's clock

	attempts      int // all of them
	failures      int // those that count against MaxAttempts
	conflicts     int
	firstConflict time.Time
	renewed       bool // a 401 has had its one resend

	reply     Response
	err       error
	transient bool          // err may pass by itself
	again     bool          // another attempt is wanted
	wait      time.Duration // before it

	ownDoubt     bool // this call may have applied the write
	othersDoubt  bool // the journal says that another call may have
	keyMayBeLost bool

	firstSent       Moment // opens the server's window for the key
	windowInherited bool   // firstSent is another call's

	journaled bool
	written   *Entry // as this call last wrote it
}

var (
	errWindowClosed = fmt.Errorf("the server may have forgotten the key: %w", ErrUnsettled)
	errOutlasted    = errors.New("the call outlasted the time for which the server remembers its key")
)

func (c *call) operation() string { return c.req.Method + " " + c.req.Path }

func (c *call) inDoubt() bool { return c.ownDoubt || c.othersDoubt }

// step makes one attempt and decides on the next.
func (c *call) step(ctx context.Context) {
	c.again = false
	req, claim := c.prepare(ctx)
	if req != nil && c.windowIsOpen(c.s.now()) { // the machine may have slept since the claim
		c.attempt(req)
	}
	if c.again {
		c.schedule(ctx)
	}
	if claim != nil {
		c.report(ctx, claim)
	}
}

// prepare does all that must come before an attempt. It returns no request if
// there is to be none, and no claim if the call is not journaled.
func (c *call) prepare(ctx context.Context) (*http.Request, *claim) {
	for {
		var entry Entry
		if c.journaled && !c.consultJournal(ctx, &entry) {
			return nil, nil
		}
		if !c.lookUp(ctx) || (c.journaled && !c.mayResend(ctx, entry)) {
			return nil, nil
		}
		req := c.newRequest(ctx)
		if req == nil {
			return nil, nil
		}
		if err := c.s.pacer.wait(ctx, c.queued); err != nil {
			c.stop(err, true)
			return nil, nil
		}
		if !c.journaled {
			return req, nil
		}
		claim, lostRace := c.claim(ctx, entry)
		if claim != nil {
			return req, claim
		}
		if !lostRace {
			return nil, nil
		}
	}
}

// lookUp asks the caller whether a write in doubt was applied, and reports whether the call goes on.
func (c *call) lookUp(ctx context.Context) bool {
	if c.req.Lookup == nil || !c.inDoubt() {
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
	c.reply, c.err = Response{Body: result}, nil
	if c.journaled {
		c.report(ctx, nil)
	}
	return false
}

var userAgent = []string{"maxpay-go"}

// newRequest returns a signed request, or nil if the call has ended.
func (c *call) newRequest(ctx context.Context) *http.Request {
	if err := ctx.Err(); err != nil {
		c.stop(err, true)
		return nil
	}
	req, err := http.NewRequestWithContext(ctx, c.req.Method, c.s.cfg.BaseURL+c.req.Path, nil)
	if err != nil {
		c.stop(err, false)
		return nil
	}
	req.URL.RawQuery = c.req.Query
	req.Header.Set("Accept", "application/json, application/problem+json")
	req.Header["User-Agent"] = userAgent
	if c.req.Key != "" && c.s.cfg.KeyHeader != "" {
		req.Header.Set(c.s.cfg.KeyHeader, c.req.Key)
	}
	if len(c.req.Body) > 0 {
		req.Header.Set("Content-Type", "application/json")
		req.Body, req.ContentLength = io.NopCloser(bytes.NewReader(c.req.Body)), int64(len(c.req.Body)) // Auth may sign it
	}
	if auth := c.s.cfg.Auth; auth != nil && !c.req.Anonymous {
		if err := auth.Authorize(req); err != nil {
			c.stop(err, TryLater(err))
			return nil
		}
	}
	return req
}

// windowStart returns firstSent. The server's time for it may be learned only later.
func (c *call) windowStart() Moment {
	if c.firstSent.Server.IsZero() && !c.windowInherited {
		c.firstSent.Server = c.s.serverClock.at(c.firstSent.Local)
	}
	return c.firstSent
}

// windowIsOpen ends the call if any clock says that the server may have forgotten its key.
func (c *call) windowIsOpen(now Moment) bool {
	if c.req.Key == "" {
		return true
	}
	start := c.windowStart()
	switch {
	case c.inDoubt() && now.longestSince(start) >= c.s.usable:
		c.stop(errWindowClosed, false)
		return false
	case elapsed(c.started, now.Local) >= c.s.usable:
		c.stop(errOutlasted, true)
		return false
	}
	return true
}

// safeUntil is the end of the window by the local clock, brought forward if that clock is slow.
func (c *call) safeUntil() time.Time {
	now, start := c.s.now(), c.windowStart()
	slowBy := now.longestSince(start) - elapsed(start.Local, now.Local)
	return start.Local.Add(c.s.usable - slowBy.Truncate(time.Minute)).Round(0)
}

// schedule gives up on the next attempt if there is no budget or no time for it.
func (c *call) schedule(ctx context.Context) {
	if c.failures >= c.s.cfg.MaxAttempts {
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
