package maxpay_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

func (w world) credentials() maxpay.Credentials {
	id, secret := w.fake.Credentials()
	return maxpay.Credentials{ClientID: id, ClientSecret: secret}
}

// rotating returns a client that always gets the fake's current credentials, unless change says otherwise.
func (w world) rotating(t *testing.T, change func(*maxpay.Config)) *maxpay.Client {
	return w.with(t, func(c *maxpay.Config) {
		c.ClientID, c.ClientSecret = "", ""
		c.Credentials = func(context.Context) (maxpay.Credentials, error) { return w.credentials(), nil }
		change(c)
	})
}

// rotateAfterFirstPost rotates the credentials between a write's first attempt and its second.
func (w world) rotateAfterFirstPost(path string) func(*maxpay.Config) {
	var rotated bool
	return func(c *maxpay.Config) {
		c.OnAttempt = func(a maxpay.Attempt) {
			if a.Method == http.MethodPost && a.Path == path && !rotated {
				rotated = true
				w.fake.RotateCredentials()
			}
		}
	}
}

func TestARotationNeedsNoNewClient(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		var asked atomic.Int32
		c := w.rotating(t, func(c *maxpay.Config) {
			c.Credentials = func(context.Context) (maxpay.Credentials, error) {
				asked.Add(1)
				return w.credentials(), nil
			}
		})
		assert.Zero(t, asked.Load())
		for logins := 1; logins <= 3; logins++ {
			assert.Equal(t, make([]error, 20), crowd(20, func() error { return second(c.Transfers.Create(t.Context(), payout)) }))
			assert.EqualValues(t, logins, asked.Load())
			w.fake.RotateCredentials()
		}
		assert.Len(t, w.fake.Transfers(), 1)
	}, maxpaytest.WithLatency(time.Millisecond))
}

func TestARefusedLoginAsksForTheCredentialsAgain(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		stale := w.credentials()
		w.fake.RotateCredentials()
		answers := []maxpay.Credentials{stale, stale, stale, w.credentials()}
		c := w.rotating(t, func(c *maxpay.Config) {
			c.Credentials = func(context.Context) (maxpay.Credentials, error) {
				next := answers[0]
				answers = answers[1:]
				return next, nil
			}
		})

		err := second(c.Receivables.Create(t.Context(), w.invoice()))
		assert.Equal(t, "invalid-credentials", as[*maxpay.APIError](t, err).Code)
		assert.True(t, maxpay.TryLater(err), "the store may be behind")
		assert.False(t, isUnknown(err))
		assert.Len(t, w.requests("POST", loginPath), 1)

		require.NoError(t, second(c.Receivables.Create(t.Context(), w.invoice())))
		assert.Len(t, w.requests("POST", loginPath), 3)
	})
}

func TestAFailingSourceOfCredentialsIsWorthTryingLater(t *testing.T) {
	errSealed := errors.New("the vault is sealed")
	for want, source := range map[string]func(context.Context) (maxpay.Credentials, error){
		"the vault is sealed": func(context.Context) (maxpay.Credentials, error) { return maxpay.Credentials{}, errSealed },
		"no ClientSecret":     func(context.Context) (maxpay.Credentials, error) { return maxpay.Credentials{ClientID: "id"}, nil },
		"no answer within 30s": func(ctx context.Context) (maxpay.Credentials, error) {
			<-ctx.Done()
			return maxpay.Credentials{}, ctx.Err()
		},
	} {
		inBubble(t, func(t *testing.T, w world) {
			c := w.rotating(t, func(c *maxpay.Config) { c.Credentials = source })
			err := second(c.Receivables.Create(t.Context(), w.invoice()))
			require.ErrorContains(t, err, want)
			assert.True(t, maxpay.TryLater(err))
			assert.False(t, isUnknown(err))
			assert.Zero(t, w.fake.Stats().Requests)
		})
	}
}

// The server keeps each credential's keys apart, so the same key would not stop a second copy.
func TestAWriteInDoubtIsNotResentUnderNewCredentials(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		w.fake.Inject(maxpaytest.Fault{Method: "POST", Path: "/v1/webhooks", Kind: maxpaytest.DropAfter})
		c := w.rotating(t, w.rotateAfterFirstPost("/webhooks"))
		err := second(c.Webhooks.Create(t.Context(), maxpay.WebhookParams{URL: "http://127.0.0.1:0/events", Events: []string{"receivable.created"}}))
		assert.Zero(t, as[*maxpay.OutcomeUnknownError](t, err).SafeUntil)
		stored, err := drain(c.Webhooks.List(t.Context()))
		require.NoError(t, err)
		assert.Len(t, stored, 1)
	})
}

func TestAnInvoiceInDoubtSurvivesARotation(t *testing.T) {
	for _, kind := range []maxpaytest.FaultKind{maxpaytest.DropBefore, maxpaytest.DropAfter} {
		inBubble(t, func(t *testing.T, w world) {
			w.fake.Inject(maxpaytest.Fault{Method: "POST", Path: "/v1/receivables", Kind: kind})
			c := w.rotating(t, w.rotateAfterFirstPost("/receivables"))
			err := third(c.Receivables.Ensure(t.Context(), w.invoice()))
			assert.True(t, isUnknown(err) && maxpay.TryLater(err), "got %v", err)
			require.NoError(t, third(c.Receivables.Ensure(t.Context(), w.invoice())))
			assert.Len(t, w.fake.Receivables(), 1)
		})
	}
}

func TestATransferInDoubtWaitsOutARotation(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		w.fake.Inject(maxpaytest.Fault{Method: "POST", Path: "/v1/transfers", Kind: maxpaytest.DropBefore})
		c := w.rotating(t, w.rotateAfterFirstPost("/transfers"))
		var delays []time.Duration
		for range 2 {
			err := third(c.Transfers.Ensure(t.Context(), payout))
			assert.True(t, isUnknown(err) && maxpay.TryLater(err), "got %v", err)
			assert.Len(t, w.requests("POST", "/v1/transfers"), 1)
			delays = append(delays, maxpay.RetryAfter(err).Round(time.Minute))
			time.Sleep(20 * time.Minute)
		}
		assert.Equal(t, []time.Duration{61 * time.Minute, 41 * time.Minute}, delays)

		time.Sleep(21 * time.Minute)
		require.NoError(t, third(c.Transfers.Ensure(t.Context(), payout)))
		assert.Len(t, w.fake.Transfers(), 1)
	})
}

func TestAnEarlierCallsDoubtIsNotResentWhenARotationMeetsTheResend(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		w.fake.Inject(
			maxpaytest.Fault{Method: "POST", Path: "/v1/transfers", Kind: maxpaytest.DropBefore},
			maxpaytest.Fault{Method: "POST", Path: "/v1/transfers", Status: 401},
		)
		earlier := w.with(t, func(c *maxpay.Config) { c.MaxAttempts = 1 })
		require.ErrorIs(t, third(earlier.Transfers.Ensure(t.Context(), payout)), maxpay.ErrOutcomeUnknown)

		c := w.rotating(t, w.rotateAfterFirstPost("/transfers"))
		require.ErrorIs(t, third(c.Transfers.Ensure(t.Context(), payout)), maxpay.ErrOutcomeUnknown)
		assert.Len(t, w.requests("POST", "/v1/transfers"), 2)
	})
}

// With no journal, a later call would send it under the new credentials while the first copy can still arrive.
func TestCredentialsThatRotateNeedAJournalForAnUnnumberedDocument(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		c := w.rotating(t, func(c *maxpay.Config) { c.Journal = nil })
		p := w.invoice()
		p.LegalNumber = ""
		require.ErrorIs(t, third(c.Receivables.Ensure(t.Context(), p)), maxpay.ErrJournalRequired)
		require.ErrorIs(t, second(c.Receivables.Create(t.Context(), p)), maxpay.ErrJournalRequired)
		assert.Zero(t, w.fake.Stats().Requests)
		require.NoError(t, third(c.Receivables.Ensure(t.Context(), w.invoice())))
	})
}

func TestFixedCredentialsAndAFunctionShareAJournalsEntries(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		w.fake.Inject(maxpaytest.Fault{Method: "POST", Path: "/v1/transfers", Kind: maxpaytest.DropBefore})
		var journal maxpay.Journal
		fixed := w.with(t, func(c *maxpay.Config) { c.MaxAttempts, journal = 1, c.Journal })
		require.ErrorIs(t, third(fixed.Transfers.Ensure(t.Context(), payout)), maxpay.ErrOutcomeUnknown)

		c := w.rotating(t, func(c *maxpay.Config) { c.Journal = journal })
		changed := payout
		changed.Amount = maxpay.MustParseAmount("901")
		require.ErrorIs(t, third(c.Transfers.Ensure(t.Context(), changed)), maxpay.ErrBodyChanged)
		require.NoError(t, third(c.Transfers.Ensure(t.Context(), payout)))
	})
}

func TestCredentialsKeepTheirSecret(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		credentials := w.credentials()
		w.fake.Inject(maxpaytest.Fault{Path: loginPath, Status: 400, Body: `{"detail":"bad ` + credentials.ClientSecret + `"}`})
		c := w.rotating(t, func(*maxpay.Config) {})
		var shown strings.Builder
		fmt.Fprintln(&shown, second(c.Me(t.Context())))
		fmt.Fprintf(&shown, "%v %+v %#v %+v %#v", credentials, credentials, credentials, c, c)
		slog.New(slog.NewJSONHandler(&shown, nil)).Info("login", "credentials", credentials)
		assert.NotContains(t, shown.String(), credentials.ClientSecret)
	})
}

func TestCredentialsComeFromOnePlace(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		cfg := w.fake.Config()
		cfg.Credentials = func(context.Context) (maxpay.Credentials, error) { return w.credentials(), nil }
		require.ErrorContains(t, second(maxpay.New(cfg)), "takes the place of ClientID and ClientSecret")
	})
}

func TestAKeyOfYourOwnIsNotWorthTryingLaterAfterARotation(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		w.fake.Inject(maxpaytest.Fault{Method: "POST", Path: "/v1/webhooks", Kind: maxpaytest.DropAfter})
		c := w.rotating(t, w.rotateAfterFirstPost("/webhooks"))
		p := maxpay.WebhookParams{URL: "http://127.0.0.1:0/events", Events: []string{"receivable.created"}}
		err := second(c.Webhooks.Create(t.Context(), p, maxpay.WithIdempotencyKey("k")))
		require.ErrorIs(t, err, maxpay.ErrUnsettled)
		assert.False(t, maxpay.TryLater(err))
	})
}
