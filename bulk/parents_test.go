package bulk_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

func TestParents(t *testing.T) {
	inBubble(t, func(w world) {
		old := w.stored(w.account(kiosk, ""), "0001-00000001", 50_00, 400*24*time.Hour)
		docs := []bulk.Document{
			note("NCA-0004-00000011", "-5", "0004-00000011"),
			invoice("FA-0004-00000011", "10"), invoice("FB-0004-00000011", "20"),
			note("NCB-0004-00000011", "5", "B0000400000011"),
			note("NCA-0004-00000012", "5", "FA-0001-00000001"),
			note("NC-0004-00000013", "5", "4-11"),
			note("NCA-0004-00000014", "5", "FA-0009-00000009"),
			with(invoice("FA-0004-00000012", "10"), func(d *bulk.Document) { d.Currency = "USD" }),
			note("NCA-0004-00000015", "5", "FA-0004-00000012"),
		}
		for _, ok := range []string{"created", "unchanged"} {
			rows := w.expect([]string{ok, ok, ok, ok, ok, "rejected parent-ambiguous", "rejected parent-not-found", "rejected foreign-currency", "rejected parent-rejected"}, docs...).Rows
			parents := map[int64]int64{}
			for _, r := range w.fake.Receivables() {
				parents[r.ID] = r.ParentID
			}
			assert.Equal(w, []int64{rows[1].ReceivableID, rows[2].ReceivableID, old},
				[]int64{parents[rows[0].ReceivableID], parents[rows[3].ReceivableID], parents[rows[4].ReceivableID]})
		}
		w.expect([]string{"conflict stored-differently"}, note("NCA-0004-00000011", "5", "FB-0004-00000011"))
		w.expect([]string{"unchanged"}, note("NCA-0004-00000011", "5", ""))
		w.expect([]string{"conflict stored-differently", "rejected parent-rejected"}, invoice("FA-0004-00000011", "11"), note("NCA-0004-00000016", "5", "FA-0004-00000011"))
	})
}

func TestParentRules(t *testing.T) {
	on := func(day int, d bulk.Document) bulk.Document { d.IssueDate = today.AddDays(day); return d }
	for rule, want := range map[bulk.ParentRule]int{bulk.OldestInvoice: 1, bulk.LatestInvoice: 2} {
		inBubble(t, func(w world) {
			result := w.upload(bulk.Options{CreditNoteParent: rule},
				on(-4, invoice("1-1", "1")), on(-3, invoice("1-2", "9")), on(-2, invoice("1-3", "9")), on(-1, invoice("1-4", "1")), on(1, invoice("1-5", "9")),
				note("NC-1-1", "5", ""), note("NC-1-2", "50", ""))
			assert.Equal(w, []string{"created parent-chosen", "rejected no-parent"}, outcomes(result)[5:])
			assert.Equal(w, result.Rows[want].ReceivableID, w.fake.Receivables()[5].ParentID)
		})
	}
}

func (w world) parentOf(row bulk.Row) string {
	numbers := map[int64]string{}
	for _, r := range w.fake.Receivables() { // a parent comes before its notes
		if numbers[r.ID] = r.LegalNumber; r.ID == row.ReceivableID {
			return numbers[r.ParentID]
		}
	}
	return string(row.Outcome) + " " + row.Reason.Code
}

func TestANoteGoesUnderItsOwnSeries(t *testing.T) {
	unreadable := with(invoice("FA-0004-00000011", "10"), func(d *bulk.Document) { d.Reject = &bulk.Reason{Code: "bad-date"} })
	for name, tc := range map[string]struct {
		stored map[string]time.Duration
		docs   []bulk.Document
		want   string
	}{
		"never another letter": {map[string]time.Duration{"FB-0004-00000011": 0}, []bulk.Document{note("NCA-0004-00000001", "5", "4-11")}, "rejected parent-not-found"},
		"its own is rejected": {map[string]time.Duration{"0004-00000011": 0},
			[]bulk.Document{unreadable, note("NCA-0004-00000001", "5", "A 0004-00000011")}, "rejected parent-rejected"},
		"its own is rejected, and stored": {map[string]time.Duration{"FA-0004-00000011": 40 * day},
			[]bulk.Document{unreadable, note("NCA-0004-00000001", "5", "4-11")}, "FA-0004-00000011"},
		"a bare letter, in its family": {map[string]time.Duration{"FA-0004-00000011": 0, "FCEA-0004-00000011": 0},
			[]bulk.Document{note("NCEA-0004-00000001", "5", "A0000400000011")}, "FCEA-0004-00000011"},
		"an older, better fit": {map[string]time.Duration{"FA-0004-00000011": day, "FCEA-0004-00000011": 40 * day},
			[]bulk.Document{note("NCEA-0004-00000001", "5", "4-11")}, "FCEA-0004-00000011"},
		"FC for any factura": {map[string]time.Duration{"FA-0004-00000011": 0}, []bulk.Document{note("NCA-0004-00000001", "5", "FC-0004-00000011")}, "FA-0004-00000011"},
		"what the name states": {map[string]time.Duration{"FA-0004-00000011": 0, "FCEA-0004-00000011": 0},
			[]bulk.Document{note("NCEA-0004-00000001", "5", "FA-0004-00000011")}, "FA-0004-00000011"},
		"the factura, not a debt": {nil, []bulk.Document{
			with(invoice("0004-00000011", "10"), func(d *bulk.Document) { d.Type = maxpay.Debt }),
			invoice("FA-0004-00000011", "10"), note("NCA-0004-00000001", "5", "0004-00000011")}, "FA-0004-00000011"},
	} {
		inBubble(t, func(w world) {
			w.crowd(400 * day) // so that an old parent is not in the first listing
			account := w.account(kiosk, "")
			for legalNumber, age := range tc.stored {
				created := w.fake.Now().Add(-age)
				w.fake.SeedReceivable(maxpaytest.Receivable{
					AccountID: account, LegalNumber: legalNumber, Amount: 10_00, CreationDate: created, IssueDate: maxpay.DateOf(created.UTC()).String(),
				})
			}
			assert.Equal(w, tc.want, w.parentOf(w.upload(bulk.Options{}, tc.docs...).Rows[len(tc.docs)-1]), name)
		})
	}
}

func TestAStoredNoteIsUnchangedThoughItsInvoiceIsInConflict(t *testing.T) {
	inBubble(t, func(w world) {
		n := note("NCA-0004-00000001", "5", "FA-0004-00000011")
		w.upload(bulk.Options{}, invoice("FA-0004-00000011", "100"), n)
		w.expect([]string{"conflict stored-differently", "unchanged"}, invoice("FA-0004-00000011", "101"), n)
	})
}

func TestARuleCreditsOnlyWhatIsOwed(t *testing.T) {
	inBubble(t, func(w world) {
		w.fake.SeedReceivable(maxpaytest.Receivable{AccountID: w.account(kiosk, ""), LegalNumber: "1-1", Amount: 100_00, Status: "PAID"})
		oldest := bulk.Options{CreditNoteParent: bulk.OldestInvoice}
		rows := w.upload(oldest, invoice("1-2", "100"), invoice("1-3", "100"), invoice("1-4", "100"), note("NC-1-1", "60", ""), note("NC-1-2", "60", "1-2")).Rows
		next := w.upload(oldest, note("NC-1-3", "60", "")).Rows
		assert.Equal(w, []string{"1-3", "1-4"}, []string{w.parentOf(rows[3]), w.parentOf(next[0])})
	})
}
