package webhook_test

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/journaltest"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
	"github.com/maxpaygo/maxpay-go/webhook"
)

// subscribe registers a new server with the fake, and returns it with no handler yet.
func subscribe(t *testing.T, c *maxpay.Client, events ...string) (*http.ServeMux, *maxpay.Webhook) {
	t.Helper()
	mux := http.NewServeMux()
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	endpoint, err := c.Webhooks.Create(t.Context(), maxpay.WebhookParams{URL: server.URL, Events: events})
	require.NoError(t, err)
	return mux, endpoint
}

func deposit(t *testing.T, fake *maxpaytest.Server) {
	t.Helper()
	kiosk := fake.SeedClient(maxpaytest.Client{BusinessName: "Kiosco Peña", TaxID: "30712345671"})
	_, err := fake.Deposit(fake.SeedAccount(maxpaytest.Account{ClientID: kiosk.ID}).ID, 19_99)
	require.NoError(t, err)
	fake.FlushWebhooks()
}

func answers(fake *maxpaytest.Server) (statuses []int) {
	for _, d := range fake.Deliveries() {
		statuses = append(statuses, d.Status)
	}
	return statuses
}

func TestRedeliveryFromTheFake(t *testing.T) {
	c, fake := maxpaytest.Start(t)
	mux, endpoint := subscribe(t, c, webhook.MovementCreated)
	var runs runLog
	cfg := webhook.Config{Secrets: []string{endpoint.Secret}, Now: fake.Now, Journal: journaltest.SQLite(t).MustOpen(t)}
	mux.Handle("/", newHandler(t, cfg, func(ctx context.Context, e *webhook.Event) error {
		if err := runs.record(ctx, e); err != nil || !e.MayHaveRun {
			return errors.New("the first run fails")
		}
		return nil
	}))

	deposit(t, fake)
	fake.Advance(time.Minute)
	fake.FlushWebhooks()
	fake.Advance(72 * time.Hour)
	require.NoError(t, fake.Redeliver(fake.Deliveries()[0].EventID))

	assert.Equal(t, []int{500, 200, 200}, answers(fake))
	assert.Equal(t, []bool{false, true}, runs.mayHaveRun)
}

func TestRotationOnTheFake(t *testing.T) {
	for name, tt := range map[string]struct {
		twoSignatures, knowsNew bool
		want                    int
	}{
		"both secrets, one signature":    {false, true, 200},
		"both secrets, two signatures":   {true, true, 200},
		"the old secret, two signatures": {true, false, 200},
		"the old secret, one signature":  {false, false, 401},
	} {
		t.Run(name, func(t *testing.T) {
			c, fake := maxpaytest.Start(t, maxpaytest.WithBehavior(maxpaytest.Behavior{TwoSignatures: tt.twoSignatures}))
			mux, endpoint := subscribe(t, c, webhook.MovementCreated)
			rotated, err := c.Webhooks.RotateSecret(t.Context(), endpoint.ID)
			require.NoError(t, err)
			cfg := webhook.Config{Secrets: []string{endpoint.Secret}}
			if tt.knowsNew {
				cfg.Secrets = append(cfg.Secrets, rotated)
			}
			mux.Handle("/", newHandler(t, cfg, succeed))
			deposit(t, fake)
			assert.Equal(t, []int{tt.want}, answers(fake))
		})
	}
}

func TestRotationOnTheFakeNeedsNoNewHandler(t *testing.T) {
	c, fake := maxpaytest.Start(t)
	mux, endpoint := subscribe(t, c, webhook.MovementCreated)
	v := &vault{secrets: []string{endpoint.Secret}}
	var runs runLog
	mux.Handle("/", newHandler(t, webhook.Config{SecretsFunc: v.get, Now: fake.Now}, runs.record))
	deposit(t, fake)

	fake.Advance(time.Minute)
	rotated, err := c.Webhooks.RotateSecret(t.Context(), endpoint.ID)
	require.NoError(t, err)
	v.set(nil, errors.New("the vault is sealed"))
	_, err = fake.Deposit(fake.Accounts()[0].ID, 8_40)
	require.NoError(t, err)
	fake.FlushWebhooks()

	v.set([]string{rotated}, nil)
	fake.Advance(time.Minute)
	fake.FlushWebhooks()

	assert.Equal(t, []int{200, 503, 200}, answers(fake))
	assert.Len(t, runs.mayHaveRun, 2)
}

func TestTypedEventsFromTheFake(t *testing.T) {
	readers := map[string]func(*webhook.Event) error{
		webhook.AccountCreated:      func(e *webhook.Event) error { return errorOf(e.Account()) },
		webhook.AccountActivated:    func(e *webhook.Event) error { return errorOf(e.Account()) },
		webhook.AccountDisabled:     func(e *webhook.Event) error { return errorOf(e.Account()) },
		webhook.AccountOwnerChanged: func(e *webhook.Event) error { return errorOf(e.OwnerChange()) },
		webhook.ReceivableCreated:   func(e *webhook.Event) error { return errorOf(e.Receivable()) },
		webhook.BatchCompleted:      func(e *webhook.Event) error { return errorOf(e.Batch()) },
		webhook.MovementCreated:     func(e *webhook.Event) error { return errorOf(e.Movement()) },
	}
	ctx := t.Context()
	c, fake := maxpaytest.Start(t)
	mux, endpoint := subscribe(t, c, slices.Collect(maps.Keys(readers))...)
	var read sync.Map
	mux.Handle("/", newHandler(t, webhook.Config{Secrets: []string{endpoint.Secret}}, func(_ context.Context, e *webhook.Event) error {
		read.Store(e.Type, assert.NoError(t, readers[e.Type](e), e.Type))
		return nil
	}))

	account, _, err := c.Accounts.EnsureForClient(ctx, maxpay.ClientParams{BusinessName: "Almacén Sur", TaxID: "30998888887"})
	require.NoError(t, err)
	driver, err := c.Associates.Create(ctx, maxpay.AssociateParams{
		Type: "DRIVER", Name: "Ana", LastName: "Muñoz", Email: "ana@pena.example", TaxID: "27234567891", DocumentNumber: "23456789", Phone: "+5491155550000",
	})
	require.NoError(t, err)
	require.NoError(t, errorOf(c.Accounts.AttachAssociate(ctx, account.ID, driver.ID)))
	invoice := maxpay.ReceivableParams{AccountID: account.ID, Type: maxpay.Invoice, Amount: maxpay.MustParseAmount("8.40"), LegalNumber: "1"}
	require.NoError(t, errorOf(c.Receivables.Create(ctx, invoice)))
	invoice.LegalNumber = "2"
	require.NoError(t, errorOf(c.Receivables.SubmitBatch(ctx, []maxpay.ReceivableParams{invoice})))
	require.NoError(t, errorOf(c.Accounts.Disable(ctx, account.ID)))
	deposit(t, fake)

	for eventType := range readers {
		ok, _ := read.Load(eventType)
		assert.Equal(t, true, ok, eventType)
	}
}
