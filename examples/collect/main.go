// Collect shows an ERP hearing of a deposit by webhook, marking its invoice paid and
// writing one receipt, however often the event arrives. It runs on the fake, with no credentials:
//
//	go run ./examples/collect
//
// The part to copy is collect.go.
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
	dir, err := os.MkdirTemp("", "collect") // a real program keeps this file
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	books, err := journal.Open(ctx, filepath.Join(dir, "journal.db"))
	if err != nil {
		return err
	}
	defer books.Close()

	fake := maxpaytest.New()
	defer fake.Close()
	account := seed(fake)
	client := fake.Client()
	mux := http.NewServeMux()
	server := httptest.NewServer(mux)
	defer server.Close()

	// A real program registers once, and keeps the secret with its other secrets.
	endpoint, err := client.Webhooks.Create(ctx, maxpay.WebhookParams{URL: server.URL + "/events", Events: []string{webhook.MovementCreated}})
	if err != nil {
		return err
	}
	reconciler, err := collect(ctx, mux, client, books, endpoint.Secret)
	if err != nil {
		return err
	}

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
	_, err = printReceipts(ctx, reconciler, 0)
	return err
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
