package maxpaytest

import (
	"fmt"
	"net/http"
	"regexp"
	"sync"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/idem"
)

// MockTB is the part of testing.TB that [MockClient] needs.
type MockTB interface {
	TB
	Errorf(format string, args ...any)
}

// MockClient returns a client that sends its requests to transport, which is
// usually httpmock's. It answers the login itself, has a journal in memory, and
// retries a mocked failure with no backoff.
//
// A request for which httpmock has no responder fails the test with the name of
// the route, and the call returns at once with an error that names it too.
func MockClient(t MockTB, transport http.RoundTripper) *maxpay.Client {
	t.Helper()
	client, err := maxpay.New(MockConfig(t, transport))
	if err != nil {
		t.Fatalf("maxpaytest: %v", err)
	}
	return client
}

// MockConfig returns the settings of [MockClient]. Change what you need and pass it to [maxpay.New].
func MockConfig(t MockTB, transport http.RoundTripper) maxpay.Config {
	return maxpay.Config{
		// Nothing listens on port 0, should a real transport be passed.
		BaseURL: "http://127.0.0.1:0/v1", ClientID: "mock-client", ClientSecret: "mock-secret", Company: testCompany,
		HTTPClient: &http.Client{Transport: &mockTransport{t: t, next: transport}},
		Journal:    &idem.MemoryJournal{},
		// Zero would mean the defaults.
		MinBackoff: time.Nanosecond, MaxBackoff: time.Nanosecond, MaxRetryAfter: time.Nanosecond,
	}
}

// noResponder matches httpmock's errors for a route that was never registered
// or has used up its replies. It exports a value for the first alone, and this
// package cannot import it: see [Responder].
var noResponder = regexp.MustCompile(`^(no responder found|Responder not found|not enough responses provided)`)

type mockTransport struct {
	t    MockTB
	next http.RoundTripper
	// reported has the missing routes, since Ensure sends a refused write again under another key.
	reported sync.Map
}

func (m *mockTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	route := request.Method + " " + request.URL.Path
	if route == "POST /v1/auth/login" {
		return LoginResponder()(request)
	}
	response, err := m.next.RoundTrip(request)
	if err == nil || !noResponder.MatchString(err.Error()) {
		return response, err
	}

	detail := fmt.Sprintf("the mock has no reply for %s: %v", route, err)
	if _, repeated := m.reported.LoadOrStore(route, true); !repeated {
		// An error alone could be swallowed, or pass for the one that the test expects.
		m.t.Errorf("maxpaytest: %s", detail)
	}
	// The client would retry a transport's error. This status means nothing to it, so it ends the call.
	return fixed(refusal(http.StatusTeapot, "route-not-mocked", detail).reply)(request)
}
