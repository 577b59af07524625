package reconcile_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/journaltest"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
	"github.com/maxpaygo/maxpay-go/reconcile"
)

// Every count includes the login and the requests that got a 429.
func TestRequestsOnTheStandardNetwork(t *testing.T) {
	t.Parallel()
	const accounts, invoicesEach, depositsEach, pageSize = 500, 20, 4, 200
	synctest.Test(t, func(t *testing.T) {
		_, fake := maxpaytest.Start(t, maxpaytest.WithoutSocket(), maxpaytest.WithoutRequestLog(), maxpaytest.WithStartTime(start),
			maxpaytest.WithLatency(40*time.Millisecond), maxpaytest.WithRateLimit(100, 100))
		s := &shop{t: t, fake: fake, journal: journaltest.SQLite(t).MustOpen(t)}
		random := rand.New(rand.NewPCG(1, 1))
		var unpaid maxpaytest.Cents
		for i := range accounts {
			client := fake.SeedClient(maxpaytest.Client{BusinessName: "Cliente", TaxID: fmt.Sprint(30700000000 + i)})
			s.account = fake.SeedAccount(maxpaytest.Account{ClientID: client.ID}).ID
			for n := range invoicesEach {
				unpaid = maxpaytest.Cents(1000_00 + random.IntN(200_000_00))
				s.seed(maxpaytest.Receivable{Amount: unpaid, IssueDate: today.AddDays(n - invoicesEach).String()})
				if n < depositsEach {
					s.pay(unpaid, "")
				}
			}
		}
		count := func(name string, work func(r *reconcile.Reconciler)) int {
			time.Sleep(time.Minute)
			before, began := fake.Stats().Requests, time.Now()
			work(s.restart(reconcile.Config{}))
			requests := fake.Stats().Requests - before
			t.Logf("%s: %d requests in %s", name, requests, time.Since(began))
			return requests
		}
		var changes int
		run := func(r *reconcile.Reconciler) {
			result, err := r.Run(t.Context(), reconcile.Options{})
			require.NoError(t, err)
			changes = len(result.Changes)
		}

		first := count("first run", run)
		require.Equal(t, accounts*depositsEach, changes)
		pages := (accounts+pageSize-1)/pageSize + accounts*invoicesEach/pageSize
		assert.LessOrEqual(t, first, (accounts+pages+changes)*110/100)

		assert.LessOrEqual(t, count("nothing new", run), accounts*12/10)
		assert.Zero(t, changes)

		handleDeposit := func(taxID string) func(*reconcile.Reconciler) {
			return func(r *reconcile.Reconciler) {
				m, err := fake.Deposit(s.account, unpaid, maxpaytest.CounterParty{TaxID: taxID})
				require.NoError(t, err)
				require.NoError(t, r.HandleEvent(t.Context(), movementEvent(m)))
			}
		}
		assert.LessOrEqual(t, count("one event", handleDeposit("")), 5+1)
		other := fake.Clients()[0]
		s.seed(maxpaytest.Receivable{Amount: unpaid, ClientID: other.ID})
		assert.LessOrEqual(t, count("one event on a shared account", handleDeposit(other.TaxID)), 5+1)
		for _, r := range fake.Receivables()[accounts*invoicesEach-1:] {
			assert.Equal(t, "PAID", r.Status)
		}
	})
}

// payMany stores n invoices, each with a deposit that names it.
func (s *shop) payMany(n int) {
	for i := range n {
		number := fmt.Sprintf("FA-0002-%08d", i+1)
		s.seed(maxpaytest.Receivable{Amount: 1000_00, LegalNumber: number})
		s.pay(1000_00, number)
	}
}

func TestABusyAccountsStatusesAreSentSideBySide(t *testing.T) {
	t.Parallel()
	for invoices, wantAtOnce := range map[int]int{10: 1, 200: 8} {
		synctest.Test(t, func(t *testing.T) {
			s := newShop(t)
			s.payMany(invoices)
			var mu sync.Mutex
			var inFlight, mostInFlight int
			count := func(change int) {
				mu.Lock()
				defer mu.Unlock()
				inFlight += change
				mostInFlight = max(mostInFlight, inFlight)
			}
			cfg := s.fake.Config()
			cfg.OnCall = func(ctx context.Context, name string) (context.Context, func(error)) {
				if !strings.HasSuffix(name, "/status") {
					return ctx, nil
				}
				count(1)
				time.Sleep(40 * time.Millisecond)
				return ctx, func(error) { count(-1) }
			}
			client, err := maxpay.New(cfg)
			require.NoError(t, err)
			s.Reconciler = s.restart(reconcile.Config{Client: client})

			assert.Len(t, s.run().Changes, invoices)
			assert.Equal(t, strings.Repeat("P", invoices), s.statuses())
			assert.Equal(t, wantAtOnce, mostInFlight)
		})
	}
}

func TestAFailureStopsABusyAccountsStatuses(t *testing.T) {
	t.Parallel()
	const invoices = 200
	synctest.Test(t, func(t *testing.T) {
		s := newShop(t)
		s.payMany(invoices)
		s.fake.Inject(maxpaytest.Fault{Method: "PATCH", Status: 500, Times: -1})

		result, err := s.Run(t.Context(), reconcile.Options{})

		require.Error(t, err)
		outcomes := map[reconcile.Outcome]int{}
		for _, change := range result.Changes {
			outcomes[change.Outcome]++
		}
		assert.Equal(t, map[reconcile.Outcome]int{reconcile.OutcomeFailed: 8, reconcile.OutcomePlanned: invoices - 8}, outcomes)

		s.fake.ClearFaults()
		s.run()
		assert.Equal(t, strings.Repeat("P", invoices), s.statuses())
	})
}

// BenchmarkDeposit plans deposits against 5,000 open items, suggestions included. The
// reading of the account is in every figure: "none" has it alone.
func BenchmarkDeposit(b *testing.B) {
	const deposits = 10
	for _, kind := range []string{"none", "one invoice", "named", "no match"} {
		b.Run(kind, func(b *testing.B) {
			client, fake := maxpaytest.Start(b, maxpaytest.WithoutSocket(), maxpaytest.WithoutRequestLog(), maxpaytest.WithStartTime(start))
			account := fake.SeedAccount(maxpaytest.Account{ClientID: fake.SeedClient(maxpaytest.Client{BusinessName: "Cliente", TaxID: kioskTaxID}).ID}).ID
			random := rand.New(rand.NewPCG(1, 1))
			var certificates []reconcile.Certificate
			for i := range 5000 {
				invoice := fake.SeedReceivable(maxpaytest.Receivable{
					AccountID: account, Amount: maxpaytest.Cents(1000_00 + random.IntN(200_000_00)),
					LegalNumber: fmt.Sprintf("FA-0001-%08d", i+1), IssueDate: today.AddDays(i/50 - 100).String(),
				})
				if i >= deposits || kind == "none" {
					continue
				}
				payment := maxpaytest.Payment{AccountID: account, Amount: invoice.Amount}
				if kind == "named" {
					payment.Text = invoice.LegalNumber
				}
				if kind == "no match" {
					payment.Amount = invoice.Amount*7 + 13
					certificates = append(certificates, certificate(fmt.Sprint(i+1), invoice.Amount/50))
				}
				_, err := fake.Pay(payment)
				require.NoError(b, err)
			}
			r, err := reconcile.New(reconcile.Config{Client: client, Journal: journaltest.SQLite(b).MustOpen(b)})
			require.NoError(b, err)
			for b.Loop() {
				_, err := r.RunAccount(b.Context(), account, reconcile.Options{DryRun: true, Certificates: certificates})
				require.NoError(b, err)
			}
			b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*deposits), "ms/deposit")
		})
	}
}

func TestAStatementReadsALongHistoryOnce(t *testing.T) {
	t.Parallel()
	const invoices, pages = 1000, 5
	s := newShop(t)
	for range invoices {
		s.invoice(1_00)
	}
	statement, err := s.Statement(t.Context(), kioskTaxID)
	require.NoError(t, err)
	assert.Len(t, statement.Lines, invoices)
	assert.Equal(t, pages+1, s.fake.Stats().ByRoute["GET /v1/receivables"])

	kiosk := s.fake.Clients()[0]
	other := s.fake.SeedClient(maxpaytest.Client{BusinessName: "Otro", TaxID: otherTaxID})
	shared := s.fake.SeedAccount(maxpaytest.Account{ClientID: other.ID})
	s.seed(maxpaytest.Receivable{AccountID: shared.ID, ClientID: kiosk.ID, Amount: 1_00})
	statement, err = s.Statement(t.Context(), kioskTaxID)
	require.NoError(t, err)
	assert.Len(t, statement.Lines, invoices+1)
}
