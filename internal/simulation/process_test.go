package simulation

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptrace"
	"slices"
	"strings"
	"time"

	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/internal/wait"
)

// noBackoff leaves no room for jitter, which no seed controls. The network's lag spaces attempts instead.
const noBackoff = time.Nanosecond

var (
	errNetwork = errors.New("the network failed")
	errDisk    = errors.New("the journal's disk failed")
)

// process is one run of a program. It stands between its client and both the
// network and the journal, so that a crash cuts it off from them at once.
type process struct {
	w           *world
	life        context.Context
	die         context.CancelFunc
	rotations   int
	maxAttempts int
	server      http.RoundTripper
	client      client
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
	p := &process{w: w, rotations: w.rotations, maxAttempts: [...]int{0, 1, 3}[i]}
	p.life, p.die = context.WithCancel(w.t.Context())
	p.client = w.api.connect(p)
	w.replicas[i] = p
	return p
}

func (p *process) journal() idem.Journal {
	if p.w.journal == nil {
		return nil
	}
	return p
}

func (p *process) through(direct *http.Client) *http.Client {
	p.server = direct.Transport
	return &http.Client{Transport: p}
}

// lag lets other calls run in between.
func (p *process) lag(ctx context.Context, most time.Duration) error {
	if err := wait.For(ctx, upTo(callOf(ctx).dice, most)); err != nil {
		return err
	}
	return p.life.Err()
}

func (p *process) RoundTrip(r *http.Request) (*http.Response, error) {
	ctx, w := r.Context(), p.w
	c := callOf(ctx)
	isWrite := r.Method == http.MethodPost && !strings.HasSuffix(r.URL.Path, "/login")
	if isWrite && w.tamper != nil {
		r = r.Clone(ctx)
		w.tamper(r)
	}
	if err := p.lag(ctx, 50*time.Millisecond); err != nil {
		return nil, err
	}
	if trace := httptrace.ContextClientTrace(ctx); trace != nil && c.shaky && oneIn(c.dice, 15) {
		trace.GetConn(r.URL.Host)
		w.count("connection refused", 1)
		return nil, errNetwork
	}
	if isWrite && c.suffers(arrivesLate) {
		w.after(upTo(c.dice, pick(c.dice, time.Second, time.Minute)), func() { p.deliver(r) })
		return nil, errNetwork
	}

	resp, err := p.server.RoundTrip(r)
	switch {
	case isWrite && c.suffers(crashAfterSending):
		p.die()
		w.event("crash after sending")
	case isWrite && c.suffers(sleeps):
		w.api.Advance(w.window - 10*time.Minute + upTo(c.dice, time.Hour))
		w.event("slept between attempts")
	}
	if err := p.lag(ctx, 50*time.Millisecond); err != nil {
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
	if err := p.lag(ctx, 5*time.Millisecond); err != nil {
		return idem.Entry{}, err
	}
	if c := callOf(ctx); oneIn(c.dice, 4) && c.suffers(journalFails) {
		p.w.event("journal failed")
		return idem.Entry{}, errDisk
	}
	return p.w.journal.Get(p.w.t.Context(), id)
}

func (p *process) Swap(ctx context.Context, e idem.Entry) (bool, error) {
	c, w := callOf(ctx), p.w
	if e.State != idem.InDoubt && e.State != idem.Superseded && c.suffers(crashAtLastWrite) {
		p.die()
		w.event("crash at the last journal write")
	}
	if err := p.lag(ctx, 20*time.Millisecond); err != nil {
		return false, err
	}
	w.mu.Lock()
	if known := (entry{e.EntryID, c.revision}); e.State == idem.InDoubt && !slices.Contains(c.intent.entries, known) {
		c.intent.entries = append(c.intent.entries, known)
	}
	w.mu.Unlock()

	if oneIn(c.dice, 2) && c.suffers(journalFails) {
		w.event("journal failed")
		if oneIn(c.dice, 2) { // the commit went through, and its answer was lost
			_, _ = w.journal.Swap(w.t.Context(), e)
		}
		return false, errDisk
	}
	return w.journal.Swap(w.t.Context(), e)
}
