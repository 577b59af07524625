package reconcile_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
	"github.com/maxpaygo/maxpay-go/reconcile"
)

func (s *shop) decide(deposit int64, documents ...int64) {
	_, err := s.Decide(s.t.Context(), reconcile.Choice{AccountID: s.account, DepositID: deposit, DocumentIDs: documents})
	require.NoError(s.t, err)
}

func TestADepositThatAPersonPlacedPaysNothingElseAfterTheJournalIsLost(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		text     string
		settled  bool
		later    maxpaytest.Cents
		statuses string
	}{
		"an invoice of its amount":  {"", false, 1000_00, "P-"},
		"the invoice that it names": {"FA-0001-00000102", false, 5000_00, "P-"},
		"after a settlement":        {"", true, 1000_00, "S-"},
	} {
		for _, byEvent := range []bool{false, true} {
			t.Run(name, func(t *testing.T) {
				s := newShop(t)
				paid := s.invoice(700_00)
				deposit := s.pay(1000_00, c.text)
				s.decide(deposit, paid)
				if c.settled {
					s.settle()
				}
				s.loseJournal()
				s.fake.Advance(4 * day)
				s.invoice(c.later)

				if byEvent {
					require.NoError(t, s.HandleEvent(t.Context(), movementEvent(s.fake.Movements()[0])))
				}
				waiting := s.run().NeedsPerson()

				assert.Equal(t, c.statuses, s.statuses())
				require.Len(t, waiting, 1)
				assert.Equal(t, reconcile.ReasonBeforeBooks, waiting[0].Reason)

				s.decide(deposit, paid)
				assert.Empty(t, s.run().NeedsPerson())
			})
		}
	}
}

func TestADepositThatPaidAnotherCustomerPaysNothingElseAfterTheJournalIsLost(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	other := s.fake.SeedClient(maxpaytest.Client{BusinessName: "Otro", TaxID: otherTaxID})
	theirs := s.seed(maxpaytest.Receivable{Amount: 1000_00, ClientID: other.ID})
	s.invoice(1000_00)
	s.decide(s.payAs(kioskTaxID, 1000_00, ""), theirs)
	s.loseJournal()
	s.run()
	assert.Equal(t, "P-", s.statuses())
}

func TestNewBooksHoldNoDepositThatIsClear(t *testing.T) {
	t.Parallel()
	t.Run("another deposit explains what is paid", func(t *testing.T) {
		s := newShop(t)
		s.invoice(1000_00)
		paid := s.invoice(700_00)
		s.pay(1000_00, "")
		s.pay(700_00, "")
		s.setStatus(paid, maxpay.ReceivablePaid)
		s.run()
		assert.Equal(t, "PP", s.statuses())
	})
	t.Run("a person has placed it, and left credit", func(t *testing.T) {
		s := newShop(t)
		deposit := s.pay(1000_00, "")
		s.setStatus(s.invoice(77_00), maxpay.ReceivablePaid)
		s.decide(deposit, s.invoice(700_00))
		s.invoice(300_00)
		s.run()
		assert.Equal(t, "PPP", s.statuses())
	})
	t.Run("it came after the invoice was paid", func(t *testing.T) {
		s := newShop(t)
		s.setStatus(s.invoice(700_00), maxpay.ReceivablePaid)
		s.fake.Advance(day)
		s.invoice(1000_00)
		s.pay(1000_00, "")
		assert.Empty(t, s.run().Problems)
		assert.Equal(t, "PP", s.statuses())
	})
	t.Run("the books were there when the invoice was paid", func(t *testing.T) {
		s := newShop(t)
		s.run()
		s.fake.Advance(day)
		s.pay(1000_00, "")
		s.setStatus(s.invoice(700_00), maxpay.ReceivablePaid)
		s.invoice(1000_00)
		s.run()
		assert.Equal(t, "PP", s.statuses())
	})
}

func TestTheFirstRunOnNewBooksSaysSo(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.invoice(1000_00)
	s.pay(1000_00, "")
	first := s.run()
	assert.True(t, first.NewBooks)
	assert.Empty(t, first.Problems)
	assert.False(t, s.run().NewBooks)

	s.loseJournal()
	s.fake.Advance(day)
	require.NoError(t, s.HandleEvent(t.Context(), movementEvent(s.fake.Movements()[0])))
	for _, dryRun := range []bool{true, false} {
		result, err := s.Run(t.Context(), reconcile.Options{DryRun: dryRun})
		require.NoError(t, err)
		assert.True(t, result.NewBooks)
		require.Len(t, result.Problems, 1)
		assert.Equal(t, reconcile.ProblemNewBooks, result.Problems[0].Kind)
	}
	assert.Empty(t, s.run().Problems)
}

func TestTheDayOfTheBooksIsNotChangedByAccident(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ first, second maxpay.Date }{
		"a later day":             {today, today.AddDays(1)},
		"an earlier day":          {today, today.AddDays(-1)},
		"a day where none is set": {maxpay.Date{}, today.AddDays(1)},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			s.invoice(1000_00)
			s.pay(1000_00, "")
			_, err := s.restart(reconcile.Config{Since: c.first}).Run(t.Context(), reconcile.Options{})
			require.NoError(t, err)
			other := s.restart(reconcile.Config{Since: c.second})

			_, err = other.Run(t.Context(), reconcile.Options{})
			assert.ErrorIs(t, err, reconcile.ErrSinceDiffers)
			assert.ErrorIs(t, other.HandleEvent(t.Context(), movementEvent(s.fake.Movements()[0])), reconcile.ErrSinceDiffers)
			assert.Equal(t, c.first, s.run().Since)

			_, err = other.Run(t.Context(), reconcile.Options{ChangeSince: true})
			require.NoError(t, err)
			assert.Equal(t, c.second, s.run().Since)
		})
	}
}
