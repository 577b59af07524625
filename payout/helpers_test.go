package payout_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
	"github.com/maxpaygo/maxpay-go/payout"
)

const (
	millCBU  = "9990001800000000000116"
	millCUIT = "30990001010"
	day      = 24 * time.Hour
)

// company is a fake server, on a fake clock that starts on 4 May 2026 at noon in Argentina.
type company struct {
	*maxpaytest.Server
	t *testing.T
}

func inCompany(t *testing.T, name string, test func(*testing.T, company), opts ...maxpaytest.Option) {
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			start := time.Date(2026, 5, 4, 15, 0, 0, 0, time.UTC)
			_, fake := maxpaytest.Start(t, append(opts, maxpaytest.WithoutSocket(), maxpaytest.WithStartTime(start))...)
			test(t, company{fake, t})
		})
	})
}

// sheet reads rows such as "molino.sur 100.00 id=OP-1 desc=flete", with commas between them.
func sheet(text string) []payout.Payment {
	var payments []payout.Payment
	for row := range strings.SplitSeq(text, ",") {
		cells := strings.Fields(row)
		extra := map[string]string{}
		for _, cell := range cells[2:] {
			name, value, _ := strings.Cut(cell, "=")
			extra[name] = value
		}
		p := payout.Payment{
			Line: len(payments) + 2, Alias: cells[0], Amount: maxpay.MustParseAmount(cells[1]),
			ID: extra["id"], Description: extra["desc"], TaxID: extra["cuit"],
		}
		if cells[0][0] == '9' {
			p.CBU, p.Alias = cells[0], ""
		}
		if extra["date"] != "" {
			p.Date = maxpay.MustParseDate(extra["date"])
		}
		payments = append(payments, p)
	}
	return payments
}

func confirmed(payments []payout.Payment, opts payout.Options) payout.Options {
	var total decimal.Decimal
	for _, p := range payments {
		total = total.Add(p.Amount.Decimal())
	}
	opts.Confirm, opts.Wait = maxpay.MustParseAmount(total.StringFixed(2)), time.Minute
	return opts
}

// try runs a sheet with its total confirmed, as a new process.
func (c company) try(text string, opts payout.Options) (*payout.Result, error) {
	payments := sheet(text)
	return payout.Pay(c.t.Context(), c.Client(), payments, confirmed(payments, opts))
}

func (c company) pay(text string, opts payout.Options) *payout.Result {
	c.t.Helper()
	result, err := c.try(text, opts)
	require.NoError(c.t, err)
	return result
}

func outcomes(result *payout.Result) string {
	var words []string
	for _, row := range result.Rows {
		words = append(words, string(row.Outcome))
	}
	return strings.Join(words, " ")
}

// moved returns the amounts of the transfers that have not failed.
func (c company) moved() []string {
	var amounts []string
	for _, t := range c.Transfers() {
		if t.Status != "FAILED" && t.Status != "CANCELLED" {
			amounts = append(amounts, strings.TrimSuffix(t.Amount.String(), ".00"))
		}
	}
	return amounts
}

var may = payout.Options{Run: "mayo"}
