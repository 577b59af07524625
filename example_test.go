package maxpay_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

func Example() {
	ctx := context.Background()
	fake := maxpaytest.New()
	defer fake.Close()

	// For a real server: maxpay.Config{BaseURL: maxpay.Sandbox, ClientID: …, ClientSecret: …, Company: …}
	c, err := maxpay.New(fake.Config())
	if err != nil {
		log.Fatal(err)
	}
	account, _, err := c.Accounts.EnsureForClient(ctx, maxpay.ClientParams{BusinessName: "Kiosco Sur", TaxID: "30-71234567-1"})
	if err != nil {
		log.Fatal(err)
	}

	fake.Inject(maxpaytest.Fault{Path: "/v1/receivables", Kind: maxpaytest.DropAfter}) // the first reply is lost
	for range 2 {
		invoice, created, err := c.Receivables.Ensure(ctx, maxpay.ReceivableParams{
			AccountID: account.ID, Type: maxpay.Invoice, LegalNumber: "0001-00012345",
			Amount: maxpay.MustParseAmount("45000.00"), DueDate: maxpay.MustParseDate("2027-05-30"),
		})
		if errors.Is(err, maxpay.ErrOutcomeUnknown) {
			log.Fatal("it may be stored; call Ensure again, now or next week: ", err)
		} else if err != nil {
			log.Fatal(err)
		}
		fmt.Println(invoice.LegalNumber, invoice.Amount, "created:", created)
		fake.Advance(72 * time.Hour) // the job is run again on Monday
	}
	// Output:
	// 0001-00012345 45000.00 created: true
	// 0001-00012345 45000.00 created: false
}

func ExampleKey() {
	key, err := maxpay.Key("distribuidora-demo", "fac", "202605-00012345")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(key)
	// Output: erp-distribuidora-demo-fac-202605-00012345
}

func ExampleReceivableService_List() {
	fake := maxpaytest.New()
	defer fake.Close()
	owner := fake.SeedClient(maxpaytest.Client{BusinessName: "Kiosco Sur", TaxID: "30712345671"})
	account := fake.SeedAccount(maxpaytest.Account{ClientID: owner.ID})
	for range 450 {
		fake.SeedReceivable(maxpaytest.Receivable{AccountID: account.ID, Amount: 19_99})
	}

	var owed maxpay.Amount
	for r, err := range fake.Client().Receivables.List(context.Background(), maxpay.ReceivableFilter{AccountID: account.ID}) {
		if err == nil {
			owed, err = owed.Add(r.Amount)
		}
		if err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(owed)
	// Output: 8995.50
}

func ExampleTransferService_Ensure() {
	fake := maxpaytest.New()
	defer fake.Close()
	c := fake.Client()

	order := maxpay.TransferParams{
		ExternalID: "OP-2026-00871", SourceAccountID: maxpaytest.MainAccountID,
		Destination: maxpay.Destination{Alias: "molino.del.sur"},
	}
	for _, amount := range []string{"1000.00", "1000.00", "1200.00"} {
		order.Amount = maxpay.MustParseAmount(amount)
		_, created, err := c.Transfers.Ensure(context.Background(), order)
		if mismatch, ok := errors.AsType[*maxpay.MismatchError](err); ok {
			fmt.Println("not paid again:", mismatch.Differences[0])
		} else if err == nil {
			fmt.Println("created:", created)
		}
		fake.Advance(25 * time.Hour)
	}
	// Output:
	// created: true
	// created: false
	// not paid again: amount is "1000.00", not "1200.00"
}

func ExampleWithRevision() {
	ctx := context.Background()
	fake := maxpaytest.New(maxpaytest.WithTransferDelay(time.Hour))
	defer fake.Close()
	client := fake.Client()

	payment := maxpay.TransferParams{
		ExternalID:      "OP-2026-00871", // this one payment, for ever
		SourceAccountID: maxpaytest.MainAccountID,
		Amount:          maxpay.MustParseAmount("1250000.00"),
		Destination:     maxpay.Destination{Alias: "molino.del.sur"},
	}
	transfer, created, err := client.Transfers.Ensure(ctx, payment)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(transfer.ID, "created:", created)
	if _, err := client.Transfers.Cancel(ctx, transfer.ID); err != nil {
		log.Fatal(err)
	}

	transfer, created, err = client.Transfers.Ensure(ctx, payment, maxpay.WithRevision(1))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(transfer.ID, "created:", created)
	// Output:
	// 5001 created: true
	// 5002 created: true
}

func ExampleConfig_retries() {
	fake := maxpaytest.New()
	defer fake.Close()
	fake.Inject(maxpaytest.Fault{Status: 503, Times: 3})
	ctx, client := context.Background(), fake.Client()

	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	account, err := client.CurrentAccounts.Get(ctx, maxpaytest.MainAccountID)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(account.Type)
	// Output: MAIN
}
