package bulk_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

func TestARecordIsFoundWhereverItIs(t *testing.T) {
	const differently, ambiguously = "conflict stored-differently", "conflict stored-ambiguously"
	var undated maxpay.Date
	for name, tc := range map[string]struct {
		owner, legalNumber string
		age                time.Duration
		storedDate         maxpay.Date
		rowDate            maxpay.Date
		want               string
	}{
		"created 12 days before its issue date":  {kiosk, "4-11", 12 * day, today, today, "unchanged"},
		"the same, in our own spelling":          {kiosk, "FB-0004-00000011", 20 * day, today, today, "unchanged"},
		"old, with no issue date":                {kiosk, "4-11", 300 * day, undated, today, "unchanged"},
		"old, for a row with no issue date":      {kiosk, "4-11", 300 * day, today.AddDays(-300), undated, "unchanged"},
		"old, with another issue date":           {kiosk, "B 4-11", 30 * day, today.AddDays(-30), today, "unchanged other-issue-date"},
		"another buyer's":                        {club, "B 4-11", 0, today, today, differently},
		"another buyer's, and old":               {club, "B 4-11", 30 * day, today, today, differently},
		"no letter and another date, 9 days old": {kiosk, "4-11", 9 * day, today.AddDays(-9), today, ambiguously},
	} {
		t.Run(name, func(t *testing.T) {
			onEveryServer(t, func(w world) {
				id := w.fake.SeedReceivable(maxpaytest.Receivable{
					AccountID: w.account(tc.owner, ""), LegalNumber: tc.legalNumber, Amount: 10_00,
					IssueDate: tc.storedDate.String(), CreationDate: w.fake.Now().Add(-tc.age),
				}).ID
				doc := with(invoice("FB-0004-00000011", "10"), func(d *bulk.Document) { d.IssueDate = tc.rowDate })
				assert.Equal(w, id, w.expect([]string{tc.want}, doc).Rows[0].ReceivableID)
				assert.Zero(w, w.writes())
			})
		})
	}
}

func TestIssueDatesFarApartAreReadOneByOne(t *testing.T) {
	inBubble(t, func(w world) {
		w.crowd(day) // issued between the two rows
		early := today.AddDays(-600)
		w.fake.SeedReceivable(maxpaytest.Receivable{AccountID: w.account(club, ""), LegalNumber: "A 1-1", Amount: 1, IssueDate: early.String()})
		w.upload(bulk.Options{}, invoice("FA-0001-00000002", "1"))

		before := w.fake.Stats().ByRoute["GET /v1/receivables"]
		w.expect([]string{"conflict stored-differently", "unchanged"},
			with(invoice("FA-0001-00000001", "1"), func(d *bulk.Document) { d.IssueDate = early }), invoice("FA-0001-00000002", "1"))
		assert.Less(w, w.fake.Stats().ByRoute["GET /v1/receivables"]-before, 10)
	})
}

func TestAServerThatRefusesTheIssueDateFilterIsReadWhole(t *testing.T) {
	inBubble(t, func(w world) {
		w.crowd(400 * day)
		w.stored(w.account(club, ""), "A 1-1", 1_00, 30*day)
		client := w.clientThrough(func(r *http.Request, fake http.RoundTripper) (*http.Response, error) {
			r = r.Clone(r.Context())
			r.URL.RawQuery = strings.Replace(r.URL.RawQuery, "fromIssueDate=", "fromIssueDate=x", 1)
			return fake.RoundTrip(r)
		})
		result, err := bulk.Upload(w.Context(), client, []bulk.Document{invoice("FA-0001-00000001", "1")}, bulk.Options{})
		require.NoError(w, err)
		assert.Equal(w, []string{"conflict stored-differently"}, outcomes(result))
	})
}

func TestANumberThatAnotherBuyerHoldsIsAConflictInADryRunToo(t *testing.T) {
	onEveryServer(t, func(w world) {
		doc := invoice("FA-0004-00000011", "10")
		w.stored(w.account(club, ""), doc.LegalNumber, 10_00, 300*day)
		for _, dryRun := range []bool{true, false} {
			assert.Equal(w, []string{"conflict stored-differently"}, outcomes(w.upload(bulk.Options{DryRun: dryRun}, doc)))
		}
	})
}

func TestARecordThatOnlyTheServerFindsIsNotReportedAsCreated(t *testing.T) {
	for _, omitID := range []bool{false, true} {
		inBubble(t, func(w world) {
			account, doc := w.account(kiosk, ""), invoice("FA-0004-00000011", "10")
			missedByThePlan := func() { w.stored(account, doc.LegalNumber, 10_00, 20*day) }
			assert.Equal(w, []string{"unchanged"}, outcomes(w.uploadAround(missedByThePlan, bulk.Options{}, doc)))
		}, maxpaytest.WithBehavior(maxpaytest.Behavior{OmitExistingID: omitID}))
	}
}

func TestAnAnnulledRowFindsItsRecordInAnySpelling(t *testing.T) {
	annulled := func(amount string) bulk.Document {
		return with(invoice("FA-0004-00000011", amount), func(d *bulk.Document) { d.Skip, d.Annulled = &bulk.Reason{Code: "annulled"}, true })
	}
	for name, tc := range map[string]struct {
		stored string
		docs   []bulk.Document
		want   []string
	}{
		"with its letter":       {"A 4-11", []bulk.Document{annulled("0")}, []string{"conflict annulled-and-stored"}},
		"with none":             {"4-11", []bulk.Document{annulled("10")}, []string{"conflict annulled-and-stored"}},
		"with none, and zeroed": {"4-11", []bulk.Document{annulled("0")}, []string{"conflict stored-ambiguously"}},
		"another letter":        {"B 4-11", []bulk.Document{annulled("10")}, []string{"skipped annulled"}},
		"a valid row has it": {"FA-0004-00000011", []bulk.Document{annulled("10"), invoice("4-11", "10")},
			[]string{"skipped annulled", "unchanged"}},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(w world) {
				w.stored(w.account(kiosk, ""), tc.stored, 10_00, 0)
				w.expect(tc.want, tc.docs...)
			})
		})
	}
}

func TestADocumentStoredTwiceIsAConflictUntilOneIsDisabled(t *testing.T) {
	for _, rows := range []int{1, 30} { // sent singly, and in a batch
		for disabled := range 2 {
			t.Run(fmt.Sprint(rows, " rows, copy ", disabled), func(t *testing.T) {
				onEveryServer(t, func(w world) {
					docs := invoices(rows, 1)
					var ids [2]int64
					otherLayout := func() {
						ids[0] = w.upload(bulk.Options{}, with(docs[0], func(d *bulk.Document) { d.LegalNumber = "0001-00000001" })).Rows[0].ReceivableID
						w.fake.Advance(time.Minute)
						w.stored(w.account(club, ""), "", 1, 0)
					}
					causing := w.uploadAround(otherLayout, bulk.Options{}, docs...)
					ids[1] = causing.Rows[0].ReceivableID
					for _, result := range []*bulk.Result{causing, w.upload(bulk.Options{}, docs...)} {
						require.Equal(w, "conflict stored-twice", outcomes(result)[0])
						assert.Contains(w, result.Rows[0].Reason.Text, fmt.Sprintf("%d and %d", ids[0], ids[1]))
						assert.Equal(w, 1, result.Count(bulk.Conflict))
					}

					require.NoError(w, w.fake.Client().Receivables.Disable(w.Context(), ids[disabled]))
					mended := w.expect([]string{"unchanged", "created"}, withNotes(docs[:1], 1)...)
					assert.Equal(w, ids[1-disabled], mended.Rows[0].ReceivableID)
				})
			})
		}
	}
}

func TestTwoCopiesThatAppearAfterThePlanAreAConflict(t *testing.T) {
	inBubble(t, func(w world) {
		account := w.account(kiosk, "")
		result := w.uploadAround(func() {
			w.stored(account, "4-11", 10_00, 0)
			w.stored(account, "FA-0004-00000011", 10_00, 0)
		}, bulk.Options{}, invoice("FA-0004-00000011", "10"))
		assert.Equal(w, []string{"conflict stored-twice"}, outcomes(result))
	}, maxpaytest.WithBehavior(maxpaytest.Behavior{OmitExistingID: true}))
}

func TestARowIsUnknownIfTheLookForASecondCopyFails(t *testing.T) {
	inBubble(t, func(w world) {
		result, err := bulk.Upload(w.Context(), w.fake.Client(), invoices(1, 1), bulk.Options{Progress: func(p bulk.Progress) {
			if p.Stage == bulk.Sending && p.Done == 1 {
				w.fake.Inject(maxpaytest.Fault{Status: 503, Times: -1})
			}
		}})
		require.ErrorContains(w, err, "503")
		assert.Equal(w, []string{"unknown unconfirmed"}, outcomes(result))
	})
}

func TestTwoRunsAtOnceAgreeOnANoteThatARulePlaces(t *testing.T) {
	onEveryServer(t, func(w world) {
		w.account(kiosk, "")
		opts := bulk.Options{CreditNoteParent: bulk.LatestInvoice}
		docs := []bulk.Document{invoice("FA-0001-00000001", "100"), note("NCA-0001-00000001", "60", "")}
		result := w.uploadAround(func() { w.upload(opts, docs...) }, opts, docs...)
		assert.Equal(w, 2, result.Count(bulk.Created)+result.Count(bulk.Unchanged), outcomes(result))
	})
}

func TestAnotherExternalIDIsAConflict(t *testing.T) {
	inBubble(t, func(w world) {
		doc := invoice("FA-0004-00000011", "10")
		w.expect([]string{"created"}, with(doc, func(d *bulk.Document) { d.ExternalID = "7" }))
		w.expect([]string{"unchanged"}, doc)
		w.expect([]string{"conflict stored-differently"}, with(doc, func(d *bulk.Document) { d.ExternalID = "8" }))
	})
}

// uploadUnreadable uploads through a server that spoils a text wherever it is in a reply.
func (w world) uploadUnreadable(text, spoiled string, docs ...bulk.Document) []string {
	client := w.clientThrough(func(r *http.Request, fake http.RoundTripper) (*http.Response, error) {
		resp, err := fake.RoundTrip(r)
		if err != nil {
			return nil, err
		}
		defer resp.Body.Close()
		body, err := io.ReadAll(resp.Body)
		reply := *resp
		reply.Body, reply.ContentLength = io.NopCloser(bytes.NewReader(bytes.ReplaceAll(body, []byte(text), []byte(spoiled)))), -1
		return &reply, err
	})
	result, err := bulk.Upload(w.Context(), client, docs, bulk.Options{})
	require.NoError(w, err)
	return outcomes(result)
}

func TestNothingIsSentToAnAccountWhoseListHasAnUnreadableRow(t *testing.T) {
	onEveryServer(t, func(w world) {
		account := w.account(kiosk, "")
		w.stored(account, "4-11", 777_77, 0)
		w.stored(account, "4-12", 10_00, 0)
		clubs := with(invoice("FA-0004-00000013", "10"), func(d *bulk.Document) { d.TaxID = club })
		got := w.uploadUnreadable("777.77", `"many"`, invoice("FA-0004-00000011", "777.77"), invoice("FA-0004-00000012", "10"), clubs)
		assert.Equal(w, []string{"notAttempted list-incomplete", "unchanged", "created"}, got)
	})
}

func TestNoNoteIsSentIfItsAccountsHistoryHasAnUnreadableRow(t *testing.T) {
	inBubble(t, func(w world) {
		w.crowd(400 * day)
		account := w.account(kiosk, "")
		for legalNumber, amount := range map[string]maxpaytest.Cents{"FA-0004-00000011": 777_77, "4-11": 10_00} {
			w.fake.SeedReceivable(maxpaytest.Receivable{
				AccountID: account, LegalNumber: legalNumber, Amount: amount,
				IssueDate: today.AddDays(-40).String(), CreationDate: w.fake.Now().Add(-40 * day),
			})
		}
		got := w.uploadUnreadable("777.77", `"many"`, note("NCA-0004-00000001", "5", "4-11"))
		assert.Equal(w, []string{"notAttempted list-incomplete"}, got)
		assert.Zero(w, w.writes())
	})
}

func TestAStoredNoteIsNoConflictBecauseItsParentCannotBeRead(t *testing.T) {
	inBubble(t, func(w world) {
		n := note("NCA-0004-00000001", "5", "FA-0004-00000011")
		w.upload(bulk.Options{}, invoice("FA-0004-00000011", "777.77"), n)
		assert.Equal(w, []string{"notAttempted list-incomplete"}, w.uploadUnreadable("777.77", `"many"`, n))
	})
}

func TestAnUnreadableAccountHoldsUpOnlyItsBuyer(t *testing.T) {
	inBubble(t, func(w world) {
		id := w.account(taxID(0), "")
		got := w.uploadUnreadable(fmt.Sprintf(`"id":%d,`, id), `"id":[],`, invoices(3, 3)...)
		assert.Equal(w, []string{"notAttempted list-incomplete", "created", "created"}, got)
		assert.Len(w, w.fake.Accounts(), 3)
	})
}

func TestAConflictNamesEveryCopy(t *testing.T) {
	inBubble(t, func(w world) {
		account := w.account(kiosk, "")
		for _, spelling := range []string{"4-11", "A000400000011", "FA-0004-00000011"} {
			w.stored(account, spelling, 10_00, 0)
		}
		result := w.uploadAround(func() {}, bulk.Options{}, invoice("FA-0004-00000011", "10"))
		assert.Equal(w, "it is stored more than once, as receivables 100001, 100002 and 100003", result.Rows[0].Reason.Text)
	})
}
