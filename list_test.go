package maxpay_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jarcoal/httpmock"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

func (w world) seed(n int) {
	for range n {
		w.fake.SeedReceivable(maxpaytest.Receivable{AccountID: w.account, Amount: 1_00})
	}
}

func distinctIDs(rows []*maxpay.Receivable) int {
	ids := map[int64]bool{}
	for _, r := range rows {
		ids[r.ID] = true
	}
	return len(ids)
}

func TestListYieldsEachRowOnce(t *testing.T) {
	for n, requests := range map[int]int{0: 1, 1: 1, 200: 1, 201: 2, 2400: 12} {
		for _, unstable := range []bool{false, true} {
			t.Run(fmt.Sprint(n, " unstable ", unstable), func(t *testing.T) {
				inBubble(t, func(t *testing.T, w world) {
					w.seed(n)
					rows, err := drain(w.Receivables.List(t.Context(), maxpay.ReceivableFilter{}))
					require.NoError(t, err)
					assert.Len(t, rows, n)
					assert.Equal(t, n, distinctIDs(rows))
					if !unstable {
						assert.Len(t, w.requests("GET", "/v1/receivables"), requests)
					}
				}, maxpaytest.WithBehavior(maxpaytest.Behavior{UnstableOrder: unstable}))
			})
		}
	}
}

func TestStoppingOnTheFirstPageReadsNoOther(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		w.seed(1000)
		for _, err := range w.Receivables.List(t.Context(), maxpay.ReceivableFilter{}) {
			require.NoError(t, err)
			break
		}
		assert.Len(t, w.requests("GET", "/v1/receivables"), 1)
	})
}

func TestListMissesNoRowWhileItsRowsLeaveIt(t *testing.T) {
	for _, arrival := range []int{1, 201, 250, 400} {
		inBubble(t, func(t *testing.T, w world) {
			w.seed(450)
			paid := 0
			for r, err := range w.Receivables.List(t.Context(), maxpay.ReceivableFilter{Status: maxpay.ReceivablePending}) {
				require.NoError(t, err)
				if paid++; paid == arrival {
					w.seed(5)
				}
				require.NoError(t, second(w.Receivables.SetStatus(t.Context(), r.ID, maxpay.ReceivablePaid)))
			}
			for _, r := range w.fake.Receivables()[:450] {
				require.Equal(t, "PAID", r.Status)
			}
		})
	}
}

func TestListEndsWhileRowsAreAdded(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		w.seed(1000)
		c := w.with(t, func(c *maxpay.Config) { c.OnAttempt = func(maxpay.Attempt) { w.seed(3) } })
		rows, err := drain(c.Receivables.List(t.Context(), maxpay.ReceivableFilter{}))
		require.NoError(t, err)
		assert.GreaterOrEqual(t, len(rows), 1000)
		assert.Equal(t, len(rows), distinctIDs(rows))
	})
}

func TestPagesAreReadSideBySide(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		w.seed(1800)
		start := time.Now()
		require.NoError(t, second(drain(w.Receivables.List(t.Context(), maxpay.ReceivableFilter{}))))
		assert.Equal(t, 3*time.Second, time.Since(start), "the login, the first page, then eight together")
	}, maxpaytest.WithLatency(time.Second))
}

func TestAListThatCannotProveItselfSaysSo(t *testing.T) {
	page := httpmock.NewStringResponder(200, `[{"id":1,"receivableAccountId":7},{"id":2,"receivableAccountId":8}]`)
	c, _ := mocked(t, page.HeaderSet(http.Header{"X-Total-Count": {"3"}}))
	rows, err := drain(c.Receivables.List(t.Context(), maxpay.ReceivableFilter{AccountID: 7}))
	require.ErrorIs(t, err, maxpay.ErrListIncomplete)
	assert.True(t, maxpay.TryLater(err))
	assert.Len(t, rows, 1, "the filter was ignored, so it is applied here")

	c, mock := mocked(t, httpmock.NewStringResponder(200, `[]`))
	mock.RegisterResponder("POST", "/v1/transfers", httpmock.NewStringResponder(201, `{"id":1}`))
	require.NoError(t, second(drain(c.Transfers.List(t.Context()))))
	err = third(c.Transfers.Ensure(t.Context(), payout))
	require.ErrorIs(t, err, maxpay.ErrOutcomeUnknown)
	assert.Zero(t, mock.GetCallCountInfo()["POST /v1/transfers"], "with no count absence is not proved, so nothing is posted")
}

func TestFind(t *testing.T) {
	underEachBehavior(t, func(t *testing.T, w world, b maxpaytest.Behavior) {
		stored, err := w.Receivables.Create(t.Context(), w.invoice())
		require.NoError(t, err)
		w.seed(250)
		var all maxpay.ReceivableFilter

		found, err := w.Receivables.FindByLegalNumber(t.Context(), stored.LegalNumber, all)
		require.NoError(t, err)
		assert.Equal(t, stored.ID, found.ID)
		require.ErrorIs(t, second(w.Receivables.FindByLegalNumber(t.Context(), "other", all)), maxpay.ErrNotFound)
		require.ErrorIs(t, second(w.Receivables.FindByExternalID(t.Context(), maxpay.Debt, w.invoice().ExternalID, all)), maxpay.ErrNotFound)
		if found, err = w.Receivables.FindByExternalID(t.Context(), maxpay.Invoice, w.invoice().ExternalID, all); !b.DropExternalID {
			require.NoError(t, err)
			assert.Equal(t, stored.ID, found.ID)
		}

		require.NoError(t, second(w.Accounts.Disable(t.Context(), w.account)))
		accounts, err := w.Accounts.FindByTaxID(t.Context(), "33-71000333-0")
		require.NoError(t, err)
		require.Len(t, accounts, 1)
		assert.Equal(t, maxpay.AccountDisabled, accounts[0].Status)
	})
}

func TestAListThatNeverStandsStillEnds(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		w.seed(3000)
		stored, payer := w.fake.Receivables(), w.fake.Client()
		var paid atomic.Int64
		c := w.with(t, func(c *maxpay.Config) {
			c.OnAttempt = func(maxpay.Attempt) {
				w.seed(int(paid.Load() % 2))
				assert.NoError(t, second(payer.Receivables.SetStatus(context.Background(), stored[3000-paid.Add(1)].ID, maxpay.ReceivablePaid)))
			}
		})
		rows, err := drain(c.Receivables.List(t.Context(), maxpay.ReceivableFilter{Status: maxpay.ReceivablePending}))
		require.NoError(t, err)
		stayed := stored[3000-paid.Load()].ID
		assert.EqualValues(t, 3000-paid.Load(), distinctIDs(slices.DeleteFunc(rows, func(r *maxpay.Receivable) bool { return r.ID >= stayed })))
	})
}
