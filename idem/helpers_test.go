package idem_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/maxpaygo/maxpay-go/idem"
)

type transport func(*http.Request) (*http.Response, error)

func (t transport) RoundTrip(r *http.Request) (*http.Response, error) { return t(r) }

// answer gives a reply. header is pairs of a name and a value.
func answer(status int, body string, header ...string) transport {
	return func(*http.Request) (*http.Response, error) {
		h := http.Header{}
		for i := 0; i < len(header); i += 2 {
			h.Set(header[i], header[i+1])
		}
		return &http.Response{StatusCode: status, Header: h, Body: io.NopCloser(strings.NewReader(body))}, nil
	}
}

var (
	errLost           = errors.New("connection reset")
	lost    transport = func(*http.Request) (*http.Response, error) { return nil, errLost }
	created           = answer(http.StatusCreated, `{"id":1}`)
	refusal           = answer(http.StatusUnprocessableEntity, "refusal")
	reuse             = answer(http.StatusConflict, "ignored")
)

// script plays its steps in order, and repeats the last.
type script struct {
	mu    sync.Mutex
	steps []transport
	times []time.Time
}

func play(steps ...transport) *script { return &script{steps: steps} }

func (s *script) RoundTrip(r *http.Request) (*http.Response, error) {
	s.mu.Lock()
	step := s.steps[min(len(s.times), len(s.steps)-1)]
	s.times = append(s.times, time.Now())
	s.mu.Unlock()
	return step(r)
}

type statusError int

func (e statusError) Error() string { return fmt.Sprint("status ", int(e)) }

// judge takes the verdict from the body.
func judge(resp *idem.Response) (idem.Verdict, error) {
	return map[string]idem.Verdict{"refusal": idem.Refusal, "ignored": idem.Ignored}[string(resp.Body)], statusError(resp.Status)
}

func newSender(t *testing.T, rt http.RoundTripper, change ...func(*idem.Config)) *idem.Sender {
	t.Helper()
	cfg := idem.Config{BaseURL: "http://127.0.0.1:0", KeyHeader: "Idempotency-Key", Window: time.Hour, Judge: judge}
	if rt != nil {
		cfg.HTTPClient = &http.Client{Transport: rt}
	}
	for _, f := range change {
		f(&cfg)
	}
	s, err := idem.New(cfg)
	require.NoError(t, err)
	return s
}

func attempts(n int) func(*idem.Config) { return func(c *idem.Config) { c.MaxAttempts = n } }

var payment = idem.Request{Method: http.MethodPost, Path: "/payments", Key: "k", Body: []byte(`{"amount":1}`), Journaled: true}

var read = idem.Request{Method: http.MethodGet, Path: "/payments"}

// memory is a journal in a map.
type memory struct {
	mu      sync.Mutex
	entries map[string]idem.Entry
	// writes, if not negative, is how many more it can store.
	writes int
}

var errDiskFull = errors.New("disk full")

func newMemory() *memory { return &memory{entries: map[string]idem.Entry{}, writes: -1} }

func (m *memory) Get(_ context.Context, id idem.EntryID) (idem.Entry, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	e := m.entries[id.Key]
	e.EntryID = id
	return e, nil
}

func (m *memory) Swap(_ context.Context, e idem.Entry) (bool, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.writes == 0 {
		return false, errDiskFull
	}
	if m.entries[e.Key].Version != e.Version {
		return false, nil
	}
	e.Version++
	m.entries[e.Key] = e
	m.writes--
	return true, nil
}

func (m *memory) option(c *idem.Config) { c.Journal = m }

func using(j idem.Journal) func(*idem.Config) { return func(c *idem.Config) { c.Journal = j } }

func clockOff(by time.Duration) func(*idem.Config) {
	return func(c *idem.Config) { c.Now = func() time.Time { return time.Now().Add(by) } }
}

func recall(t *testing.T, s *idem.Sender) idem.Entry {
	t.Helper()
	e, err := s.Recall(t.Context(), payment.Key)
	require.NoError(t, err)
	return e
}

// die leaves the journal as a process does that is killed while it sends req.
func die(t *testing.T, req idem.Request, change ...func(*idem.Config)) {
	var wg sync.WaitGroup
	s := newSender(t, transport(func(*http.Request) (*http.Response, error) {
		runtime.Goexit()
		return nil, nil
	}), change...)
	wg.Go(func() { _, _ = s.Send(t.Context(), req) })
	wg.Wait()
}
