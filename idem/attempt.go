package idem

import (
	"context"
	"errors"
	"log/slog"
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
	c.attempt.request, c.attempt.sentAt = signed, time.Now()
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
	if err := c.lookUp(ctx); err != nil {
		return nil, err
	}
	if err := c.checkResend(ctx, entry); err != nil {
		return nil, err
	}
	signed, err := c.sign(req)
	if err != nil {
		return nil, err
	}
	if err := c.sender.pacer.wait(ctx, c.queued); err != nil {
		return nil, err
	}
	if !c.journaled {
		return signed, nil
	}
	return signed, c.claimEntry(ctx, entry)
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

func (c *call) usesAuth() bool { return c.sender.cfg.Auth != nil && !c.req.Anonymous }

func (c *call) sign(req *http.Request) (*http.Request, error) {
	ctx := req.Context()
	if !c.usesAuth() || ctx.Err() != nil {
		return req, ctx.Err()
	}
	signed := req.Clone(ctx)
	if err := rewind(signed); err != nil { // a signature may cover the body
		return nil, err
	}
	return signed, c.sender.cfg.Auth.Authorize(signed)
}

// observe shows the latest attempt to OnAttempt and the log.
func (c *call) observe(ctx context.Context) {
	cfg := &c.sender.cfg
	a := Attempt{
		Method: c.req.Method, Path: c.req.Path, Key: c.req.Key,
		Number: c.attempts, Status: c.reply.Status, Duration: time.Since(c.attempt.sentAt), Err: c.outcome.err,
	}
	if cfg.OnAttempt != nil {
		cfg.OnAttempt(a)
	}
	level := slog.LevelDebug
	if c.outcome.retry {
		level = slog.LevelWarn
	}
	if !cfg.Logger.Enabled(ctx, level) {
		return
	}
	attrs := []slog.Attr{
		slog.String("operation", c.operation()), slog.String("key", a.Key),
		slog.Int("attempt", a.Number), slog.Int("status", a.Status), slog.Duration("duration", a.Duration),
	}
	if a.Err != nil && a.Status == 0 { // an error made from a reply may quote its body
		attrs = append(attrs, slog.String("error", a.Err.Error()))
	}
	cfg.Logger.LogAttrs(ctx, level, "attempt", attrs...)
}
