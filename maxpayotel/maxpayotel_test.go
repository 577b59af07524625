package maxpayotel_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/maxpayotel"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
	"github.com/maxpaygo/maxpay-go/pix"
	"github.com/maxpaygo/maxpay-go/pix/pixtest"
)

func TestACallHasAClientSpanForEachAttempt(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		client := w.client(t, w.config())
		w.fake.Inject(maxpaytest.Fault{Kind: maxpaytest.HangBefore}, maxpaytest.Fault{Status: 500})
		parentCtx, parent := sdktrace.NewTracerProvider().Tracer("erp").Start(t.Context(), "job")
		require.NoError(t, second(client.Accounts.Get(parentCtx, w.invoice.AccountID)))

		call, attempts := w.lastCall(t)
		assert.Equal(t, "maxpay GET /receivable-accounts/{id}", call.Name)
		assert.Equal(t, parent.SpanContext(), call.Parent)
		assert.Equal(t, codes.Unset, call.Status.Code)
		assert.Equal(t, map[string]string{
			"maxpay.company": "norte", "maxpay.call": "GET /receivable-accounts/{id}", "maxpay.outcome": "done",
		}, attributesOf(call))

		wanted := []map[string]string{
			{"error.type": "timeout"},
			{"error.type": "500", "http.response.status_code": "500", "http.request.resend_count": "1"},
			{"http.response.status_code": "200", "http.request.resend_count": "2"},
		}
		require.Len(t, attempts, len(wanted))
		for i, attempt := range attempts {
			want := wanted[i]
			want["http.request.method"], want["url.template"] = "GET", "/receivable-accounts/{id}"
			want["server.address"], want["server.port"] = "127.0.0.1", "0"
			assert.Equal(t, want, attributesOf(attempt))
			assert.Equal(t, "GET /receivable-accounts/{id}", attempt.Name)
			assert.Equal(t, trace.SpanKindClient, attempt.SpanKind)
			assert.Equal(t, call.SpanContext, attempt.Parent)
			assert.Equal(t, want["error.type"] != "", attempt.Status.Code == codes.Error)
		}
		assert.Equal(t, call.StartTime, attempts[0].StartTime)
		assert.Equal(t, 30*time.Second, attempts[0].EndTime.Sub(attempts[0].StartTime))
	})
}

func TestACallsOutcome(t *testing.T) {
	type call func(context.Context, *maxpay.Client, world) error
	ensureUnder := func(faults ...maxpaytest.Fault) call {
		return func(ctx context.Context, c *maxpay.Client, w world) error {
			for _, fault := range faults {
				fault.Method = "POST"
				w.fake.Inject(fault)
			}
			return third(c.Receivables.Ensure(ctx, w.invoice))
		}
	}
	for name, tt := range map[string]struct {
		call               call
		outcome, errorType string
	}{
		"a retried write":     {ensureUnder(maxpaytest.Fault{Kind: maxpaytest.DropAfter}), "done", ""},
		"a refusal":           {ensureUnder(maxpaytest.Fault{Status: 400, Times: -1}), "not_applied", "400"},
		"server errors":       {ensureUnder(maxpaytest.Fault{Status: 500, Times: -1}), "unknown", "500"},
		"broken connections":  {ensureUnder(maxpaytest.Fault{Kind: maxpaytest.DropBefore, Times: -1}), "unknown", "_OTHER"},
		"a 404 after a doubt": {ensureUnder(maxpaytest.Fault{Status: 500}, maxpaytest.Fault{Status: 404, Times: -1}), "unknown", "404"},
		"a long rate limit":   {ensureUnder(maxpaytest.Fault{Status: 429, Times: -1}), "not_applied", "timeout"},
		"a Find that finds nothing": {func(ctx context.Context, c *maxpay.Client, _ world) error {
			return second(c.Transfers.FindByExternalID(ctx, "OP-1"))
		}, "done", ""},
		"a change of a missing record": {func(ctx context.Context, c *maxpay.Client, _ world) error {
			return second(c.Receivables.MarkPaid(ctx, 77))
		}, "not_applied", "404"},
		"a bad value": {func(ctx context.Context, c *maxpay.Client, _ world) error {
			return third(c.Receivables.Ensure(ctx, maxpay.ReceivableParams{}))
		}, "not_applied", "validation"},
		"another amount": {func(ctx context.Context, c *maxpay.Client, w world) error {
			w.fake.SeedReceivable(maxpaytest.Receivable{AccountID: w.invoice.AccountID, Amount: 1, LegalNumber: w.invoice.LegalNumber})
			return third(c.Receivables.Ensure(ctx, w.invoice))
		}, "mismatch", "mismatch"},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, w world) {
				ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
				defer cancel()
				err := tt.call(ctx, w.client(t, w.config()), w)

				span, _ := w.lastCall(t)
				assert.Equal(t, tt.outcome, attributesOf(span)["maxpay.outcome"], "error: %v", err)
				assert.Equal(t, tt.errorType, attributesOf(span)["error.type"], "error: %v", err)
				assert.Equal(t, tt.outcome != "done", span.Status.Code == codes.Error)
				_, counted := w.metrics(t)["maxpay.client.unknown_outcomes"]
				assert.Equal(t, tt.outcome == "unknown", counted)
			})
		})
	}
}

func TestMetricsCountAttemptsWaitsAndUnknownOutcomes(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		cfg := w.config()
		cfg.MaxAttempts = 2
		client := w.client(t, cfg)
		w.fake.Inject(
			maxpaytest.Fault{Status: 429, Header: http.Header{"Retry-After": {"3"}}},
			maxpaytest.Fault{Status: 503, Header: http.Header{"Retry-After": {"7"}}, Times: 2},
		)
		require.ErrorIs(t, second(client.Receivables.Create(t.Context(), w.invoice)), maxpay.ErrOutcomeUnknown)

		attempts := w.histogram(t, "http.client.request.duration")
		const attemptAttrs = "error.type=%[1]d,http.request.method=POST,http.response.status_code=%[1]d,server.address=127.0.0.1,server.port=0,url.template=/receivables"
		assert.EqualValues(t, 1, attempts[fmt.Sprintf(attemptAttrs, 429)].Count)
		assert.EqualValues(t, 2, attempts[fmt.Sprintf(attemptAttrs, 503)].Count)
		assert.Equal(t, []float64{0.005, 0.01, 0.025, 0.05, 0.075, 0.1, 0.25, 0.5, 0.75, 1, 2.5, 5, 7.5, 10}, attempts[fmt.Sprintf(attemptAttrs, 503)].Bounds)

		waits := w.histogram(t, "maxpay.client.wait.duration")
		assert.Equal(t, 7.0, waits["maxpay.company=norte,maxpay.wait.reason=backoff"].Sum)
		assert.Equal(t, 3.0, waits["maxpay.company=norte,maxpay.wait.reason=rate_limit"].Sum)

		calls := w.histogram(t, "maxpay.client.call.duration")
		assert.Equal(t, 10.0, calls["error.type=503,maxpay.call=Receivables.Create,maxpay.outcome=unknown"].Sum)

		unknown := w.metrics(t)["maxpay.client.unknown_outcomes"].Data.(metricdata.Sum[int64]).DataPoints
		require.Len(t, unknown, 1)
		assert.EqualValues(t, 1, unknown[0].Value)
		assert.Equal(t, "maxpay.call=Receivables.Create,maxpay.company=norte", unknown[0].Attributes.Encoded(attribute.DefaultEncoder()))
	})
}

func TestAPauseThatAnotherCallEarnedIsARateLimitWait(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		client := w.client(t, w.config())
		w.fake.Inject(maxpaytest.Fault{Status: 429, Header: http.Header{"Retry-After": {"40"}}})
		hurried, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		require.Error(t, second(client.Me(hurried)))
		require.NoError(t, second(client.Me(t.Context())))

		waits := w.histogram(t, "maxpay.client.wait.duration")
		assert.Len(t, waits, 1)
		assert.Equal(t, 40.0, waits["maxpay.company=norte,maxpay.wait.reason=rate_limit"].Sum)
	})
}

func TestNothingPrivateIsRecorded(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		cfg := w.config()
		client, err := maxpay.New(maxpayotel.Instrument(cfg, w.options...))
		require.NoError(t, err)
		ctx := t.Context()
		require.NoError(t, second(client.Do(ctx, "GET", "/clients", url.Values{"taxId": {taxID}}, nil)))
		w.fake.Inject(maxpaytest.Fault{
			Status: 500, Times: -1, Header: http.Header{"X-Request-Id": {"servers-word"}},
			Body: `{"code":"servers-word","title":"servers-word","detail":"servers-word"}`,
		})
		require.ErrorContains(t, second(client.Clients.Create(ctx, maxpay.ClientParams{BusinessName: "Kiosco Sur", TaxID: taxID})), taxID)
		require.Error(t, second(client.RouteSettlements.Get(ctx, taxID)))
		require.Error(t, second(client.Do(ctx, "GET", "/clients/by-tax-id/x"+taxID, nil, nil)))

		recorded, err := json.Marshal([]any{w.spans.GetSpans(), w.metrics(t)})
		require.NoError(t, err)
		assert.Contains(t, string(recorded), "/auth/login")
		token := w.fake.Requests()[1].Header.Get("Authorization")[len("Bearer "):]
		for _, private := range []string{taxID, "Kiosco", "servers-word", "erp-", cfg.ClientSecret, token} {
			assert.NotContains(t, string(recorded), private)
		}
	})
}

func TestTheUsersHooksAreKept(t *testing.T) {
	type key struct{}
	inBubble(t, func(t *testing.T, w world) {
		var seen []string
		var spanInHook trace.SpanContext
		cfg := w.config()
		cfg.OnCall = func(ctx context.Context, name string) (context.Context, func(error)) {
			spanInHook = trace.SpanContextFromContext(ctx)
			return context.WithValue(ctx, key{}, name), func(err error) { seen = append(seen, fmt.Sprint("failed: ", err != nil)) }
		}
		cfg.OnAttempt = func(a maxpay.Attempt) { seen = append(seen, fmt.Sprint(a.Context().Value(key{}), ": ", a.Status)) }
		client := w.client(t, cfg)
		seen = nil

		require.Error(t, second(client.Receivables.Get(t.Context(), 77)))
		assert.Equal(t, []string{"GET /receivables/{id}: 404", "failed: true"}, seen)
		call, _ := w.lastCall(t)
		assert.Equal(t, call.SpanContext, spanInHook)
	})
}

func TestAUsersHookNeedsNoEnd(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		cfg := w.config()
		cfg.OnCall = func(ctx context.Context, _ string) (context.Context, func(error)) { return ctx, nil }
		require.NoError(t, second(w.client(t, cfg).Me(t.Context())))
		assert.Len(t, w.spans.GetSpans(), 2)
	})
}

func TestThePortIsTheSchemesUnlessTheURLHasOne(t *testing.T) {
	for baseURL, want := range map[string][2]string{
		"https://localhost/v1": {"localhost", "443"},
		"http://localhost/v1":  {"localhost", "80"},
		"http://[::1]:8/v1":    {"::1", "8"},
	} {
		inBubble(t, func(t *testing.T, w world) {
			cfg := maxpayotel.Instrument(maxpay.Config{BaseURL: baseURL}, w.options...)
			cfg.OnAttempt(maxpay.Attempt{Method: "GET", Route: "/me"})
			attrs := attributesOf(w.spans.GetSpans()[0])
			assert.Equal(t, want, [2]string{attrs["server.address"], attrs["server.port"]})
		})
	}
}

func TestAPIXClient(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		var platform pixtest.Server
		cfg := platform.Config(new(idem.MemoryJournal))
		client, err := pix.New(maxpayotel.InstrumentPIX(cfg, w.options...))
		require.NoError(t, err)
		platform.Inject(pixtest.FailBefore, pixtest.Refuse)
		_, err = client.CreateWithdrawal(t.Context(), pix.Operation{Intent: "PEDIDO-1", Amount: decimal.NewFromInt(5), PaymentMethod: "PIX"})
		require.ErrorIs(t, err, maxpay.ErrOutcomeUnknown)

		call, attempts := w.lastCall(t)
		name := "POST " + cfg.Paths.Withdrawals
		assert.Equal(t, "pix "+name, call.Name)
		assert.Equal(t, map[string]string{
			"maxpay.company": cfg.Integration, "maxpay.call": name, "maxpay.outcome": "unknown", "error.type": "422",
		}, attributesOf(call))
		require.Len(t, attempts, 2)
		assert.Equal(t, name, attempts[0].Name)
	})
}

func TestTheGlobalProvidersAreTheDefault(t *testing.T) {
	w := world{fake: maxpaytest.New(), spans: tracetest.NewInMemoryExporter(), reader: sdkmetric.NewManualReader()}
	defer w.fake.Close()
	otel.SetTracerProvider(sdktrace.NewTracerProvider(sdktrace.WithSyncer(w.spans)))
	otel.SetMeterProvider(sdkmetric.NewMeterProvider(sdkmetric.WithReader(w.reader)))

	require.NoError(t, second(w.client(t, w.config()).Me(t.Context())))
	assert.Len(t, w.spans.GetSpans(), 2)
	assert.Contains(t, w.metrics(t), "http.client.request.duration")
}
