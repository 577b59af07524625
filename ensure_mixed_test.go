package maxpay_test

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

// withDefaults returns a client that has the product's own backoff.
func (w world) withDefaults(t *testing.T) *maxpay.Client {
	return w.with(t, func(c *maxpay.Config) { c.MinBackoff, c.MaxBackoff, c.MaxRetryAfter = 0, 0, 0 })
}

func (w world) fee(externalID, number string) maxpay.ReceivableParams {
	return maxpay.ReceivableParams{ExternalID: externalID, LegalNumber: number, AccountID: w.account, Type: maxpay.Invoice, Amount: maxpay.MustParseAmount("45000")}
}

func (w world) uploadOne(t *testing.T, d bulk.Document) bulk.Row {
	result, err := bulk.Upload(t.Context(), w.journaled(t, nil), []bulk.Document{d}, bulk.Options{})
	require.NoError(t, err)
	return result.Rows[0]
}

func TestEnsureSeesANameThatAnUpdateGave(t *testing.T) {
	for name, tc := range map[string]struct{ change, id, number string }{
		"external id":  {`{"externalId":"F-77"}`, "F-77", ""},
		"legal number": {`{"legalNumber":"FA-0001-00012345"}`, "", "0001-00012345"},
	} {
		for _, byAnother := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s, by another client %v", name, byAnother), func(t *testing.T) {
				inBubble(t, func(t *testing.T, w world) {
					draft, _, err := w.Receivables.Ensure(t.Context(), w.fee("ORDER-9", ""))
					require.NoError(t, err)
					editor, later := w.Client, time.Second
					if byAnother {
						editor, later = w.fake.Client(), 61*time.Minute
					}
					require.NoError(t, second(editor.Receivables.Update(t.Context(), draft.ID, json.RawMessage(tc.change))))
					time.Sleep(later)
					_, created, err := w.Receivables.Ensure(t.Context(), w.fee(tc.id, tc.number))
					assert.Equal(t, 1, len(w.fake.Receivables()), "created %v, error %v", created, err)
				})
			})
		}
	}
}

func TestOneTransferUnderTwoKeysIsPaidOnce(t *testing.T) {
	t.Run("at once", func(t *testing.T) {
		inBubble(t, func(t *testing.T, w world) {
			var wg sync.WaitGroup
			var errs [2]error
			wg.Go(func() { errs[0] = second(w.Transfers.Create(t.Context(), payout, maxpay.WithIdempotencyKey("job-1"))) })
			wg.Go(func() { errs[1] = third(w.fake.Client().Transfers.Ensure(t.Context(), payout)) })
			wg.Wait()
			assert.Equal(t, 1, len(w.fake.Transfers()), "%v", errs)
		}, maxpaytest.WithLatency(50*time.Millisecond))
	})
	t.Run("after a doubt", func(t *testing.T) {
		inBubble(t, func(t *testing.T, w world) {
			w.fake.Inject(maxpaytest.Fault{Method: "POST", Path: "/v1/transfers", Status: 504}, maxpaytest.Fault{Method: "POST", Path: "/v1/transfers", Kind: maxpaytest.DropBefore, Times: 7})
			require.ErrorIs(t, second(w.Transfers.Create(t.Context(), payout, maxpay.WithIdempotencyKey("job-1"))), maxpay.ErrOutcomeUnknown)
			err := third(w.Transfers.Ensure(t.Context(), payout))
			w.fake.Advance(5 * time.Minute)
			assert.Equal(t, 1, len(w.fake.Transfers()), "%v", err)
		}, maxpaytest.WithBehavior(maxpaytest.Behavior{LateAttempts: true}))
	})
}

func TestCreateRefusesAnotherBody(t *testing.T) {
	for name, change := range map[string]func(*maxpay.ReceivableParams){
		"route":       func(p *maxpay.ReceivableParams) { p.ExternalRoutingCode = "R-2" },
		"CAE":         func(p *maxpay.ReceivableParams) { p.InvoiceData.AuthCode = "76000000000002" },
		"attachment":  func(p *maxpay.ReceivableParams) { p.AttachmentURI = "https://erp.example/2.pdf" },
		"description": func(p *maxpay.ReceivableParams) { p.Description = "other" },
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, w world) {
				p := w.fee("F-1", "")
				p.InvoiceData.AuthCode, p.AttachmentURI = "76000000000001", "https://erp.example/1.pdf"
				require.NoError(t, second(w.Receivables.Create(t.Context(), p)))
				change(&p)
				assert.Positive(t, as[*maxpay.IdempotencyKeyReuseError](t, second(w.Receivables.Create(t.Context(), p))).ExistingResourceID)
			})
		})
	}
	t.Run("payee", func(t *testing.T) {
		inBubble(t, func(t *testing.T, w world) {
			p := payout
			p.Destination.CounterParty = maxpay.Payee{Name: "Molino", TaxID: kioskTaxID}
			require.NoError(t, second(w.Transfers.Create(t.Context(), p)))
			p.Destination.CounterParty = maxpay.Payee{Name: "Otro", TaxID: "33710003330"}
			assert.Positive(t, as[*maxpay.IdempotencyKeyReuseError](t, second(w.Transfers.Create(t.Context(), p))).ExistingResourceID)
		})
	})
}

func TestALargeCompanyGetsTheSameVerdict(t *testing.T) {
	for _, history := range []int{10, 5000} {
		t.Run(fmt.Sprint("Ensure on the buyer's other branch, history ", history), func(t *testing.T) {
			inBubble(t, func(t *testing.T, w world) {
				w.seedHistory(history, seedAccount(w.fake, kioskTaxID))
				branch := w.fake.SeedClient(maxpaytest.Client{BusinessName: "Mayorista", TaxID: "33710003330", BranchExternalCode: "2", BranchDescription: "x", BranchReferenceAddress: "y"})
				other := w.fake.SeedAccount(maxpaytest.Account{ClientID: branch.ID}).ID
				require.Equal(t, bulk.Created, w.uploadOne(t, bulk.Document{LegalNumber: "FA-0001-00012345", AccountID: other, Type: maxpay.Invoice, Amount: w.invoice().Amount}).Outcome)
				p := w.invoice()
				p.IssueDate = maxpay.DateOf(w.fake.Now())
				err := third(w.Receivables.Ensure(t.Context(), p))
				assert.Equal(t, 1, len(w.fake.Receivables())-history, "%v", err)
			})
		})
	}
}

func TestANumberedRecordIsFoundByItsDroppedExternalID(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		first, _, err := w.Receivables.Ensure(t.Context(), w.fee("77", "FA-0001-00012345"))
		require.NoError(t, err)
		time.Sleep(25 * time.Hour)
		again, _, err := w.Receivables.Ensure(t.Context(), w.fee("77", ""))
		require.NoError(t, err)
		assert.Equal(t, first.ID, again.ID)
	}, maxpaytest.WithBehavior(maxpaytest.Behavior{DropExternalID: true}))
}

func TestCallsWithADeadlineGetThroughALongList(t *testing.T) {
	for _, tc := range []struct {
		perSecond float64
		deadline  time.Duration
	}{{20.0 / 60, 2 * time.Minute}, {2, 30 * time.Second}} {
		t.Run(fmt.Sprint(tc), func(t *testing.T) {
			inBubble(t, func(t *testing.T, w world) {
				w.seedHistory(10000, seedAccount(w.fake, kioskTaxID))
				w.fake.SetRateLimit(tc.perSecond, 5)
				c := w.withDefaults(t)
				for i := range 25 {
					p := w.fee("", fmt.Sprintf("FA-0001-%08d", i+1))
					p.IssueDate = maxpay.DateOf(w.fake.Now())
					ctx, cancel := context.WithTimeout(t.Context(), tc.deadline)
					assert.NoError(t, third(c.Receivables.Ensure(ctx, p)))
					cancel()
				}
			}, maxpaytest.WithoutRequestLog())
		})
	}
}

func TestGoroutinesEnsureOneRecord(t *testing.T) {
	underEachBehavior(t, func(t *testing.T, w world, _ maxpaytest.Behavior) {
		var wg sync.WaitGroup
		clients := []*maxpay.Client{w.withDefaults(t), w.withDefaults(t)}
		for i := range 16 {
			c := clients[i%2]
			wg.Go(func() {
				time.Sleep(time.Duration(i) * 20 * time.Millisecond)
				assert.NoError(t, third(c.Transfers.Ensure(t.Context(), payout)))
				assert.NoError(t, third(c.Receivables.Ensure(t.Context(), w.invoice())))
				assert.NoError(t, third(c.Receivables.Ensure(t.Context(), w.fee("F-2", ""))))
				assert.NoError(t, third(c.Accounts.EnsureForClient(t.Context(), kiosk)))
			})
		}
		wg.Wait()
		assert.Equal(t, []int{1, 2, 2}, []int{len(w.fake.Transfers()), len(w.fake.Receivables()), len(w.fake.Accounts())})
	}, maxpaytest.WithLatency(50*time.Millisecond))
}

func TestEqualMonthlyFees(t *testing.T) {
	underEachBehavior(t, func(t *testing.T, w world, _ maxpaytest.Behavior) {
		for range 2 {
			for month := range 12 {
				require.NoError(t, third(w.fake.Client().Receivables.Ensure(t.Context(), w.fee(fmt.Sprintf("2026-%d", month+1), ""))))
				require.NoError(t, third(w.Receivables.Ensure(t.Context(), w.fee(fmt.Sprint("A", month), fmt.Sprintf("FA-0001-%08d", month+1)))))
				require.NoError(t, third(w.Receivables.Ensure(t.Context(), w.fee(fmt.Sprint("B", month), fmt.Sprintf("FB-0001-%08d", month+1)))))
				w.fake.Advance(30 * 24 * time.Hour)
			}
		}
		assert.Equal(t, 36, len(w.fake.Receivables()))
	})
}

func TestEqualFeesOnAServerThatDropsIDs(t *testing.T) {
	drop := maxpaytest.WithBehavior(maxpaytest.Behavior{DropExternalID: true})
	t.Run("cost", func(t *testing.T) {
		inBubble(t, func(t *testing.T, w world) {
			for i := range 200 {
				require.NoError(t, third(w.Receivables.Ensure(t.Context(), w.fee(fmt.Sprint("F", i), ""))))
			}
			assert.Less(t, w.fake.Stats().Requests, 1000)
		}, drop, maxpaytest.WithoutRequestLog())
	})
}

func TestTwoUpdatesAtOnceLoseNothing(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		r, _, err := w.Receivables.Ensure(t.Context(), w.invoice())
		require.NoError(t, err)
		hold := w.fake.HoldRequest("PUT", "/v1/receivables/*")
		var wg sync.WaitGroup
		var errs [2]error
		wg.Go(func() {
			errs[0] = second(w.Receivables.Update(t.Context(), r.ID, json.RawMessage(`{"description":"x"}`)))
		})
		<-hold.Reached()
		wg.Go(func() { errs[1] = second(w.Receivables.Update(t.Context(), r.ID, json.RawMessage(`{"amount":100}`))) })
		synctest.Wait()
		hold.Release()
		wg.Wait()
		assert.Equal(t, [2]error{}, errs)
		assert.Equal(t, "100.00", w.fake.Receivables()[0].Amount.String())
	})
}

func TestTransfersWithADeadlineKeepUsingAFilterThatWorks(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		for i := range 5000 {
			body := fmt.Appendf(nil, `{"externalId":"old-%d","type":"OUTGOING_TRANSFER","sourceAccountId":501,"amount":1,"currencyCode":"ARS","destination":{"alias":"molino.del.sur"}}`, i)
			require.NoError(t, second(w.Do(t.Context(), "POST", "/transfers", nil, body, maxpay.WithIdempotencyKey(fmt.Sprint(i)))))
		}
		w.fake.SetRateLimit(0.5, 5)
		c := w.withDefaults(t)
		for i := range 20 {
			p := payout
			p.ExternalID = fmt.Sprint("OP-", i)
			ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
			assert.NoError(t, third(c.Transfers.Ensure(ctx, p)))
			cancel()
			time.Sleep(10 * time.Minute)
		}
	}, maxpaytest.WithoutRequestLog())
}
