package bulk_test

import (
	"context"
	"fmt"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

func ExampleUpload() {
	fake := maxpaytest.New()
	defer fake.Close()

	docs := []bulk.Document{
		{LegalNumber: "FA-0004-00000011", Type: maxpay.Invoice, Amount: maxpay.MustParseAmount("98576.00"),
			TaxID: "30-71234567-1", BusinessName: "Kiosco Sur SRL"},
		{LegalNumber: "NCA-0004-00000011", Type: maxpay.CreditNote, Amount: maxpay.MustParseAmount("5000.00"),
			TaxID: "30-71234567-1", ParentLegalNumber: "0004-00000011"},
	}
	for range 2 {
		result, err := bulk.Upload(context.Background(), fake.Client(), docs, bulk.Options{})
		if err != nil {
			fmt.Println("stopped early:", err)
		}
		for _, row := range result.Rows {
			fmt.Println(row.Document.LegalNumber, row.Outcome)
		}
	}
	// Output:
	// FA-0004-00000011 created
	// NCA-0004-00000011 created
	// FA-0004-00000011 unchanged
	// NCA-0004-00000011 unchanged
}
