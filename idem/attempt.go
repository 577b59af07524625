package idem

import (
	"context"
	"log/slog"
	"net/http"
	"time"
)

// attempt sends req and judges the reply.
func (c *call) attempt(req *http.Request) {
	ctx, sent := req.Context(), time.Now()
	c.attempts++
	reply, delivery, err := c.s.wire.send(req, c.req.Body, c.s.cfg.AttemptTimeout)
	c.reply = reply
	c.s.serverClock.observe(reply.Header, c.s.cfg.Now(), c.req.Key != "")
	if delivery.resent() {
		c.suspect()
	}
	if err == nil {
		c.judgeReply(req, sent)
	} else {
		c.judgeFailure(err, delivery.unsent())
		c.again = c.again && ctx.Err() == nil
	}
	c.observe(ctx, sent)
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
