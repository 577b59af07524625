package maxpay_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jarcoal/httpmock"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

var forgetful = maxpaytest.WithBehavior(maxpaytest.Behavior{ForgetFailedKeys: true})

func (w world) unnumbered() maxpay.ReceivableParams {
	p := w.invoice()
	p.LegalNumber = ""
	return p
}

func TestCreateLooksFirstOnceItsKeyHasExpired(t *testing.T) {
	for _, rotated := range []bool{false, true} {
		inBubble(t, func(t *testing.T, w world) {
			ctx := t.Context()
			transfer, err := w.Transfers.Create(ctx, payout)
			require.NoError(t, err)
			receivable, err := w.Receivables.Create(ctx, w.unnumbered())
			require.NoError(t, err)
			w.fake.Advance(25 * time.Hour)
			if rotated {
				w.fake.RotateCredentials()
			}
			c := w.journaled(t, new(idem.MemoryJournal)) // one that knows neither

			sameTransfer, err := c.Transfers.Create(ctx, payout)
			require.NoError(t, err)
			assert.Equal(t, transfer.ID, sameTransfer.ID)
			sameReceivable, err := w.journaled(t, nil).Receivables.Create(ctx, w.unnumbered())
			require.NoError(t, err)
			assert.Equal(t, receivable.ID, sameReceivable.ID)

			dearer, described := payout, w.unnumbered()
			dearer.Amount, described.Description = maxpay.MustParseAmount("1000.01"), "another text"
			assert.Equal(t, transfer.ID, as[*maxpay.IdempotencyKeyReuseError](t, second(c.Transfers.Create(ctx, dearer))).ExistingResourceID)
			assert.Equal(t, receivable.ID, as[*maxpay.IdempotencyKeyReuseError](t, second(c.Receivables.Create(ctx, described))).ExistingResourceID)
			assert.Equal(t, []int{1, 1}, []int{len(w.fake.Transfers()), len(w.fake.Receivables())})
		})
	}
}

func TestAKeyForgottenAfterA500MakesNoSecondRecord(t *testing.T) {
	for name, attempts := range map[string]int{"in one call": 8, "across calls": 1} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, w world) {
				c := w.with(t, func(c *maxpay.Config) { c.MaxAttempts = attempts })
				for _, write := range []func() error{
					func() error { return third(c.Transfers.Ensure(t.Context(), payout)) },
					func() error { return second(c.Receivables.Create(t.Context(), w.unnumbered())) },
				} {
					w.fake.Inject(maxpaytest.Fault{Method: "POST", Kind: maxpaytest.FailAfter, Status: 500})
					require.NoError(t, write())
					require.NoError(t, write())
				}
				assert.Equal(t, []int{1, 1}, []int{len(w.fake.Transfers()), len(w.fake.Receivables())})
			}, forgetful)
		})
	}
}

func TestAWriteThatCannotBeLookedUpIsNotResentAfterA500(t *testing.T) {
	key, nameless := maxpay.WithIdempotencyKey("k"), payout
	nameless.ExternalID = ""
	body := json.RawMessage(`{"type":"OUTGOING_TRANSFER","sourceAccountId":501,"amount":10,"currencyCode":"ARS","destination":{"alias":"molino.del.sur"}}`)
	for name, write := range map[string]func(*testing.T, world) error{
		"a transfer with only a key": func(t *testing.T, w world) error { return second(w.Transfers.Create(t.Context(), nameless, key)) },
		"Do": func(t *testing.T, w world) error {
			return second(w.Do(t.Context(), "POST", "/transfers", nil, body, key))
		},
		"a batch": func(t *testing.T, w world) error {
			return second(w.Receivables.SubmitBatch(t.Context(), []maxpay.ReceivableParams{w.unnumbered()}, key))
		},
		"a receivable whose id is dropped": func(t *testing.T, w world) error { return third(w.Receivables.Ensure(t.Context(), w.unnumbered())) },
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, w world) {
				w.fake.Inject(maxpaytest.Fault{Method: "POST", Kind: maxpaytest.FailAfter, Status: 500})
				for range 3 {
					require.ErrorIs(t, write(t, w), maxpay.ErrUnsettled)
					w.fake.Advance(2 * time.Hour)
				}
				assert.Equal(t, 1, len(w.fake.Transfers())+len(w.fake.Receivables()))
			}, maxpaytest.WithBehavior(maxpaytest.Behavior{ForgetFailedKeys: true, DropExternalID: true}))
		})
	}
}

func TestOnlyAClientWithAJournalMovesMoney(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		c, ctx, key := w.journaled(t, nil), t.Context(), maxpay.WithIdempotencyKey("k")
		nameless := w.unnumbered()
		nameless.ExternalID = ""
		for _, err := range []error{
			third(c.Transfers.Ensure(ctx, payout)),
			second(c.Transfers.Create(ctx, payout)),
			second(c.Do(ctx, "POST", "/transfers", nil, json.RawMessage(`{}`), key)),
			second(c.Receivables.Create(ctx, nameless, key)),
			second(c.Receivables.SubmitBatch(ctx, []maxpay.ReceivableParams{nameless}, key)),
		} {
			require.ErrorIs(t, err, maxpay.ErrJournalRequired)
			require.ErrorContains(t, err, "set Config.Journal")
			assert.False(t, maxpay.TryLater(err))
		}
		assert.Empty(t, w.fake.Requests())
	})
}

func TestARefusalAfterA504IsNotTheAnswer(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		w.fake.Inject(maxpaytest.Fault{Method: "POST", Status: 504})
		w.fake.Inject(maxpaytest.Fault{Method: "POST", Status: 422, Code: "insufficient-funds"})
		if err := third(w.Transfers.Ensure(t.Context(), payout)); err != nil { // its last look-up may see the late copy
			require.ErrorIs(t, err, maxpay.ErrOutcomeUnknown)
		}
		w.fake.Advance(30 * time.Minute)
		require.Len(t, w.fake.Transfers(), 1)
		require.NoError(t, third(w.Transfers.Ensure(t.Context(), payout)))
		assert.Len(t, w.fake.Transfers(), 1)
	}, maxpaytest.WithBehavior(maxpaytest.Behavior{LateAttempts: true}))
}

func TestWhichRefusalsClearADoubt(t *testing.T) {
	for body, tc := range map[string]struct {
		status int
		clears bool
	}{
		`{"code":"validation"}`:                                     {400, true},
		`{"code":"invalid-format"}`:                                 {400, true},
		`{"code":"duplicated-legal-number","existingResourceId":7}`: {409, true},
		`{"code":"duplicated-legal-number"}`:                        {409, false},
		`{"code":"over-the-daily-limit"}`:                           {400, false},
		`{"code":"insufficient-funds"}`:                             {422, false},
		`{"code":"parent-receivable-not-modifiable"}`:               {409, false},
		`{"code":"resource-not-found"}`:                             {404, false},
	} {
		c, _ := mocked(t, httpmock.NewStringResponder(504, "").Then(httpmock.NewStringResponder(tc.status, body)))
		err := second(c.Receivables.Create(t.Context(), world{account: 1}.invoice()))
		assert.Equal(t, tc.status, as[*maxpay.APIError](t, err).StatusCode)
		assert.Equal(t, tc.clears, !isUnknown(err), body)
	}
}

func TestAnotherTenantsEntryIsNeverASuccess(t *testing.T) {
	for _, earlier := range []int{0, 1} { // the other's id is none here, or another transfer's
		inBubble(t, func(t *testing.T, first world) {
			ctx, other := t.Context(), newWorld(t, maxpaytest.WithoutSocket())
			lastMonth := payout
			lastMonth.ExternalID = "OP-0"
			for range earlier {
				require.NoError(t, third(other.Transfers.Ensure(ctx, lastMonth)))
			}
			c := other.with(t, func(c *maxpay.Config) { c.BaseURL, c.Journal = first.fake.URL(), first.fake.Config().Journal })
			body := json.RawMessage(`{"externalId":"OP-2","type":"OUTGOING_TRANSFER","sourceAccountId":501,"amount":10,"currencyCode":"ARS","destination":{"alias":"molino.del.sur"}}`)
			do := func(c *maxpay.Client) error {
				return second(c.Do(ctx, "POST", "/transfers", nil, body, maxpay.WithIdempotencyKey("k")))
			}
			require.NoError(t, third(first.Transfers.Ensure(ctx, payout)))
			require.NoError(t, do(first.Client))
			require.NoError(t, do(first.Client))

			for _, err := range []error{third(c.Transfers.Ensure(ctx, payout)), second(c.Transfers.Create(ctx, payout)), do(c)} {
				require.ErrorIs(t, err, maxpay.ErrUnsettled)
				require.ErrorContains(t, err, "Config.Company")
			}
			assert.Len(t, other.fake.Transfers(), earlier)
			require.NoError(t, third(first.Transfers.Ensure(ctx, payout)))
		})
	}
}

func TestAScheduledTransferIsNotOnePaidNow(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		today := maxpay.DateOf(w.fake.Now())
		later, overdue := payout, payout
		later.ScheduledDate, overdue.ScheduledDate = today.AddDays(60), today.AddDays(-2)
		require.NoError(t, third(w.Transfers.Ensure(t.Context(), later)))
		require.NoError(t, third(w.Transfers.Ensure(t.Context(), later)))
		for _, p := range []maxpay.TransferParams{payout, overdue} {
			assert.Equal(t, "scheduledDate", as[*maxpay.MismatchError](t, third(w.Transfers.Ensure(t.Context(), p))).Differences[0].Field)
		}
	})
}

func TestADoubtSettlesByItselfAnHourAfterItsLastAttempt(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		w.fake.Inject(maxpaytest.Fault{Method: "POST", Kind: maxpaytest.DropBefore, Times: -1})
		require.ErrorIs(t, third(w.Transfers.Ensure(t.Context(), payout)), maxpay.ErrOutcomeUnknown)
		w.fake.ClearFaults()
		w.fake.RotateCredentials()
		c := w.fake.Client()

		w.fake.Advance(50 * time.Minute)
		err := third(c.Transfers.Ensure(t.Context(), payout))
		require.ErrorIs(t, err, maxpay.ErrOutcomeUnknown)
		assert.True(t, maxpay.TryLater(err), "it needs no person")

		w.fake.Advance(20 * time.Minute)
		w.fake.Inject(maxpaytest.Fault{Method: "GET", Times: -1})
		require.ErrorIs(t, third(c.Transfers.Ensure(t.Context(), payout)), maxpay.ErrOutcomeUnknown, "a search that fails settles nothing")
		assert.Empty(t, w.fake.Transfers())

		w.fake.ClearFaults()
		_, created, err := c.Transfers.Ensure(t.Context(), payout)
		require.NoError(t, err)
		assert.True(t, created)
		assert.Len(t, w.fake.Transfers(), 1)
	})
}

func TestAWeekendsOutageNeedsNoPerson(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		pay := func(c *maxpay.Client, i int) error {
			p := payout
			p.ExternalID = fmt.Sprint("OP-", i)
			return third(c.Transfers.Ensure(t.Context(), p))
		}
		for i := range 40 {
			kind := []maxpaytest.FaultKind{maxpaytest.DropBefore, maxpaytest.DropAfter}[i%2]
			w.outage(t, kind, func(c *maxpay.Client) error { return pay(c, i) })
		}
		w.fake.Advance(60 * time.Hour)
		for i := range 40 {
			require.NoError(t, pay(w.Client, i))
		}
		assert.Len(t, w.fake.Transfers(), 40)
	})
}

func TestAFailedRevisionWhoseReplyWasLostIsNotPaidAgain(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		w.fake.FailNextTransfer("closed account")
		w.loseReplies(t, func(c *maxpay.Client) error {
			return third(c.Transfers.Ensure(t.Context(), payout, maxpay.WithRevision(1)))
		})
		for range 2 {
			w.fake.Advance(25 * time.Hour)
			require.ErrorContains(t, third(w.Transfers.Ensure(t.Context(), payout, maxpay.WithRevision(1))), `status is "FAILED"`)
		}
		assert.Len(t, w.fake.Transfers(), 1)
	})
}

func TestAnOldFailureIsNotTakenForARevisionInDoubt(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		w.fake.FailNextTransfer("closed account")
		require.NoError(t, third(w.Transfers.Ensure(t.Context(), payout)))
		c := w.journaled(t, new(idem.MemoryJournal)) // the first journal was lost
		w.fake.Inject(maxpaytest.Fault{Method: "POST", Kind: maxpaytest.DropBefore, Times: 8})
		require.ErrorIs(t, third(c.Transfers.Ensure(t.Context(), payout, maxpay.WithRevision(1))), maxpay.ErrOutcomeUnknown)
		require.NoError(t, third(c.Transfers.Ensure(t.Context(), payout, maxpay.WithRevision(1))))
		assert.Len(t, w.fake.Transfers(), 2)
	})
}

func TestALateCopyThatWasAppliedTooIsReported(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		var posts atomic.Int32
		c := w.with(t, func(c *maxpay.Config) {
			c.OnAttempt = func(a maxpay.Attempt) {
				if a.Path == "/transfers" && a.Method == http.MethodPost && posts.Add(1) == 2 {
					copied := w.requests("POST", "/v1/transfers")[0].Body
					require.NoError(t, second(w.journaled(t, new(idem.MemoryJournal)).Do(t.Context(), "POST", "/transfers", nil, json.RawMessage(copied), maxpay.WithIdempotencyKey("late"))))
				}
			}
		})
		w.fake.Inject(maxpaytest.Fault{Method: "POST", Status: 504})
		for range 2 {
			duplicate := as[*maxpay.DuplicateError](t, third(c.Transfers.Ensure(t.Context(), payout)))
			assert.Equal(t, []int64{w.fake.Transfers()[0].ID, w.fake.Transfers()[1].ID}, duplicate.IDs)
			assert.False(t, maxpay.TryLater(duplicate))
		}
	})
}

func TestARowThatCannotBeReadHidesNoOtherAndProvesNoAbsence(t *testing.T) {
	const stored = `{"id":2,"externalId":"OP-1","type":"OUTGOING_TRANSFER","sourceAccountId":501,"amount":1000,"currencyCode":"ARS","destination":{"alias":"molino.del.sur"}}`
	c, mock := mocked(t, httpmock.NewStringResponder(200, stored))
	mock.RegisterResponder("GET", "/v1/transfers",
		httpmock.NewStringResponder(200, `[{"id":3,"amount":"abc"},`+stored+`,{"amount":1}]`).HeaderSet(http.Header{"X-Total-Count": {"3"}}))

	rows, err := drain(c.Transfers.List(t.Context()))
	require.ErrorIs(t, err, maxpay.ErrListIncomplete)
	assert.Len(t, rows, 1)
	assert.Equal(t, 1, mock.GetCallCountInfo()["GET /v1/transfers"])

	require.NoError(t, third(c.Transfers.Ensure(t.Context(), payout)))
	next := payout
	next.ExternalID = "OP-2"
	for range 2 {
		require.ErrorIs(t, third(c.Transfers.Ensure(t.Context(), next)), maxpay.ErrOutcomeUnknown)
	}
}

func TestAForgottenKeyMakesNoSecondEndpoint(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		p := maxpay.WebhookParams{URL: "http://127.0.0.1:0/", Events: []string{"settlement.completed"}}
		w.fake.Inject(maxpaytest.Fault{Method: "POST", Kind: maxpaytest.FailAfter, Status: 500})
		require.ErrorIs(t, third(w.Webhooks.Ensure(t.Context(), p)), maxpay.ErrOutcomeUnknown)
		first, _, err := w.Webhooks.Ensure(t.Context(), p)
		require.NoError(t, err)

		deliberate, err := w.Webhooks.Create(t.Context(), p)
		require.NoError(t, err)
		assert.Equal(t, []int64{first.ID, deliberate.ID}, as[*maxpay.DuplicateError](t, third(w.Webhooks.Ensure(t.Context(), p))).IDs)
	}, forgetful)
}
