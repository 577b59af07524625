package maxpayotel

import (
	"context"
	"errors"
	"strconv"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/metric"
	semconv "go.opentelemetry.io/otel/semconv/v1.45.0"
	"go.opentelemetry.io/otel/trace"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/pix"
)

// The values of maxpay.outcome.
const (
	outcomeDone       = "done"
	outcomeNotApplied = "not_applied"
	outcomeMismatch   = "mismatch"
	outcomeUnknown    = "unknown"
)

// callHook puts a span around each call, and around the user's own hook, which may be nil.
func (r *recorder) callHook(own maxpay.CallHook) maxpay.CallHook {
	return func(ctx context.Context, name string) (context.Context, func(error)) {
		start := time.Now()
		spanCtx, span := r.tracer.Start(ctx, r.api+" "+name, trace.WithAttributes(r.company, callKey.String(name)))
		callCtx := spanCtx
		var ownEnd func(error)
		if own != nil {
			callCtx, ownEnd = own(spanCtx, name)
		}
		return callCtx, func(err error) {
			defer span.End()
			if ownEnd != nil {
				ownEnd(err)
			}
			r.recordCall(spanCtx, name, time.Since(start), err)
		}
	}
}

func (r *recorder) recordCall(ctx context.Context, name string, duration time.Duration, err error) {
	span := trace.SpanFromContext(ctx)
	outcome := outcomeOf(err)
	attrs := []attribute.KeyValue{callKey.String(name), outcomeKey.String(outcome)}
	if outcome != outcomeDone {
		attrs = append(attrs, semconv.ErrorTypeKey.String(callErrorType(err)))
		span.SetStatus(codes.Error, "") // the error's message may quote a reply or a key
	}
	span.SetAttributes(attrs...)

	r.metrics.callDuration.Record(ctx, duration.Seconds(), metric.WithAttributes(attrs...))
	if outcome == outcomeUnknown {
		r.metrics.unknownOutcomes.Add(ctx, 1, metric.WithAttributes(r.company, callKey.String(name)))
	}
}

func outcomeOf(err error) string {
	switch {
	case err == nil:
		return outcomeDone
	case errors.Is(err, maxpay.ErrOutcomeUnknown):
		return outcomeUnknown
	case errors.Is(err, maxpay.ErrNotFound) && !has[*maxpay.APIError](err):
		return outcomeDone // a Find's answer, unlike a 404
	case has[*maxpay.MismatchError](err), has[*maxpay.DuplicateError](err), has[*maxpay.UpdateError](err):
		return outcomeMismatch // something is stored, so "not applied" would mislead
	}
	return outcomeNotApplied
}

// callErrorType names the kind of err, with no word that came from the server.
func callErrorType(err error) string {
	switch {
	case errors.Is(err, maxpay.ErrUnsettled):
		return "unsettled"
	case errors.Is(err, maxpay.ErrBodyChanged):
		return "body-changed"
	case errors.Is(err, maxpay.ErrListIncomplete):
		return "list-incomplete"
	case errors.Is(err, context.DeadlineExceeded):
		return "timeout"
	case errors.Is(err, context.Canceled):
		return "cancelled"
	case has[*maxpay.ValidationError](err):
		return "validation"
	case has[*maxpay.MismatchError](err), has[*maxpay.UpdateError](err):
		return "mismatch"
	case has[*maxpay.DuplicateError](err):
		return "duplicate"
	case has[*maxpay.TransferFailedError](err):
		return "transfer-failed"
	}
	if reply, ok := errors.AsType[*maxpay.APIError](err); ok {
		return strconv.Itoa(reply.StatusCode)
	}
	if reply, ok := errors.AsType[*pix.APIError](err); ok {
		return strconv.Itoa(reply.StatusCode)
	}
	return semconv.ErrorTypeOther.Value.AsString()
}

func has[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}
