package maxpayotel

import (
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/metric"
)

var (
	// requestBuckets are those that OpenTelemetry advises for an HTTP client, in seconds.
	requestBuckets = []float64{0.005, 0.01, 0.025, 0.05, 0.075, 0.1, 0.25, 0.5, 0.75, 1, 2.5, 5, 7.5, 10}
	// longBuckets reach the 10 minutes for which a call waits out a rate limit.
	longBuckets = []float64{0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300, 600}
)

type metrics struct {
	attemptDuration metric.Float64Histogram
	callDuration    metric.Float64Histogram
	waitDuration    metric.Float64Histogram
	unknownOutcomes metric.Int64Counter
}

// newMetrics gives its errors to OpenTelemetry's handler: telemetry must not stop a payment.
func newMetrics(meter metric.Meter) metrics {
	seconds := func(name, description string, buckets []float64) metric.Float64Histogram {
		histogram, err := meter.Float64Histogram(name,
			metric.WithUnit("s"), metric.WithDescription(description), metric.WithExplicitBucketBoundaries(buckets...))
		if err != nil {
			otel.Handle(err)
		}
		return histogram
	}
	unknownOutcomes, err := meter.Int64Counter("maxpay.client.unknown_outcomes",
		metric.WithUnit("{call}"), metric.WithDescription("Calls that ended with a write that may have been applied."))
	if err != nil {
		otel.Handle(err)
	}
	return metrics{
		attemptDuration: seconds("http.client.request.duration", "Duration of HTTP client requests.", requestBuckets),
		callDuration:    seconds("maxpay.client.call.duration", "Duration of calls, with all their attempts and waits.", longBuckets),
		waitDuration:    seconds("maxpay.client.wait.duration", "Duration of waits before an attempt.", longBuckets),
		unknownOutcomes: unknownOutcomes,
	}
}
