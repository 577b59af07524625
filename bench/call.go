package main

import (
	"context"
	"io"
	"net/http"
	"strings"
	"time"

	mpconfig "github.com/mercadopago/sdk-go/pkg/config"
	"github.com/mercadopago/sdk-go/pkg/payment"
	"github.com/stripe/stripe-go/v85"

	maxpay "github.com/maxpaygo/maxpay-go"
)

// Each SDK sends 7 values, and gets a reply in its own API's names with 18
// members and about the same length.
const (
	maxpayReply = `{"id":9001,"receivableAccountId":1042,"clientId":501,"associateId":null,"amount":45000.00,"currencyCode":"ARS",` +
		`"receivableType":"INVOICE","status":"PENDING","legalNumber":"0001-00012345","description":"Factura de mayo","externalRoutingCode":null,` +
		`"parentReceivableId":null,"attachmentUri":null,"issueDate":"2026-05-15","dueDate":"2026-05-30","receivableDate":"2026-05-15",` +
		`"creationDate":"2026-05-15T10:30:00-03:00","modificationDate":"2026-05-15T10:30:00-03:00"}`
	mercadoPagoReply = `{"id":9001,"collector_id":1042,"installments":1,"sponsor_id":null,"transaction_amount":45000.00,"currency_id":"ARS",` +
		`"payment_method_id":"rapipago","status":"pending","external_reference":"0001-00012345","description":"Factura de mayo","authorization_code":null,` +
		`"date_approved":null,"notification_url":null,"payment_type_id":"ticket","status_detail":"pending_waiting","operation_type":"regular_payment",` +
		`"date_created":"2026-05-15T10:30:00-03:00","date_last_updated":"2026-05-15T10:30:00-03:00"}`
	stripeReply = `{"id":"pi_3MtwBwLkdIwHu7ix28a3tqPa","object":"payment_intent","amount":4500000,"amount_received":0,"currency":"ars","customer":"cus_NffrFeUfNV2Hib",` +
		`"status":"requires_payment_method","description":"Factura de mayo","statement_descriptor":"0001-00012345","canceled_at":null,"application":null,` +
		`"on_behalf_of":null,"review":null,"capture_method":"automatic","confirmation_method":"automatic","transfer_group":"202605-00012345",` +
		`"created":1778851800,"livemode":false}`
)

// stub answers every request in process. No socket is opened, whatever the URL.
type stub string

func (s stub) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Body != nil {
		_, _ = io.Copy(io.Discard, r.Body)
		r.Body.Close()
	}
	body := string(s)
	if strings.HasSuffix(r.URL.Path, "/auth/login") {
		body = `{"accessToken":"token","tokenType":"Bearer","expiresIn":43200}`
	}
	return &http.Response{
		StatusCode: http.StatusCreated, Header: http.Header{"Content-Type": {"application/json"}},
		Body: io.NopCloser(strings.NewReader(body)), ContentLength: int64(len(body)), Request: r,
	}, nil
}

const nowhere = "http://127.0.0.1:0"

func callMaxpay() contender {
	c := must(maxpay.New(maxpay.Config{
		BaseURL: nowhere + "/v1", ClientID: "id", ClientSecret: "secret", Company: "distribuidora-demo",
		HTTPClient: &http.Client{Transport: stub(maxpayReply)},
	}))
	p := maxpay.ReceivableParams{
		ExternalID: "202605-00012345", AccountID: 1042, Type: maxpay.Invoice, Amount: maxpay.MustParseAmount("45000.00"),
		LegalNumber: "0001-00012345", Description: "Factura de mayo", DueDate: maxpay.MustParseDate("2026-05-30"),
	}
	return contender{"maxpay-go `Receivables.Create`", func() { expect("id", must(c.Receivables.Create(context.Background(), p)).ID, 9001) }}
}

func callMercadoPago() contender {
	c := payment.NewClient(must(mpconfig.New("token", mpconfig.WithHTTPClient(&http.Client{Transport: stub(mercadoPagoReply)}))))
	due := time.Date(2026, 5, 30, 0, 0, 0, 0, time.UTC)
	p := payment.Request{
		ExternalReference: "202605-00012345", Payer: &payment.PayerRequest{ID: "1042"}, PaymentMethodID: "rapipago", TransactionAmount: 45000,
		StatementDescriptor: "0001-00012345", Description: "Factura de mayo", DateOfExpiration: &due,
	}
	return contender{"mercadopago/sdk-go v1.8.0 `payment.Create`", func() { expect("id", must(c.Create(context.Background(), p)).ID, 9001) }}
}

func callStripe() contender {
	c := stripe.NewClient("key", stripe.WithBackends(stripe.NewBackendsWithConfig(&stripe.BackendConfig{
		URL: new(nowhere), HTTPClient: &http.Client{Transport: stub(stripeReply)}, EnableTelemetry: new(false),
		LeveledLogger: &stripe.LeveledLogger{Level: stripe.LevelNull},
	})))
	return contender{"stripe-go v85.0.0 `V1PaymentIntents.Create`", func() {
		intent := must(c.V1PaymentIntents.Create(context.Background(), &stripe.PaymentIntentCreateParams{
			TransferGroup: new("202605-00012345"), Customer: new("cus_NffrFeUfNV2Hib"), CaptureMethod: new("automatic"), Amount: new(int64(4500000)),
			StatementDescriptor: new("0001-00012345"), Description: new("Factura de mayo"), Currency: new("ars"),
		}))
		expect("amount", intent.Amount, 4500000)
	}}
}

func callBare() contender {
	c := &http.Client{Transport: stub(maxpayReply)}
	return contender{"net/http with no JSON, retries or timeout", func() {
		resp, err := c.Post(nowhere+"/v1/receivables", "application/json", strings.NewReader("{}"))
		check(err)
		defer resp.Body.Close()
		expect("length", len(must(io.ReadAll(resp.Body))), len(maxpayReply))
	}}
}

func benchCall(*workshop) {
	raceHeader("One create over a stub transport")
	printRace(15, 10_000, callMaxpay(), callMercadoPago(), callStripe(), callBare())
}
