package main

import (
	"context"
	_ "embed"
	"strings"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/erpfile"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

// demoFile is invented data in ARCA's layout, with a column added for a credit note's invoice.
//
//go:embed demo.csv
var demoFile string

// newDemoServer returns a fake with no socket.
func newDemoServer() *maxpaytest.Server {
	return maxpaytest.New(maxpaytest.WithoutRequestLog(), maxpaytest.WithChaos(maxpaytest.Chaos{Seed: 1, Rate: 0.1}))
}

// uploadSample stores a built-in file's documents, for a demo that needs some to begin with.
func uploadSample(ctx context.Context, client *maxpay.Client, sample string) error {
	file, err := erpfile.Read(strings.NewReader(sample), erpfile.Options{})
	if err != nil {
		return err
	}
	_, err = bulk.Upload(ctx, client, file.Documents, bulk.Options{})
	return err
}

// demoTraffic starts every demo's account of the fake.
type demoTraffic struct {
	Requests int `json:"requests"`
	Faults   int `json:"faults"`
}

func trafficOf(fake *maxpaytest.Server) demoTraffic {
	stats := fake.Stats()
	return demoTraffic{Requests: stats.Requests, Faults: stats.Faults}
}

func (t demoTraffic) printFaults(p *printer) {
	p.line("")
	p.line("Demo: a built-in fake server failed %d of %s on purpose.", t.Faults, count(t.Requests, "request"))
}

// demoLedger is what the fake itself holds after a demo.
type demoLedger struct {
	demoTraffic
	Receivables int `json:"receivables"`
	// Exact counts the uploaded documents that the ledger has once, with their amount.
	Exact      int `json:"exact"`
	Duplicates int `json:"duplicates"`
}

// audit checks an upload's own account against the fake's ledger.
func (s *summary) audit(fake *maxpaytest.Server) {
	stored := fake.Receivables()
	amounts := make(map[string][]int64, len(stored))
	for _, r := range stored {
		amounts[r.LegalNumber] = append(amounts[r.LegalNumber], int64(r.Amount))
	}
	s.Demo = &demoLedger{demoTraffic: trafficOf(fake), Receivables: len(stored), Duplicates: len(stored) - len(amounts)}
	uploaded := 0
	for _, row := range s.result.Rows {
		if s.result.DryRun || row.Outcome != bulk.Created && row.Outcome != bulk.Unchanged {
			continue
		}
		uploaded++
		if found := amounts[row.Document.LegalNumber]; len(found) == 1 && found[0] == row.Document.Amount.Abs().Cents() {
			s.Demo.Exact++
		}
	}
	if s.Demo.Exact != uploaded || s.Demo.Duplicates > 0 || len(stored) > uploaded+s.Unknown {
		s.fail("the fake's ledger does not match the upload, which is a fault in this program", statusPerson)
	}
}

func (d *demoLedger) print(p *printer) {
	d.printFaults(p)
	p.line("Its own ledger holds %s:", count(d.Receivables, "receivable"))
	p.line("  %d exactly once with the file's amount, %d duplicated.", d.Exact, d.Duplicates)
}
