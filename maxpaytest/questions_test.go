package maxpaytest_test

import (
	"fmt"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

func TestAKeyAfterAnAppliedWriteFailed(t *testing.T) {
	for behavior, stored := range map[string]int{"plain": 1, "forget-failed-keys": 2} {
		a := behaving(t, behavior).seeded()
		a.Inject(maxpaytest.Fault{Kind: maxpaytest.FailAfter, Status: 500})
		assert.Equal(t, 500, a.do("POST /v1/receivables", "k", debtBody).status)
		assert.Equal(t, 201, a.do("POST /v1/receivables", "k", debtBody).status)
		assert.Equal(t, 201, a.do("POST /v1/receivables", "k", debtBody).status)
		assert.Len(t, a.Receivables(), stored, behavior)
	}
}

func TestAWriteThatTheGatewayGaveUpOn(t *testing.T) {
	timeout, refusal := maxpaytest.Fault{Status: 504}, maxpaytest.Fault{Status: 422}
	for _, tt := range []struct {
		name, behavior string
		attempts       []maxpaytest.Fault
		thenSucceeds   bool
		atOnce, later  int
	}{
		{"is dropped", "plain", []maxpaytest.Fault{timeout, refusal}, false, 0, 0},
		{"lands after a refusal", "late-attempts", []maxpaytest.Fault{timeout, refusal}, false, 1, 1},
		{"lands by itself", "late-attempts", []maxpaytest.Fault{timeout}, false, 0, 1},
		{"lands once for two attempts", "late-attempts", []maxpaytest.Fault{timeout, timeout}, false, 0, 1},
		{"meets the key of a repeat", "late-attempts", []maxpaytest.Fault{timeout}, true, 1, 1},
		{"is only a 504", "late-attempts", []maxpaytest.Fault{{Status: 503}}, false, 0, 0},
	} {
		t.Run(tt.name, func(t *testing.T) {
			a := behaving(t, tt.behavior).seeded()
			a.Inject(tt.attempts...)
			for _, fault := range tt.attempts {
				assert.Equal(t, fault.Status, a.do("POST /v1/receivables", "k", debtBody).status)
			}
			if tt.thenSucceeds {
				assert.Equal(t, 201, a.do("POST /v1/receivables", "k", debtBody).status)
			}
			assert.Len(t, a.Receivables(), tt.atOnce)
			a.Advance(5 * time.Minute)
			assert.Len(t, a.Receivables(), tt.later)
		})
	}
}

func TestTheLogShowsWhatEachRequestCreatedAndWhen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := behaving(t, "late-attempts", maxpaytest.WithBatchSpeed(1)).seeded()
		a.Inject(maxpaytest.Fault{Status: 504})
		a.do("POST /v1/receivables", "k", debtBody)
		a.expect("202", "POST /v1/receivables/batches", batchOf(2))
		a.Advance(time.Hour)

		var created []string
		for _, r := range a.Requests() {
			for _, c := range r.Created {
				created = append(created, fmt.Sprint(r.Path, " ", c.ID, " ", c.Time.Sub(r.Time)))
			}
		}
		assert.Equal(t, []string{"/v1/receivables 100003 2m0s", "/v1/receivables/batches 100001 1s", "/v1/receivables/batches 100002 2s"}, created)
	})
}

func TestWhatAPutDoes(t *testing.T) {
	const contactBody = `{"name":"Molino","taxId":"30712345671","alias":"molino.pagos"}`
	records := []struct{ collection, id, create, put, changed, optional string }{
		{"clients", "1002", with(kioskBody, `"branchExternalCode":"S2","email":"a@example.com"`), with(kioskBody, `"branchExternalCode":"S3"`), "branchExternalCode", "email"},
		{"associates", "2002", with(otherDriverBody, `"address":"Calle 1"`), with(otherDriverBody, `"parentAssociateId":2001`), "parentAssociateId", "address"},
		{"receivables", "100001", with(debtBody, `"legalNumber":"A-1"`), with(debtBody, `"description":"Mayo"`), "description", "legalNumber"},
		{"contacts", "6001", contactBody, with(contactBody, `"cbuCvu":"0170099220000067797370"`), "cbuCvu", ""},
		{"webhooks", "9001", `{"url":"https://erp.example/a","events":["x"]}`, `{"url":"https://erp.example/b"}`, "url", ""},
		{"receivable-accounts", "3001", "", `{"clientId":1001,"associateId":2001}`, "owner", ""},
	}
	for _, tt := range []struct {
		behavior, outcome string
		changes, clears   bool
	}{
		{"put-replaces", "200", true, true},
		{"put-merges", "200", true, false},
		{"put-refused", "405 method-not-allowed", false, false},
		{"put-ignored", "200", false, false},
	} {
		for _, record := range records {
			t.Run(tt.behavior+"/"+record.collection, func(t *testing.T) {
				a := behaving(t, tt.behavior).seeded()
				a.expect("201", "POST /v1/associates", driverBody)
				if record.create != "" {
					a.expect("201", "POST /v1/"+record.collection, record.create)
				}
				path := "/v1/" + record.collection + "/" + record.id
				before := a.get(path)
				a.expect(tt.outcome, "PUT "+path, record.put)
				after := a.get(path)
				assert.Equal(t, tt.changes, before.text(record.changed) != after.text(record.changed))
				if record.optional != "" {
					assert.Equal(t, tt.clears, after.text(record.optional) == "")
				}
				if tt.outcome == "200" {
					a.expect("400 validation", "PUT "+path, with(record.put, `"other":1`))
				}
			})
		}
	}
}

const otherDriverBody = `{"type":"DRIVER","name":"Chofer","lastName":"Dos","email":"dos@example.com",
	"taxId":"20301112231","documentNumber":"30111223","phone":"+5491100000001"}`

func TestAnEditedReceivableIsFoundByItsNewValues(t *testing.T) {
	a := behaving(t, "put-merges").seeded()
	a.expect("201", "POST /v1/receivables", with(debtBody, `"legalNumber":"A-1","externalId":"e1","description":"Mayo"`))
	a.expect("201", "POST /v1/receivables", with(debtBody, `"legalNumber":"A-2"`))
	assert.Len(t, a.get("/v1/receivables?externalId=e1").ids(), 1)
	a.expect("409 duplicated-legal-number", "PUT /v1/receivables/100001", `{"legalNumber":"A-2"}`)
	a.expect("422 receivable-not-modifiable", "PUT /v1/receivables/100001", `{"receivableType":"INVOICE"}`)

	edited := a.expect("200", "PUT /v1/receivables/100001", `{"legalNumber":"A-3","externalId":"e3","description":null,"amount":1}`)

	assert.Empty(t, edited.text("description"))
	assert.Equal(t, []int64{100001}, a.get("/v1/receivables?externalId=e3&legalNumber=A-3").ids())
	assert.Empty(t, a.get("/v1/receivables?legalNumber=A-1").ids())
	assert.EqualValues(t, 9_40, a.Accounts()[0].PendingAmount)
}

func TestStatusChanges(t *testing.T) {
	for behavior, outcome := range map[string]string{"plain": "200", "strict-statuses": "422 invalid-status-transition"} {
		a := behaving(t, behavior).seeded()
		invoice := a.SeedReceivable(maxpaytest.Receivable{AccountID: 3001, Amount: 2})
		a.SeedReceivable(maxpaytest.Receivable{AccountID: 3001, Amount: 1, Type: "CREDIT_NOTE", ParentID: invoice.ID})
		a.expect("200", "PATCH /v1/receivables/100001/status", `{"status":"PAID"}`)
		a.expect(outcome, "PATCH /v1/receivables/100001/status", `{"status":"PENDING"}`)
		a.expect(outcome, "PATCH /v1/receivables/100002/status", `{"status":"PAID"}`)
	}
}

func TestWhatASettlementCloses(t *testing.T) {
	for behavior, closed := range map[string][]int64{"plain": {100001, 100002, 100003}, "settle-paid-only": {100002}} {
		a := behaving(t, behavior).seeded()
		for _, status := range []string{"PENDING", "PAID", "EXPIRED", "DISABLED"} {
			a.SeedReceivable(maxpaytest.Receivable{AccountID: 3001, Amount: 1, Status: status})
		}
		settlement, err := a.Settle(3001)
		require.NoError(t, err)
		assert.Equal(t, closed, settlement.ReceivableIDs, behavior)
	}
}

func TestOddValues(t *testing.T) {
	a := behaving(t, "odd-values").seeded()
	for _, amount := range []maxpaytest.Cents{30, 7_41, 7_40, 7_39, 7_00} {
		a.SeedReceivable(maxpaytest.Receivable{AccountID: 3001, Amount: amount, LegalNumber: "0" + amount.String(), ExternalID: "12345", DueDate: "2026-06-01"})
	}
	a.SeedReceivable(maxpaytest.Receivable{AccountID: 3001, Amount: 1, ExternalID: "007"})
	list := a.get("/v1/receivables").body
	for _, want := range []string{
		`"amount":0.30000000000000004,`, `"amount":7.407,`, `"amount":7.404,`, `"amount":7.38999999999999996,`, `"amount":"7.00",`,
		`"id":"100001"`, `"receivableAccountId":"3001"`, `"externalId":12345,`, `"externalId":"007"`, `"dueDate":"2026-06-01T00:00:00-03:00"`,
	} {
		assert.Contains(t, list, want)
	}
	login := a.expect("200", "POST /v1/auth/login", `{"clientId":"fake-client-1","clientSecret":"fake-secret-1"}`)
	assert.Contains(t, login.body, `"expiresIn":"43200"`)
	assert.Contains(t, a.get("/_mock/ledger").body, `"amount":7.41,`)
}

func TestRepliesAreDatedByTheFakesClock(t *testing.T) {
	eachTransport(t, func(t *testing.T, a *api, _ string) {
		a.Advance(10 * time.Hour)
		a.Inject(maxpaytest.Fault{Status: 502})
		for range 2 {
			date, err := http.ParseTime(a.do("GET /v1/me", "", "").header.Get("Date"))
			require.NoError(t, err)
			assert.WithinDuration(t, a.Now(), date, time.Minute)
		}
	})
}

func TestEmptyListResponder(t *testing.T) {
	a := open(t)
	a.http = &http.Client{Transport: roundTripper(maxpaytest.EmptyListResponder())}
	list := a.get("/v1/transfers")
	assert.Equal(t, "[]", list.body)
	assert.Equal(t, "0", list.header.Get("X-Total-Count"))
}

func TestClientsOfOneFakeShareAJournal(t *testing.T) {
	_, fake := maxpaytest.Start(t, maxpaytest.WithoutSocket())
	_, other := maxpaytest.Start(t, maxpaytest.WithoutSocket())
	assert.Same(t, fake.Config().Journal, fake.Config().Journal)
	assert.NotSame(t, fake.Config().Journal, other.Config().Journal)
}

type roundTripper maxpaytest.Responder

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }
