package idem

import (
	"context"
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
	Updated   time.Time
	// InFlightUntil is how long a call that has not reported back may still have it applied.
	InFlightUntil time.Time
	// Status and Result are the reply to an operation that is Done. Status is 0
	// when a look-up or a person settled it; for Max Pay, Result is then {"id":123}.
	Status int
	Result []byte
	// Version counts the changes to the entry.
	Version int64
}

// Amend applies change to an entry atomically, and returns the entry as it then
// stands. change runs again if another writer came first, and returns false to write nothing.
func Amend(ctx context.Context, j Journal, id EntryID, change func(*Entry) bool) (Entry, error) {
	for {
		e, err := j.Get(ctx, id)
		if err != nil || !change(&e) {
			return e, err
		}
		if swapped, err := j.Swap(ctx, e); err != nil || swapped {
			e.Version++
			return e, err
		}
	}
}
