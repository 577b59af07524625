package pix_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"

	"github.com/shopspring/decimal"

	"github.com/maxpaygo/maxpay-go/journal"
	"github.com/maxpaygo/maxpay-go/pix"
	"github.com/maxpaygo/maxpay-go/pix/pixtest"
)

func Example() {
	ctx := context.Background()
	platform := httptest.NewServer(new(pixtest.Server))
	defer platform.Close()
	dir, _ := os.MkdirTemp("", "pix")
	defer os.RemoveAll(dir)

	j, err := journal.Open(ctx, filepath.Join(dir, "pix.db"))
	if err != nil {
		panic(err)
	}
	defer j.Close()
	c, err := pix.New(pix.Config{
		BaseURL:     platform.URL,
		Paths:       pix.Paths{Transactions: "/transactions"},
		Integration: "loja-demo",
		Authorize:   func(r *http.Request) error { r.Header.Set("Authorization", "Bearer fake-0"); return nil },
		Journal:     j,
	})
	if err != nil {
		panic(err)
	}

	for range 2 {
		result, err := c.CreateTransaction(ctx, pix.Operation{
			Intent: "PEDIDO-123/charge-1", ExternalCode: "PEDIDO-123",
			Amount: decimal.NewFromInt(500), PaymentMethod: "PIX",
		})
		if err != nil {
			panic(err)
		}
		fmt.Println(string(result.Body), result.Earlier)
	}
	// Output:
	// {"id":1} false
	// {"id":1} true
}
