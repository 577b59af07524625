// Collect shows an ERP hearing of a deposit by webhook and marking one invoice as
// paid, however often the event arrives. It runs on the fake, with no credentials:
//
//	go run ./examples/collect
//
// The part to copy is collect.go, and listen below.
package main

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/journal"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
	"github.com/maxpaygo/maxpay-go/webhook"
)

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "collect") // a real program keeps these files
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	db, err := openDatabase(ctx, filepath.Join(dir, "erp.db"))
	if err != nil {
		return err
	}
	defer db.Close()
	events, err := journal.Open(ctx, filepath.Join(dir, "journal.db"))
	if err != nil {
		return err
	}
	defer events.Close()

	fake := maxpaytest.New()
	defer fake.Close()
	account := seed(fake)
	c := &collector{api: fake.Client(), db: db, out: os.Stdout}

	mux := http.NewServeMux()
	server := httptest.NewServer(mux)
	defer server.Close()
	handler, err := listen(ctx, c, server.URL+"/events", webhook.Config{Journal: events, Name: "collect", Now: fake.Now})
	if err != nil {
		return err
	}
	mux.Handle("/events", handler)

	if _, err := fake.Deposit(account, 45000_00); err != nil {
		return err
	}
	fake.FlushWebhooks()
	if err := fake.Redeliver(fake.Deliveries()[0].EventID); err != nil {
		return err
	}

	for i, d := range fake.Deliveries() {
		fmt.Printf("delivery %d was answered with %d\n", i+1, d.Status)
	}
	for _, r := range fake.Receivables() {
		fmt.Println(r.LegalNumber, r.Amount, r.Status)
	}
	return nil
}

// listen registers url for deposits and returns its handler. A real program
// registers once, and keeps the secret with its other secrets.
func listen(ctx context.Context, c *collector, url string, cfg webhook.Config) (http.Handler, error) {
	endpoint, err := c.api.Webhooks.Create(ctx, maxpay.WebhookParams{URL: url, Events: []string{webhook.MovementCreated}})
	if err != nil {
		return nil, err
	}
	cfg.Secrets = []string{endpoint.Secret}
	return webhook.NewHandler(cfg, c.handle)
}

// seed gives the fake an account with two invoices of one amount.
func seed(fake *maxpaytest.Server) (accountID int64) {
	kiosk := fake.SeedClient(maxpaytest.Client{BusinessName: "Kiosco Sur", TaxID: "30712345671"})
	account := fake.SeedAccount(maxpaytest.Account{ClientID: kiosk.ID})
	for _, number := range []string{"0001-00012345", "0001-00012346"} {
		fake.SeedReceivable(maxpaytest.Receivable{AccountID: account.ID, Amount: 45000_00, LegalNumber: number})
	}
	return account.ID
}
