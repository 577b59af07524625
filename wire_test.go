package maxpay_test

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"iter"
	"net/http"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/jarcoal/httpmock"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

// The wire tests take their literals from the API's documentation, and share no
// type or constant for a name on the wire with the client or the fake.

const (
	// wireRandom stands for a key that is a new UUID in each call.
	wireRandom = "<random>"
	wireLogin  = "POST /v1/auth/login"
	wirePage   = "count=200&page=1"
)

var wireCtx = context.Background()

// wireCase is one call, the request that it must make and what its reply must decode to.
type wireCase struct {
	// endpoint and method are as in docs/endpoints.md.
	endpoint, method string
	call             func(*maxpay.Client) (any, error)

	path, query, key, body string
	// sequence lists all the requests, if they are not the login and this one. Others get a 404.
	sequence []string

	// before is the record that an update reads first. It reads reply back.
	before string

	status int
	reply  string
	want   any
}

func wireCases() []wireCase {
	return slices.Concat(wireSessionCases, wireClientCases, wireAssociateCases, wireAccountCases, wireReceivableCases,
		wireWebhookCases, wireCurrentAccountCases, wireTransferCases, wireContactCases, wireSettlementCases)
}

type wireRequest struct {
	line, query, body string
	header            http.Header
}

// wireClient returns a client whose server logs it in, gives one reply to line and records every request.
func wireClient(t *testing.T, line string, status int, reply, before string) (*maxpay.Client, *[]wireRequest) {
	t.Helper()
	stored := before
	var requests []wireRequest
	transport := httpmock.NewMockTransport()
	transport.RegisterNoResponder(func(r *http.Request) (*http.Response, error) {
		body, err := io.ReadAll(cmp.Or[io.Reader](r.Body, http.NoBody))
		got := wireRequest{r.Method + " " + r.URL.EscapedPath(), r.URL.RawQuery, string(body), r.Header.Clone()}
		isCreate := line == "POST /v1/receivables" || line == "POST /v1/transfers"
		if isCreate && r.Method == http.MethodGet { // its look-ups, which have tests of their own
			return maxpaytest.EmptyListResponder()(r)
		}
		requests = append(requests, got)
		switch got.line {
		case wireLogin:
			return httpmock.NewStringResponse(200, `{"accessToken":"aaa.bbb.ccc","tokenType":"Bearer","expiresIn":43200,"scope":"clients:read"}`), err
		case line:
			stored = reply
			resp := httpmock.NewStringResponse(cmp.Or(status, 200), reply)
			if strings.HasPrefix(reply, "[") {
				resp.Header.Set("X-Total-Count", "1")
			}
			return resp, err
		case strings.Replace(line, "PUT", "GET", 1):
			if before != "" {
				return httpmock.NewStringResponse(200, stored), err
			}
		}
		return httpmock.NewStringResponse(404, `{"status":404,"code":"resource-not-found"}`), err
	})
	c, err := maxpay.New(maxpay.Config{
		BaseURL: "http://127.0.0.1:0/v1", ClientID: "key-1", ClientSecret: "s3cret-of-key-1", Company: "distribuidora-demo",
		HTTPClient: &http.Client{Transport: transport}, MaxAttempts: 1, Journal: new(idem.MemoryJournal),
	})
	require.NoError(t, err)
	return c, &requests
}

func wireRows[T any](list iter.Seq2[T, error]) (rows []T, err error) {
	for row, err := range list {
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// run makes the call on a new client, checks it, and returns the key that it sent.
func (tt wireCase) run(t *testing.T) (key string) {
	verb, _, _ := strings.Cut(tt.endpoint, " ")
	line := verb + " " + tt.path
	c, requests := wireClient(t, line, tt.status, tt.reply, tt.before)
	got, err := tt.call(c)
	require.NoError(t, err)
	assert.Equal(t, tt.want, got)

	var lines []string
	for _, r := range *requests {
		lines = append(lines, r.line)
	}
	if tt.before != "" {
		tt.sequence = []string{wireLogin, "GET " + tt.path, line, "GET " + tt.path}
	}
	if tt.sequence == nil {
		tt.sequence = []string{wireLogin, line}
	}
	require.Equal(t, tt.sequence, lines)

	r := (*requests)[slices.Index(lines, line)]
	assert.ElementsMatch(t, strings.Split(tt.query, "&"), strings.Split(r.query, "&"))
	assert.Equal(t, tt.body, r.body)
	if tt.body != "" {
		assert.Equal(t, "application/json", r.header.Get("Content-Type"))
	}
	if line == wireLogin {
		assert.NotContains(t, r.header, "Authorization")
	} else {
		assert.Equal(t, []string{"Bearer aaa.bbb.ccc"}, r.header["Authorization"])
	}
	switch key = r.header.Get("Idempotency-Key"); tt.key {
	case "":
		assert.NotContains(t, r.header, "Idempotency-Key")
	case wireRandom:
		assert.Regexp(t, `^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$`, key)
	default:
		assert.Equal(t, tt.key, key)
	}
	return key
}

func TestWireEndpoints(t *testing.T) {
	for _, tt := range wireCases() {
		t.Run(tt.method, func(t *testing.T) {
			shape := regexp.MustCompile(`\{\w+\}`).ReplaceAllString(strings.Fields(tt.endpoint)[1], `[^/]+`)
			require.Regexp(t, "^/v1"+shape+"$", tt.path)
			if key := tt.run(t); tt.key == wireRandom {
				assert.NotEqual(t, key, tt.run(t))
			}
		})
	}
}

// wireNoteFilled notes, for each exported field under v, whether it has ever had a value.
func wireNoteFilled(filled map[string]bool, name string, v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		wireNoteFilled(filled, name, v.Elem())
	case reflect.Slice:
		for _, element := range v.Seq2() {
			wireNoteFilled(filled, name, element)
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if path := cmp.Or(v.Type().Name(), name) + "." + field.Name; field.IsExported() {
				filled[path] = filled[path] || !value.IsZero()
				wireNoteFilled(filled, path, value)
			}
		}
	}
}

// A field that no reply fills could have a wrong tag, and no case would fail.
func TestWireRepliesFillEveryField(t *testing.T) {
	filled := map[string]bool{}
	for _, tt := range wireCases() {
		wireNoteFilled(filled, "", reflect.ValueOf(tt.want))
	}
	require.Contains(t, filled, "Fee.Amount")
	for path, ok := range filled {
		assert.True(t, ok, "no reply fills %s", path)
	}
}

func TestWireDocsListTheSameEndpoints(t *testing.T) {
	page, err := os.ReadFile("docs/endpoints.md")
	require.NoError(t, err)
	var documented, tested []string
	for _, row := range regexp.MustCompile("(?m)^\\| `([A-Z]+ /[^`]*)` \\| ([^|]*) \\|([^|]*)\\|").FindAllStringSubmatch(string(page), -1) {
		for _, method := range regexp.MustCompile("`([^`]+)`").FindAllStringSubmatch(row[2], -1) {
			documented = append(documented, row[1]+" "+method[1]+" "+strings.TrimSpace(row[3]))
		}
	}
	for _, tt := range wireCases() {
		var raw []string
		if tt.body == wireRawBody {
			raw = append(raw, "body")
		}
		switch tt.want.(type) {
		case json.RawMessage:
			raw = append(raw, "reply")
		case []json.RawMessage:
			raw = append(raw, "rows")
		}
		tested = append(tested, tt.endpoint+" "+tt.method+" "+strings.Join(raw, ", "))

		if service, method, ok := strings.Cut(tt.method, "."); ok {
			field, _ := reflect.TypeFor[maxpay.Client]().FieldByName(service)
			require.NotNil(t, field.Type, tt.method)
			_, exists := field.Type.MethodByName(method)
			assert.True(t, exists, tt.method)
		}
	}
	slices.Sort(tested)
	assert.ElementsMatch(t, slices.Compact(tested), documented)
}
