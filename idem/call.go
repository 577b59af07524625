package idem

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

// call is the state of one Send. go-retryablehttp drives the loop, and the call
// is the RoundTripper under it. The outcome is kept here and not read from Do,
// which drops the last reply when it gives up or when the context ends.
type call struct {
	s   *Sender
	req Request

	started   time.Time
	firstSent time.Time // earlier than started, if the journal knows of an earlier send
	attempts  int
	renewed   bool // a 401 has had its one resend

	reply     Response
	err       error
	transient bool          // err may pass by itself
	again     bool          // another attempt is wanted
	wait      time.Duration // before it
	doubt     bool          // the write may have been applied
	refused   bool          // the server refused this very operation

	journaled, claimed bool
	entry              Entry

	// Each call has its own clients, so that Backoff can see the call, and so
	// that a failure does not close the idle connections of the shared transport.
	retrier retryablehttp.Client
	client  http.Client
	outer   retryablehttp.Request
	url     url.URL
}

func (c *call) operation() string { return c.req.Method + " " + c.req.Path }

func (c *call) run(ctx context.Context) {
	c.url = c.s.base
	c.url.Path, c.url.RawQuery = c.url.Path+c.req.Path, c.req.Query
	if strings.Contains(c.req.Path, "%") || c.url.RawPath != "" {
		c.url.RawPath = c.s.base.EscapedPath() + c.req.Path
		if c.url.Path, c.err = url.PathUnescape(c.url.RawPath); c.err != nil {
			return
		}
	}

	c.client.Transport = c
	c.retrier.HTTPClient = &c.client
	c.retrier.RetryMax = c.s.cfg.MaxAttempts // one spare, for the resend after a 401
	c.retrier.CheckRetry = func(context.Context, *http.Response, error) (bool, error) { return c.again, nil }
	c.retrier.Backoff = func(_, _ time.Duration, _ int, _ *http.Response) time.Duration { return c.wait }
	c.outer.Request = (&http.Request{Method: c.req.Method, URL: &c.url, Header: noHeader}).WithContext(ctx)

	_, err := c.retrier.Do(&c.outer) //nolint:bodyclose // RoundTrip has read and closed the real body
	if c.again {                     // the context ended during the backoff
		c.stop(err, true)
	}
}

var (
	noHeader = http.Header{}
	// finished is all that http.Client sees of any reply, so it has no redirect to follow.
	finished = &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}
)

// RoundTrip makes one attempt and decides on the next.
func (c *call) RoundTrip(outer *http.Request) (*http.Response, error) {
	c.again = false
	if req := c.prepare(outer); req != nil {
		c.attempt(req)
	}
	if c.again {
		c.schedule(outer.Context())
	}
	return finished, nil
}

// prepare does all that must come before an attempt. It returns nil if the call has ended.
func (c *call) prepare(outer *http.Request) *http.Request {
	ctx := outer.Context()
	if err := ctx.Err(); err != nil && !c.journaled {
		c.stop(err, true)
		return nil
	}
	if c.journaled && !c.claim(ctx) {
		return nil
	}
	req := c.newRequest(outer)
	if auth := c.s.cfg.Auth; auth != nil && !c.req.Anonymous {
		if err := auth.Authorize(req); err != nil {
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
	return req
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
