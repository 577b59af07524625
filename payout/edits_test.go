package payout_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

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
