package crashtest

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/maxpaygo/maxpay-go/internal/journaltest"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
	"github.com/maxpaygo/maxpay-go/pix/pixtest"
)

// server is a fake on loopback, which outlives the children.
type server struct {
	job  job
	fake interface {
		http.Handler
		Advance(time.Duration)
	}
	window time.Duration
	// ledger gives the ids of each operation's records.
	ledger func() map[string][]int64

	writes atomic.Int64
	trap   atomic.Pointer[trap]
	// pairs, if set, makes writes wait for their repeats.
	pairs atomic.Pointer[pairs]
	// slowWrites keeps each write in flight for a while, so that another process meets it.
	slowWrites atomic.Bool
}

// pairs holds every other operation until it has been sent twice, so that the
// race does not depend on how the processes happen to be scheduled.
type pairs struct {
	mu       sync.Mutex
	repeated map[string]chan struct{} // by body
}

func (p *pairs) await(r *http.Request) {
	body, _ := io.ReadAll(r.Body) // the fake refuses a body that was cut short
	r.Body = io.NopCloser(bytes.NewReader(body))
	p.mu.Lock()
	repeated, seen := p.repeated[string(body)]
	if !seen {
		repeated = make(chan struct{}, 1)
		p.repeated[string(body)] = repeated
	}
	hold := len(p.repeated)%2 == 0
	p.mu.Unlock()
	switch {
	case seen:
		select {
		case repeated <- struct{}{}:
		default:
		}
	case hold:
		select {
		case <-repeated:
		case <-r.Context().Done():
		}
	}
}

// trap leaves the next write unanswered.
type trap struct {
	apply  bool
	sprung chan struct{}
}

func newServer(t *testing.T, k kind, at journaltest.Location) *server {
	s := &server{job: job{Kind: k, Count: 1, Journal: at}}
	socket := httptest.NewUnstartedServer(s)
	s.job.BaseURL = "http://" + socket.Listener.Addr().String()
	if k == withdrawal {
		s.servePix()
	} else {
		s.serveMaxpay(t)
	}
	socket.Start()
	t.Cleanup(socket.Close)
	return s
}

func (s *server) servePix() {
	fake := new(pixtest.Server)
	s.fake, s.window = fake, time.Hour
	s.ledger = func() map[string][]int64 {
		ids := map[string][]int64{}
		for _, r := range fake.Records() {
			ids[r.ExternalCode] = append(ids[r.ExternalCode], int64(r.ID))
		}
		return ids
	}
}

func (s *server) serveMaxpay(t *testing.T) {
	fake := maxpaytest.New()
	t.Cleanup(fake.Close)
	s.fake, s.window = fake, 24*time.Hour
	owner := fake.SeedClient(maxpaytest.Client{BusinessName: "Kiosco Sur", TaxID: "30712345671"})
	s.job.AccountID = fake.SeedAccount(maxpaytest.Account{ClientID: owner.ID}).ID
	s.job.BaseURL += "/v1"
	s.job.ClientID, s.job.Secret = fake.Credentials()
	s.ledger = func() map[string][]int64 {
		ids := map[string][]int64{}
		for _, r := range fake.Receivables() {
			ids[r.ExternalID] = append(ids[r.ExternalID], r.ID)
		}
		for _, r := range fake.Transfers() {
			ids[r.ExternalID] = append(ids[r.ExternalID], r.ID)
		}
		return ids
	}
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var set *trap
	if r.Method == http.MethodPost && !strings.HasSuffix(r.URL.Path, "/login") {
		s.writes.Add(1)
		set = s.trap.Swap(nil)
		if p := s.pairs.Load(); p != nil {
			p.await(r)
		}
		if s.slowWrites.Load() {
			time.Sleep(20 * time.Millisecond)
		}
	}
	if set == nil {
		s.fake.ServeHTTP(w, r)
		return
	}
	if set.apply {
		s.fake.ServeHTTP(httptest.NewRecorder(), r)
	}
	_, _ = io.Copy(io.Discard, r.Body) // net/http notices a dead peer only after the body
	close(set.sprung)
	<-r.Context().Done()
}

func (s *server) advance(d time.Duration) {
	s.fake.Advance(d)
	s.job.Ahead += d
}

func (s *server) expireKeys() { s.advance(s.window + time.Minute) }

// requireOneEach checks that every operation has one record, and that the answers name it.
func (s *server) requireOneEach(t *testing.T, answers []answer) {
	t.Helper()
	require.Len(t, answers, s.job.Count)
	told := map[string][]int64{}
	for i, a := range answers {
		require.Empty(t, a.Error)
		told[strconv.Itoa(i)] = []int64{a.ID}
	}
	require.Equal(t, told, s.ledger())
}
