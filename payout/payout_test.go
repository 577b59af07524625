package payout_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
	"github.com/maxpaygo/maxpay-go/payout"
)

func TestOneRejectedRowStopsTheRunBeforeAnyRequest(t *testing.T) {
	for row, code := range map[string]string{
		"9990001800000000000117 5 id=B": "bad-cbu",
		"999000180000000000011 5 id=B":  "bad-cbu",
		"corto 5 id=B":                  "bad-alias",
		"molino.sur 0 id=B":             "bad-amount",
		"molino.sur -5 id=B":            "bad-amount",
		"molino.sur 5 id=B cuit=309":    "bad-tax-id",
		"molino.sur 5":                  "no-id",
		"molino.sur 100 id=A":           "repeated-id",
		"otro.molino 5 id=a":            "repeated-id",
	} {
		inCompany(t, row, func(t *testing.T, c company) {
			result, err := c.try("molino.sur 100 id=A,"+row, may)

			require.ErrorIs(t, err, payout.ErrRejected)
			assert.Equal(t, payout.Rejected, result.Rows[1].Outcome)
			assert.Equal(t, code, result.Rows[1].Reason.Code)
			assert.Zero(t, c.Stats().Requests)
		})
	}
}

func TestOptionsThatDoNotFitSendNothing(t *testing.T) {
	for want, opts := range map[string]payout.Options{
		"name this list":               {},
		"use the same name":            {Run: " - "},
		"accounts in pesos are 501":    {Run: "mayo", From: "999"},
		"is not a failed or cancelled": {Run: "mayo", RetryFailed: []int64{1}},
	} {
		inCompany(t, want, func(t *testing.T, c company) {
			_, err := c.try("molino.sur 100", opts)

			assert.ErrorIs(t, err, payout.ErrOptions)
			assert.ErrorContains(t, err, want)
			assert.Empty(t, c.Transfers())
		})
	}
}

func TestNothingIsPaidWithoutTheWholeTotal(t *testing.T) {
	inCompany(t, "plan", func(t *testing.T, c company) {
		c.pay("molino.sur 100 id=A", may)
		payments := sheet("molino.sur 100 id=A, MOLINO.SUR 20 id=B, " + millCBU + " 3 id=C")
		for _, total := range []string{"0", "23", "123.01"} {
			result, err := payout.Pay(t.Context(), c.Client(), payments, payout.Options{Confirm: maxpay.MustParseAmount(total)})

			require.ErrorIs(t, err, payout.ErrNotConfirmed)
			assert.True(t, result.PlanOnly)
			assert.Equal(t, "alreadyPaid toPay toPay", outcomes(result))
			assert.Equal(t, []bool{false, true}, []bool{result.Rows[1].NewRecipient, result.Rows[2].NewRecipient})
		}
		_, err := payout.Pay(t.Context(), c.Client(), payments, confirmed(payments, payout.Options{DryRun: true}))
		require.NoError(t, err)
		assert.Equal(t, []string{"100"}, c.moved())
	})
}

func TestARowLikeARecentTransferIsHeld(t *testing.T) {
	type to = maxpaytest.Destination
	byAlias := to{Alias: "Molino.Sur"}
	for _, c := range []struct {
		name, row, status string
		to                to
		age               time.Duration
		want              string
	}{
		{"within the week", "molino.sur 100", "", byAlias, 7*day - time.Minute, "held"},
		{"older", "molino.sur 100", "", byAlias, 7*day + time.Minute, "paid"},
		{"older, and still to move", "molino.sur 100", "PENDING_APPROVAL", byAlias, 20 * day, "held"},
		{"failed", "molino.sur 100", "FAILED", byAlias, day, "paid"},
		{"another amount", "molino.sur 101", "", byAlias, day, "paid"},
		{"another recipient", millCBU + " 100", "", byAlias, day, "paid"},
		{"the CBU of an alias that the server resolved", "molino.norte 100", "", to{CBUCVU: millCBU}, day, "held"},
		{"the same CUIT", millCBU + " 100 cuit=" + millCUIT, "", to{Alias: "molino.sur", CounterParty: maxpaytest.CounterParty{TaxID: millCUIT}}, day, "held"},
	} {
		inCompany(t, c.name, func(t *testing.T, firm company) {
			firm.SeedTransfer(maxpaytest.Transfer{Amount: 1, Destination: to{CBUCVU: millCBU, Alias: "molino.norte"}})
			earlier := firm.SeedTransfer(maxpaytest.Transfer{Amount: 100_00, Status: c.status, Destination: c.to, CreationDate: firm.Now().Add(-c.age)})

			result := firm.pay(c.row+", otro.proveedor 7", may)

			require.Equal(t, c.want+" paid", outcomes(result))
			if c.want == "held" {
				assert.Contains(t, result.Rows[0].Reason.Text, fmt.Sprint("transfer ", earlier.ID))
				allowed := payout.Options{Run: "mayo", AllowRepeat: true}
				assert.Equal(t, "paid", outcomes(firm.pay(c.row, allowed)))
				assert.Equal(t, "alreadyPaid", outcomes(firm.pay(c.row, allowed)))
			}
		})
	}
}

func TestAFailedTransferIsPaidAgainOnlyOnceForItsID(t *testing.T) {
	for _, row := range []string{"molino.sur 100 id=OP-1", "molino.sur 100"} {
		for _, losesJournal := range []bool{false, true} {
			inCompany(t, fmt.Sprint(row, losesJournal), func(t *testing.T, c company) {
				run := func(retry ...int64) *payout.Row {
					c.Advance(2 * day)
					cfg := c.Config()
					if losesJournal {
						cfg.Journal = new(idem.MemoryJournal)
					}
					client, err := maxpay.New(cfg)
					require.NoError(t, err)
					result, err := payout.Pay(t.Context(), client, sheet(row), confirmed(sheet(row), payout.Options{Run: "mayo", RetryFailed: retry}))
					require.NoError(t, err)
					return result.Rows[0]
				}
				c.FailNextTransfer("Cuenta cerrada")
				c.FailNextTransfer("Sin fondos")

				first := run()
				assert.Contains(t, first.Reason.Text, "Cuenta cerrada")
				assert.Contains(t, first.Reason.Fix, fmt.Sprint(first.Transfer.ID))
				assert.Equal(t, payout.Failed, run().Outcome)
				second := run(first.Transfer.ID)
				assert.Contains(t, second.Reason.Text, "Sin fondos")
				assert.Equal(t, payout.Failed, run(first.Transfer.ID).Outcome)
				require.Len(t, c.Transfers(), 2)

				assert.Equal(t, payout.Paid, run(second.Transfer.ID).Outcome)
				assert.Equal(t, payout.AlreadyPaid, run(first.Transfer.ID, second.Transfer.ID).Outcome)
				assert.Equal(t, []string{"100"}, c.moved())
			})
		}
	}
}

func TestRetries(t *testing.T) {
	fail := func(c company, rows string) payout.Options {
		c.FailNextTransfer("")
		return payout.Options{Run: "mayo", RetryFailed: []int64{c.pay(rows, may).Rows[0].Transfer.ID}}
	}
	inCompany(t, "a corrected row still needs the id", func(t *testing.T, c company) {
		retry := fail(c, "molino.sur 100")
		assert.Equal(t, "failed", outcomes(c.pay("molino.sur 90", may)))
		assert.Equal(t, "paid", outcomes(c.pay("molino.sur 90", retry)))
		assert.Equal(t, []string{"90"}, c.moved())
	})
	inCompany(t, "one that was paid by other means is held", func(t *testing.T, c company) {
		retry := fail(c, "molino.sur 100")
		c.SeedTransfer(maxpaytest.Transfer{Amount: 100_00, Destination: maxpaytest.Destination{Alias: "molino.sur"}})
		assert.Equal(t, "held", outcomes(c.pay("molino.sur 100", retry)))
	})
	inCompany(t, "of two equal rows, the one that is left is the paid one", func(t *testing.T, c company) {
		fail(c, "molino.sur 100, molino.sur 100")
		assert.Equal(t, "alreadyPaid", outcomes(c.pay("molino.sur 100", may)))
	})
}

func TestDates(t *testing.T) {
	inCompany(t, "a later one schedules the transfer, once", func(t *testing.T, c company) {
		const row = "molino.sur 100 date=2026-05-06"
		for _, want := range []string{"scheduled", "scheduled", "alreadyPaid", "alreadyPaid"} {
			assert.Equal(t, want, outcomes(c.pay(row, may)))
			c.Advance(day)
		}
		assert.Equal(t, "conflict", outcomes(c.pay("molino.sur 100 date=2026-06-01", may)))
		assert.Len(t, c.Transfers(), 1)
	})
	inCompany(t, "one that has come is paid at once", func(t *testing.T, c company) {
		const rows = "molino.sur 100 date=2026-05-03, molino.sur 200 date=2026-05-04"
		assert.Equal(t, "date-passed", c.pay(rows, payout.Options{Run: "mayo", DryRun: true}).Rows[0].Reason.Code)
		assert.Equal(t, "paid paid", outcomes(c.pay(rows, may)))
		assert.Equal(t, "alreadyPaid alreadyPaid", outcomes(c.pay(rows, may)))
		assert.Empty(t, c.Transfers()[0].ScheduledDate+c.Transfers()[1].ScheduledDate)
	})
}

func TestTheSourceIsMainUnlessNamed(t *testing.T) {
	inCompany(t, "sub-account", func(t *testing.T, c company) {
		sub := c.SeedSubAccount(1000_00)
		for i, from := range []string{fmt.Sprint(sub.ID), sub.CVU, sub.Alias} {
			result := c.pay(fmt.Sprintf("molino.sur 1%d id=%d", i, i), payout.Options{From: from})
			assert.Equal(t, sub.ID, result.Rows[0].Transfer.SourceAccountID)
		}
		result := c.pay("molino.sur 10 id=0, molino.sur 50 id=5", payout.Options{})
		assert.Equal(t, "conflict paid", outcomes(result))
		assert.Equal(t, maxpaytest.MainAccountID, result.Rows[1].Transfer.SourceAccountID)
	})
	inCompany(t, "two main accounts", func(t *testing.T, c company) {
		const main = `"accountType":"MAIN","status":"ACTIVE","currencyCode":"ARS"}`
		c.Inject(maxpaytest.Fault{Path: "/v1/current-accounts", Status: 200, Body: `[{"id":501,` + main + `,{"id":502,` + main + `]`})
		_, err := c.try("molino.sur 10", may)
		assert.ErrorContains(t, err, "2 active MAIN accounts")
	})
}

func TestWaitingHasAnEnd(t *testing.T) {
	inCompany(t, "slow bank", func(t *testing.T, c company) {
		c.SeedTransfer(maxpaytest.Transfer{ExternalID: "B", Status: "PENDING_APPROVAL", Amount: 5_00, Destination: maxpaytest.Destination{Alias: "molino.sur"}})
		const rows = "molino.sur 100 id=A, molino.sur 5 id=B"
		start := time.Now()
		assert.Equal(t, "pending awaitingApproval", outcomes(c.pay(rows, may)))
		assert.Equal(t, time.Minute, time.Since(start).Round(time.Second))
		assert.Equal(t, "alreadyPaid awaitingApproval", outcomes(c.pay(rows, may)))
		for _, r := range c.Requests() {
			assert.NotContains(t, r.Path, "/transfers/", "a request for one transfer")
		}
	}, maxpaytest.WithTransferDelay(90*time.Second))
}

func TestTwoLiveTransfersAreAConflict(t *testing.T) {
	inCompany(t, "one id", func(t *testing.T, c company) {
		for range 2 {
			c.SeedTransfer(maxpaytest.Transfer{ExternalID: "A", Amount: 5_00, Destination: maxpaytest.Destination{Alias: "molino.sur"}})
		}
		assert.Equal(t, "stored-twice", c.pay("molino.sur 5 id=A", may).Rows[0].Reason.Code)
	})
}

func TestAServerThatTakesNoTransfersStopsTheRun(t *testing.T) {
	payments := suppliers(600, true)
	for name, fault := range map[string]maxpaytest.Fault{
		"down":     {Status: 503},
		"no scope": {Status: 403, Code: "insufficient-scope"},
	} {
		inCompany(t, name, func(t *testing.T, c company) {
			fault.Method, fault.Path, fault.Times = "POST", "/v1/transfers", -1
			c.Inject(fault)

			result, err := payout.Pay(t.Context(), c.Client(), payments, confirmed(payments, may))

			require.Error(t, err)
			assert.Equal(t, len(payments), result.Count(payout.Unknown)+result.Count(payout.NotAttempted))
			keys := map[string]bool{}
			for _, r := range c.Requests() {
				keys[r.Key] = true
			}
			assert.Less(t, len(keys), 300)
		})
	}
}

func TestEveryServerEndsWithAnExactLedger(t *testing.T) {
	payments := suppliers(24, false)
	for i, b := range maxpaytest.Behaviors() {
		inCompany(t, b.Name, func(t *testing.T, c company) {
			c.SetChaos(maxpaytest.Chaos{Seed: uint64(i), Rate: 0.2})
			_, _ = payout.Pay(t.Context(), c.Client(), payments, confirmed(payments, may)) // the next run finishes what this one leaves
			c.SetChaos(maxpaytest.Chaos{})
			c.Advance(2 * time.Hour)

			result, err := payout.Pay(t.Context(), c.Client(), payments, confirmed(payments, may))

			require.NoError(t, err)
			c.requireExact(result, payments, 0)
		}, maxpaytest.WithBehavior(b.Behavior))
	}
}
