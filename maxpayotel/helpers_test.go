package maxpayotel_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/attribute"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/maxpayotel"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

const taxID = "20123456786"

// world is a fake with one account, and exporters that keep everything in memory.
type world struct {
	fake    *maxpaytest.Server
	invoice maxpay.ReceivableParams
	spans   *tracetest.InMemoryExporter
	reader  *sdkmetric.ManualReader
	options []maxpayotel.Option
}

// inBubble runs a test on a fake clock.
func inBubble(t *testing.T, test func(*testing.T, world)) {
	synctest.Test(t, func(t *testing.T) {
		w := world{fake: maxpaytest.New(), spans: tracetest.NewInMemoryExporter(), reader: sdkmetric.NewManualReader()}
		defer w.fake.Close()
		w.options = []maxpayotel.Option{
			maxpayotel.WithTracerProvider(sdktrace.NewTracerProvider(sdktrace.WithSyncer(w.spans))),
			maxpayotel.WithMeterProvider(sdkmetric.NewMeterProvider(sdkmetric.WithReader(w.reader))),
		}
		w.invoice = seedInvoice(w.fake)
		test(t, w)
	})
}

// seedInvoice stores an account, and returns an invoice that can be sent for it.
func seedInvoice(fake *maxpaytest.Server) maxpay.ReceivableParams {
	customer := fake.SeedClient(maxpaytest.Client{BusinessName: "Kiosco Sur", TaxID: taxID})
	account := fake.SeedAccount(maxpaytest.Account{ClientID: customer.ID})
	return maxpay.ReceivableParams{AccountID: account.ID, Type: maxpay.Invoice, Amount: maxpay.MustParseAmount("450"), LegalNumber: "0001-00000001"}
}

func (w world) config() maxpay.Config {
	cfg := w.fake.Config()
	cfg.Company, cfg.MaxRetryAfter = "norte", time.Minute
	return cfg
}

// client returns an instrumented client that has logged in, and forgets the spans of that.
func (w world) client(t *testing.T, cfg maxpay.Config) *maxpay.Client {
	client, err := maxpay.New(maxpayotel.Instrument(cfg, w.options...))
	require.NoError(t, err)
	_, err = client.Scopes(t.Context())
	require.NoError(t, err)
	w.spans.Reset()
	return client
}

// lastCall returns the span that ended last, and those before it.
func (w world) lastCall(t *testing.T) (call tracetest.SpanStub, attempts tracetest.SpanStubs) {
	spans := w.spans.GetSpans()
	require.NotEmpty(t, spans)
	return spans[len(spans)-1], spans[:len(spans)-1]
}

func (w world) metrics(t *testing.T) map[string]metricdata.Metrics {
	var collected metricdata.ResourceMetrics
	require.NoError(t, w.reader.Collect(t.Context(), &collected))
	byName := map[string]metricdata.Metrics{}
	for _, scope := range collected.ScopeMetrics {
		for _, m := range scope.Metrics {
			byName[m.Name] = m
		}
	}
	return byName
}

// histogram returns a metric's points by their attributes, written as "a=1,b=2".
func (w world) histogram(t *testing.T, name string) map[string]metricdata.HistogramDataPoint[float64] {
	m, ok := w.metrics(t)[name]
	require.True(t, ok, name)
	require.Equal(t, "s", m.Unit)
	points := map[string]metricdata.HistogramDataPoint[float64]{}
	for _, point := range m.Data.(metricdata.Histogram[float64]).DataPoints {
		points[point.Attributes.Encoded(attribute.DefaultEncoder())] = point
	}
	return points
}

func attributesOf(span tracetest.SpanStub) map[string]string {
	attrs := map[string]string{}
	for _, attr := range span.Attributes {
		attrs[string(attr.Key)] = attr.Value.String()
	}
	return attrs
}

func second[T any](_ T, err error) error { return err }

func third[T any](_ T, _ bool, err error) error { return err }
