package webhook_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/webhook"
)

func parse(body string) (*webhook.Event, error) {
	return webhook.Parse([]byte(body), webhook.Sign([]byte(body), secret, vectorTime), vectorConfig(0))
}

func event(t *testing.T, eventType, data string) *webhook.Event {
	t.Helper()
	e, err := parse(`{"id":"evt_01","type":"` + eventType + `","data":` + data + `}`)
	require.NoError(t, err)
	assert.Equal(t, data, string(e.Data))
	return e
}

func TestParsePassesOnAnUnknownType(t *testing.T) {
	body := []byte(`{"id":"evt_9","type":"loan.granted","createdAt":"2026-05-15T10:30:00-03:00","new":1,"MayHaveRun":false,"mayHaveRun":false,"data":{ "n" : 1.10 }}`)
	e, err := webhook.Parse(body, webhook.Sign(body, secret, vectorTime), vectorConfig(0))
	require.NoError(t, err)
	clear(body)
	e.CreatedAt = e.CreatedAt.UTC()
	assert.Equal(t, &webhook.Event{
		ID: "evt_9", Type: "loan.granted", CreatedAt: time.Date(2026, 5, 15, 13, 30, 0, 0, time.UTC),
		Data: []byte(`{ "n" : 1.10 }`), MayHaveRun: true,
	}, e)
}

func TestParseRefuses(t *testing.T) {
	for _, body := range []string{
		``, `null`, `[]`, `<html>`, `{"id":"evt_1","type":"a"`, `{"id":"evt_1"}`, `{"type":"a"}`, `{"id":"evt_1","type":"a"} {}`,
		`{"id":"evt_1","type":"a","createdAt":"private"}`,
	} {
		e, err := parse(body)
		require.ErrorIs(t, err, webhook.ErrMalformedEvent, body)
		assert.NotContains(t, err.Error(), "private")
		assert.Nil(t, e)
	}
	e, err := webhook.Parse([]byte(vectorBody), "t=1780000000,v1="+otherMAC, vectorConfig(0))
	assert.ErrorIs(t, err, webhook.ErrWrongSignature)
	assert.Nil(t, e)
}

func TestAnEventSurvivesJSON(t *testing.T) {
	type job struct {
		Tenant string
		Event  webhook.Event
	}
	created := time.Date(2026, 5, 15, 13, 30, 0, 5, time.UTC)
	for _, e := range []webhook.Event{
		{},
		{ID: "evt_1", Type: webhook.MovementCreated, CreatedAt: created, Data: []byte(`{"movement":{"id":9,"amount":9007199254740993.10}}`)},
		{ID: "evt_2", Type: "loan.granted", Data: []byte(`null`), MayHaveRun: true},
	} {
		encoded, err := json.Marshal(job{"sur", e})
		require.NoError(t, err)
		var got job
		require.NoError(t, json.Unmarshal(encoded, &got))
		assert.Equal(t, job{"sur", e}, got)
	}
}

func TestAStoredEventMayHaveRunUnlessItSaysOtherwise(t *testing.T) {
	for stored, want := range map[string]bool{
		`{"id":"evt_1"}`:                    true,
		`{"id":"evt_1","mayHaveRun":null}`:  true,
		`{"id":"evt_1","mayHaveRun":true}`:  true,
		`{"id":"evt_1","mayHaveRun":false}`: false,
	} {
		var e webhook.Event
		require.NoError(t, json.Unmarshal([]byte(stored), &e))
		assert.Equal(t, webhook.Event{ID: "evt_1", MayHaveRun: want}, e, stored)
	}
}

func TestAccountEvents(t *testing.T) {
	const data = `{"receivableAccount":{"id":7,"cvu":null,"status":"PROVISIONING","owner":{"type":"CLIENT","id":3}},
		"previousOwner":{"type":"CLIENT","id":3},"newOwner":{"type":"CLIENT_AND_ASSOCIATE","clientId":3,"associateId":4}}`
	client := maxpay.Owner{Type: maxpay.OwnerClient, ID: 3}
	for _, word := range []string{"created", "activated", "disabled", "owner-changed"} {
		account, err := event(t, "receivable-account."+word, data).Account()
		require.NoError(t, err)
		assert.Equal(t, &maxpay.Account{ID: 7, Status: maxpay.AccountProvisioning, Owner: client}, account)
	}
	change, err := event(t, "receivable-account.owner-changed", data).OwnerChange()
	require.NoError(t, err)
	assert.Equal(t, &webhook.OwnerChange{Previous: client, New: maxpay.Owner{Type: maxpay.OwnerJoint, ClientID: 3, AssociateID: 4}}, change)
}

func TestReceivableEvent(t *testing.T) {
	r, err := event(t, "receivable.created", `{"receivable":{"id":5,"amount":73674477.99,"dueDate":"2026-05-30","new":[]}}`).Receivable()
	require.NoError(t, err)
	assert.Equal(t, &maxpay.Receivable{ID: 5, Amount: maxpay.MustParseAmount("73674477.99"), DueDate: maxpay.MustParseDate("2026-05-30")}, r)
}

func TestMovementEvent(t *testing.T) {
	for sent, name := range map[string]string{"PEÑA": "PEÑA", "PE\xd1A": "PE\uFFFDA"} {
		m, err := event(t, "movement.created", `{"movement":{"id":9,"amount":8.4,"counterParty":{"name":"`+sent+`"}}}`).Movement()
		require.NoError(t, err)
		assert.Equal(t, &maxpay.Movement{ID: 9, Amount: maxpay.MustParseAmount("8.40"), CounterParty: maxpay.CounterParty{Name: name}}, m)
	}
}

func TestBatchEvent(t *testing.T) {
	b, err := event(t, "receivable.batch.completed",
		`{"batchId":8,"totalItems":500,"successCount":498,"failureCount":2,"reportUrl":"https://files.example/r.csv?token=a"}`).Batch()
	require.NoError(t, err)
	assert.Equal(t, &maxpay.Batch{ID: 8, TotalItems: 500, SuccessCount: 498, FailureCount: 2, ReportURL: "https://files.example/r.csv?token=a"}, b)
}

func TestEventsWithOddValuesAreRead(t *testing.T) {
	e, err := parse(`{"id":77,"type":"movement.created","createdAt":"","data":{"movement":
		{"id":"9","amount":0.30000000000000004,"balanceAfter":"7.407","linkedReceivableId":"","counterParty":{"taxId":30712345671}}}}`)
	require.NoError(t, err)
	assert.Equal(t, "77", e.ID)
	m, err := e.Movement()
	require.NoError(t, err)
	assert.Equal(t, &maxpay.Movement{
		ID: 9, Amount: maxpay.MustParseAmount("0.30"), BalanceAfter: maxpay.MustParseAmount("7.41"),
		CounterParty: maxpay.CounterParty{TaxID: "30712345671"},
	}, m)

	r, err := event(t, webhook.ReceivableCreated, `{"receivable":{"id":5.0,"dueDate":"2026-05-31T01:00:00Z"}}`).Receivable()
	require.NoError(t, err)
	assert.Equal(t, &maxpay.Receivable{ID: 5, DueDate: maxpay.MustParseDate("2026-05-30")}, r)

	b, err := event(t, webhook.BatchCompleted, `{"batchId":"8","totalItems":"500","failureCount":null}`).Batch()
	require.NoError(t, err)
	assert.Equal(t, &maxpay.Batch{ID: 8, TotalItems: 500}, b)
}

func errorOf[T any](_ T, err error) error { return err }

func TestDataOfAnotherShapeIsAnError(t *testing.T) {
	for _, data := range []string{`null`, `{}`, `[]`, `{"id":9}`} {
		for _, err := range []error{
			errorOf(event(t, webhook.AccountCreated, data).Account()),
			errorOf(event(t, webhook.AccountOwnerChanged, data).OwnerChange()),
			errorOf(event(t, webhook.ReceivableCreated, data).Receivable()),
			errorOf(event(t, webhook.MovementCreated, data).Movement()),
			errorOf(event(t, webhook.BatchCompleted, data).Batch()),
		} {
			assert.ErrorIs(t, err, webhook.ErrMalformedEvent, data)
		}
	}
	assert.ErrorContains(t, errorOf(event(t, webhook.MovementCreated, `{"movement":{"id":9,"amount":"abc"}}`).Movement()), "#/movement/amount")
	assert.ErrorContains(t, errorOf(event(t, webhook.ReceivablePaid, `{"receivable":{"id":5}}`).Receivable()), "read Event.Data")
}
