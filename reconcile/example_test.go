package reconcile_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/maxpaygo/maxpay-go/journal"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
	"github.com/maxpaygo/maxpay-go/reconcile"
)

func ExampleReconciler_Run() {
	ctx := context.Background()
	fake := maxpaytest.New()
	defer fake.Close()
	kiosk := fake.SeedClient(maxpaytest.Client{BusinessName: "Kiosco Sur", TaxID: "30712345671"})
	account := fake.SeedAccount(maxpaytest.Account{ClientID: kiosk.ID})
	fake.SeedReceivable(maxpaytest.Receivable{AccountID: account.ID, Amount: 45000_00, LegalNumber: "FA-0001-00012345"})
	if _, err := fake.Pay(maxpaytest.Payment{AccountID: account.ID, Amount: 20000_00, Text: "FAC 1-12345"}); err != nil {
		log.Fatal(err)
	}

	dir, err := os.MkdirTemp("", "books")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	books, err := journal.Open(ctx, filepath.Join(dir, "journal.db"))
	if err != nil {
		log.Fatal(err)
	}
	defer books.Close()

	reconciler, err := reconcile.New(reconcile.Config{Client: fake.Client(), Journal: books})
	if err != nil {
		log.Fatal(err)
	}
	result, err := reconciler.Run(ctx, reconcile.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, entry := range result.Entries {
		fmt.Println(entry.Documents[0].LegalNumber, entry.Documents[0].Amount, "-", entry.Rule.Words().English)
	}
	// Output: FA-0001-00012345 20000.00 - the deposit's text names the invoice, and it pays part
}
