package maxpaytest_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jarcoal/httpmock"
	"github.com/stretchr/testify/require"

	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

// noon is 12:00 in Argentina.
var noon = time.Date(2026, 5, 4, 15, 0, 0, 0, time.UTC)

const (
	kioskBody  = `{"businessName":"Kiosco Ñandú","taxId":"30-71234567-1","documentType":"CUIT"}`
	driverBody = `{"type":"DRIVER","name":"Chofer","lastName":"Uno","email":"uno@example.com",
		"taxId":"20301112223","documentNumber":"30111222","phone":"+5491100000000"}`
	// debtBody has no business key.
	debtBody = `{"receivableAccountId":3001,"amount":8.40,"currencyCode":"ARS","receivableType":"DEBT"}`
)

// with adds members to a JSON object.
func with(object, members string) string {
	return strings.TrimSuffix(object, "}") + "," + members + "}"
}

// receivable is a body for account 3001.
func receivable(receivableType, members string) string {
	return with(strings.Replace(debtBody, "DEBT", receivableType, 1), members)
}

// api speaks raw HTTP to a fake, with no SDK in between.
type api struct {
	*maxpaytest.Server
	t     testing.TB
	http  *http.Client
	token string
}

type answer struct {
	status int
	header http.Header
	body   string
}

// open logs in to a fake that has no socket. Under synctest its clock stays at noon.
func open(t testing.TB, opts ...maxpaytest.Option) *api {
	fake := maxpaytest.New(append([]maxpaytest.Option{maxpaytest.WithStartTime(noon)}, opts...)...)
	t.Cleanup(fake.Close)
	return (&api{Server: fake, t: t, http: fake.HTTPClient()}).login()
}

func behaving(t testing.TB, name string, opts ...maxpaytest.Option) *api {
	b, err := maxpaytest.ParseBehavior(name)
	require.NoError(t, err)
	return open(t, append(opts, maxpaytest.WithBehavior(b))...)
}

// eachTransport runs a test on every way of reaching a fake that holds account 3001.
func eachTransport(t *testing.T, test func(t *testing.T, a *api, proto string)) {
	for name, proto := range map[string]string{"http1": "HTTP/1.1", "http2": "HTTP/2.0", "httpmock": "HTTP/1.1"} {
		t.Run(name, func(t *testing.T) {
			opts := map[string][]maxpaytest.Option{"http2": {maxpaytest.WithHTTP2()}, "httpmock": {maxpaytest.WithoutSocket()}}
			_, fake := maxpaytest.Start(t, opts[name]...)
			a := &api{Server: fake, t: t, http: fake.HTTPClient()}
			if name == "httpmock" {
				mock := httpmock.NewMockTransport()
				mock.RegisterNoResponder(fake.Responder())
				a.http = &http.Client{Transport: mock}
			}
			test(t, a.login().seeded(), proto)
		})
	}
}

func (a *api) login() *api {
	id, secret := a.Credentials()
	r := a.do("POST /v1/auth/login", "", fmt.Sprintf(`{"clientId":%q,"clientSecret":%q}`, id, secret))
	require.Equal(a.t, http.StatusOK, r.status, r.body)
	a.token = r.text("accessToken")
	return a
}

// seeded adds client 1001 and its account 3001.
func (a *api) seeded() *api {
	kiosk := a.SeedClient(maxpaytest.Client{BusinessName: "Kiosco Sur", TaxID: "30712345671"})
	a.SeedAccount(maxpaytest.Account{ClientID: kiosk.ID})
	return a
}

func (a *api) try(ctx context.Context, line, key, body string) (answer, error) {
	method, path, _ := strings.Cut(line, " ")
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(a.URL(), "/v1")+path, strings.NewReader(body))
	if err != nil {
		return answer{}, err
	}
	request.GetBody = nil // Otherwise net/http resends a keyed request by itself.
	request.Header.Set("Content-Type", "application/json")
	if a.token != "" {
		request.Header.Set("Authorization", "Bearer "+a.token)
	}
	if key != "" {
		request.Header.Set("Idempotency-Key", key)
	}
	response, err := a.http.Do(request)
	if err != nil {
		return answer{}, err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	return answer{response.StatusCode, response.Header, string(data)}, err
}

func (a *api) do(line, key, body string) answer {
	a.t.Helper()
	r, err := a.try(context.Background(), line, key, body)
	require.NoError(a.t, err, line)
	return r
}

// later sends a request in the background. An error shows as status 0.
func (a *api) later(line, key, body string) <-chan answer {
	done := make(chan answer, 1)
	go func() {
		r, _ := a.try(context.Background(), line, key, body)
		done <- r
	}()
	return done
}

// expect sends a request under a new key, and checks its outcome: "201", or "409 some-code".
func (a *api) expect(outcome, line, body string) answer {
	a.t.Helper()
	r := a.do(line, fmt.Sprint("auto-", a.Stats().Requests), body)
	require.Equal(a.t, outcome, r.outcome(), "%s: %s", line, r.body)
	return r
}

func (a *api) get(path string) answer {
	a.t.Helper()
	return a.expect("200", "GET "+path, "")
}

func (r answer) text(member string) string {
	var object map[string]any
	if json.Unmarshal([]byte(r.body), &object) != nil || object[member] == nil {
		return ""
	}
	return fmt.Sprint(object[member])
}

func (r answer) outcome() string { return strings.TrimSpace(fmt.Sprint(r.status, " ", r.text("code"))) }

// ids returns nil if the body is not a list.
func (r answer) ids() []int64 {
	var rows []struct {
		ID int64 `json:"id"`
	}
	if json.Unmarshal([]byte(r.body), &rows) != nil {
		return nil
	}
	ids := []int64{}
	for _, row := range rows {
		ids = append(ids, row.ID)
	}
	return ids
}
