package reconcile_test

import (
	"cmp"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/journaltest"
	"github.com/maxpaygo/maxpay-go/journal"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
	"github.com/maxpaygo/maxpay-go/reconcile"
)

const (
	day        = 24 * time.Hour
	kioskTaxID = "30990001010"
	otherTaxID = "30990002025"
)

var (
	start = time.Date(2026, 6, 3, 15, 0, 0, 0, time.UTC)
	today = maxpay.DateOf(start)
)

// shop is a company on the fake with one customer, who has an account.
type shop struct {
	*reconcile.Reconciler
	t       *testing.T
	fake    *maxpaytest.Server
	journal *journal.Journal
	account int64
	serial  int
}

func newShop(t *testing.T, behaviors ...string) *shop {
	return newShopAt(t, journaltest.SQLite(t), behaviors...)
}

func newShopAt(t *testing.T, at journaltest.Location, behaviors ...string) *shop {
	behavior, err := maxpaytest.ParseBehavior(behaviors...)
	require.NoError(t, err)
	_, fake := maxpaytest.Start(t, maxpaytest.WithoutSocket(), maxpaytest.WithStartTime(start), maxpaytest.WithBehavior(behavior))
	s := &shop{t: t, fake: fake, journal: at.MustOpen(t)}
	kiosk := fake.SeedClient(maxpaytest.Client{BusinessName: "Kiosco Sur", TaxID: kioskTaxID})
	s.account = fake.SeedAccount(maxpaytest.Account{ClientID: kiosk.ID}).ID
	s.Reconciler = s.restart(reconcile.Config{})
	return s
}

// restart returns a reconciler that shares only the books with the others.
func (s *shop) restart(cfg reconcile.Config) *reconcile.Reconciler {
	cfg.Client, cfg.Journal = cmp.Or(cfg.Client, s.fake.Client()), cmp.Or(cfg.Journal, s.journal)
	r, err := reconcile.New(cfg)
	require.NoError(s.t, err)
	return r
}

// seed stores a document. They are numbered from FA-0001-00000101, and issued a day apart from a month ago.
func (s *shop) seed(r maxpaytest.Receivable) int64 {
	s.serial++
	prefix := "FA"
	if r.ParentID != 0 {
		prefix, r.Type = "NCA", cmp.Or(r.Type, "CREDIT_NOTE")
	}
	r.AccountID = cmp.Or(r.AccountID, s.account)
	r.LegalNumber = cmp.Or(r.LegalNumber, fmt.Sprintf("%s-0001-%08d", prefix, 100+s.serial))
	r.IssueDate = cmp.Or(r.IssueDate, today.AddDays(min(s.serial-30, 0)).String())
	return s.fake.SeedReceivable(r).ID
}

func (s *shop) invoice(amount maxpaytest.Cents) int64 {
	return s.seed(maxpaytest.Receivable{Amount: amount})
}

func (s *shop) note(parent int64, amount maxpaytest.Cents) {
	s.seed(maxpaytest.Receivable{Amount: amount, ParentID: parent})
}

func (s *shop) pay(amount maxpaytest.Cents, text string) int64 {
	return s.payAs("", amount, text)
}

func (s *shop) payAs(taxID string, amount maxpaytest.Cents, text string) int64 {
	m, err := s.fake.Pay(maxpaytest.Payment{AccountID: s.account, Amount: amount, Text: text, Payer: maxpaytest.CounterParty{TaxID: taxID}})
	require.NoError(s.t, err)
	return m.ID
}

func (s *shop) reverse(deposit int64) {
	_, err := s.fake.Reverse(deposit)
	require.NoError(s.t, err)
}

func (s *shop) settle() {
	_, err := s.fake.Settle(s.account)
	require.NoError(s.t, err)
}

func (s *shop) setStatus(id int64, status maxpay.ReceivableStatus) {
	_, err := s.fake.Client().Receivables.SetStatus(s.t.Context(), id, status)
	require.NoError(s.t, err)
}

func (s *shop) run(certificates ...reconcile.Certificate) *reconcile.Result {
	s.t.Helper()
	result, err := s.Run(s.t.Context(), reconcile.Options{Certificates: certificates})
	require.NoError(s.t, err)
	return result
}

// statuses has a letter for each document, in the order of their creation: P for PAID, S for SETTLED, D for DISABLED and - for unpaid.
func (s *shop) statuses() string {
	letters := map[string]string{"PAID": "P", "SETTLED": "S", "DISABLED": "D"}
	var all string
	for _, r := range s.fake.Receivables() {
		all += cmp.Or(letters[r.Status], "-")
	}
	return all
}

func (s *shop) entries() []reconcile.Entry {
	entries, err := s.Entries(s.t.Context(), 0, 1000)
	require.NoError(s.t, err)
	return entries
}

// owed is the customer's net balance, on which the statement must agree.
func (s *shop) owed() string {
	s.t.Helper()
	balances, err := s.Balances(s.t.Context())
	require.NoError(s.t, err)
	var net maxpay.Amount
	if i := slices.IndexFunc(balances.Customers, func(b reconcile.Balance) bool { return b.Customer.TaxID == kioskTaxID }); i >= 0 {
		net = balances.Customers[i].Net
	}
	statement, err := s.Statement(s.t.Context(), kioskTaxID)
	require.NoError(s.t, err)
	require.Equal(s.t, net, statement.Balance)
	return net.String()
}

func rulesOf(entries []reconcile.Entry) []reconcile.Rule {
	var rules []reconcile.Rule
	for _, entry := range entries {
		rules = append(rules, entry.Rule)
	}
	return rules
}

func pesos(cents maxpaytest.Cents) maxpay.Amount { return maxpay.MustParseAmount(cents.String()) }

func certificate(number string, cents maxpaytest.Cents) reconcile.Certificate {
	return reconcile.Certificate{TaxID: kioskTaxID, Date: today, Number: number, Amount: pesos(cents)}
}

// loseJournal goes on with empty books.
func (s *shop) loseJournal() {
	s.journal = journaltest.SQLite(s.t).MustOpen(s.t)
	s.Reconciler = s.restart(reconcile.Config{})
}
