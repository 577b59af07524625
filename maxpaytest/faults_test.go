package maxpaytest_test

import (
	"context"
	"io"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jarcoal/httpmock"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

func TestEachFaultOnEachTransport(t *testing.T) {
	for _, tt := range []struct {
		kind           maxpaytest.FaultKind
		status, stored int
		hangs          bool
	}{
		{maxpaytest.FailBefore, 500, 0, false},
		{maxpaytest.FailAfter, 502, 1, false},
		{maxpaytest.DropBefore, 0, 0, false},
		{maxpaytest.DropAfter, 0, 1, false},
		{maxpaytest.HangBefore, 0, 0, true},
		{maxpaytest.HangAfter, 0, 1, true},
		{maxpaytest.CutReply, 0, 1, false},
	} {
		t.Run(string(tt.kind), func(t *testing.T) {
			eachTransport(t, func(t *testing.T, a *api, proto string) {
				a.Inject(maxpaytest.Fault{Method: "POST", Path: "/v1/receivables", Kind: tt.kind})
				ctx, giveUp := context.WithCancel(t.Context())
				defer giveUp()
				if tt.hangs {
					go func() {
						defer giveUp()
						assert.Eventually(t, func() bool { return a.Stats().Faults == 1 && len(a.Receivables()) == tt.stored }, time.Minute, time.Millisecond)
					}()
				}
				r, err := a.try(ctx, create, "k", debtBody)
				if tt.status == 0 {
					require.Error(t, err)
				} else {
					assert.Equal(t, tt.status, r.status)
				}
				assert.Len(t, a.Receivables(), tt.stored)

				assert.Equal(t, "201", a.do(create, "k", debtBody).outcome())
				assert.Len(t, a.Receivables(), 1)
				log := a.Requests()
				require.Len(t, log, 3)
				assert.Equal(t, []any{tt.kind, "k", debtBody, proto}, []any{log[1].Fault, log[1].Key, log[1].Body, log[1].Proto})
				assert.Equal(t, []any{201, tt.stored == 1}, []any{log[2].Status, log[2].Replayed})
			})
		})
	}
}

func TestSDKStoresOnceUnderEachFault(t *testing.T) {
	for _, kind := range maxpaytest.FaultKinds() {
		synctest.Test(t, func(t *testing.T) {
			client, fake := maxpaytest.Start(t, maxpaytest.WithoutSocket())
			(&api{Server: fake}).seeded()
			fake.Inject(maxpaytest.Fault{Kind: kind, Times: 2})
			_, err := client.Receivables.Create(t.Context(), maxpay.ReceivableParams{
				ExternalID: "1", AccountID: 3001, Type: maxpay.Debt, Amount: maxpay.MustParseAmount("1"),
			})
			require.NoError(t, err, kind)
			assert.Len(t, fake.Receivables(), 1)
		})
	}
}

func TestLostReplyInProcessIsInDoubt(t *testing.T) {
	client, fake := maxpaytest.Start(t, maxpaytest.WithoutSocket())
	fake.Inject(maxpaytest.Fault{Method: "POST", Kind: maxpaytest.DropAfter, Times: -1})
	_, err := client.Clients.Create(t.Context(), maxpay.ClientParams{BusinessName: "Kiosco Sur", TaxID: "30712345671"})
	require.ErrorIs(t, err, maxpay.ErrOutcomeUnknown)
}

func TestHeldRequestOutlivesItsCaller(t *testing.T) {
	eachTransport(t, func(t *testing.T, a *api, _ string) {
		hold := a.HoldRequest("POST", "/v1/receivables")
		ctx, giveUp := context.WithCancel(t.Context())
		go func() { <-hold.Reached(); giveUp() }()
		_, err := a.try(ctx, create, "k", debtBody)
		require.ErrorIs(t, err, context.Canceled)
		assert.Empty(t, a.Receivables())
		hold.Release()
		assert.Equal(t, "201", a.do(create, "k", debtBody).outcome())
		assert.True(t, a.Requests()[2].Replayed)
	})
}

func TestCloseEndsHeldRequests(t *testing.T) {
	eachTransport(t, func(t *testing.T, a *api, _ string) {
		hold := a.HoldReply("", "")
		r := a.later(create, "k", debtBody)
		<-hold.Reached()
		a.Close()
		assert.Zero(t, (<-r).status)
		assert.Len(t, a.Receivables(), 1)
	})
}

func TestScript(t *testing.T) {
	a := open(t).seeded()
	a.Inject(
		maxpaytest.Fault{Path: "/v1/clients/*", Skip: 1, Times: 2, Status: 403, Code: "resource-not-accessible"},
		maxpaytest.Fault{Method: "DELETE", Status: 200, Body: `{"odd":true}`, Header: http.Header{"retry-after": {"7"}}},
	)
	for _, want := range []string{"200", "403 resource-not-accessible", "403 resource-not-accessible", "200"} {
		a.get("/v1/clients")
		a.expect(want, "GET /v1/clients/1001", "")
	}
	r := a.expect("200", "DELETE /v1/receivable-accounts/3001", "")
	assert.Equal(t, []string{`{"odd":true}`, "7"}, []string{r.body, r.header.Get("Retry-After")})
	assert.Panics(t, func() { a.Inject(maxpaytest.Fault{Path: "/receivables"}) })
	assert.Panics(t, func() { a.SetChaos(maxpaytest.Chaos{Kinds: []maxpaytest.FaultKind{"explode"}}) })
}

func TestGatewayBodies(t *testing.T) {
	for name, want := range map[string]string{"plain": `^\{"type"`, "gateway-html": `^<html>.*504`, "gateway-empty": `^$`} {
		a := behaving(t, name)
		a.Inject(maxpaytest.Fault{Status: 504})
		assert.Regexp(t, want, a.do("GET /v1/me", "", "").body)
	}
}

func TestChaosRepeatsBySeed(t *testing.T) {
	run := func(seed uint64) (kinds []maxpaytest.FaultKind) {
		a := open(t)
		a.SetChaos(maxpaytest.Chaos{Seed: seed, Rate: 0.2})
		for range 500 {
			<-a.later("GET /v1/me", "", "")
		}
		assert.InDelta(t, 100, a.Stats().Faults, 30)
		for _, r := range a.Requests() {
			kinds = append(kinds, r.Fault)
		}
		return kinds
	}
	assert.Equal(t, run(1), run(1))
	assert.NotEqual(t, run(1), run(2))
}

func TestRateLimitAndLatency(t *testing.T) {
	for name, retryAfter := range map[string]string{"plain": "1", "retry-after-date": "Mon, 04 May 2026 15:00:01 GMT", "retry-after-absent": ""} {
		synctest.Test(t, func(t *testing.T) {
			a := behaving(t, name, maxpaytest.WithRateLimit(1, 2), maxpaytest.WithLatency(40*time.Millisecond), maxpaytest.WithoutRequestLog())
			a.get("/v1/me")
			assert.Equal(t, retryAfter, a.expect("429 rate-limit-exceeded", "GET /v1/me", "").header.Get("Retry-After"))
			assert.Equal(t, 120*time.Millisecond, a.Now().Sub(noon))
			a.Advance(time.Second)
			a.get("/v1/me")
			a.SetRateLimit(0, 0)
			a.get("/v1/me")
			assert.Empty(t, a.Requests())
			assert.Equal(t, maxpaytest.Stats{
				Requests: 5, Logins: 1, RateLimited: 1, ByRoute: map[string]int{"POST /v1/auth/login": 1, "GET /v1/me": 4},
			}, a.Stats())
		})
	}
}

func TestReadyResponders(t *testing.T) {
	for want, responder := range map[string]httpmock.Responder{
		`"tokenType":"Bearer","expiresIn":43200`:                                    maxpaytest.LoginResponder(),
		`"idempotency-key-reuse","requestId":"req_1"}`:                              maxpaytest.KeyReuseResponder(0),
		`"duplicated-legal-number","requestId":"req_1","existingResourceId":7}`:     maxpaytest.DuplicatedLegalNumberResponder(7),
		`"receivable-account-already-exists","requestId":"req_1","existingResource`: maxpaytest.AccountExistsResponder(7),
	} {
		mock := httpmock.NewMockTransport()
		mock.RegisterNoResponder(responder)
		response, err := (&http.Client{Transport: mock}).Get("http://127.0.0.1:0/v1/any")
		require.NoError(t, err)
		body, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		assert.Contains(t, string(body), want)
	}
}
