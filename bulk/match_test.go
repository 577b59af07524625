package bulk_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

func TestStoredRecordsAreMatchedByIdentity(t *testing.T) {
	const differently, ambiguously = "conflict stored-differently", "conflict stored-ambiguously"
	a, b := invoice("FA-0004-00000011", "10"), invoice("FB-0004-00000011", "20")
	for name, tc := range map[string]struct {
		stored map[string]maxpaytest.Cents
		docs   []bulk.Document
		want   []string
	}{
		"a bare number":            {map[string]maxpaytest.Cents{"0004-00000011": 10_00}, []bulk.Document{a}, []string{"unchanged"}},
		"another script's":         {map[string]maxpaytest.Cents{"A 00004-00000011": 10_00}, []bulk.Document{a, b}, []string{"unchanged", "created"}},
		"ours, by a bare row":      {map[string]maxpaytest.Cents{a.LegalNumber: 10_00}, []bulk.Document{invoice("4-11", "10")}, []string{"unchanged"}},
		"the amount picks the row": {map[string]maxpaytest.Cents{"4-11": 20_00}, []bulk.Document{a, b}, []string{"created", "unchanged"}},
		"exact spellings first":    {map[string]maxpaytest.Cents{"4-11": 10_00, a.LegalNumber: 10_00}, []bulk.Document{a, invoice(b.LegalNumber, "10")}, []string{"unchanged", "unchanged"}},
		"another amount":           {map[string]maxpaytest.Cents{"4-11": 10_01}, []bulk.Document{a}, []string{differently}},
		"two could claim it":       {map[string]maxpaytest.Cents{"4-11": 10_00}, []bulk.Document{a, invoice(b.LegalNumber, "10")}, []string{ambiguously, ambiguously}},
		"another letter":           {map[string]maxpaytest.Cents{b.LegalNumber: 10_00}, []bulk.Document{a}, []string{"created"}},
		"another type": {map[string]maxpaytest.Cents{"4-11": 10_00},
			[]bulk.Document{with(invoice("NDA-0004-00000011", "10"), func(d *bulk.Document) { d.Type = maxpay.Debt })}, []string{"created"}},
		"another account": {map[string]maxpaytest.Cents{"4-11": 10_00}, []bulk.Document{with(a, func(d *bulk.Document) { d.TaxID = club })}, []string{"created"}},
		"another buyer":   {map[string]maxpaytest.Cents{a.LegalNumber: 10_00}, []bulk.Document{with(a, func(d *bulk.Document) { d.TaxID = club })}, []string{differently}},
		"another due date": {map[string]maxpaytest.Cents{a.LegalNumber: 10_00},
			[]bulk.Document{with(a, func(d *bulk.Document) { d.DueDate = today })}, []string{"unchanged other-due-date"}},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(w world) {
				account := w.account(kiosk, "")
				for legalNumber, amount := range tc.stored {
					w.stored(account, legalNumber, amount, 9*24*time.Hour)
				}
				result := w.expect(tc.want, tc.docs...)
				assert.Len(w, w.fake.Receivables(), len(tc.stored)+result.Count(bulk.Created))
			})
		})
	}
}

func TestAConflictShowsBothValues(t *testing.T) {
	for _, age := range []time.Duration{0, 400 * 24 * time.Hour} { // inside the plan's dates, and before them
		inBubble(t, func(w world) {
			id := w.stored(w.account(kiosk, ""), "FA-0004-00000011", 98576_00, age)
			row := w.expect([]string{"conflict stored-differently"}, invoice("FA-0004-00000011", "98576.01")).Rows[0]
			assert.Equal(w, id, row.ReceivableID)
			assert.Contains(w, row.Reason.Text, "amount 98576.00 in Max Pay, 98576.01 here")
			assert.Contains(w, row.Reason.SpanishText, "importe 98576.00 en Max Pay, 98576.01 en el archivo")
		})
	}
}

func TestACancelledRecordIsAConflict(t *testing.T) {
	inBubble(t, func(w world) {
		require.NoError(w, w.fake.Client().Receivables.Disable(w.Context(), w.stored(w.account(kiosk, ""), "4-11", 10_00, 0)))
		w.expect([]string{"conflict stored-differently"}, invoice("FA-0004-00000011", "10"))
	})
}

func TestExternalIDs(t *testing.T) {
	inBubble(t, func(w world) {
		w.fake.SeedReceivable(maxpaytest.Receivable{AccountID: w.account(kiosk, ""), ExternalID: "7", Amount: 10_00})
		id := func(id string) func(*bulk.Document) { return func(d *bulk.Document) { d.ExternalID = id } }
		w.expect([]string{"unchanged"}, with(invoice("FA-0001-00000007", "10"), id("7")))
		w.expect([]string{"created"}, with(invoice("FA-0001-00000008", "10"), id("8")))
		w.expect([]string{"unchanged"}, with(invoice("", "10"), id("8")))
		w.expect([]string{"created"}, with(invoice("FB-0001-00000008", "10"), id("8")))
	})
}

func TestBuyers(t *testing.T) {
	branch := func(code string) func(*bulk.Document) { return func(d *bulk.Document) { d.BranchCode = code } }
	// With few buyers they are looked up one by one, and with more the whole list is read.
	for _, others := range []int{0, 10} {
		inBubble(t, func(w world) {
			expect := func(want []string, docs ...bulk.Document) *bulk.Result {
				w.Helper()
				result := w.upload(bulk.Options{}, append(docs, invoices(others, others)...)...)
				assert.Equal(w, want, outcomes(result)[:len(want)])
				return result
			}
			head, north := w.account(kiosk, ""), w.account(kiosk, "N")
			result := expect([]string{"rejected several-accounts"}, invoice("9-1", "1"))
			assert.Contains(w, result.Rows[0].Reason.Text, "30712345671 has several accounts")

			result = expect([]string{"created", "created", "created"}, invoice("9-1", "1"), with(invoice("9-2", "1"), branch("N")), with(invoice("9-3", "1"), branch("S")))
			assert.Equal(w, []int64{head, north}, []int64{result.Rows[0].Account.ID, result.Rows[1].Account.ID})
			assert.Equal(w, []int{1, 1}, []int{result.NewClients, result.NewAccounts})
			assert.Len(w, result.Rows[2].Account.CVU, 22)
			expect([]string{"unchanged"}, invoice("9-2", "1"))

			on := func(account int64, taxID string) bulk.Document {
				return with(invoice("9-4", "1"), func(d *bulk.Document) { d.AccountID, d.TaxID = account, taxID })
			}
			expect([]string{"rejected no-such-account"}, on(999999, ""))
			expect([]string{"rejected account-of-another"}, on(north, club))
			expect([]string{"created"}, on(north, ""))

			clubs := with(invoice("9-5", "1"), func(d *bulk.Document) { d.TaxID, d.BusinessName = club, "" })
			expect([]string{"rejected no-business-name"}, clubs)
			_, err := w.fake.Client().Accounts.Disable(w.Context(), w.account(club, ""))
			require.NoError(w, err)
			expect([]string{"rejected account-disabled"}, clubs)
		})
	}
}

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
			assert.Equal(w, []string{"created", "rejected no-parent"}, outcomes(result)[5:])
			assert.Equal(w, result.Rows[want].ReceivableID, w.fake.Receivables()[5].ParentID)
		})
	}
}
