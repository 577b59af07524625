package maxpay_test

import (
	"cmp"
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

func (w world) upload(t *testing.T, legalNumber, externalID string) int64 {
	result, err := bulk.Upload(t.Context(), w.journaled(t, nil), []bulk.Document{{
		LegalNumber: legalNumber, ExternalID: externalID, AccountID: w.account, Type: maxpay.Invoice, Amount: w.invoice().Amount,
	}}, bulk.Options{})
	require.NoError(t, err)
	return result.Rows[0].ReceivableID
}

// seedHistory stores n numbered invoices of last year, a minute apart, on some accounts.
func (w world) seedHistory(n int, accounts ...int64) {
	for i := range n {
		created := w.fake.Now().AddDate(-1, 0, 0).Add(time.Duration(i) * time.Minute)
		w.fake.SeedReceivable(maxpaytest.Receivable{
			AccountID: accounts[i%len(accounts)], Amount: 1_00, LegalNumber: fmt.Sprintf("FB-0009-%08d", i+1), CreationDate: created,
		})
	}
}

func TestEnsureFindsWhatAnUploadStored(t *testing.T) {
	for _, tc := range []struct{ uploadedNumber, uploadedID, number, id string }{
		{"FA-0001-00012345", "", "0001-00012345", ""},
		{"FA-0001-00012345", "", "A000100012345", "77"},
		{"0001-00012345", "", "FA-0001-00012345", ""},
		{"", "77", "", "77"},
		{"", "77", "FA-0001-00012345", "77"},
	} {
		t.Run(fmt.Sprint(tc), func(t *testing.T) {
			underEachBehavior(t, func(t *testing.T, w world, _ maxpaytest.Behavior) {
				earlier := w.invoice()
				earlier.LegalNumber, earlier.ExternalID = "FA-0001-00000001", ""
				require.NoError(t, third(w.Receivables.Ensure(t.Context(), earlier)), "the client has a list that lacks the upload")
				id := w.upload(t, tc.uploadedNumber, tc.uploadedID)

				p := w.invoice()
				p.LegalNumber, p.ExternalID = tc.number, tc.id
				stored, created, err := w.Receivables.Ensure(t.Context(), p)
				require.NoError(t, err)
				assert.Equal(t, id, stored.ID)
				assert.False(t, created)
				assert.Len(t, w.fake.Receivables(), 2)
			})
		})
	}
}

func TestEnsureJudgesARecordWithTheSameSerial(t *testing.T) {
	const same, mismatch, another = "the same", "a mismatch", "another document"
	const own, sameBuyer, otherBuyer = 0, 1, 2
	for name, tc := range map[string]struct {
		account int
		stored  maxpaytest.Receivable
		want    string
	}{
		"no letter":                      {own, maxpaytest.Receivable{LegalNumber: "1-12345"}, same},
		"no letter and another date":     {own, maxpaytest.Receivable{LegalNumber: "1-12345", IssueDate: "1999-11-01"}, mismatch},
		"no letter and another amount":   {own, maxpaytest.Receivable{LegalNumber: "1-12345", Amount: 1_00}, mismatch},
		"no letter, on a second account": {sameBuyer, maxpaytest.Receivable{LegalNumber: "1-12345"}, mismatch},
		"no letter, of another buyer":    {otherBuyer, maxpaytest.Receivable{LegalNumber: "1-12345"}, another},
		"the letter, of another buyer":   {otherBuyer, maxpaytest.Receivable{LegalNumber: "B 1-12345"}, mismatch},
		"another letter":                 {own, maxpaytest.Receivable{LegalNumber: "FA-0001-00012345"}, another},
		"another external id":            {own, maxpaytest.Receivable{LegalNumber: "FB-0001-00012345", ExternalID: "other"}, mismatch},
		"cancelled":                      {own, maxpaytest.Receivable{LegalNumber: "B 1-12345", Status: "DISABLED"}, mismatch},
	} {
		for _, history := range []int{0, 3000} { // the whole list is read, or only narrow ones
			t.Run(fmt.Sprint(name, history), func(t *testing.T) {
				inBubble(t, func(t *testing.T, w world) {
					branch := w.fake.SeedClient(maxpaytest.Client{
						BusinessName: "Oeste", TaxID: "33710003330", BranchExternalCode: "2", BranchDescription: "2", BranchReferenceAddress: "2",
					})
					accounts := []int64{w.account, w.fake.SeedAccount(maxpaytest.Account{ClientID: branch.ID}).ID, seedAccount(w.fake, kioskTaxID)}
					w.seedHistory(history, seedAccount(w.fake, "30710004443"))
					p := w.invoice()
					p.LegalNumber, p.IssueDate = "FB-0001-00012345", maxpay.MustParseDate("1999-12-20")
					stored := tc.stored
					stored.AccountID, stored.Amount = accounts[tc.account], cmp.Or(stored.Amount, 45000_00)
					stored.IssueDate = cmp.Or(stored.IssueDate, p.IssueDate.String())
					w.fake.SeedReceivable(stored)

					_, created, err := w.Receivables.Ensure(t.Context(), p)
					if tc.want == mismatch {
						require.NotEmpty(t, as[*maxpay.MismatchError](t, err).Differences)
					} else {
						require.NoError(t, err)
					}
					assert.Equal(t, tc.want == another, created)
					assert.Equal(t, tc.want == another, len(w.fake.Receivables()) == history+2)
					assert.LessOrEqual(t, len(w.requests("GET", "/v1/receivables")), 20)
				})
			})
		}
	}
}

func TestAnExternalIDIsLookedForTenDaysBeforeItsIssueDate(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		other := seedAccount(w.fake, kioskTaxID)
		w.seedHistory(6000, other)
		p := w.unnumbered()
		p.IssueDate = maxpay.DateOf(w.fake.Now())
		w.fake.SeedReceivable(maxpaytest.Receivable{AccountID: other, Amount: 45000_00, ExternalID: p.ExternalID, CreationDate: w.fake.Now().AddDate(0, 0, -9)})

		mismatch := as[*maxpay.MismatchError](t, third(w.Receivables.Ensure(t.Context(), p)))
		assert.Equal(t, "receivableAccountId", mismatch.Differences[0].Field)
		assert.Len(t, w.requests("GET", "/v1/receivables"), 4, "a count and three narrow lists")
	})
}

func TestADocumentStoredTwiceIsNeverASuccess(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		var uploaded int64
		overtaken := w.with(t, func(c *maxpay.Config) {
			c.OnAttempt = func(a maxpay.Attempt) {
				if a.Method == http.MethodPost && a.Path == "/receivables" {
					uploaded = w.fake.SeedReceivable(maxpaytest.Receivable{AccountID: w.account, Amount: 45000_00, LegalNumber: "FA-0001-00012345"}).ID
				}
			}
		})
		for _, c := range []*maxpay.Client{overtaken, w.Client} {
			duplicate := as[*maxpay.DuplicateError](t, third(c.Receivables.Ensure(t.Context(), w.invoice())))
			assert.Equal(t, []int64{w.fake.Receivables()[0].ID, uploaded}, duplicate.IDs)
		}
		require.NoError(t, w.Receivables.Disable(t.Context(), uploaded))
		require.NoError(t, third(w.Receivables.Ensure(t.Context(), w.invoice())))
	})
}

func TestRecordsWithNoNameOnAServerThatDropsExternalIDs(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		for i := range 3 {
			p := w.unnumbered()
			p.ExternalID = fmt.Sprint("fee-", i)
			require.NoError(t, second(w.Receivables.Create(t.Context(), p)), "the journal knows whose the identical ones are")
		}
		w.fake.Advance(25 * time.Hour)
		edited := w.unnumbered()
		edited.ExternalID, edited.Amount = "fee-1", maxpay.MustParseAmount("1")
		require.ErrorIs(t, third(w.journaled(t, nil).Receivables.Ensure(t.Context(), edited)), maxpay.ErrUnsettled)
		assert.Len(t, w.fake.Receivables(), 3)
	}, maxpaytest.WithBehavior(maxpaytest.Behavior{DropExternalID: true}))
}

func TestLookUpsCostOneListingAndLittleMore(t *testing.T) {
	const stored, fresh = 4000, 400
	transfer := func(t *testing.T, c *maxpay.Client, id string) error {
		p := payout
		p.ExternalID = id
		return third(c.Transfers.Ensure(t.Context(), p))
	}
	for _, filters := range []maxpaytest.UnlistedFilters{maxpaytest.FiltersApplied, maxpaytest.FiltersIgnored, maxpaytest.FiltersRefused} {
		for _, kind := range []string{"transfers", "numbered", "unnumbered"} {
			t.Run(fmt.Sprint(kind, filters), func(t *testing.T) {
				inBubble(t, func(t *testing.T, w world) {
					if kind == "transfers" {
						for i := range stored {
							body := fmt.Appendf(nil, `{"externalId":"old-%d","type":"OUTGOING_TRANSFER","sourceAccountId":501,"amount":1,"currencyCode":"ARS","destination":{"alias":"molino.del.sur"}}`, i)
							require.NoError(t, second(w.Do(t.Context(), "POST", "/transfers", nil, body, maxpay.WithIdempotencyKey(fmt.Sprint(i)))))
						}
					} else {
						w.seedHistory(stored, w.account, seedAccount(w.fake, kioskTaxID))
					}
					if kind == "transfers" && filters == maxpaytest.FiltersApplied {
						require.NoError(t, transfer(t, w.fake.Client(), "first"))
						assert.LessOrEqual(t, w.fake.Stats().Requests-(stored+1), 5)
					}

					before := w.fake.Stats().Requests
					var next atomic.Int32
					assert.Equal(t, make([]error, 32), crowd(32, func() (err error) {
						for i := next.Add(1); i <= fresh && err == nil; i = next.Add(1) {
							p := w.unnumbered()
							p.ExternalID, p.IssueDate = fmt.Sprint("new-", i), maxpay.DateOf(w.fake.Now())
							switch kind {
							case "transfers":
								err = transfer(t, w.Client, p.ExternalID)
								continue
							case "numbered":
								p.LegalNumber = fmt.Sprintf("FA-0009-%08d", i)
							}
							err = third(w.Receivables.Ensure(t.Context(), p))
						}
						return err
					}))
					requests := w.fake.Stats().Requests - before
					t.Log(requests, "requests")
					assert.LessOrEqual(t, requests, stored/200+fresh*12/10)
				}, maxpaytest.WithBehavior(maxpaytest.Behavior{UnlistedFilters: filters}), maxpaytest.WithLatency(40*time.Millisecond))
			})
		}
	}
}

func TestFiscalNumber(t *testing.T) {
	for documentType, want := range map[string]string{
		"1": "FA-0004-00000011", "Factura B": "FB-0004-00000011", "003": "NCA-0004-00000011", "201": "FCEA-0004-00000011",
		"Factura": "0004-00000011", "N/C": "NC-0004-00000011", "": "", "A": "", "999": "", "FCE": "",
	} {
		got, err := maxpay.FiscalNumber(documentType, 4, 11)
		assert.Equal(t, want, got)
		assert.Equal(t, want == "", err != nil, documentType)
	}
	require.Error(t, second(maxpay.FiscalNumber("1", -1, 11)))
	require.Error(t, second(maxpay.FiscalNumber("1", 4, 100_000_000)))
}
