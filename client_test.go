package maxpay_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log/slog"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

func TestNewRefusesBadSettings(t *testing.T) {
	for want, change := range map[string]func(*maxpay.Config){
		"BaseURL is required":      func(c *maxpay.Config) { c.BaseURL = "" },
		"ClientID is required":     func(c *maxpay.Config) { c.ClientID = "" },
		"ClientSecret is required": func(c *maxpay.Config) { c.ClientSecret = " " },
		"Company is required":      func(c *maxpay.Config) { c.Company = "" },
		"must end in /v1":          func(c *maxpay.Config) { c.BaseURL = "http://127.0.0.1:1" },
		"must use https":           func(c *maxpay.Config) { c.BaseURL = "http://localhost.invalid/v1" },
		"no user":                  func(c *maxpay.Config) { c.BaseURL = "http://u:hunter2@127.0.0.1/v1" },
		"absolute https URL":       func(c *maxpay.Config) { c.BaseURL = "127.0.0.1/v1" },
		"a nil pointer":            func(c *maxpay.Config) { c.Journal = (*idem.MemoryJournal)(nil) },
		"must not be negative":     func(c *maxpay.Config) { c.MaxAttempts = -1 },
	} {
		cfg := maxpay.Config{BaseURL: "http://127.0.0.1:1/v1/", ClientID: "id", ClientSecret: "hunter2", Company: "demo"}
		change(&cfg)
		_, err := maxpay.New(cfg)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestConfigFromEnv(t *testing.T) {
	env := map[string]string{"MAXPAY_BASE_URL": "Sandbox\r", "MAXPAY_CLIENT_ID": "id"}
	getenv := func(name string) string { return env[name] }
	_, err := maxpay.ConfigFromEnv(getenv)
	require.ErrorContains(t, err, "MAXPAY_CLIENT_SECRET, MAXPAY_COMPANY")
	env["MAXPAY_CLIENT_SECRET"], env["MAXPAY_COMPANY"] = "s", "demo"
	cfg, err := maxpay.ConfigFromEnv(getenv)
	require.NoError(t, err)
	assert.Equal(t, maxpay.Config{BaseURL: maxpay.Sandbox, ClientID: "id", ClientSecret: "s", Company: "demo"}, cfg)
}

func TestPrintingShowsNoSecret(t *testing.T) {
	cfg := maxpay.Config{BaseURL: "http://127.0.0.1:1/v1", ClientID: "id", ClientSecret: "hunter2", Company: "demo"}
	c, err := maxpay.New(cfg)
	require.NoError(t, err)
	var out bytes.Buffer
	fmt.Fprintf(&out, "%v %+v %#v %+v %#v", cfg, &cfg, cfg, c, c)
	hook := &maxpay.Webhook{ID: 1, Secret: "hunter2"}
	for _, verb := range []string{"%s", "%v", "%#v"} {
		fmt.Fprintf(&out, verb+verb+verb, c, hook, *hook)
	}
	slog.New(slog.NewJSONHandler(&out, nil)).Info("start", "config", cfg, "webhook", hook)
	assert.NotContains(t, out.String(), "hunter2")
}

func TestEveryAttemptHasTheSameKeyAndBytes(t *testing.T) {
	for proto, opts := range map[string][]maxpaytest.Option{"HTTP/1.1": nil, "HTTP/2.0": {maxpaytest.WithHTTP2()}} {
		for _, kind := range maxpaytest.FaultKinds() {
			t.Run(proto+" "+string(kind), func(t *testing.T) {
				t.Parallel()
				w := newWorld(t, opts...)
				var attempts []maxpay.Attempt
				c := w.with(t, func(c *maxpay.Config) {
					c.AttemptTimeout = 500 * time.Millisecond
					c.OnAttempt = func(a maxpay.Attempt) { attempts = append(attempts, a) }
				})
				w.fake.Inject(maxpaytest.Fault{Method: "POST", Path: "/v1/receivables", Kind: kind, Times: 2})
				r, err := c.Receivables.Create(t.Context(), w.invoice())
				require.NoError(t, err)

				posts := w.requests("POST", "/v1/receivables")
				require.GreaterOrEqual(t, len(posts), 3)
				for _, post := range posts {
					assert.Equal(t, []string{proto, posts[0].Key, posts[0].Body}, []string{post.Proto, post.Key, post.Body})
				}
				assert.Equal(t, len(posts), attempts[len(attempts)-1].Number)
				require.Len(t, w.fake.Receivables(), 1)
				assert.Equal(t, w.fake.Receivables()[0].ID, r.ID)
			})
		}
	}
}

func TestBadValuesFailBeforeAnyRequest(t *testing.T) {
	w, ctx := newWorld(t, maxpaytest.WithoutSocket()), t.Context()
	invoice := func(change func(*maxpay.ReceivableParams), opts ...maxpay.CallOption) error {
		p := w.invoice()
		change(&p)
		return second(w.Receivables.Create(ctx, p, opts...))
	}
	as1 := func(*maxpay.ReceivableParams) {}
	transfer := func(p maxpay.TransferParams) error {
		p.SourceAccountID, p.Amount = 1, maxpay.MustParseAmount("1")
		return third(w.Transfers.Ensure(ctx, p))
	}
	unnumbered := w.invoice()
	unnumbered.LegalNumber = ""
	for _, tc := range []struct {
		field string
		err   error
	}{
		{"receivableAccountId", invoice(func(p *maxpay.ReceivableParams) { p.AccountID = 0 })},
		{"receivableType", invoice(func(p *maxpay.ReceivableParams) { p.Type = "invoice" })},
		{"amount", invoice(func(p *maxpay.ReceivableParams) { p.Amount = maxpay.MustParseAmount("-1") })},
		{"currencyCode", invoice(func(p *maxpay.ReceivableParams) { p.Currency = "$" })},
		{"parentReceivableId", invoice(func(p *maxpay.ReceivableParams) { p.Type = maxpay.CreditNote })},
		{"externalId", invoice(func(p *maxpay.ReceivableParams) { p.ExternalID, p.LegalNumber = "", "" })},
		{"legalNumber", invoice(func(p *maxpay.ReceivableParams) { p.LegalNumber = " " })},
		{"description", invoice(func(p *maxpay.ReceivableParams) { p.Description = "Pe\xf1a" })},
		{"attachmentUri", invoice(func(p *maxpay.ReceivableParams) { p.AttachmentURI = "a.pdf" })},
		{"Idempotency-Key", invoice(as1, maxpay.WithIdempotencyKey(""))},
		{"Idempotency-Key", invoice(as1, maxpay.WithIdempotencyKey("a\r\nX: y"))},
		{"revision", invoice(as1, maxpay.WithRevision(-1))},
		{"revision", invoice(as1, maxpay.WithRevision(1), maxpay.WithIdempotencyKey("k"))},
		{"items[1].legalNumber", second(w.Receivables.SubmitBatch(ctx, []maxpay.ReceivableParams{w.invoice(), unnumbered}))},
		{"taxId", second(w.Clients.Create(ctx, maxpay.ClientParams{BusinessName: "A", TaxID: "123"}))},
		{"businessName", second(w.Clients.Create(ctx, maxpay.ClientParams{TaxID: kioskTaxID}))},
		{"taxId", second(drain(w.Accounts.List(ctx, maxpay.AccountFilter{ClientTaxID: "x&status=DISABLED"})))},
		{"clientId", second(w.Accounts.Create(ctx, maxpay.AccountParams{}))},
		{"type", second(w.Associates.Create(ctx, maxpay.AssociateParams{}))},
		{"id", second(w.Receivables.Get(ctx, 0))},
		{"id", w.Receivables.Disable(ctx, -1)},
		{"externalId", transfer(maxpay.TransferParams{ContactID: 1})},
		{"destination", transfer(maxpay.TransferParams{ExternalID: "1"})},
		{"destination", transfer(maxpay.TransferParams{ExternalID: "1", ContactID: 1, Destination: maxpay.Destination{Alias: "a"}})},
		{"cbuCvu", transfer(maxpay.TransferParams{ExternalID: "1", Destination: maxpay.Destination{CBUCVU: "123"}})},
		{"routeCode", second(w.RouteSettlements.Get(ctx, ".."))},
		{"url", second(w.Webhooks.Create(ctx, maxpay.WebhookParams{URL: "http://erp.invalid/", Events: []string{"a"}}))},
		{"endpoint", second(w.Do(ctx, "GET", "//other.invalid/", nil, nil))},
		{"endpoint", second(w.Do(ctx, "GET", "/%2e%2e/admin", nil, nil))},
		{"body", second(w.Do(ctx, "POST", "/things", nil, json.RawMessage("{")))},
		{"Idempotency-Key", second(w.Do(ctx, "POST", "/./transfers/", nil, json.RawMessage("{}")))},
	} {
		assert.Equal(t, tc.field, as[*maxpay.ValidationError](t, tc.err).Field)
		assert.False(t, maxpay.TryLater(tc.err))
	}
	assert.Empty(t, w.fake.Requests())
}

func TestRootPackageImportsNothingHeavy(t *testing.T) {
	deps, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()
	require.NoError(t, err)
	assert.Contains(t, string(deps), "go-retryablehttp")
	assert.NotRegexp(t, `sqlite|pgx|excelize|cobra|testify|httpmock|\ntesting\n`, string(deps))
}
