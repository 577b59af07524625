package reconcile_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
	"github.com/maxpaygo/maxpay-go/reconcile"
)

type rules = []reconcile.Rule

func TestRunAppliesOnlyWhatTheEvidenceShows(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		happen   func(s *shop)
		rules    rules
		statuses string
		owed     string
		reason   reconcile.Reason // of the last deposit
	}{
		"one invoice": {func(s *shop) {
			s.invoice(1000_00)
			s.invoice(2500_00)
			s.pay(2500_00, "")
		}, rules{"exact"}, "-P", "1000.00", ""},
		"equal fees, oldest first": {func(s *shop) {
			s.invoice(1000_00)
			s.invoice(1000_00)
			s.pay(1000_00, "")
		}, rules{"exact"}, "P-", "1000.00", ""},
		"invoices less another's note": {func(s *shop) {
			s.invoice(1234_56)
			s.invoice(2500_10)
			s.note(s.invoice(9000_00), 200_33)
			s.pay(3534_33, "")
		}, rules{"exact"}, "PP-P", "9000.00", ""},
		"an invoice that its note cancels is not paid": {func(s *shop) {
			s.note(s.invoice(1000_00), 1000_00)
			s.invoice(1000_00)
			s.pay(1000_00, "")
		}, rules{"exact"}, "--P", "0.00", ""},
		"a note's excess over its invoice goes with another": {func(s *shop) {
			s.note(s.invoice(1000_00), 1200_00)
			s.invoice(3000_00)
			s.pay(2800_00, "")
		}, rules{"exact"}, "--P", "0.00", ""},
		"disabled does not count, and expired does": {func(s *shop) {
			s.seed(maxpaytest.Receivable{Amount: 1000_00, Status: "DISABLED"})
			s.seed(maxpaytest.Receivable{Amount: 1000_00, Status: "EXPIRED"})
			s.pay(1000_00, "")
		}, rules{"exact"}, "DP", "0.00", ""},
		"settled is still owed": {func(s *shop) {
			s.invoice(1000_00)
			s.invoice(700_00)
			s.settle()
			s.invoice(1000_00)
			s.pay(1000_00, "")
		}, rules{"exact"}, "SS-", "1700.00", ""},
		"paid elsewhere explains the deposit, even if it is the newer": {func(s *shop) {
			s.invoice(1000_00)
			s.seed(maxpaytest.Receivable{Amount: 1000_00, Status: "PAID"})
			s.pay(1000_00, "")
		}, rules{"exact"}, "-P", "1000.00", ""},
		"paid elsewhere is not owed after a settlement": {func(s *shop) {
			s.seed(maxpaytest.Receivable{Amount: 1000_00, Status: "PAID"})
			s.run()
			s.settle()
		}, nil, "S", "0.00", ""},
		"paid elsewhere and taken back is owed": {func(s *shop) {
			id := s.seed(maxpaytest.Receivable{Amount: 1000_00, Status: "PAID"})
			s.run()
			s.setStatus(id, maxpay.ReceivablePending)
			s.run()
			s.settle()
		}, nil, "S", "1000.00", ""},
		"taxes are not payments": {func(s *shop) {
			s.invoice(1000_00)
			_, err := s.fake.Tax(s.account, "TAX_CREDIT", 1000_00)
			require.NoError(s.t, err)
		}, nil, "-", "1000.00", ""},
		"a later text outranks an earlier amount": {func(s *shop) {
			s.invoice(1000_00)
			s.invoice(1000_00)
			s.pay(1000_00, "")
			s.pay(1000_00, "0001-00000101")
		}, rules{"named", "exact"}, "PP", "0.00", ""},
		"part payment": {func(s *shop) {
			s.invoice(1000_00)
			s.invoice(400_00)
			s.pay(400_00, "FAC 0001-00000101")
		}, rules{"part_payment"}, "--", "1000.00", ""},
		"part payment, then the rest": {func(s *shop) {
			s.invoice(1000_00)
			s.pay(400_00, "FAC 0001-00000101")
			s.pay(600_00, "")
		}, rules{"part_payment", "exact"}, "P", "0.00", ""},
		"part payment, then a note for the rest": {func(s *shop) {
			id := s.invoice(1000_00)
			s.pay(900_00, "FAC 0001-00000101")
			s.run()
			s.note(id, 100_00)
		}, rules{"part_payment", "own_notes"}, "PP", "0.00", ""},
		"named, less a note": {func(s *shop) {
			s.note(s.invoice(5000_00), 100_00)
			s.invoice(1000_00)
			s.pay(900_00, "0001-00000103")
		}, rules{"named"}, "-PP", "5000.00", ""},
		"the text names one of two": {func(s *shop) {
			s.invoice(1000_00)
			s.invoice(1000_00)
			s.invoice(2345_67)
			s.pay(3345_67, "0001-00000102")
		}, rules{"named", "exact"}, "-PP", "1000.00", ""},
		"paid twice": {func(s *shop) {
			s.invoice(1000_00)
			s.invoice(1000_00)
			s.pay(1000_00, "0001-00000101")
			s.pay(1000_00, "0001-00000101")
		}, rules{"named"}, "P-", "0.00", reconcile.ReasonNamesClosed},
		"names an invoice that is not uploaded": {func(s *shop) {
			s.invoice(1000_00)
			s.pay(1000_00, "0001-00000102")
		}, nil, "-", "0.00", reconcile.ReasonNamesMissing},
		"its invoice comes later": {func(s *shop) {
			s.invoice(1000_00)
			s.pay(1000_00, "0001-00000102")
			s.run()
			s.invoice(1000_00)
		}, rules{"named"}, "-P", "1000.00", ""},
		"names two and covers neither": {func(s *shop) {
			s.invoice(1000_00)
			s.invoice(2000_00)
			s.pay(500_00, "0001-00000101 0001-00000102")
		}, nil, "--", "2500.00", reconcile.ReasonNamesTooMuch},
		"paid ahead": {func(s *shop) {
			s.pay(1000_00, "")
			s.fake.Advance(day)
			s.seed(maxpaytest.Receivable{Amount: 1000_00, IssueDate: today.AddDays(1).String()})
		}, rules{"exact"}, "P", "0.00", ""},
		"instalments": {func(s *shop) {
			s.invoice(1000_00)
			s.invoice(7777_77)
			s.pay(300_00, "")
			s.pay(300_00, "")
			s.pay(400_00, "")
		}, rules{"instalments"}, "P-", "7777.77", ""},
		"a peso short": {func(s *shop) {
			s.invoice(1001_00)
			s.invoice(5000_00)
			s.pay(1000_00, "")
		}, rules{"rounding"}, "P-", "5000.00", ""},
		"the balance, rounded up": {func(s *shop) {
			s.invoice(1000_20)
			s.invoice(5000_30)
			s.pay(6001_00, "")
		}, rules{"rounding"}, "PP", "0.00", ""},
		"over a peso short": {func(s *shop) {
			s.invoice(1001_01)
			s.pay(1000_00, "")
		}, nil, "-", "1.01", reconcile.ReasonNoMatch},
		"within a peso of two invoices": {func(s *shop) {
			s.invoice(1000_40)
			s.invoice(999_70)
			s.pay(1000_00, "")
		}, nil, "--", "1000.10", reconcile.ReasonNoMatch},
		"within a peso of one invoice among many that are close": {func(s *shop) {
			for i := range maxpaytest.Cents(25) {
				s.invoice(1000_40 + i*3_00)
			}
			s.pay(1000_00, "")
		}, nil, strings.Repeat("-", 25), "24910.00", reconcile.ReasonNoMatch},
		"covers the balance, for two days": {func(s *shop) {
			s.invoice(1000_00)
			s.pay(1500_00, "")
			s.fake.Advance(2 * day)
		}, nil, "-", "-500.00", reconcile.ReasonNoMatch},
		"covers the balance, for three days": {func(s *shop) {
			s.invoice(1000_00)
			s.pay(1500_00, "")
			s.fake.Advance(3 * day)
		}, rules{"whole_balance"}, "P", "-500.00", ""},
		"covers the balance only if what was paid elsewhere is ignored": {func(s *shop) {
			s.seed(maxpaytest.Receivable{Amount: 1600_00, Status: "PAID"})
			s.invoice(1000_00)
			s.pay(1500_00, "")
			s.fake.Advance(3 * day)
		}, nil, "P-", "-500.00", reconcile.ReasonNoMatch},
		"shared account": {func(s *shop) {
			s.invoice(1000_00)
			other := s.fake.SeedClient(maxpaytest.Client{BusinessName: "Otro", TaxID: otherTaxID})
			s.seed(maxpaytest.Receivable{Amount: 1000_00, ClientID: other.ID})
			s.payAs(otherTaxID, 1000_00, "")
		}, rules{"exact"}, "-P", "1000.00", ""},
		"shared account, unknown payer": {func(s *shop) {
			s.invoice(1000_00)
			other := s.fake.SeedClient(maxpaytest.Client{BusinessName: "Otro", TaxID: otherTaxID})
			s.seed(maxpaytest.Receivable{Amount: 700_00, ClientID: other.ID})
			s.payAs("20111111112", 1000_00, "0001-00000101")
			s.fake.Advance(5 * day)
		}, nil, "--", "1000.00", reconcile.ReasonUnknownPayer},
		"anyone may pay on a customer's own account": {func(s *shop) {
			s.invoice(1000_00)
			s.payAs("20111111112", 1000_00, "")
		}, rules{"exact"}, "P", "0.00", ""},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			c.happen(s)
			result := s.run()
			assert.Equal(t, c.rules, rulesOf(s.entries()))
			assert.Equal(t, c.statuses, s.statuses())
			assert.Equal(t, c.owed, s.owed())
			if len(result.Deposits) > 0 {
				assert.Equal(t, c.reason, result.Deposits[len(result.Deposits)-1].Reason)
			}
			again := s.run()
			assert.Empty(t, again.Entries)
			assert.Empty(t, again.Changes)
		})
	}
}

func TestTextNamesADocumentInAnySpelling(t *testing.T) {
	t.Parallel()
	const (
		named    = "-P"
		byAmount = "P-"
	)
	for text, want := range map[string]string{
		"FA-0004-00012346": named, "pago fac 0004-00012346.": named, "Factura A 4-12346": named, "A000400012346": named,
		"000400012346": named, "004-00012346": named, "0004A00012346": named, "FAC0004-00012346": named, "VAR 00004-00012346": named,
		"VAR0004-00012346": named, "0004 00012346": named, "inv-77": named, "12346": named, "FAC 12346": named, "fc12346": named,
		"": byAmount, "VAR": byAmount, "cuota 1-3": byAmount, "OP 0004-00012346": byAmount, "OP12346": byAmount, "03/06/2026": byAmount,
		"CUIT 30-99000101-0": byAmount, "\x00\xff 1": byAmount,
	} {
		t.Run(text, func(t *testing.T) {
			s := newShop(t)
			s.seed(maxpaytest.Receivable{Amount: 1000_00, LegalNumber: "FA-0004-00012345"})
			s.seed(maxpaytest.Receivable{Amount: 1000_00, LegalNumber: "FA-0004-00012346", ExternalID: "INV-77"})
			s.pay(1000_00, text)
			s.run()
			assert.Equal(t, want, s.statuses())
		})
	}
}

func TestBareDigitsNeedTheAmountToAgree(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.invoice(1000_00)
	s.invoice(400_00)
	s.pay(400_00, "101")
	assert.Equal(t, rules{"exact"}, rulesOf(s.run().Entries))
	assert.Equal(t, "-P", s.statuses())
}

func TestResultDescribesEachDeposit(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	first, second := s.invoice(1000_00), s.invoice(5000_00)
	s.pay(1000_00, "VAR")
	s.pay(4900_00, "")
	result := s.run()

	require.Len(t, result.Deposits, 2)
	applied := result.Deposits[0]
	assert.Equal(t, reconcile.StateApplied, applied.State)
	assert.True(t, applied.Changed)
	assert.Equal(t, []reconcile.DocumentPart{{
		ID: first, Type: maxpay.Invoice, LegalNumber: "FA-0001-00000101", IssueDate: today.AddDays(-29), Amount: pesos(1000_00), Closes: true,
	}}, applied.Entries[0].Documents)
	assert.Equal(t, "los comprobantes suman el importe del depósito", applied.Entries[0].Rule.Words().Spanish)

	require.Len(t, result.NeedsPerson(), 1)
	waiting := result.NeedsPerson()[0]
	assert.Equal(t, reconcile.Customer{TaxID: kioskTaxID, Name: "Kiosco Sur"}, waiting.Customer)
	require.NotEmpty(t, waiting.Suggestions)
	assert.Equal(t, second, waiting.Suggestions[0].Documents[0].ID)
	assert.Equal(t, "-100.00", waiting.Suggestions[0].Difference.String())
	assert.NotEqual(t, waiting.Suggestions[0].Why.English, waiting.Suggestions[0].Why.Spanish)

	assert.False(t, s.run().Deposits[0].Changed)
}

func TestNoteThatWasSpentElsewhereIsNotTakenAgain(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		text           string
		hasOpenNote    bool
		statuses, owed string
	}{
		"by amount":           {"", false, "PP-", "100.00"},
		"the invoice's name":  {"FA-0001-00000103", false, "PP-", "100.00"},
		"both names":          {"FA-0001-00000103 NCA-0001-00000102", false, "PP-", "100.00"},
		"beside an open note": {"", true, "PPPP", "0.00"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			paidInCash := s.seed(maxpaytest.Receivable{Amount: 5000_00, Status: "PAID"})
			s.seed(maxpaytest.Receivable{Amount: 100_00, ParentID: paidInCash, Status: "PAID"})
			s.fake.Advance(time.Hour)
			invoice := s.invoice(1000_00)
			if c.hasOpenNote {
				s.note(invoice, 100_00)
			}
			s.pay(900_00, c.text)
			s.fake.Advance(4 * day)
			s.run()
			assert.Equal(t, c.statuses, s.statuses())
			assert.Equal(t, c.owed, s.owed())
		})
	}
}

func TestSpentNoteDoesNotBringTheWholeBalanceWithinReach(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	paid := s.seed(maxpaytest.Receivable{Amount: 5000_00, Status: "PAID"})
	s.pay(5000_00, "")
	s.run()
	s.seed(maxpaytest.Receivable{Amount: 100_00, ParentID: paid, Status: "PAID"})
	s.invoice(1000_00)
	s.pay(950_00, "")
	s.fake.Advance(4 * day)
	s.run()
	assert.Equal(t, "PP-", s.statuses())
	assert.Equal(t, "50.00", s.owed())
}
