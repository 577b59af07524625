package payout_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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
