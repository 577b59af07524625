package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/internal/journaltest"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
	"github.com/maxpaygo/maxpay-go/webhook"
)

func Example() {
	main()
	// Output:
	// deposit of 45000.00 pays invoice 0001-00012345
	// delivery 1 was answered with 200
	// delivery 2 was answered with 200
	// 0001-00012345 45000.00 PAID
	// 0001-00012346 45000.00 PENDING
}

func newCollector(t *testing.T) (c *collector, fake *maxpaytest.Server, account int64) {
	api, fake := maxpaytest.Start(t)
	db, err := openDatabase(t.Context(), filepath.Join(t.TempDir(), "erp.db"))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return &collector{api: api, db: db, out: io.Discard}, fake, seed(fake)
}

func statuses(fake *maxpaytest.Server) (all []string) {
	for _, r := range fake.Receivables() {
		all = append(all, r.Status)
	}
	return all
}

// dyingJournal never records an event's end until it is restarted.
type dyingJournal struct {
	idem.Journal
	restarted atomic.Bool
}

func (j *dyingJournal) Swap(ctx context.Context, e idem.Entry) (bool, error) {
	if e.State != idem.InDoubt && !j.restarted.Load() {
		return false, errors.New("the process is gone")
	}
	return j.Journal.Swap(ctx, e)
}

func TestCrashAfterMarkingPaysNoSecondInvoice(t *testing.T) {
	c, fake, account := newCollector(t)
	events := &dyingJournal{Journal: journaltest.SQLite(t).MustOpen(t)}
	mux := http.NewServeMux()
	server := httptest.NewServer(mux)
	defer server.Close()
	handler, err := listen(t.Context(), c, server.URL, webhook.Config{Journal: events, Name: "collect", Now: fake.Now, Logger: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		handler.ServeHTTP(w, r)
		if !events.restarted.Load() {
			panic(http.ErrAbortHandler) // the acknowledgement never leaves
		}
	})

	_, err = fake.Deposit(account, 45000_00)
	require.NoError(t, err)
	fake.FlushWebhooks()
	require.Equal(t, []string{"PAID", "PENDING"}, statuses(fake))

	events.restarted.Store(true)
	for range 2 {
		fake.Advance(time.Minute)
		fake.FlushWebhooks()
	}
	deliveries := fake.Deliveries()
	assert.Equal(t, 0, deliveries[0].Status)
	assert.Equal(t, 200, deliveries[len(deliveries)-1].Status)
	assert.Equal(t, 2, fake.Stats().ByRoute["GET /v1/receivables/{id}"], "the function ran twice")
	assert.Equal(t, []string{"PAID", "PENDING"}, statuses(fake))
}

func movement(id, account int64, operation, amount string) *webhook.Event {
	return &webhook.Event{Type: webhook.MovementCreated, Data: fmt.Appendf(nil,
		`{"movement":{"id":%d,"receivableAccountId":%d,"operationType":%q,"amount":%s,"currencyCode":"ARS"}}`, id, account, operation, amount)}
}

func TestDepositsAtOnceTakeAnInvoiceEach(t *testing.T) {
	c, fake, account := newCollector(t)
	var deposits sync.WaitGroup
	for id := range int64(3) {
		deposits.Go(func() { assert.NoError(t, c.handle(t.Context(), movement(id+1, account, "DEPOSIT", "45000"))) })
	}
	deposits.Wait()
	assert.Equal(t, []string{"PAID", "PAID"}, statuses(fake))
	var unmatched int
	require.NoError(t, c.db.QueryRow(`SELECT COUNT(*) FROM payments WHERE invoice_id IS NULL`).Scan(&unmatched))
	assert.Equal(t, 1, unmatched)
}

func TestOtherEventsPayNothing(t *testing.T) {
	c, fake, account := newCollector(t)
	for _, e := range []*webhook.Event{
		movement(1, account, "DEPOSIT", "44999.99"),
		movement(2, account, "TAX_CREDIT", "45000"),
		movement(3, 0, "DEPOSIT", "45000"),
		{Type: "loan.granted"},
	} {
		require.NoError(t, c.handle(t.Context(), e))
	}
	assert.Equal(t, []string{"PENDING", "PENDING"}, statuses(fake))
}
