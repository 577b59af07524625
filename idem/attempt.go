package idem

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"time"
)

// maxReply is far above the largest page of a list.
const maxReply = 16 << 20

var (
	errReplyTooLarge = fmt.Errorf("the reply is larger than %d MiB", maxReply>>20)

	jsonType  = []string{"application/json"}
	jsonTypes = []string{"application/json, application/problem+json"}
	userAgent = []string{"maxpay-go"}
)

// newRequest sets no GetBody, which keeps net/http from resending a body by itself.
func (c *call) newRequest(outer *http.Request) *http.Request {
	req := outer.WithContext(outer.Context())
	req.Header = http.Header{"Accept": jsonTypes, "User-Agent": userAgent}
	if c.req.Key != "" && c.s.cfg.KeyHeader != "" {
		req.Header.Set(c.s.cfg.KeyHeader, c.req.Key)
	}
	if len(c.req.Body) > 0 {
		req.Header["Content-Type"] = jsonType
		req.Body, req.ContentLength = io.NopCloser(bytes.NewReader(c.req.Body)), int64(len(c.req.Body))
	}
	if c.s.jar != nil {
		for _, cookie := range c.s.jar.Cookies(req.URL) {
			req.AddCookie(cookie)
		}
	}
	return req
}

// wire watches the connections of one attempt.
type wire struct {
	trace  httptrace.ClientTrace
	traced atomic.Bool
	wrote  atomic.Bool
	conns  atomic.Int32
}

// unsent is proof that no byte left. A transport that reports nothing gives none.
// A connection counts as a write, since net/http may write after it has returned.
func (w *wire) unsent() bool { return w.traced.Load() && w.conns.Load() == 0 && !w.wrote.Load() }

// resent says that net/http repeated the request by itself, as it does with a
// keyed request without a body when a reused connection drops.
func (w *wire) resent() bool { return w.conns.Load() > 1 }

// attempt sends req, reads the reply whole within the attempt's time, and judges it.
func (c *call) attempt(req *http.Request) {
	parent := req.Context()
	ctx, cancel := context.WithTimeout(parent, c.s.cfg.AttemptTimeout)
	defer cancel()
	w := new(wire)
	if c.req.Key != "" {
		w.trace.GetConn = func(string) { w.traced.Store(true) }
		w.trace.GotConn = func(httptrace.GotConnInfo) { w.conns.Add(1) }
		w.trace.WroteHeaders = func() { w.wrote.Store(true) }
		ctx = httptrace.WithClientTrace(ctx, &w.trace)
	}

	c.attempts++
	c.reply = Response{}
	sent := time.Now()
	err := c.exchange(req.WithContext(ctx))
	if w.resent() {
		c.doubt = true
	}
	switch {
	case err == nil:
		c.judgeReply(req, sent)
	case parent.Err() != nil:
		c.judgeFailure(parent.Err(), w.unsent())
		c.again = false
	case ctx.Err() != nil:
		// Not wrapped: context.DeadlineExceeded would be taken for the caller's own.
		c.judgeFailure(fmt.Errorf("no reply within the attempt's timeout of %s", c.s.cfg.AttemptTimeout), w.unsent())
	default:
		c.judgeFailure(err, w.unsent())
	}
	c.observe(parent, sent)
}

func (c *call) exchange(req *http.Request) error {
	transport := c.s.transport
	if transport == nil {
		transport = http.DefaultTransport
	}
	resp, err := transport.RoundTrip(req)
	if err != nil {
		return err
	}
	if resp == nil {
		return errors.New("the transport returned neither a reply nor an error")
	}
	c.reply.Status, c.reply.Header = resp.StatusCode, resp.Header
	if c.s.jar != nil {
		c.s.jar.SetCookies(req.URL, resp.Cookies())
	}
	if resp.Body == nil {
		return nil
	}
	defer resp.Body.Close()

	if resp.ContentLength > maxReply {
		return errReplyTooLarge
	}
	body := bytes.NewBuffer(make([]byte, 0, max(resp.ContentLength, 0)+bytes.MinRead))
	if _, err := body.ReadFrom(io.LimitReader(resp.Body, maxReply+1)); err != nil {
		return fmt.Errorf("the reply was cut short: %w", err)
	}
	if body.Len() > maxReply {
		return errReplyTooLarge
	}
	c.reply.Body = body.Bytes()
	return nil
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
