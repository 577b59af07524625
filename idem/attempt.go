package idem

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"
)

// These stop an attempt before it is sent, and never reach the caller.
var (
	errAlreadyDone  = errors.New("the journal or a look-up has the result")
	errEntryChanged = errors.New("another call changed the journal's entry")
)

// attempt is what one RoundTrip leaves for checkRetry.
type attempt struct {
	claim    *claim        // nil if the journal has none for it
	request  *http.Request // as signed; nil if nothing was sent
	paced    time.Duration // in the pacer
	sentAt   time.Time
	delivery *delivery
}

// RoundTrip implements [http.RoundTripper]. It makes one attempt, if one is safe.
func (c *call) RoundTrip(req *http.Request) (*http.Response, error) {
	c.attempt = attempt{}
	signed, err := c.prepare(req)
	for errors.Is(err, errEntryChanged) {
		signed, err = c.prepare(req)
	}
	if err != nil {
		return nil, err
	}
	// This comes last, since the machine may have slept during any step before it.
	if err := c.checkWindow(c.sender.now()); err != nil {
		return nil, err
	}
	c.attempt.request, c.attempt.sentAt, c.hasSent = signed, time.Now(), true
	resp, delivery, err := c.sender.wire.send(signed, c.sender.cfg.AttemptTimeout)
	c.attempt.delivery = delivery
	return resp, err
}

// prepare does all that must come before an attempt, and returns a signed copy of req.
func (c *call) prepare(req *http.Request) (*http.Request, error) {
	ctx := req.Context()
	entry, err := c.consultJournal(ctx)
	if err != nil {
		return nil, err
	}
	if entry.State == InDoubt && !c.req.Matches(entry) {
		return nil, c.refuseOtherBody(req, entry)
	}
	if err := c.lookUp(ctx); err != nil {
		return nil, err
	}
	signed, err := c.sign(req)
	if err != nil {
		return nil, err
	}
	if err := c.checkResend(ctx, entry); err != nil {
		return nil, err
	}
	if err := c.pace(ctx); err != nil {
		return nil, err
	}
	if !c.journaled {
		return signed, nil
	}
	return signed, c.claimEntry(ctx, entry)
}

// pace waits for the call's turn, if the client has met a rate limit.
func (c *call) pace(ctx context.Context) error {
	if !c.sender.pacer.isPacing() {
		return ctx.Err()
	}
	start := time.Now()
	err := c.sender.pacer.wait(ctx, c.queued)
	c.attempt.paced += time.Since(start)
	return err
}

// refuseOtherBody is the error for an entry in doubt that has another body. It says
// whether sending that body again could still settle it, which depends on the credentials.
func (c *call) refuseOtherBody(req *http.Request, e Entry) error {
	if c.credentialsRotate() {
		if _, err := c.sign(req); err != nil {
			return err
		}
	}
	return cmp.Or(c.checkKeyIsKnown(e), ErrBodyChanged)
}

// lookUp asks the caller whether a write in doubt was applied.
func (c *call) lookUp(ctx context.Context) error {
	if c.req.Lookup == nil || !c.inDoubt() {
		return nil
	}
	result, err := c.req.Lookup(ctx, c.keyMayBeLost)
	if err != nil || result == nil {
		return err
	}
	c.reply = Response{Body: result}
	return errAlreadyDone
}
