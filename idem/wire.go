package idem

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"sync"
	"time"
)

// maxReply is far above the largest page of a list.
const maxReply = 16 << 20

var errReplyTooLarge = fmt.Errorf("the reply is larger than %d MiB", maxReply>>20)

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

// delivery is what was seen of one exchange's connections. Its wire's mutex guards it.
type delivery struct {
	traced       bool // the transport reports on its connections
	wroteHeaders bool
	conns        int  // that may have carried the request
	discarded    bool // a connection was closed before it could
	shared       *tls.Conn
	finished     bool
}

// unsent is proof that no byte left. A transport that reports nothing gives none.
// A connection counts as a write, since net/http may write after it has returned.
func (d delivery) unsent() bool { return d.traced && d.conns == 0 && !d.wroteHeaders }

// resent says that net/http repeated the request by itself, as it does with a
// keyed request without a body when a reused connection drops.
func (d delivery) resent() bool { return d.conns > 1 }

// send sends req with body, and reads the reply whole within timeout. With an
// error it returns as much of the reply as came.
func (w *wire) send(req *http.Request, body []byte, timeout time.Duration) (Response, delivery, error) {
	ctx, cancel := context.WithTimeout(req.Context(), timeout)
	defer cancel()
	for {
		var d delivery
		traced := req.WithContext(httptrace.WithClientTrace(ctx, w.trace(&d)))
		if len(body) > 0 { // with no GetBody, so that net/http cannot resend it by itself
			traced.Body, traced.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
		}
		reply, err := w.roundTrip(traced)
		timedOut := err != nil && req.Context().Err() == nil && (ctx.Err() != nil || isTimeout(err))
		seen := w.finish(&d, err == nil, timedOut, timeout)
		switch {
		case err == nil:
			return reply, seen, nil
		case req.Context().Err() != nil:
			return reply, seen, req.Context().Err()
		case ctx.Err() != nil:
			// Not wrapped: context.DeadlineExceeded would be taken for the caller's own.
			return reply, seen, fmt.Errorf("no reply within the attempt's timeout of %s", timeout)
		case !seen.discarded || seen.conns > 0:
			return reply, seen, err
		}
	}
}

func isTimeout(err error) bool {
	e, ok := errors.AsType[net.Error](err)
	return ok && e.Timeout()
}

func (w *wire) trace(d *delivery) *httptrace.ClientTrace {
	return &httptrace.ClientTrace{
		GetConn: func(string) {
			w.mu.Lock()
			defer w.mu.Unlock()
			d.traced = true
		},
		GotConn: func(info httptrace.GotConnInfo) {
			if !w.accept(d, info) {
				_ = info.Conn.Close()
			}
		},
		WroteHeaders: func() {
			w.mu.Lock()
			defer w.mu.Unlock()
			d.wroteHeaders = true
		},
	}
}

// accept refuses a connection that has been idle since before the last timeout.
func (w *wire) accept(d *delivery, info httptrace.GotConnInfo) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if info.WasIdle && info.IdleTime > time.Since(w.lastTimeout) {
		d.discarded = true
		return false
	}
	d.conns++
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
func (w *wire) finish(d *delivery, replied, timedOut bool, timeout time.Duration) delivery {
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
	return *d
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

func (w *wire) roundTrip(req *http.Request) (Response, error) {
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
		return Response{}, err
	}
	if resp == nil {
		return Response{}, errors.New("the transport returned neither a reply nor an error")
	}
	if w.jar != nil {
		w.jar.SetCookies(req.URL, resp.Cookies())
	}
	reply := Response{Status: resp.StatusCode, Header: resp.Header}
	if resp.Body == nil {
		return reply, nil
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxReply+1))
	if err != nil {
		return reply, fmt.Errorf("the reply was cut short: %w", err)
	}
	if len(body) > maxReply {
		return reply, errReplyTooLarge
	}
	reply.Body = body
	return reply, nil
}
