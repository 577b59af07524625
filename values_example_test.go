package maxpay_test

import (
	"fmt"
	"log"

	maxpay "github.com/maxpaygo/maxpay-go"
)

func ExampleAmount() {
	total, err := maxpay.ParseAmount("45000.00")
	if err != nil {
		log.Fatal(err)
	}
	balance, err := total.Sub(maxpay.MustParseAmount("8.4"))
	if err != nil {
		log.Fatal(err)
	}
	due := maxpay.MustParseDate("2026-05-30").AddDays(30)
	fmt.Println(balance, "is due on", due)
	// Output: 44991.60 is due on 2026-06-29
}
