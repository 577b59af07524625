package main

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

func benchUpload(w *workshop) {
	invoices := newInvoices(10_000)
	file := w.csv(invoices)
	w.binary()

	var ours [2][]time.Duration
	var theirs [2]time.Duration
	var requests [2][2]int
	twice := func(who int, upload func(s server, pass int)) {
		s := newServer(standardNetwork(100)...)
		defer s.Close()
		for pass := range 2 {
			before := s.Stats().Requests
			upload(s, pass)
			requests[pass][who] = s.Stats().Requests - before
			s.holds(invoices)
			s.Advance(25 * time.Hour)
		}
	}
	for range 3 {
		twice(0, func(s server, pass int) {
			r := w.maxpay(s.Server, "upload", "--json", file)
			expect("rows", []int{r.Created, r.Unchanged}[pass], len(invoices))
			ours[pass] = append(ours[pass], r.took)
		})
	}
	twice(1, func(s server, pass int) { theirs[pass] = timed(func() { newPool(s).upload(invoices) }) })

	header("10,000 invoices on 500 accounts", "`maxpay upload`", "Requests", "Pool", "Requests", "Ratio")
	for pass, name := range []string{"new", "again, keys expired"} {
		median := slices.Sorted(slices.Values(ours[pass]))[1]
		row("%s | %s | %d | %s | %d | %.1fx", name, round(median), requests[pass][0], round(theirs[pass]), requests[pass][1], ratio(theirs[pass], median))
	}
}

// benchLimits spends its time waiting, so the slow runs go side by side, each on its own server.
func benchLimits(w *workshop) {
	invoices := newInvoices(2500)
	file := w.csv(invoices)
	w.binary()
	measure := func(limit int, upload func(server)) string {
		s := newServer(standardNetwork(limit, maxpaytest.WithoutBatches())...)
		defer s.Close()
		took := timed(func() { upload(s) })
		s.holds(invoices)
		n := float64(len(invoices))
		return fmt.Sprintf("%s | %.0f%% | %.1f%%", round(took), 100*n/took.Seconds()/float64(limit), 100*(float64(s.Stats().Requests)/n-1))
	}

	header("2,500 invoices, no batches: limit a second", "`maxpay upload`", "Of the limit", "Extra requests", "Pool", "Of the limit", "Extra requests")
	for _, limit := range []int{1000, 100, 10} {
		var ours, theirs string
		var both sync.WaitGroup
		both.Go(func() { ours = measure(limit, func(s server) { w.maxpay(s.Server, "upload", "--json", file) }) })
		if limit > 10 {
			both.Wait()
		}
		theirs = measure(limit, func(s server) { newPool(s).upload(invoices) })
		both.Wait()
		row("%d | %s | %s", limit, ours, theirs)
	}
}

func benchFewRows(w *workshop) {
	file := w.csv(newInvoices(10))
	w.binary()
	header("10 invoices; the server holds 200,000 on 500 accounts", "Requests", "Time")
	for _, days := range []time.Duration{365, 1} {
		s := newServer(standardNetwork(100)...)
		s.seed(200_000, days*24*time.Hour)
		r := w.maxpay(s.Server, "upload", "--json", file)
		expect("created", r.Created, 10)
		row("created over %d days | %d | %s", days, s.Stats().Requests, round(r.took))
		s.Close()
	}
}

func benchConnections(*workshop) {
	invoices := newInvoices(3200)
	header("32 goroutines, 3,200 creates in rounds of 32", "Connections")
	for _, name := range []string{"maxpay-go", "go-retryablehttp"} {
		s := newServer(maxpaytest.WithLatency(5 * time.Millisecond))
		var upload func([]invoice)
		if name == "maxpay-go" {
			c := s.defaultClient()
			upload = func(round []invoice) {
				inParallel(len(round), func(n int) {
					must(c.Receivables.Create(context.Background(), maxpay.ReceivableParams{
						AccountID: s.accounts[round[n].buyer], Type: maxpay.Invoice,
						LegalNumber: round[n].legalNumber(), Amount: maxpay.MustParseAmount(round[n].cents.String()),
					}))
				})
			}
		} else {
			upload = newPool(s).upload
		}
		for round := range slices.Chunk(invoices, poolWorkers) {
			upload(round)
		}
		s.holds(invoices)
		row("%s | %d", name, s.Stats().Connections)
		s.Close()
	}
}

// defaultClient has the SDK's own transport and backoff, not those that the fake offers to tests.
func (s server) defaultClient() *maxpay.Client {
	cfg := s.Config()
	return must(maxpay.New(maxpay.Config{BaseURL: cfg.BaseURL, ClientID: cfg.ClientID, ClientSecret: cfg.ClientSecret, Company: cfg.Company}))
}
