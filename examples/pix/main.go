// Pix makes one withdrawal on the fake PIX platform, through a lost reply, a
// re-run after the key's hour and a changed amount.
//
//	go run ./examples/pix
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/shopspring/decimal"

	"github.com/maxpaygo/maxpay-go/journal"
	"github.com/maxpaygo/maxpay-go/pix"
	"github.com/maxpaygo/maxpay-go/pix/pixtest"
)

func run(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "pix")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	j, err := journal.Open(ctx, filepath.Join(dir, "journal.db"))
	if err != nil {
		return err
	}
	defer j.Close()

	var fake pixtest.Server
	// For the real platform, fill in pix.Config's BaseURL, Paths and Authorize yourself.
	c, err := pix.New(fake.Config(j))
	if err != nil {
		return err
	}
	refund := pix.Operation{Intent: "PEDIDO-123/refund-1", ExternalCode: "PEDIDO-123", PaymentMethod: "PIX", Amount: decimal.NewFromInt(500)}

	fake.Inject(pixtest.DropAfter)
	for _, when := range []string{"with its reply lost", "two hours later"} {
		result, err := c.CreateWithdrawal(ctx, refund)
		if err != nil {
			return err
		}
		fmt.Printf("%s: %s, done earlier: %t\n", when, result.Body, result.Earlier)
		fake.Advance(2 * time.Hour)
	}

	refund.Amount = decimal.NewFromInt(600)
	_, err = c.CreateWithdrawal(ctx, refund)
	fmt.Println("with another amount, refused locally:", errors.Is(err, pix.ErrBodyChanged))
	fmt.Printf("requests: %d, withdrawals in the fake's ledger: %d\n", fake.Requests(), len(fake.Records()))
	return nil
}

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}
