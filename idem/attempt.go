package idem

import (
	"context"
	"fmt"
	"log/slog"
	"time"
)

// attempt sends x, reads the reply whole within the attempt's time, and judges it.
func (c *call) attempt(parent context.Context, x *exchange) {
	sent := time.Now()
	ctx, cancel := context.WithDeadline(parent, sent.Add(c.s.cfg.AttemptTimeout))
	defer cancel()

	c.attempts++
	var err error
	c.reply, err = c.s.roundTrip(x.under(ctx))
	if x.resent() {
		c.suspect()
	}
	switch {
	case err == nil:
		c.judgeReply(&x.req, sent)
	case parent.Err() != nil:
		c.judgeFailure(parent.Err(), x.unsent())
		c.again = false
	case ctx.Err() != nil:
		// Not wrapped: context.DeadlineExceeded would be taken for the caller's own.
		c.judgeFailure(fmt.Errorf("no reply within the attempt's timeout of %s", c.s.cfg.AttemptTimeout), x.unsent())
	default:
		c.judgeFailure(err, x.unsent())
	}
	c.observe(parent, sent)
}

func (c *call) observe(ctx context.Context, sent time.Time) {
	level := slog.LevelDebug
	if c.again {
		level = slog.LevelWarn
	}
	logged := c.s.cfg.Logger.Enabled(ctx, level)
	if !logged && c.s.cfg.OnAttempt == nil {
		return
	}
	a := Attempt{
		Method: c.req.Method, Path: c.req.Path, Key: c.req.Key,
		Number: c.attempts, Status: c.reply.Status, Duration: time.Since(sent), Err: c.err,
	}
	if c.s.cfg.OnAttempt != nil {
		c.s.cfg.OnAttempt(a)
	}
	if !logged {
		return
	}
	attrs := []slog.Attr{
		slog.String("operation", c.operation()), slog.String("key", a.Key),
		slog.Int("attempt", a.Number), slog.Int("status", a.Status), slog.Duration("duration", a.Duration),
	}
	if a.Err != nil && a.Status == 0 { // an error made from a reply may quote its body
		attrs = append(attrs, slog.String("error", a.Err.Error()))
	}
	c.s.cfg.Logger.LogAttrs(ctx, level, "attempt", attrs...)
}
