package pix

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/maxpaygo/maxpay-go/idem"
)

var (
	// ErrOutcomeUnknown is matched by the error of an operation that may have been
	// applied. Inside the hour, make the same call again.
	ErrOutcomeUnknown = idem.ErrOutcomeUnknown
	// ErrUnsettled comes with ErrOutcomeUnknown after the hour: a person has to look
	// the operation up on the platform, and settle it in the journal.
	ErrUnsettled = idem.ErrUnsettled
	// ErrBodyChanged says that the intent was sent with another body. Nothing was sent now.
	ErrBodyChanged = idem.ErrBodyChanged
	// ErrSuperseded says that the intent has a later revision. Nothing was sent now.
	ErrSuperseded = idem.ErrSuperseded
)

// OutcomeUnknownError has the key of an operation that may have been applied,
// and the time until which a resend is safe.
type OutcomeUnknownError = idem.OutcomeUnknownError

// TryLater reports whether the same call, made later and unchanged, can end better than err.
func TryLater(err error) bool { return idem.TryLater(err) }

// RetryAfter returns how long to wait, at least, before making the call that gave err again. It may be 0.
func RetryAfter(err error) time.Duration { return idem.RetryAfter(err) }

// APIError is any reply that is not 2xx. Its shape is not known.
type APIError struct {
	StatusCode int
	// Body is the reply as it came. Error does not print it.
	Body []byte
}

func (e *APIError) Error() string {
	return fmt.Sprintf("pix: %d %s", e.StatusCode, http.StatusText(e.StatusCode))
}

// Temporary reports whether the status is one that is retried. For the error of a call, ask [TryLater].
func (e *APIError) Temporary() bool { return idem.IsTemporary(e.StatusCode) }

// judge leaves every reply to its status. No reply's shape is known, so none can
// show that an earlier attempt was refused too.
func judge(resp *idem.Response) (idem.Verdict, error) {
	return idem.ByStatus, &APIError{StatusCode: resp.Status, Body: resp.Body}
}

func anyJSON(body []byte) error {
	if len(body) > 0 && !json.Valid(body) {
		return errors.New("the reply is not JSON")
	}
	return nil
}
