package maxpaytest

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"

	"golang.org/x/time/rate"
)

// FaultKind is a way for a request to go wrong. "Before" and "after" say
// whether the request was applied.
type FaultKind string

// The kinds of fault. A drop closes the connection on HTTP/1.1 and resets the stream on HTTP/2.
const (
	FailBefore FaultKind = "fail-before" // an error status; nothing is applied
	FailAfter  FaultKind = "fail-after"  // applied, but a gateway answers 5xx
	DropBefore FaultKind = "drop-before" // no reply; nothing is applied
	DropAfter  FaultKind = "drop-after"  // applied, and no reply
	HangBefore FaultKind = "hang-before" // silence until the caller gives up; nothing is applied
	HangAfter  FaultKind = "hang-after"  // applied, then silence until the caller gives up
	CutReply   FaultKind = "cut-reply"   // applied, and the reply breaks off halfway through its body
)

// FaultKinds lists every kind.
func FaultKinds() []FaultKind {
	return []FaultKind{FailBefore, FailAfter, DropBefore, DropAfter, HangBefore, HangAfter, CutReply}
}

// Fault is a scripted failure of the next requests that match.
type Fault struct {
	// Method is such as "POST". Empty matches any.
	Method string `json:"method"`
	// Path is a [path.Match] pattern, such as "/v1/receivables/*/status". Empty matches all but the login.
	Path string `json:"path"`
	// Kind defaults to FailBefore.
	Kind FaultKind `json:"kind"`
	// Times is how many requests fail: one by default, and all if negative.
	Times int `json:"times"`
	// Skip is how many matching requests go through first.
	Skip int `json:"skip"`

	// Status is the answer of FailBefore (by default 500) and FailAfter (by default 502).
	Status int `json:"status"`
	// Code is the problem's code, by default the documented one for the status.
	// A 502, 503 or 504 with no Code comes from a gateway.
	Code string `json:"code"`
	// Body, if set, is sent instead of a problem document.
	Body string `json:"body"`
	// Header is set on the reply.
	Header http.Header `json:"header"`

	hold *Hold
}

// Chaos fails a share of all requests, logins included. The same seed gives the same sequence.
type Chaos struct {
	Seed uint64
	// Rate is the share of requests that fail, from 0 to 1.
	Rate float64
	// Kinds are drawn with equal chances. The default is all but the two hangs,
	// each of which costs the caller a timeout.
	Kinds []FaultKind
}

type faults struct {
	script []*Fault
	chaos  Chaos
	dice   *rand.Rand
}

// Inject adds faults to the script. A request meets the earliest that matches
// it. Inject panics on an unknown kind, a malformed path or an impossible status.
func (s *Server) Inject(script ...Fault) {
	s.lock()
	defer s.unlock()
	for _, f := range script {
		var v invalidParams
		if f.check(&v); v != nil {
			panic("maxpaytest: Inject: " + v.problem().text())
		}
		s.faults.script = append(s.faults.script, &f)
	}
}

func (f *Fault) check(v *invalidParams) {
	if f.hold == nil {
		f.Kind = cmp.Or(f.Kind, FailBefore)
		v.unless(slices.Contains(FaultKinds(), f.Kind), "kind", fmt.Sprint("must be one of ", FaultKinds()))
	}
	_, err := path.Match(f.Path, "")
	v.unless(err == nil && (f.Path == "" || strings.HasPrefix(f.Path, "/v1/")), "path", "must be a pattern that starts with /v1/")
	v.unless(f.Status == 0 || f.Status >= 200 && f.Status <= 599, "status", "must be from 200 to 599")
	f.Times = cmp.Or(f.Times, 1)
}

// SetChaos replaces the random faults; the zero Chaos ends them. It panics on an unknown kind.
func (s *Server) SetChaos(c Chaos) {
	c.Kinds = slices.Clone(c.Kinds)
	if len(c.Kinds) == 0 {
		c.Kinds = []FaultKind{FailBefore, FailAfter, DropBefore, DropAfter, CutReply}
	}
	for _, kind := range c.Kinds {
		if !slices.Contains(FaultKinds(), kind) {
			panic(fmt.Sprintf("maxpaytest: SetChaos: kind %q is not one of %v", kind, FaultKinds()))
		}
	}
	s.lock()
	defer s.unlock()
	s.faults.chaos, s.faults.dice = c, rand.New(rand.NewPCG(c.Seed, 0))
}

// ClearFaults ends the scripted and the random faults.
func (s *Server) ClearFaults() {
	s.lock()
	defer s.unlock()
	s.faults = faults{}
}

// SetRateLimit answers 429 beyond a token bucket that fills by the fake's clock. A rate of 0 lifts the limit.
func (s *Server) SetRateLimit(perSecond float64, burst int) {
	s.lock()
	defer s.unlock()
	s.limiter = nil
	if perSecond > 0 {
		s.limiter = rate.NewLimiter(rate.Limit(perSecond), max(burst, 1))
	}
}

// next returns the request's fault, which is zero if it has none.
func (fs *faults) next(r *http.Request) Fault {
	for i, f := range fs.script {
		if !f.matches(r) {
			continue
		}
		if f.Skip > 0 {
			f.Skip--
			continue
		}
		if f.Times--; f.Times == 0 {
			fs.script = slices.Delete(fs.script, i, i+1)
		}
		return *f
	}
	if fs.chaos.Rate <= 0 || fs.dice.Float64() >= fs.chaos.Rate {
		return Fault{}
	}
	statuses := [...]int{500, 502, 503, 504}
	return Fault{Kind: fs.chaos.Kinds[fs.dice.IntN(len(fs.chaos.Kinds))], Status: statuses[fs.dice.IntN(len(statuses))]}
}

func (f *Fault) matches(r *http.Request) bool {
	if f.Method != "" && f.Method != r.Method {
		return false
	}
	if f.Path == "" {
		return r.URL.Path != loginPath
	}
	ok, _ := path.Match(f.Path, r.URL.Path) // check has vetted the pattern.
	return ok
}

func (f *Fault) fromGateway() bool {
	return f.Kind == FailAfter || f.Code == "" && f.Status > http.StatusInternalServerError
}

var defaultCodes = map[int]string{
	400: "validation", 401: "token-expired", 403: "forbidden", 404: "resource-not-found", 429: "rate-limit-exceeded",
	500: "internal-error", 502: "external-provider-unavailable", 504: "external-provider-timeout",
}

// status is that of FailBefore and FailAfter.
func (f *Fault) status() int {
	if f.Kind == FailAfter {
		return cmp.Or(f.Status, http.StatusBadGateway)
	}
	return cmp.Or(f.Status, http.StatusInternalServerError)
}

// failure is the answer of FailBefore and FailAfter.
func (s *Server) failure(f *Fault) reply {
	status := f.status()
	proxied := f.fromGateway() && f.Code == ""
	switch {
	case f.Body != "":
		return reply{status: status, body: []byte(f.Body), contentType: "application/json"}
	case proxied && s.behavior.GatewayBody == GatewayHTML:
		page := fmt.Appendf(nil, "<html><body><h1>%d %s</h1></body></html>", status, http.StatusText(status))
		return reply{status: status, body: page, contentType: "text/html"}
	case proxied && s.behavior.GatewayBody == GatewayEmpty:
		return reply{status: status}
	}
	return refusal(status, cmp.Or(f.Code, defaultCodes[status], "injected-fault"), "This failure was injected.").reply()
}

// Hold keeps one request in flight until it is released, even if its caller gives up.
type Hold struct {
	applyFirst bool
	reached    chan struct{}
	released   chan struct{}
	once       sync.Once
}

// HoldRequest stops the next request that matches, as in [Fault], before it is applied.
func (s *Server) HoldRequest(method, path string) *Hold { return s.hold(method, path, false) }

// HoldReply applies the next request that matches, as in [Fault], and keeps its reply back.
func (s *Server) HoldReply(method, path string) *Hold { return s.hold(method, path, true) }

func (s *Server) hold(method, path string, applyFirst bool) *Hold {
	h := &Hold{applyFirst: applyFirst, reached: make(chan struct{}), released: make(chan struct{})}
	s.Inject(Fault{Method: method, Path: path, hold: h})
	return h
}

// Reached is closed when the request has stopped: for [Server.HoldReply], once it has been applied.
func (h *Hold) Reached() <-chan struct{} { return h.reached }

// Release lets the request go on. It may be called more than once.
func (h *Hold) Release() { h.once.Do(func() { close(h.released) }) }

// wait reports whether the request was released before the fake closed.
func (h *Hold) wait(closed <-chan struct{}) bool {
	close(h.reached)
	select {
	case <-h.released:
		return true
	case <-closed:
		return false
	}
}
