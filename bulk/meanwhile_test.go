package bulk_test

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

var dropIDs = maxpaytest.WithBehavior(maxpaytest.Behavior{DropExternalID: true})

func withID(d bulk.Document, externalID string) bulk.Document {
	d.ExternalID = externalID
	return d
}

func TestARowThatABatchsListingShowsIsNotSentSingly(t *testing.T) {
	for legalNumber, want := range map[string]string{"1-1": "unknown unconfirmed", "": "conflict stored-ambiguously"} {
		inBubble(t, func(w world) {
			account, docs := w.account(taxID(0), ""), invoices(30, 1)
			docs[0].ExternalID = "77"
			w.fake.Inject(maxpaytest.Fault{Method: "POST", Path: batchPath, Status: 500, Times: -1})
			result := w.uploadAround(func() { w.stored(account, legalNumber, 1_00, 0) }, bulk.Options{}, docs...)
			assert.Equal(w, want, outcomes(result)[0])
			assert.Len(w, w.fake.Receivables(), 30)
		})
	}
}

func TestANoteThatTheInvoicesListingShowsIsNotSent(t *testing.T) {
	inBubble(t, func(w world) {
		account := w.account(taxID(0), "")
		parent := w.stored(account, "FA-0001-00000001", 1_00, 0)
		w.fake.Inject(maxpaytest.Fault{Method: "POST", Path: batchPath, Status: 500, Times: -1})
		result := w.uploadAround(func() {
			w.fake.SeedReceivable(maxpaytest.Receivable{AccountID: account, Type: "CREDIT_NOTE", ParentID: parent, LegalNumber: "NC A 1-1", Amount: 50})
		}, bulk.Options{}, withNotes(invoices(30, 1), 1)...)
		assert.Equal(w, bulk.Unchanged, result.Rows[30].Outcome)
		assert.Len(w, w.fake.Receivables(), 31)
	})
}

func TestARecordThatIsNewerThanTheCountsIsRead(t *testing.T) {
	inBubble(t, func(w world) {
		account := w.account(kiosk, "")
		var once sync.Once
		client := w.clientThrough(func(r *http.Request, fake http.RoundTripper) (*http.Response, error) {
			if query := r.URL.Query(); r.URL.Path == "/v1/receivables" && !query.Has("fromDate") && !query.Has("toDate") {
				once.Do(func() {
					time.Sleep(time.Second)
					w.stored(account, "1-1", 1_00, 0)
				})
			}
			return fake.RoundTrip(r)
		})
		result, err := bulk.Upload(w.Context(), client, []bulk.Document{invoice("FA-0001-00000001", "1")}, bulk.Options{})
		require.NoError(w, err)
		assert.Equal(w, bulk.Unchanged, result.Rows[0].Outcome)
		assert.Zero(w, w.writes())
	})
}

// createByID stores an invoice with an external id and no number.
func (w world) createByID(externalID, amount string) int64 {
	r, err := w.fake.Client().Receivables.Create(w.Context(), maxpay.ReceivableParams{
		ExternalID: externalID, AccountID: w.account(kiosk, ""), Type: maxpay.Invoice, Amount: maxpay.MustParseAmount(amount),
	})
	require.NoError(w, err)
	return r.ID
}

func TestARowThatTheJournalMayKnowGoesInNoBatch(t *testing.T) {
	inBubble(t, func(w world) {
		id := w.createByID("77", "11")
		w.fake.Advance(25 * time.Hour)
		result := w.upload(bulk.Options{}, append(invoices(30, 1), withID(invoice("FA-0004-00000011", "10"), "77"))...)
		assert.Equal(w, "conflict stored-differently", outcomes(result)[30])
		assert.Equal(w, id, result.Rows[30].ReceivableID)
		assert.Len(w, w.fake.Receivables(), 31)
		assert.Equal(w, 1, w.fake.Stats().ByRoute["POST "+batchPath])
	}, dropIDs)
}

func TestACancelledRecordWithNoNameDoesNotComeBack(t *testing.T) {
	inBubble(t, func(w world) {
		require.NoError(w, w.fake.Client().Receivables.Disable(w.Context(), w.stored(w.account(kiosk, ""), "", 10_00, 0)))
		w.expect([]string{"conflict stored-ambiguously"}, withID(invoice("", "10"), "78"))
		assert.Len(w, w.fake.Receivables(), 1)
	}, dropIDs)
}

func TestARowWhoseHolderCannotBeLookedUpIsUnknown(t *testing.T) {
	inBubble(t, func(w world) {
		w.account(kiosk, "")
		result, err := bulk.Upload(w.Context(), w.fake.Client(), []bulk.Document{invoice("1-1", "1")}, bulk.Options{Progress: func(p bulk.Progress) {
			if p.Stage == bulk.Sending && p.Done == 0 {
				w.fake.Inject(
					maxpaytest.Fault{Method: "POST", Path: "/v1/receivables", Kind: maxpaytest.FailAfter, Status: 500},
					maxpaytest.Fault{Method: "GET", Status: 401, Times: -1})
			}
		}})
		require.ErrorContains(w, err, "401")
		assert.Equal(w, []string{"unknown no-answer"}, outcomes(result))
		assert.Len(w, w.fake.Receivables(), 1)
	}, maxpaytest.WithBehavior(maxpaytest.Behavior{ForgetFailedKeys: true, OmitExistingID: true}))
}

func TestARowWhoseKeyIsHeldByItsSerialWithAnotherAmountIsAConflict(t *testing.T) {
	inBubble(t, func(w world) {
		first := func() { w.upload(bulk.Options{}, withID(invoice("FA-0001-00000001", "1"), "77")) }
		result := w.uploadAround(first, bulk.Options{}, withID(invoice("1-1", "1.01"), "77"))
		assert.Equal(w, []string{"conflict stored-differently"}, outcomes(result))
		assert.Len(w, w.fake.Receivables(), 1)
	})
}

func TestABuyersHistoryIsReadBeforeManyRowsAreSent(t *testing.T) {
	for _, buyers := range []int{1, 50} { // by account, and as the company's list
		t.Run(fmt.Sprint(buyers), func(t *testing.T) {
			onEveryServer(t, func(w world) {
				id := w.fake.SeedReceivable(maxpaytest.Receivable{
					AccountID: w.accounts(buyers)[0], LegalNumber: "A 1-1", Amount: 1_00,
					IssueDate: today.AddDays(-30).String(), CreationDate: w.fake.Now().Add(-30 * day),
				}).ID
				result := w.upload(bulk.Options{}, invoices(250, buyers)...)
				assert.Equal(w, id, result.Rows[0].ReceivableID)
				assert.Equal(w, 249, result.Count(bulk.Created))
			})
		})
	}
}

func TestARecordThatIsOlderThanTheBatchIsSeenBeforeARowGoesSingly(t *testing.T) {
	inBubble(t, func(w world) {
		account, docs := w.account(taxID(0), ""), invoices(30, 1)
		w.stored(account, "", 7_00, 0) // so that a row with an external id goes singly
		docs[0].ExternalID = "77"
		result := w.uploadAround(func() {
			w.stored(account, "", 1_00, 0)
			w.fake.Advance(time.Minute)
		}, bulk.Options{}, docs...)
		assert.Equal(w, "conflict stored-ambiguously", outcomes(result)[0])
		assert.Len(w, w.fake.Receivables(), 31)
	})
}

func TestANamelessRecordThatArrivesDuringTheSendIsReported(t *testing.T) {
	inBubble(t, func(w world) {
		account := w.account(kiosk, "")
		result := w.uploadAround(func() { w.stored(account, "", 1_00, 0) }, bulk.Options{}, withID(invoice("FA-0001-00000001", "1"), "77"))
		assert.Equal(w, []string{"conflict stored-ambiguously"}, outcomes(result))
	})
}

func TestARecordMadeMeanwhileIsJudgedByItsOwnValues(t *testing.T) {
	inBubble(t, func(w world) {
		account := w.account(kiosk, "")
		meanwhile := func() {
			w.fake.SeedReceivable(maxpaytest.Receivable{AccountID: account, LegalNumber: "A", Amount: 10_00, DueDate: "2000-03-01"})
			w.fake.SeedReceivable(maxpaytest.Receivable{AccountID: account, LegalNumber: "B", Amount: 10_00, Status: "SETTLED"})
		}
		dueSooner := with(invoice("A", "10"), func(d *bulk.Document) { d.DueDate = today.AddDays(30) })

		result := w.uploadAround(meanwhile, bulk.Options{}, dueSooner, invoice("B", "10"), note("NC", "1", "B"))

		assert.Equal(t, []string{"created other-due-date", "created", "rejected parent-closed"}, outcomes(result))
	})
}
