package maxpay_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/jarcoal/httpmock"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

var payout = maxpay.TransferParams{
	ExternalID: "OP-1", SourceAccountID: maxpaytest.MainAccountID,
	Amount: maxpay.MustParseAmount("1000"), Destination: maxpay.Destination{Alias: "molino.del.sur"},
}

func (w world) journaled(t *testing.T, j maxpay.Journal) *maxpay.Client {
	return w.with(t, func(c *maxpay.Config) { c.Journal = j })
}

// settle does what a person does through package journal, which would bring its drivers into users' go.sum.
func (w world) settle(t *testing.T, j maxpay.Journal, key string, state idem.State, result []byte) {
	id := idem.EntryID{BaseURL: w.fake.URL(), Company: w.fake.Config().Company, Key: key}
	_, err := idem.Amend(t.Context(), j, id, func(e *idem.Entry) bool {
		require.Equal(t, idem.InDoubt, e.State)
		e.State, e.Status, e.Result = state, 0, result
		return true
	})
	require.NoError(t, err)
}

// loseReplies gives call a client whose first write goes through unanswered, after which its network is down.
func (w world) loseReplies(t *testing.T, call func(*maxpay.Client) error) {
	w.outage(t, maxpaytest.DropAfter, call)
}

func (w world) outage(t *testing.T, firstWrite maxpaytest.FaultKind, call func(*maxpay.Client) error) {
	w.fake.Inject(maxpaytest.Fault{Method: "POST", Kind: firstWrite})
	require.ErrorIs(t, call(w.with(t, func(c *maxpay.Config) {
		c.OnAttempt = func(a maxpay.Attempt) {
			if a.Key != "" {
				w.fake.Inject(maxpaytest.Fault{Kind: maxpaytest.DropBefore, Times: -1})
			}
		}
	})), maxpay.ErrOutcomeUnknown)
	w.fake.ClearFaults()
}

func TestALostTransferIsPaidOnceAfter25Hours(t *testing.T) {
	underEachBehavior(t, func(t *testing.T, w world, _ maxpaytest.Behavior) {
		w.loseReplies(t, func(c *maxpay.Client) error { return second(c.Transfers.Create(t.Context(), payout)) })
		w.fake.Advance(25 * time.Hour)

		transfer, created, err := w.Transfers.Ensure(t.Context(), payout)
		require.NoError(t, err)
		assert.False(t, created)
		again, err := w.Transfers.Create(t.Context(), payout)
		require.NoError(t, err)
		assert.Equal(t, transfer, again)
		assert.Len(t, w.fake.Transfers(), 1)
	})
}

func TestADoubtThatNoLookupCanEndWaitsForAPerson(t *testing.T) {
	w, j := newWorld(t, maxpaytest.WithoutSocket()), new(idem.MemoryJournal)
	c, nameless := w.journaled(t, j), payout
	nameless.ExternalID = ""
	pay := func() error { return second(c.Transfers.Create(t.Context(), nameless, maxpay.WithIdempotencyKey("k"))) }
	w.fake.Inject(maxpaytest.Fault{Method: "POST", Kind: maxpaytest.DropBefore, Times: 8})
	require.ErrorIs(t, pay(), maxpay.ErrOutcomeUnknown)
	w.fake.Advance(25 * time.Hour)
	require.ErrorIs(t, pay(), maxpay.ErrUnsettled)
	assert.Empty(t, w.fake.Transfers())

	w.settle(t, j, "k", idem.Refused, nil)
	require.NoError(t, pay())
	assert.Len(t, w.fake.Transfers(), 1)
}

func TestEnsureComparesTheStoredTransfer(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		require.NoError(t, third(w.Transfers.Ensure(t.Context(), payout)))
		for field, change := range map[string]func(*maxpay.TransferParams){
			"amount":             func(p *maxpay.TransferParams) { p.Amount = maxpay.MustParseAmount("1") },
			"sourceAccountId":    func(p *maxpay.TransferParams) { p.SourceAccountID++ },
			"destination.alias":  func(p *maxpay.TransferParams) { p.Destination.Alias = "otro.alias" },
			"destination.cbuCvu": func(p *maxpay.TransferParams) { p.Destination = maxpay.Destination{CBUCVU: "2850590940090418135201"} },
			"type":               func(p *maxpay.TransferParams) { p.Type = maxpay.InternalTransfer },
		} {
			p := payout
			change(&p)
			mismatch := as[*maxpay.MismatchError](t, third(w.Transfers.Ensure(t.Context(), p, maxpay.WithRevision(1))))
			assert.Equal(t, field, mismatch.Differences[0].Field)
		}
		assert.Len(t, w.fake.Transfers(), 1)

		toCBU := payout
		toCBU.ExternalID, toCBU.Destination = "OP-2", maxpay.Destination{CBUCVU: "2850590940090418135201"}
		require.NoError(t, third(w.Transfers.Ensure(t.Context(), toCBU)))
		toCBU.Destination.CBUCVU = "0170099220000067797370"
		require.ErrorContains(t, third(w.Transfers.Ensure(t.Context(), toCBU)), "destination.cbuCvu is")
	})
}

func TestAFailedTransferIsPaidAgainOnlyByARevision(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		for revision := range 2 {
			w.fake.FailNextTransfer("closed account")
			require.NoError(t, third(w.Transfers.Ensure(t.Context(), payout, maxpay.WithRevision(revision))))
			w.fake.Advance(25 * time.Hour)
			require.ErrorContains(t, third(w.Transfers.Ensure(t.Context(), payout, maxpay.WithRevision(revision))), `status is "FAILED"`)
		}
		for _, revision := range []int{2, 2, 3, 0} {
			require.NoError(t, third(w.Transfers.Ensure(t.Context(), payout, maxpay.WithRevision(revision))))
			w.fake.Advance(25 * time.Hour)
		}
		assert.Len(t, w.fake.Transfers(), 3)
	})
}

func TestAReceivableWithNoLegalNumberIsLookedUp(t *testing.T) {
	underEachBehavior(t, func(t *testing.T, w world, b maxpaytest.Behavior) {
		account, _, err := w.Accounts.EnsureForClient(t.Context(), kiosk)
		require.NoError(t, err)
		p := w.invoice()
		p.LegalNumber, p.AccountID = "", account.ID
		require.NoError(t, third(w.Receivables.Ensure(t.Context(), p)))
		w.fake.Advance(25 * time.Hour)

		_, created, err := w.journaled(t, nil).Receivables.Ensure(t.Context(), p)
		if b.DropExternalID {
			require.ErrorIs(t, err, maxpay.ErrOutcomeUnknown)
		} else {
			require.NoError(t, err)
			p.AccountID = w.account
			require.Error(t, as[*maxpay.MismatchError](t, third(w.Receivables.Ensure(t.Context(), p))))
		}
		assert.False(t, created)
		assert.Len(t, w.fake.Receivables(), 1)
	}, maxpaytest.WithProvisioningDelay(3*time.Second))
}

func TestTheJournalStandsInForADroppedExternalID(t *testing.T) {
	w := newWorld(t, maxpaytest.WithoutSocket(), maxpaytest.WithBehavior(maxpaytest.Behavior{DropExternalID: true}))
	c, p := w.Client, w.unnumbered()
	w.loseReplies(t, func(c *maxpay.Client) error { return third(c.Receivables.Ensure(t.Context(), p)) })
	for range 2 {
		w.fake.Advance(20 * time.Hour)
		require.NoError(t, third(c.Receivables.Ensure(t.Context(), p)))
	}
	p.Amount = maxpay.MustParseAmount("1")
	require.Error(t, as[*maxpay.MismatchError](t, third(c.Receivables.Ensure(t.Context(), p))))
	require.ErrorIs(t, second(c.Receivables.Create(t.Context(), p)), maxpay.ErrBodyChanged)
	assert.Len(t, w.fake.Receivables(), 1)
}

func TestDoWithAKeyIsJournaled(t *testing.T) {
	w := newWorld(t, maxpaytest.WithoutSocket())
	c := w.journaled(t, new(idem.MemoryJournal))
	body := json.RawMessage(`{"type":"OUTGOING_TRANSFER","sourceAccountId":501,"amount":10,"currencyCode":"ARS","destination":{"alias":"molino.del.sur"}}`)
	for range 2 {
		resp, err := c.Do(t.Context(), "POST", "/transfers", nil, body, maxpay.WithIdempotencyKey("k"))
		require.NoError(t, err)
		assert.Equal(t, 201, resp.StatusCode)
		w.fake.Advance(25 * time.Hour)
	}
	assert.Len(t, w.fake.Transfers(), 1)
}

func TestARevisionNeverPassesOverALiveRecord(t *testing.T) {
	w, j := newWorld(t, maxpaytest.WithoutSocket(), maxpaytest.WithBehavior(maxpaytest.Behavior{DropExternalID: true})), new(idem.MemoryJournal)
	overtaken := w.with(t, func(c *maxpay.Config) {
		c.Journal = j
		c.OnAttempt = func(a maxpay.Attempt) {
			if a.Method == http.MethodGet { // the original is paid between the look-up and the send
				require.NoError(t, third(w.journaled(t, j).Transfers.Ensure(t.Context(), payout)))
			}
		}
	})
	require.NoError(t, third(overtaken.Transfers.Ensure(t.Context(), payout, maxpay.WithRevision(1))))
	assert.Len(t, w.fake.Transfers(), 1)

	c, p := w.journaled(t, j), w.invoice()
	p.LegalNumber = ""
	require.NoError(t, third(c.Receivables.Ensure(t.Context(), p)))
	p.Amount = maxpay.MustParseAmount("1")
	assert.Len(t, as[*maxpay.MismatchError](t, third(c.Receivables.Ensure(t.Context(), p, maxpay.WithRevision(1)))).Differences, 1)
	assert.Len(t, w.fake.Receivables(), 1)
}

func TestARerunDoesNotBringBackACancelledRecord(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		transfer, _, err := w.Transfers.Ensure(t.Context(), payout, maxpay.WithRevision(1))
		require.NoError(t, err)
		require.NoError(t, second(w.Transfers.Cancel(t.Context(), transfer.ID)))
		bare := w.journaled(t, nil)
		receivable, _, err := bare.Receivables.Ensure(t.Context(), w.unnumbered(), maxpay.WithRevision(1))
		require.NoError(t, err)
		require.NoError(t, w.Receivables.Disable(t.Context(), receivable.ID))
		w.fake.Advance(25 * time.Hour)

		require.ErrorContains(t, third(w.Transfers.Ensure(t.Context(), payout, maxpay.WithRevision(1))), "status is")
		require.ErrorContains(t, third(bare.Receivables.Ensure(t.Context(), w.unnumbered(), maxpay.WithRevision(1))), "status is")
		assert.Equal(t, []int{1, 1}, []int{len(w.fake.Transfers()), len(w.fake.Receivables())})
		require.NoError(t, third(w.Transfers.Ensure(t.Context(), payout, maxpay.WithRevision(2))))
	}, maxpaytest.WithTransferDelay(1000*time.Hour))
}

func TestALegalNumberAddedLaterMakesNoSecondRecord(t *testing.T) {
	for later, j := range map[time.Duration]maxpay.Journal{time.Hour: nil, 25 * time.Hour: new(idem.MemoryJournal)} {
		w := newWorld(t, maxpaytest.WithoutSocket(), maxpaytest.WithBehavior(maxpaytest.Behavior{DropExternalID: true}))
		c, p := w.journaled(t, j), w.invoice()
		p.LegalNumber = ""
		require.NoError(t, third(c.Receivables.Ensure(t.Context(), p)))
		w.fake.Advance(later)
		require.ErrorContains(t, third(c.Receivables.Ensure(t.Context(), w.invoice())), `legalNumber is "", not "0001-00012345"`)
		require.Error(t, second(c.Receivables.Create(t.Context(), w.invoice())))
		if j != nil {
			require.ErrorContains(t, third(c.Receivables.Ensure(t.Context(), w.invoice(), maxpay.WithRevision(1))), "legalNumber is")
		}
		assert.Len(t, w.fake.Receivables(), 1)
	}
}

func TestAReusedKeyBesideATwinIsNotSentAgain(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		c := w.journaled(t, nil)
		require.NoError(t, third(c.Receivables.Ensure(t.Context(), w.unnumbered())))
		require.ErrorIs(t, third(c.Receivables.Ensure(t.Context(), w.invoice())), maxpay.ErrOutcomeUnknown)
		assert.Len(t, w.fake.Receivables(), 1)
	}, maxpaytest.WithBehavior(maxpaytest.Behavior{DropExternalID: true, OmitExistingID: true}))
}

func TestAMistypedSettlementPutsTheEntryBackInDoubt(t *testing.T) {
	w, j := newWorld(t, maxpaytest.WithoutSocket()), new(idem.MemoryJournal)
	c, lastMonth := w.journaled(t, j), payout
	lastMonth.ExternalID = "OP-0"
	require.NoError(t, third(c.Transfers.Ensure(t.Context(), lastMonth)))
	other, err := c.Transfers.FindByExternalID(t.Context(), "OP-0")
	require.NoError(t, err)
	w.fake.Inject(maxpaytest.Fault{Method: "POST", Kind: maxpaytest.DropBefore, Times: 8})
	require.ErrorIs(t, third(c.Transfers.Ensure(t.Context(), payout)), maxpay.ErrOutcomeUnknown)

	for _, id := range []int64{other.ID, 999999, other.ID} {
		w.settle(t, j, "erp-distribuidora-demo-trf-OP-1", idem.Done, fmt.Appendf(nil, `{"id":%d}`, id))
		require.ErrorIs(t, third(c.Transfers.Ensure(t.Context(), payout)), maxpay.ErrUnsettled)
	}
	require.ErrorIs(t, second(c.Transfers.FindByExternalID(t.Context(), payout.ExternalID)), maxpay.ErrNotFound)
}

func TestAnOddButLegalReplyIsANewTransfer(t *testing.T) {
	c, mock := mocked(t, httpmock.NewStringResponder(200, `{"id":1,"type":"OUTGOING_TRANSFER","status":"PENDING","sourceAccountId":501,
		"amount":1000,"currencyCode":"ARS","destination":{"cbuCvu":"0000003100012345678901"}}`))
	mock.RegisterResponder("GET", "/v1/transfers", maxpaytest.EmptyListResponder())
	_, created, err := c.Transfers.Ensure(t.Context(), payout)
	require.NoError(t, err)
	assert.True(t, created)
}
