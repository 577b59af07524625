// Package maxpaytest is a stateful fake of Max Pay, for tests and for local
// development. It keeps what it is sent, enforces idempotency keys and business
// keys, runs on a clock that a test can advance, and fails on demand.
//
//	client, fake := maxpaytest.Start(t)
//	fake.Inject(maxpaytest.Fault{Method: "POST", Path: "/v1/receivables", Kind: maxpaytest.DropAfter})
//	// ... run the code under test with client ...
//	stored := fake.Receivables()
//
// The fake follows Max Pay's public documentation and has not been compared
// with the real service. Where the documentation leaves an answer open,
// [Behavior] selects one.
package maxpaytest

import (
	"context"
	"fmt"
	"log"
	"log/slog"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/maxpaygo/maxpay-go/idem"
)

// Server is a fake Max Pay. It is an [http.Handler], and safe for concurrent use.
type Server struct {
	options
	offset    atomic.Int64
	lifetime  context.Context
	stop      context.CancelFunc
	listening atomic.Pointer[httptest.Server]
	journal   idem.MemoryJournal

	// mu guards all that follows. Take it through lock, which brings the state up to date.
	mu      sync.Mutex
	now     time.Time
	agenda  agenda
	shuffle *rand.Rand
	limiter *rate.Limiter
	faults  faults
	traffic traffic
	auth    auth
	keys    keyStore
	late    []*call
	outbox  outbox
	ledger
}

// New returns a fake with no socket. Reach it through [Server.Client],
// [Server.Responder] or [Server.Listen]. Under testing/synctest, call it inside the bubble.
func New(opts ...Option) *Server {
	s := &Server{
		options: options{tokenLifetime: 12 * time.Hour, scopes: allScopes, openingBalance: defaultBalance},
		shuffle: rand.New(rand.NewPCG(1, 2)),
	}
	s.lifetime, s.stop = context.WithCancel(context.Background())
	for _, opt := range opts {
		opt(s)
	}
	s.lock()
	defer s.unlock()
	s.openLedger()
	return s
}

// Listen serves the fake on a loopback port until [Server.Close].
func (s *Server) Listen() error {
	if s.listening.Load() != nil {
		return nil
	}
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(s.port)))
	if err != nil {
		return fmt.Errorf("maxpaytest: %w", err)
	}
	server := &httptest.Server{Listener: listener, EnableHTTP2: s.http2, Config: &http.Server{
		Handler:   s,
		ErrorLog:  quietLog(),
		ConnState: s.countConnection,
	}}
	if s.http2 {
		server.StartTLS()
	} else {
		server.Start()
	}
	server.Client().Transport.(*http.Transport).MaxIdleConnsPerHost = 256
	s.listening.Store(server)
	return nil
}

// quietLog keeps the connections that faults break out of a test's output.
func quietLog() *log.Logger { return slog.NewLogLogger(slog.DiscardHandler, slog.LevelError) }

// Close ends held and hanging requests, webhook deliveries and the socket, if
// there is one. The ledger stays readable.
func (s *Server) Close() {
	s.stop()
	if server := s.listening.Load(); server != nil {
		server.CloseClientConnections()
		server.Close()
	}
	s.FlushWebhooks()
}

// URL returns the API's base URL, which ends in /v1. With no socket it names
// port 0 on loopback, which only [Server.HTTPClient] and [Server.Responder] reach.
func (s *Server) URL() string {
	if server := s.listening.Load(); server != nil {
		return server.URL + "/v1"
	}
	return "http://127.0.0.1:0/v1"
}

// HTTPClient returns a client that reaches the fake: over its socket when it
// is listening, and otherwise in process.
func (s *Server) HTTPClient() *http.Client {
	if server := s.listening.Load(); server != nil {
		return &http.Client{Transport: server.Client().Transport}
	}
	return &http.Client{Transport: inProcess{s}}
}
