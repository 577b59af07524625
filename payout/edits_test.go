package payout_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
	"github.com/maxpaygo/maxpay-go/payout"
)

func TestRenumberedRowsAreNotPaidAgain(t *testing.T) {
	for name, after := range map[string]time.Duration{"the next day": day, "a month later": 30 * day} {
		inCompany(t, name, func(t *testing.T, c company) {
			c.pay("molino.sur 100 id=1, kiosco.norte 200 id=2", payout.Options{})
			c.Advance(after)

			result := c.pay("flete.oeste 50 id=1, molino.sur 100 id=2, kiosco.norte 200 id=3, flete.este 7 id=4", payout.Options{})

			assert.Equal(t, "conflict conflict held paid", outcomes(result))
			assert.ElementsMatch(t, []string{"100", "200", "7"}, c.moved())
		})
	}
}

func TestARetypedIDIsNeverANewPayment(t *testing.T) {
	for name, second := range map[string]string{
		"as it was": "molino.sur 100 id=12", "another amount": "molino.sur 110 id=12", "another recipient": millCBU + " 100 id=12",
		"with an invisible mark": "molino.sur 100 id=0012\u200b", "as a number with decimals": "molino.sur 100 id=12.00",
	} {
		for _, status := range []string{"COMPLETED", "CANCELLED"} {
			inCompany(t, name+" "+status, func(t *testing.T, c company) {
				c.SeedTransfer(maxpaytest.Transfer{ExternalID: "0012", Status: status, Amount: 100_00, Destination: maxpaytest.Destination{Alias: "molino.sur"}})

				result := c.pay(second, payout.Options{AllowRepeat: true})

				require.Equal(t, "conflict", outcomes(result))
				assert.Contains(t, result.Rows[0].Reason.Text, `"0012"`)
				assert.Len(t, c.Transfers(), 1)
			})
		}
	}
	inCompany(t, "both spellings in one file", func(t *testing.T, c company) {
		_, err := c.try("molino.sur 100 id=OP-0012, molino.sur 100 id=op12", payout.Options{})
		assert.ErrorIs(t, err, payout.ErrRejected)
	})
	inCompany(t, "a dash in place of an id", func(t *testing.T, c company) {
		_, err := c.try("molino.sur 100 id=OP-1, molino.sur 200 id=-", payout.Options{})
		assert.ErrorIs(t, err, payout.ErrRejected)
	})
	inCompany(t, "ids that differ by a zero of their own", func(t *testing.T, c company) {
		assert.Equal(t, "paid paid paid", outcomes(c.pay("molino.sur 1 id=A-0-1, molino.sur 2 id=A-1, molino.sur 3 id=A-1-0", payout.Options{})))
	})
}

// A gateway gives up on a transfer, and applies it two minutes later. The recipient has a failed transfer too.
func TestAFailedRowAndOneOnItsWayAreNotMixedUp(t *testing.T) {
	for _, test := range []struct {
		name, inDoubt, next string
		retriesFirst        bool
		retriesNext         bool
		want, moved         string
	}{
		{"the failed row is removed", "molino.sur 100, molino.sur 200", "molino.sur 200", false, true, "unknown", "200"},
		{"a row is added beside a corrected one", "molino.sur 150", "molino.sur 50, molino.sur 150", true, false, "unknown unknown", "150"},
		{"a row is added, and the retry repeated", "molino.sur 150", "molino.sur 50, molino.sur 150", true, true, "", "150"},
		{"the retry is not repeated", "molino.sur 100", "molino.sur 100", true, false, "unknown", "100"},
	} {
		inCompany(t, test.name, func(t *testing.T, c company) {
			c.FailNextTransfer("Sin fondos")
			failedID := c.pay("molino.sur 100", may).Rows[0].Transfer.ID
			run := func(rows string, retries bool) *payout.Result {
				opts := may
				if retries {
					opts.RetryFailed = []int64{failedID}
				}
				return c.payWithOneAttempt(rows, opts)
			}
			c.Inject(maxpaytest.Fault{Method: "POST", Path: "/v1/transfers", Status: 504})
			require.Equal(t, 1, run(test.inDoubt, test.retriesFirst).Count(payout.Unknown))

			result := run(test.next, test.retriesNext)
			c.Advance(2 * time.Hour)

			if test.want != "" {
				assert.Equal(t, test.want, outcomes(result))
			}
			assert.Equal(t, []string{test.moved}, c.moved())
		}, maxpaytest.WithBehavior(maxpaytest.Behavior{LateAttempts: true}))
	}

	inCompany(t, "one that never arrives stops nothing after an hour", func(t *testing.T, c company) {
		c.FailNextTransfer("Sin fondos")
		retry := payout.Options{Run: "mayo", RetryFailed: []int64{c.pay("molino.sur 100", may).Rows[0].Transfer.ID}}
		c.Inject(maxpaytest.Fault{Method: "POST", Path: "/v1/transfers", Status: 504})
		require.Equal(t, "failed unknown", outcomes(c.payWithOneAttempt("molino.sur 100, molino.sur 200", may)))
		c.Advance(2 * time.Hour)

		assert.Equal(t, "paid", outcomes(c.pay("molino.sur 100", retry)))
	})
}

func (c company) payWithOneAttempt(rows string, opts payout.Options) *payout.Result {
	cfg := c.Config()
	cfg.MaxAttempts = 1
	client, err := maxpay.New(cfg)
	require.NoError(c.t, err)
	result, err := payout.Pay(c.t.Context(), client, sheet(rows), confirmed(sheet(rows), opts))
	require.NoError(c.t, err)
	return result
}

func TestAnIDThatLosesItsZerosWhileInDoubtIsNotSent(t *testing.T) {
	inCompany(t, "0012 to 12", func(t *testing.T, c company) {
		c.Inject(maxpaytest.Fault{Method: "POST", Path: "/v1/transfers", Status: 504})
		require.Equal(t, "unknown", outcomes(c.payWithOneAttempt("molino.sur 100 id=0012", may)))

		assert.Equal(t, "unknown paid", outcomes(c.pay("molino.sur 100 id=12, molino.sur 200 id=13", may)))

		c.Advance(2 * time.Hour)
		assert.ElementsMatch(t, []string{"100", "200"}, c.moved())
	}, maxpaytest.WithBehavior(maxpaytest.Behavior{LateAttempts: true}))
}

func TestAFailedRowWithAnotherRecipientStillNeedsItsRetry(t *testing.T) {
	inCompany(t, "no ids", func(t *testing.T, c company) {
		c.FailNextTransfer("Cuenta cerrada")
		retry := payout.Options{Run: "mayo", RetryFailed: []int64{c.pay("molino.sur 100", may).Rows[0].Transfer.ID}}
		const corrected = millCBU + " 100"

		assert.Equal(t, "held", outcomes(c.pay(corrected, may)))
		assert.Equal(t, "paid", outcomes(c.pay(corrected, retry)))
		assert.Equal(t, "alreadyPaid", outcomes(c.pay(corrected, retry)))
		assert.Equal(t, "held", outcomes(c.pay("molino.sur 100", retry)))
		assert.Equal(t, []string{"100"}, c.moved())
	})
}
