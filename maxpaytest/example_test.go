package maxpaytest_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

// In a test, client, fake := maxpaytest.Start(t) replaces the first two lines.
func Example() {
	fake := maxpaytest.New()
	client := fake.Client()
	kiosk := fake.SeedClient(maxpaytest.Client{BusinessName: "Kiosco Sur", TaxID: "30712345671"})
	account := fake.SeedAccount(maxpaytest.Account{ClientID: kiosk.ID})

	fake.Inject(maxpaytest.Fault{Method: "POST", Path: "/v1/receivables", Kind: maxpaytest.DropAfter, Times: 2})
	_, err := client.Receivables.Create(context.Background(), maxpay.ReceivableParams{
		LegalNumber: "FA-0001-00012345", AccountID: account.ID, Type: maxpay.Invoice, Amount: maxpay.MustParseAmount("45000"),
	})
	if err != nil {
		log.Fatal(err)
	}

	fmt.Println("requests:", fake.Stats().ByRoute["POST /v1/receivables"])
	for _, r := range fake.Receivables() {
		fmt.Println("stored:", r.Type, r.Amount)
	}
	// Output:
	// requests: 3
	// stored: INVOICE 45000.00
}

func ExampleServer_Advance() {
	fake := maxpaytest.New()
	kiosk := fake.SeedClient(maxpaytest.Client{BusinessName: "Kiosco Sur", TaxID: "30712345671"})
	account := fake.SeedAccount(maxpaytest.Account{ClientID: kiosk.ID})
	fake.SeedReceivable(maxpaytest.Receivable{AccountID: account.ID, Amount: 8_40, DueDate: fake.Now().Format(time.DateOnly)})

	fake.Advance(72 * time.Hour)
	fmt.Println(fake.Receivables()[0].Status)
	// Output: EXPIRED
}

func ExampleServer_Inject() {
	fake := maxpaytest.New()

	// The next three status changes fail. Times: -1 is for ever, and Skip lets some through first.
	fake.Inject(maxpaytest.Fault{Method: "PATCH", Path: "/v1/receivables/*/status", Status: 503, Times: 3})

	// Any answer: a Code, or a whole Body and Header.
	fake.Inject(maxpaytest.Fault{Status: 403, Code: "resource-not-accessible"})

	_, err := fake.Client().Me(context.Background())
	if refused, ok := errors.AsType[*maxpay.APIError](err); ok {
		fmt.Println(refused.StatusCode, refused.Code)
	}
	// Output: 403 resource-not-accessible
}
