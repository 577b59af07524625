package maxpay_test

import (
	"context"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/jarcoal/httpmock"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

func TestA404ForARecordIsNotFound(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		ctx := t.Context()
		for name, err := range map[string]error{
			"get":            second(w.Receivables.Get(ctx, 77)),
			"change":         second(w.Receivables.MarkPaid(ctx, 77)),
			"delete":         w.Contacts.Delete(ctx, 77),
			"route sheet":    second(w.RouteSettlements.Get(ctx, "R-9")),
			"list under one": second(drain(w.Accounts.Receivables(ctx, 77))),
			"any endpoint":   second(w.Do(ctx, "GET", "/receivables/77", nil, nil)),
			"made by a test": &maxpay.APIError{StatusCode: 404},
		} {
			assert.ErrorIs(t, err, maxpay.ErrNotFound, name)
			assert.Equal(t, 404, as[*maxpay.APIError](t, err).StatusCode, name)
		}
		assert.NotErrorIs(t, &maxpay.APIError{StatusCode: 403}, maxpay.ErrNotFound)
	})
}

// A caller who takes these for "no such record" would create it again.
func TestA404ForTheLoginOrAListIsNotNotFound(t *testing.T) {
	for _, path := range []string{loginPath, "/v1/transfers"} {
		inBubble(t, func(t *testing.T, w world) {
			w.fake.Inject(maxpaytest.Fault{Path: path, Status: 404, Times: -1})
			err := second(w.Transfers.FindByExternalID(t.Context(), "OP-1"))
			assert.Equal(t, 404, as[*maxpay.APIError](t, err).StatusCode, path)
			assert.NotErrorIs(t, err, maxpay.ErrNotFound, path)
		})
	}
}

var proxy404 = maxpaytest.Fault{Method: "GET", Status: 404, Body: "<html>default backend - 404</html>"}

func TestAProxys404HasNoCode(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		w.fake.Inject(proxy404)
		err := second(w.Accounts.Get(t.Context(), w.account))
		require.ErrorIs(t, err, maxpay.ErrNotFound)
		assert.Empty(t, as[*maxpay.APIError](t, err).Code)
	})
}

func TestAProxys404DoesNotCostARouteSheetItsAssociate(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		w.fake.Inject(proxy404)
		require.Error(t, second(w.RouteSettlements.Save(t.Context(), maxpay.RouteSettlementParams{RouteCode: "R-1"})))
		assert.Empty(t, w.requests("POST", "/v1/route-settlements"))
	})
}

func TestAProxys404MakesNoSecondEndpoint(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		fault := proxy404
		fault.Path = "/v1/webhooks/*"
		w.fake.Inject(fault)
		p := maxpay.WebhookParams{URL: "http://127.0.0.1:0/events", Events: []string{"receivable.created"}}
		require.NoError(t, third(w.Webhooks.Ensure(t.Context(), p)))
		stored, err := drain(w.Webhooks.List(t.Context()))
		require.NoError(t, err)
		assert.Len(t, stored, 1)
	})
}

func TestAProxys404DoesNotDisownTheJournalsRecord(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		body := []byte(`{"externalId":"OP-1","type":"OUTGOING_TRANSFER","sourceAccountId":501,"amount":19.99,` +
			`"currencyCode":"ARS","destination":{"alias":"molino.del.sur"}}`)
		pay := func() error {
			return second(w.Do(t.Context(), "POST", "/transfers", nil, body, maxpay.WithIdempotencyKey("OP-1")))
		}
		require.NoError(t, pay())
		w.fake.Inject(proxy404)
		err := pay()
		assert.True(t, maxpay.TryLater(err), "got %v", err)
		require.NoError(t, pay())
	})
}

func TestTryLaterJudgesABareErrorAsACallWould(t *testing.T) {
	for _, status := range []int{400, 401, 403, 404, 408, 409, 422, 429, 500, 501, 502, 503, 504, 505} {
		inBubble(t, func(t *testing.T, w world) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
			defer cancel()
			w.fake.Inject(maxpaytest.Fault{Path: "/v1/me", Status: status, Times: -1})
			want := maxpay.TryLater(second(w.Me(ctx)))
			bare := &maxpay.APIError{StatusCode: status}
			assert.Equal(t, want, maxpay.TryLater(bare), status)
			assert.Equal(t, want, maxpay.TryLater(fmt.Errorf("billing: %w", bare)), status)
		})
	}
	assert.True(t, maxpay.TryLater(&maxpay.APIError{StatusCode: 503}))
	assert.False(t, maxpay.TryLater(&maxpay.DuplicatedLegalNumberError{APIError: &maxpay.APIError{StatusCode: 409}}))
}

func TestRetryAfterIsTheServersWholeWait(t *testing.T) {
	for _, status := range []int{429, 503} {
		inBubble(t, func(t *testing.T, w world) {
			w.fake.Inject(maxpaytest.Fault{Path: "/v1/me", Status: status, Times: -1, Header: http.Header{"Retry-After": {"900"}}})
			c := w.with(t, func(c *maxpay.Config) { c.MaxRetryAfter = time.Minute })
			ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
			defer cancel()
			err := second(c.Me(ctx))
			assert.True(t, maxpay.TryLater(err))
			assert.Equal(t, 15*time.Minute, maxpay.RetryAfter(err))
			assert.Equal(t, 15*time.Minute, as[*maxpay.APIError](t, err).RetryAfter)
		})
	}
	assert.Equal(t, time.Second, maxpay.RetryAfter(&maxpay.APIError{StatusCode: 429, RetryAfter: time.Second}))
	assert.Zero(t, maxpay.RetryAfter(&maxpay.APIError{StatusCode: 503}))
	assert.Zero(t, maxpay.RetryAfter(nil))
}

func TestRetryAfterCoversAPauseThatAnotherCallEarned(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		w.fake.Inject(maxpaytest.Fault{Path: "/v1/me", Status: 429, Header: http.Header{"Retry-After": {"40"}}})
		c := w.with(t, func(c *maxpay.Config) { c.MaxRetryAfter = time.Minute })
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
		defer cancel()
		require.Error(t, second(c.Me(ctx)))
		time.Sleep(10 * time.Second)

		err := second(c.Receivables.Create(ctx, w.invoice()))
		assert.Equal(t, 30*time.Second, maxpay.RetryAfter(err))
		assert.Empty(t, w.requests("POST", "/v1/receivables"))
	})
}

func TestTheRequestIDOfAWrite(t *testing.T) {
	params := maxpay.ReceivableParams{AccountID: 1, Type: maxpay.Invoice, Amount: maxpay.MustParseAmount("10"), LegalNumber: "0001-1"}
	for name, tt := range map[string]struct {
		status             int
		body, header, want string
	}{
		"a success":                {201, `{"id":1}`, "req_1", "req_1"},
		"a success with no header": {201, `{"id":1}`, "", ""},
		"an error's body":          {422, `{"requestId":"req_2"}`, "gateway-7", "req_2"},
		"a gateway's page":         {502, `<html>`, "gateway-7", "gateway-7"},
		"one unfit for a log":      {422, `{"requestId":"req\nlevel=ERROR"}`, "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			c, _ := mocked(t, httpmock.NewStringResponder(tt.status, tt.body).HeaderSet(http.Header{"X-Request-Id": {tt.header}}))
			id := "stale"
			_, _ = c.Receivables.Create(t.Context(), params, maxpay.CaptureRequestID(&id))
			assert.Equal(t, tt.want, id)
			id = "stale"
			_ = c.Receivables.Disable(t.Context(), 1, maxpay.CaptureRequestID(&id))
			assert.Equal(t, tt.want, id)
		})
	}
}

func TestEnsureStaysWithinMaxAttempts(t *testing.T) {
	ensures := map[string]func(context.Context, *maxpay.Client, world) error{
		"/v1/receivables": func(ctx context.Context, c *maxpay.Client, w world) error {
			return third(c.Receivables.Ensure(ctx, w.invoice()))
		},
		"/v1/clients": func(ctx context.Context, c *maxpay.Client, _ world) error { return third(c.Clients.Ensure(ctx, kiosk)) },
		"/v1/receivable-accounts": func(ctx context.Context, c *maxpay.Client, _ world) error {
			return third(c.Accounts.Ensure(ctx, maxpay.AccountParams{AssociateID: 5}))
		},
	}
	faults := map[string][]maxpaytest.Fault{
		"500s":            {{Status: 500, Times: -1}},
		"drops":           {{Kind: maxpaytest.DropBefore, Times: -1}},
		"a 422, then 500": {{Status: 422}, {Status: 500, Times: -1}},
		"drops, then 500": {{Kind: maxpaytest.DropBefore, Times: 2}, {Status: 500, Times: -1}},
	}
	for path, ensure := range ensures {
		for name, script := range faults {
			for _, limit := range []int{1, 2, 3, 8} {
				inBubble(t, func(t *testing.T, w world) {
					for _, fault := range script {
						fault.Method, fault.Path = "POST", path
						w.fake.Inject(fault)
					}
					c := w.with(t, func(c *maxpay.Config) { c.MaxAttempts = limit })
					require.Error(t, ensure(t.Context(), c, w))
					assert.Len(t, w.requests("POST", path), limit, "%s, %s", path, name)
				})
			}
		}
	}
}

func TestEnsuresLastAttemptHasAnotherKeyAndWaitsItsTurn(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		w.fake.Inject(maxpaytest.Fault{Method: "POST", Path: "/v1/receivables", Status: 500, Times: 2, Header: http.Header{"Retry-After": {"5"}}})
		c := w.with(t, func(c *maxpay.Config) { c.MaxAttempts, c.MaxRetryAfter = 3, time.Minute })
		require.NoError(t, third(c.Receivables.Ensure(t.Context(), w.invoice())))
		posts := w.requests("POST", "/v1/receivables")
		require.Len(t, posts, 3)
		assert.Equal(t, posts[0].Key, posts[1].Key)
		assert.NotEqual(t, posts[1].Key, posts[2].Key)
		assert.Equal(t, 5*time.Second, posts[2].Time.Sub(posts[1].Time))
	})
}

func TestAnyMaxAttemptsGetsPastAStoredFailure(t *testing.T) {
	for _, status := range []int{408, 422, 500} {
		for limit, callsNeeded := range map[int]int{1: 2, 2: 1, 8: 1} {
			inBubble(t, func(t *testing.T, w world) {
				w.fake.Inject(maxpaytest.Fault{Method: "POST", Path: "/v1/receivables", Status: status})
				c := w.with(t, func(c *maxpay.Config) { c.MaxAttempts = limit })
				for range callsNeeded - 1 {
					require.Error(t, third(c.Receivables.Ensure(t.Context(), w.invoice())))
				}
				require.NoError(t, third(c.Receivables.Ensure(t.Context(), w.invoice())), "status %d, limit %d", status, limit)
				assert.Len(t, w.fake.Receivables(), 1)
			}, maxpaytest.WithBehavior(maxpaytest.Behavior{StoreFailures: true}))
		}
	}
}

// Here only the key shows that the document is stored under another number.
func TestAGatewaysErrorDoesNotCostEnsureItsKey(t *testing.T) {
	for limit, fault := range map[int]maxpaytest.Fault{1: {Status: 502, Body: "<html>"}, 2: {Status: 503}} {
		inBubble(t, func(t *testing.T, w world) {
			c := w.with(t, func(c *maxpay.Config) { c.MaxAttempts, c.Journal = limit, nil })
			p := w.invoice()
			require.NoError(t, third(c.Receivables.Ensure(t.Context(), p)))
			p.LegalNumber = "0001-00099999"
			fault.Method, fault.Path = "POST", "/v1/receivables"
			w.fake.Inject(fault)
			for range 2 {
				require.Error(t, third(c.Receivables.Ensure(t.Context(), p)))
			}
			assert.Len(t, w.fake.Receivables(), 1)
		}, maxpaytest.WithBehavior(maxpaytest.Behavior{DropExternalID: true}))
	}
}
