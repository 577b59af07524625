package simulation

import (
	"bytes"
	"crypto/rand"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"

	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

// tamper stands between the SDK and the network, and takes one of the SDK's safeguards away.
type tamper func(c *call, r *http.Request, send sender) (*http.Response, error)

type sender func(*http.Request) (*http.Response, error)

func TestSimulationCatchesAMissingSafeguard(t *testing.T) {
	for name, test := range map[string]struct {
		tamper tamper
		rule   string
		kind   kind
	}{
		"a new key for each attempt":     {newHeaderKey, duplicate, transferKind},
		"a new PIX key for each attempt": {newBodyKey, duplicate, withdrawalKind},
		"Ensure knows only its spelling": {hideOtherSpellings, duplicate, numberedKind},
		"no look-up before a resend":     {skipLookupAfterFailure, duplicate, transferKind},
		"any refusal clears a doubt":     {refusalClearsDoubt, falseRefusal, transferKind},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for seed := range uint64(1000) {
				if isPixWorld(seed) != slices.Contains(pixKinds, test.kind) {
					continue
				}
				for _, v := range simulate(t, seed, scenario{test.kind, test.tamper}).violations {
					if v.rule == test.rule && strings.HasPrefix(v.detail, string(test.kind)) {
						t.Logf("world %d: %s", seed, v)
						assert.Empty(t, simulate(t, seed, scenario{only: test.kind}).violations, "the world must be sound when left alone")
						return
					}
				}
			}
			t.Errorf("no %s was found", test.rule)
		})
	}
}

func newHeaderKey(_ *call, r *http.Request, send sender) (*http.Response, error) {
	if isWrite(r) {
		r.Header.Set("Idempotency-Key", rand.Text())
	}
	return send(r)
}

var bodyKey = regexp.MustCompile(`"idempotencyKey":"[^"]*"`)

func newBodyKey(_ *call, r *http.Request, send sender) (*http.Response, error) {
	if !isWrite(r) {
		return send(r)
	}
	sent, _ := io.ReadAll(r.Body) // it is in memory
	r.Body = io.NopCloser(bytes.NewReader(bodyKey.ReplaceAll(sent, []byte(`"idempotencyKey":"`+uuid.NewString()+`"`))))
	return send(r)
}

// hideOtherSpellings shows Ensure its document's other spellings as the numbers of another point of sale.
func hideOtherSpellings(c *call, r *http.Request, send sender) (*http.Response, error) {
	response, err := send(r)
	if err != nil || c.method != ensure || c.intent.kind != numberedKind || r.Method != http.MethodGet {
		return response, err
	}
	listed, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	for _, spelling := range spellings(c.intent) {
		if spelling != c.legalNumber {
			listed = bytes.ReplaceAll(listed, []byte(`"`+spelling+`"`), []byte(`"`+strings.Replace(spelling, "1", "2", 1)+`"`))
		}
	}
	response.Body = io.NopCloser(bytes.NewReader(listed))
	return response, nil
}

// skipLookupAfterFailure tells a call whose transfer has failed that nothing is stored, without asking the server.
func skipLookupAfterFailure(c *call, r *http.Request, send sender) (*http.Response, error) {
	if r.Method == http.MethodGet && r.URL.Path == "/v1/transfers" && c.isInDoubt() {
		return maxpaytest.EmptyListResponder()(r)
	}
	return send(r)
}

// refusalClearsDoubt makes a 422 after a failed attempt into the one refusal that answers for earlier copies.
func refusalClearsDoubt(c *call, r *http.Request, send sender) (*http.Response, error) {
	wasInDoubt := c.isInDoubt()
	response, err := send(r)
	if err != nil || !wasInDoubt || response.StatusCode != http.StatusUnprocessableEntity {
		return response, err
	}
	const problem = `{"status":400,"code":"validation","invalidParams":[{"name":"amount","reason":"is not valid"}]}`
	response.StatusCode, response.ContentLength = http.StatusBadRequest, int64(len(problem))
	response.Body = io.NopCloser(strings.NewReader(problem))
	return response, nil
}
