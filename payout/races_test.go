package payout_test

import (
	"net/http"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
	"github.com/maxpaygo/maxpay-go/payout"
)

// payBesideOthers runs a sheet whose first attempt fails. Before the next, someone else makes transfers under that id.
func (c company) payBesideOthers(text string, fault maxpaytest.FaultKind, externalID string, others []maxpaytest.Cents) *payout.Result {
	c.Inject(maxpaytest.Fault{Method: http.MethodPost, Path: "/v1/transfers", Kind: fault})
	makeOthers := sync.OnceFunc(func() {
		for _, amount := range others {
			c.SeedTransfer(maxpaytest.Transfer{ExternalID: externalID, Amount: amount, Destination: maxpaytest.Destination{Alias: "molino.sur"}})
		}
	})
	cfg := c.Config()
	cfg.OnAttempt = func(a maxpay.Attempt) {
		if a.Method == http.MethodPost && a.Path == "/transfers" {
			makeOthers()
		}
	}
	client, err := maxpay.New(cfg)
	require.NoError(c.t, err)

	payments := sheet(text)
	result, err := payout.Pay(c.t.Context(), client, payments, confirmed(payments, may))
	require.NoError(c.t, err)
	return result
}

func TestATransferThatAppearsWhileARowIsSentMakesItAConflict(t *testing.T) {
	for _, test := range []struct {
		name   string
		fault  maxpaytest.FaultKind
		others []maxpaytest.Cents
		code   string
		moved  []string
	}{
		{"another amount", maxpaytest.FailBefore, []maxpaytest.Cents{200_00}, "changed", []string{"200"}},
		{"two others", maxpaytest.FailBefore, []maxpaytest.Cents{100_00, 100_00}, "stored-twice", []string{"100", "100"}},
		{"one beside its own", maxpaytest.FailAfter, []maxpaytest.Cents{100_00}, "stored-twice", []string{"100", "100"}},
	} {
		inCompany(t, test.name, func(t *testing.T, c company) {
			const row = "molino.sur 100 id=A"
			result := c.payBesideOthers(row, test.fault, "A", test.others)

			require.Equal(t, "conflict", outcomes(result))
			assert.Equal(t, test.code, result.Rows[0].Reason.Code)
			assert.Equal(t, "conflict", outcomes(c.pay(row, may)))
			assert.Equal(t, test.moved, c.moved())
		})
		inCompany(t, test.name+", with a row behind it", func(t *testing.T, c company) {
			result := c.payBesideOthers("molino.sur 100, molino.sur 300", test.fault, "mayo/molino.sur/1", test.others)

			assert.Equal(t, "conflict notAttempted", outcomes(result))
			assert.Equal(t, test.moved, c.moved())
		})
	}
}
