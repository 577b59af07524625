package payout_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
	"github.com/maxpaygo/maxpay-go/payout"
)

func TestExternalIDsAndBodiesAreAStoredFormat(t *testing.T) {
	inCompany(t, "ids", func(t *testing.T, c company) {
		result := c.pay("Molino.Sur 200, "+millCBU+" 5, molino.sur 100 desc=b, molino.sur 100 desc=a, molino.sur 100 date=2026-06-01",
			payout.Options{Run: "  Compañía / MAYO_2026 "})

		var ids []string
		for _, row := range result.Rows {
			ids = append(ids, row.Transfer.ExternalID)
		}
		assert.Equal(t, []string{
			"compania-mayo-2026/molino.sur/4", "compania-mayo-2026/9990001800000000000116/1",
			"compania-mayo-2026/molino.sur/2", "compania-mayo-2026/molino.sur/1", "compania-mayo-2026/molino.sur/3",
		}, ids)
	})
	inCompany(t, "body", func(t *testing.T, c company) {
		c.pay("Molino.Sur 200 cuit=30-99000101-0 desc=flete date=2026-06-01", may)

		requests := c.Requests()
		post := requests[slices.IndexFunc(requests, func(r maxpaytest.Request) bool { return r.Key != "" })]
		assert.Equal(t, "erp-distribuidora-demo-trf-mayo/molino.sur/1", post.Key)
		assert.Equal(t, `{"externalId":"mayo/molino.sur/1","type":"OUTGOING_TRANSFER","sourceAccountId":501,"amount":200.00,"currencyCode":"ARS",`+
			`"destination":{"alias":"Molino.Sur","counterParty":{"taxId":"30990001010"}},"description":"flete","scheduledDate":"2026-06-01"}`, post.Body)
	})
}

func TestAChangedSheetPaysNothingTwice(t *testing.T) {
	const two, twins = "molino.sur 100, molino.sur 200", "molino.sur 250 desc=a, molino.sur 250 desc=b"
	for _, c := range []struct {
		name, first, second, run string
		after                    time.Duration
		want, moved              string
	}{
		{"sorted", two, "molino.sur 200, molino.sur 100", "mayo", 20 * day, "alreadyPaid alreadyPaid", "100 200"},
		{"first removed", two, "molino.sur 200", "mayo", 20 * day, "alreadyPaid", "100 200"},
		{"one added on top", two, "molino.sur 50, " + two, "mayo", day, "paid alreadyPaid alreadyPaid", "100 200 50"},
		{"an equal one added", two, two + ", molino.sur 100", "mayo", day, "alreadyPaid alreadyPaid paid", "100 200 100"},
		{"one edited", two, "molino.sur 300, molino.sur 200", "mayo", 20 * day, "conflict alreadyPaid", "100 200"},
		{"one edited and one added", two, "molino.sur 50, molino.sur 300, molino.sur 200", "mayo", 20 * day, "conflict conflict alreadyPaid", "100 200"},
		{"equal amounts sorted", twins, "molino.sur 250 desc=b, molino.sur 250 desc=a", "mayo", 20 * day, "alreadyPaid alreadyPaid", "250 250"},
		{"equal amounts, first removed", twins, "molino.sur 250 desc=b", "mayo", 20 * day, "alreadyPaid", "250 250"},
		{"descriptions removed", twins, "molino.sur 250, molino.sur 250", "mayo", 20 * day, "alreadyPaid alreadyPaid", "250 250"},
		{"a name used again for another month", "molino.sur 250 desc=mayo", "molino.sur 250 desc=junio", "mayo", 30 * day, "conflict", "250"},
		{"alias in capitals", two, "MOLINO.SUR 100, Molino.Sur 200", "mayo", 20 * day, "alreadyPaid alreadyPaid", "100 200"},
		{"alias replaced by the CBU", two, millCBU + " 100, " + millCBU + " 200", "mayo", 30 * day, "held held", "100 200"},
		{"alias and CBU made one", "molino.sur 100, " + millCBU + " 100", millCBU + " 100, " + millCBU + " 100", "mayo", 20 * day, "alreadyPaid held", "100 100"},
		{"name respelled", two, two, " MAYO ", 20 * day, "alreadyPaid alreadyPaid", "100 200"},
		{"another name", two, two, "mayo bis", 6 * day, "held held", "100 200"},
		{"ids added", two, "molino.sur 100 id=OP-1, molino.sur 200 id=OP-2", "", 6 * day, "held held", "100 200"},
		{"ids added, under the same name", two, "molino.sur 100 id=OP-1, molino.sur 200 id=OP-2", "mayo", 30 * day, "held held", "100 200"},
		{"ids removed", "molino.sur 100 id=OP-1", "molino.sur 100", "mayo", 6 * day, "held", "100"},
		{"id retyped", "molino.sur 100 id=OP-0071", "molino.sur 100 id=op71", "", 30 * day, "conflict", "100"},
		{"amount changed under an id", "molino.sur 100 id=OP-1", "molino.sur 101 id=OP-1", "", 30 * day, "conflict", "100"},
		{"recipient changed under an id", "molino.sur 100 id=OP-1", millCBU + " 100 id=OP-1", "", 30 * day, "conflict", "100"},
		{"an equal row under a new id", "molino.sur 100 id=OP-1", "molino.sur 100 id=OP-1, molino.sur 100 id=OP-2", "", day, "alreadyPaid paid", "100 100"},
		{"an old dated sheet under another name", "molino.sur 100 date=2026-05-04", "molino.sur 100 date=2026-05-04", "otro", 30 * day, "held", "100"},
	} {
		inCompany(t, c.name, func(t *testing.T, firm company) {
			firm.pay(c.first, may)
			firm.Advance(c.after)

			result := firm.pay(c.second, payout.Options{Run: c.run})

			assert.Equal(t, c.want, outcomes(result))
			assert.ElementsMatch(t, strings.Fields(c.moved), firm.moved())
		})
	}
}

// A gateway gives up on one transfer, and applies it two minutes later. Meanwhile the sheet is changed and run again.
func TestASheetChangedWhileATransferIsOnItsWayPaysNothingTwice(t *testing.T) {
	for seed := range uint64(60) {
		inCompany(t, fmt.Sprint(seed), func(t *testing.T, c company) {
			random := rand.New(rand.NewPCG(seed, 0))
			rows := []string{"molino.sur 100", "molino.sur 200", "molino.sur 300", "molino.sur 400"}
			run := func(rows []string) {
				random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
				cfg := c.Config()
				cfg.MaxAttempts = 1
				client, err := maxpay.New(cfg)
				require.NoError(t, err)
				payments := sheet(strings.Join(rows, ","))
				_, err = payout.Pay(t.Context(), client, payments, confirmed(payments, may))
				require.NoError(t, err)
			}
			if random.IntN(2) == 0 {
				c.Inject(maxpaytest.Fault{Method: "POST", Path: "/v1/transfers", Status: 422, Code: "refused"})
			}
			c.Inject(maxpaytest.Fault{Method: "POST", Path: "/v1/transfers", Status: 504, Skip: random.IntN(3)})
			run(rows)
			c.ClearFaults()
			run(append([]string{"molino.sur 50"}, rows[random.IntN(len(rows)):]...))
			c.Advance(2 * time.Hour)
			run(append(rows, "molino.sur 50"))

			assert.ElementsMatch(t, []string{"50", "100", "200", "300", "400"}, c.moved())
		}, maxpaytest.WithBehavior(maxpaytest.Behavior{LateAttempts: true}))
	}
}

func TestEnsureAndARunAgreeOnAnID(t *testing.T) {
	inCompany(t, "either first", func(t *testing.T, c company) {
		ensure := func(id, amount string) bool {
			_, created, err := c.Client().Transfers.Ensure(t.Context(), maxpay.TransferParams{
				ExternalID: id, SourceAccountID: maxpaytest.MainAccountID,
				Amount: maxpay.MustParseAmount(amount), Destination: maxpay.Destination{Alias: "molino.sur"},
			})
			require.NoError(t, err)
			return created
		}
		assert.True(t, ensure("OP-1", "100"))
		assert.Equal(t, "alreadyPaid paid", outcomes(c.pay("molino.sur 100 id=OP-1 desc=flete, molino.sur 200 id=OP-2", payout.Options{})))
		assert.False(t, ensure("OP-2", "200"))
		assert.Equal(t, []string{"100", "200"}, c.moved())
	})
}
