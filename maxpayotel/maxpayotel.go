// Package maxpayotel reports a client's calls to OpenTelemetry.
//
//	client, err := maxpay.New(maxpayotel.Instrument(cfg))
//
// Each call gets a span with its outcome, and each HTTP attempt a child span.
// Metrics cover attempts, calls, waits and unknown outcomes. None of them holds a
// secret, a path's ids, a query, a body, an idempotency key or an error's message.
package maxpayotel

import (
	"net/url"
	"strconv"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
	semconv "go.opentelemetry.io/otel/semconv/v1.45.0"
	"go.opentelemetry.io/otel/trace"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/pix"
)

const scope = "github.com/maxpaygo/maxpay-go/maxpayotel"

// The attributes that OpenTelemetry has no name for.
const (
	companyKey    = attribute.Key("maxpay.company")
	callKey       = attribute.Key("maxpay.call")
	outcomeKey    = attribute.Key("maxpay.outcome")
	waitReasonKey = attribute.Key("maxpay.wait.reason")
)

// Option changes where spans or metrics go.
type Option func(*providers)

type providers struct {
	tracer trace.TracerProvider
	meter  metric.MeterProvider
}

// WithTracerProvider sends spans to provider instead of the global one.
func WithTracerProvider(provider trace.TracerProvider) Option {
	return func(p *providers) { p.tracer = provider }
}

// WithMeterProvider sends metrics to provider instead of the global one.
func WithMeterProvider(provider metric.MeterProvider) Option {
	return func(p *providers) { p.meter = provider }
}

// Instrument returns a copy of cfg that records spans and metrics. The OnCall and
// OnAttempt that cfg has are still called, and their context holds the call's span.
func Instrument(cfg maxpay.Config, opts ...Option) maxpay.Config {
	r := newRecorder("maxpay", cfg.BaseURL, cfg.Company, opts)
	cfg.OnCall = r.callHook(cfg.OnCall)
	cfg.OnAttempt = r.attemptHook(cfg.OnAttempt)
	return cfg
}

// InstrumentPIX is [Instrument] for a PIX client, whose Integration is reported as the company.
func InstrumentPIX(cfg pix.Config, opts ...Option) pix.Config {
	r := newRecorder("pix", cfg.BaseURL, cfg.Integration, opts)
	cfg.OnCall = r.callHook(cfg.OnCall)
	cfg.OnAttempt = r.attemptHook(cfg.OnAttempt)
	return cfg
}

// recorder makes the spans and metrics of one client.
type recorder struct {
	// api starts the name of a call's span, which could otherwise be the same as its attempts'.
	api     string
	company attribute.KeyValue
	server  []attribute.KeyValue
	tracer  trace.Tracer
	metrics metrics
}

func newRecorder(api, baseURL, company string, opts []Option) *recorder {
	var chosen providers
	for _, opt := range opts {
		opt(&chosen)
	}
	if chosen.tracer == nil {
		chosen.tracer = otel.GetTracerProvider()
	}
	if chosen.meter == nil {
		chosen.meter = otel.GetMeterProvider()
	}
	return &recorder{
		api:     api,
		company: companyKey.String(company),
		server:  serverAttributes(baseURL),
		tracer:  chosen.tracer.Tracer(scope, trace.WithSchemaURL(semconv.SchemaURL)),
		metrics: newMetrics(chosen.meter.Meter(scope, metric.WithSchemaURL(semconv.SchemaURL))),
	}
}

var defaultPorts = map[string]int{"http": 80, "https": 443}

func serverAttributes(baseURL string) []attribute.KeyValue {
	u, err := url.Parse(baseURL)
	if err != nil {
		return nil // the client's constructor refuses it
	}
	port, err := strconv.Atoi(u.Port())
	if err != nil {
		port = defaultPorts[u.Scheme]
	}
	return []attribute.KeyValue{semconv.ServerAddress(u.Hostname()), semconv.ServerPort(port)}
}
