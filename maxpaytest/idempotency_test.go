package maxpaytest_test

import (
	"math/rand/v2"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

const create = "POST /v1/receivables"

func TestKeyLastsADayPerCredential(t *testing.T) {
	a := open(t).seeded()
	assert.Equal(t, "400 validation", a.do(create, "", debtBody).outcome())
	assert.Equal(t, "400 validation", a.do("POST /v1/receivable-accounts", "", `{"clientId":1001}`).outcome())
	assert.Equal(t, "400 validation", a.do(create, strings.Repeat("k", 256), debtBody).outcome())

	first := a.do(create, "k", debtBody)
	a.Advance(24*time.Hour - time.Minute)
	replay := a.login().do(create, "k", debtBody)
	assert.Equal(t, []any{201, first.body, "/v1/receivables/100001"}, []any{replay.status, replay.body, replay.header.Get("Location")})
	assert.Equal(t, "409 idempotency-key-reuse", a.do(create, "k", with(debtBody, `"description":"x"`)).outcome())
	assert.Equal(t, "409 idempotency-key-reuse", a.do("PUT /v1/receivables/100001", "k", debtBody).outcome())
	assert.Len(t, a.Receivables(), 1)
	assert.Equal(t, 1, a.Stats().Replays)

	a.Advance(time.Minute)
	a.do(create, "k", debtBody)
	assert.Len(t, a.Receivables(), 2)
	a.RotateCredentials()
	a.login().do(create, "k", debtBody)
	assert.Len(t, a.Receivables(), 3)
}

func TestBodyComparison(t *testing.T) {
	for name, want := range map[string]string{"plain": "409 idempotency-key-reuse", "compare-by-value": "201"} {
		a := behaving(t, name).seeded()
		a.do(create, "k", debtBody)
		assert.Equal(t, want, a.do(create, "k", `{"amount": 8.4, "receivableAccountId":3001,"currencyCode":"ARS","receivableType":"DEBT"}`).outcome())
		assert.Len(t, a.Receivables(), 1)
	}
}

func TestExistingResourceID(t *testing.T) {
	for name, want := range map[string]string{"plain": "100001", "omit-existing-id": ""} {
		a := behaving(t, name).seeded()
		body := with(debtBody, `"legalNumber":"1"`)
		a.do(create, "k", body)
		assert.Equal(t, want, a.do(create, "k", debtBody).text("existingResourceId"))
		assert.Equal(t, want, a.do(create, "other", body).text("existingResourceId"))
		assert.Equal(t, "3001", a.do("POST /v1/receivable-accounts", "a", `{"clientId":1001}`).text("existingResourceId"))
	}
}

func TestStoredFailures(t *testing.T) {
	for _, tt := range []struct {
		fault  maxpaytest.Fault
		stored string
	}{
		{maxpaytest.Fault{Status: 500}, "500 internal-error"},
		{maxpaytest.Fault{Status: 502, Code: "external-provider-unavailable"}, "502 external-provider-unavailable"},
		{maxpaytest.Fault{Status: 422, Code: "no"}, "422 no"},
		{maxpaytest.Fault{Status: 401}, "201"},
		{maxpaytest.Fault{Status: 429}, "201"},
		{maxpaytest.Fault{Status: 503}, "201"},
		{maxpaytest.Fault{Status: 500, Kind: maxpaytest.FailAfter}, "201"},
	} {
		for name, want := range map[string]string{"plain": "201", "store-failures": tt.stored} {
			a := behaving(t, name).seeded()
			a.Inject(tt.fault)
			assert.Equal(t, tt.fault.Status, a.do(create, "k", debtBody).status)
			assert.Equal(t, want, a.do(create, "k", debtBody).outcome(), "%s %+v", name, tt.fault)
		}
	}
	for name, want := range map[string]string{"plain": "201", "store-failures": "409 idempotency-key-reuse"} {
		a := behaving(t, name).seeded()
		a.do(create, "k", `{}`)
		assert.Equal(t, want, a.do(create, "k", debtBody).outcome())
	}
}

func TestRepeatInFlight(t *testing.T) {
	numbered := with(debtBody, `"legalNumber":"1"`)
	const dup, busy = "409 duplicated-legal-number", "409 request-in-progress"
	for _, tt := range []struct {
		behavior, body string
		applied, waits bool
		first, second  string
	}{
		{"plain", numbered, false, true, "201", "201"},
		{"plain", numbered, true, false, "201", "201"},
		{"in-flight-conflicts", debtBody, false, false, "201", busy},
		{"in-flight-conflicts", debtBody, true, false, "201", busy},
		{"in-flight-runs", numbered, false, false, dup, "201"},
		{"in-flight-runs", numbered, true, false, "201", dup},
		{"in-flight-runs", debtBody, false, true, "201", "201"},
	} {
		synctest.Test(t, func(t *testing.T) {
			a := behaving(t, tt.behavior).seeded()
			holdAt := a.HoldRequest
			if tt.applied {
				holdAt = a.HoldReply
			}
			hold := holdAt("POST", "/v1/receivables")
			first := a.later(create, "k", tt.body)
			<-hold.Reached()
			second := a.later(create, "k", tt.body)
			synctest.Wait()
			assert.Equal(t, tt.waits, len(second) == 0, "%+v", tt)
			hold.Release()
			assert.Equal(t, []string{tt.first, tt.second}, []string{(<-first).outcome(), (<-second).outcome()}, "%+v", tt)
			assert.Len(t, a.Receivables(), 1)
		})
	}
}

func TestConcurrentRepeatsStoreOnce(t *testing.T) {
	for _, named := range maxpaytest.Behaviors() {
		a := open(t, maxpaytest.WithBehavior(named.Behavior)).seeded()
		var answers []<-chan answer
		for range 20 {
			answers = append(answers, a.later(create, "k", debtBody), a.later("GET /v1/receivables", "", ""))
		}
		for _, r := range answers {
			assert.NotZero(t, (<-r).status)
		}
		assert.Len(t, a.Receivables(), 1, named.Name)
	}
}

func TestBehaviorsAreDistinctAndCombine(t *testing.T) {
	seen := map[maxpaytest.Behavior]bool{}
	for _, named := range maxpaytest.Behaviors() {
		assert.False(t, seen[named.Behavior], named.Name)
		seen[named.Behavior] = true
	}
	b, err := maxpaytest.ParseBehavior("store-failures", "gateway-html")
	require.NoError(t, err)
	assert.Equal(t, maxpaytest.Behavior{StoreFailures: true, GatewayBody: maxpaytest.GatewayHTML}, b)
	_, err = maxpaytest.ParseBehavior("chaotic")
	require.ErrorContains(t, err, `unknown behavior "chaotic": use one of plain, store-failures`)

	draw := func(seed uint64) maxpaytest.Behavior {
		return maxpaytest.RandomBehavior(rand.New(rand.NewPCG(seed, 0)))
	}
	assert.Equal(t, draw(1), draw(1))
	assert.NotEqual(t, draw(1), draw(2))
}

func TestAdditions(t *testing.T) {
	a := behaving(t, "additions").seeded()
	assert.Contains(t, a.expect("201", create, debtBody).body, `"addedLater"`)
	list := a.get("/v1/receivables")
	assert.Contains(t, list.body, `"addedLater"`)
	assert.Equal(t, []int64{100001}, list.ids())
	assert.Equal(t, "[]", a.get("/v1/transfers").body)
	a.Inject(maxpaytest.Fault{})
	a.expect("500 service-degraded", "GET /v1/me", "")
}
