package payout_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
	"github.com/maxpaygo/maxpay-go/payout"
)

// lateAttempts makes the server apply a transfer two minutes after its gateway has given up.
var lateAttempts = maxpaytest.WithBehavior(maxpaytest.Behavior{LateAttempts: true})

func (c company) leaveInDoubt(rows string) {
	c.Inject(maxpaytest.Fault{Method: "POST", Path: "/v1/transfers", Status: 504, Times: -1})
	require.Equal(c.t, len(sheet(rows)), c.payWithOneAttempt(rows, may).Count(payout.Unknown))
	c.ClearFaults()
}

func (c company) clientWith(change func(*maxpay.Config)) *maxpay.Client {
	cfg := c.Config()
	change(&cfg)
	client, err := maxpay.New(cfg)
	require.NoError(c.t, err)
	return client
}

func (c company) doubts() []idem.Entry {
	entries, err := c.Config().Journal.(*idem.MemoryJournal).InDoubt(c.t.Context())
	require.NoError(c.t, err)
	return entries
}

func toMill(externalID string) maxpay.TransferParams {
	return maxpay.TransferParams{
		ExternalID: externalID, SourceAccountID: maxpaytest.MainAccountID,
		Amount: maxpay.MustParseAmount("100"), Destination: maxpay.Destination{Alias: "molino.sur"},
	}
}

func TestARowThatIsEditedWhileInDoubtIsNotPaidTwice(t *testing.T) {
	for _, test := range []struct{ name, first, second, run, want, moved string }{
		{"id", "molino.sur 100 id=A", "molino.sur 100 id=B", "", "unknown", "100"},
		{"id and description", "molino.sur 100 id=A", "molino.sur 100 id=B desc=x", "", "unknown", "100"},
		{"id respelled, and amount", "molino.sur 100 id=OP-01", "molino.sur 110 id=op1", "", "unknown", "100"},
		{"ids shifted", "molino.sur 100 id=1", "kiosco.norte 100 id=1, molino.sur 100 id=2", "", "unknown unknown", "100"},
		{"id added", "molino.sur 100", "molino.sur 100 id=A", "", "unknown", "100"},
		{"id removed", "molino.sur 100 id=A", "molino.sur 100", "mayo", "unknown", "100"},
		{"run's name", "molino.sur 100", "molino.sur 100", "otro", "unknown", "100"},
		{"recipient", "molino.sur 100", millCBU + " 100", "mayo", "unknown", "100"},
		{"amount, with no id", "molino.sur 100", "molino.sur 110", "mayo", "unknown", "100"},
		{
			"one of two equal rows", "molino.sur 100 id=A, molino.sur 100 id=B",
			"molino.sur 100 id=C, molino.sur 100 id=D desc=x", "", "unknown unknown", "100 100",
		},
		{
			"beside an equal row that is sent again", "molino.sur 100 id=A, molino.sur 100 id=B",
			"molino.sur 100 id=A, molino.sur 100 id=D desc=x", "", "paid unknown", "100 100",
		},
		{"beside another amount", "molino.sur 100 id=A", "molino.sur 100 id=B desc=x, molino.sur 7 id=C", "", "unknown paid", "100 7"},
		{"beside another recipient", "molino.sur 100 id=A", "kiosco.norte 100 id=C, molino.sur 100 id=B", "", "paid unknown", "100 100"},
		{"before its recipient's next row", "molino.sur 100", "molino.sur 100, molino.sur 200", "otro", "unknown notAttempted", "100"},
	} {
		for _, allowRepeat := range []bool{false, true} {
			inCompany(t, fmt.Sprint(test.name, " ", allowRepeat), func(t *testing.T, c company) {
				c.leaveInDoubt(test.first)

				result := c.pay(test.second, payout.Options{Run: test.run, AllowRepeat: allowRepeat})
				c.Advance(2 * time.Hour)

				assert.Equal(t, test.want, outcomes(result))
				assert.ElementsMatch(t, strings.Fields(test.moved), c.moved())
			}, lateAttempts)
		}
	}
}

func TestADoubtEndsByItself(t *testing.T) {
	const renamed = "molino.sur 100 id=B"
	inCompany(t, "the transfer arrives", func(t *testing.T, c company) {
		c.leaveInDoubt("molino.sur 100 id=A")
		c.Advance(3 * time.Minute)

		assert.Equal(t, "held paid", outcomes(c.pay(renamed+", kiosco.norte 100 id=C", may)))
		assert.Empty(t, c.doubts())
	}, lateAttempts)
	inCompany(t, "it never does", func(t *testing.T, c company) {
		c.leaveInDoubt("molino.sur 100 id=A")
		c.Advance(59 * time.Minute)
		reason := c.pay(renamed, payout.Options{DryRun: true}).Rows[0].Reason
		require.NotNil(t, reason)
		for _, text := range []string{reason.Text, reason.SpanishText} {
			assert.Contains(t, text, `"A"`)
			assert.Contains(t, text, "13:01")
		}

		c.Advance(2 * time.Minute)
		assert.Equal(t, "paid", outcomes(c.pay(renamed, may)))
		assert.Empty(t, c.doubts())
	})
	inCompany(t, "its own row is run again", func(t *testing.T, c company) {
		c.leaveInDoubt("molino.sur 100 id=A date=2026-05-01")
		assert.Equal(t, "paid paid", outcomes(c.pay("molino.sur 100 id=B, molino.sur 100 id=A date=2026-05-01", may)))
	})
}

func TestADoubtThatTheSDKLeftHoldsItsAmount(t *testing.T) {
	ownKey := []maxpay.CallOption{maxpay.WithIdempotencyKey("mine")}
	for name, test := range map[string]struct {
		externalID string
		opts       []maxpay.CallOption
	}{
		"an id":          {"ERP 7~ñ", nil},
		"a revision":     {"ERP-7", []maxpay.CallOption{maxpay.WithRevision(3)}},
		"a long id":      {strings.Repeat("7", 250), nil},
		"a key":          {"ERP-7", ownKey},
		"a key alone":    {"", ownKey},
		"a key like one": {"", []maxpay.CallOption{maxpay.WithIdempotencyKey("erp-distribuidora-demo-trf-7")}},
	} {
		inCompany(t, name, func(t *testing.T, c company) {
			c.Inject(maxpaytest.Fault{Method: "POST", Path: "/v1/transfers", Status: 504})
			client := c.clientWith(func(cfg *maxpay.Config) { cfg.MaxAttempts = 1 })
			_, err := client.Transfers.Create(t.Context(), toMill(test.externalID), test.opts...)
			require.ErrorIs(t, err, maxpay.ErrOutcomeUnknown)
			const rows = "molino.sur 100 id=A desc=flete, molino.sur 7 id=B"

			assert.Equal(t, "unknown paid", outcomes(c.pay(rows, may)))
			c.Advance(2 * time.Hour)
			assert.Equal(t, "held alreadyPaid", outcomes(c.pay(rows, may)))

			// One that cannot be looked up must not have been freed to be sent again.
			c.Advance(2 * day)
			_, _ = client.Transfers.Create(t.Context(), toMill(test.externalID), test.opts...)
			assert.ElementsMatch(t, []string{"100", "7"}, c.moved())
		}, lateAttempts)
	}
}

func TestADoubtWithNoAmountHoldsEveryRowUnlessOneIsKnownToBeIt(t *testing.T) {
	for rows, want := range map[string]string{
		"molino.sur 100 id=B desc=x, kiosco.norte 7 id=C": "unknown unknown",
		"molino.sur 100 id=B, kiosco.norte 7 id=C":        "unknown paid",
	} {
		inCompany(t, rows, func(t *testing.T, c company) {
			c.leaveInDoubt("molino.sur 100 id=A")
			entry := c.doubts()[0]
			entry.Operation = "POST /transfers"
			_, err := c.Config().Journal.Swap(t.Context(), entry)
			require.NoError(t, err)

			assert.Equal(t, want, outcomes(c.pay(rows, may)))
			c.Advance(61 * time.Minute)
			assert.Zero(t, c.pay(rows, may).Count(payout.Unknown))
			assert.Len(t, c.doubts(), 1, "nothing shows that its body had the id in its key")
		})
	}
}

func TestOtherDoubtsHoldNothing(t *testing.T) {
	for name, change := range map[string]func(*idem.Entry){
		"another company":   func(e *idem.Entry) { e.Company = "otra" },
		"another server":    func(e *idem.Entry) { e.BaseURL += "/v2" },
		"another operation": func(e *idem.Entry) { e.Operation = "POST /receivables" },
	} {
		inCompany(t, name, func(t *testing.T, c company) {
			entry := idem.Entry{
				EntryID: idem.EntryID{BaseURL: c.URL(), Company: c.Config().Company, Key: "k"},
				State:   idem.InDoubt, Operation: "POST /transfers", Updated: c.Now(),
			}
			change(&entry)
			_, err := c.Config().Journal.Swap(t.Context(), entry)
			require.NoError(t, err)

			assert.Equal(t, "paid", outcomes(c.pay("molino.sur 100", may)))
		})
	}
}

// slowTransfers keeps each transfer on its way for two seconds.
type slowTransfers struct{ http.RoundTripper }

func (s slowTransfers) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.Method == http.MethodPost && req.URL.Path == "/v1/transfers" {
		time.Sleep(2 * time.Second)
	}
	return s.RoundTripper.RoundTrip(req)
}

func TestAnotherProcessesAttemptIsWaitedFor(t *testing.T) {
	inCompany(t, "in flight", func(t *testing.T, c company) {
		other := c.clientWith(func(cfg *maxpay.Config) {
			cfg.HTTPClient = &http.Client{Transport: slowTransfers{cfg.HTTPClient.Transport}}
		})
		var sending sync.WaitGroup
		sending.Go(func() {
			_, _, err := other.Transfers.Ensure(t.Context(), toMill("ERP-7"))
			assert.NoError(t, err)
		})
		time.Sleep(time.Second)
		synctest.Wait()
		require.Len(t, c.doubts(), 1)

		assert.Equal(t, "held paid", outcomes(c.pay("molino.sur 100 id=A desc=x, kiosco.norte 100 id=B", may)))
		sending.Wait()
	})
}

// afterList calls then once the server has answered a list of transfers.
type afterList struct {
	http.RoundTripper
	then func()
}

func (a afterList) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.URL.Path == "/v1/transfers" {
		defer a.then()
	}
	return a.RoundTripper.RoundTrip(req)
}

func TestATransferThatEndsWhileTheListIsReadIsNotMissed(t *testing.T) {
	for want, readable := range map[string]bool{"held": true, "unknown": false} {
		inCompany(t, want, func(t *testing.T, c company) {
			c.leaveInDoubt("molino.sur 100 id=A")
			finish := sync.OnceFunc(func() {
				made := c.pay("molino.sur 100 id=A", may).Rows[0].Transfer
				if !readable {
					c.Inject(maxpaytest.Fault{Path: fmt.Sprint("/v1/transfers/", made.ID), Status: 503, Times: -1})
				}
			})
			client := c.clientWith(func(cfg *maxpay.Config) {
				cfg.HTTPClient = &http.Client{Transport: afterList{cfg.HTTPClient.Transport, finish}}
			})

			result, err := payout.Pay(t.Context(), client, sheet("molino.sur 100 id=B"), payout.Options{DryRun: true})

			require.NoError(t, err)
			assert.Equal(t, want, outcomes(result))
		})
	}
}

func TestAJournalThatCannotListItsDoubtsPaysNothing(t *testing.T) {
	inCompany(t, "Get and Swap alone", func(t *testing.T, c company) {
		client := c.clientWith(func(cfg *maxpay.Config) { cfg.Journal = struct{ idem.Journal }{cfg.Journal} })
		payments := sheet("molino.sur 100")

		_, err := payout.Pay(t.Context(), client, payments, confirmed(payments, may))

		assert.ErrorContains(t, err, "idem.DoubtLister")
		assert.Empty(t, c.Transfers())
	})
}
