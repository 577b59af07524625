// Quickstart sends one invoice through a timeout and a re-run, to a fake Max Pay.
//
//	go run ./examples/quickstart
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	fake := maxpaytest.New()
	defer fake.Close()
	cfg := fake.Config()
	cfg.AttemptTimeout = time.Second
	client, err := maxpay.New(cfg)
	if err != nil {
		return err
	}
	account, _, err := client.Accounts.EnsureForClient(ctx, maxpay.ClientParams{BusinessName: "Kiosco Sur", TaxID: "30-71234567-1"})
	if err != nil {
		return err
	}

	invoice := maxpay.ReceivableParams{
		ExternalID:  "202605-00012345", // makes the key, erp-distribuidora-demo-fac-202605-00012345
		LegalNumber: "0001-00012345",
		AccountID:   account.ID,
		Type:        maxpay.Invoice,
		Amount:      maxpay.MustParseAmount("45000.00"),
	}

	// The server stores the invoice and never answers. The SDK times out, and retries with the same key.
	fake.Inject(maxpaytest.Fault{Path: "/v1/receivables", Kind: maxpaytest.HangAfter})
	stored, err := client.Receivables.Create(ctx, invoice)
	if err != nil {
		return err
	}
	fmt.Println("stored as", stored.ID)

	// The job is run again on Monday, when the key has expired. The 409 has a type of its own.
	fake.Advance(72 * time.Hour)
	_, err = client.Receivables.Create(ctx, invoice)
	if duplicate, ok := errors.AsType[*maxpay.DuplicatedLegalNumberError](err); ok {
		fmt.Println("already stored as", duplicate.ExistingResourceID)
	}

	// Ensure deals with all of that for you, and is safe to repeat for ever.
	stored, created, err := client.Receivables.Ensure(ctx, invoice)
	if err != nil {
		return err
	}
	fmt.Println("Ensure gives", stored.ID, "created:", created)

	for _, r := range fake.Requests() {
		if r.Method == http.MethodPost && r.Path == "/v1/receivables" {
			fmt.Println("the server saw", r.Key)
		}
	}
	fmt.Println("invoices on the server:", len(fake.Receivables()))
	return nil
}
