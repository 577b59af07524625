package payout_test

import (
	"context"
	"fmt"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
	"github.com/maxpaygo/maxpay-go/payout"
)

func Example() {
	fake := maxpaytest.New()
	defer fake.Close()
	payments := []payout.Payment{
		{ID: "OP-101", CBU: "9990001800000000000116", Amount: maxpay.MustParseAmount("1100.00")},
		{ID: "OP-102", Alias: "molino.del.sur", Amount: maxpay.MustParseAmount("250.00")},
	}
	opts := payout.Options{Confirm: maxpay.MustParseAmount("1350.00"), Wait: time.Minute}

	for range 2 {
		result, err := payout.Pay(context.Background(), fake.Client(), payments, opts)
		fmt.Println(result.Rows[0].Outcome, result.Rows[1].Outcome, err)
	}
	// Output:
	// paid paid <nil>
	// alreadyPaid alreadyPaid <nil>
}
