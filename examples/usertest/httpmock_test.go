package usertest_test

import (
	"testing"

	"github.com/jarcoal/httpmock"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/examples/usertest"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

// With httpmock a test writes each reply.
func TestBillWithHTTPMock(t *testing.T) {
	transport := httpmock.NewMockTransport()
	client := maxpaytest.MockClient(t, transport)
	unavailable := httpmock.NewStringResponder(503, "")
	created := httpmock.NewStringResponder(201, `{
		"id": 401, "receivableAccountId": 301, "receivableType": "INVOICE", "status": "PENDING",
		"legalNumber": "0001-00012345", "amount": 45000.00, "currencyCode": "ARS"
	}`)
	transport.RegisterResponder("GET", "/v1/receivables", maxpaytest.EmptyListResponder()) // Ensure looks first
	transport.RegisterResponder("POST", "/v1/receivables", unavailable.Then(created))

	id, err := usertest.Bill(t.Context(), client, 301, "0001-00012345", maxpay.MustParseAmount("45000.00"))

	require.NoError(t, err)
	assert.Equal(t, int64(401), id)
}

func TestBillFindsTheInvoiceWithAnotherAmount(t *testing.T) {
	transport := httpmock.NewMockTransport()
	client := maxpaytest.MockClient(t, transport)
	transport.RegisterResponder("GET", "/v1/receivables", maxpaytest.EmptyListResponder()) // Ensure looks first
	transport.RegisterMatcherResponder("POST", "/v1/receivables",
		httpmock.HeaderIs("Idempotency-Key", "erp-distribuidora-demo-fac-0001-00012345"),
		maxpaytest.DuplicatedLegalNumberResponder(401))
	transport.RegisterResponder("GET", "/v1/receivables/401", httpmock.NewStringResponder(200, `{
		"id": 401, "receivableAccountId": 301, "receivableType": "INVOICE", "status": "PENDING",
		"legalNumber": "0001-00012345", "amount": 54000.00, "currencyCode": "ARS"
	}`))

	_, err := usertest.Bill(t.Context(), client, 301, "0001-00012345", maxpay.MustParseAmount("45000.00"))

	var mismatch *maxpay.MismatchError
	require.ErrorAs(t, err, &mismatch)
	assert.Equal(t, []maxpay.Difference{{Field: "amount", Stored: "54000.00", Wanted: "45000.00"}}, mismatch.Differences)
}
