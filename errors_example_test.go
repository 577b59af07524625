package maxpay_test

import (
	"context"
	"errors"
	"fmt"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

func ExampleTryLater() {
	fake := maxpaytest.New()
	defer fake.Close()
	fake.Inject(maxpaytest.Fault{Method: "POST", Path: "/v1/receivables", Kind: maxpaytest.DropAfter, Times: -1})
	ctx, client := context.Background(), fake.Client()
	invoice := maxpay.ReceivableParams{
		AccountID: seedAccount(fake, kioskTaxID), Type: maxpay.Invoice, LegalNumber: "0001-00012345", Amount: maxpay.MustParseAmount("45000.00"),
	}

	for range 2 {
		_, _, err := client.Receivables.Ensure(ctx, invoice)
		switch {
		case err == nil:
			fmt.Println("stored, once")
		case maxpay.TryLater(err):
			fmt.Println("make the same call again, after", maxpay.RetryAfter(err))
		case errors.Is(err, maxpay.ErrOutcomeUnknown):
			fmt.Println("it may be stored, and a person has to check:", err)
		default:
			fmt.Println("refused, or stored with other values:", err)
		}
	}
	// Output:
	// make the same call again, after 0s
	// stored, once
}
