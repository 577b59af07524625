package idem

import (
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

// judgeFailure handles an attempt that brought no whole reply.
func (c *call) judgeFailure(err error, unsent bool) {
	c.err = err
	c.failures++
	c.transient = !isCertificateError(err) && !errors.Is(err, errReplyTooLarge)
	c.again, c.wait = c.transient, c.backoff()
	if !unsent {
		c.suspect()
	}
}

func (c *call) judgeReply(req *http.Request, sent time.Time) {
	status := c.reply.Status
	if status != http.StatusTooManyRequests {
		c.s.pacer.accepted(sent)
	}
	if status/100 == 2 {
		if c.err = c.decode(); c.err != nil {
			c.suspect()
			c.failures++
			// A body that ends with its connection shows no cut until it is decoded.
			c.transient = errors.Is(c.err, io.ErrUnexpectedEOF)
			c.again, c.wait = c.transient, c.backoff()
		}
		return
	}

	var verdict Verdict
	verdict, c.err = c.s.cfg.Judge(&c.reply)
	c.transient, c.wait = false, c.backoff()
	switch {
	case status >= http.StatusInternalServerError:
		c.suspect()
		c.keyMayBeLost = true
		c.transient = status == http.StatusInternalServerError ||
			(status >= http.StatusBadGateway && status <= http.StatusGatewayTimeout)
	case status == http.StatusTooManyRequests:
		c.transient, c.again = true, true
		c.s.pacer.limited(sent, c.wait)
		if c.s.pacer.stalled(c.queued) {
			c.stop(errStalled, true)
		}
		return
	case status == http.StatusRequestTimeout:
		c.transient = true
	case status == http.StatusUnauthorized:
		if auth := c.s.cfg.Auth; auth != nil && !c.req.Anonymous && !c.renewed && auth.Rejected(req) {
			c.renewed, c.again, c.wait = true, true, 0
			return
		}
	case verdict == Refusal:
		c.ownDoubt, c.othersDoubt = false, false
	case verdict == ByStatus && status == http.StatusConflict && c.req.Key != "" && !c.req.ConflictIsFinal:
		c.awaitConflict()
		return
	case verdict == ByStatus && status == http.StatusConflict:
		// It may mean "still in flight", which passes if the request in flight is ours.
		c.transient = c.inDoubt()
		c.suspect()
	case status == http.StatusSeeOther:
		c.suspect() // it means "applied, and the result is elsewhere"
	}
	c.failures++
	c.again = c.transient
}

// awaitConflict waits out a 409 that may mean that this key is in flight, from any process.
func (c *call) awaitConflict() {
	c.suspect()
	if c.conflicts == 0 {
		c.firstConflict = time.Now()
	}
	c.transient = true
	c.again = time.Since(c.firstConflict) < max(conflictPatience, c.s.cfg.AttemptTimeout)
	c.wait = max(doubled(firstConflictWait, c.conflicts, lastConflictWait), c.retryAfter())
	c.conflicts++
}

func (c *call) decode() error {
	if c.req.Decode == nil {
		return nil
	}
	return c.req.Decode(&c.reply)
}

// suspect puts a write in doubt.
func (c *call) suspect() { c.ownDoubt = c.req.Key != "" }

func isCertificateError(err error) bool {
	return has[*tls.CertificateVerificationError](err) || has[x509.UnknownAuthorityError](err) ||
		has[x509.HostnameError](err) || has[x509.CertificateInvalidError](err) || has[tls.RecordHeaderError](err)
}

func has[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}
