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

func TestAClosedRowWithAnUnknownCodeNeedsAPersonOnlyIfARecordMayHaveToChange(t *testing.T) {
	const rejected = "rejected unknown-customer-code"
	unknown := func(number string) bulk.Document { return byCode(invoice(number, "10"), "Z9", "") }
	onEveryServer(t, func(w world) {
		old := func(number string) bulk.Document { return issuedOn(-300, invoice(number, "10")) }
		w.seed(300*day, old("P-1"), old("P-2"), old("P-3 PAID"), old("P-4 DISABLED"), old("P-5 PAID"), old("P-6 DISABLED"), old("0001-00000007"))
		result := w.sync(bulk.SyncOptions{},
			asPaid(unknown("P-1")), asAnnulled(unknown("P-2")), asPaid(unknown("P-3")), asAnnulled(unknown("P-4")),
			asAnnulled(unknown("P-5")), asPaid(unknown("P-6")), asPaid(unknown("1-7")),
			asPaid(unknown("P-8")), asAnnulled(unknown("P-9")), unknown("P-10"))
		assert.Equal(w, []string{
			rejected, rejected, "skipped paid", "skipped annulled", rejected, rejected, rejected, "skipped paid", "skipped annulled", rejected,
		}, outcomes(&result.Result))
		assert.Zero(w, w.writes())
	})
}

func TestAnUploadSkipsAnAnnulledRowWithAnUnknownCodeIfItHasReadEveryRecord(t *testing.T) {
	inBubble(t, func(w world) {
		row := asAnnulled(byCode(invoice("P-1", "10"), "Z9", ""))
		w.expect([]string{"skipped annulled"}, row)
		w.seed(day, invoice("P-2", "10"))
		w.expect([]string{"skipped annulled"}, row)
		w.crowd(400 * day)
		w.expect([]string{"rejected unknown-customer-code"}, row)
	})
}
