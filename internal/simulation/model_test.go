package simulation

import (
	"context"
	"fmt"
	"math/rand/v2"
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
	// disturb starts a round's faults. calm ends them, and waits for what the server has yet to apply.
	disturb()
	calm(*round)
	// void cancels a record, if it is of a kind that can be.
	void(*intent, record)
	// excuse names the race by which second was stored beside first, if no client could have prevented it.
	excuse(in *intent, first, second record) (name string, ok bool)
	// creator is the call whose request stored the record, or nil if the fake cannot tell.
	creator(*intent, record) *call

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
	// duplicates are the records that were reported as one operation stored more than once.
	duplicates []int64
}

type kind string

// guarded reports whether the server has a business key for every write of the kind.
func (k kind) guarded() bool { return k == clientKind || k == associateKind || k == accountKind }

func (k kind) isReceivable() bool { return k.isInvoice() || k == unnumberedKind }

func (k kind) isInvoice() bool { return k == numberedKind || k == numberedLaterKind }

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
	// number counts within the kind, as an ERP's tables do. Invoices share one table.
	number int
	// price is shared by many intents, so that only their names tell them apart.
	price int64
	// owner is the account of a receivable, or the client of an account.
	owner     int64
	issueDate time.Time // zero if it has none
	// hasNumber says that the ERP has given the document its fiscal number.
	hasNumber bool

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

func (in *intent) wasStoredTwice() bool {
	return slices.ContainsFunc(in.records, func(r record) bool { return r.excused })
}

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

	cents       int64
	legalNumber string
	showsID     bool // the API returns its external id

	// seen is the end of the round that made it.
	seen time.Time
	// excused is a second record that no client could have prevented.
	excused bool
}

// isNameless reports whether the API shows nothing that says whose receivable it is.
func (r record) isNameless() bool { return r.legalNumber == "" && !r.showsID }

func (r record) String() string {
	return fmt.Sprintf("{id %d, %s, number %q, revision %d, void %t}", r.id, r.content, r.legalNumber, r.revision, r.void)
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

func oneIn(dice *rand.Rand, n int) bool { return dice.IntN(n) == 0 }

func pick[T any](dice *rand.Rand, from ...T) T { return from[dice.IntN(len(from))] }

func upTo(dice *rand.Rand, d time.Duration) time.Duration {
	return 1 + time.Duration(dice.Int64N(int64(d)))
}
