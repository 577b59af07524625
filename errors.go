package maxpay

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/internal/check"
	"github.com/maxpaygo/maxpay-go/internal/diff"
	"github.com/maxpaygo/maxpay-go/internal/paging"
	"github.com/maxpaygo/maxpay-go/internal/rest"
	"github.com/maxpaygo/maxpay-go/internal/wire"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

var (
	// ErrOutcomeUnknown is matched by the error of a write that may have been
	// applied. Test for it before any other error, then call Ensure, now or later.
	ErrOutcomeUnknown = idem.ErrOutcomeUnknown
	// ErrUnsettled comes with ErrOutcomeUnknown when sending again is not safe,
	// and no look-up has found the record. A person has to check.
	ErrUnsettled = idem.ErrUnsettled
	// ErrBodyChanged says that the journal holds the key with another body. See [WithRevision].
	ErrBodyChanged = idem.ErrBodyChanged
	// ErrSuperseded says that the journal holds a later revision of the operation.
	ErrSuperseded = idem.ErrSuperseded

	// ErrAccountDisabled is matched by the [*MismatchError] for an account that is DISABLED.
	ErrAccountDisabled = errors.New("maxpay: the account is disabled")
	// ErrNotFound is matched by a 404 for a record, and is the answer of a Find method that read a
	// whole list and found nothing. A 404 for the login or for a whole list says nothing of any record, and does not match.
	ErrNotFound = errors.New("maxpay: no such record")
	// ErrListIncomplete ends a list whose rows never added up to the server's own
	// count, or one of which could not be read. The other rows have been yielded.
	ErrListIncomplete = paging.ErrIncomplete
	// ErrJournalRequired refuses a write, such as a transfer, that only a journal can keep from happening twice.
	ErrJournalRequired = errors.New(`needs a journal: set Config.Journal to the result of journal.Open(ctx, "maxpay-journal.db"), journal.OpenPostgres or sqljournal.Open`)
)

// OutcomeUnknownError has the key of a write that may have been applied, and
// the time until which a resend is safe. It matches [ErrOutcomeUnknown].
type OutcomeUnknownError = idem.OutcomeUnknownError

// TryLater tells a job queue whether the same call, made later and unchanged,
// can end better than err. It is true for network failures, rate limits, server
// errors, an ended context and an unknown outcome that Ensure can resolve. It is
// false for nil, for a refusal, and for whatever needs a person.
func TryLater(err error) bool {
	return idem.TryLater(err) || (errors.Is(err, ErrListIncomplete) && !errors.Is(err, ErrUnsettled))
}

// RetryAfter tells a job queue how long to wait, at least, before it makes the call
// that gave err again: what the server's Retry-After asked for, what is left of the
// client's pause for a rate limit, or the time until the journal can settle a doubt.
// It is 0 if nothing calls for a wait.
func RetryAfter(err error) time.Duration {
	if e, ok := errors.AsType[*APIError](err); ok {
		return max(e.RetryAfter, idem.RetryAfter(err))
	}
	return idem.RetryAfter(err)
}

// APIError is any reply that is not 2xx. If it came from a proxy, only
// StatusCode and Body may be set.
type APIError struct {
	StatusCode int `json:"-"`
	// Code is stable, such as "duplicated-legal-number". New ones may appear.
	Code          string         `json:"code"`
	Title         string         `json:"title"`
	Detail        string         `json:"detail"`
	Type          string         `json:"type"`
	Instance      string         `json:"instance"`
	RequestID     string         `json:"requestId"`
	InvalidParams []InvalidParam `json:"invalidParams"`
	// Body is the reply as it came, less any echo of the credentials. Error does not print it.
	Body []byte `json:"-"`
	// RetryAfter is the wait that the reply's header asked for, whatever [Config.MaxRetryAfter] is.
	RetryAfter time.Duration `json:"-"`

	// namesNoRecord says that the request was for an endpoint that every company has.
	namesNoRecord bool
}

// Is matches [ErrNotFound] if the server says that a record does not exist.
func (e *APIError) Is(target error) bool {
	return target == ErrNotFound && e.StatusCode == http.StatusNotFound && !e.namesNoRecord
}

// Temporary reports whether the status is one that is retried. For the error of a call, ask [TryLater].
func (e *APIError) Temporary() bool { return idem.IsTemporary(e.StatusCode) }

// InvalidParam is a field that the server refused.
type InvalidParam struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// Error quotes the server's words, so that they cannot forge a log line.
func (e *APIError) Error() string {
	var b strings.Builder
	fmt.Fprintf(&b, "maxpay: %d %s", e.StatusCode, http.StatusText(e.StatusCode))
	if e.Code != "" {
		fmt.Fprintf(&b, ", code %.80q", e.Code)
	}
	if e.Detail != "" {
		fmt.Fprintf(&b, ": %.300q", e.Detail)
	}
	for _, p := range e.InvalidParams[:min(len(e.InvalidParams), 10)] {
		fmt.Fprintf(&b, "; %.200q", p.Name+": "+p.Reason)
	}
	if e.RequestID != "" {
		fmt.Fprintf(&b, " (request %.80q)", e.RequestID)
	}
	return b.String()
}

// DuplicatedLegalNumberError is the 409 for a legal number that the company
// already has. The record may be this call's own, from an attempt whose reply was lost.
type DuplicatedLegalNumberError struct {
	*APIError
	// ExistingResourceID is 0 when the server sent none.
	ExistingResourceID int64
}

func (e *DuplicatedLegalNumberError) Unwrap() error { return e.APIError }

// AccountExistsError is the 409 for an account that its owners already have in that currency.
type AccountExistsError struct {
	*APIError
	// ExistingResourceID is 0 when the server sent none.
	ExistingResourceID int64
}

func (e *AccountExistsError) Unwrap() error { return e.APIError }

// IdempotencyKeyReuseError is the 409 for a key that was used with another body.
// Create also gives it for a record that its look-up finds with other values.
type IdempotencyKeyReuseError struct {
	*APIError
	// ExistingResourceID is 0 when the server sent none.
	ExistingResourceID int64
}

func (e *IdempotencyKeyReuseError) Unwrap() error { return e.APIError }

// Record is a stored resource, such as a [*Receivable], an [*Account] or a [*Transfer].
type Record interface {
	recordID() int64
}

func idOf(r Record) int64 {
	if r == nil {
		return 0
	}
	return r.recordID()
}

// MismatchError is Ensure's answer when the record exists, but differs from the
// one asked for, or was cancelled or failed. Nothing was changed.
type MismatchError struct {
	// Stored is the record, of the type that Ensure returns.
	Stored      Record
	Differences []Difference
}

// Difference is one field on which a stored record disagrees. Its Field has the
// API's name, such as "amount", and Stored and Wanted have the two values as text.
type Difference = diff.Difference

func (e *MismatchError) Error() string {
	fields := xslices.Map(e.Differences, Difference.String)
	return fmt.Sprintf("maxpay: stored record %d is not the one asked for: its %s", idOf(e.Stored), strings.Join(fields, "; its "))
}

// Is matches [ErrAccountDisabled] if the record is a disabled account.
func (e *MismatchError) Is(target error) bool {
	account, ok := e.Stored.(*Account)
	return ok && target == ErrAccountDisabled && account.Status == AccountDisabled
}

// UpdateError says that the server accepted an update, and the record is not as
// it should be. Stored shows what did change.
type UpdateError struct {
	// Stored is the record after the update, of the type that the method returns.
	Stored Record
	// NotApplied has the fields that were to change, and do not show the new value.
	NotApplied []Difference
	// Lost has the fields that were to keep their value, which is in Wanted.
	Lost []Difference
}

// Error gives no values: a webhook's URL may hold a secret.
func (e *UpdateError) Error() string {
	var faults []string
	if len(e.NotApplied) > 0 {
		faults = append(faults, "did not apply "+fieldNames(e.NotApplied))
	}
	if len(e.Lost) > 0 {
		faults = append(faults, "did not keep "+fieldNames(e.Lost))
	}
	return fmt.Sprintf("maxpay: the server accepted the update of record %d, but %s", idOf(e.Stored), strings.Join(faults, ", and "))
}

func fieldNames(differences []Difference) string {
	names := xslices.Map(differences, func(d Difference) string { return d.Field })
	return strings.Join(names, ", ")
}

// DuplicateError says that one operation has several live records. A person has to cancel all but one.
type DuplicateError struct {
	IDs []int64
}

func (e *DuplicateError) Error() string {
	return fmt.Sprintf("maxpay: it is stored more than once, as records %v: cancel all but one", e.IDs)
}

// ValidationError is a value that was refused before any request. Its Field has
// the API's name, such as "receivableAccountId", and its Reason says what is wrong.
type ValidationError = check.Error

const keyReuseCode = "idempotency-key-reuse"

// stateRefusals are the documented codes that refuse an attempt for the state
// that the server was in, whatever their status: for some, it is not documented.
var stateRefusals = map[string]bool{
	"resource-not-accessible": true, "resource-not-found": true,
	"receivable-account-requires-owner": true, "receivable-account-owner-immutable": true,
	"missing-parent-receivable": true, "parent-receivable-different-account": true,
	"parent-receivable-not-modifiable": true, "parent-receivable-invalid-type": true,
}

// judgeProblem lets a reply clear a doubt only if a delayed copy of the request
// must be refused too: for its body, or for a business key that a record holds.
func judgeProblem(resp *idem.Response, body []byte) (idem.Verdict, error) {
	status := resp.Status
	// Decoding stops at a member of an unexpected type, so the two that decide
	// the outcome are read apart from the rest. What cannot be read stays in Body.
	var decisive struct {
		Code       string         `json:"code"`
		ExistingID jsontext.Value `json:"existingResourceId"`
	}
	e := &APIError{StatusCode: status, Body: body, RetryAfter: resp.RetryAfter, namesNoRecord: namesNoRecord(resp.Request)}
	_ = wire.Decode(body, e)
	_ = wire.Decode(body, &decisive)
	e.Code, e.RequestID = decisive.Code, cmp.Or(e.RequestID, resp.RequestID)
	resp.Code, resp.RequestID = e.Code, e.RequestID
	var existing int64
	_ = wire.Decode(decisive.ExistingID, &existing)

	taken := idem.Ignored
	if existing > 0 {
		taken = idem.Refusal
	}
	verdict, err := idem.ByStatus, error(e)
	conflict := status == http.StatusConflict
	switch {
	case conflict && e.Code == "duplicated-legal-number":
		verdict, err = taken, &DuplicatedLegalNumberError{e, existing}
	case conflict && e.Code == "receivable-account-already-exists":
		verdict, err = taken, &AccountExistsError{e, existing}
	case conflict && e.Code == keyReuseCode:
		verdict, err = idem.Ignored, &IdempotencyKeyReuseError{e, existing}
	case status == http.StatusBadRequest && (e.Code == "validation" || e.Code == "invalid-format"):
		verdict = idem.Refusal
	case stateRefusals[e.Code]:
		verdict = idem.Ignored
	}
	// A 404 with no code may be a proxy's, so no write is decided by it.
	absent := (e.Is(ErrNotFound) && e.Code != "") || (e.Code == "resource-not-accessible" && !e.namesNoRecord)
	return verdict, &rest.Problem{Status: status, Code: e.Code, Absent: absent, Err: err}
}

// namesNoRecord reports whether req is the login, or reads a path with no id in it, such as a whole list.
func namesNoRecord(req *idem.Request) bool {
	hasID := strings.Contains(cmp.Or(req.Route, routeOf(req.Path)), "{")
	return req.Anonymous || (req.Method == http.MethodGet && !hasID)
}

// orNotFound is the answer of a Find method.
func orNotFound[T any](record *T, err error) (*T, error) {
	if record == nil && err == nil {
		return nil, ErrNotFound
	}
	return record, err
}
