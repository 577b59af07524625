package maxpaytest

import (
	"crypto/sha256"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// call is one request on its way through the fake.
type call struct {
	request *http.Request
	body    []byte
	route   *route
	target  string // the path's variable segment
	id      int64  // target, as a number
	key     string
	digest  [sha256.Size]byte

	number   int
	limited  bool
	fault    Fault
	claim    *keyEntry
	replayed bool
	logged   *Request

	credential int  // whose keys it uses
	underLock  bool // it is a late attempt, run by the holder of the lock
}

// admit notes a request's arrival and draws its fault.
func (s *Server) admit(r *http.Request, body []byte) *call {
	c := &call{request: r, body: body}
	if strings.HasPrefix(r.URL.Path, controlPrefix) {
		c.findRoute(controlRoutes)
		return c
	}
	c.findRoute(apiRoutes)
	if r.Method != http.MethodGet && r.URL.Path != loginPath {
		if c.key = r.Header.Get("Idempotency-Key"); c.key != "" {
			c.digest = s.digest(body)
		}
	}
	s.lock()
	defer s.unlock()
	if c.limited = s.limiter != nil && !s.limiter.AllowN(s.now, 1); !c.limited {
		c.fault = s.faults.next(r)
	}
	s.logArrival(c)
	return c
}

// exchange returns what the caller is to get. Status 0 means no reply at all.
func (s *Server) exchange(c *call) reply {
	if strings.HasPrefix(c.request.URL.Path, controlPrefix) {
		return s.dispatch(c).encoded(c.request.URL.Path, 0, Behavior{})
	}
	r := s.process(c)
	switch hold := c.fault.hold; {
	case hold != nil && hold.applyFirst && !hold.wait(s.lifetime.Done()):
		r = reply{}
	case c.fault.Kind == HangAfter:
		s.await(c, nil)
		r = reply{}
	case c.fault.Kind == DropAfter, c.fault.Kind == CutReply && len(r.body) == 0:
		r = reply{}
	case c.fault.Kind == FailAfter:
		r = s.encodeFor(c, s.failure(&c.fault))
	}
	if s.latency > 0 && !s.sleep(c, s.latency) {
		r = reply{}
	}
	s.lock()
	defer s.unlock()
	if c.claim != nil {
		c.claim.inFlight = false
	}
	s.logReply(c, r.status)
	s.applyLateAfter(c, r.status)
	return r
}

// process is the server's own work, up to the stored reply.
func (s *Server) process(c *call) reply {
	switch {
	case c.limited:
		return s.encodeFor(c, refusal(http.StatusTooManyRequests, "rate-limit-exceeded", "Too many requests.").reply())
	case c.fault.Kind == DropBefore:
		return reply{}
	case c.fault.Kind == FailBefore && (c.fault.fromGateway() || !s.behavior.StoreFailures):
		if s.behavior.LateAttempts && c.fault.Status == http.StatusGatewayTimeout {
			s.keepForLater(c)
		}
		return s.encodeFor(c, s.failure(&c.fault))
	}
	r, repeat := s.screen(c)
	// A fault strikes whatever the key says, since a test counts on each one that it scripts.
	switch hold := c.fault.hold; {
	case c.fault.Kind == FailBefore:
		r, c.replayed = s.failure(&c.fault), false
	case c.fault.Kind == HangBefore:
		s.await(c, nil)
		r, c.replayed = reply{}, false
	case hold != nil && !hold.applyFirst && !hold.wait(s.lifetime.Done()):
		r = reply{}
	default:
		r = s.run(c, r, repeat)
	}
	r = s.encodeFor(c, r)
	if c.claim != nil {
		s.storeReply(c, r)
	}
	return r
}

// screen checks the token and the key. Its results are those of claimKey.
func (s *Server) screen(c *call) (reply, <-chan struct{}) {
	if c.route == nil || c.request.URL.Path == loginPath {
		return reply{}, nil
	}
	s.lock()
	defer s.unlock()
	p := s.authorize(c)
	if p == nil {
		p = c.checkKey()
	}
	if p != nil {
		return p.reply(), nil
	}
	if c.key == "" {
		return reply{}, nil
	}
	c.credential = s.auth.rotations
	return s.claimKey(c)
}

// run applies a screened request, unless it has its answer already.
func (s *Server) run(c *call, r reply, repeat <-chan struct{}) reply {
	for repeat != nil {
		if !s.await(c, repeat) {
			return reply{}
		}
		r, repeat = s.screen(c)
	}
	if r.status != 0 {
		return r
	}
	if c.route != nil && len(c.body) > 0 && !strings.HasPrefix(c.request.Header.Get("Content-Type"), "application/json") {
		return invalid("Content-Type", "must be application/json").reply()
	}
	return s.dispatch(c)
}

func (s *Server) dispatch(c *call) reply {
	switch {
	case c.route == nil:
		return notFound("endpoint").reply()
	case len(c.body) > maxBody:
		return refusal(http.StatusRequestEntityTooLarge, "request-too-large", "The body is over "+strconv.Itoa(maxBody)+" bytes.").reply()
	}
	return c.route.handle(s, c)
}

func (s *Server) encodeFor(c *call, r reply) reply {
	return r.encoded(c.request.URL.Path, c.number, s.behavior)
}

// await reports whether the event came before the caller gave up or the fake closed.
func (s *Server) await(c *call, event <-chan struct{}) bool {
	select {
	case <-event:
		return true
	case <-c.request.Context().Done():
	case <-s.lifetime.Done():
	}
	return false
}

func (s *Server) sleep(c *call, d time.Duration) bool {
	elapsed := make(chan struct{})
	defer time.AfterFunc(d, func() { close(elapsed) }).Stop()
	return s.await(c, elapsed)
}
