package reconcile_test

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
	"github.com/maxpaygo/maxpay-go/reconcile"
)

// audit is an ERP that follows the books by cursor, and checks them against the fake's own ledger.
type audit struct {
	t     *testing.T
	fake  *maxpaytest.Server
	books *reconcile.Reconciler

	mu      sync.Mutex
	entries []reconcile.Entry
	// The centavos that the entries in force use, with no sign.
	ofDeposit, ofDocument map[int64]int64
	// deductions are those in force, by legal number.
	deductions   map[string]reconcile.Deduction
	everDeducted map[string]bool
	everClosed   map[int64]bool
	rounding     map[int64]int64 // by account
	paidInCash   map[int64]bool
}

func newAudit(t *testing.T, fake *maxpaytest.Server, books *reconcile.Reconciler) *audit {
	return &audit{
		t: t, fake: fake, books: books, ofDeposit: map[int64]int64{}, ofDocument: map[int64]int64{},
		deductions: map[string]reconcile.Deduction{}, everDeducted: map[string]bool{}, everClosed: map[int64]bool{},
		rounding: map[int64]int64{}, paidInCash: map[int64]bool{},
	}
}

func (a *audit) readEntries() {
	a.mu.Lock()
	defer a.mu.Unlock()
	entries, err := a.books.Entries(a.t.Context(), int64(len(a.entries)), 10_000)
	if !assert.NoError(a.t, err) || len(entries) == 0 {
		return
	}
	amounts := map[int64]int64{} // the fake's ids of movements and of receivables do not meet
	for _, m := range a.fake.Movements() {
		if m.OperationType == "DEPOSIT" {
			amounts[m.ID] = int64(m.Amount)
		}
	}
	for _, r := range a.fake.Receivables() {
		amounts[r.ID] = int64(r.Amount)
	}
	for _, entry := range entries {
		a.entries = append(a.entries, entry)
		assert.EqualValues(a.t, len(a.entries), entry.Cursor)
		a.post(entry, amounts)
	}
}

func (a *audit) post(entry reconcile.Entry, amounts map[int64]int64) {
	sign := int64(1)
	if entry.Undoes != 0 {
		sign = -1
	}
	use := func(used map[int64]int64, id int64, amount maxpay.Amount) {
		used[id] += sign * amount.Abs().Cents()
		assert.True(a.t, 0 <= used[id] && used[id] <= amounts[id], "%d is used for %d of its %d by %+v", id, used[id], amounts[id], entry)
	}
	sum := -entry.Difference.Cents()
	a.rounding[entry.AccountID] += sign * entry.Difference.Cents()
	assert.LessOrEqual(a.t, entry.Difference.Abs().Cents(), int64(100))
	for _, part := range entry.Deposits {
		use(a.ofDeposit, part.ID, part.Amount)
		sum += part.Amount.Cents()
	}
	for _, part := range entry.Documents {
		use(a.ofDocument, part.ID, part.Amount)
		sum -= part.Amount.Cents()
		if a.ofDocument[part.ID] == amounts[part.ID] {
			a.everClosed[part.ID] = true
		}
		if entry.Rule == reconcile.RuleReversed && part.PaidElsewhere {
			delete(a.paidInCash, part.ID)
		}
	}
	for _, deduction := range entry.Deductions {
		sum += deduction.Amount.Cents()
		_, inForce := a.deductions[deduction.LegalNumber]
		assert.Equal(a.t, sign < 0, inForce, "%s is used once", deduction.LegalNumber)
		a.everDeducted[deduction.LegalNumber] = true
		a.deductions[deduction.LegalNumber] = deduction
		if sign < 0 {
			delete(a.deductions, deduction.LegalNumber)
		}
	}
	assert.Zero(a.t, sum, "the entry balances: %+v", entry)
}

// checkRequest sees that a PAID leaves only after the books have covered its document.
func (a *audit) checkRequest(r *http.Request) {
	var id int64
	if _, err := fmt.Sscanf(r.URL.Path, "/v1/receivables/%d/status", &id); err != nil {
		return
	}
	body, err := io.ReadAll(r.Body)
	assert.NoError(a.t, err)
	r.Body = io.NopCloser(strings.NewReader(string(body)))
	if !strings.Contains(string(body), "PAID") {
		return
	}
	a.readEntries()
	receivables := a.fake.Receivables()
	number := receivables[slices.IndexFunc(receivables, func(r maxpaytest.Receivable) bool { return r.ID == id })].LegalNumber
	a.mu.Lock()
	defer a.mu.Unlock()
	assert.True(a.t, a.everClosed[id] || a.everDeducted[number], "%s is marked paid, and nothing covers it", number)
}

// payByOtherMeans sets an invoice to PAID, if it has no notes and the books have never touched it.
func (a *audit) payByOtherMeans(id int64) bool {
	a.readEntries()
	_, touched := a.ofDocument[id]
	hasNotes := slices.ContainsFunc(a.fake.Receivables(), func(r maxpaytest.Receivable) bool { return r.ParentID == id })
	if id == 0 || touched || hasNotes {
		return false
	}
	if _, err := a.fake.Client().Receivables.SetStatus(a.t.Context(), id, maxpay.ReceivablePaid); err != nil {
		return false // it is settled
	}
	a.paidInCash[id] = true
	return true
}

// checkEverything is for when no run is under way, and the last was undisturbed.
func (a *audit) checkEverything(last *reconcile.Result) {
	a.readEntries()
	a.checkStatuses(last)
	a.checkIdentity()
}

func (a *audit) checkStatuses(last *reconcile.Result) {
	stored := map[string]bool{}
	statuses := map[int64]string{}
	for _, r := range a.fake.Receivables() {
		stored[r.LegalNumber], statuses[r.ID] = true, r.Status
		_, isDeduction := a.deductions[r.LegalNumber]
		covered := isDeduction || a.ofDocument[r.ID] == int64(r.Amount)
		reported := slices.ContainsFunc(last.Problems, func(p reconcile.Problem) bool { return p.Kind == reconcile.ProblemStillPaid && p.DocumentID == r.ID })
		if r.Status == "PAID" {
			assert.True(a.t, covered || a.paidInCash[r.ID] || reported, "%s is PAID, and nothing covers it", r.LegalNumber)
		}
		if covered && r.ParentID == 0 {
			assert.Contains(a.t, []string{"PAID", "SETTLED"}, r.Status, r.LegalNumber)
		}
	}
	for number, deduction := range a.deductions {
		assert.True(a.t, stored[number] || statuses[deduction.ParentID] == "SETTLED", "%s is not on the server", number)
	}
}

// checkIdentity holds each account to
//
//	open documents - unapplied money = debts - notes - deposits + reversals - what was closed by other means
func (a *audit) checkIdentity() {
	want := map[int64]int64{}
	accountOf := map[int64]int64{}
	stored := map[string]bool{}
	for _, r := range a.fake.Receivables() {
		accountOf[r.ID], stored[r.LegalNumber] = r.AccountID, true
		_, inForce := a.deductions[r.LegalNumber]
		switch {
		case r.Status == "DISABLED":
		case r.Type == "ADJUSTMENT" && !inForce:
			assert.Equal(a.t, "SETTLED", r.Status, "only a settlement keeps an adjustment from being withdrawn")
		case r.ParentID != 0:
			want[r.AccountID] -= int64(r.Amount)
		case a.paidInCash[r.ID]:
			want[r.AccountID] += a.ofDocument[r.ID]
		default:
			want[r.AccountID] += int64(r.Amount)
		}
	}
	for number, deduction := range a.deductions {
		if !stored[number] {
			want[accountOf[deduction.ParentID]] -= deduction.Amount.Cents()
		}
	}
	for _, m := range a.fake.Movements() {
		switch {
		case m.AccountID == 0:
		case m.OperationType == "DEPOSIT":
			want[m.AccountID] -= int64(m.Amount)
		case m.OperationType == "ROLLBACK":
			want[m.AccountID] += int64(m.Amount)
			assert.Zero(a.t, a.ofDeposit[m.OriginalMovementID], "a reversed deposit pays nothing")
		}
	}

	balances, err := a.books.Balances(a.t.Context())
	require.NoError(a.t, err)
	got := map[int64]int64{}
	for _, b := range balances.Customers {
		require.Len(a.t, b.AccountIDs, 1)
		got[b.AccountIDs[0]] += b.Debt.Total.Cents() - b.Notes.Cents() - b.Unapplied.Cents()
	}
	for _, account := range a.fake.Accounts() {
		require.Equal(a.t, want[account.ID]+a.rounding[account.ID], got[account.ID], "account %d", account.ID)
	}
}
