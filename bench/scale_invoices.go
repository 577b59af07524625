package main

import (
	"context"
	"fmt"
	"io"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/erpfile"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
	"github.com/maxpaygo/maxpay-go/report"
)

const invoicesPerAccount = 20

// invoicesInTurn gives n invoices to the buyers, one to each in turn.
func invoicesInTurn(n, buyers int) []invoice {
	invoices := newInvoices(n)
	for i := range invoices {
		invoices[i].buyer = i % buyers
	}
	return invoices
}

func scaleInvoices(m *meter, n int) {
	buyers := n / invoicesPerAccount
	invoices := invoicesInTurn(n, buyers)
	s := newServerOf(buyers)
	defer s.Close()

	expect("created", m.command("`sync`, all new", s, "sync", m.csv(invoices)).Created, n)
	changed, checkLedger := m.changedCSV(invoices, n/100)
	m.command("`sync`, 1% changed", s, "sync", changed)
	checkLedger(s)
	m.command("`sync`, again", s, "sync", changed)
	checkLedger(s)

	changed, checkLedger = m.changedCSV(invoices, 2*n/100)
	documents := must(erpfile.Open(changed, erpfile.Options{})).Documents
	var synced *bulk.SyncResult
	m.call("`bulk.Sync`, 1% changed", s, func(ctx context.Context) {
		synced = must(bulk.Sync(ctx, s.defaultClient(), documents, bulk.SyncOptions{}))
	})
	checkLedger(s)
	m.report("`report.WriteSync`", n, func(w io.Writer, f report.Format) error { return report.WriteSync(w, f, synced) })

	m.export("receivables", s, n)
	ofOne := m.command("`export receivables --cuit`", s, "export", "receivables", "--cuit", taxID(0), "--report", m.path("one.csv"))
	expect("rows of one customer", ofOne.Rows, invoicesPerAccount)
	m.command("`doctor`", s, "doctor")
	scaleEdits(m, s)
	scaleSmallSync(m, n)
}

// scaleSmallSync syncs a few of today's invoices to a server that holds n from the year before.
func scaleSmallSync(m *meter, n int) {
	const rows, days = 10, 365
	s := newServerOf(n / invoicesPerAccount)
	defer s.Close()
	for i := range n {
		issued := s.Now().AddDate(0, 0, i*days/n-days-1)
		s.SeedReceivable(maxpaytest.Receivable{
			AccountID: s.accounts[i%len(s.accounts)], Amount: 1000_00, LegalNumber: fmt.Sprintf("FA-0009-%08d", i+1),
			IssueDate: issued.Format(time.DateOnly), CreationDate: issued,
		})
	}
	invoices := invoicesInTurn(rows, min(rows, len(s.accounts)))
	expect("created", m.command("`sync` of 10 new ones, beside a year of them", s, "sync", m.csv(invoices)).Created, rows)
}

// scaleEdits changes single receivables, each time with a client that has to log in.
func scaleEdits(m *meter, s server) {
	var open []int64
	for _, r := range s.Receivables() {
		if r.Status == "PENDING" {
			open = append(open, r.ID)
		}
	}
	m.call("`Receivables.Edit`", s, func(ctx context.Context) {
		edited := must(s.defaultClient().Receivables.Edit(ctx, open[0], maxpay.ReceivableEdit{Description: "Flete"}))
		expect("description", edited.Description, "Flete")
	})
	m.call("`Receivables.MarkPaid`", s, func(ctx context.Context) {
		expect("status", must(s.defaultClient().Receivables.MarkPaid(ctx, open[0])).Status, maxpay.ReceivablePaid)
	})
	m.call("`Receivables.Annul`", s, func(ctx context.Context) {
		expect("disabled", len(must(s.defaultClient().Receivables.Annul(ctx, open[1]))), 1)
	})
	m.call("`Receivables.AnnulListed`", s, func(ctx context.Context) {
		expect("disabled", len(must(s.defaultClient().Receivables.AnnulListed(ctx, open[2], nil))), 1)
	})
}

func scaleCustomers(m *meter, n int) {
	file := m.customerList(n)
	s := newServerOf(0)
	defer s.Close()
	expect("created", m.command("`customers`, all new", s, "customers", file).Created, n)
	expect("unchanged", m.command("`customers`, again", s, "customers", file).Unchanged, n)
	expect("unchanged", m.command("`customers` for 1 of them", s, "customers", m.customerList(1)).Unchanged, 1)
	expect("accounts stored", len(s.Accounts()), n)
	m.export("accounts", s, n)

	var customers []bulk.Customer
	m.read("`erpfile.ReadCustomers`", file, n, func(r io.Reader) int {
		customers = must(erpfile.ReadCustomers(r, erpfile.Options{})).Customers
		return len(customers)
	})
	empty := newServerOf(0)
	defer empty.Close()
	var ensured *bulk.CustomerResult
	m.call("`bulk.EnsureCustomers`, all new", empty, func(ctx context.Context) {
		ensured = must(bulk.EnsureCustomers(ctx, empty.defaultClient(), customers, bulk.CustomerOptions{}))
	})
	expect("accounts stored", len(empty.Accounts()), n)
	m.report("`report.WriteCustomers`", n, func(w io.Writer, f report.Format) error { return report.WriteCustomers(w, f, ensured) })
}
