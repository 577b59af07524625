package main

import (
	_ "embed"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
	"github.com/maxpaygo/maxpay-go/payout"
)

// payDemoFile is invented suppliers, at an invented bank.
//
//go:embed pay_demo.csv
var payDemoFile string

// payDemoTotal confirms that file, and no other.
var payDemoTotal = maxpay.MustParseAmount("25972112.24")

// payDemoLedger is what the fake itself holds after a demo.
type payDemoLedger struct {
	demoTraffic
	Transfers int `json:"transfers"`
	// Exact counts the rows that the ledger has once, with their recipient and amount.
	Exact      int `json:"exact"`
	Duplicates int `json:"duplicates"`
}

// audit checks a run's own account against the fake's ledger.
func (s *paySummary) audit(fake *maxpaytest.Server) {
	stored := fake.Transfers()
	byExternalID := map[string][]maxpaytest.Transfer{}
	for _, t := range stored {
		byExternalID[t.ExternalID] = append(byExternalID[t.ExternalID], t)
	}
	s.Demo = &payDemoLedger{demoTraffic: trafficOf(fake), Transfers: len(stored), Duplicates: len(stored) - len(byExternalID)}
	made := xslices.Filter(s.result.Rows, func(row *payout.Row) bool { return row.Transfer != nil })
	for _, row := range made {
		found := byExternalID[row.ExternalID]
		if len(found) != 1 {
			continue
		}
		recipient := found[0].Destination.CBUCVU + found[0].Destination.Alias
		if int64(found[0].Amount) == row.Payment.Amount.Cents() && recipient == row.Payment.Recipient() {
			s.Demo.Exact++
		}
	}
	if s.Demo.Exact != len(made) || s.Demo.Duplicates > 0 || len(stored) > len(made)+s.Counts[payout.Unknown] {
		s.fail("the fake's ledger does not match the run, which is a fault in this program", statusPerson)
	}
}

func (d *payDemoLedger) print(p *printer) {
	d.printFaults(p)
	p.line("Its own ledger holds %s:", count(d.Transfers, "transfer"))
	p.line("  %d exactly once with the file's recipient and amount, %d duplicated.", d.Exact, d.Duplicates)
	p.line("No real money moved. A real run pays only with --confirm and the file's total.")
}
