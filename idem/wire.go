package idem

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

// maxReply is far above the largest page of a list.
const maxReply = 16 << 20

var (
	errReplyTooLarge  = fmt.Errorf("the reply is larger than %d MiB", maxReply>>20)
	errAttemptTimeout = errors.New("no reply within the attempt's timeout")
)

// wire makes single HTTP exchanges. After a timeout it keeps them off the
// connections that may have died with it, as behind a NAT that lost its table.
// It works through httptrace, which reaches through a caller's wrapped transport.
type wire struct {
	transport http.RoundTripper // nil means http.DefaultTransport, as it is at each attempt
	jar       http.CookieJar

	mu          sync.Mutex
	lastTimeout time.Time
	inUse       map[*tls.Conn]*sharedConn
}

// sharedConn is a connection that HTTP/2 may be using for several exchanges.
type sharedConn struct {
	users     int
	lastReply time.Time
}

// delivery is what was seen of one exchange.
type delivery struct {
	reply Response // as much of it as came

	traced       atomic.Bool // the transport reports on its connections
	wroteHeaders atomic.Bool
	conns        atomic.Int32 // that may have carried the request
	discarded    atomic.Bool  // a connection was closed before it could

	shared   *tls.Conn // the wire's mutex guards these two
	finished bool
}

// unsent is proof that no byte left. A transport that reports nothing gives none.
// A connection counts as a write, since net/http may write after it has returned.
func (d *delivery) unsent() bool {
	return d.traced.Load() && d.conns.Load() == 0 && !d.wroteHeaders.Load()
}

// resent says that net/http repeated the request by itself, as it does with a
// keyed request without a body when a reused connection drops.
func (d *delivery) resent() bool { return d.conns.Load() > 1 }

// send sends req, and reads the reply whole within timeout.
func (w *wire) send(req *http.Request, timeout time.Duration) (*http.Response, *delivery, error) {
	ctx, cancel := context.WithTimeout(req.Context(), timeout)
	defer cancel()
	for {
		d := new(delivery)
		resp, err := w.roundTrip(req.WithContext(httptrace.WithClientTrace(ctx, w.trace(d))), d)
		timedOut := err != nil && req.Context().Err() == nil && (ctx.Err() != nil || os.IsTimeout(err))
		w.finish(d, err == nil, timedOut, timeout)
		switch {
		case err == nil:
			return resp, d, nil
		case req.Context().Err() != nil:
			return nil, d, req.Context().Err()
		case ctx.Err() != nil:
			// Not wrapped: context.DeadlineExceeded would be taken for the caller's own.
			return nil, d, fmt.Errorf("%w of %s", errAttemptTimeout, timeout)
		case d.discarded.Load() && d.conns.Load() == 0:
			continue // nothing was sent, so try the next connection
		}
		return nil, d, err
	}
}

// rewind gives req an unread body.
func rewind(req *http.Request) (err error) {
	if req.ContentLength > 0 {
		req.Body, err = req.GetBody()
	}
	return err
}

func (w *wire) trace(d *delivery) *httptrace.ClientTrace {
	return &httptrace.ClientTrace{
		GetConn: func(string) { d.traced.Store(true) },
		GotConn: func(info httptrace.GotConnInfo) {
			if !w.accept(d, info) {
				_ = info.Conn.Close()
			}
		},
		WroteHeaders: func() { d.wroteHeaders.Store(true) },
	}
}

// accept refuses a connection that has been idle since before the last timeout.
func (w *wire) accept(d *delivery, info httptrace.GotConnInfo) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if info.WasIdle && info.IdleTime > time.Since(w.lastTimeout) {
		d.discarded.Store(true)
		return false
	}
	d.conns.Add(1)
	w.release(d)
	if conn, ok := info.Conn.(*tls.Conn); ok && !d.finished {
		d.shared = conn
		if w.inUse[conn] == nil {
			w.inUse[conn] = new(sharedConn)
		}
		w.inUse[conn].users++
	}
	return true
}

// finish ends an exchange. HTTP/2 keeps a connection after a timeout, so finish
// closes it, unless other replies show that only this one was slow.
func (w *wire) finish(d *delivery, replied, timedOut bool, timeout time.Duration) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if conn := w.inUse[d.shared]; conn != nil {
		if replied {
			conn.lastReply = time.Now()
		} else if timedOut && time.Since(conn.lastReply) > timeout/2 {
			_ = d.shared.NetConn().Close()
		}
	}
	if timedOut {
		w.lastTimeout = time.Now()
	}
	w.release(d)
	d.finished = true
}

func (w *wire) release(d *delivery) {
	if conn := w.inUse[d.shared]; conn != nil {
		conn.users--
		if conn.users == 0 {
			delete(w.inUse, d.shared)
		}
	}
	d.shared = nil
}

// roundTrip may change req. The reply's body is in memory, and is also left in d.
func (w *wire) roundTrip(req *http.Request, d *delivery) (*http.Response, error) {
	if err := rewind(req); err != nil {
		return nil, err
	}
	req.GetBody = nil // or net/http would resend a keyed request by itself
	if w.jar != nil {
		req.Header = req.Header.Clone()
		for _, cookie := range w.jar.Cookies(req.URL) {
			req.AddCookie(cookie)
		}
	}
	transport := w.transport
	if transport == nil {
		transport = http.DefaultTransport
	}
	resp, err := transport.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	if resp == nil {
		return nil, errors.New("the transport returned neither a reply nor an error")
	}
	if w.jar != nil {
		w.jar.SetCookies(req.URL, resp.Cookies())
	}
	d.reply = Response{Status: resp.StatusCode, Header: resp.Header}
	if resp.Body != nil {
		defer resp.Body.Close()
		d.reply.Body, err = io.ReadAll(io.LimitReader(resp.Body, maxReply+1))
	}
	if err != nil {
		return nil, fmt.Errorf("the reply was cut short: %w", err)
	}
	if len(d.reply.Body) > maxReply {
		return nil, errReplyTooLarge
	}
	buffered := *resp
	buffered.Body = io.NopCloser(bytes.NewReader(d.reply.Body))
	return &buffered, nil
}
