package maxpay

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/internal/paging"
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
	// ErrNotFound is the answer of a Find method that read a whole list and found nothing.
	ErrNotFound = errors.New("maxpay: no such record")
	// ErrListIncomplete ends a list whose rows never added up to the server's own
	// count, or one of which could not be read. The other rows have been yielded.
	ErrListIncomplete = paging.ErrIncomplete
	// ErrJournalRequired refuses a write, such as a transfer, that only a journal can keep from happening twice.
	ErrJournalRequired = errors.New(`needs a journal: set Config.Journal to the result of journal.Open(ctx, "maxpay-journal.db") or of journal.OpenPostgres`)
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
}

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

// DuplicateError says that one operation has several live records. A person has to cancel all but one.
type DuplicateError struct {
	IDs []int64
}

func (e *DuplicateError) Error() string {
	return fmt.Sprintf("maxpay: it is stored more than once, as records %v: cancel all but one", e.IDs)
}

// ValidationError is a value that was refused before any request.
type ValidationError struct {
	// Field has the API's name for it, such as "receivableAccountId".
	Field, Reason string
}

func (e *ValidationError) Error() string { return "maxpay: " + e.Field + " " + e.Reason }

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
func judgeProblem(resp *idem.Response) (idem.Verdict, error) {
	// Decoding stops at a member of an unexpected type, so the two that decide
	// the outcome are read apart from the rest. What cannot be read stays in Body.
	var decisive struct {
		Code       string         `json:"code"`
		ExistingID jsontext.Value `json:"existingResourceId"`
	}
	e := &APIError{StatusCode: resp.Status, Body: resp.Body}
	_ = decode(resp.Body, e)
	_ = decode(resp.Body, &decisive)
	e.Code = decisive.Code
	existing, err := strconv.ParseInt(strings.Trim(string(decisive.ExistingID), `"`), 10, 64)
	if err != nil {
		existing = 0
	}

	taken := idem.Ignored
	if existing > 0 {
		taken = idem.Refusal
	}
	conflict := resp.Status == http.StatusConflict
	switch {
	case conflict && e.Code == "duplicated-legal-number":
		return taken, &DuplicatedLegalNumberError{e, existing}
	case conflict && e.Code == "receivable-account-already-exists":
		return taken, &AccountExistsError{e, existing}
	case conflict && e.Code == keyReuseCode:
		return idem.Ignored, &IdempotencyKeyReuseError{e, existing}
	case resp.Status == http.StatusBadRequest && (e.Code == "validation" || e.Code == "invalid-format"):
		return idem.Refusal, e
	case stateRefusals[e.Code]:
		return idem.Ignored, e
	}
	return idem.ByStatus, e
}

// statusOf returns the status of the reply that err came from, or 0.
func statusOf(err error) int {
	if e, ok := errors.AsType[*APIError](err); ok {
		return e.StatusCode
	}
	return 0
}
