package main

import (
	"context"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
	"github.com/maxpaygo/maxpay-go/webhook"
)

// scaleCalls repeats the entry points whose work depends on no input's size.
func scaleCalls(m *meter, n int) {
	m.local("`FiscalNumber`", func() {
		for i := range n {
			expect("number", must(maxpay.FiscalNumber("Factura A", 4, i+1)), invoice{number: i + 1}.legalNumber())
		}
	})

	const secret = "whsec_0123456789abcdef0123456789abcdef"
	const body = `{"id":"evt_1","type":"receivable.created","createdAt":"2026-05-15T10:30:00-03:00","data":{"receivable":` + maxpayReply + `}}`
	signature, handled := webhook.Sign([]byte(body), secret, time.Now()), 0
	rotating := webhook.Config{SecretsFunc: func(context.Context) ([]string, error) { return []string{secret}, nil }}
	handler := must(webhook.NewHandler(rotating, func(context.Context, *webhook.Event) error {
		handled++
		return nil
	}))
	m.local("A webhook handler with `SecretsFunc`", func() {
		for range n {
			delivery := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(body))
			delivery.Header.Set(webhook.SignatureHeader, signature)
			handler.ServeHTTP(httptest.NewRecorder(), delivery)
		}
	})
	expect("events handled", handled, n)

	m.local("`maxpaytest.MockClient` and one `Get` on it", func() {
		for range n {
			c := maxpaytest.MockClient(outsideTest{}, stub(maxpayReply))
			expect("id", must(c.Receivables.Get(context.Background(), 9001)).ID, 9001)
		}
	})

	s := newServerOf(1)
	defer s.Close()
	getAccount := func(ctx context.Context, c *maxpay.Client) {
		expect("id", must(c.Accounts.Get(ctx, s.accounts[0])).ID, s.accounts[0])
	}
	getEach := func(job string, cfg maxpay.Config) {
		c := must(maxpay.New(cfg))
		m.call(job, s, func(ctx context.Context) {
			for range n {
				getAccount(ctx, c)
			}
		})
	}
	getEach("`Get`", s.Config())

	observed, calls := s.Config(), 0
	observed.OnCall = func(ctx context.Context, _ string) (context.Context, func(error)) {
		return ctx, func(error) { calls++ }
	}
	getEach("`Get` with `OnCall`", observed)
	expect("calls observed", calls >= n, true)

	rotated, asked := s.Config(), 0
	credentials := maxpay.Credentials{ClientID: rotated.ClientID, ClientSecret: rotated.ClientSecret}
	rotated.ClientID, rotated.ClientSecret = "", ""
	rotated.Credentials = func(context.Context) (maxpay.Credentials, error) {
		asked++
		return credentials, nil
	}
	m.call("A new client, its login through `Credentials`, and a `Get`", s, func(ctx context.Context) {
		for range n {
			getAccount(ctx, must(maxpay.New(rotated)))
		}
	})
	expect("credentials asked for", asked, n)
}

// outsideTest stands in for a test's T.
type outsideTest struct{}

func (outsideTest) Helper()                           {}
func (outsideTest) Cleanup(func())                    {}
func (outsideTest) Errorf(format string, args ...any) { log.Panicf(format, args...) }
func (outsideTest) Fatalf(format string, args ...any) { log.Panicf(format, args...) }
