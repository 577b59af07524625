package simulation

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

// The second records that no client can prevent. Any other is a violation.
const (
	racedUnderOtherKeys    = "unavoidable: two writes raced under different keys"
	racedUnderForgottenKey = "unavoidable: two spellings raced under a key that was forgotten"
	copyOnItsWay           = "unavoidable: a copy was on its way when the key was forgotten"
	lostWithoutTrace       = "unavoidable: id dropped and key forgotten after a 5xx that nobody received"
	changedBeyondTrace     = "unavoidable: id dropped, then amount changed and number added with no journal"
)

// listingLife is how long the SDK may take a listing as proof of absence.
const listingLife = 5 * time.Second

// write is the request, in the fake's log, that stored a record.
type write struct {
	maxpaytest.Request
	*attempt
	record  record
	applied time.Time
}

// wasAbandoned reports whether it was applied after its caller had stopped waiting for it.
func (wr write) wasAbandoned() bool { return !wr.applied.Before(wr.ended) }

func collectionOf(in *intent) string {
	if in.kind == transferKind {
		return "/v1/transfers"
	}
	return "/v1/receivables"
}

func (m *maxpayAPI) writeOf(log []maxpaytest.Request, in *intent, r record) (write, bool) {
	for _, request := range log {
		for _, created := range request.Created {
			if created.ID == r.id && strings.HasPrefix(request.Path, collectionOf(in)) {
				return write{request, m.w.attemptOf(request.Header), r, created.Time}, true
			}
		}
	}
	return write{}, false
}

func (m *maxpayAPI) creator(in *intent, r record) *call {
	wr, ok := m.writeOf(m.Requests(), in, r)
	if !ok {
		return nil
	}
	return wr.call
}

func (m *maxpayAPI) excuse(in *intent, firstRecord, secondRecord record) (string, bool) {
	log := m.Requests()
	first, firstFound := m.writeOf(log, in, firstRecord)
	second, secondFound := m.writeOf(log, in, secondRecord)
	if !firstFound || !secondFound {
		return "", false
	}
	sameCredentials := first.rotations == second.rotations
	sameKey := first.Key == second.Key && sameCredentials
	sharedJournal := first.process.hasJournal && second.process.hasJournal
	respelled := first.record.legalNumber != second.record.legalNumber
	// The first cannot have seen the second, which was stored after it.
	raced := m.lookedBefore(log, second, first.applied)

	switch {
	case raced && !sameKey && (respelled || (!sameCredentials && !sharedJournal && first.call != second.call)):
		return racedUnderOtherKeys, true
	case raced && sameKey && (m.forgotKeyOf(first.Request) || m.keyExpiredBetween(first, second)) &&
		(!sharedJournal || first.wasAbandoned() || second.wasAbandoned()):
		return copyOnItsWay, true
	case raced && sameKey && respelled && m.forgotKeyOf(first.Request):
		return racedUnderForgottenKey, true
	case first.record.isNameless() && m.forgotKeyOf(first.Request) && !first.answered:
		return lostWithoutTrace, true
	case first.record.isNameless() && second.record.legalNumber != "" && first.record.cents != second.record.cents && !sharedJournal:
		return changedBeyondTrace, true
	}
	return "", false
}

func (m *maxpayAPI) forgotKeyOf(r maxpaytest.Request) bool {
	// The log has no status if the caller left before the reply.
	failed := r.Status >= http.StatusInternalServerError || r.Status == 0
	return m.behavior.ForgetFailedKeys && r.Fault == maxpaytest.FailAfter && failed
}

func (m *maxpayAPI) keyExpiredBetween(first, second write) bool {
	return second.Time.Sub(first.Time).Abs() >= m.w.window
}

// lookedBefore reports whether wr was sent after a look-up, and that look-up began by the given time.
func (m *maxpayAPI) lookedBefore(log []maxpaytest.Request, wr write, deadline time.Time) bool {
	var listings []time.Time // by wr's process, whose calls share them
	var began time.Time      // the call's latest look-up
	isLooking := false
	for _, request := range m.sentBefore(log, wr) {
		a := m.w.attemptOf(request.Header)
		switch {
		case isListing(request, wr.call.intent):
			listings = append(listings, request.Time)
			if a.call == wr.call && !isLooking {
				began, isLooking = a.sent, true
			}
		case a.call == wr.call && carries(request, wr.call.intent):
			isLooking = false
			// With no business key, a copy that may have been applied calls for a new look-up.
			if wr.record.legalNumber == "" && (!a.answered || request.Status/100 != 4) {
				listings, began = nil, time.Time{}
			}
		}
	}
	if began.IsZero() {
		began = wr.call.started
	}
	return slices.ContainsFunc(listings, func(at time.Time) bool {
		return !at.Before(began.Add(-listingLife)) && !at.After(deadline)
	})
}

// sentBefore returns the requests that wr's process sent before it, in the order of sending.
func (m *maxpayAPI) sentBefore(log []maxpaytest.Request, wr write) []maxpaytest.Request {
	earlier := slices.DeleteFunc(slices.Clone(log), func(request maxpaytest.Request) bool {
		a := m.w.attemptOf(request.Header)
		return a == nil || a == wr.attempt || a.process != wr.process || a.sent.After(wr.sent)
	})
	slices.SortStableFunc(earlier, func(a, b maxpaytest.Request) int {
		return m.w.attemptOf(a.Header).sent.Compare(m.w.attemptOf(b.Header).sent)
	})
	return earlier
}

func isListing(r maxpaytest.Request, in *intent) bool {
	return r.Method == http.MethodGet && r.Path == collectionOf(in)
}

// carries reports whether a request of a call is a write of that call's own intent.
func carries(r maxpaytest.Request, in *intent) bool {
	isWrite := r.Method == http.MethodPost && strings.HasPrefix(r.Path, collectionOf(in))
	return isWrite && (strings.HasSuffix(r.Path, "/batches") || !strings.Contains(r.Body, fillerPrefix))
}
