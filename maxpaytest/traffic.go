package maxpaytest

import (
	"cmp"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"time"
)

// Request is one request that reached the API.
type Request struct {
	Time   time.Time // on the fake's clock
	Method string
	Path   string // such as "/v1/receivables"
	Query  url.Values
	Header http.Header
	Key    string // the Idempotency-Key header
	Body   string
	Proto  string // "HTTP/1.1" or "HTTP/2.0"
	// RemoteAddr tells connections apart. It is empty with no socket.
	RemoteAddr string
	// Status is 0 while the request is in flight, and if it got no reply.
	Status int
	// Fault is the fault that it met, if any.
	Fault FaultKind
	// Replayed says that its key had a stored reply, so it did not run.
	Replayed bool
	// Created is what it stored: one record, or those of a batch so far.
	Created []Creation
}

// Creation is a record that a request stored. A request that was held, late or
// a batch stores it after its own Time.
type Creation struct {
	ID   int64
	Time time.Time // on the fake's clock
}

// Stats counts the API's traffic.
type Stats struct {
	Requests    int `json:"requests"`
	Logins      int `json:"logins"` // tokens given
	Faults      int `json:"faults"`
	RateLimited int `json:"rateLimited"`
	Replays     int `json:"replays"`
	Connections int `json:"connections"` // accepted by Listen
	// ByRoute has keys such as "POST /v1/receivables" and "GET /v1/receivables/{id}".
	ByRoute map[string]int `json:"byRoute"`
}

type traffic struct {
	log   []*Request
	stats Stats
}

// Requests returns what the API has received, logins included, in order of arrival.
func (s *Server) Requests() []Request {
	s.lock()
	defer s.unlock()
	all := make([]Request, len(s.traffic.log))
	for i, r := range s.traffic.log {
		all[i] = *r
		all[i].Created = slices.Clone(r.Created)
	}
	return all
}

// Stats returns the counts so far.
func (s *Server) Stats() Stats {
	s.lock()
	defer s.unlock()
	stats := s.traffic.stats
	stats.ByRoute = maps.Clone(stats.ByRoute)
	return stats
}

func (s *Server) logArrival(c *call) {
	stats := &s.traffic.stats
	stats.Requests++
	c.number = stats.Requests
	if c.route != nil {
		put(&stats.ByRoute, c.route.pattern, stats.ByRoute[c.route.pattern]+1)
	}
	if c.limited {
		stats.RateLimited++
	}
	if c.fault.Kind != "" {
		stats.Faults++
	}
	if s.noRequestLog {
		return
	}
	r := c.request
	c.logged = &Request{
		Time: s.now, Method: r.Method, Path: r.URL.Path, Query: r.URL.Query(), Header: r.Header.Clone(),
		Key: r.Header.Get("Idempotency-Key"), Body: string(c.body),
		Proto: cmp.Or(r.Proto, "HTTP/1.1"), RemoteAddr: r.RemoteAddr, Fault: c.fault.Kind,
	}
	s.traffic.log = append(s.traffic.log, c.logged)
}

func (s *Server) logReply(c *call, status int) {
	if c.replayed {
		s.traffic.stats.Replays++
	}
	if c.logged != nil {
		c.logged.Status, c.logged.Replayed = status, c.replayed
	}
}

func (s *Server) logCreation(by *Request, id int64) {
	if by != nil {
		by.Created = append(by.Created, Creation{id, s.now})
	}
}

func (s *Server) countConnection(_ net.Conn, state http.ConnState) {
	if state == http.StateNew {
		s.lock()
		defer s.unlock()
		s.traffic.stats.Connections++
	}
}
