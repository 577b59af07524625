package webhook_test

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/maxpaygo/maxpay-go/webhook"
)

// vault is a secrets manager that counts its calls.
type vault struct {
	takes time.Duration

	mu      sync.Mutex
	secrets []string
	err     error
	calls   int
}

func (v *vault) get(ctx context.Context) ([]string, error) {
	v.mu.Lock()
	v.calls++
	secrets, err := v.secrets, v.err
	v.mu.Unlock()
	select {
	case <-time.After(v.takes):
		return secrets, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (v *vault) set(secrets []string, err error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.secrets, v.err = secrets, err
}

func signedWith(secret string) *http.Request {
	r := delivery(vectorBody)
	r.Header.Set(webhook.SignatureHeader, webhook.Sign([]byte(vectorBody), secret, time.Now()))
	return r
}

// withVault runs test on a fake clock, with a handler whose vault starts with the usual secret.
func withVault(t *testing.T, test func(t *testing.T, v *vault, h http.Handler)) {
	synctest.Test(t, func(t *testing.T) {
		v := &vault{secrets: []string{secret}}
		test(t, v, newHandler(t, webhook.Config{SecretsFunc: v.get}, succeed))
	})
}

func TestANewSecretIsLoadedWhenASignatureDoesNotMatch(t *testing.T) {
	withVault(t, func(t *testing.T, v *vault, h http.Handler) {
		assert.Equal(t, 200, deliver(h))
		time.Sleep(time.Minute)
		assert.Equal(t, 200, deliver(h))
		assert.Equal(t, 1, v.calls)

		v.set([]string{"whsec_new"}, nil)
		assert.Equal(t, 200, serve(h, signedWith("whsec_new")).Code)
		assert.Equal(t, 401, deliver(h))
		assert.Equal(t, 2, v.calls)
	})
}

func TestAWithdrawnSecretStopsPassing(t *testing.T) {
	for want, vaultErr := range map[int]error{401: nil, 503: errors.New("sealed")} {
		withVault(t, func(t *testing.T, v *vault, h http.Handler) {
			assert.Equal(t, 200, deliver(h))
			v.set([]string{"whsec_new"}, vaultErr)
			time.Sleep(5 * time.Minute)
			assert.Equal(t, want, deliver(h))
		})
	}
}

func TestWrongSignaturesCauseOneCallInTenSeconds(t *testing.T) {
	for want, vaultErr := range map[int]error{401: nil, 503: errors.New("sealed")} {
		withVault(t, func(t *testing.T, v *vault, h http.Handler) {
			v.set([]string{secret}, vaultErr)
			for range 600 {
				assert.Equal(t, want, serve(h, signedWith("whsec_wrong")).Code)
				time.Sleep(100 * time.Millisecond)
			}
			assert.Equal(t, 6, v.calls)
		})
	}
}

func TestAnUnsignedDeliveryCausesNoCall(t *testing.T) {
	withVault(t, func(t *testing.T, v *vault, h http.Handler) {
		r := delivery(vectorBody)
		r.Header.Del(webhook.SignatureHeader)
		assert.Equal(t, 401, serve(h, r).Code)
		assert.Zero(t, v.calls)
	})
}

func TestDeliveriesShareOneCall(t *testing.T) {
	withVault(t, func(t *testing.T, v *vault, h http.Handler) {
		v.takes = time.Second
		first := start(h, delivery(vectorBody))
		second := start(h, delivery(`{"id":"evt_02","type":"other"}`))
		assert.Equal(t, []int{200, 200}, []int{<-first, <-second})
		assert.Equal(t, 1, v.calls)
	})
}

func TestAWrongSignatureAndASlowVaultDoNotHoldUpTrueDeliveries(t *testing.T) {
	withVault(t, func(t *testing.T, v *vault, h http.Handler) {
		assert.Equal(t, 200, deliver(h))
		time.Sleep(time.Minute)
		v.takes = time.Hour
		began := time.Now()

		wrong := start(h, signedWith("whsec_wrong"))
		assert.Equal(t, 200, deliver(h))
		assert.Zero(t, time.Since(began))

		assert.Equal(t, 503, <-wrong)
		assert.Equal(t, 5*time.Second, time.Since(began))
		assert.Equal(t, 200, deliver(h))
	})
}

func TestAFunctionThatIgnoresItsContextHoldsOneDelivery(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHandler(t, webhook.Config{SecretsFunc: func(context.Context) ([]string, error) {
			time.Sleep(time.Minute)
			return []string{secret}, nil
		}}, succeed)
		first := start(h, delivery(vectorBody))
		assert.Equal(t, 503, deliver(h))
		assert.Equal(t, 200, <-first)
	})
}

func TestAFailureOfTheFunctionLosesNoEventAndShowsNoSecret(t *testing.T) {
	const loaded = "loaded-earlier"
	for cause, fail := range map[string]func() ([]string, error){
		"cannot parse":           func() ([]string, error) { return nil, errors.New("cannot parse " + loaded + "," + secret) },
		"is expired":             func() ([]string, error) { return []string{"half-read"}, errors.New("half-read is expired") },
		"panic":                  func() ([]string, error) { panic(secret) },
		"its result is empty":    func() ([]string, error) { return nil, nil },
		"its result[1] is empty": func() ([]string, error) { return []string{secret, ""}, nil },
		"line break":             func() ([]string, error) { return []string{secret + "\n"}, nil },
	} {
		synctest.Test(t, func(t *testing.T) {
			var log bytes.Buffer
			var runs runLog
			answer := func() ([]string, error) { return []string{loaded}, nil }
			h := newHandler(t, webhook.Config{
				SecretsFunc: func(context.Context) ([]string, error) { return answer() },
				Logger:      slog.New(slog.NewTextHandler(&log, nil)),
			}, runs.record)
			assert.Equal(t, 401, deliver(h))

			answer = fail
			time.Sleep(10 * time.Second)
			assert.Equal(t, 503, deliver(h), cause)
			assert.Empty(t, runs.mayHaveRun)
			assert.Contains(t, log.String(), "level=ERROR")
			assert.Contains(t, log.String(), cause)
			assert.NotRegexp(t, secret+"|"+loaded+"|half-read", log.String())

			answer = func() ([]string, error) { return []string{secret}, nil }
			time.Sleep(10 * time.Second)
			assert.Equal(t, 200, deliver(h))
			assert.Len(t, runs.mayHaveRun, 1)
		})
	}
}

// A function that chose by the request would leave one tenant's secret in place for all.
func TestTheFunctionSeesNothingOfTheRequest(t *testing.T) {
	type tenantKey struct{}
	h := newHandler(t, webhook.Config{SecretsFunc: func(ctx context.Context) ([]string, error) {
		assert.Nil(t, ctx.Value(tenantKey{}))
		return []string{secret}, ctx.Err()
	}}, succeed)
	ctx, hangUp := context.WithCancel(context.WithValue(t.Context(), tenantKey{}, "sur"))
	hangUp()
	assert.Equal(t, 200, serve(h, delivery(vectorBody).WithContext(ctx)).Code)
}

func TestVerifyRefusesAFunctionThatItCouldNotCache(t *testing.T) {
	v := &vault{secrets: []string{secret}}
	err := webhook.Verify([]byte(vectorBody), vectorSignature, webhook.Config{SecretsFunc: v.get})
	assert.ErrorContains(t, err, "only for NewHandler")
	assert.Zero(t, v.calls)
}
