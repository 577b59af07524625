package main

import (
	_ "embed"

	"github.com/maxpaygo/maxpay-go/bulk"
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

// demoLedger is what the fake itself holds after a demo.
type demoLedger struct {
	Requests    int `json:"requests"`
	Faults      int `json:"faults"`
	Receivables int `json:"receivables"`
	// Exact counts the uploaded documents that the ledger has once, with their amount.
	Exact      int `json:"exact"`
	Duplicates int `json:"duplicates"`
}

// audit checks an upload's own account against the fake's ledger.
func (s *summary) audit(fake *maxpaytest.Server) {
	stats, stored := fake.Stats(), fake.Receivables()
	amounts := make(map[string][]int64, len(stored))
	for _, r := range stored {
		amounts[r.LegalNumber] = append(amounts[r.LegalNumber], int64(r.Amount))
	}
	s.Demo = &demoLedger{Requests: stats.Requests, Faults: stats.Faults, Receivables: len(stored), Duplicates: len(stored) - len(amounts)}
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
	p.line("")
	p.line("Demo: a built-in fake server failed %d of %s on purpose.", d.Faults, count(d.Requests, "request"))
	p.line("Its own ledger holds %s:", count(d.Receivables, "receivable"))
	p.line("  %d exactly once with the file's amount, %d duplicated.", d.Exact, d.Duplicates)
}
