package idem

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/maxpaygo/maxpay-go/internal/check"
)

// Attempt describes one finished HTTP attempt. It holds no credential, query or body.
type Attempt struct {
	Method, Path, Key string
	// Route is Path with its variable parts named, such as "/receivables/{id}/status".
	// It takes few values, so it can label a metric.
	Route string
	// Number counts the attempts of a request from 1.
	Number int
	// Status is 0 if no reply began.
	Status int
	// RequestID is the server's name for the attempt, if the reply gave one.
	RequestID string
	Start     time.Time
	Duration  time.Duration

	// Err is nil for a success.
	Err error
	// Cause is Err in a word, for a log: the API's code or else the status of a reply that is not
	// 2xx, or "timeout", "cancelled", "connection" or "unreadable-reply".
	Cause string

	// Paced is how long the client held the attempt back, after a 429 to any call.
	Paced time.Duration
	// Backoff is how long the call now waits, if another attempt is to follow.
	Backoff time.Duration

	ctx context.Context
}

// Context returns the context of the call that made the attempt.
func (a Attempt) Context() context.Context { return cmp.Or(a.ctx, context.Background()) }

// CallHook is told that a call starts. The call runs under the context that the
// hook returns, and then gives end the error that its caller gets. end may be nil.
type CallHook func(ctx context.Context, name string) (_ context.Context, end func(error))

// Call is what a caller asked for, however many requests it takes.
type Call struct {
	ctx    context.Context
	name   string
	logger *slog.Logger
	end    func(error)
}

// insideCall is the context key that marks the requests of one sender's call.
type insideCall struct{ sender *Sender }

// StartCall begins a call that may take several requests. Inside another call, it
// is part of that one. A request that is sent outside any call is a call by itself.
func (s *Sender) StartCall(ctx context.Context, name string) (context.Context, *Call) {
	if !s.reportsCall(ctx) {
		return ctx, nil
	}
	call := &Call{name: name, logger: s.cfg.Logger}
	if s.cfg.OnCall != nil {
		ctx, call.end = s.cfg.OnCall(ctx, name)
	}
	call.ctx = context.WithValue(ctx, insideCall{s}, true)
	return call.ctx, call
}

func (s *Sender) reportsCall(ctx context.Context) bool {
	watched := s.cfg.OnCall != nil || s.cfg.Logger.Enabled(ctx, slog.LevelError)
	return watched && ctx.Value(insideCall{s}) == nil
}

var errPanicked = fmt.Errorf("the call panicked: %w", ErrOutcomeUnknown)

// End reports how the call ended. Defer it. It does nothing to a nil Call.
func (c *Call) End(err *error) {
	if c == nil {
		return
	}
	if p := recover(); p != nil { // err is still nil, which would pass for a success
		c.report(errPanicked)
		panic(p)
	}
	c.report(*err)
}

func (c *Call) report(err error) {
	if errors.Is(err, ErrOutcomeUnknown) {
		var key string
		if unknown, ok := errors.AsType[*OutcomeUnknownError](err); ok {
			key = unknown.Key
		}
		c.logger.ErrorContext(c.ctx, "outcome unknown", slog.String("operation", c.name), slog.String("key", key))
	}
	if c.end != nil {
		c.end(err)
	}
}

// Route is the [Attempt.Route] of req.
func (s *Sender) Route(req *Request) string {
	if req.Route == "" && s.cfg.Route != nil {
		return s.cfg.Route(req.Path)
	}
	return cmp.Or(req.Route, req.Path)
}

// observe shows the latest attempt, which came to result, to the hooks and the log.
func (c *call) observe(ctx context.Context, result outcome) {
	if c.req.RequestID != nil {
		*c.req.RequestID = c.reply.RequestID
	}
	cfg := &c.sender.cfg
	level := slog.LevelDebug
	if result.retry {
		level = slog.LevelWarn
	}
	if cfg.OnAttempt == nil && !cfg.Logger.Enabled(ctx, level) {
		return
	}

	a := Attempt{
		Method: c.req.Method, Path: c.req.Path, Route: c.sender.Route(&c.req), Key: c.req.Key,
		Number: c.attempts, Status: c.reply.Status, RequestID: c.reply.RequestID,
		Start: c.attempt.sentAt, Duration: time.Since(c.attempt.sentAt), Paced: c.attempt.paced,
		Err: result.err, Cause: c.cause(result.err), ctx: ctx,
	}
	if c.outcome.retry {
		a.Backoff = c.outcome.wait
	}
	if cfg.OnAttempt != nil {
		cfg.OnAttempt(a)
	}
	cfg.Logger.LogAttrs(ctx, level, "attempt", a.logAttrs()...)
}

func (c *call) cause(err error) string {
	switch {
	case err == nil:
		return ""
	case errors.Is(err, errAttemptTimeout), errors.Is(err, context.DeadlineExceeded):
		return "timeout"
	case errors.Is(err, context.Canceled):
		return "cancelled"
	case c.reply.Status >= http.StatusMultipleChoices:
		return cmp.Or(c.reply.Code, strconv.Itoa(c.reply.Status))
	case c.reply.Status >= http.StatusOK:
		return "unreadable-reply"
	}
	return "connection"
}

func (a Attempt) logAttrs() []slog.Attr {
	attrs := []slog.Attr{
		slog.String("operation", a.Method+" "+a.Path), slog.String("key", a.Key),
		slog.Int("attempt", a.Number), slog.Int("status", a.Status), slog.Duration("duration", a.Duration),
	}
	if a.RequestID != "" {
		attrs = append(attrs, slog.String("request_id", a.RequestID))
	}
	if a.Err != nil {
		attrs = append(attrs, slog.String("cause", a.Cause), slog.Duration("backoff", a.Backoff))
	}
	if a.Err != nil && a.Status == 0 { // an error made from a reply may quote its body
		attrs = append(attrs, slog.String("error", a.Err.Error()))
	}
	return attrs
}

// longestLabel is well above the length of any documented code or request id.
const longestLabel = 128

// label returns a word of the server's if it is fit for a log or a metric, and else nothing.
func label(word string) string {
	isUnfit := func(r rune) bool { return !check.IsVisibleASCII(r) }
	if len(word) > longestLabel || strings.ContainsFunc(word, isUnfit) {
		return ""
	}
	return word
}
