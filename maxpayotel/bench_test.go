package maxpayotel_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	metricnoop "go.opentelemetry.io/otel/metric/noop"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	tracenoop "go.opentelemetry.io/otel/trace/noop"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/maxpayotel"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

// BenchmarkCall times a call of one attempt, to a fake in the same process.
func BenchmarkCall(b *testing.B) {
	fake := maxpaytest.New(maxpaytest.WithoutRequestLog())
	defer fake.Close()
	accountID := seedInvoice(fake).AccountID

	for _, bb := range []struct {
		name string
		cfg  maxpay.Config
	}{
		{"plain", fake.Config()},
		{"noop", maxpayotel.Instrument(fake.Config(),
			maxpayotel.WithTracerProvider(tracenoop.NewTracerProvider()),
			maxpayotel.WithMeterProvider(metricnoop.NewMeterProvider()))},
		{"recording", maxpayotel.Instrument(fake.Config(),
			maxpayotel.WithTracerProvider(sdktrace.NewTracerProvider(sdktrace.WithSyncer(tracetest.NewNoopExporter()))),
			maxpayotel.WithMeterProvider(sdkmetric.NewMeterProvider(sdkmetric.WithReader(sdkmetric.NewManualReader()))))},
	} {
		b.Run(bb.name, func(b *testing.B) {
			client, err := maxpay.New(bb.cfg)
			require.NoError(b, err)
			b.ReportAllocs()
			for b.Loop() {
				if _, err := client.Accounts.Get(b.Context(), accountID); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
