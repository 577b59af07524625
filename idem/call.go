package idem

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

const userAgent = "maxpay-go"

// call is the state of one Send, which go-retryablehttp's hooks share.
type call struct {
	sender    *Sender
	req       Request
	journaled bool
	started   time.Time // by [Config.Now]
	queued    time.Time // by the pacer's clock

	attempts      int // all of them
	failures      int // those that count against MaxAttempts
	conflicts     int
	firstConflict time.Time
	reauthorized  bool // a 401 has had its one resend
	hasSent       bool
	credential    string // the digest of the one that signed the latest attempt

	attempt attempt  // the latest
	reply   Response // to it, or the result that the journal or a look-up gave
	outcome outcome  // what came of it

	ownDoubt     bool // this call may have applied the write
	othersDoubt  bool // the journal says that another call may have
	keyMayBeLost bool

	firstSent       Moment // opens the server's window for the key
	windowInherited bool   // firstSent is another call's
	written         *Entry // the journal's entry as this call last wrote it
}

// Send makes the attempts that req needs, and returns its 2xx reply.
func (s *Sender) Send(ctx context.Context, req Request) (_ Response, err error) {
	if s.reportsCall(ctx) {
		var whole *Call
		ctx, whole = s.StartCall(ctx, req.Method+" "+s.Route(&req))
		defer whole.End(&err)
	}
	now := s.cfg.Now()
	c := &call{
		sender: s, req: req, journaled: req.Journaled && s.HasJournal(), ownDoubt: req.InDoubt, credential: s.credential,
		started: now, queued: time.Now(), firstSent: Moment{Local: now},
	}
	if req.Budget != nil {
		if err := c.resume(ctx, req.Budget); err != nil {
			c.stop(err)
			return Response{}, c.finalError()
		}
	}
	resp, err := c.run(ctx)
	c.chargeBudget(err == nil)
	return resp, err
}

func (c *call) run(ctx context.Context) (Response, error) {
	request, err := c.newRequest(ctx)
	if err != nil {
		return Response{}, &failure{operation: c.operation(), err: err}
	}
	if err := c.supersedeEarlierRevisions(ctx); err != nil {
		return Response{}, err
	}

	// Each call has a client of its own, so that the hooks can see the call.
	client := &retryablehttp.Client{
		HTTPClient:   &http.Client{Transport: c, CheckRedirect: followNoRedirect},
		CheckRetry:   c.checkRetry,
		Backoff:      c.backoff,
		ErrorHandler: func(resp *http.Response, _ error, _ int) (*http.Response, error) { return resp, c.finalError() },
		RetryMax:     math.MaxInt, // checkRetry keeps the count, since some attempts are free
	}
	_, err = client.Do(request) //nolint:bodyclose // checkRetry has read the reply into c.reply
	if c.outcome.retry {
		// The context ended during a backoff, and the library then skips its ErrorHandler.
		c.stop(err)
		err = c.finalError()
	}
	if err != nil {
		return Response{}, err
	}
	c.reply.Doubted = c.inDoubt()
	return c.reply, nil
}

func followNoRedirect(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }

func (c *call) operation() string { return c.req.Method + " " + c.req.Path }

func (c *call) isWrite() bool { return c.req.Key != "" }

func (c *call) inDoubt() bool { return c.ownDoubt || c.othersDoubt }

func (c *call) newRequest(ctx context.Context) (*retryablehttp.Request, error) {
	cfg := &c.sender.cfg
	req, err := retryablehttp.NewRequestWithContext(ctx, c.req.Method, cfg.BaseURL+c.req.Path, nil)
	if err != nil {
		return nil, err
	}
	req.URL.RawQuery = c.req.Query
	req.Header.Set("Accept", "application/json, application/problem+json")
	req.Header.Set("User-Agent", userAgent)
	if c.isWrite() && cfg.KeyHeader != "" {
		req.Header.Set(cfg.KeyHeader, c.req.Key)
	}
	if len(c.req.Body) == 0 {
		return req, nil
	}
	req.Header.Set("Content-Type", "application/json")
	return req, req.SetBody(c.req.Body)
}

// stop ends the call with cause, and keeps the last attempt's error in the chain.
func (c *call) stop(cause error) {
	err := cause
	if last := c.outcome.err; errors.Is(last, cause) {
		err = last
	} else if last != nil {
		err = fmt.Errorf("%w (the last attempt: %w)", cause, last)
	}
	delay := max(RetryAfter(cause), RetryAfter(c.outcome.err))
	c.outcome = outcome{err: After(delay, err), transient: TryLater(cause)}
}

// finalError says whether the call ended as done, refused or unknown.
func (c *call) finalError() error {
	if c.outcome.err == nil {
		return nil
	}
	err := &failure{operation: c.operation(), err: c.outcome.err, transient: c.outcome.transient}
	if !c.inDoubt() {
		return err
	}
	unknown := &OutcomeUnknownError{Key: c.req.Key, Err: err}
	if !errors.Is(err, ErrUnsettled) && !errors.Is(err, errRotated) {
		unknown.SafeUntil = c.safeUntil()
	}
	return unknown
}
