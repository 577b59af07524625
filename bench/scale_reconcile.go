package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/erpfile"
	"github.com/maxpaygo/maxpay-go/journal"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
	"github.com/maxpaygo/maxpay-go/reconcile"
	"github.com/maxpaygo/maxpay-go/report"
	"github.com/maxpaygo/maxpay-go/webhook"
)

// debtors is a company whose customers pay their invoices, oldest first.
type debtors struct {
	server
	invoices []invoice
	// paid counts the invoices that have had a deposit.
	paid int
}

// newDebtors stores n invoices, and a deposit for the oldest fifth.
func newDebtors(n, buyers int) *debtors {
	d := &debtors{server: newServerOf(buyers), invoices: invoicesInTurn(n, buyers)}
	issued := d.Now().AddDate(0, 0, -20)
	for _, i := range d.invoices {
		d.SeedReceivable(maxpaytest.Receivable{
			AccountID: d.accounts[i.buyer], Amount: i.cents, LegalNumber: i.legalNumber(),
			IssueDate: issued.Format(time.DateOnly), CreationDate: issued,
		})
	}
	for range n / 5 {
		d.payNext(0)
	}
	return d
}

// payNext deposits the amount of the oldest unpaid invoice, less what is withheld.
func (d *debtors) payNext(withheld maxpaytest.Cents) (invoice, maxpaytest.Movement) {
	i := d.invoices[d.paid]
	d.paid++
	return i, must(d.Deposit(d.accounts[i.buyer], i.cents-withheld))
}

// checkPaid checks the fake's own ledger: the invoices that had a deposit are PAID, and no other.
func (d *debtors) checkPaid() {
	for n, stored := range d.Receivables()[:len(d.invoices)] {
		expect(stored.LegalNumber+" is paid", stored.Status == "PAID", n < d.paid)
	}
}

// owed is the debt of the buyers that pass a test, in centavos.
func (d *debtors) owed(counts func(buyer int) bool) (cents int64) {
	for _, i := range d.invoices[d.paid:] {
		if counts(i.buyer) {
			cents += int64(i.cents)
		}
	}
	return cents
}

func everyBuyer(int) bool       { return true }
func firstBuyer(buyer int) bool { return buyer == 0 }

// payWithPapers makes n deposits that a person's sheet decides, and n that are short by a certificate's amount.
func (d *debtors) payWithPapers(w *workshop, n int) (decisionsFile, withholdingsFile string) {
	var decisions, withholdings strings.Builder
	decisions.WriteString("ID del depósito;Decisión\n")
	withholdings.WriteString("CUIT Agente Ret./Perc.,Fecha Ret./Perc.,Número Certificado,Importe Ret./Perc.,Descripción Operación\n")
	for range n {
		i, deposit := d.payNext(0)
		fmt.Fprintf(&decisions, "%d;%s\n", deposit.ID, i.legalNumber())

		withheld := 1 + d.invoices[d.paid].cents/50
		i, _ = d.payNext(withheld)
		fmt.Fprintf(&withholdings, "%s,%s,%d,%s,RETENCION\n", taxID(i.buyer), d.Now().Format(time.DateOnly), i.number, withheld)
	}
	return w.write("decisions.csv", decisions.String()), w.write("withholdings.csv", withholdings.String())
}

func scaleCollections(m *meter, n int) {
	buyers := n / invoicesPerAccount
	d := newDebtors(n, buyers)
	defer d.Close()
	books := m.path("books.db")
	command := func(job string, args ...string) run {
		r := m.command(job, d.server, append(args, "--journal", books)...)
		d.checkPaid()
		return r
	}

	command("`reconcile`, first run", "reconcile")
	command("`reconcile`, nothing new", "reconcile")
	papers := n / 100
	decisions, withholdings := d.payWithPapers(m.workshop, papers)
	command("`reconcile`, with decisions and withholdings for 1% each", "reconcile", "--decisions", decisions, "--withholdings", withholdings)
	expect("debt", command("`balances`", "balances").Totals[0].Net.Cents(), d.owed(everyBuyer))
	expect("debt", command("`balances --customer`", "balances", "--customer", taxID(0)).Balance.Cents(), d.owed(firstBuyer))

	m.read("`erpfile.ReadDecisions`", decisions, papers, func(r io.Reader) int { return len(must(erpfile.ReadDecisions(r))) })
	m.read("`erpfile.ReadWithholdings`", withholdings, papers, func(r io.Reader) int {
		return len(must(erpfile.ReadWithholdings(r, erpfile.Options{})).Certificates)
	})
	scaleReconciler(m, d, books, "nothing new")

	m.export("movements", d.server, len(d.Movements()))
	for _, account := range d.accounts {
		must(d.Settle(account))
	}
	m.export("settlements", d.server, buyers)
}

func scaleOneAccount(m *meter, n int) {
	d := newDebtors(n, 1)
	defer d.Close()

	today := maxpay.DateOf(d.Now())
	var items []reconcile.Item
	for _, i := range d.invoices {
		items = append(items, reconcile.Item{ID: int64(i.number), Amount: maxpay.MustParseAmount(i.cents.String()), IssueDate: today})
	}
	exact := reconcile.Deposit{Amount: items[0].Amount, Date: today}
	odd := reconcile.Deposit{Amount: maxpay.MustParseAmount("987654.32"), Date: today}
	m.local("`reconcile.Match`, a deposit for one invoice", func() { expect("closed", len(reconcile.Match(items, exact).Closed), 1) })
	m.local("`reconcile.Match`, a deposit for none", func() { expect("closed", len(reconcile.Match(items, odd).Closed), 0) })
	m.local("`reconcile.Suggest`", func() { expect("has suggestions", len(reconcile.Suggest(items, odd)) > 0, true) })

	books := m.path("books.db")
	scaleReconciler(m, d, books, "first run")
	decisions, withholdings := d.payWithPapers(m.workshop, n/20)
	m.command("`reconcile`, with decisions and withholdings for 5% each", d.server,
		"reconcile", "--journal", books, "--decisions", decisions, "--withholdings", withholdings)
	d.checkPaid()
}

// scaleReconciler measures the Go API on some books, whose state names the first job.
func scaleReconciler(m *meter, d *debtors, books, state string) {
	j := must(journal.Open(context.Background(), books))
	defer j.Close()
	r := must(reconcile.New(reconcile.Config{Client: d.defaultClient(), Journal: j}))
	call := func(job string, work func(context.Context)) {
		m.call(job, d.server, work)
		d.checkPaid()
	}

	var result *reconcile.Result
	call("`Reconciler.Run`, "+state, func(ctx context.Context) { result = must(r.Run(ctx, reconcile.Options{})) })
	m.report("`report.WriteReconciliation`", d.paid, func(w io.Writer, f report.Format) error {
		return report.WriteReconciliation(w, f, report.Reconciliation{Result: result})
	})

	_, deposit := d.payNext(0)
	call("`Reconciler.RunAccount`, one deposit", func(ctx context.Context) { must(r.RunAccount(ctx, deposit.AccountID, reconcile.Options{})) })
	paid, deposit := d.payNext(0)
	event := &webhook.Event{Type: webhook.MovementCreated, Data: must(json.Marshal(map[string]maxpaytest.Movement{"movement": deposit}))}
	call("`Reconciler.HandleEvent`, one deposit", func(ctx context.Context) { check(r.HandleEvent(ctx, event)) })
	call("`Reconciler.Undo`, then `Decide`", func(ctx context.Context) {
		must(r.Undo(ctx, deposit.AccountID, deposit.ID))
		must(r.Decide(ctx, reconcile.Choice{AccountID: deposit.AccountID, DepositID: deposit.ID, Documents: []string{paid.legalNumber()}}))
	})
	call("`Reconciler.Entries`, all", func(ctx context.Context) {
		const undoneAndDecided = 2
		expect("entries", len(must(r.Entries(ctx, 0, len(d.invoices)))), d.paid+undoneAndDecided)
	})
	call("`Reconciler.Entries`, 1", func(ctx context.Context) { expect("entries", len(must(r.Entries(ctx, int64(d.paid), 1))), 1) })

	var balances *reconcile.Balances
	call("`Reconciler.Balances`", func(ctx context.Context) { balances = must(r.Balances(ctx)) })
	expect("debt", must(balances.Totals())[0].Net.Cents(), d.owed(everyBuyer))
	m.report("`report.WriteBalances`", len(d.accounts), func(w io.Writer, f report.Format) error { return report.WriteBalances(w, f, balances) })

	var statement *reconcile.Statement
	call("`Reconciler.Statement`", func(ctx context.Context) { statement = must(r.Statement(ctx, taxID(0))) })
	expect("debt", statement.Balance.Cents(), d.owed(firstBuyer))
	m.report("`report.WriteStatement`", len(statement.Lines), func(w io.Writer, f report.Format) error { return report.WriteStatement(w, f, statement) })
}
