package simulation

import (
	"context"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"sync"
	"time"
)

// method is the interface through which a call is made.
type method string

const (
	create method = "Create"
	ensure method = "Ensure"
	upload method = "Upload"
)

// mishap befalls a call once.
type mishap int

const (
	noMishap mishap = iota
	crashAfterSending
	crashAtLastWrite
	journalFails
	arrivesLate
	sleeps
)

// call is one operation.
type call struct {
	intent   *intent
	method   method
	body     body
	revision int
	// legalNumber and withID are how it names a receivable.
	legalNumber string
	withID      bool
	// fillers are the other rows of an upload, which make it go in a batch.
	fillers []string

	seed            uint64
	replica         int
	restart, shaky  bool
	delay, patience time.Duration
	// faultFree says that nothing was planned to go wrong for it, or for a call beside it.
	faultFree bool

	// mu guards what the goroutines of one call share.
	mu     sync.Mutex
	mishap mishap
	draws  map[string]uint64
	// inDoubt says that one of its writes was answered 5xx, or not at all.
	inDoubt bool

	started time.Time // on the server's clock
	reply   reply
	err     error
}

type callKey struct{}

func callOf(ctx context.Context) *call { return ctx.Value(callKey{}).(*call) }

// dice returns the dice for one step of the call, so that the order in which goroutines wake changes no draw.
func (c *call) dice(step string) *rand.Rand {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.draws[step]++
	hash := fnv.New64a()
	hash.Write([]byte(step))
	return rand.New(rand.NewPCG(c.seed+c.draws[step], hash.Sum64()))
}

// suffers reports whether m is the call's mishap, and uses it up.
func (c *call) suffers(m mishap) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.mishap != m {
		return false
	}
	c.mishap = noMishap
	return true
}

func (c *call) noteDoubt() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.inDoubt = true
}

func (c *call) isInDoubt() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.inDoubt
}

// isLiteral reports whether the call is one request, with no look-up.
func (c *call) isLiteral() bool {
	return c.method == create && (c.intent.kind.guarded() || c.legalNumber != "")
}

func (c *call) run(p *process) {
	ctx, cancel := context.WithCancel(context.WithValue(p.life, callKey{}, c))
	defer cancel()
	switch {
	case c.patience == 0:
	case oneIn(c.dice("patience"), 2):
		defer time.AfterFunc(c.patience, cancel).Stop()
	default:
		ctx, cancel = context.WithTimeout(ctx, c.patience)
		defer cancel()
	}
	c.started = p.w.api.Now()
	c.reply, c.err = p.client(ctx, c)
}

func (c *call) label() string {
	return fmt.Sprintf("%s %s (number %q, id %t, body %d, revision %d, replica %d, at +%s)",
		c.method, c.intent.name(), c.legalNumber, c.withID, c.body, c.revision, c.replica, c.delay)
}

func (c *call) String() string { return fmt.Sprintf("%s = %+v, %v", c.label(), c.reply, c.err) }
