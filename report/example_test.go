package report_test

import (
	"log"
	"os"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/report"
)

func ExampleWrite() {
	result := &bulk.Result{Rows: []bulk.Row{{
		Document:     &bulk.Document{Line: 2, LegalNumber: "A-00003-00000041", Amount: maxpay.MustParseAmount("8.40")},
		Outcome:      bulk.Created,
		ReceivableID: 901,
	}}}

	format, err := report.FormatOf("tonight.jsonl")
	if err != nil {
		log.Fatal(err)
	}
	if err := report.Write(os.Stdout, format, result); err != nil {
		log.Fatal(err)
	}
	// Output:
	// {"line":2,"legalNumber":"A-00003-00000041","amount":8.40,"currencyCode":"ARS","outcome":"created","receivableId":901,"dryRun":false}
}
