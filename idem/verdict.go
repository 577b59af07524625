package idem

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net/http"
	"time"
)

// Verdict is what an API makes of a reply that is not 2xx.
type Verdict uint8

const (
	// ByStatus leaves the reply to its status alone. A 409 or a 5xx then puts a
	// write in doubt, and nothing clears a doubt.
	ByStatus Verdict = iota
	// Ignored says that this attempt was not applied, for a reason that depends on
	// the server's state. An earlier attempt may still be, so its doubt stays.
	Ignored
	// Refusal says that every copy of this request must be refused, as for a fault
	// in the body itself. It clears the doubt that earlier attempts left.
	Refusal
)

// A 409 that may mean "in flight" is waited for on a schedule of its own, since
// the other copy takes as long as it does whatever the backoff is set to.
const (
	conflictPatience  = 30 * time.Second
	firstConflictWait = 100 * time.Millisecond
	lastConflictWait  = 4 * time.Second
)

// requestIDHeader is where servers and their gateways commonly name a request.
const requestIDHeader = "X-Request-Id"

// IsTemporary reports whether a reply with this status is worth another attempt.
func IsTemporary(status int) bool {
	switch status {
	case http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusInternalServerError,
		http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return true
	}
	return false
}

// outcome is what came of an attempt. The zero value is a success.
type outcome struct {
	err       error
	transient bool          // err may pass by itself
	retry     bool          // another attempt is wanted
	wait      time.Duration // before it
}

// judge says what came of an attempt that was sent, and updates the call's doubt.
func (c *call) judge(ctx context.Context, resp *http.Response, err error) outcome {
	delivery := c.attempt.delivery
	c.reply = delivery.reply
	c.reply.Request, c.reply.RequestID = &c.req, label(c.reply.Header.Get(requestIDHeader))
	c.sender.serverClock.observe(c.reply.Header, c.sender.cfg.Now(), c.isWrite())
	if delivery.resent() || (err != nil && !delivery.unsent()) {
		c.putInDoubt()
	}
	if err != nil {
		return c.judgeError(ctx, err)
	}
	if resp.StatusCode != http.StatusTooManyRequests {
		c.sender.pacer.accepted(c.attempt.sentAt)
	}
	if resp.StatusCode/100 != 2 {
		return c.judgeStatus(resp.StatusCode)
	}
	if err := c.decode(); err != nil {
		c.putInDoubt()
		// A body that ends with its connection shows no cut until it is decoded.
		return c.failed(err, errors.Is(err, io.ErrUnexpectedEOF))
	}
	return outcome{}
}

// judgeError judges an attempt that brought no whole reply.
func (c *call) judgeError(ctx context.Context, err error) outcome {
	result := c.failed(err, !isCertificateError(err) && !errors.Is(err, errReplyTooLarge))
	result.retry = result.retry && ctx.Err() == nil
	return result
}

// judgeStatus judges a reply that is not 2xx.
func (c *call) judgeStatus(status int) outcome {
	c.reply.RetryAfter = parseRetryAfter(c.reply.Header, c.sender.cfg.Now())
	verdict, err := c.sender.cfg.Judge(&c.reply)
	c.reply.Code, c.reply.RequestID = label(c.reply.Code), label(c.reply.RequestID)
	err = After(c.reply.RetryAfter, err)
	switch {
	case status >= http.StatusInternalServerError:
		c.putInDoubt()
		c.keyMayBeLost = true
		return c.failed(err, IsTemporary(status))
	case status == http.StatusTooManyRequests:
		wait := c.usualWait()
		c.sender.pacer.limited(c.attempt.sentAt, wait)
		return outcome{err: err, transient: true, retry: true, wait: wait}
	case status == http.StatusRequestTimeout:
		return c.failed(err, true)
	case status == http.StatusUnauthorized:
		if c.usesAuth() && !c.reauthorized {
			c.reauthorized = true
			return outcome{err: err, transient: c.credentialsRotate(), retry: c.sender.cfg.Auth.Rejected(c.attempt.request)}
		}
		c.failures++
		return outcome{err: err, transient: c.credentialsRotate()}
	case verdict == Refusal:
		c.ownDoubt, c.othersDoubt = false, false
	case verdict == ByStatus && status == http.StatusConflict:
		return c.judgeConflict(err)
	case status == http.StatusSeeOther:
		c.putInDoubt() // it means "applied, and the result is elsewhere"
	}
	return c.failed(err, false)
}

// judgeConflict judges a 409 that may mean that this key is in flight, from any process.
func (c *call) judgeConflict(err error) outcome {
	wasInDoubt := c.inDoubt()
	c.putInDoubt()
	if c.req.ConflictIsFinal || !c.isWrite() {
		return c.failed(err, wasInDoubt)
	}
	if c.conflicts == 0 {
		c.firstConflict = time.Now()
	}
	wait := max(doubled(firstConflictWait, c.conflicts, lastConflictWait), c.retryAfter())
	c.conflicts++
	patience := max(conflictPatience, c.sender.cfg.AttemptTimeout)
	return outcome{err: err, transient: true, retry: time.Since(c.firstConflict) < patience, wait: wait}
}

// failed counts an attempt against MaxAttempts.
func (c *call) failed(err error, transient bool) outcome {
	c.failures++
	return outcome{err: err, transient: transient, retry: transient, wait: c.usualWait()}
}

func (c *call) decode() error {
	if c.req.Decode == nil {
		return nil
	}
	return c.req.Decode(&c.reply)
}

// putInDoubt does nothing to a read.
func (c *call) putInDoubt() { c.ownDoubt = c.isWrite() }

func isCertificateError(err error) bool {
	return has[*tls.CertificateVerificationError](err) || has[x509.UnknownAuthorityError](err) ||
		has[x509.HostnameError](err) || has[x509.CertificateInvalidError](err) || has[tls.RecordHeaderError](err) ||
		errors.Is(err, http.ErrSchemeMismatch)
}

func has[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}
