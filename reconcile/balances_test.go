package reconcile_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
	"github.com/maxpaygo/maxpay-go/reconcile"
)

func TestBalancesSplitDebtByAge(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	var last int64
	for i, daysLate := range []int{-5, 0, 1, 30, 31, 60, 61, 90, 91} {
		last = s.seed(maxpaytest.Receivable{Amount: 1000_00 << i, DueDate: today.AddDays(-daysLate).String()})
	}
	s.seed(maxpaytest.Receivable{Amount: 7_00, IssueDate: today.AddDays(-100).String()})
	s.note(last, 30_00)
	s.pay(500_00, "0001-00000101")
	s.pay(11_11, "")

	balances, err := s.Balances(t.Context())
	require.NoError(t, err)
	assert.Equal(t, &reconcile.Balances{Date: today, Customers: []reconcile.Balance{{
		Customer: reconcile.Customer{TaxID: kioskTaxID, Name: "Kiosco Sur"}, Currency: "ARS", AccountIDs: []int64{s.account},
		Debt: reconcile.Ages{
			NotDue: pesos(2500_00), Days1To30: pesos(12000_00), Days31To60: pesos(48000_00), Days61To90: pesos(192000_00),
			Over90: pesos(256007_00), Total: pesos(510507_00),
		},
		Notes: pesos(30_00), Unapplied: pesos(11_11), Net: pesos(510465_89),
	}}}, balances)
	assert.Empty(t, s.entries())
}

func TestStatementHasARunningBalance(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.note(s.invoice(5000_00), 100_00)
	s.invoice(1000_00)
	s.invoice(2000_40)
	s.seed(maxpaytest.Receivable{Amount: 77_00, Status: "PAID"})
	s.fake.Advance(time.Hour)
	s.pay(980_00, "VAR")
	s.run(certificate("7", 20_00))
	s.fake.Advance(day)
	s.pay(2000_00, "FAC")
	reversed := s.pay(4900_00, "FAC")
	s.fake.Advance(day)
	s.reverse(reversed)

	statement, err := s.Statement(t.Context(), "30-99000101-0")
	require.NoError(t, err)
	var lines []string
	for _, l := range statement.Lines {
		lines = append(lines, fmt.Sprint(l.Date, " ", l.Kind, " ", l.Amount, " ", l.Balance))
	}
	assert.Equal(t, []string{
		"2026-05-05 invoice 5000.00 5000.00",
		"2026-05-06 note -100.00 4900.00",
		"2026-05-07 invoice 1000.00 5900.00",
		"2026-05-08 invoice 2000.40 7900.40",
		"2026-05-09 invoice 77.00 7977.40",
		"2026-06-03 deposit -980.00 6997.40",
		"2026-06-03 withholding -20.00 6977.40",
		"2026-06-03 paid_elsewhere -77.00 6900.40",
		"2026-06-04 deposit -2000.00 4900.40",
		"2026-06-04 deposit -4900.00 0.40",
		"2026-06-04 rounding -0.40 0.00",
		"2026-06-05 reversal 4900.00 4900.00",
	}, lines)

	_, err = s.Statement(t.Context(), otherTaxID)
	assert.ErrorIs(t, err, maxpay.ErrNotFound)
}

func TestStatementCreditsAStrangersDepositToTheCustomerItPaidFor(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.account = seedCollectorsAccount(t, s.fake)
	other := s.fake.SeedClient(maxpaytest.Client{BusinessName: "Otro", TaxID: otherTaxID})
	invoice := s.seed(maxpaytest.Receivable{Amount: 1000_00, ClientID: s.fake.Clients()[0].ID})
	s.seed(maxpaytest.Receivable{Amount: 700_00, ClientID: other.ID})
	deposit := s.payAs("27222222223", 1000_00, "")
	assert.Equal(t, invoice, s.run().NeedsPerson()[0].Suggestions[0].Documents[0].ID)
	assert.Equal(t, "1000.00", s.owed())
	_, err := s.Decide(t.Context(), reconcile.Choice{AccountID: s.account, DepositID: deposit, DocumentIDs: []int64{invoice}})
	require.NoError(t, err)
	assert.Equal(t, "0.00", s.owed())
}
