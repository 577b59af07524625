package reconcile_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/journaltest"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
	"github.com/maxpaygo/maxpay-go/reconcile"
	"github.com/maxpaygo/maxpay-go/webhook"
)

type transportFunc func(*http.Request) (*http.Response, error)

func (f transportFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// clientThrough returns a client whose requests go to around, which sends them with next.
func clientThrough(t *testing.T, fake *maxpaytest.Server, around func(r *http.Request, next transportFunc) (*http.Response, error)) *maxpay.Client {
	cfg := fake.Config()
	next := cfg.HTTPClient.Transport.RoundTrip
	cfg.HTTPClient = &http.Client{Transport: transportFunc(func(r *http.Request) (*http.Response, error) { return around(r, next) })}
	client, err := maxpay.New(cfg)
	require.NoError(t, err)
	return client
}

// interruptedAt returns a reconciler that calls meanwhile just before its first request with a method and path.
func (s *shop) interruptedAt(method, path string, meanwhile func()) *reconcile.Reconciler {
	var once sync.Once
	client := clientThrough(s.t, s.fake, func(r *http.Request, next transportFunc) (*http.Response, error) {
		if r.Method == method && r.URL.Path == path {
			once.Do(meanwhile)
		}
		return next(r)
	})
	return s.restart(reconcile.Config{Client: client})
}

func statusPath(id int64) string { return fmt.Sprintf("/v1/receivables/%d/status", id) }

func movementEvent(m maxpaytest.Movement) *webhook.Event {
	data, _ := json.Marshal(map[string]maxpaytest.Movement{"movement": m})
	return &webhook.Event{ID: fmt.Sprint("evt_", m.ID), Type: webhook.MovementCreated, Data: data}
}

func TestDecisionIsStoredFirstAndToldByALaterRun(t *testing.T) {
	t.Parallel()
	journaltest.Each(t, func(t *testing.T, at journaltest.Location) {
		s := newShopAt(t, at)
		s.invoice(1000_00)
		s.invoice(1000_00)
		s.pay(1000_00, "")
		s.fake.Inject(maxpaytest.Fault{Method: http.MethodPatch, Times: -1})
		result, err := s.Run(t.Context(), reconcile.Options{})
		require.Error(t, err)
		assert.Equal(t, reconcile.OutcomeFailed, result.Changes[0].Outcome)
		assert.Equal(t, result.Entries, s.entries())
		assert.Equal(t, "--", s.statuses())

		s.fake.ClearFaults()
		assert.Empty(t, s.run().Entries)
		assert.Equal(t, "P-", s.statuses())
	})
}

func TestDryRunChangesNothing(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	id := s.invoice(1000_00)
	s.pay(1000_00, "")
	var stages []reconcile.Progress
	result, err := s.Run(t.Context(), reconcile.Options{DryRun: true, Progress: func(p reconcile.Progress) { stages = append(stages, p) }})
	require.NoError(t, err)
	assert.Equal(t, rules{"exact"}, rulesOf(result.Entries))
	assert.Equal(t, []reconcile.Change{{AccountID: s.account, Action: "mark_paid", DocumentID: id, LegalNumber: "FA-0001-00000101", Outcome: "planned"}}, result.Changes)
	assert.Equal(t, []reconcile.Progress{{Stage: "reading", Done: 1, Total: 1}, {Stage: "applying", Done: 1, Total: 1}}, stages)
	assert.Empty(t, s.entries())
	assert.Equal(t, "-", s.statuses())
}

func TestSinceLeavesOutOldDepositsAndWhatTheyPaid(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.seed(maxpaytest.Receivable{Amount: 1000_00, Status: "PAID"})
	s.pay(1000_00, "")
	s.fake.Advance(30 * day)
	s.invoice(1000_00)
	recent := s.pay(1000_00, "")
	s.Reconciler = s.restart(reconcile.Config{Since: today.AddDays(1)})
	result := s.run()
	require.Len(t, result.Deposits, 1)
	assert.Equal(t, recent, result.Deposits[0].ID)
	assert.Equal(t, "PP", s.statuses())
	assert.Equal(t, "0.00", s.owed())
}

func TestAFailingAccountDoesNotStopTheOthers(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	other := s.fake.SeedAccount(maxpaytest.Account{ClientID: s.fake.SeedClient(maxpaytest.Client{BusinessName: "Otro", TaxID: otherTaxID}).ID})
	s.invoice(1000_00)
	s.pay(1000_00, "")
	s.fake.Inject(maxpaytest.Fault{Path: fmt.Sprintf("/v1/receivable-accounts/%d/movements", other.ID), Times: -1})
	_, err := s.Run(t.Context(), reconcile.Options{})
	assert.ErrorContains(t, err, fmt.Sprint("account ", other.ID))
	assert.True(t, maxpay.TryLater(err))
	assert.Equal(t, "P", s.statuses())
}

func TestBooksAreKeptApartByCompany(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.invoice(1000_00)
	s.pay(1000_00, "")
	s.run()
	cfg := s.fake.Config()
	cfg.Company = "another"
	client, err := maxpay.New(cfg)
	require.NoError(t, err)
	entries, err := s.restart(reconcile.Config{Client: client}).Entries(t.Context(), 0, 10)
	require.NoError(t, err)
	assert.Empty(t, entries)
}

func TestReversalOpensTheInvoiceAgain(t *testing.T) {
	t.Parallel()
	journaltest.Each(t, func(t *testing.T, at journaltest.Location) {
		s := newShopAt(t, at)
		invoice := s.invoice(1000_00)
		s.note(invoice, 100_00)
		deposit := s.pay(900_00, "")
		s.run()
		s.reverse(deposit)
		assert.Equal(t, reconcile.StateReversed, s.run().Deposits[0].State)
		assert.Equal(t, "--", s.statuses())
		assert.Equal(t, "900.00", s.owed())

		entries := s.entries()
		require.Equal(t, rules{"exact", "reversed"}, rulesOf(entries))
		assert.Equal(t, entries[0].Number, entries[1].Undoes)
		assert.Equal(t, entries[0].Documents, entries[1].Documents)
		later, err := s.Entries(t.Context(), entries[0].Cursor, 10)
		require.NoError(t, err)
		assert.Equal(t, entries[1:], later)

		s.setStatus(invoice, maxpay.ReceivablePaid)
		assert.Empty(t, s.run().Changes, "a PAID after ours was taken back is someone else's")
	})
}

func TestAPaidThatCannotBeTakenBackIsStillOwed(t *testing.T) {
	t.Parallel()
	s := newShop(t, "strict-statuses")
	s.note(s.invoice(1000_00), 100_00)
	deposit := s.pay(900_00, "")
	s.run()
	assert.Empty(t, s.run().Changes, "a note's refused status is not asked for again")
	s.reverse(deposit)
	assert.Equal(t, reconcile.OutcomeRefused, s.run().Changes[0].Outcome)

	again := s.run()
	assert.Empty(t, again.Changes)
	require.Len(t, again.Problems, 1)
	assert.Equal(t, reconcile.ProblemStillPaid, again.Problems[0].Kind)
	assert.Equal(t, "900.00", s.owed())

	s.pay(900_00, "")
	assert.Empty(t, s.run().Problems)
	assert.Equal(t, "0.00", s.owed())
}

func TestARunThatIsOvertakenPlansAgain(t *testing.T) {
	t.Parallel()
	journaltest.Each(t, func(t *testing.T, at journaltest.Location) {
		s := newShopAt(t, at)
		s.invoice(1000_00)
		second := s.invoice(1000_00)
		deposit := s.pay(1000_00, "")
		slow := s.interruptedAt(http.MethodGet, "/v1/receivables", func() {
			_, err := s.Decide(t.Context(), reconcile.Choice{AccountID: s.account, DepositID: deposit, DocumentIDs: []int64{second}})
			assert.NoError(t, err)
		})
		result, err := slow.Run(t.Context(), reconcile.Options{})
		require.NoError(t, err)
		assert.Empty(t, result.Entries)
		assert.Equal(t, rules{"person"}, rulesOf(s.entries()))
		assert.Equal(t, "-P", s.statuses())
	})
}

func TestAPaidThatArrivesAfterItsReversalIsTakenBack(t *testing.T) {
	t.Parallel()
	for _, killed := range []bool{false, true} {
		t.Run(fmt.Sprint("killed=", killed), func(t *testing.T) {
			s := newShop(t)
			invoice := s.invoice(1000_00)
			deposit := s.pay(1000_00, "")
			ctx, kill := context.WithCancel(t.Context())
			defer kill()
			var once sync.Once
			client := clientThrough(t, s.fake, func(r *http.Request, next transportFunc) (*http.Response, error) {
				if r.URL.Path != statusPath(invoice) {
					return next(r)
				}
				once.Do(func() {
					s.run()
					s.reverse(deposit)
					s.run()
					s.run()
				})
				if killed {
					defer kill()
				}
				return next(r)
			})
			_, err := s.restart(reconcile.Config{Client: client}).RunAccount(ctx, s.account, reconcile.Options{})
			if killed {
				require.Equal(t, "P", s.statuses())
				s.run()
			} else {
				require.NoError(t, err)
			}
			assert.Equal(t, "-", s.statuses())
			assert.Equal(t, "1000.00", s.owed())
		})
	}
}

func TestADecisionReversedBeforeItIsToldIsNotSent(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.invoice(1000_00)
	deposit := s.pay(1000_00, "")
	// The clock is the only thing that a run asks between storing and telling.
	cfg := s.fake.Config()
	cfg.Now = func() time.Time {
		if len(s.entries()) == 1 {
			s.reverse(deposit)
			s.run()
		}
		return s.fake.Now()
	}
	client, err := maxpay.New(cfg)
	require.NoError(t, err)
	_, err = s.restart(reconcile.Config{Client: client}).RunAccount(t.Context(), s.account, reconcile.Options{})
	require.NoError(t, err)
	assert.Equal(t, rules{"exact", "reversed"}, rulesOf(s.entries()))
	assert.Zero(t, s.fake.Stats().ByRoute["PATCH /v1/receivables/{id}/status"])
}

func TestDocumentDisabledAfterItWasPaidIsReported(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	invoice := s.invoice(1000_00)
	deposit := s.pay(1000_00, "")
	s.run()
	require.NoError(t, s.fake.Client().Receivables.Disable(t.Context(), invoice))
	problems := s.run().Problems
	require.Len(t, problems, 1)
	assert.Equal(t, reconcile.ProblemDocumentChanged, problems[0].Kind)
	assert.Equal(t, deposit, problems[0].DepositID)
	assert.Equal(t, "-1000.00", s.owed())
}

func TestEventsCountOnceInAnyOrder(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		order    []int // of the deposit and its reversal
		rules    rules
		statuses string
	}{
		"deposit twice":          {[]int{0, 0}, rules{"exact"}, "P-"},
		"deposit, then reversal": {[]int{0, 1, 0, 1}, rules{"exact", "reversed"}, "--"},
		"reversal first":         {[]int{1, 0}, nil, "--"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			s.invoice(1000_00)
			s.invoice(1000_00)
			// Neither is in the fake's list, as if the list were behind the events.
			movements := []maxpaytest.Movement{
				{ID: 71, AccountID: s.account, Amount: 1000_00, MovementType: "CREDIT", OperationType: "DEPOSIT", MovementDate: start},
				{ID: 72, AccountID: s.account, Amount: 1000_00, MovementType: "DEBIT", OperationType: "ROLLBACK", MovementDate: start, OriginalMovementID: 71},
			}
			for _, i := range c.order {
				require.NoError(t, s.HandleEvent(t.Context(), movementEvent(movements[i])))
			}
			assert.Equal(t, c.rules, rulesOf(s.entries()))
			assert.Equal(t, c.statuses, s.statuses())
		})
	}
}

func TestEventOfANewInvoiceTriesItsAccountAgain(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.pay(1000_00, "")
	s.run()
	s.invoice(1000_00)
	data, err := json.Marshal(map[string]maxpaytest.Receivable{"receivable": s.fake.Receivables()[0]})
	require.NoError(t, err)
	require.NoError(t, s.HandleEvent(t.Context(), &webhook.Event{Type: webhook.ReceivableCreated, Data: data}))
	assert.Equal(t, "P", s.statuses())
	assert.NoError(t, s.HandleEvent(t.Context(), &webhook.Event{Type: "something.new"}))
}

func TestCollectorsAccountDoesNotLendOneClientsMoneyToAnother(t *testing.T) {
	t.Parallel()
	for payer, want := range map[string]string{kioskTaxID: "P", "20111111112": "P", otherTaxID: "-"} {
		t.Run(payer, func(t *testing.T) {
			s := newShop(t)
			s.fake.SeedClient(maxpaytest.Client{BusinessName: "Otro", TaxID: otherTaxID})
			s.account = seedCollectorsAccount(t, s.fake)
			s.seed(maxpaytest.Receivable{Amount: 1000_00, ClientID: s.fake.Clients()[0].ID})
			s.payAs(payer, 1000_00, "")
			require.NoError(t, s.HandleEvent(t.Context(), movementEvent(s.fake.Movements()[0])))
			assert.Equal(t, want, s.statuses())
			assert.Empty(t, s.run().Entries)
			for _, entry := range s.entries() {
				assert.Equal(t, kioskTaxID, entry.Customer.TaxID)
			}
		})
	}
}

func seedCollectorsAccount(t *testing.T, fake *maxpaytest.Server) int64 {
	associate, _, err := fake.Client().Associates.Ensure(t.Context(), maxpay.AssociateParams{Type: "DRIVER", Name: "Reparto", LastName: "Norte", DocumentNumber: "11111111", Email: "reparto@example.com", Phone: "+5491100000000", TaxID: "20111111112"})
	require.NoError(t, err)
	return fake.SeedAccount(maxpaytest.Account{AssociateID: associate.ID}).ID
}

func TestSinceIsRememberedByTheBooks(t *testing.T) {
	t.Parallel()
	journaltest.Each(t, func(t *testing.T, at journaltest.Location) {
		s := newShopAt(t, at)
		s.pay(1000_00, "")
		s.fake.Advance(30 * day)
		runSince := func(since maxpay.Date, dryRun bool) {
			_, err := s.restart(reconcile.Config{Since: since}).Run(t.Context(), reconcile.Options{DryRun: dryRun, ChangeSince: !dryRun})
			require.NoError(t, err)
		}
		runSince(today.AddDays(1), false)
		runSince(today, true)
		s.invoice(1000_00)

		assert.Equal(t, today.AddDays(1), s.run().Since)
		require.NoError(t, s.HandleEvent(t.Context(), movementEvent(s.fake.Movements()[0])))
		assert.Equal(t, "-", s.statuses())
		assert.Equal(t, "1000.00", s.owed())

		runSince(today, false)
		assert.Equal(t, today, s.run().Since)
		assert.Equal(t, "P", s.statuses())
	})
}

func TestInvoicePaidByALeftOutDepositDoesNotTakeANewOne(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	old := s.invoice(1000_00)
	s.pay(1000_00, "")
	s.fake.Advance(30 * day)
	s.setStatus(old, maxpay.ReceivablePaid) // on the day that the company starts to reconcile
	s.invoice(1000_00)
	s.pay(1000_00, "")
	s.Reconciler = s.restart(reconcile.Config{Since: today.AddDays(1)})
	s.run()
	assert.Equal(t, "PP", s.statuses())
	assert.Equal(t, "0.00", s.owed())
}

func TestInvoicePaidBeforeSinceStaysOutAfterASettlement(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.seed(maxpaytest.Receivable{Amount: 1000_00, Status: "PAID"})
	s.fake.Advance(30 * day)
	s.Reconciler = s.restart(reconcile.Config{Since: today.AddDays(1)})
	s.pay(5_00, "")
	s.run()
	s.settle()
	s.invoice(1000_00)
	s.pay(1000_00, "")
	s.run()
	assert.Equal(t, "SP", s.statuses())
	assert.Equal(t, "-5.00", s.owed())
}

func TestAccountWithOnlyAnotherClientsInvoicesIsShared(t *testing.T) {
	t.Parallel()
	const thirdTaxID = "30990003030"
	for payer, want := range map[string]string{otherTaxID: "P", "20111111112": "P", kioskTaxID: "-", thirdTaxID: "-"} {
		t.Run(payer, func(t *testing.T) {
			s := newShop(t)
			s.fake.SeedClient(maxpaytest.Client{BusinessName: "Tercero", TaxID: thirdTaxID})
			debtor := s.fake.SeedClient(maxpaytest.Client{BusinessName: "Otro", TaxID: otherTaxID})
			s.seed(maxpaytest.Receivable{Amount: 1000_00, ClientID: debtor.ID})
			s.payAs(payer, 1000_00, "")
			require.NoError(t, s.HandleEvent(t.Context(), movementEvent(s.fake.Movements()[0])))
			assert.Empty(t, s.run().Entries)
			assert.Equal(t, want, s.statuses())
		})
	}
}

func TestEventDoesNotApplyAnEarlierDepositOfAnotherClient(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.fake.SeedClient(maxpaytest.Client{BusinessName: "Otro", TaxID: otherTaxID})
	s.account = seedCollectorsAccount(t, s.fake)
	s.seed(maxpaytest.Receivable{Amount: 1000_00, ClientID: s.fake.Clients()[0].ID})
	s.payAs(otherTaxID, 1000_00, "")
	s.payAs(kioskTaxID, 5_00, "")
	require.NoError(t, s.HandleEvent(t.Context(), movementEvent(s.fake.Movements()[1])))
	assert.Equal(t, "-", s.statuses())
}

func TestDepositOfALostJournalDoesNotPayAgain(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		invoices []maxpaytest.Cents
		text     string
		chosen   []string
		statuses string
	}{
		"a sum beside one invoice":     {[]maxpaytest.Cents{750_00, 300_00, 9000_00, 8000_00, 450_00, 7000_00}, "", []string{"102", "105"}, "-P--P-"},
		"a text that was overruled":    {[]maxpaytest.Cents{750_00, 750_00}, "FA-0001-00000101", []string{"102"}, "-P"},
		"rounding beside an exact fit": {[]maxpaytest.Cents{750_00, 750_40}, "", []string{"102"}, "-P"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			for _, amount := range c.invoices {
				s.invoice(amount)
			}
			_, err := s.Decide(t.Context(), reconcile.Choice{AccountID: s.account, DepositID: s.pay(750_00, c.text), Documents: c.chosen})
			require.NoError(t, err)
			s.loseJournal()
			s.fake.Advance(4 * day)
			s.run()
			assert.Equal(t, c.statuses, s.statuses())
		})
	}
}

func TestReversalOpensWhatALostJournalPaid(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.invoice(1000_00)
	deposit := s.pay(1000_00, "")
	s.run()
	s.loseJournal()
	s.fake.Advance(day)
	s.reverse(deposit)
	s.run()
	assert.Equal(t, "-", s.statuses())
	assert.Equal(t, "1000.00", s.owed())
	assert.Empty(t, s.run().Entries)
}

func TestInvoicePaidByHandAfterAReversalStaysPaid(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	invoice := s.invoice(1000_00)
	s.reverse(s.pay(1000_00, ""))
	s.fake.Advance(day)
	s.setStatus(invoice, maxpay.ReceivablePaid)
	assert.Empty(t, s.run().Entries)
	assert.Equal(t, "P", s.statuses())
}
