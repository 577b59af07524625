package pix

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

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

// APIError is any reply that is not 2xx. Its shape is not known.
type APIError struct {
	StatusCode int
	// Body is the reply as it came. Error does not print it.
	Body []byte
}

func (e *APIError) Error() string {
	return fmt.Sprintf("pix: %d %s", e.StatusCode, http.StatusText(e.StatusCode))
}

// judge takes a 400 or 422 with a JSON object for the platform's own refusal, and anything else for a proxy's.
func judge(resp *idem.Response) (idem.Verdict, error) {
	err := &APIError{StatusCode: resp.Status, Body: resp.Body}
	if (resp.Status == http.StatusBadRequest || resp.Status == http.StatusUnprocessableEntity) &&
		json.Valid(resp.Body) && bytes.HasPrefix(bytes.TrimSpace(resp.Body), []byte("{")) {
		return idem.Refusal, err
	}
	return idem.ByStatus, err
}

func anyJSON(body []byte) error {
	if len(body) > 0 && !json.Valid(body) {
		return errors.New("the reply is not JSON")
	}
	return nil
}
