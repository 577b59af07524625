package usertest_test

import (
	"net/http"
	"testing"

	"github.com/jarcoal/httpmock"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/examples/usertest"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

// With httpmock a test writes each reply. Here the invoice exists, with another amount.
func TestBillWithHTTPMock(t *testing.T) {
	// Use a transport for each test: httpmock.Activate does not reach the SDK's own.
	transport := httpmock.NewMockTransport()
	transport.RegisterResponder("POST", "/v1/auth/login", maxpaytest.LoginResponder())
	transport.RegisterResponder("GET", "/v1/receivables", maxpaytest.EmptyListResponder()) // Ensure looks first
	transport.RegisterMatcherResponder("POST", "/v1/receivables",
		httpmock.HeaderIs("Idempotency-Key", "erp-distribuidora-demo-fac-0001-00012345"),
		maxpaytest.DuplicatedLegalNumberResponder(401))
	transport.RegisterResponder("GET", "/v1/receivables/401", httpmock.NewStringResponder(200, `{
		"id": 401, "receivableAccountId": 301, "receivableType": "INVOICE", "status": "PENDING",
		"legalNumber": "0001-00012345", "amount": 54000.00, "currencyCode": "ARS"
	}`))
	client, err := maxpay.New(maxpay.Config{
		BaseURL: "http://127.0.0.1:0/v1", ClientID: "id", ClientSecret: "secret", Company: "distribuidora-demo",
		HTTPClient: &http.Client{Transport: transport}, MaxAttempts: 1,
	})
	require.NoError(t, err)

	_, err = usertest.Bill(t.Context(), client, 301, "0001-00012345", maxpay.MustParseAmount("45000.00"))

	var mismatch *maxpay.MismatchError
	require.ErrorAs(t, err, &mismatch)
	assert.Equal(t, []maxpay.Difference{{Field: "amount", Stored: "54000.00", Wanted: "45000.00"}}, mismatch.Differences)
}
