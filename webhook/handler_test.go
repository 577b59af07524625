package webhook_test

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/maxpaygo/maxpay-go/webhook"
)

func succeed(context.Context, *webhook.Event) error { return nil }

func newHandler(t *testing.T, cfg webhook.Config, handle func(context.Context, *webhook.Event) error) http.Handler {
	t.Helper()
	if cfg.Secrets == nil && cfg.SecretsFunc == nil {
		cfg.Secrets = []string{secret}
	}
	cfg.Name = cmp.Or(cfg.Name, "collect")
	cfg.Logger = cmp.Or(cfg.Logger, slog.New(slog.DiscardHandler))
	h, err := webhook.NewHandler(cfg, handle)
	require.NoError(t, err)
	return h
}

func delivery(body string) *http.Request {
	r := httptest.NewRequest(http.MethodPost, "/events", strings.NewReader(body))
	r.Header.Set("X-MaxPay-Signature", webhook.Sign([]byte(body), secret, time.Now()))
	r.Header.Set("X-MaxPay-Delivery-Id", rand.Text())
	return r
}

func serve(h http.Handler, r *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	h.ServeHTTP(w, r)
	return w
}

func deliver(h http.Handler) int { return serve(h, delivery(vectorBody)).Code }

// start delivers in the background, and returns once the handler is blocked or done.
func start(h http.Handler, r *http.Request) <-chan int {
	status := make(chan int, 1)
	go func() { status <- serve(h, r).Code }()
	synctest.Wait()
	return status
}

func TestHandlerRefuses(t *testing.T) {
	long := vectorBody + strings.Repeat(" ", 100)
	signed := func(secret string, at time.Time) func(*http.Request) {
		return func(r *http.Request) {
			r.Header.Set(webhook.SignatureHeader, webhook.Sign([]byte(vectorBody), secret, at))
		}
	}
	for name, tt := range map[string]struct {
		body   string
		change func(*http.Request)
		want   int
	}{
		"GET":               {vectorBody, func(r *http.Request) { r.Method = http.MethodGet }, 405},
		"unsigned":          {vectorBody, func(r *http.Request) { r.Header.Del(webhook.SignatureHeader) }, 401},
		"another secret":    {vectorBody, signed("whsec_other", time.Now()), 401},
		"stale":             {vectorBody, signed(secret, time.Now().Add(-6*time.Minute)), 401},
		"future":            {vectorBody, signed(secret, time.Now().Add(6*time.Minute)), 401},
		"too long":          {long, func(*http.Request) {}, 413},
		"too long, chunked": {long, func(r *http.Request) { r.ContentLength = -1 }, 413},
		"cut short":         {vectorBody, func(r *http.Request) { r.Body = io.NopCloser(iotest.ErrReader(io.ErrUnexpectedEOF)) }, 400},
		"no id":             {`{"type":"movement.created"}`, func(*http.Request) {}, 400},
	} {
		t.Run(name, func(t *testing.T) {
			var runs runLog
			h := newHandler(t, webhook.Config{MaxBodyBytes: int64(len(vectorBody))}, runs.record)
			r := delivery(tt.body)
			tt.change(r)
			assert.Equal(t, tt.want, serve(h, r).Code)
			assert.Empty(t, runs.mayHaveRun)
			assert.Equal(t, 200, deliver(h))
		})
	}
}

func TestHandlerTrustsOnlyTheSignedBody(t *testing.T) {
	var got *webhook.Event
	h := newHandler(t, webhook.Config{}, func(_ context.Context, e *webhook.Event) error { got = e; return nil })
	r := delivery(vectorBody)
	r.Header.Set("X-MaxPay-Event", webhook.ReceivablePaid)
	r.Header.Set("X-MaxPay-Timestamp", "1")
	require.Equal(t, 200, serve(h, r).Code)
	assert.Equal(t, &webhook.Event{ID: "evt_01", Type: "movement.created", Data: []byte(`{"detail":"PEÑA  S.A."}`), MayHaveRun: true}, got)
}

func TestHandlerReadsASignatureOnSeveralLines(t *testing.T) {
	r := delivery(vectorBody)
	r.Header.Set(webhook.SignatureHeader, "t=1780000000,v1="+otherMAC)
	r.Header.Add(webhook.SignatureHeader, vectorSignature)
	assert.Equal(t, 200, serve(newHandler(t, vectorConfig(0), succeed), r).Code)
}

func TestFailureIsLoggedAndNotShown(t *testing.T) {
	for name, handle := range map[string]func(context.Context, *webhook.Event) error{
		"error": func(context.Context, *webhook.Event) error { return errors.New("table pagos is locked") },
		"panic": func(context.Context, *webhook.Event) error { panic("table pagos is locked") },
	} {
		t.Run(name, func(t *testing.T) {
			var log bytes.Buffer
			w := serve(newHandler(t, webhook.Config{Logger: slog.New(slog.NewTextHandler(&log, nil))}, handle), delivery(vectorBody))
			assert.Equal(t, 500, w.Code)
			assert.Equal(t, "Internal Server Error\n", w.Body.String())
			assert.Regexp(t, "level=ERROR.*event=evt_01.*table pagos is locked", log.String())
			assert.NotContains(t, log.String(), "PEÑA")
		})
	}
}

func TestWithoutAJournalEveryRunMayBeARepeat(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		runs := runLog{takes: time.Second}
		h := newHandler(t, webhook.Config{}, runs.record)
		first := start(h, delivery(vectorBody))
		assert.Equal(t, 409, deliver(h))
		assert.Equal(t, 200, serve(h, delivery(`{"id":"evt_02","type":"other"}`)).Code)
		assert.Equal(t, 200, <-first)
		assert.Equal(t, 200, deliver(h))
		assert.Equal(t, []bool{true, true, true}, runs.mayHaveRun)
	})
}

func TestTimeoutEndsTheContext(t *testing.T) {
	for timeout, want := range map[time.Duration]time.Duration{0: 5 * time.Minute, time.Second: time.Second} {
		synctest.Test(t, func(t *testing.T) {
			runs, began := runLog{takes: time.Hour}, time.Now()
			assert.Equal(t, 500, deliver(newHandler(t, webhook.Config{Timeout: timeout}, runs.record)))
			assert.Equal(t, want, time.Since(began))
		})
	}
}
