package reconcile_test

import (
	"errors"
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/maxpaygo/maxpay-go/maxpaytest"
	"github.com/maxpaygo/maxpay-go/reconcile"
)

func TestChoiceIsFollowedOnceOrRefusedWhole(t *testing.T) {
	t.Parallel()
	names := func(names ...string) reconcile.Choice { return reconcile.Choice{Documents: names} }
	for name, c := range map[string]struct {
		choice   reconcile.Choice
		statuses string
		refusal  string
	}{
		"legal number":       {names("FA-0001-00000102"), "-P---D", ""},
		"another spelling":   {names(" factura a 1-102 "), "-P---D", ""},
		"serial":             {names("102"), "-P---D", ""},
		"id":                 {reconcile.Choice{DocumentIDs: []int64{100002}}, "-P---D", ""},
		"id as text":         {names("100002"), "-P---D", ""},
		"the last is short":  {names("1-102", "1-101"), "-P---D", ""},
		"with a note":        {names("1-101", "1-102", "NC 1-103"), "P-P--D", ""},
		"unknown":            {names("1-102", "1-999"), "-----D", `no document "1-999"`},
		"letters A and B":    {names("1-104"), "-----D", "several documents"},
		"disabled":           {names("1-106"), "-----D", "closed or disabled"},
		"only a note":        {names("NC 1-103"), "-----D", "at least one open invoice"},
		"nothing":            {names(), "-----D", "at least one open invoice"},
		"more than it pays":  {names("FA 1-104", "1-102"), "-----D", "runs out"},
		"no such deposit":    {reconcile.Choice{DepositID: 5, Documents: []string{"102"}}, "-----D", "no such deposit"},
		"nothing to forgive": {reconcile.Choice{AcceptShortfall: true}, "-----D", "at least one open invoice"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			first := s.invoice(1000_00)
			s.invoice(700_00)
			s.note(first, 50_00)
			s.invoice(9000_00)
			s.seed(maxpaytest.Receivable{Amount: 8000_00, LegalNumber: "FB-0001-00000104"})
			s.seed(maxpaytest.Receivable{Amount: 100_00, Status: "DISABLED"})
			deposit := s.pay(1200_00, "")
			c.choice.AccountID = s.account
			if c.choice.DepositID == 0 {
				c.choice.DepositID = deposit
			}
			for range 2 {
				_, err := s.Decide(t.Context(), c.choice)
				if c.refusal == "" {
					require.NoError(t, err)
					assert.Equal(t, rules{"person"}, rulesOf(s.entries()))
				} else {
					_, isProblem := errors.AsType[*reconcile.Problem](err)
					assert.True(t, isProblem)
					assert.ErrorContains(t, err, c.refusal)
					assert.Empty(t, s.entries())
				}
			}
			assert.Equal(t, c.statuses, s.statuses())
			assert.Equal(t, "17450.00", s.owed())
		})
	}
}

func TestChoiceThatIsCentavosShortClosesItsInvoice(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	invoice := s.invoice(1000_40)
	result, err := s.Decide(t.Context(), reconcile.Choice{AccountID: s.account, DepositID: s.pay(1000_00, ""), DocumentIDs: []int64{invoice}})
	require.NoError(t, err)
	assert.Equal(t, "-0.40", result.Entries[0].Difference.String())
	assert.Equal(t, "P", s.statuses())
	assert.Equal(t, "0.00", s.owed())
}

func TestUndoneDepositWaitsForAPerson(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.invoice(1000_00)
	s.invoice(1000_00)
	deposit := s.pay(1000_00, "")
	s.run()
	second := reconcile.Choice{AccountID: s.account, DepositID: deposit, Documents: []string{"1-102"}}
	_, err := s.Decide(t.Context(), second)
	require.ErrorContains(t, err, "undo that first")

	for range 2 {
		_, err = s.Undo(t.Context(), s.account, deposit)
		require.NoError(t, err)
	}
	assert.Equal(t, reconcile.ReasonUndone, s.run().Deposits[0].Reason)
	assert.Equal(t, "--", s.statuses())

	_, err = s.Decide(t.Context(), second)
	require.NoError(t, err)
	s.run()
	assert.Equal(t, rules{"exact", "undone", "person"}, rulesOf(s.entries()))
	assert.Equal(t, "-P", s.statuses())
}

func TestUndoWithDocumentsReplacesOrChangesNothing(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.invoice(1000_00)
	s.invoice(1000_00)
	s.seed(maxpaytest.Receivable{Amount: 1000_00, Status: "DISABLED"})
	deposit := s.pay(1000_00, "")
	s.run()
	replace := func(name string) *reconcile.Result {
		result, err := s.Run(t.Context(), reconcile.Options{Choices: []reconcile.Choice{{DepositID: deposit, Undo: true, Documents: []string{name}}}})
		require.NoError(t, err)
		return result
	}
	assert.Len(t, replace("1-103").Problems, 1)
	assert.Equal(t, rules{"exact"}, rulesOf(s.entries()))
	replace("1-102")
	replace("1-102")
	assert.Equal(t, rules{"exact", "undone", "person"}, rulesOf(s.entries()))
	assert.Equal(t, "-PD", s.statuses())
}

func TestNoRuleTakesTheDepositOfARefusedChoice(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.invoice(1000_00)
	choice := reconcile.Choice{DepositID: s.pay(1000_00, ""), Documents: []string{"1-999"}}
	result, err := s.Run(t.Context(), reconcile.Options{Choices: []reconcile.Choice{choice}})
	require.NoError(t, err)
	assert.Equal(t, reconcile.ReasonChoiceRefused, result.Deposits[0].Reason)
	assert.Contains(t, result.Problems[0].Words.Spanish, "no tiene el comprobante")
	assert.Equal(t, "-", s.statuses())
}

func TestShortfallIsAdjustedOnceAndWithdrawnWithItsDeposit(t *testing.T) {
	t.Parallel()
	s := newShop(t, "forget-failed-keys")
	invoice := s.invoice(1000_00)
	deposit := s.pay(950_00, "0001-00000101")
	s.run()
	s.fake.Inject(maxpaytest.Fault{Method: http.MethodPost, Path: "/v1/receivables", Kind: maxpaytest.FailAfter})
	for range 2 {
		_, err := s.AcceptShortfall(t.Context(), s.account, deposit)
		require.NoError(t, err)
	}
	require.Equal(t, "PP", s.statuses())
	note := s.fake.Receivables()[1]
	assert.Equal(t, fmt.Sprintf("ADJUSTMENT-%d-%d-2", deposit, invoice), note.LegalNumber, "a stored format")
	assert.Equal(t, "ADJUSTMENT 50.00", note.Type+" "+note.Amount.String())
	assert.Equal(t, invoice, note.ParentID)
	assert.Equal(t, "0.00", s.owed())

	s.reverse(deposit)
	s.run()
	assert.Equal(t, "-D", s.statuses())
	assert.Equal(t, "1000.00", s.owed())
}

func TestShortfallIsAcceptedOnceThoughAnotherInstalmentIsReversed(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.invoice(1000_00)
	first := s.pay(500_00, "0001-00000101")
	second := s.pay(480_00, "0001-00000101")
	s.run()
	_, err := s.AcceptShortfall(t.Context(), s.account, first)
	require.NoError(t, err)
	s.reverse(second)
	_, err = s.AcceptShortfall(t.Context(), s.account, first)
	require.NoError(t, err)
	assert.Equal(t, "-P", s.statuses())
	assert.Equal(t, "480.00", s.owed())
}

func TestAdjustmentCoversOnlyWhatTheInvoicesOwnNotesLeave(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		before      func(s *shop, choice reconcile.Choice)
		adjustments []maxpaytest.Cents
		owed        string
	}{
		"a smaller credit note": {func(s *shop, c reconcile.Choice) { s.note(c.DocumentIDs[0], 15_00) }, []maxpaytest.Cents{5_00}, "0.00"},
		"a larger credit note":  {func(s *shop, c reconcile.Choice) { s.note(c.DocumentIDs[0], 50_00) }, nil, "-30.00"},
		"the retention of an undone decision": {func(s *shop, c reconcile.Choice) {
			s.run(certificate("7", 20_00))
			_, err := s.Undo(s.t.Context(), s.account, c.DepositID)
			require.NoError(s.t, err)
		}, nil, "0.00"},
		"the retention of a replaced decision": {func(s *shop, c reconcile.Choice) {
			s.run(certificate("7", 20_00))
			c.Undo = true
			for range 2 {
				_, err := s.Decide(s.t.Context(), c)
				require.NoError(s.t, err)
			}
			assert.Equal(s.t, rules{"withholding", "undone", "person"}, rulesOf(s.entries()))
		}, nil, "0.00"},
		"the adjustment of a lost journal": {func(s *shop, c reconcile.Choice) {
			for _, accept := range []bool{false, true} {
				c.AcceptShortfall = accept
				_, err := s.Decide(s.t.Context(), c)
				require.NoError(s.t, err)
			}
			s.loseJournal()
		}, []maxpaytest.Cents{20_00}, "0.00"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			choice := reconcile.Choice{AccountID: s.account, DocumentIDs: []int64{s.invoice(1000_00)}, DepositID: s.pay(980_00, ""), AcceptShortfall: true}
			c.before(s, choice)
			for range 2 {
				_, err := s.Decide(t.Context(), choice)
				require.NoError(t, err)
			}
			var adjustments []maxpaytest.Cents
			for _, r := range s.fake.Receivables() {
				if r.Type == "ADJUSTMENT" {
					adjustments = append(adjustments, r.Amount)
				}
			}
			assert.Equal(t, c.adjustments, adjustments)
			assert.Equal(t, "PAID", s.fake.Receivables()[0].Status)
			assert.Equal(t, c.owed, s.owed())
		})
	}
}
