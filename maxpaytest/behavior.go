package maxpaytest

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
)

// Behavior has a switch for each question that Max Pay's documentation leaves
// open. The zero value is the plain server. Code that must work against the
// real service should pass under each of [Behaviors].
type Behavior struct {
	// StoreFailures replays the server's own 4xx and 5xx under their key, so a
	// corrected body meets idempotency-key-reuse. A 401, a 429 and a gateway's
	// error are never stored.
	StoreFailures bool
	// InFlight is what a repeat gets while the first request is still running.
	InFlight InFlight
	// CompareByValue ignores spacing and member order when comparing the bodies sent under a key.
	CompareByValue bool
	// OmitExistingID leaves existingResourceId out of duplicated-legal-number and idempotency-key-reuse.
	OmitExistingID bool
	// DropExternalID accepts a receivable's externalId, but never returns it or
	// finds anything by it. [Server.Receivables] still shows it.
	DropExternalID bool
	// UnlistedFilters is what becomes of a query parameter that is not documented.
	UnlistedFilters UnlistedFilters
	// UnstableOrder shuffles rows of equal creationDate anew for each request.
	UnstableOrder bool
	// RefuseProvisioning is the status, 409 or 422, for a receivable on an
	// account that is not yet ACTIVE. It shows only with [WithProvisioningDelay].
	RefuseProvisioning int
	// SmallBatches is the status, 400 or 413, for a batch over the limit, which it lowers to 100 items.
	SmallBatches int
	// BatchStatus is how reading a batch answers.
	BatchStatus BatchStatus
	// RetryAfter is the form of that header on a 429.
	RetryAfter RetryAfter
	// GatewayBody is the body of an error that comes from a proxy in front.
	GatewayBody GatewayBody
	// Additions brings what a later version might: a new member in every object,
	// a new code on 5xx, a new word for a pending transfer and a new event type.
	Additions bool
	// TwoSignatures signs events with the old secret too, for 24 hours after a rotation.
	TwoSignatures bool
	// ForgetFailedKeys drops the key of a write that was applied and then answered
	// 5xx ([FailAfter]). A repeat runs again, even one that was waiting behind it.
	ForgetFailedKeys bool
	// LateAttempts applies a write that a gateway gave up on ([FailBefore] with status 504):
	// as soon as a later attempt under its key is refused, or else two minutes later.
	LateAttempts bool
	// Put is what a PUT does to a client, associate, contact, webhook, account or receivable.
	Put Put
	// StrictStatuses refuses to take a PAID receivable back to PENDING, and to change a note's status.
	StrictStatuses bool
	// SettlePaidOnly makes a settlement close the PAID receivables and leave the other open ones.
	SettlePaidOnly bool
	// OddValues writes replies and events with noise below the centavo in amounts,
	// quoted numbers, numbers for texts made of digits, and timestamps for dates.
	OddValues bool
}

// Put is a value of [Behavior.Put].
type Put int

// A PUT clears the optional members that it leaves out; keeps them, and clears
// only those sent as null; is refused with a 405; or answers 200 and changes nothing.
const (
	PutReplaces Put = iota
	PutMerges
	PutRefused
	PutIgnored
)

// InFlight is a value of [Behavior.InFlight].
type InFlight int

// A repeat waits for the first request, is refused with a 409 whose code is
// not documented, or runs too. Only a write that has a business key runs too; others wait.
const (
	InFlightWaits InFlight = iota
	InFlightConflicts
	InFlightRuns
)

// UnlistedFilters is a value of [Behavior.UnlistedFilters].
type UnlistedFilters int

// An unlisted filter is applied if the fake knows it, is ignored, or is refused with a 400.
const (
	FiltersApplied UnlistedFilters = iota
	FiltersIgnored
	FiltersRefused
)

// BatchStatus is a value of [Behavior.BatchStatus].
type BatchStatus int

// Reading a batch gives counts and ends in COMPLETED; gives no counts and ends
// in another word; works at /v1/batches/{id} but not at its Location; or is 404 at both.
const (
	BatchCounts BatchStatus = iota
	BatchUnknownWord
	BatchNotAtLocation
	BatchNotFound
)

// RetryAfter is a value of [Behavior.RetryAfter].
type RetryAfter int

// Retry-After is "1", is a date one second ahead, or is not sent.
const (
	RetryAfterSeconds RetryAfter = iota
	RetryAfterDate
	RetryAfterAbsent
)

// GatewayBody is a value of [Behavior.GatewayBody].
type GatewayBody int

// A gateway's error is a problem document, an HTML page, or nothing.
const (
	GatewayProblem GatewayBody = iota
	GatewayHTML
	GatewayEmpty
)

// NamedBehavior is the plain server with at most one switch changed.
type NamedBehavior struct {
	Name     string
	Behavior Behavior
}

type alternative struct {
	name string
	set  func(*Behavior)
}

// questions groups the alternatives that exclude each other.
var questions = [][]alternative{
	{{"store-failures", func(b *Behavior) { b.StoreFailures = true }}},
	{
		{"in-flight-conflicts", func(b *Behavior) { b.InFlight = InFlightConflicts }},
		{"in-flight-runs", func(b *Behavior) { b.InFlight = InFlightRuns }},
	},
	{{"compare-by-value", func(b *Behavior) { b.CompareByValue = true }}},
	{{"omit-existing-id", func(b *Behavior) { b.OmitExistingID = true }}},
	{{"drop-external-id", func(b *Behavior) { b.DropExternalID = true }}},
	{
		{"filters-ignored", func(b *Behavior) { b.UnlistedFilters = FiltersIgnored }},
		{"filters-refused", func(b *Behavior) { b.UnlistedFilters = FiltersRefused }},
	},
	{{"unstable-order", func(b *Behavior) { b.UnstableOrder = true }}},
	{
		{"provisioning-409", func(b *Behavior) { b.RefuseProvisioning = http.StatusConflict }},
		{"provisioning-422", func(b *Behavior) { b.RefuseProvisioning = http.StatusUnprocessableEntity }},
	},
	{
		{"small-batches-400", func(b *Behavior) { b.SmallBatches = http.StatusBadRequest }},
		{"small-batches-413", func(b *Behavior) { b.SmallBatches = http.StatusRequestEntityTooLarge }},
	},
	{
		{"batch-unknown-word", func(b *Behavior) { b.BatchStatus = BatchUnknownWord }},
		{"batch-not-at-location", func(b *Behavior) { b.BatchStatus = BatchNotAtLocation }},
		{"batch-not-found", func(b *Behavior) { b.BatchStatus = BatchNotFound }},
	},
	{
		{"retry-after-date", func(b *Behavior) { b.RetryAfter = RetryAfterDate }},
		{"retry-after-absent", func(b *Behavior) { b.RetryAfter = RetryAfterAbsent }},
	},
	{
		{"gateway-html", func(b *Behavior) { b.GatewayBody = GatewayHTML }},
		{"gateway-empty", func(b *Behavior) { b.GatewayBody = GatewayEmpty }},
	},
	{{"additions", func(b *Behavior) { b.Additions = true }}},
	{{"two-signatures", func(b *Behavior) { b.TwoSignatures = true }}},
	{{"forget-failed-keys", func(b *Behavior) { b.ForgetFailedKeys = true }}},
	{{"late-attempts", func(b *Behavior) { b.LateAttempts = true }}},
	{
		{"put-merges", func(b *Behavior) { b.Put = PutMerges }},
		{"put-refused", func(b *Behavior) { b.Put = PutRefused }},
		{"put-ignored", func(b *Behavior) { b.Put = PutIgnored }},
	},
	{{"strict-statuses", func(b *Behavior) { b.StrictStatuses = true }}},
	{{"settle-paid-only", func(b *Behavior) { b.SettlePaidOnly = true }}},
	{{"odd-values", func(b *Behavior) { b.OddValues = true }}},
}

func alternatives() []alternative {
	return append([]alternative{{"plain", func(*Behavior) {}}}, slices.Concat(questions...)...)
}

// Behaviors lists "plain" and then each alternative by itself, for table tests.
func Behaviors() []NamedBehavior {
	var all []NamedBehavior
	for _, a := range alternatives() {
		named := NamedBehavior{Name: a.name}
		a.set(&named.Behavior)
		all = append(all, named)
	}
	return all
}

// ParseBehavior combines alternatives, given by their names in [Behaviors].
func ParseBehavior(names ...string) (Behavior, error) {
	var b Behavior
	// Behaviors leaves this name out, since it is the plain server's answer.
	all := append(alternatives(), alternative{"put-replaces", func(b *Behavior) { b.Put = PutReplaces }})
	var known []string
	for _, a := range all {
		known = append(known, a.name)
	}
	for _, name := range names {
		i := slices.Index(known, name)
		if i < 0 {
			return Behavior{}, fmt.Errorf("maxpaytest: unknown behavior %q: use one of %s", name, strings.Join(known, ", "))
		}
		all[i].set(&b)
	}
	return b, nil
}

// RandomBehavior draws an answer to each question, all equally likely.
func RandomBehavior(r *rand.Rand) Behavior {
	var b Behavior
	for _, answers := range questions {
		if i := r.IntN(len(answers) + 1); i < len(answers) {
			answers[i].set(&b)
		}
	}
	return b
}
