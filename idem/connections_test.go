package idem_test

import (
	"context"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/internal/proxytest"
)

// net/http may write on a connection after RoundTrip has returned.
func TestAConnectionCountsAsAWrite(t *testing.T) {
	for _, connected := range []bool{false, true} {
		_, err := newSender(t, transport(func(r *http.Request) (*http.Response, error) {
			trace := httptrace.ContextClientTrace(r.Context())
			trace.GetConn(r.URL.Host)
			if connected {
				trace.GotConn(httptrace.GotConnInfo{})
			}
			return nil, errLost
		}), attempts(1)).Send(t.Context(), payment)
		require.ErrorIs(t, err, errLost)
		assert.Equal(t, connected, strings.Contains(err.Error(), "outcome unknown"))
	}
}

func shortTimeout(c *idem.Config) { c.AttemptTimeout, c.MaxAttempts = time.Second, 2 }

func TestTheAttemptAfterATimeoutAvoidsDeadConnections(t *testing.T) {
	for _, name := range []string{"own pool", "HTTP/1.1", "HTTP/2", "HTTP/2, never idle"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const pool = 12
			var warm sync.WaitGroup
			warm.Add(pool)
			server := httptest.NewUnstartedServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
				assert.Equal(t, strings.HasPrefix(name, "HTTP/2"), r.ProtoMajor == 2)
				if r.Method == http.MethodGet {
					warm.Done()
					warm.Wait()
				}
			}))
			server.Config.ErrorLog = log.New(io.Discard, "", 0)
			t.Cleanup(server.Close)
			proxy := proxytest.New(t, "tcp", server.Listener.Addr().String())
			var callers http.RoundTripper
			var inner *http.Transport
			base := "http://" + proxy.Addr()
			if name == "own pool" {
				server.Start()
			} else {
				server.EnableHTTP2 = name != "HTTP/1.1"
				server.StartTLS()
				inner = server.Client().Transport.(*http.Transport)
				inner.MaxIdleConnsPerHost = pool
				callers, base = transport(inner.RoundTrip), "https://"+proxy.Addr() // wrapped, as for tracing
			}
			s := newSender(t, callers, at(server), shortTimeout, func(c *idem.Config) { c.BaseURL = base })
			var wg sync.WaitGroup
			for range pool {
				wg.Go(func() {
					_, err := s.Send(t.Context(), read)
					assert.NoError(t, err)
				})
			}
			wg.Wait()

			proxy.Silence()
			proxy.AcceptNew()
			ctx, cancel := context.WithCancel(t.Context())
			if name == "HTTP/2, never idle" {
				wg.Go(func() {
					req, _ := http.NewRequestWithContext(ctx, http.MethodPut, base, nil)
					if resp, err := inner.RoundTrip(req); err == nil {
						resp.Body.Close()
					}
				})
			}
			resp, err := s.Send(t.Context(), payment)
			cancel()
			wg.Wait()
			require.NoError(t, err)
			assert.True(t, resp.Doubted, "the first attempt must have met a dead connection")
		})
	}
}

func TestOneSlowRequestDoesNotCloseAnHTTP2ConnectionThatWorks(t *testing.T) {
	t.Parallel()
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			<-r.Context().Done()
		}
	}))
	server.EnableHTTP2 = true
	server.StartTLS()
	defer server.Close()
	s := newSender(t, server.Client().Transport, at(server), shortTimeout, attempts(1))
	_, err := s.Send(t.Context(), read)
	require.NoError(t, err)

	done := make(chan error, 1)
	go func() {
		_, err := s.Send(t.Context(), payment)
		done <- err
	}()
	held, release := context.WithCancel(t.Context())
	defer release()
	closed := make(chan error, 1)
	go func() { // keeps the connection busy, and shows whether it was closed
		req, _ := http.NewRequestWithContext(held, http.MethodPut, server.URL, nil)
		resp, err := server.Client().Do(req)
		if err == nil {
			resp.Body.Close()
		}
		closed <- err
	}()
	for len(done) == 0 {
		_, err := s.Send(t.Context(), read)
		require.NoError(t, err)
		time.Sleep(20 * time.Millisecond)
	}
	require.ErrorContains(t, <-done, "timeout")
	time.Sleep(20 * time.Millisecond)
	release()
	assert.ErrorIs(t, <-closed, context.Canceled)
}
