package maxpay_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

func TestADocumentWhoseExternalIDWasDroppedIsNotStoredAgain(t *testing.T) {
	revised := maxpay.WithRevision(1)
	for name, play := range map[string]func(*testing.T, world){
		"an earlier revision gains a number": func(t *testing.T, w world) {
			require.NoError(t, third(w.Receivables.Ensure(t.Context(), w.unnumbered(), revised)))
			require.Error(t, third(w.Receivables.Ensure(t.Context(), w.invoice())))
		},
		"one in doubt is edited": func(t *testing.T, w world) {
			w.loseReplies(t, func(c *maxpay.Client) error { return third(c.Receivables.Ensure(t.Context(), w.unnumbered())) })
			w.fake.Advance(25 * time.Hour)
			edited := w.unnumbered()
			edited.Amount = maxpay.MustParseAmount("1")
			require.ErrorIs(t, third(w.Receivables.Ensure(t.Context(), edited)), maxpay.ErrUnsettled)
		},
		"a cancelled one gains a number": func(t *testing.T, w world) {
			c := w.journaled(t, nil)
			stored, _, err := c.Receivables.Ensure(t.Context(), w.unnumbered(), revised)
			require.NoError(t, err)
			require.NoError(t, c.Receivables.Disable(t.Context(), stored.ID))
			require.ErrorIs(t, third(c.Receivables.Ensure(t.Context(), w.invoice(), revised)), maxpay.ErrUnsettled)
		},
		"a cancelled one is respelled": func(t *testing.T, w world) {
			p := w.invoice()
			stored, _, err := w.Receivables.Ensure(t.Context(), p, revised)
			require.NoError(t, err)
			require.NoError(t, w.Receivables.Disable(t.Context(), stored.ID))
			p.LegalNumber = "1-12345"
			require.ErrorContains(t, third(w.Receivables.Ensure(t.Context(), p, revised)), `status is "DISABLED"`)
		},
		"a cancelled one that was adopted is respelled": func(t *testing.T, w world) {
			p := w.invoice()
			stored, err := w.Receivables.Create(t.Context(), p, revised)
			require.NoError(t, err)
			require.NoError(t, third(w.Receivables.Ensure(t.Context(), p)))
			require.NoError(t, w.Receivables.Disable(t.Context(), stored.ID))
			p.LegalNumber = "1-12345"
			require.ErrorContains(t, third(w.Receivables.Ensure(t.Context(), p, revised)), `status is "DISABLED"`)
		},
		"a cancelled one loses its number": func(t *testing.T, w world) {
			p := w.invoice()
			p.LegalNumber = p.ExternalID
			stored, err := w.Receivables.Create(t.Context(), p, revised)
			require.NoError(t, err)
			require.NoError(t, w.Receivables.Disable(t.Context(), stored.ID))
			w.fake.Advance(25 * time.Hour)
			require.ErrorContains(t, third(w.Receivables.Ensure(t.Context(), w.unnumbered(), revised)), `status is "DISABLED"`)
		},
		"one in doubt is cancelled, and then edited": func(t *testing.T, w world) {
			w.loseReplies(t, func(c *maxpay.Client) error { return third(c.Receivables.Ensure(t.Context(), w.unnumbered())) })
			require.NoError(t, w.Receivables.Disable(t.Context(), w.fake.Receivables()[0].ID))
			w.fake.Advance(25 * time.Hour)
			edited := w.unnumbered()
			edited.Amount = maxpay.MustParseAmount("1")
			require.ErrorIs(t, third(w.Receivables.Ensure(t.Context(), edited)), maxpay.ErrUnsettled)
		},
		"with no journal, a lost reply may hide a forgotten key": func(t *testing.T, w world) {
			w.fake.Inject(maxpaytest.Fault{Method: "POST", Kind: maxpaytest.DropAfter})
			require.ErrorIs(t, third(w.journaled(t, nil).Receivables.Ensure(t.Context(), w.unnumbered())), maxpay.ErrUnsettled)
			assert.Len(t, w.requests("POST", "/v1/receivables"), 1)
		},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, w world) {
				play(t, w)
				assert.Len(t, w.fake.Receivables(), 1)
			}, maxpaytest.WithBehavior(maxpaytest.Behavior{DropExternalID: true}))
		})
	}
}

func TestARevisionMeetsTheCancelledHolderOfItsNumber(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		first, _, err := w.Receivables.Ensure(t.Context(), w.unnumbered())
		require.NoError(t, err)
		require.NoError(t, w.Receivables.Disable(t.Context(), first.ID))
		holder := w.fake.SeedReceivable(maxpaytest.Receivable{AccountID: w.account, Amount: 1_00, LegalNumber: w.invoice().LegalNumber, Status: "DISABLED"})

		mismatch := as[*maxpay.MismatchError](t, third(w.Receivables.Ensure(t.Context(), w.invoice(), maxpay.WithRevision(2))))
		assert.Equal(t, holder.ID, mismatch.Stored.(*maxpay.Receivable).ID)
	})
}

// forgetsResults is a journal that cannot record how a write ended.
type forgetsResults struct{ maxpay.Journal }

func (j forgetsResults) Swap(ctx context.Context, e idem.Entry) (bool, error) {
	if e.State == idem.Done && strings.Contains(e.Key, "-fac-") {
		return false, errors.New("disk full")
	}
	return j.Journal.Swap(ctx, e)
}

func TestARecordWithNoNameIsNotHiddenFromItsOwnEntry(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		c := w.journaled(t, forgetsResults{w.fake.Config().Journal})
		require.NoError(t, third(c.Receivables.Ensure(t.Context(), w.unnumbered())))
		w.fake.Advance(25 * time.Hour)
		require.ErrorIs(t, third(w.Receivables.Ensure(t.Context(), w.unnumbered())), maxpay.ErrUnsettled)
		assert.Len(t, w.fake.Receivables(), 1)
	}, maxpaytest.WithBehavior(maxpaytest.Behavior{DropExternalID: true}))
}

func TestACancelledRecordDoesNotComeBackWithANumber(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		c := w.journaled(t, nil)
		stored, _, err := c.Receivables.Ensure(t.Context(), w.unnumbered(), maxpay.WithRevision(1))
		require.NoError(t, err)
		require.NoError(t, c.Receivables.Disable(t.Context(), stored.ID))
		require.ErrorContains(t, third(c.Receivables.Ensure(t.Context(), w.invoice(), maxpay.WithRevision(1))), `status is "DISABLED"`)
		assert.Len(t, w.fake.Receivables(), 1)
	})
}
