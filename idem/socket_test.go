package idem_test

import (
	"bytes"
	"io"
	"log"
	"log/slog"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/maxpaygo/maxpay-go/idem"
)

// These tests need net/http's own transport, and so real sockets.

func at(server *httptest.Server) func(*idem.Config) {
	return func(c *idem.Config) {
		c.BaseURL, c.MinBackoff, c.MaxBackoff, c.MaxAttempts = server.URL, time.Microsecond, time.Microsecond, 3
	}
}

func serve(t *testing.T, h http.HandlerFunc) (*httptest.Server, *atomic.Int32) {
	server, conns := httptest.NewUnstartedServer(h), new(atomic.Int32)
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			conns.Add(1)
		}
	}
	server.Start()
	t.Cleanup(server.Close)
	return server, conns
}

func TestRefusedConnectionLeavesNoDoubt(t *testing.T) {
	server, _ := serve(t, nil)
	server.Close()
	_, err := newSender(t, nil, at(server)).Send(t.Context(), payment)
	require.Error(t, err)
	assert.NotErrorIs(t, err, idem.ErrOutcomeUnknown)
	assert.True(t, idem.TryLater(err))
}

// net/http resends a keyed request when a reused connection drops, and reports only the second try's failure.
func TestRefusedConnectionDoesNotHideAnAppliedWrite(t *testing.T) {
	for name, req := range map[string]idem.Request{"with a body": payment, "with none": {Method: http.MethodDelete, Path: "/payments/1", Key: "k"}} {
		t.Run(name, func(t *testing.T) {
			var applied atomic.Int32
			var server *httptest.Server
			server, _ = serve(t, func(_ http.ResponseWriter, r *http.Request) {
				if r.Method != http.MethodGet {
					applied.Add(1)
					server.Listener.Close()
					panic(http.ErrAbortHandler)
				}
			})
			s := newSender(t, nil, at(server))
			_, err := s.Send(t.Context(), idem.Request{Method: http.MethodGet, Path: "/warm-up"})
			require.NoError(t, err)
			_, err = s.Send(t.Context(), req)
			require.ErrorIs(t, err, idem.ErrOutcomeUnknown)
			assert.EqualValues(t, 1, applied.Load())
		})
	}
}

func TestRedirectIsNotFollowed(t *testing.T) {
	for _, status := range []int{301, 302, 307, 308} {
		var requests atomic.Int32
		server, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
			requests.Add(1)
			http.Redirect(w, r, "/elsewhere", status)
		})
		_, err := newSender(t, http.DefaultTransport, at(server)).Send(t.Context(), payment)
		require.ErrorIs(t, err, statusError(status))
		assert.EqualValues(t, 1, requests.Load())
	}
}

func TestCertificateErrorIsFinal(t *testing.T) {
	server := httptest.NewUnstartedServer(nil)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	tries := 0
	_, err := newSender(t, nil, at(server), func(c *idem.Config) { c.OnAttempt = func(idem.Attempt) { tries++ } }).Send(t.Context(), payment)
	require.ErrorContains(t, err, "certificate")
	assert.Equal(t, 1, tries)
	assert.NotErrorIs(t, err, idem.ErrOutcomeUnknown)
	assert.False(t, idem.TryLater(err))
}

func TestReplyHasASizeLimit(t *testing.T) {
	server, _ := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, 17<<20)) })
	_, err := newSender(t, nil, at(server)).Send(t.Context(), payment)
	require.ErrorContains(t, err, "larger than 16 MiB")
	assert.ErrorIs(t, err, idem.ErrOutcomeUnknown)
}

func TestWorkersKeepTheirConnectionsThroughFailures(t *testing.T) {
	const workers = 32
	var round sync.WaitGroup
	server, conns := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/failing" {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		round.Done()
		round.Wait()
	})
	s := newSender(t, nil, at(server))
	for range 10 {
		round.Add(workers)
		var wg sync.WaitGroup
		for range workers {
			wg.Go(func() {
				_, err := s.Send(t.Context(), payment)
				assert.NoError(t, err)
			})
		}
		wg.Wait()
		_, err := s.Send(t.Context(), idem.Request{Method: http.MethodGet, Path: "/failing"})
		require.Error(t, err)
	}
	assert.InDelta(t, workers, conns.Load(), 4)
}

func TestCallersCookieJarIsUsed(t *testing.T) {
	server, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if len(r.Cookies()) != 1 {
			http.SetCookie(w, &http.Cookie{Name: "node", Value: "2"})
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	jar, err := cookiejar.New(nil)
	require.NoError(t, err)
	_, err = newSender(t, nil, at(server), func(c *idem.Config) { c.HTTPClient = &http.Client{Jar: jar} }).Send(t.Context(), payment)
	assert.NoError(t, err)
}

// go-retryablehttp's default logger holds the process's first standard error, so only a child process shows it.
func TestSilentByDefault(t *testing.T) {
	if os.Getenv("IDEM_TEST_CHILD") != "" {
		_, err := newSender(t, lost, func(c *idem.Config) { c.MinBackoff = time.Microsecond }).Send(t.Context(), payment)
		require.Error(t, err)
		return
	}
	var stderr bytes.Buffer
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestSilentByDefault$")
	child.Env, child.Stderr = append(os.Environ(), "IDEM_TEST_CHILD=1", "GOCOVERDIR="+t.TempDir()), &stderr
	require.NoError(t, child.Run())
	assert.Empty(t, stderr.String())
}

func TestLogHasAttemptsAndNoQueryOrBody(t *testing.T) {
	var logged bytes.Buffer
	req := payment
	req.Query = "taxId=30712345671"
	_, err := newSender(t, play(lost, answer(503, "private reply")), attempts(2), func(c *idem.Config) {
		c.MinBackoff = time.Microsecond
		c.Logger = slog.New(slog.NewTextHandler(&logged, &slog.HandlerOptions{Level: slog.LevelDebug}))
	}).Send(t.Context(), req)
	require.Error(t, err)
	assert.Contains(t, logged.String(), `level=WARN msg=attempt operation="POST /payments" key=k attempt=1 status=0`)
	assert.Contains(t, logged.String(), `level=ERROR msg="outcome unknown"`)
	assert.NotRegexp(t, "30712345671|amount|private", logged.String()+err.Error())
}
