package simulation

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptrace"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/internal/wait"
)

const (
	// noBackoff leaves no room for jitter, which no seed controls. The network's lag spaces attempts instead.
	noBackoff = time.Nanosecond
	// uploader is the last replica, which runs the uploads.
	uploader = 3
	// attemptHeader leads from a request in the fake's log to its attempt.
	attemptHeader = "Simulation-Attempt"
)

var (
	errNetwork = errors.New("the network failed")
	errDisk    = errors.New("the journal's disk failed")
)

// machine is what a replica keeps when it restarts.
type machine struct {
	maxAttempts int
	skew        time.Duration // how far its clock is ahead of the server's
	hasJournal  bool
	// followsRotation says that it gets its credentials from a function.
	followsRotation bool
}

func (m machine) String() string {
	return fmt.Sprintf("{attempts %d, clock %s, journal %t, follows rotation %t}", m.maxAttempts, m.skew, m.hasJournal, m.followsRotation)
}

// process is one run of a program. It stands between its client and both the
// network and the journal, so that a crash cuts it off from them at once.
type process struct {
	machine
	w         *world
	life      context.Context
	die       context.CancelFunc
	rotations int
	server    http.RoundTripper
	client    client
}

// attempt is what the caller's side knows of one request. Its times are the server's.
type attempt struct {
	call        *call
	process     *process
	line        string
	sent, ended time.Time
	rotations   int // before it was sent
	// answered says that the caller received a reply, with status.
	answered bool
	status   int
}

func (a *attempt) String() string {
	const clock = "15:04:05.000"
	return fmt.Sprintf("     %s to %s, call at +%s: %s = %d", a.sent.Format(clock), a.ended.Format(clock), a.call.delay, a.line, a.status)
}

// replica returns a living process. One with revoked credentials goes on, unless it is to be current.
func (w *world) replica(i int, current bool) *process {
	if p := w.replicas[i]; p != nil && p.life.Err() == nil && (!current || p.rotations == w.rotations) {
		return p
	}
	return w.restart(i)
}

func (w *world) restart(i int) *process {
	w.count("restart", 1)
	w.mu.Lock()
	defer w.mu.Unlock()
	p := &process{machine: w.machines[i], w: w, rotations: w.rotations}
	p.life, p.die = context.WithCancel(w.t.Context())
	p.client = w.api.connect(p)
	w.replicas[i] = p
	return p
}

func (p *process) now() time.Time { return p.w.api.Now().Add(p.skew) }

func (p *process) journal() idem.Journal {
	if !p.hasJournal {
		return nil
	}
	if p.w.journalHasClock {
		return clockedJournal{p}
	}
	return p
}

// clockedJournal has a clock that is right, as a database server does.
type clockedJournal struct{ *process }

func (j clockedJournal) Now(context.Context) (time.Time, error) { return j.w.api.Now(), nil }

func (p *process) through(direct *http.Client) *http.Client {
	p.server = direct.Transport
	return &http.Client{Transport: p}
}

// lag lets other calls run in between.
func (p *process) lag(ctx context.Context, dice *rand.Rand, most time.Duration) error {
	if err := wait.For(ctx, upTo(dice, most)); err != nil {
		return err
	}
	return p.life.Err()
}

func isWrite(r *http.Request) bool {
	return r.Method == http.MethodPost && !strings.HasSuffix(r.URL.Path, "/login")
}

func (p *process) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	if p.w.tamper != nil {
		return p.w.tamper(callOf(r.Context()), r, p.send)
	}
	return p.send(r)
}

// send notes an attempt, and makes it.
func (p *process) send(r *http.Request) (*http.Response, error) {
	w, c := p.w, callOf(r.Context())
	a := &attempt{call: c, process: p, sent: w.api.Now(), line: r.Method + " " + r.URL.RequestURI() + " " + r.Header.Get("Idempotency-Key")}
	w.mu.Lock()
	r.Header.Set(attemptHeader, strconv.Itoa(len(w.attempts)))
	a.rotations = w.rotations
	w.attempts = append(w.attempts, a)
	w.mu.Unlock()
	if *showRequests {
		w.note(a)
	}

	response, err := p.cross(c, r)
	a.ended = w.api.Now()
	if err == nil {
		a.answered, a.status = true, response.StatusCode
	}
	if isWrite(r) && (!a.answered || a.status >= http.StatusInternalServerError) {
		c.noteDoubt()
	}
	return response, err
}

// attemptOf returns nil for a request that the world itself made.
func (w *world) attemptOf(header http.Header) *attempt {
	i, err := strconv.Atoi(header.Get(attemptHeader))
	if err != nil {
		return nil
	}
	return w.attempts[i]
}

// cross takes a request over the network and back.
func (p *process) cross(c *call, r *http.Request) (*http.Response, error) {
	ctx, w := r.Context(), p.w
	dice := c.dice(r.Method + r.URL.RequestURI())
	if err := p.lag(ctx, dice, 50*time.Millisecond); err != nil {
		return nil, err
	}
	if trace := httptrace.ContextClientTrace(ctx); trace != nil && trace.GetConn != nil && c.shaky && oneIn(dice, 15) {
		trace.GetConn(r.URL.Host)
		w.count("connection refused", 1)
		return nil, errNetwork
	}
	if isWrite(r) && c.suffers(arrivesLate) {
		w.after(upTo(dice, pick(dice, time.Second, time.Minute)), func() { p.deliver(r) })
		return nil, errNetwork
	}

	resp, err := p.server.RoundTrip(r)
	switch {
	case isWrite(r) && c.suffers(crashAfterSending):
		p.die()
		w.event("crash after sending")
	case isWrite(r) && c.suffers(sleeps):
		w.api.Advance(w.window - 10*time.Minute + upTo(dice, time.Hour))
		w.event("slept between attempts")
	}
	if err := p.lag(ctx, dice, 50*time.Millisecond); err != nil {
		return nil, err
	}
	return resp, err
}

// deliver is a proxy that forwards a request after its caller has seen it fail.
func (p *process) deliver(r *http.Request) {
	ctx, cancel := context.WithTimeout(p.w.t.Context(), time.Minute)
	defer cancel()
	p.w.event("request arrived late")
	if resp, err := p.server.RoundTrip(r.WithContext(ctx)); err == nil {
		_ = resp.Body.Close()
	}
}

func (p *process) Get(ctx context.Context, id idem.EntryID) (idem.Entry, error) {
	c := callOf(ctx)
	dice := c.dice("read the journal")
	if err := p.lag(ctx, dice, 5*time.Millisecond); err != nil {
		return idem.Entry{}, err
	}
	if oneIn(dice, 4) && c.suffers(journalFails) {
		p.w.event("journal failed")
		return idem.Entry{}, errDisk
	}
	return p.w.journal.Get(p.w.t.Context(), id)
}

func (p *process) Swap(ctx context.Context, e idem.Entry) (bool, error) {
	c, w := callOf(ctx), p.w
	dice := c.dice("write the journal")
	if e.State != idem.InDoubt && e.State != idem.Superseded && c.suffers(crashAtLastWrite) {
		p.die()
		w.event("crash at the last journal write")
	}
	if err := p.lag(ctx, dice, 20*time.Millisecond); err != nil {
		return false, err
	}
	if e.State == idem.InDoubt && !strings.Contains(e.Key, fillerPrefix) {
		w.noteEntry(c.intent, entry{e.EntryID, c.revision})
	}

	if oneIn(dice, 2) && c.suffers(journalFails) {
		w.event("journal failed")
		if oneIn(dice, 2) { // the commit went through, and its answer was lost
			_, _ = w.journal.Swap(w.t.Context(), e)
			w.noteLostClaim(c, e)
		}
		return false, errDisk
	}
	return w.journal.Swap(w.t.Context(), e)
}

// noteLostClaim counts an upload's body, which has a number, as sent: the journal has it in doubt, though nothing left.
func (w *world) noteLostClaim(c *call, e idem.Entry) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if c.method == upload && e.State == idem.InDoubt {
		c.intent.varied = true
	}
}

func (w *world) noteEntry(in *intent, e entry) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !slices.ContainsFunc(in.entries, func(known entry) bool { return known.id == e.id }) {
		in.entries = append(in.entries, e)
	}
}
