package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

// audit compares the file with what the fake itself stored, without asking the SDK.
func audit(fake *maxpaytest.Server, invoices []*bulk.Document, out io.Writer) error {
	type buyer struct{ taxID, branch string }
	type invoice struct {
		legalNumber string
		cents       int64
	}
	buyers, copies := map[buyer]bool{}, map[invoice]int{}
	clients, accounts, receivables := fake.Clients(), fake.Accounts(), fake.Receivables()
	for _, r := range receivables {
		copies[invoice{r.LegalNumber, int64(r.Amount)}]++
	}
	exact := len(receivables) == len(invoices)
	for _, d := range invoices {
		buyers[buyer{d.TaxID, d.BranchCode}] = true
		exact = exact && copies[invoice{d.LegalNumber, d.Amount.Cents()}] == 1
	}

	stats := fake.Stats()
	fmt.Fprintf(out, "the fake lost %d of its %d replies\n", stats.Faults, stats.Requests)
	fmt.Fprintf(out, "its ledger has %d clients, %d accounts and %d invoices\n", len(clients), len(accounts), len(receivables))
	if !exact || len(clients) != len(buyers) || len(accounts) != len(buyers) {
		return errors.New("the ledger does not match the file")
	}
	fmt.Fprintln(out, "each exists exactly once")
	return nil
}
