package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/maxpaygo/maxpay-go/internal/cbu"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

func benchPay(w *workshop) {
	const payments, stored, recipients, limit = 2000, 20_000, 500, 100
	cbuOf := func(n int) string { return cbu.New(9990001, int64(1+n%recipients)) }
	amountOf := func(n int) maxpaytest.Cents { return maxpaytest.Cents(1000_00 + n) }

	var sheet strings.Builder
	var total maxpaytest.Cents
	sheet.WriteString("OP,CBU,Importe\n")
	for n := range payments {
		fmt.Fprintf(&sheet, "OP-%d,%s,%s\n", n, cbuOf(n), amountOf(n))
		total += amountOf(n)
	}
	file := filepath.Join(w.dir, "payments.csv")
	check(os.WriteFile(file, []byte(sheet.String()), 0o600))
	w.binary()

	s := newServer(standardNetwork(limit, maxpaytest.WithBehavior(maxpaytest.Behavior{UnlistedFilters: maxpaytest.FiltersIgnored}))...)
	defer s.Close()
	for n := range stored {
		s.SeedTransfer(maxpaytest.Transfer{
			ExternalID: fmt.Sprint("OLD-", n), Amount: 500_00, Destination: maxpaytest.Destination{CBUCVU: cbuOf(n)},
			CreationDate: s.Now().Add(time.Duration(n-stored) * 20 * time.Minute),
		})
	}
	pay := func() (took time.Duration, requests int) {
		before := s.Stats().Requests
		r := w.maxpay(s.Server, "pay", file, "--json", "--confirm", total.String(), "--journal", filepath.Join(w.dir, "payments.db"))
		made := map[string]maxpaytest.Transfer{}
		for _, t := range s.Transfers()[stored:] {
			made[t.ExternalID] = t
		}
		expect("transfers", len(s.Transfers()), stored+payments)
		for n := range payments {
			t := made[fmt.Sprint("OP-", n)]
			expect("transfer", fmt.Sprint(t.Destination.CBUCVU, t.Amount, t.Status), fmt.Sprint(cbuOf(n), amountOf(n), "COMPLETED"))
		}
		return r.took, s.Stats().Requests - before
	}

	header("2,000 payments; the server holds 20,000 and ignores the filter", "Time", "Requests", "Of the limit", "Extra requests")
	took, requests := pay()
	row("new | %s | %d | %.1f%% | %.1f%%", round(took), requests, 100*payments/took.Seconds()/limit, 100*(float64(requests)/payments-1))
	s.Advance(25 * time.Hour)
	took, requests = pay()
	row("again, keys expired | %s | %d | | ", round(took), requests)
}
