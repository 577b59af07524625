package maxpaytest_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

// receiver is the endpoint of webhook 9001.
type receiver struct {
	got    chan answer
	status atomic.Int32
	secret string
}

func (a *api) subscribe(event string) *receiver {
	rx := &receiver{got: make(chan answer, 100)}
	rx.status.Store(http.StatusNoContent)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		rx.got <- answer{header: r.Header, body: string(body)}
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(int(rx.status.Load()))
	}))
	a.t.Cleanup(server.Close)
	rx.secret = a.expect("201", "POST /v1/webhooks", fmt.Sprintf(`{"url":%q,"events":[%q]}`, server.URL, event)).text("secret")
	return rx
}

func (a *api) depositAndFlush() {
	_, err := a.Deposit(3001, 8_40)
	require.NoError(a.t, err)
	a.FlushWebhooks()
}

func assertSigned(t *testing.T, event answer, secrets ...string) {
	t.Helper()
	at := event.header.Get("X-MaxPay-Timestamp")
	want := "t=" + at
	for _, secret := range secrets {
		mac := hmac.New(sha256.New, []byte(secret))
		mac.Write([]byte(at + "." + event.body))
		want += fmt.Sprintf(",v1=%x", mac.Sum(nil))
	}
	assert.Equal(t, want, event.header.Get("X-MaxPay-Signature"))
}

func TestDepositSendsASignedEvent(t *testing.T) {
	a := open(t).seeded()
	rx := a.subscribe("movement.created")
	a.expect("201", create, debtBody)
	a.depositAndFlush()
	require.Len(t, rx.got, 1)
	first := <-rx.got
	assertSigned(t, first, rx.secret)
	assert.Equal(t, "movement.created", first.header.Get("X-MaxPay-Event"))
	assert.Regexp(t, `^\{"id":"evt_\w+","type":"movement.created","createdAt":"2026-05-04T12:\S+-03:00",`+
		`"data":\{"movement":\{"id":50001,"receivableAccountId":3001,"amount":8.40,`, first.body)

	_, err := a.Settle(3001)
	require.NoError(t, err)
	<-rx.got
	a.expect("204", "POST /_mock/redeliveries", fmt.Sprintf(`{"eventId":%q}`, first.text("id")))
	again := <-rx.got
	assert.Equal(t, first.body, again.body, "an event never changes")
	assert.NotEqual(t, first.header.Get("X-MaxPay-Delivery-Id"), again.header.Get("X-MaxPay-Delivery-Id"))
	require.Error(t, a.Redeliver("evt_none"))
}

func TestRedeliveryBacksOffAndGivesUp(t *testing.T) {
	a := open(t).seeded()
	rx := a.subscribe("movement.created")
	rx.status.Store(http.StatusTemporaryRedirect)
	a.depositAndFlush()
	for attempts := 1; attempts < 8; attempts++ {
		a.Advance(30*time.Second<<(attempts-1) - 15*time.Second)
		a.FlushWebhooks()
		require.Len(t, rx.got, attempts, "too early, or a redirect was followed")
		a.Advance(15 * time.Second)
		a.FlushWebhooks()
	}
	hook := a.get("/v1/webhooks/9001")
	assert.Equal(t, []string{"FAILED", "FAILED", ""}, []string{hook.text("status"), hook.text("lastDeliveryStatus"), hook.text("secret")})
	assert.Equal(t, "8", a.get("/v1/webhooks/9001/deliveries").header.Get("X-Total-Count"))
}

func TestSecretRotation(t *testing.T) {
	for name, signatures := range map[string]int{"plain": 1, "two-signatures": 2} {
		a := behaving(t, name).seeded()
		rx := a.subscribe("movement.created")
		secrets := []string{rx.secret, a.expect("200", "POST /v1/webhooks/9001/secret-rotations", "").text("secret")}
		a.depositAndFlush()
		assertSigned(t, <-rx.got, secrets[2-signatures:]...)
		a.Advance(25 * time.Hour)
		a.depositAndFlush()
		assertSigned(t, <-rx.got, secrets[1])
	}
}

func TestWebhookLifecycle(t *testing.T) {
	a := open(t).seeded()
	a.subscribe("receivable.paid")
	a.expect("200", "PUT /v1/webhooks/9001", `{"events":["movement.created"]}`)
	a.expect("200", "POST /v1/webhooks/9001/pauses", "")
	a.depositAndFlush()
	a.expect("200", "POST /v1/webhooks/9001/activations", "")
	a.expect("202", "POST /v1/webhooks/9001/deliveries", "")
	a.depositAndFlush()
	assert.NotContains(t, a.get("/v1/webhooks").body, "whsec_")
	a.expect("204", "DELETE /v1/webhooks/9001", "")
	a.depositAndFlush()
	var sent []string
	for _, d := range a.Deliveries() {
		sent = append(sent, fmt.Sprint(d.EventType, " ", d.Status))
	}
	assert.Equal(t, []string{"webhook.test 204", "movement.created 204"}, sent)
}

func TestEventsGoOutWithNoFurtherCall(t *testing.T) {
	a := open(t, maxpaytest.WithBatchSpeed(200)).seeded()
	rx := a.subscribe("receivable.batch.completed")
	a.expect("202", "POST /v1/receivables/batches", batchOf(2))
	assert.Contains(t, (<-rx.got).body, `"data":{"batchId":4001,"totalItems":2,"successCount":2,"failureCount":0,"reportUrl":`)
}
