package maxpayotel

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/metric"
	semconv "go.opentelemetry.io/otel/semconv/v1.45.0"
	"go.opentelemetry.io/otel/trace"

	maxpay "github.com/maxpaygo/maxpay-go"
)

// The values of maxpay.wait.reason.
const (
	waitBackoff   = "backoff"
	waitRateLimit = "rate_limit"
)

// attemptHook records each attempt, and then calls the user's own hook, which may be nil.
func (r *recorder) attemptHook(own func(maxpay.Attempt)) func(maxpay.Attempt) {
	return func(a maxpay.Attempt) {
		r.recordAttempt(a)
		r.recordWaits(a)
		if own != nil {
			own(a)
		}
	}
}

// recordAttempt makes the span after the fact, with the attempt's own times.
func (r *recorder) recordAttempt(a maxpay.Attempt) {
	attrs := r.attemptAttributes(a)
	ctx, span := r.tracer.Start(a.Context(), a.Method+" "+a.Route,
		trace.WithSpanKind(trace.SpanKindClient), trace.WithTimestamp(a.Start), trace.WithAttributes(attrs...))
	if a.Number > 1 {
		span.SetAttributes(semconv.HTTPRequestResendCount(a.Number - 1))
	}
	if a.Err != nil {
		span.SetStatus(codes.Error, "")
	}
	span.End(trace.WithTimestamp(a.Start.Add(a.Duration)))

	r.metrics.attemptDuration.Record(ctx, a.Duration.Seconds(), metric.WithAttributes(attrs...))
}

func (r *recorder) attemptAttributes(a maxpay.Attempt) []attribute.KeyValue {
	attrs := []attribute.KeyValue{semconv.HTTPRequestMethodKey.String(a.Method), semconv.URLTemplate(a.Route)}
	attrs = append(attrs, r.server...)
	if a.Status != 0 {
		attrs = append(attrs, semconv.HTTPResponseStatusCode(a.Status))
	}
	if a.Err != nil {
		attrs = append(attrs, semconv.ErrorTypeKey.String(attemptErrorType(a)))
	}
	return attrs
}

func attemptErrorType(a maxpay.Attempt) string {
	if a.Status >= http.StatusMultipleChoices {
		return strconv.Itoa(a.Status) // its Cause may be any word of the server's
	}
	return a.Cause
}

func (r *recorder) recordWaits(a maxpay.Attempt) {
	if a.Paced > 0 {
		r.recordWait(a.Context(), waitRateLimit, a.Paced)
	}
	if a.Backoff == 0 {
		return
	}
	reason := waitBackoff
	if a.Status == http.StatusTooManyRequests {
		reason = waitRateLimit
	}
	r.recordWait(a.Context(), reason, a.Backoff)
}

func (r *recorder) recordWait(ctx context.Context, reason string, wait time.Duration) {
	r.metrics.waitDuration.Record(ctx, wait.Seconds(), metric.WithAttributes(r.company, waitReasonKey.String(reason)))
}
