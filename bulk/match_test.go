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
		"its number is another row's record": {map[string]maxpaytest.Cents{"4-11": 10_00},
			[]bulk.Document{a, with(invoice("4-11", "7"), func(d *bulk.Document) { d.TaxID = club })}, []string{"unchanged", differently}},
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

func TestWhatMayBeStoredElsewhereIsNotCreated(t *testing.T) {
	a := invoice("FA-0004-00000011", "10")
	for name, tc := range map[string]struct {
		seed func(w world)
		doc  bulk.Document
		want string
	}{
		"FC for any factura": {func(w world) { w.stored(w.account(kiosk, ""), "FC-0004-00000011", 10_00, 0) }, a, "conflict stored-ambiguously"},
		"A for an FCE A": {func(w world) { w.stored(w.account(kiosk, ""), "A0000400000011", 10_00, 0) },
			invoice("FCEA-0004-00000011", "10"), "conflict stored-ambiguously"},
		"on a disabled account": {func(w world) {
			old := w.account(kiosk, "old")
			w.stored(old, "4-11", 10_00, 0)
			w.account(kiosk, "")
			_, err := w.fake.Client().Accounts.Disable(w.Context(), old)
			require.NoError(w, err)
		}, a, "unchanged"},
		"on another branch": {func(w world) { w.stored(w.account(kiosk, ""), "4-11", 10_00, 0) },
			with(a, func(d *bulk.Document) { d.BranchCode = "N" }), "conflict stored-differently"},
		"for another CUIT": {func(w world) { w.stored(w.account(club, ""), "FA-A 00004-00000011", 10_00, 0) }, a, "conflict stored-differently"},
		"dated ahead": {func(w world) { w.stored(w.account(kiosk, ""), "4-11", 10_00, 0) },
			with(a, func(d *bulk.Document) { d.IssueDate = today.AddDays(20) }), "unchanged"},
		"under its id, which was dropped": {func(w world) { w.stored(w.account(kiosk, ""), "77", 10_00, 0) },
			with(a, func(d *bulk.Document) { d.ExternalID = "77" }), "unchanged"},
		"with no name at all": {func(w world) {
			w.fake.SeedReceivable(maxpaytest.Receivable{AccountID: w.account(kiosk, ""), Amount: 10_00, IssueDate: today.String()})
		}, with(a, func(d *bulk.Document) { d.ExternalID = "77" }), "conflict stored-ambiguously"},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(w world) {
				tc.seed(w)
				w.expect([]string{tc.want}, tc.doc)
				assert.Len(w, w.fake.Receivables(), 1)
			})
		})
	}
}

func TestTheHeadOfficeIsNotItsOnlyBranch(t *testing.T) {
	inBubble(t, func(w world) {
		north := w.account(kiosk, "N")
		for _, number := range []string{"1-1", "1-2"} {
			row := w.expect([]string{"created"}, with(invoice(number, "1"), func(d *bulk.Document) { d.HeadOffice = true })).Rows[0]
			assert.NotEqual(w, north, row.Account.ID)
		}
	})
}

func TestADocumentAnnulledAfterItsUploadNeedsAPerson(t *testing.T) {
	inBubble(t, func(w world) {
		a := invoice("FA-0004-00000011", "10")
		annulled := with(a, func(d *bulk.Document) { d.Skip, d.Annulled = &bulk.Reason{Code: "annulled"}, true })
		w.expect([]string{"skipped annulled"}, annulled)
		assert.Zero(w, w.writes())
		id := w.expect([]string{"created"}, a).Rows[0].ReceivableID
		w.expect([]string{"conflict annulled-and-stored"}, annulled)
		require.NoError(w, w.fake.Client().Receivables.Disable(w.Context(), id))
		w.expect([]string{"skipped annulled"}, annulled)
	})
}

func TestAFacturaCOfAnotherDayIsAnotherDocument(t *testing.T) {
	inBubble(t, func(w world) {
		w.upload(bulk.Options{}, with(invoice("FC-0001-00000001", "10"), func(d *bulk.Document) { d.IssueDate = today.AddDays(-30) }))
		w.expect([]string{"created"}, invoice("FA-0001-00000001", "10"))
	})
}

func TestARecordSentEarlierWithOnlyAnIDIsNotSentAgain(t *testing.T) {
	for name, tc := range map[string]struct {
		amount    string
		issueDate maxpay.Date
		others    int
		want      string
	}{
		"with no date":             {"10", maxpay.Date{}, 0, "conflict stored-ambiguously"},
		"with no date, in a batch": {"10", maxpay.Date{}, 30, "conflict stored-ambiguously"},
		// The plan cannot tell these from a stranger's. The key that they were sent under can.
		"with another date":   {"10", today.AddDays(-1), 0, "unchanged other-issue-date"},
		"with another amount": {"11", today, 0, "conflict stored-differently"},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(w world) {
				r, err := w.fake.Client().Receivables.Create(w.Context(), maxpay.ReceivableParams{
					ExternalID: "77", AccountID: w.account(kiosk, ""), Type: maxpay.Invoice,
					Amount: maxpay.MustParseAmount(tc.amount), IssueDate: tc.issueDate,
				})
				require.NoError(w, err)
				doc := with(invoice("FA-0004-00000011", "10"), func(d *bulk.Document) { d.ExternalID = "77" })
				result := w.upload(bulk.Options{}, append([]bulk.Document{doc}, invoices(tc.others, 1)...)...)
				assert.Equal(w, tc.want, outcomes(result)[0])
				assert.Equal(w, r.ID, result.Rows[0].ReceivableID)
				assert.Len(w, w.fake.Receivables(), 1+tc.others)
			}, maxpaytest.WithBehavior(maxpaytest.Behavior{DropExternalID: true}))
		})
	}
}

func TestANewBranchHasADescriptionAndAnAddress(t *testing.T) {
	inBubble(t, func(w world) {
		row := func(number, branch, description, address string) bulk.Document {
			return with(invoice(number, "1"), func(d *bulk.Document) {
				d.BranchCode, d.BranchDescription, d.BranchAddress = branch, description, address
			})
		}
		w.upload(bulk.Options{}, row("1-1", "N", "Norte", ""), row("1-2", "N", "", "Mitre 1"), row("1-3", "S", "", ""), row("1-4", "", "Central", "Roca 2"))
		got := map[string][2]string{}
		for _, c := range w.fake.Clients() {
			got[c.BranchExternalCode] = [2]string{c.BranchDescription, c.BranchReferenceAddress}
		}
		assert.Equal(w, map[string][2]string{"N": {"Norte", "Mitre 1"}, "S": {"S", "S"}, "": {}}, got)
	})
}

func TestABranchWhoseKeyWasUsedWithAnotherBodyIsStillCreated(t *testing.T) {
	inBubble(t, func(w world) {
		w.fake.Inject(maxpaytest.Fault{Method: "POST", Path: "/v1/clients", Status: 500})
		_, err := w.fake.Client().Clients.Create(w.Context(), maxpay.ClientParams{BusinessName: "Kiosco Sur SRL", TaxID: kiosk, BranchExternalCode: "N"})
		require.Error(w, err)
		w.expect([]string{"created"}, with(invoice("1-1", "1"), func(d *bulk.Document) { d.BranchCode = "N" }))
		assert.Len(w, w.fake.Clients(), 1)
	}, maxpaytest.WithBehavior(maxpaytest.Behavior{StoreFailures: true}))
}
