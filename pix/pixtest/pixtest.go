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
	"maps"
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
	noFault    Fault = iota
	FailBefore       // 503
	FailAfter        // 504
	DropBefore       // no reply
	DropAfter        // no reply
	Refuse           // 422, which is not kept under the key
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
	keys     map[string]reply
	records  []Record
	requests int
}

// reply is an answer to a request. That of an applied operation is kept under its key.
type reply struct {
	status    int
	body      []byte
	firstSent time.Time // by the fake's clock
	ready     time.Time // the real time at which the operation stops being in flight
}

func refusal(status int) reply {
	return reply{status: status, body: fmt.Appendf(nil, `{"error":%q}`, http.StatusText(status))}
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
	resp, err := s.RoundTrip(r)
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	defer resp.Body.Close()
	maps.Copy(w.Header(), resp.Header)
	w.WriteHeader(resp.StatusCode)
	_, _ = io.Copy(w, resp.Body)
}

// RoundTrip implements [http.RoundTripper].
func (s *Server) RoundTrip(r *http.Request) (*http.Response, error) {
	answer, err := s.answer(r)
	if err != nil {
		return nil, err
	}
	header := http.Header{"Content-Type": {"application/json"}, "Date": {s.Now().UTC().Format(http.TimeFormat)}}
	return &http.Response{StatusCode: answer.status, Header: header, Body: io.NopCloser(bytes.NewReader(answer.body)), Request: r}, nil
}

var errDropped = errors.New("pixtest: connection dropped")

func (s *Server) answer(r *http.Request) (reply, error) {
	if r.Method == http.MethodHead { // a client that asks for the time meets no fault
		return reply{status: http.StatusNotFound}, nil
	}
	in := cmp.Or[io.ReadCloser](r.Body, http.NoBody)
	defer in.Close()
	body, err := io.ReadAll(io.LimitReader(in, maxBody))
	if err != nil {
		return reply{}, err
	}
	fault := s.nextFault()
	answer := s.apply(r, body, fault)
	if delay := time.Until(answer.ready); delay > 0 {
		if err := wait.For(r.Context(), delay); err != nil {
			return reply{}, err
		}
	}
	switch fault {
	case DropBefore, DropAfter:
		return reply{}, errDropped
	case FailAfter:
		return reply{status: http.StatusGatewayTimeout}, nil
	}
	return answer, nil
}

// nextFault counts a request, and says how it goes wrong.
func (s *Server) nextFault() Fault {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests++
	fault := noFault
	if len(s.script) > 0 {
		fault, s.script = s.script[0], s.script[1:]
	} else if s.rate > 0 && s.random.Float64() < s.rate {
		fault = FailBefore + Fault(s.random.IntN(int(DropAfter)))
	}
	return fault
}

func (s *Server) apply(r *http.Request, body []byte, fault Fault) reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	var record Record
	decodeErr := json.Unmarshal(body, &record)
	now := time.Now().Add(s.offset)
	first, known := s.keys[record.Key]
	switch {
	case fault == FailBefore || fault == DropBefore:
		return refusal(http.StatusServiceUnavailable)
	case r.Header.Get("Authorization") != s.currentToken():
		return refusal(http.StatusUnauthorized)
	case r.Method != http.MethodPost || !slices.Contains([]string{paths.Transactions, paths.Deposits, paths.Withdrawals}, r.URL.Path):
		return refusal(http.StatusNotFound)
	case decodeErr != nil || record.Key == "" || record.Amount.Sign() <= 0:
		return refusal(http.StatusBadRequest)
	case known && now.Sub(first.firstSent) < keyWindow:
		return first
	case fault == Refuse:
		return refusal(http.StatusUnprocessableEntity)
	}

	record.ID, record.Path, record.Body = len(s.records)+1, r.URL.Path, string(body)
	s.records = append(s.records, record)
	if s.keys == nil {
		s.keys = map[string]reply{}
	}
	s.keys[record.Key] = reply{http.StatusCreated, fmt.Appendf(nil, `{"id":%d}`, record.ID), now, time.Now().Add(s.Latency)}
	return s.keys[record.Key]
}
