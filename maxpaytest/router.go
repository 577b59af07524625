package maxpaytest

import (
	"net/http"
	"net/url"
	"strconv"
	"strings"
)

// handler answers a call. It is entered without the lock.
type handler func(*Server, *call) reply

type route struct {
	pattern        string
	scope          string
	handle         handler
	needsKey       bool
	hasBusinessKey func(body []byte) bool
	// collection is the segment before {id}.
	collection string
}

func routeMap(routes []route) map[string]*route {
	m := make(map[string]*route, len(routes))
	for _, r := range routes {
		if before, _, ok := strings.Cut(r.pattern, "/{id}"); ok {
			r.collection = before[strings.LastIndexByte(before, '/')+1:]
		}
		m[r.pattern] = &r
	}
	return m
}

// findRoute tries the path as it is, and then with each segment as the {id}.
// Unlike an http.ServeMux, the map needs no ResponseWriter and never redirects.
func (c *call) findRoute(routes map[string]*route) {
	line := c.request.Method + " " + c.request.URL.EscapedPath()
	if c.route = routes[line]; c.route != nil {
		return
	}
	segments := strings.SplitN(line, "/", 6)
	for i := 3; i < len(segments); i++ {
		segment := segments[i]
		segments[i] = "{id}"
		if c.route = routes[strings.Join(segments, "/")]; c.route != nil {
			c.target, _ = url.PathUnescape(segment)      // EscapedPath is always well formed.
			c.id, _ = strconv.ParseInt(c.target, 10, 64) // No record has the id that a failure gives.
			return
		}
		segments[i] = segment
	}
}

// locked runs fn under the lock, if the record that the path names exists.
func locked(fn handler) handler {
	return func(s *Server, c *call) reply {
		unlock := s.lockFor(c)
		defer unlock()
		if !s.exists(c) {
			return notFound("record in " + c.route.collection).reply()
		}
		r := fn(s, c)
		if r.status == http.StatusCreated {
			s.logCreation(c.logged, r.resourceID)
		}
		return r
	}
}

// decoded runs fn, without the lock, if the body is valid.
func decoded[T any, P input[T]](fn func(*Server, *call, *T) reply) handler {
	return func(s *Server, c *call) reply {
		in, p := decode[T, P](c.body)
		if p != nil {
			return p.reply()
		}
		return fn(s, c, in)
	}
}

// withBody is decoded, and then locked.
func withBody[T any, P input[T]](fn func(*Server, *call, *T) reply) handler {
	return decoded[T, P](func(s *Server, c *call, in *T) reply {
		return locked(func(s *Server, c *call) reply { return fn(s, c, in) })(s, c)
	})
}

func (s *Server) exists(c *call) bool {
	switch c.route.collection {
	case "clients":
		return s.clients.get(c.id) != nil
	case "associates":
		return s.associates.get(c.id) != nil
	case "receivable-accounts":
		return s.accounts.get(c.id) != nil
	case "receivables":
		return s.receivables.get(c.id) != nil
	case "batches":
		return s.batches.get(c.id) != nil
	case "current-accounts":
		return s.currentAccounts.get(c.id) != nil
	case "transfers":
		return s.transfers.get(c.id) != nil
	case "contacts":
		return s.contacts.get(c.id) != nil
	case "settlements":
		return s.settlements.get(c.id) != nil
	case "webhooks":
		return s.webhooks.get(c.id) != nil
	case "route-settlements":
		return s.latestRouteSheet(c.target) != nil
	}
	return true
}
