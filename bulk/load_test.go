package bulk_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

func (w world) accounts(n int) (ids []int64) {
	for i := range n {
		ids = append(ids, w.account(taxID(i), ""))
	}
	return ids
}

// measure uploads with the default waits, and returns the requests and the fake clock's time that it took.
func (w world) measure(docs []bulk.Document) (result *bulk.Result, requests int, took time.Duration, err error) {
	before, start := w.fake.Stats().Requests, time.Now()
	result, err = bulk.Upload(w.Context(), w.patientClient(), docs, bulk.Options{})
	requests, took = w.fake.Stats().Requests-before, time.Since(start)
	w.Logf("%d requests in %s", requests, took)
	return result, requests, took, err
}

func network(perSecond float64, more ...maxpaytest.Option) []maxpaytest.Option {
	return append([]maxpaytest.Option{
		maxpaytest.WithLatency(40 * time.Millisecond), maxpaytest.WithRateLimit(perSecond, max(int(perSecond), 1)),
		maxpaytest.WithBatchSpeed(2000), maxpaytest.WithoutRequestLog(),
	}, more...)
}

func TestRequestsOfALargeUploadAndItsRepeat(t *testing.T) {
	inBubble(t, func(w world) {
		w.accounts(500)
		docs := invoices(10_000, 500)
		for _, run := range []struct {
			outcome  bulk.Outcome
			requests int
		}{{bulk.Created, 110}, {bulk.Unchanged, 65}} {
			result, requests, _, err := w.measure(docs)
			require.NoError(w, err)
			assert.Equal(w, len(docs), result.Count(run.outcome))
			assert.Less(w, requests, run.requests)
			w.fake.Advance(25 * time.Hour)
		}
	}, network(100)...)
}

func TestARepeatReadsEachRecordOnce(t *testing.T) {
	for rows, addOthers := range map[int]func(world){
		3000: func(w world) { w.upload(bulk.Options{}, invoice("9-9", "1")) }, // the company's list is the cheaper
		1000: func(w world) { w.crowd(day) },                                  // the account's is
	} {
		inBubble(t, func(w world) {
			docs := invoices(rows, 1)
			w.upload(bulk.Options{}, docs...)
			addOthers(w)
			_, requests, _, err := w.measure(docs)
			require.NoError(w, err)
			assert.Less(w, requests, rows/200+10)
		})
	}
}

func TestARowSentSinglyCostsOneRequest(t *testing.T) {
	inBubble(t, func(w world) {
		w.accounts(500)
		result, requests, _, err := w.measure(invoices(2500, 500))
		require.NoError(w, err)
		assert.Equal(w, 2500, result.Count(bulk.Created))
		assert.Less(w, requests, 2500*105/100)
	}, network(100, maxpaytest.WithoutBatches())...)
}

func TestRequestsOfTenRowsAgainstAYearOfHistory(t *testing.T) {
	for _, dated := range []bool{false, true} {
		inBubble(t, func(w world) {
			for _, account := range w.accounts(500) {
				for n := range 400 {
					r := maxpaytest.Receivable{AccountID: account, Amount: 1, CreationDate: w.fake.Now().Add(-time.Duration(n) * 22 * time.Hour)}
					if dated {
						r.IssueDate = r.CreationDate.Format(time.DateOnly)
					}
					w.fake.SeedReceivable(r)
				}
			}
			result, requests, _, err := w.measure(invoices(10, 10))
			require.NoError(w, err)
			assert.Equal(w, 10, result.Count(bulk.Created))
			assert.Less(w, requests, 50)

			if dated { // a repeat reads no history, which takes 20 requests more
				result, requests, _, err = w.measure(invoices(10, 10))
				require.NoError(w, err)
				assert.Equal(w, 10, result.Count(bulk.Unchanged))
				assert.Less(w, requests, 30)
			}
		}, network(100)...)
	}
}

func TestTwentyRequestsAMinuteAreEnough(t *testing.T) {
	for name, tc := range map[string]struct {
		option maxpaytest.Option
		singly bool
	}{
		"quick batches":    {maxpaytest.WithBatchSpeed(2000), false},
		"slow batches":     {maxpaytest.WithBatchSpeed(5), false},
		"no batch status":  {maxpaytest.WithBehavior(maxpaytest.Behavior{BatchStatus: maxpaytest.BatchNotFound}), false},
		"slow CVUs":        {maxpaytest.WithProvisioningDelay(29 * time.Second), false},
		"no batch service": {maxpaytest.WithoutBatches(), true},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(w world) {
				docs := invoices(1200, 30)
				result, _, _, err := w.measure(docs)
				require.NoError(w, err)
				assert.Equal(w, len(docs), result.Count(bulk.Created))
				w.holdsExactly(docs)
				assert.Equal(w, tc.singly, w.fake.Stats().ByRoute["POST /v1/receivables"] > 0)
			}, network(20.0/60, tc.option)...)
		})
	}
}

func TestManyAccountsWithNoCVUStopNoOthers(t *testing.T) {
	inBubble(t, func(w world) {
		w.account(taxID(0), "")
		assert.Equal(w, 1, w.upload(bulk.Options{}, invoices(60, 60)...).Count(bulk.Created))
	}, maxpaytest.WithProvisioningDelay(time.Hour), maxpaytest.WithBehavior(maxpaytest.Behavior{RefuseProvisioning: http.StatusConflict}))
}

func unavailable(retryAfter string) maxpaytest.Fault {
	return maxpaytest.Fault{Method: "POST", Status: 503, Header: http.Header{"Retry-After": {retryAfter}}}
}

func TestWaitsThatEndStopNoUpload(t *testing.T) {
	for name, fault := range map[string]maxpaytest.Fault{
		"one 503":              unavailable("120"),
		"five minutes of 429s": {Method: "POST", Status: 429, Header: http.Header{"Retry-After": {"60"}}, Times: 5},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(w world) {
				w.fake.Inject(fault)
				result, _, _, err := w.measure(invoices(1, 1))
				require.NoError(w, err)
				assert.Equal(w, []string{"created"}, outcomes(result))
			})
		})
	}
}

func TestAServerThatTakesNoWritesStopsTheUploadSoon(t *testing.T) {
	for name, fault := range map[string]maxpaytest.Fault{
		"503": {Status: 503}, "500": {Status: 500}, "dropped": {Kind: maxpaytest.DropBefore},
		"503 for 5 s": unavailable("5"), "503 for 30 s": unavailable("30"), "503 for 120 s": unavailable("120"),
	} {
		for _, tc := range []struct {
			path         string
			withAccounts int
		}{{"", 500}, {"", 490}, {"", 0}, {"/v1/receivable-accounts", 0}} {
			t.Run(fmt.Sprint(name, tc), func(t *testing.T) {
				inBubble(t, func(w world) {
					w.accounts(tc.withAccounts)
					fault.Method, fault.Path, fault.Times = "POST", tc.path, -1
					w.fake.Inject(fault)
					result, requests, took, err := w.measure(invoices(10_000, 500))
					require.ErrorContains(w, err, "writes in a row failed")
					assert.True(w, maxpay.TryLater(err))
					assert.Equal(w, 10_000, result.Count(bulk.Unknown)+result.Count(bulk.NotAttempted))
					assert.Less(w, requests, 1000)
					assert.Less(w, took, 2*time.Minute)
				}, network(100)...)
			})
		}
	}
}

func TestRowsThatAlwaysFailStopNoOthers(t *testing.T) {
	for _, retryAfter := range []string{"", "120"} {
		testRowsThatAlwaysFail(t, retryAfter)
	}
}

func testRowsThatAlwaysFail(t *testing.T, retryAfter string) {
	inBubble(t, func(w world) {
		docs := withNotes(invoices(300, 3), 1)
		for i := range 35 {
			docs[1+i].Description = "breaks the server"
		}
		client := w.clientThrough(func(r *http.Request, fake http.RoundTripper) (*http.Response, error) {
			if r.Body == nil {
				return fake.RoundTrip(r)
			}
			body, _ := io.ReadAll(r.Body)
			if bytes.Contains(body, []byte("breaks the server")) {
				return &http.Response{StatusCode: http.StatusInternalServerError, Header: http.Header{"Retry-After": {retryAfter}}, Body: http.NoBody}, nil
			}
			r = r.Clone(r.Context())
			r.Body = io.NopCloser(bytes.NewReader(body))
			return fake.RoundTrip(r)
		})
		result, err := bulk.Upload(w.Context(), client, docs, bulk.Options{})
		require.NoError(w, err)
		assert.Equal(w, []int{266, 35}, []int{result.Count(bulk.Created), result.Count(bulk.Unknown)})
	})
}

func TestFailuresThatTheServerReplaysAreGotPast(t *testing.T) {
	for _, path := range []string{"/v1/clients", "/v1/receivable-accounts", "/v1/receivables"} {
		inBubble(t, func(w world) {
			w.fake.Inject(maxpaytest.Fault{Method: "POST", Path: path, Status: 500})
			w.expect([]string{"created"}, invoice("1-1", "1"))
		}, maxpaytest.WithBehavior(maxpaytest.Behavior{StoreFailures: true}))
	}
}
