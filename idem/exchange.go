package idem

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
)

// maxReply is far above the largest page of a list.
const maxReply = 16 << 20

var (
	errReplyTooLarge = fmt.Errorf("the reply is larger than %d MiB", maxReply>>20)

	jsonType  = []string{"application/json"}
	jsonTypes = []string{"application/json, application/problem+json"}
	userAgent = []string{"maxpay-go"}
)

// exchange is the request of one attempt, and what was seen of its connections.
// It is never reused, since a transport may hold on to it.
type exchange struct {
	req  http.Request
	url  url.URL
	key  [1]string
	body bytes.Reader

	trace         httptrace.ClientTrace
	traced, wrote atomic.Bool
	conns         atomic.Int32
}

// newExchange sets no GetBody, which keeps net/http from resending a body by itself.
func (c *call) newExchange(ctx context.Context) (x *exchange, err error) {
	x = &exchange{url: c.s.base, key: [1]string{c.req.Key}}
	x.url.Path, x.url.RawQuery = x.url.Path+c.req.Path, c.req.Query
	if x.url.RawPath != "" || strings.Contains(c.req.Path, "%") {
		x.url.RawPath = c.s.base.EscapedPath() + c.req.Path
		x.url.Path, err = url.PathUnescape(x.url.RawPath)
	}

	req := http.Request{Method: c.req.Method, URL: &x.url, Header: http.Header{"Accept": jsonTypes, "User-Agent": userAgent}}
	if c.req.Key != "" && c.s.cfg.KeyHeader != "" {
		req.Header[c.s.cfg.KeyHeader] = x.key[:]
	}
	if len(c.req.Body) > 0 {
		x.body.Reset(c.req.Body)
		req.Header["Content-Type"] = jsonType
		req.Body, req.ContentLength = io.NopCloser(&x.body), int64(len(c.req.Body))
	}
	x.req = *req.WithContext(ctx)
	if c.s.jar != nil {
		for _, cookie := range c.s.jar.Cookies(&x.url) {
			x.req.AddCookie(cookie)
		}
	}
	return x, err
}

// under puts the request under the attempt's context and, if it is a write, watches its connections.
func (x *exchange) under(ctx context.Context) *http.Request {
	if x.key[0] != "" {
		x.trace.GetConn = func(string) { x.traced.Store(true) }
		x.trace.GotConn = func(httptrace.GotConnInfo) { x.conns.Add(1) }
		x.trace.WroteHeaders = func() { x.wrote.Store(true) }
		ctx = httptrace.WithClientTrace(ctx, &x.trace)
	}
	x.req = *x.req.WithContext(ctx)
	return &x.req
}

// unsent is proof that no byte left. A transport that reports nothing gives none.
// A connection counts as a write, since net/http may write after it has returned.
func (x *exchange) unsent() bool { return x.traced.Load() && x.conns.Load() == 0 && !x.wrote.Load() }

// resent says that net/http repeated the request by itself, as it does with a
// keyed request without a body when a reused connection drops.
func (x *exchange) resent() bool { return x.conns.Load() > 1 }

// roundTrip returns as much of the reply as came, with the error.
func (s *Sender) roundTrip(req *http.Request) (Response, error) {
	transport := s.transport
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
	if s.jar != nil {
		s.jar.SetCookies(req.URL, resp.Cookies())
	}
	reply := Response{Status: resp.StatusCode, Header: resp.Header}
	if resp.Body != nil {
		defer resp.Body.Close()
		reply.Body, err = readBody(resp)
	}
	return reply, err
}

// readBody takes ContentLength for a hint, since a caller's transport may have rewritten the body.
func readBody(resp *http.Response) ([]byte, error) {
	if resp.ContentLength > maxReply {
		return nil, errReplyTooLarge
	}
	body := make([]byte, 0, max(resp.ContentLength+1, bytes.MinRead))
	for len(body) <= maxReply {
		n, err := resp.Body.Read(body[len(body):cap(body)])
		if body = body[:len(body)+n]; err == io.EOF && len(body) <= maxReply {
			return body, nil
		} else if err != nil && err != io.EOF {
			return nil, fmt.Errorf("the reply was cut short: %w", err)
		}
		if len(body) == cap(body) {
			body = slices.Grow(body, len(body))
		}
	}
	return nil, errReplyTooLarge
}
