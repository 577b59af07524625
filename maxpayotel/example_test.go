package maxpayotel_test

import (
	"context"
	"fmt"
	"log"

	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/maxpayotel"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

func ExampleInstrument() {
	fake := maxpaytest.New()
	defer fake.Close()
	fake.Inject(maxpaytest.Fault{Path: "/v1/me", Status: 503})
	exporter := tracetest.NewInMemoryExporter()
	provider := sdktrace.NewTracerProvider(sdktrace.WithSyncer(exporter))

	// With no option, it uses the global providers.
	client, err := maxpay.New(maxpayotel.Instrument(fake.Config(), maxpayotel.WithTracerProvider(provider)))
	if err != nil {
		log.Fatal(err)
	}
	if _, err := client.Me(context.Background()); err != nil {
		log.Fatal(err)
	}

	for _, span := range exporter.GetSpans() {
		fmt.Println(span.SpanKind, span.Name, span.Status.Code)
	}
	// Output:
	// client POST /auth/login Unset
	// client GET /me Error
	// client GET /me Unset
	// internal maxpay GET /me Unset
}
