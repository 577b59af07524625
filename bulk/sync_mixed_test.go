package bulk_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/bulk"
)

func TestSyncByCustomerCodeFindsWhatTheSDKStored(t *testing.T) {
	row := byCode(invoice("FA-0001-00000001", "100"), "K1", "")
	row.ExternalID = "77"
	names := map[string]maxpay.ReceivableParams{
		"another spelling": {LegalNumber: "A 1-1"},
		"an external id":   {ExternalID: "77"},
	}
	for name, stored := range names {
		for _, c := range []struct {
			row            bulk.Document
			want, statuses string
		}{
			{dueIn(30, row), "updated", " PENDING PENDING PENDING"},
			{costing("120", row), "conflict stored-differently", " PENDING PENDING PENDING"},
			{asPaid(row), "paid", " PAID PAID PAID"},
			{asAnnulled(row), "disabled", " DISABLED DISABLED DISABLED"},
			{asAnnulled(byCode(row, "C1", "")), "conflict stored-differently", " PENDING PENDING PENDING"},
			{asPaid(byCode(row, "Z9", "")), "rejected unknown-customer-code", " PENDING PENDING PENDING"},
		} {
			t.Run(name+", "+c.want, func(t *testing.T) {
				inBubble(t, func(w world) {
					w.codedAccount("C1", club, "", "Club")
					p := stored
					p.AccountID = w.codedAccount("K1", kiosk, "", "Kiosco")
					p.Type, p.Amount, p.IssueDate = maxpay.Invoice, row.Amount, today
					receivables := w.fake.Client().Receivables
					parent, _, err := receivables.Ensure(w.Context(), p)
					require.NoError(w, err)
					for _, typ := range []maxpay.ReceivableType{maxpay.Retention, maxpay.Adjustment} {
						_, _, err := receivables.Ensure(w.Context(), maxpay.ReceivableParams{
							AccountID: p.AccountID, Type: typ, Amount: maxpay.MustParseAmount("3"), ExternalID: "77", ParentID: parent.ID,
						})
						require.NoError(w, err)
					}

					assert.Equal(w, []string{c.want}, outcomes(&w.sync(bulk.SyncOptions{}, c.row).Result))
					statuses := ""
					for _, r := range w.fake.Receivables() {
						statuses += " " + r.Status
					}
					assert.Equal(w, c.statuses, statuses)
				})
			})
		}
	}
}
