package main

import (
	"context"
	"database/sql"
	"fmt"
	"io"
	"net/url"
	"os"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/erpfile"
	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/journal"
	"github.com/maxpaygo/maxpay-go/journal/sqljournal"
	"github.com/maxpaygo/maxpay-go/payout"
	"github.com/maxpaygo/maxpay-go/report"
)

func scalePayments(m *meter, n int) {
	older := 10 * n
	s := newPayingServer(older)
	defer s.Close()
	books := m.path("payments.db")
	file, total := m.paymentSheet(0, n)

	plan := m.command("`pay --dry-run`", s, "pay", file, "--journal", books, "--dry-run")
	expect("to pay", plan.Counts[string(payout.ToPay)], n)
	for _, job := range []string{"`pay --confirm`", "`pay --confirm`, again"} {
		m.command(job, s, "pay", file, "--journal", books, "--confirm", total.String())
		s.holdsPayments(older, n)
	}
	oneMore, amount := m.paymentSheet(n, n+1)
	m.command("`pay --confirm` of 1 more", s, "pay", oneMore, "--journal", books, "--confirm", amount.String())
	s.holdsPayments(older, n+1)
	m.export("transfers", s, older+n+1)

	var snapshot *maxpay.TransferSnapshot
	c := s.Client()
	m.call("`Transfers.Snapshot`", s, func(ctx context.Context) { snapshot = must(c.Transfers.Snapshot(ctx)) })
	expect("transfers", len(snapshot.Transfers), older+n+1)
	latest := snapshot.Transfers[:n]
	for _, t := range latest {
		t.Status = maxpay.TransferPending
	}
	m.call("`Transfers.Refresh` of the payments", s, func(ctx context.Context) { check(c.Transfers.Refresh(ctx, latest)) })
	for _, t := range latest {
		expect("status", t.Status, maxpay.TransferCompleted)
	}
	m.call("`Transfers.Wait`", s, func(ctx context.Context) {
		expect("status", must(c.Transfers.Wait(ctx, latest[0].ID)).Status, maxpay.TransferCompleted)
	})

	var payments []payout.Payment
	m.read("`erpfile.ReadPayments`", file, n, func(r io.Reader) int {
		var err error
		payments, _, err = erpfile.ReadPayments(r, erpfile.Options{})
		check(err)
		return len(payments)
	})
	fresh := newPayingServer(older)
	defer fresh.Close()
	var result *payout.Result
	m.call("`payout.Pay`, with a journal in memory", fresh, func(ctx context.Context) {
		result = must(payout.Pay(ctx, fresh.Client(), payments, payout.Options{Confirm: maxpay.MustParseAmount(total.String())}))
	})
	fresh.holdsPayments(older, n)
	m.report("`report.WritePayments`", n, func(w io.Writer, f report.Format) error { return report.WritePayments(w, f, result) })
}

// scaleJournal works in a schema of its own, on the server at MAXPAY_TEST_POSTGRES. Without one it measures nothing.
func scaleJournal(m *meter, entries int) {
	address := os.Getenv("MAXPAY_TEST_POSTGRES")
	if address == "" {
		return
	}
	ctx := context.Background()
	schema := fmt.Sprint("bench_", time.Now().UnixNano())
	dsn := must(url.Parse(address))
	query := dsn.Query()
	query.Set("search_path", schema)
	dsn.RawQuery = query.Encode()
	db := must(sql.Open("pgx", dsn.String()))
	defer db.Close()
	must(db.Exec("CREATE SCHEMA " + schema))
	defer func() { must(db.Exec("DROP SCHEMA " + schema + " CASCADE")) }()

	filled := must(journal.OpenPostgres(ctx, dsn.String()))
	defer filled.Close()
	inParallel(entries, func(n int) {
		id := idem.EntryID{BaseURL: nowhere, Company: "older", Key: fmt.Sprint("key-", n)}
		stored := must(filled.Swap(ctx, idem.Entry{EntryID: id, State: idem.Done, FirstSent: time.Now(), Updated: time.Now(), Result: []byte(maxpayReply)}))
		expect("entry stored", stored, true)
	})

	for _, way := range []struct {
		name string
		open func() (*sqljournal.Journal, error)
	}{
		{"`journal.OpenPostgres`", func() (*sqljournal.Journal, error) { return journal.OpenPostgres(ctx, dsn.String()) }},
		{"`sqljournal.Open`", func() (*sqljournal.Journal, error) { return sqljournal.Open(ctx, db) }},
	} {
		var j *sqljournal.Journal
		m.local(way.name, func() { j = must(way.open()) })
		scaleTransfers(m, "100 transfers in turn, through "+way.name, j)
		check(j.Close())
	}
}

func scaleTransfers(m *meter, job string, j maxpay.Journal) {
	const transfers = 100
	s := newServerOf(0)
	defer s.Close()
	cfg := s.Config()
	cfg.Journal = j
	c, source := must(maxpay.New(cfg)), s.CurrentAccounts()[0].ID
	m.call(job, s, func(ctx context.Context) {
		for n := range transfers {
			must(c.Transfers.Create(ctx, maxpay.TransferParams{
				ExternalID: fmt.Sprint("OP-", n), SourceAccountID: source,
				Amount: maxpay.MustParseAmount(paymentAmount(n).String()), Destination: maxpay.Destination{CBUCVU: cbuOf(n)},
			}))
		}
	})
	expect("transfers", len(s.Transfers()), transfers)
}
