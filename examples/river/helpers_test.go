package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

// patience is far longer than any wait should take, so that only a fault ends it.
const patience = 90 * time.Second

// database is an empty schema that lasts as long as a test.
type database struct {
	*pgxpool.Pool
	url string
}

func newDatabase(t testing.TB) database {
	server := os.Getenv("MAXPAY_TEST_POSTGRES")
	if server == "" {
		require.Empty(t, os.Getenv("MAXPAY_TEST_REQUIRE_SERVERS"), "MAXPAY_TEST_POSTGRES is not set")
		t.Skip("set MAXPAY_TEST_POSTGRES to the URL of a PostgreSQL server")
	}
	name := "erp_" + strings.ToLower(rand.Text())
	address, err := url.Parse(server)
	require.NoError(t, err)
	query := address.Query()
	query.Set("search_path", name)
	address.RawQuery = query.Encode()

	pool, err := pgxpool.New(t.Context(), address.String())
	require.NoError(t, err)
	t.Cleanup(pool.Close)
	db := database{pool, address.String()}
	db.exec(t, "CREATE SCHEMA "+name)
	t.Cleanup(func() { db.exec(t, "DROP SCHEMA "+name+" CASCADE") })
	return db
}

func (db database) exec(t testing.TB, statement string, args ...any) (rows int) {
	t.Helper()
	tag, err := db.Exec(context.Background(), statement, args...) // t's has ended by the time of a cleanup
	require.NoError(t, err)
	return int(tag.RowsAffected())
}

// texts runs a query that selects one column of text.
func (db database) texts(t testing.TB, query string, args ...any) []string {
	t.Helper()
	rows, err := db.Query(t.Context(), query, args...)
	require.NoError(t, err)
	texts, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(t, err)
	return texts
}

// openJobs returns the tenants' jobs that are running, or that will run within the time given.
func (db database) openJobs(t testing.TB, within time.Duration) []string {
	return db.texts(t, `SELECT concat_ws(' ', kind, args, state, errors) FROM river_job
		WHERE queue <> 'default' AND finalized_at IS NULL AND scheduled_at < now() + $1`, within)
}

// waitUntilNone waits until list returns nothing.
func waitUntilNone(t testing.TB, list func() []string) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for left := list(); len(left) > 0; left = list() {
		require.True(t, time.Now().Before(deadline), "still waiting for %q", left)
		time.Sleep(100 * time.Millisecond)
	}
}

// openERP returns a service on new tables.
func openERP(t testing.TB, db database, tenants ...maxpay.Config) *erp {
	require.NoError(t, migrate(t.Context(), db.Pool))
	e, err := newERP(t.Context(), db.Pool, tenants)
	require.NoError(t, err)
	return e
}

// startWorking works e's jobs in this process until the test ends.
func startWorking(t testing.TB, e *erp) {
	require.NoError(t, e.jobs.Start(t.Context()))
	t.Cleanup(func() { <-e.jobs.Stopped() })
}

// tenant is a company's own Max Pay, with one customer.
type tenant struct {
	name      string
	fake      *maxpaytest.Server
	accountID int64
}

func newTenant(t testing.TB, name string, opts ...maxpaytest.Option) tenant {
	fake := maxpaytest.New(opts...)
	t.Cleanup(fake.Close)
	customer := fake.SeedClient(maxpaytest.Client{BusinessName: "Kiosco Sur", TaxID: "20123456786"})
	return tenant{name, fake, fake.SeedAccount(maxpaytest.Account{ClientID: customer.ID}).ID}
}

func (tn tenant) config() maxpay.Config {
	cfg := tn.fake.Config()
	cfg.Company = tn.name
	return cfg
}

// invoice returns the tenant's nth. Every tenant has the same legal numbers.
func (tn tenant) invoice(n int) invoice {
	in := invoice{
		Tenant: tn.name, AccountID: tn.accountID, LegalNumber: fmt.Sprintf("FA-0001-%08d", n),
		Amount: maxpay.MustParseAmount(fmt.Sprintf("%d.07", 1000+n)), IssueDate: maxpay.DateOf(time.Now()),
	}
	if n%2 == 0 {
		in.DueDate = maxpay.DateOf(time.Now().AddDate(0, 1, 0))
	}
	return in
}

// payment returns the same every time, so that only a row's id tells two apart.
func (tn tenant) payment() payment {
	return payment{Tenant: tn.name, SourceAccountID: maxpaytest.MainAccountID, SupplierAlias: "proveedor." + tn.name, Amount: maxpay.MustParseAmount("8.40")}
}

// addPair adds the tenant's nth invoice and a payment in one transaction, which is rolled back if end is an error.
func addPair(ctx context.Context, e *erp, tn tenant, n int, end error) error {
	return pgx.BeginFunc(ctx, e.pool, func(tx pgx.Tx) error {
		if err := e.addInvoice(ctx, tx, tn.invoice(n)); err != nil {
			return err
		}
		if err := e.addPayment(ctx, tx, tn.payment()); err != nil {
			return err
		}
		return end
	})
}

// requireExactLedger checks that the tenant's rows and its records at Max Pay match one to one.
func requireExactLedger(t testing.TB, db database, tn tenant, pairs int) {
	var receivables, transfers []string
	for _, r := range tn.fake.Receivables() {
		receivables = append(receivables, fmt.Sprintln("stored", r.ID, r.ExternalID, r.LegalNumber, r.Amount, r.IssueDate, r.DueDate))
	}
	for _, tr := range tn.fake.Transfers() {
		transfers = append(transfers, fmt.Sprintln("stored", tr.ID, tr.ExternalID, tr.Destination.Alias, tr.Amount))
	}
	require.Len(t, receivables, pairs, tn.name)
	require.Len(t, transfers, pairs, tn.name)
	require.ElementsMatch(t, receivables, db.texts(t, `
		SELECT format(E'%s %s invoice-%s %s %s %s %s\n', state, maxpay_id, id, legal_number, amount, issue_date, due_date)
		FROM invoices WHERE tenant = $1`, tn.name))
	require.ElementsMatch(t, transfers, db.texts(t, `
		SELECT format(E'%s %s payment-%s %s %s\n', state, maxpay_id, id, supplier_alias, amount)
		FROM payments WHERE tenant = $1`, tn.name))
}
