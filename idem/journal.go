package idem

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"time"
)

// Journal is the durable memory of writes that the server would repeat once it
// has forgotten their key. Package journal implements it on SQL.
//
// It is a compare-and-swap store and holds no policy: every decision is made by
// its callers. It must be safe for concurrent use, across processes too.
type Journal interface {
	// Get returns the stored entry. If there is none, the entry has only its
	// EntryID set, and Version 0.
	Get(ctx context.Context, id EntryID) (Entry, error)

	// Swap stores e with version e.Version+1, provided that the stored version
	// is still e.Version (0: that there is no entry), and reports whether it
	// did. The change is durable when it returns true.
	Swap(ctx context.Context, e Entry) (bool, error)
}

// Clock is implemented by a [Journal] with a clock that all its users share, such
// as a database's. It keeps a replica whose own clock is wrong from resending too late.
type Clock interface {
	Now(ctx context.Context) (time.Time, error)
}

// EntryID names one operation.
type EntryID struct {
	BaseURL, Company, Key string
}

// State is what is known of an operation. Its values are stored.
type State string

const (
	// InDoubt is an operation that may have been applied.
	InDoubt State = "in-doubt"
	// Done is an operation that was applied.
	Done State = "done"
	// Refused is an operation that was not applied. It may be tried again, with any body.
	Refused State = "refused"
	// Superseded is an operation that was not applied and never may be, since a
	// later revision took its place.
	Superseded State = "superseded"
)

// Entry is a journal's record of one operation. It holds no credential and no request body.
type Entry struct {
	EntryID
	State State
	// Operation is for people to read, such as "POST /transfers".
	Operation string
	// BodyDigest and CredentialDigest are SHA-256 sums in hexadecimal.
	BodyDigest, CredentialDigest string
	// FirstSent starts the time for which the server remembers the key.
	FirstSent time.Time
	// FirstSentByServer and FirstSentByJournal are FirstSent by the other clocks of a [Moment].
	FirstSentByServer, FirstSentByJournal time.Time
	// LastAttempt is when the last attempt ended or, until it is reported, when it times out.
	LastAttempt Moment
	// KeyMayBeLost says that an attempt got a 5xx or was never reported. See [Request.Lookup].
	KeyMayBeLost bool
	Updated      time.Time
	// InFlightUntil is how long a call that has not reported back may still have it applied.
	InFlightUntil time.Time
	// Status and Result are the reply to an operation that is Done. Status is 0
	// when a look-up or a person settled it; for Max Pay, Result is then {"id":123}.
	Status int
	Result []byte
	// Version counts the changes to the entry.
	Version int64
}

func (e Entry) firstSent() Moment {
	return Moment{Local: e.FirstSent, Server: e.FirstSentByServer, Journal: e.FirstSentByJournal}
}

// lastAttempt and keyMayBeLost assume the worst of an entry that was stored without those members.
func (e Entry) lastAttempt() Moment {
	if e.LastAttempt.Local.IsZero() {
		return Moment{Local: latest(e.Updated, e.InFlightUntil)}
	}
	return e.LastAttempt
}

func (e Entry) keyMayBeLost() bool {
	return e.KeyMayBeLost || !e.InFlightUntil.IsZero() || e.LastAttempt.Local.IsZero()
}

// Matches reports whether e was written for this request's endpoint and body.
func (r *Request) Matches(e Entry) bool { return e.BodyDigest == r.digest() }

// digest is a stored format. It covers the endpoint too, since a key may be reused on another.
func (r *Request) digest() string {
	return digest(r.Method + " " + r.Path + "?" + r.Query + "\n" + string(r.Body))
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// Exists reports whether the journal has the entry.
func (e Entry) Exists() bool { return e.Version != 0 }

// HasReply reports whether Result is the server's reply, and not what a look-up or a person gave.
func (e Entry) HasReply() bool { return e.State == Done && e.Status != 0 }

// Amend applies change to an entry atomically, and returns the entry as it then
// stands. change runs again if another writer came first, and returns false to write nothing.
func Amend(ctx context.Context, j Journal, id EntryID, change func(*Entry) bool) (Entry, error) {
	for {
		e, err := j.Get(ctx, id)
		if err != nil || !change(&e) {
			return e, err
		}
		swapped, err := j.Swap(ctx, e)
		if err != nil || swapped {
			e.Version++
			return e, err
		}
	}
}

// journalTimeout is above the limits of package journal, whose errors say more.
const journalTimeout = 45 * time.Second

// boundedJournal gives each operation a time limit, and marks its errors as worth another try.
type boundedJournal struct{ journal Journal }

func (b boundedJournal) Get(ctx context.Context, id EntryID) (Entry, error) {
	return bounded(ctx, "reading the journal", func(ctx context.Context) (Entry, error) { return b.journal.Get(ctx, id) })
}

func (b boundedJournal) Swap(ctx context.Context, e Entry) (bool, error) {
	return bounded(ctx, "updating the journal", func(ctx context.Context) (bool, error) { return b.journal.Swap(ctx, e) })
}

// now returns zero if the journal has no clock.
func (b boundedJournal) now(ctx context.Context) (time.Time, error) {
	clock, ok := b.journal.(Clock)
	if !ok {
		return time.Time{}, nil
	}
	return bounded(ctx, "reading the journal's clock", clock.Now)
}

func bounded[T any](ctx context.Context, operation string, run func(context.Context) (T, error)) (T, error) {
	limited, cancel := context.WithTimeout(ctx, journalTimeout)
	defer cancel()
	result, err := run(limited)
	if err == nil {
		return result, nil
	}
	if limited.Err() != nil && ctx.Err() == nil {
		err = fmt.Errorf("no answer within %s", journalTimeout)
	}
	return result, &failure{operation: operation, err: err, transient: true}
}
