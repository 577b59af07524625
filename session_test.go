package maxpay_test

import (
	"context"
	"net/http"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jarcoal/httpmock"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

const loginPath = "/v1/auth/login"

func crowd(n int, call func() error) []error {
	errs := make([]error, n)
	var wg sync.WaitGroup
	for i := range errs {
		wg.Go(func() { errs[i] = call() })
	}
	wg.Wait()
	return errs
}

func TestOneLoginForFiftyGoroutines(t *testing.T) {
	for name, expire := range map[string]func(*maxpaytest.Server){
		"just before expiry": func(f *maxpaytest.Server) { f.Advance(12*time.Hour - 4*time.Minute) },
		"after expiry":       func(f *maxpaytest.Server) { f.Advance(13 * time.Hour) },
		"after a 401":        (*maxpaytest.Server).ExpireTokens,
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, w world) {
				assert.Zero(t, w.fake.Stats().Requests)
				for logins := 1; logins <= 2; logins++ {
					assert.Equal(t, make([]error, 50), crowd(50, func() error { return second(w.Me(t.Context())) }))
					assert.Len(t, w.requests("POST", loginPath), logins)
					expire(w.fake)
				}
			}, maxpaytest.WithLatency(40*time.Millisecond))
		})
	}
}

func TestALate401KeepsTheNewToken(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		require.NoError(t, second(w.Me(t.Context())))
		w.fake.ExpireTokens()
		slow := w.fake.HoldReply("GET", "/v1/me")
		late := make(chan error)
		go func() { late <- second(w.Me(t.Context())) }()
		<-slow.Reached()
		require.NoError(t, second(w.Me(t.Context())))
		slow.Release()
		require.NoError(t, <-late)
		assert.Equal(t, 2, w.fake.Stats().Logins)
	})
}

func TestA401GetsOneResend(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		w.fake.Inject(maxpaytest.Fault{Path: "/v1/me", Status: 401, Times: -1})
		c := w.with(t, func(c *maxpay.Config) { c.MaxAttempts = 1 })
		assert.Equal(t, 401, as[*maxpay.APIError](t, second(c.Me(t.Context()))).StatusCode)
		assert.Len(t, w.requests("GET", "/v1/me"), 2)
	})
}

func TestBadCredentialsAreTriedOnceAndLeaveNoDoubt(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		c := w.with(t, func(c *maxpay.Config) { c.ClientSecret = "wrong" })
		for _, err := range crowd(50, func() error { return second(c.Receivables.Create(t.Context(), w.invoice())) }) {
			assert.Equal(t, "invalid-credentials", as[*maxpay.APIError](t, err).Code)
			require.NotErrorIs(t, err, maxpay.ErrOutcomeUnknown)
			assert.False(t, maxpay.TryLater(err))
		}
		assert.Equal(t, 1, w.fake.Stats().Requests)
	}, maxpaytest.WithLatency(time.Millisecond))
}

func TestACancelledLoginDoesNotFailTheOthers(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		w.fake.Inject(maxpaytest.Fault{Path: loginPath, Kind: maxpaytest.HangBefore})
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		go func() { assert.ErrorIs(t, second(w.Me(ctx)), context.DeadlineExceeded) }()
		synctest.Wait()
		assert.NoError(t, second(w.Me(t.Context())))
	})
}

func TestAFailedEarlyRenewalUsesTheOldToken(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		require.NoError(t, second(w.Me(t.Context())))
		w.fake.Advance(12*time.Hour - 4*time.Minute)
		w.fake.Inject(maxpaytest.Fault{Path: loginPath, Times: -1})
		assert.NoError(t, second(w.Me(t.Context())))
	})
}

func TestAnEchoedTokenIsRedacted(t *testing.T) {
	var token string
	c, _ := mocked(t, func(r *http.Request) (*http.Response, error) {
		token = r.Header.Get("Authorization")
		return httpmock.NewStringResponse(403, `{"code":"forbidden","detail":"not for `+token+`"}`), nil
	})
	err := second(c.Me(t.Context()))
	assert.NotContains(t, err.Error()+string(as[*maxpay.APIError](t, err).Body), token)
}
