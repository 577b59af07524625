// Package pixtest is a fake of the PIX platform's idempotency rules: a key lasts
// an hour from its first send, a repeat is held while the first is in flight,
// and a repeat with another body silently gets the first result.
//
// Its paths, its header for authentication and its replies are placeholders,
// since the platform's own are not known.
package pixtest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/shopspring/decimal"

	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/internal/wait"
	"github.com/maxpaygo/maxpay-go/pix"
)

const (
	keyWindow = time.Hour
	maxBody   = 1 << 20
)

var paths = pix.Paths{Transactions: "/transactions", Deposits: "/deposits", Withdrawals: "/withdrawals"}

// Record is an operation that the fake applied.
type Record struct {
	ID            int             `json:"id"`
	Path          string          `json:"-"`
	Key           string          `json:"idempotencyKey"`
	Amount        decimal.Decimal `json:"amount"`
	PaymentMethod string          `json:"paymentMethod,omitzero"`
	ExternalCode  string          `json:"externalCode,omitzero"`
	// Body is the request's, as it came.
	Body string `json:"-"`
}

// Fault is a way for a request to go wrong.
type Fault int

// The faults. "Before" and "after" say whether the request was applied.
const (
	FailBefore Fault = iota + 1 // 503
	FailAfter                   // 504
	DropBefore                  // no reply
	DropAfter                   // no reply
	Refuse                      // 422, which is not kept under the key
)

// Server is the fake. It is an [http.Handler], and an [http.RoundTripper] that
// needs no socket. The zero value is ready to use, and safe for concurrent use.
type Server struct {
	// Latency keeps each new operation in flight for so long. Set it before the first request.
	Latency time.Duration

	mu       sync.Mutex
	offset   time.Duration
	token    int
	script   []Fault
	random   *rand.Rand
	rate     float64
	keys     map[string]*outcome
	records  []Record
	requests int
}

type outcome struct {
	firstSent, finished time.Time
	body                []byte
}

// Config returns settings that reach the fake in process, with its clock, its
// current token and a backoff of milliseconds.
func (s *Server) Config(journal idem.Journal) pix.Config {
	s.mu.Lock()
	defer s.mu.Unlock()
	token := s.currentToken()
	return pix.Config{
		BaseURL: "http://127.0.0.1:0", Paths: paths, Integration: "demo", Journal: journal, Credential: token,
		Authorize:  func(req *http.Request) error { req.Header.Set("Authorization", token); return nil },
		HTTPClient: &http.Client{Transport: s}, Now: s.Now,
		MinBackoff: time.Millisecond, MaxBackoff: 10 * time.Millisecond,
	}
}

func (s *Server) currentToken() string { return fmt.Sprint("Bearer fake-", s.token) }

// Now is the fake's clock: real time, plus what was advanced.
func (s *Server) Now() time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	return time.Now().Add(s.offset)
}

// Advance moves the clock forward.
func (s *Server) Advance(d time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.offset += d
}

// RotateCredentials refuses the old token, and forgets every key as another integration would.
func (s *Server) RotateCredentials() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.token++
	clear(s.keys)
}

// Inject makes the next requests fail, one for each fault.
func (s *Server) Inject(faults ...Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = append(s.script, faults...)
}

// SetChaos makes a share of requests, from 0 to 1, fail or drop. The same seed gives the same sequence.
func (s *Server) SetChaos(seed uint64, rate float64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.random, s.rate = rand.New(rand.NewPCG(seed, 0)), rate
}

// Records returns the operations applied, oldest first.
func (s *Server) Records() []Record {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.records)
}

// Requests returns the number of requests received, apart from the HEADs that ask for the time.
func (s *Server) Requests() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests
}

// ServeHTTP implements [http.Handler].
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	status, body, err := s.answer(r)
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Date", s.date())
	w.WriteHeader(status)
	_, _ = w.Write(body)
}

// RoundTrip implements [http.RoundTripper].
func (s *Server) RoundTrip(r *http.Request) (*http.Response, error) {
	status, body, err := s.answer(r)
	if err != nil {
		return nil, err
	}
	return &http.Response{StatusCode: status, Header: http.Header{"Date": {s.date()}}, Body: io.NopCloser(bytes.NewReader(body)), Request: r}, nil
}

func (s *Server) date() string { return s.Now().UTC().Format(http.TimeFormat) }

var errDropped = errors.New("pixtest: connection dropped")

func (s *Server) answer(r *http.Request) (status int, reply []byte, err error) {
	if r.Method == http.MethodHead { // a client that asks for the time meets no fault
		return http.StatusNotFound, nil, nil
	}
	in := cmp.Or[io.ReadCloser](r.Body, http.NoBody)
	defer in.Close()
	body, err := io.ReadAll(io.LimitReader(in, maxBody))
	if err != nil {
		return 0, nil, err
	}
	fault, status, reply, finished := s.apply(r, body)
	if delay := time.Until(finished); delay > 0 {
		if err := wait.For(r.Context(), delay); err != nil {
			return 0, nil, err
		}
	}
	switch fault {
	case DropBefore, DropAfter:
		return 0, nil, errDropped
	case FailAfter:
		return http.StatusGatewayTimeout, nil, nil
	}
	return status, reply, nil
}

// apply returns the reply, and the real time at which the operation stops being in flight.
func (s *Server) apply(r *http.Request, body []byte) (fault Fault, status int, reply []byte, finished time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests++
	if len(s.script) > 0 {
		fault, s.script = s.script[0], s.script[1:]
	} else if s.rate > 0 && s.random.Float64() < s.rate {
		fault = FailBefore + Fault(s.random.IntN(int(DropAfter)))
	}

	var record Record
	switch {
	case fault == FailBefore || fault == DropBefore:
		status = http.StatusServiceUnavailable
	case r.Header.Get("Authorization") != s.currentToken():
		status = http.StatusUnauthorized
	case r.Method != http.MethodPost || !slices.Contains([]string{paths.Transactions, paths.Deposits, paths.Withdrawals}, r.URL.Path):
		status = http.StatusNotFound
	case json.Unmarshal(body, &record) != nil || record.Key == "" || record.Amount.Sign() <= 0:
		status = http.StatusBadRequest
	}
	now := time.Now().Add(s.offset)
	first := s.keys[record.Key]
	repeat := first != nil && now.Sub(first.firstSent) < keyWindow
	if status == 0 && !repeat && fault == Refuse {
		status = http.StatusUnprocessableEntity
	}
	if status != 0 {
		return fault, status, fmt.Appendf(nil, `{"error":%q}`, http.StatusText(status)), time.Time{}
	}

	if !repeat {
		record.ID, record.Path, record.Body = len(s.records)+1, r.URL.Path, string(body)
		s.records = append(s.records, record)
		first = &outcome{now, time.Now().Add(s.Latency), fmt.Appendf(nil, `{"id":%d}`, record.ID)}
		if s.keys == nil {
			s.keys = map[string]*outcome{}
		}
		s.keys[record.Key] = first
	}
	return fault, http.StatusCreated, first.body, first.finished
}
