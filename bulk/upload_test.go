package bulk_test

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

const batchPath = "/v1/receivables/batches"

func withNotes(docs []bulk.Document, n int) []bulk.Document {
	for i := range n {
		d := note(fmt.Sprintf("NCA-0001-%08d", i+1), "0.50", docs[i].LegalNumber)
		d.TaxID = docs[i].TaxID
		docs = append(docs, d)
	}
	return docs
}

func TestTwoInterruptedUploadsThenOneMore(t *testing.T) {
	for seed, b := range maxpaytest.Behaviors() {
		t.Run(b.Name, func(t *testing.T) {
			t.Parallel()
			inBubble(t, func(w world) {
				docs := withNotes(invoices(700, 12), 40)
				var both sync.WaitGroup
				for run := range 2 {
					both.Go(func() {
						ctx, cancel := context.WithTimeout(w.Context(), time.Duration(seed+run*7)*150*time.Millisecond)
						defer cancel()
						result, _ := bulk.Upload(ctx, w.fake.Client(), docs, bulk.Options{})
						assert.Zero(w, result.Count(bulk.Rejected)+result.Count(bulk.Conflict))
					})
				}
				both.Wait()
				w.fake.Advance(25 * time.Hour)

				result := w.upload(bulk.Options{}, docs...)
				assert.Equal(w, len(docs), result.Count(bulk.Created)+result.Count(bulk.Unchanged))
				w.holdsExactly(docs)
				assert.Len(w, w.fake.Accounts(), 12)
				assert.Equal(w, len(docs), w.upload(bulk.Options{}, docs...).Count(bulk.Unchanged))
			}, maxpaytest.WithBehavior(b.Behavior), maxpaytest.WithChaos(maxpaytest.Chaos{Seed: uint64(seed), Rate: 0.1}), maxpaytest.WithoutRequestLog(),
				maxpaytest.WithLatency(40*time.Millisecond), maxpaytest.WithBatchSpeed(500), maxpaytest.WithRateLimit(100, 100), maxpaytest.WithProvisioningDelay(time.Second))
		})
	}
}

func TestBatchesAreUsedWhenTheyWork(t *testing.T) {
	for name, tc := range map[string]struct {
		option           maxpaytest.Option
		batches, singles int
	}{
		"500 a batch":       {maxpaytest.WithBatchSpeed(2000), 3, 0},
		"halved to fit 200": {maxpaytest.WithBatchLimit(200), 7 + 6, 0},
		"no endpoint":       {maxpaytest.WithoutBatches(), 1, 1200},
		"a stalled queue":   {maxpaytest.WithBatchSpeed(0.001), 3, 1200},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(w world) {
				docs := invoices(1200, 3)
				var last bulk.Progress
				result := w.upload(bulk.Options{Progress: func(p bulk.Progress) { last = p }}, docs...)
				assert.Equal(w, 1200, result.Count(bulk.Created))
				assert.Equal(w, bulk.Progress{Stage: bulk.Sending, Done: 1200, Total: 1200}, last)
				w.holdsExactly(docs)
				routes := w.fake.Stats().ByRoute
				assert.Equal(w, []int{tc.batches, tc.singles}, []int{routes["POST "+batchPath], routes["POST /v1/receivables"]})

				writes := w.writes()
				assert.Equal(w, 1200, w.upload(bulk.Options{}, docs...).Count(bulk.Unchanged))
				assert.Equal(w, writes, w.writes())
			}, tc.option)
		})
	}
}

func TestSeveralWaves(t *testing.T) {
	inBubble(t, func(w world) {
		docs := invoices(21_000, 5)
		assert.Equal(w, len(docs), w.upload(bulk.Options{}, docs...).Count(bulk.Created))
		w.holdsExactly(docs)
	}, maxpaytest.WithBatchSpeed(2000), maxpaytest.WithoutRequestLog())
}

func TestOneBadRowStopsNothing(t *testing.T) {
	inBubble(t, func(w world) {
		docs := invoices(100, 2)
		docs[10].Description = "\xff"
		w.crowd(400 * day)
		w.stored(w.account(kiosk, ""), docs[20].LegalNumber, 1, 400*24*time.Hour)
		result := w.upload(bulk.Options{}, docs...)
		assert.Equal(w, []string{"rejected refused", "conflict stored-differently"}, []string{outcomes(result)[10], outcomes(result)[20]})
		assert.Equal(w, 98, result.Count(bulk.Created))
	})
}

func TestDryRunWritesNothing(t *testing.T) {
	inBubble(t, func(w world) {
		docs := withNotes(invoices(30, 3), 2)
		w.stored(w.account(taxID(0), ""), docs[0].LegalNumber, 1_00, 0)
		dry := w.upload(bulk.Options{DryRun: true}, docs...)
		assert.Zero(w, w.writes())
		assert.True(w, dry.DryRun)
		actual := w.upload(bulk.Options{}, docs...)
		assert.Equal(w, outcomes(actual), outcomes(dry))
		assert.Equal(w, []int{2, 2, 2, 2}, []int{dry.NewClients, dry.NewAccounts, actual.NewClients, actual.NewAccounts})
	})
}

func TestAMissingScopeStopsEverythingEarly(t *testing.T) {
	all := []string{"receivables:read", "receivables:write", "receivable-accounts:read", "receivable-accounts:write", "clients:read", "clients:write"}
	for i := range all {
		inBubble(t, func(w world) {
			result, err := bulk.Upload(w.Context(), w.fake.Client(), invoices(5000, 50), bulk.Options{})
			require.ErrorContains(w, err, "scope")
			assert.Equal(w, 5000, result.Count(bulk.NotAttempted))
			assert.Zero(w, w.writes())
		}, maxpaytest.WithScopes(slices.Delete(slices.Clone(all), i, i+1)...))
	}
}

func TestARefusalThatHoldsForEveryRowStopsTheUpload(t *testing.T) {
	inBubble(t, func(w world) {
		w.account(taxID(0), "")
		w.fake.Inject(maxpaytest.Fault{Method: "POST", Status: 403, Code: "insufficient-scope", Times: -1})
		result, err := bulk.Upload(w.Context(), w.fake.Client(), invoices(5000, 1), bulk.Options{})
		require.ErrorContains(w, err, "insufficient-scope")
		assert.Zero(w, result.Count(bulk.Rejected))
		assert.Less(w, w.fake.Stats().Requests, 100)
	}, maxpaytest.WithLatency(time.Millisecond))
}

func TestAServerThatGoesDownStopsTheUpload(t *testing.T) {
	inBubble(t, func(w world) {
		result, err := bulk.Upload(w.Context(), w.fake.Client(), invoices(5000, 1), bulk.Options{Progress: func(p bulk.Progress) {
			if p.Stage == bulk.Sending && p.Done == 100 {
				w.fake.Inject(maxpaytest.Fault{Status: 503, Times: -1})
			}
		}})
		require.ErrorContains(w, err, "503")
		assert.Len(w, w.fake.Receivables(), result.Count(bulk.Created))
		assert.Greater(w, result.Count(bulk.NotAttempted), 3000)
	}, maxpaytest.WithoutBatches(), maxpaytest.WithLatency(time.Millisecond))
}

func TestSubmittedAndNotConfirmedIsUnknown(t *testing.T) {
	inBubble(t, func(w world) {
		ctx, cancel := context.WithTimeout(w.Context(), 2*time.Second)
		defer cancel()
		result, err := bulk.Upload(ctx, w.fake.Client(), withNotes(invoices(100, 1), 1), bulk.Options{})
		require.ErrorIs(w, err, context.DeadlineExceeded)
		assert.Equal(w, []string{"unknown unconfirmed", "notAttempted not-sent"}, outcomes(result)[99:])
	}, maxpaytest.WithBatchSpeed(10))
}

func TestTheWaitForAnAccountHasAnEnd(t *testing.T) {
	for refusal, want := range map[int][]string{
		0:   {"created", "created"},
		422: {"notAttempted account-provisioning", "notAttempted account-provisioning"},
		409: {"unknown no-answer", "notAttempted account-provisioning"},
	} {
		inBubble(t, func(w world) {
			start := time.Now()
			w.expect(want, invoices(2, 1)...)
			if refusal == 409 { // it may mean that the key is in flight, so the client waits for it too
				assert.WithinRange(w, time.Now(), start.Add(30*time.Second), start.Add(90*time.Second))
			} else {
				assert.Equal(w, 30*time.Second, time.Since(start))
			}
		}, maxpaytest.WithProvisioningDelay(time.Hour), maxpaytest.WithBehavior(maxpaytest.Behavior{RefuseProvisioning: refusal}))
	}
}

func TestFewRowsDoNotListALargeServer(t *testing.T) {
	inBubble(t, func(w world) {
		for n := range 100 {
			account := w.account(taxID(n), "")
			for range 400 {
				w.stored(account, "", 1, 0)
			}
		}
		assert.Equal(w, 10, w.upload(bulk.Options{}, invoices(10, 10)...).Count(bulk.Created))
		assert.Less(w, w.fake.Stats().Requests, 50)
	})
}

func TestOthersWritesAreNotOurProgress(t *testing.T) {
	for _, status := range []maxpaytest.BatchStatus{maxpaytest.BatchCounts, maxpaytest.BatchNotFound} {
		for _, every := range []time.Duration{20 * time.Millisecond, 2 * time.Second} {
			inBubble(t, func(w world) {
				docs, other := invoices(30, 3), w.account(club, "")
				w.crowd(400 * day)
				w.stored(other, docs[0].LegalNumber, 1, 40*day) // the plan does not see it, and the batch will refuse this row
				ctx, cancel := context.WithTimeout(w.Context(), time.Minute)
				var busy sync.WaitGroup
				busy.Go(func() {
					for ; ctx.Err() == nil; time.Sleep(every) {
						w.stored(other, "", 1, 0)
					}
				})
				result, err := bulk.Upload(ctx, w.fake.Client(), docs, bulk.Options{})
				cancel()
				busy.Wait()
				require.NoError(w, err)
				assert.Equal(w, []int{29, 1}, []int{result.Count(bulk.Created), result.Count(bulk.Conflict)})
				assert.Less(w, w.fake.Stats().Requests, 150)
			}, maxpaytest.WithLatency(40*time.Millisecond), maxpaytest.WithBehavior(maxpaytest.Behavior{BatchStatus: status}))
		}
	}
}

func TestAProxysPageRejectsNoRow(t *testing.T) {
	inBubble(t, func(w world) {
		w.account(taxID(0), "")
		w.fake.Inject(maxpaytest.Fault{Method: "POST", Status: 403, Body: "<html>Blocked</html>", Times: -1})
		result, err := bulk.Upload(w.Context(), w.fake.Client(), invoices(5000, 1), bulk.Options{})
		require.ErrorContains(w, err, "403")
		assert.Zero(w, result.Count(bulk.Rejected))
		assert.Less(w, w.fake.Stats().Requests, 300)
	}, maxpaytest.WithLatency(time.Millisecond))
}

func TestManyAccountsBecomeActiveWhileTheyAreListed(t *testing.T) {
	inBubble(t, func(w world) {
		assert.Equal(w, 3000, w.upload(bulk.Options{}, invoices(3000, 3000)...).Count(bulk.Created))
	}, maxpaytest.WithProvisioningDelay(5*time.Second), maxpaytest.WithLatency(50*time.Millisecond), maxpaytest.WithoutRequestLog())
}
