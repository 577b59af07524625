package maxpay_test

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

var (
	dropsIDs    = maxpaytest.WithBehavior(maxpaytest.Behavior{DropExternalID: true})
	appliesLate = maxpaytest.WithBehavior(maxpaytest.Behavior{LateAttempts: true})
	ownKey      = maxpay.WithIdempotencyKey("job-1")
)

func payoutBody(t *testing.T) (body []byte) {
	inBubble(t, func(t *testing.T, w world) {
		require.NoError(t, second(w.Transfers.Create(t.Context(), payout)))
		body = []byte(w.requests("POST", "/v1/transfers")[0].Body)
	})
	return body
}

func (w world) leaveInDoubt(path string) {
	w.fake.Inject(maxpaytest.Fault{Method: "POST", Path: path, Status: 504}, maxpaytest.Fault{Method: "POST", Path: path, Kind: maxpaytest.DropBefore, Times: -1})
}

func TestOwnKeyThroughCreateAndThenDoPaysOnce(t *testing.T) {
	body := payoutBody(t)
	inBubble(t, func(t *testing.T, w world) {
		require.NoError(t, second(w.Transfers.Create(t.Context(), payout, ownKey)))
		time.Sleep(25 * time.Hour)
		err := second(w.Do(t.Context(), "POST", "/transfers", nil, body, ownKey))
		assert.Equal(t, 1, len(w.fake.Transfers()), "error %v", err)
	})
}

func TestOwnKeyWithAndThenWithoutExternalIDPaysOnce(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		require.NoError(t, second(w.Transfers.Create(t.Context(), payout, ownKey)))
		time.Sleep(25 * time.Hour)
		p := payout
		p.ExternalID = "attempt-2"
		err := second(w.Transfers.Create(t.Context(), p, ownKey))
		assert.Equal(t, 1, len(w.fake.Transfers()), "another id: error %v", err)
		time.Sleep(25 * time.Hour)
		p.ExternalID = ""
		err = second(w.Transfers.Create(t.Context(), p, ownKey))
		assert.Equal(t, 1, len(w.fake.Transfers()), "no id: error %v", err)
	})
}

func TestAWriteUnderAnOwnKeyHoldsEnsureBack(t *testing.T) {
	body := payoutBody(t)
	t.Run("in doubt", func(t *testing.T) {
		inBubble(t, func(t *testing.T, w world) {
			w.leaveInDoubt("/v1/transfers")
			require.ErrorIs(t, second(w.Do(t.Context(), "POST", "/transfers", nil, body, ownKey)), maxpay.ErrOutcomeUnknown)
			w.fake.ClearFaults()
			err := third(w.Transfers.Ensure(t.Context(), payout))
			w.fake.Advance(5 * time.Minute)
			assert.Equal(t, 1, len(w.fake.Transfers()), "error %v", err)
		}, appliesLate)
	})
	t.Run("refused long ago", func(t *testing.T) {
		inBubble(t, func(t *testing.T, w world) {
			w.fake.Inject(maxpaytest.Fault{Method: "POST", Path: "/v1/transfers", Status: 422})
			require.Error(t, second(w.Do(t.Context(), "POST", "/transfers", nil, body, ownKey)))
			time.Sleep(72 * time.Hour)
			w.leaveInDoubt("/v1/transfers")
			require.ErrorIs(t, second(w.Transfers.Create(t.Context(), payout, ownKey)), maxpay.ErrOutcomeUnknown)
			w.fake.ClearFaults()
			err := third(w.Transfers.Ensure(t.Context(), payout))
			w.fake.Advance(5 * time.Minute)
			assert.Equal(t, 1, len(w.fake.Transfers()), "error %v", err)
		}, appliesLate)
	})
}

func TestOwnKeyDocumentThatGainsItsNumberIsStoredOnce(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		require.NoError(t, third(w.Receivables.Ensure(t.Context(), w.fee("77", ""), ownKey)))
		time.Sleep(25 * time.Hour)
		_, created, err := w.Receivables.Ensure(t.Context(), w.fee("77", "FA-0001-00012345"), ownKey)
		assert.Equal(t, 1, len(w.fake.Receivables()), "created %v, error %v", created, err)
	}, dropsIDs)
}

func TestANumberedRecordUnderAnOwnKeyIsFoundByItsDroppedID(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		require.NoError(t, third(w.Receivables.Ensure(t.Context(), w.fee("77", "FA-0001-00012345"), ownKey)))
		time.Sleep(25 * time.Hour)
		require.NoError(t, third(w.Receivables.Ensure(t.Context(), w.fee("77", ""))))
		assert.Len(t, w.fake.Receivables(), 1)
	}, dropsIDs)
}

func TestAnAdoptedUploadStaysAdopted(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		w.uploadOne(t, bulk.Document{LegalNumber: "FA-0001-00012345", AccountID: w.account, Type: maxpay.Invoice, Amount: w.invoice().Amount})
		adopted, _, err := w.Receivables.Ensure(t.Context(), w.fee("77", "FA-0001-00012345"))
		require.NoError(t, err)
		again, _, err := w.Receivables.Ensure(t.Context(), w.fee("77", ""))
		require.NoError(t, err)
		require.Equal(t, adopted.ID, again.ID)

		require.NoError(t, third(w.Receivables.Ensure(t.Context(), w.fee("78", "FA-0001-00012346"))))
		for range 2 {
			require.NoError(t, third(w.Receivables.Ensure(t.Context(), w.fee("77", ""))))
			time.Sleep(2 * time.Hour)
		}
		assert.Equal(t, 2, len(w.fake.Receivables()))
	})
}

func TestUnknownErrorLeadsToTheJournalsEntry(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		w.leaveInDoubt("/v1/transfers")
		unknown := as[*maxpay.OutcomeUnknownError](t, second(w.Transfers.Create(t.Context(), payout, ownKey)))
		cfg := w.fake.Config()
		entry, err := cfg.Journal.Get(t.Context(), idem.EntryID{BaseURL: cfg.BaseURL, Company: cfg.Company, Key: unknown.Key})
		require.NoError(t, err)
		linked, _ := entry.LinkedKey()
		assert.Equal(t, "erp-distribuidora-demo-trf-OP-1", linked)
	})
}

func TestCreateReturnsAnIdenticalRevisionUnderAnyKey(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		w.fake.FailNextTransfer("no such alias")
		require.NoError(t, second(w.Transfers.Create(t.Context(), payout)))
		corrected := payout
		corrected.Destination = maxpay.Destination{Alias: "otro.molino.sur"}
		require.NoError(t, second(w.Transfers.Create(t.Context(), corrected, maxpay.WithRevision(1))))
		assert.NoError(t, second(w.Transfers.Create(t.Context(), corrected, ownKey)))
	})
}

func TestAnotherKeyDoesNotPassForPayingAFailedTransfer(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		w.fake.FailNextTransfer("bank is down")
		require.NoError(t, second(w.Transfers.Create(t.Context(), payout, ownKey)))
		err := second(w.Transfers.Create(t.Context(), payout, maxpay.WithIdempotencyKey("job-2")))
		require.ErrorContains(t, as[*maxpay.MismatchError](t, err), `status is "FAILED"`)
		assert.Len(t, w.fake.Transfers(), 1)
	})
}

func TestAListedRecordThatAnswers404IsNotAbsent(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		w.fake.Inject(maxpaytest.Fault{Method: "POST", Path: "/v1/transfers", Kind: maxpaytest.FailAfter, Status: 500})
		w.fake.Inject(maxpaytest.Fault{Method: "GET", Path: "/v1/transfers/*", Status: 404, Times: 2})
		_, created, err := w.Transfers.Ensure(t.Context(), payout)
		assert.Equal(t, 1, len(w.fake.Transfers()), "created %v, error %v", created, err)
	}, forgetful)
}

func TestEnsureSeesAnEditThatCouldNotBeReadBack(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		draft, _, err := w.Receivables.Ensure(t.Context(), w.fee("ORDER-9", ""))
		require.NoError(t, err)
		w.fake.Inject(maxpaytest.Fault{Method: "GET", Path: "/v1/receivables/*", Status: 503, Skip: 1, Times: 8})
		change := json.RawMessage(`{"legalNumber":"FA-0001-00012345"}`)
		require.ErrorIs(t, second(w.Receivables.Update(t.Context(), draft.ID, change)), maxpay.ErrOutcomeUnknown)
		require.NoError(t, third(w.Receivables.Ensure(t.Context(), w.fee("", "0001-00012345"))))
		assert.Len(t, w.fake.Receivables(), 1)
	})
}

func TestADeadlineThatFitsOneListingIsEnough(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		w.seedHistory(10000, w.account)
		w.fake.SetRateLimit(2, 5)
		p := w.fee("", "FA-0009-00000001")
		p.IssueDate = maxpay.DateOf(w.fake.Now().AddDate(0, 0, 3))
		start := time.Now()
		require.NoError(t, third(w.withDefaults(t).Receivables.Ensure(t.Context(), p)))
		took := time.Since(start)
		time.Sleep(time.Minute)

		p.LegalNumber = "FA-0009-00000002"
		ctx, cancel := context.WithTimeout(t.Context(), took*5/4)
		defer cancel()
		assert.NoError(t, third(w.withDefaults(t).Receivables.Ensure(ctx, p)), "with no deadline it took %s", took)
	}, maxpaytest.WithoutRequestLog())
}

func TestCallersOfASilentListFailTogether(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		c := w.withDefaults(t)
		require.NoError(t, third(c.Receivables.Ensure(t.Context(), w.fee("first", ""))))
		w.fake.Inject(maxpaytest.Fault{Method: "GET", Path: "/v1/receivables", Kind: maxpaytest.HangBefore, Times: -1})
		start, before := time.Now(), w.fake.Stats().Requests
		var wg sync.WaitGroup
		for i := range 32 {
			wg.Go(func() { assert.Error(t, third(c.Receivables.Ensure(t.Context(), w.fee(fmt.Sprint(i), "")))) })
		}
		wg.Wait()
		assert.LessOrEqual(t, w.fake.Stats().Requests-before, 32, "the last caller waited %s", time.Since(start))
	})
}

func TestCancelledLeadersAndExpiryHideNothing(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		w.seedHistory(1500, seedAccount(w.fake, kioskTaxID))
		c := w.withDefaults(t)
		var wg sync.WaitGroup
		for g := range 8 {
			wg.Go(func() {
				for i := range 12 {
					serial := g*100 + i + 1
					w.fake.SeedReceivable(maxpaytest.Receivable{AccountID: w.account, Amount: 4500000, LegalNumber: fmt.Sprintf("FA-0007-%08d", serial), CreationDate: w.fake.Now().AddDate(0, 0, -i*40)})
					if g == 0 && i%4 == 3 {
						w.fake.Advance(61 * time.Minute)
					}
					if g == 1 {
						w.fake.Inject(maxpaytest.Fault{Method: "GET", Path: "/v1/receivables", Status: 400, Skip: i % 5})
					}
					p := w.fee("", fmt.Sprintf("0007-%08d", serial))
					if i%2 == 0 {
						p.IssueDate = maxpay.DateOf(w.fake.Now())
					}
					ctx, cancel := context.WithTimeout(t.Context(), time.Duration(30+37*((g+i)%9))*time.Millisecond)
					_, created, _ := c.Receivables.Ensure(ctx, p)
					cancel()
					assert.False(t, created)
					_, created, _ = c.Receivables.Ensure(t.Context(), p)
					assert.False(t, created)
				}
			})
		}
		wg.Wait()
		assert.Equal(t, 1500+96, len(w.fake.Receivables()))
	}, maxpaytest.WithLatency(50*time.Millisecond), maxpaytest.WithoutRequestLog(), maxpaytest.WithBehavior(maxpaytest.Behavior{UnstableOrder: true}))
}
