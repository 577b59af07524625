package maxpay_test

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

var driver = maxpay.AssociateParams{
	Type: "DRIVER", Name: "Chofer", LastName: "Uno", Email: "chofer@example.com",
	TaxID: "27300002221", DocumentNumber: "30000222", Phone: "+5491100000000",
}

func TestEnsureIsSafeToRepeatForEver(t *testing.T) {
	underEachBehavior(t, func(t *testing.T, w world, _ maxpaytest.Behavior) {
		c, ctx := w.Client, t.Context()
		for run, then := range []func(){
			func() {},
			func() { w.fake.Advance(time.Hour); c = w.fake.Client() },
			func() { w.fake.Advance(25 * time.Hour) },
			func() { w.fake.RotateCredentials(); c = w.fake.Client() },
			func() {},
		} {
			client := kiosk
			client.BusinessName += string(rune('A' + run))
			account, accountIsNew, err := c.Accounts.EnsureForClient(ctx, client)
			require.NoError(t, err)
			_, sameAccountIsNew, err := c.Accounts.Ensure(ctx, maxpay.AccountParams{ClientID: account.ClientID()})
			require.NoError(t, err)
			_, associateIsNew, err := c.Associates.Ensure(ctx, driver)
			require.NoError(t, err)
			p := w.invoice()
			p.AccountID = account.ID
			_, invoiceIsNew, err := c.Receivables.Ensure(ctx, p)
			require.NoError(t, err)
			_, contactIsNew, err := c.Contacts.Ensure(ctx, maxpay.ContactParams{Name: "Molino", TaxID: kioskTaxID, Alias: "molino.del.sur"})
			require.NoError(t, err)
			_, hookIsNew, err := c.Webhooks.Ensure(ctx, maxpay.WebhookParams{URL: "http://127.0.0.1:0/", Events: []string{"settlement.completed"}})
			require.NoError(t, err)

			first := run == 0
			assert.Equal(t, []bool{first, false, first, first, first, first},
				[]bool{accountIsNew, sameAccountIsNew, associateIsNew, invoiceIsNew, contactIsNew, hookIsNew}, "run %d", run)
			then()
		}
		assert.Equal(t, []int{2, 2, 1, 1, 1},
			[]int{len(w.fake.Clients()), len(w.fake.Accounts()), len(w.fake.Associates()), len(w.fake.Receivables()), len(w.fake.Contacts())})
	}, maxpaytest.WithProvisioningDelay(3*time.Second))
}

func TestEnsureComparesTheStoredReceivable(t *testing.T) {
	underEachBehavior(t, func(t *testing.T, w world, _ maxpaytest.Behavior) {
		stored, _, err := w.Receivables.Ensure(t.Context(), w.invoice())
		require.NoError(t, err)
		other := seedAccount(w.fake, kioskTaxID)
		for _, later := range []time.Duration{time.Minute, 25 * time.Hour} {
			for field, change := range map[string]func(*maxpay.ReceivableParams){
				"amount":              func(p *maxpay.ReceivableParams) { p.Amount = maxpay.MustParseAmount("45000.01") },
				"receivableAccountId": func(p *maxpay.ReceivableParams) { p.AccountID = other },
				"receivableType":      func(p *maxpay.ReceivableParams) { p.Type = maxpay.Debt },
			} {
				w.fake.Advance(later)
				p := w.invoice()
				change(&p)
				mismatch := as[*maxpay.MismatchError](t, third(w.Receivables.Ensure(t.Context(), p)))
				require.Len(t, mismatch.Differences, 1)
				assert.Equal(t, field, mismatch.Differences[0].Field)
				assert.Equal(t, stored.ID, mismatch.Stored.(*maxpay.Receivable).ID)
				assert.False(t, maxpay.TryLater(mismatch))
			}
		}
		assert.Len(t, w.fake.Receivables(), 1)
	})
}

func TestEnsureSeesALegalNumberChangedUnderOneKey(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		p := w.invoice()
		require.NoError(t, third(w.Receivables.Ensure(t.Context(), p)))
		p.LegalNumber = "1-12346"
		for range 2 {
			assert.ErrorContains(t, third(w.Receivables.Ensure(t.Context(), p)), `legalNumber is "0001-00012345", not "1-12346"`)
			w.fake.Advance(25 * time.Hour)
		}
		assert.Len(t, w.fake.Receivables(), 1)
	})
}

func TestEnsureDoesNotTrustAReplay(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		ctx := t.Context()
		r, _, err := w.Receivables.Ensure(ctx, w.invoice())
		require.NoError(t, err)
		account, _, err := w.Accounts.EnsureForClient(ctx, kiosk)
		require.NoError(t, err)
		require.NoError(t, w.Receivables.Disable(ctx, r.ID))
		require.NoError(t, second(w.Accounts.Disable(ctx, account.ID)))

		for _, later := range []time.Duration{0, time.Hour, 25 * time.Hour} {
			w.fake.Advance(later)
			require.ErrorContains(t, third(w.Receivables.Ensure(ctx, w.invoice())), `status is "DISABLED"`)
			require.ErrorIs(t, third(w.Accounts.EnsureForClient(ctx, kiosk)), maxpay.ErrAccountDisabled)
			w.Client = w.fake.Client()
		}
	})
}

func TestCreatedIsRightWhenOurClockIsWrong(t *testing.T) {
	for _, skew := range []time.Duration{-3 * time.Hour, 3 * time.Hour} {
		inBubble(t, func(t *testing.T, w world) {
			for _, want := range []bool{true, false} {
				c := w.with(t, func(c *maxpay.Config) { c.Now = func() time.Time { return w.fake.Now().Add(skew) } })
				_, created, err := c.Receivables.Ensure(t.Context(), w.invoice())
				require.NoError(t, err)
				assert.Equal(t, want, created)
				w.fake.Advance(time.Minute)
			}
		})
	}
}

func TestEnsureGetsPastAStoredFailure(t *testing.T) {
	for name, fault := range map[string]maxpaytest.Fault{"a 500": {Status: 500}, "a refusal": {Status: 422, Code: "try-later"}} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, w world) {
				fault.Path = "/v1/receivables"
				w.fake.Inject(fault)
				for range 2 {
					require.Error(t, second(w.Receivables.Create(t.Context(), w.invoice())))
				}
				corrected := w.invoice()
				corrected.Description = "corrected"
				require.Error(t, as[*maxpay.IdempotencyKeyReuseError](t, second(w.Receivables.Create(t.Context(), corrected))))
				require.NoError(t, third(w.Receivables.Ensure(t.Context(), w.invoice())))
				require.NoError(t, third(w.Receivables.Ensure(t.Context(), corrected)))
				assert.Len(t, w.fake.Receivables(), 1)
			}, maxpaytest.WithBehavior(maxpaytest.Behavior{StoreFailures: true}))
		})
	}
}

func TestARecordThatCannotBeComparedIsNotARefusal(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		require.NoError(t, second(w.Receivables.Create(t.Context(), w.invoice())))
		w.fake.Advance(25 * time.Hour)
		w.fake.Inject(maxpaytest.Fault{Method: "GET", Times: -1})
		assert.ErrorIs(t, third(w.Receivables.Ensure(t.Context(), w.invoice())), maxpay.ErrOutcomeUnknown)
	})
}

func TestAnAccountThatAnAssociateJoinedIsNotMadeAgain(t *testing.T) {
	for status, want := range map[string]error{"PROVISIONING": nil, "ACTIVE": nil, "DISABLED": maxpay.ErrAccountDisabled} {
		inBubble(t, func(t *testing.T, w world) {
			associate, _, err := w.Associates.Ensure(t.Context(), driver)
			require.NoError(t, err)
			client := w.fake.SeedClient(maxpaytest.Client{BusinessName: kiosk.BusinessName, TaxID: kioskTaxID})
			w.fake.SeedAccount(maxpaytest.Account{ClientID: client.ID, AssociateID: associate.ID, Status: status})

			require.ErrorIs(t, third(w.Accounts.Ensure(t.Context(), maxpay.AccountParams{ClientID: client.ID})), want)
			require.ErrorIs(t, third(w.Accounts.EnsureForClient(t.Context(), kiosk)), want)
			assert.Len(t, w.fake.Accounts(), 2)
		})
	}
}

func TestEnsureResolvesAnAccountThatExists(t *testing.T) {
	for _, id := range []bool{true, false} {
		inBubble(t, func(t *testing.T, w world) {
			associate, _, err := w.Associates.Ensure(t.Context(), driver)
			require.NoError(t, err)
			stored := w.fake.SeedAccount(maxpaytest.Account{AssociateID: associate.ID, Status: "PROVISIONING"})
			if !id {
				w.fake.Inject(maxpaytest.Fault{Method: "POST", Status: 409, Code: "receivable-account-already-exists"})
			}
			account, created, err := w.Accounts.Ensure(t.Context(), maxpay.AccountParams{AssociateID: associate.ID})
			require.NoError(t, err)
			assert.False(t, created)
			assert.Equal(t, stored.ID, account.ID)
		})
	}
}

func TestReplicasEnsureOneWebhookEndpoint(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		for range 3 {
			var mu sync.Mutex
			made := map[int64]string{}
			assert.Equal(t, make([]error, 4), crowd(4, func() error {
				hook, created, err := w.fake.Client().Webhooks.Ensure(t.Context(), maxpay.WebhookParams{URL: "http://127.0.0.1:0/", Events: []string{"settlement.completed"}})
				if mu.Lock(); created {
					made[hook.ID] = hook.Secret
				}
				mu.Unlock()
				return err
			}))
			stored, err := drain(w.Webhooks.List(t.Context()))
			require.NoError(t, err)
			require.Len(t, stored, 1)
			assert.Contains(t, made[stored[0].ID], "whsec_")
			require.NoError(t, w.Webhooks.Delete(t.Context(), stored[0].ID))
		}
	}, maxpaytest.WithLatency(time.Second))
}

func TestWaitUntilActiveHasAnEnd(t *testing.T) {
	for delay, want := range map[time.Duration]error{time.Minute: nil, time.Hour: context.DeadlineExceeded, time.Second: maxpay.ErrAccountDisabled} {
		inBubble(t, func(t *testing.T, w world) {
			if delay == time.Second {
				w.fake.FailNextProvisioning()
			}
			account, _, err := w.Accounts.EnsureForClient(t.Context(), kiosk)
			require.NoError(t, err)
			start := time.Now()
			account, err = w.Accounts.WaitUntilActive(t.Context(), account.ID)
			require.ErrorIs(t, err, want)
			assert.LessOrEqual(t, time.Since(start), 5*time.Minute)
			if err == nil {
				assert.Len(t, account.CVU, 22)
			}
		}, maxpaytest.WithProvisioningDelay(delay))
	}
}

func TestANewEndpointKeepsItsSecretThoughItCannotBeRead(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		w.fake.Inject(maxpaytest.Fault{Method: "GET", Path: "/v1/webhooks/*", Times: -1})
		hook, _, err := w.Webhooks.Ensure(t.Context(), maxpay.WebhookParams{URL: "http://127.0.0.1:0/", Events: []string{"settlement.completed"}})
		require.NoError(t, err)
		assert.Contains(t, hook.Secret, "whsec_")
	})
}

func TestAccountsEnsureNeedsOnlyItsOwnScopes(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		account, _, err := w.Accounts.Ensure(t.Context(), maxpay.AccountParams{ClientID: w.fake.Clients()[0].ID})
		require.NoError(t, err)
		assert.Equal(t, w.account, account.ID)
	}, maxpaytest.WithScopes("receivable-accounts:read", "receivable-accounts:write"))
}
