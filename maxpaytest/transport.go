package maxpaytest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"
)

const maxBody = 32 << 20

var (
	errDropped = fmt.Errorf("maxpaytest: the connection was dropped: %w", io.ErrUnexpectedEOF)
	errClosed  = errors.New("maxpaytest: the fake is closed")
)

// ServeHTTP serves the API under /v1/ and the control routes under /_mock/.
// To drop a connection it panics with [http.ErrAbortHandler], as net/http prescribes.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := readBody(r)
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	c := s.admit(r, body)
	answer := s.exchange(c)
	if answer.status == 0 {
		panic(http.ErrAbortHandler)
	}
	s.setHeaders(w.Header(), c, answer)
	w.WriteHeader(answer.status)
	// A write fails only when the caller has gone, and then nobody is left to tell.
	if c.fault.Kind == CutReply {
		_, _ = w.Write(answer.body[:len(answer.body)/2])
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler)
	}
	_, _ = w.Write(answer.body)
}

// readBody reads one byte past the limit, by which dispatch knows to refuse.
func readBody(r *http.Request) ([]byte, error) {
	if r.Body == nil || r.Body == http.NoBody {
		return nil, nil
	}
	defer r.Body.Close()
	return io.ReadAll(io.LimitReader(r.Body, maxBody+1))
}

func (s *Server) setHeaders(h http.Header, c *call, r reply) {
	set := func(name, value string) {
		if value != "" {
			h[name] = []string{value}
		}
	}
	now := s.Now().UTC()
	set("Date", now.Format(http.TimeFormat))
	set("Content-Type", r.contentType)
	set("Location", r.location)
	set("X-Total-Count", r.total)
	if len(r.body) > 0 {
		set("Content-Length", strconv.Itoa(len(r.body)))
	}
	if r.status == http.StatusTooManyRequests {
		switch s.behavior.RetryAfter {
		case RetryAfterSeconds:
			set("Retry-After", "1")
		case RetryAfterDate:
			set("Retry-After", now.Add(time.Second).Format(http.TimeFormat))
		}
	}
	for name, values := range c.fault.Header {
		h[http.CanonicalHeaderKey(name)] = values
	}
}

// inProcess reaches the fake with no socket.
type inProcess struct{ *Server }

func (s inProcess) RoundTrip(r *http.Request) (*http.Response, error) {
	ctx := r.Context()
	body, err := readBody(r)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	if s.lifetime.Err() != nil {
		return nil, errClosed
	}
	c := s.admit(r, body)
	answer := s.exchangeOrLeave(c)
	if answer.status == 0 {
		return nil, cmp.Or(ctx.Err(), errDropped)
	}
	response := answer.response(r)
	s.setHeaders(response.Header, c, answer)
	if c.fault.Kind == CutReply {
		response.Body = io.NopCloser(io.MultiReader(bytes.NewReader(answer.body[:len(answer.body)/2]), brokenReader{}))
	}
	return response, nil
}

// exchangeOrLeave lets a held request outlive its caller, as it does over a socket.
func (s inProcess) exchangeOrLeave(c *call) reply {
	if c.fault.hold == nil {
		return s.exchange(c)
	}
	done := make(chan reply, 1)
	go func() { done <- s.exchange(c) }()
	select {
	case answer := <-done:
		return answer
	case <-c.request.Context().Done():
		return reply{}
	}
}

func (r reply) response(request *http.Request) *http.Response {
	return &http.Response{
		Status: strconv.Itoa(r.status) + " " + http.StatusText(r.status), StatusCode: r.status,
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1,
		Header: make(http.Header), Request: request,
		Body: io.NopCloser(bytes.NewReader(r.body)), ContentLength: int64(len(r.body)),
	}
}

type brokenReader struct{}

func (brokenReader) Read([]byte) (int, error) { return 0, io.ErrUnexpectedEOF }
