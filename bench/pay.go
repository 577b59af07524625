package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/maxpaygo/maxpay-go/internal/cbu"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

func benchPay(w *workshop) {
	const payments, stored, limit = 2000, 20_000, 100
	file, total := w.paymentSheet(0, payments)
	w.binary()

	s := newPayingServer(stored, standardNetwork(limit)...)
	defer s.Close()
	pay := func() (took time.Duration, requests int) {
		before := s.Stats().Requests
		r := w.maxpay(s.Server, "pay", file, "--json", "--confirm", total.String(), "--journal", filepath.Join(w.dir, "payments.db"))
		s.holdsPayments(stored, payments)
		return r.took, s.Stats().Requests - before
	}

	header("2,000 payments; the server holds 20,000 and ignores the filter", "Time", "Requests", "Of the limit", "Extra requests")
	took, requests := pay()
	row("new | %s | %d | %.1f%% | %.1f%%", round(took), requests, 100*payments/took.Seconds()/limit, 100*(float64(requests)/payments-1))
	s.Advance(25 * time.Hour)
	took, requests = pay()
	row("again, keys expired | %s | %d | | ", round(took), requests)
}

const recipients = 500

func cbuOf(payment int) string                   { return cbu.New(9990001, int64(1+payment%recipients)) }
func paymentAmount(payment int) maxpaytest.Cents { return maxpaytest.Cents(1000_00 + payment) }

// paymentSheet has the payments that are numbered from first, and up to end.
func (w *workshop) paymentSheet(first, end int) (file string, total maxpaytest.Cents) {
	var sheet strings.Builder
	sheet.WriteString("OP,CBU,Importe\n")
	for n := first; n < end; n++ {
		fmt.Fprintf(&sheet, "OP-%d,%s,%s\n", n, cbuOf(n), paymentAmount(n))
		total += paymentAmount(n)
	}
	return w.write("payments.csv", sheet.String()), total
}

// newPayingServer holds older transfers, and ignores a filter by external id.
func newPayingServer(stored int, opts ...maxpaytest.Option) server {
	s := newServerOf(0, append(opts, maxpaytest.WithBehavior(maxpaytest.Behavior{UnlistedFilters: maxpaytest.FiltersIgnored}))...)
	for n := range stored {
		s.SeedTransfer(maxpaytest.Transfer{
			ExternalID: fmt.Sprint("OLD-", n), Amount: 500_00, Destination: maxpaytest.Destination{CBUCVU: cbuOf(n)},
			CreationDate: s.Now().Add(time.Duration(n-stored) * 20 * time.Minute),
		})
	}
	return s
}

// holdsPayments checks the fake's own ledger: after the older transfers, each payment once.
func (s server) holdsPayments(older, payments int) {
	transfers := s.Transfers()
	expect("transfers", len(transfers), older+payments)
	made := map[string]maxpaytest.Transfer{}
	for _, t := range transfers[older:] {
		made[t.ExternalID] = t
	}
	for n := range payments {
		t := made[fmt.Sprint("OP-", n)]
		expect("transfer", fmt.Sprint(t.Destination.CBUCVU, t.Amount, t.Status), fmt.Sprint(cbuOf(n), paymentAmount(n), "COMPLETED"))
	}
}
