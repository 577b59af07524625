package maxpaytest_test

import (
	"fmt"
	"net/http"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jarcoal/httpmock"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

// watchedTest keeps the failures that a test would get.
type watchedTest struct {
	*testing.T
	failures []string
}

func (w *watchedTest) Errorf(format string, args ...any) {
	w.failures = append(w.failures, fmt.Sprintf(format, args...))
}

// withMock runs test on a fake clock, and checks that the client did not wait.
func withMock(t *testing.T, test func(*watchedTest, *httpmock.MockTransport, *maxpay.Client)) {
	synctest.Test(t, func(t *testing.T) {
		watched, mock := &watchedTest{T: t}, httpmock.NewMockTransport()
		began := time.Now()
		test(watched, mock, maxpaytest.MockClient(watched, mock))
		assert.Less(t, time.Since(began), time.Microsecond)
	})
}

var (
	mockedInvoice = maxpay.ReceivableParams{
		ExternalID: "7", LegalNumber: "7", AccountID: 301, Type: maxpay.Invoice, Amount: maxpay.MustParseAmount("8.40"),
	}
	mockedTransfer = maxpay.TransferParams{ExternalID: "7", SourceAccountID: 1, ContactID: 2, Amount: maxpay.MustParseAmount("8.40")}
)

const (
	mockedInvoiceJSON = `{"id":401,"externalId":"7","legalNumber":"7","receivableAccountId":301,"receivableType":"INVOICE",
		"status":"PENDING","amount":8.40,"currencyCode":"ARS"}`
	mockedTransferJSON = `{"id":501,"externalId":"7","type":"OUTGOING_TRANSFER","sourceAccountId":1,"contactId":2,
		"status":"PENDING","amount":8.40,"currencyCode":"ARS"}`
)

var mockedWrites = map[string]struct {
	path, record string
	call         func(*testing.T, *maxpay.Client) error
}{
	"create a receivable": {"/v1/receivables", mockedInvoiceJSON, func(t *testing.T, c *maxpay.Client) error {
		_, err := c.Receivables.Create(t.Context(), mockedInvoice)
		return err
	}},
	"ensure a receivable": {"/v1/receivables", mockedInvoiceJSON, func(t *testing.T, c *maxpay.Client) error {
		_, _, err := c.Receivables.Ensure(t.Context(), mockedInvoice)
		return err
	}},
	"create a transfer": {"/v1/transfers", mockedTransferJSON, func(t *testing.T, c *maxpay.Client) error {
		_, err := c.Transfers.Create(t.Context(), mockedTransfer)
		return err
	}},
	"ensure a transfer": {"/v1/transfers", mockedTransferJSON, func(t *testing.T, c *maxpay.Client) error {
		_, _, err := c.Transfers.Ensure(t.Context(), mockedTransfer)
		return err
	}},
}

func assertRouteIsNamed(w *watchedTest, err error, route string) {
	w.Helper()
	assert.ErrorContains(w.T, err, "the mock has no reply for "+route)
	assert.False(w.T, maxpay.TryLater(err))
	require.Len(w.T, w.failures, 1)
	assert.Contains(w.T, w.failures[0], route)
}

func TestAWriteThatIsNotMockedFailsAtOnce(t *testing.T) {
	for name, write := range mockedWrites {
		t.Run(name, func(t *testing.T) {
			withMock(t, func(w *watchedTest, mock *httpmock.MockTransport, client *maxpay.Client) {
				mock.RegisterResponder("GET", write.path, maxpaytest.EmptyListResponder())
				assertRouteIsNamed(w, write.call(w.T, client), "POST "+write.path)
			})
		})
	}
}

func TestALookUpThatIsNotMockedFailsAtOnce(t *testing.T) {
	for _, name := range []string{"ensure a receivable", "create a transfer", "ensure a transfer"} {
		write := mockedWrites[name]
		withMock(t, func(w *watchedTest, mock *httpmock.MockTransport, client *maxpay.Client) {
			mock.RegisterResponder("POST", write.path, httpmock.NewStringResponder(201, write.record))
			assertRouteIsNamed(w, write.call(w.T, client), "GET "+write.path)
			assert.Zero(w.T, mock.GetTotalCallCount())
		})
	}
}

func TestEveryWayToMissARouteIsNamed(t *testing.T) {
	const path = "/v1/receivables/401"
	unavailable := httpmock.NewStringResponder(503, "")
	for name, register := range map[string]func(*httpmock.MockTransport){
		"nothing":     func(*httpmock.MockTransport) {},
		"extra slash": func(m *httpmock.MockTransport) { m.RegisterResponder("GET", path+"/", unavailable) },
		"matcher": func(m *httpmock.MockTransport) {
			m.RegisterMatcherResponder("GET", path, httpmock.HeaderExists("X-Other"), unavailable)
		},
		"once": func(m *httpmock.MockTransport) { m.RegisterResponder("GET", path, unavailable.Once()) },
		"too few replies": func(m *httpmock.MockTransport) {
			m.RegisterResponder("GET", path, httpmock.ResponderFromMultipleResponses(nil))
		},
	} {
		t.Run(name, func(t *testing.T) {
			withMock(t, func(w *watchedTest, mock *httpmock.MockTransport, client *maxpay.Client) {
				register(mock)
				_, err := client.Receivables.Get(w.Context(), 401)
				assertRouteIsNamed(w, err, "GET "+path)
			})
		})
	}
}

func TestAMockedFailureIsRetriedWithNoWait(t *testing.T) {
	for failureName, failure := range map[string]httpmock.Responder{
		"503":     httpmock.NewStringResponder(503, "").HeaderSet(http.Header{"Retry-After": {"30"}}),
		"timeout": httpmock.NewErrorResponder(os.ErrDeadlineExceeded),
	} {
		for name, write := range mockedWrites {
			t.Run(name+" after "+failureName, func(t *testing.T) {
				withMock(t, func(w *watchedTest, mock *httpmock.MockTransport, client *maxpay.Client) {
					mock.RegisterResponder("GET", write.path, maxpaytest.EmptyListResponder())
					mock.RegisterResponder("POST", write.path, failure.Then(httpmock.NewStringResponder(201, write.record)))
					require.NoError(w.T, write.call(w.T, client))
					assert.Equal(w.T, 2, mock.GetCallCountInfo()["POST "+write.path])
					assert.Empty(w.T, w.failures)
				})
			})
		}
	}
}

func TestMockedWaitsTakeNoRealTimeOnAFakeClock(t *testing.T) {
	found := httpmock.NewStringResponder(200, mockedInvoiceJSON)
	for _, failure := range []httpmock.Responder{found.Delay(time.Hour), httpmock.NewStringResponder(429, "")} {
		synctest.Test(t, func(t *testing.T) {
			mock := httpmock.NewMockTransport()
			mock.RegisterResponder("GET", "/v1/receivables/401", failure.Then(found))
			_, err := maxpaytest.MockClient(t, mock).Receivables.Get(t.Context(), 401)
			require.NoError(t, err)
			assert.Equal(t, 2, mock.GetTotalCallCount())
		})
	}
}

func TestAMockedOutageEndsAsUnknownWithNoWait(t *testing.T) {
	for name, write := range mockedWrites {
		t.Run(name, func(t *testing.T) {
			withMock(t, func(w *watchedTest, mock *httpmock.MockTransport, client *maxpay.Client) {
				mock.RegisterResponder("GET", write.path, maxpaytest.EmptyListResponder())
				mock.RegisterResponder("POST", write.path, httpmock.NewStringResponder(503, ""))
				assert.ErrorIs(w.T, write.call(w.T, client), maxpay.ErrOutcomeUnknown)
				assert.Empty(w.T, w.failures)
			})
		})
	}
}

func TestTheMockClientRemembersATransfer(t *testing.T) {
	withMock(t, func(w *watchedTest, mock *httpmock.MockTransport, client *maxpay.Client) {
		mock.RegisterResponder("GET", "/v1/transfers", maxpaytest.EmptyListResponder())
		mock.RegisterResponder("POST", "/v1/transfers", httpmock.NewStringResponder(201, mockedTransferJSON).Once())
		mock.RegisterResponder("GET", "/v1/transfers/501", httpmock.NewStringResponder(200, mockedTransferJSON))
		for _, want := range []bool{true, false} {
			_, created, err := client.Transfers.Ensure(w.Context(), mockedTransfer)
			require.NoError(w.T, err)
			assert.Equal(w.T, want, created)
		}
		assert.Empty(w.T, w.failures)
	})
}
