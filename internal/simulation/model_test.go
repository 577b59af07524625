package simulation

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"time"

	"github.com/maxpaygo/maxpay-go/idem"
)

// api is a fake, and the SDK's way to it.
type api interface {
	// adopt sets up what a new intent refers to.
	adopt(*intent)
	// connect returns a new client, with the credentials of the moment.
	connect(*process) client
	// content is what a record of the intent must hold, for a body.
	content(*intent, body) string
	// ledger is the truth, by the name of each intent.
	ledger() map[string][]record
	// refusesForNow reports whether the server may refuse, in the round, what it accepts a moment later.
	refusesForNow(*round) bool
	// disturb starts a round's faults, and calm ends them.
	disturb(*round)
	calm()
	// void cancels a record, if it is of a kind that can be.
	void(*intent, record)

	Now() time.Time
	Advance(time.Duration)
	RotateCredentials()
}

type client func(context.Context, *call) (reply, error)

// reply is the record that a call was given.
type reply struct {
	id      int64
	content string // empty if the API's reply does not show it
	created bool
}

type kind string

// guarded reports whether the server has a business key for the kind.
func (k kind) guarded() bool {
	return k == clientKind || k == associateKind || k == accountKind || k == numberedKind
}

// body is one of the versions in which an intent is sent.
type body int

const (
	original body = iota
	changed
	invalid // Max Pay always refuses it
)

// intent is one business operation, which must happen at most once.
type intent struct {
	kind kind
	// number counts within the kind, as an ERP's tables do.
	number int
	// price is shared by many intents, so that only their names tell them apart.
	price int64
	// owner is the account of a receivable, or the client of an account.
	owner int64
	// ensureOnly intents never meet Create, so their revisions may race.
	ensureOnly bool

	body     body
	revision int  // the highest so far
	varied   bool // it has been sent with more than one body, revision or credential
	first    moment
	records  []record
	entries  []entry
}

func nameOf(k kind, id string) string { return string(k) + " " + id }

func (in *intent) id() string   { return fmt.Sprint(in.number) }
func (in *intent) name() string { return nameOf(in.kind, in.id()) }

func (in *intent) cents(b body) int64 { return in.price + int64(b) }

func (in *intent) find(ok func(record) bool) (record, bool) {
	if i := slices.IndexFunc(in.records, ok); i >= 0 {
		return in.records[i], true
	}
	return record{}, false
}

func (in *intent) live() (record, bool) { return in.find(func(r record) bool { return !r.void }) }

func (in *intent) madeBy(revision int) (record, bool) {
	return in.find(func(r record) bool { return r.revision == revision })
}

// record is a row of a fake's ledger.
type record struct {
	id      int64
	content string
	// revision rides in a member that the SDK compares with nothing.
	revision int
	void     bool
	// made is the start of the round that made it, and seen is that round's end.
	made moment
	seen time.Time
}

func (r record) String() string {
	return fmt.Sprintf("{id %d, %s, revision %d, void %t}", r.id, r.content, r.revision, r.void)
}

type moment struct {
	time      time.Time
	rotations int
}

// entry is a key that the journal has had in doubt.
type entry struct {
	id       idem.EntryID
	revision int
}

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
	ensure   bool
	body     body
	revision int

	// dice is the call's own, so that the order in which goroutines wake changes no draw.
	dice            *rand.Rand
	replica         int
	restart, shaky  bool
	delay, patience time.Duration
	mishap          mishap

	reply reply
	err   error
}

type callKey struct{}

func callOf(ctx context.Context) *call { return ctx.Value(callKey{}).(*call) }

// suffers reports whether m is the call's mishap, and uses it up.
func (c *call) suffers(m mishap) bool {
	if c.mishap != m {
		return false
	}
	c.mishap = noMishap
	return true
}

func (c *call) method() string {
	if c.ensure {
		return "Ensure"
	}
	return "Create"
}

func (c *call) String() string {
	return fmt.Sprintf("%s %s (body %d, revision %d, at +%s) = %+v, %v", c.method(), c.intent.name(), c.body, c.revision, c.delay, c.reply, c.err)
}

// tamper changes a write on its way out.
type tamper func(*http.Request)

func oneIn(dice *rand.Rand, n int) bool { return dice.IntN(n) == 0 }

func pick[T any](dice *rand.Rand, from ...T) T { return from[dice.IntN(len(from))] }

func upTo(dice *rand.Rand, d time.Duration) time.Duration {
	return 1 + time.Duration(dice.Int64N(int64(d)))
}
