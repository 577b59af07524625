// Package usertest stands for your own code. Its tests show the two ways to test
// code that uses the SDK, with no credentials:
//
//	go test ./examples/usertest
package usertest

import (
	"context"
	"fmt"

	maxpay "github.com/maxpaygo/maxpay-go"
)

// Bill puts an invoice on an account, and returns its id. It is safe to call again.
func Bill(ctx context.Context, c *maxpay.Client, accountID int64, number string, total maxpay.Amount) (int64, error) {
	invoice, _, err := c.Receivables.Ensure(ctx, maxpay.ReceivableParams{
		ExternalID: number, LegalNumber: number, AccountID: accountID, Type: maxpay.Invoice, Amount: total,
	})
	if err != nil {
		return 0, fmt.Errorf("billing invoice %q: %w", number, err)
	}
	return invoice.ID, nil
}
