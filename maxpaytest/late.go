package maxpaytest

import (
	"net/http"
	"slices"
	"time"
)

// lateDelay is how long a late attempt waits if no refusal lets it in sooner.
const lateDelay = 2 * time.Minute

// keepForLater takes over a write that the gateway gave up on. Its token is
// checked now, and its key belongs to the credentials of now.
func (s *Server) keepForLater(c *call) {
	if c.route == nil || c.request.Method == http.MethodGet || c.request.URL.Path == loginPath {
		return
	}
	s.lock()
	defer s.unlock()
	if s.authorize(c) != nil || c.checkKey() != nil {
		return
	}
	late := *c
	late.underLock = true
	late.credential = s.auth.rotations
	s.delay(&late)
}

func (s *Server) delay(late *call) {
	s.late = append(s.late, late)
	s.schedule(s.now.Add(lateDelay), func() { s.applyLate(late) })
}

// applyLateAfter lets in the late attempts under the key of a call that was just refused.
func (s *Server) applyLateAfter(c *call, status int) {
	refused := status/100 == 4 && status != http.StatusRequestTimeout && status != http.StatusTooManyRequests
	if !refused || c.key == "" {
		return
	}
	for _, late := range slices.Clone(s.late) {
		if late.key == c.key {
			s.applyLate(late)
		}
	}
}

// applyLate runs a late attempt like any other under its key, unless it has run already. Nobody gets the reply.
func (s *Server) applyLate(late *call) {
	i := slices.Index(s.late, late)
	if i < 0 {
		return
	}
	s.late = slices.Delete(s.late, i, i+1)
	if late.key != "" {
		answer, wait := s.claimKey(late)
		if wait != nil {
			s.delay(late)
			return
		}
		if answer.status != 0 {
			return
		}
	}
	answer := s.encodeFor(late, s.dispatch(late))
	if late.claim != nil {
		s.storeReply(late, answer)
		late.claim.inFlight = false
	}
}

// lockFor takes the lock and returns its release. A late attempt runs with the lock already held.
func (s *Server) lockFor(c *call) (unlock func()) {
	if c.underLock {
		return func() {}
	}
	s.lock()
	return s.unlock
}
