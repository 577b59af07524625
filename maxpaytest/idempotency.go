package maxpaytest

import (
	"crypto/sha256"
	"net/http"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

const keyRetention = 24 * time.Hour

type keyName struct {
	credential int
	key        string
}

// keyEntry is the first request under a key.
type keyEntry struct {
	name     keyName
	digest   [sha256.Size]byte
	route    *route
	target   string
	expiry   time.Time
	reply    reply // zero until the request has been applied
	inFlight bool
	changed  chan struct{} // made by the first repeat that has to wait
}

type keyStore struct {
	entries map[keyName]*keyEntry
	byAge   []*keyEntry
}

func (k *keyStore) expire(now time.Time) {
	for len(k.byAge) > 0 && !now.Before(k.byAge[0].expiry) {
		k.forget(k.byAge[0])
		k.byAge[0], k.byAge = nil, k.byAge[1:]
	}
}

func (k *keyStore) forget(e *keyEntry) {
	if k.entries[e.name] == e {
		delete(k.entries, e.name)
	}
}

func (s *Server) digest(body []byte) [sha256.Size]byte {
	if s.behavior.CompareByValue {
		if value := jsontext.Value(slices.Clone(body)); value.Canonicalize(jsontext.CanonicalizeRawInts(false)) == nil {
			body = value
		}
	}
	return sha256.Sum256(body)
}

func (c *call) checkKey() *problem {
	switch {
	case c.key == "" && c.route.needsKey:
		return invalid("Idempotency-Key", "is required")
	case utf8.RuneCountInString(c.key) > 255:
		return invalid("Idempotency-Key", "must have at most 255 characters")
	}
	return nil
}

// claimKey decides a request's fate under its key. It returns the answer, or a
// channel to wait on before asking again, or neither if the request is to run.
func (s *Server) claimKey(c *call) (reply, <-chan struct{}) {
	s.keys.expire(s.now)
	name := keyName{c.credential, c.key}
	e := s.keys.entries[name]
	switch {
	case e == nil:
		c.claim = &keyEntry{name: name, digest: c.digest, route: c.route, target: c.target, expiry: s.now.Add(keyRetention), inFlight: true}
		put(&s.keys.entries, name, c.claim)
		s.keys.byAge = append(s.keys.byAge, c.claim)
	case e.digest != c.digest || e.route != c.route || e.target != c.target:
		return keyReuse(s.unpromisedID(e.reply.resourceID)).reply(), nil
	case e.inFlight && s.behavior.InFlight == InFlightConflicts:
		return conflict("request-in-progress", "A request with this Idempotency-Key is still running.", 0).reply(), nil
	case e.inFlight && s.behavior.InFlight == InFlightRuns && c.route.hasBusinessKey != nil && c.route.hasBusinessKey(c.body):
	case e.reply.status == 0:
		if e.changed == nil {
			e.changed = make(chan struct{})
		}
		return reply{}, e.changed
	default:
		c.replayed = true
		return e.reply, nil
	}
	return reply{}, nil
}

// storeReply keeps the answer to the request that claimed a key, or frees the key.
func (s *Server) storeReply(c *call, r reply) {
	unlock := s.lockFor(c)
	defer unlock()
	e := c.claim
	forgotten := s.behavior.ForgetFailedKeys && c.fault.Kind == FailAfter && c.fault.status() >= 500
	transient := r.status == 0 || r.status == http.StatusUnauthorized || r.status == http.StatusTooManyRequests
	if transient || forgotten || r.status >= 400 && !s.behavior.StoreFailures {
		s.keys.forget(e)
	} else {
		e.reply = r
	}
	if e.changed != nil {
		close(e.changed)
	}
}
