package maxpaytest

import (
	"net/http"
	"strings"
)

// Responder goes wherever an httpmock.Responder does. It is not that type,
// because httpmock would link the testing package into programs that embed the fake.
type Responder = func(*http.Request) (*http.Response, error)

// Responder returns the whole fake, faults included, as an httpmock responder.
// It serves any host, so register it with RegisterNoResponder.
func (s *Server) Responder() Responder { return inProcess{s}.RoundTrip }

// LoginResponder accepts any login, for 12 hours and with every scope.
func LoginResponder() Responder {
	return fixed(func() reply { return found(loginJSON{"fake-token", "Bearer", 43200, strings.Join(allScopes, " ")}) })
}

// EmptyListResponder answers a list with no rows and a count of 0, which proves
// to Ensure and Create that the record is not stored.
func EmptyListResponder() Responder {
	return fixed(func() reply { return reply{status: http.StatusOK, value: []struct{}{}, total: "0"} })
}

// KeyReuseResponder answers 409 idempotency-key-reuse. An id of 0 leaves existingResourceId out.
func KeyReuseResponder(existingID int64) Responder {
	return fixed(func() reply { return keyReuse(existingID).reply() })
}

// DuplicatedLegalNumberResponder answers 409 duplicated-legal-number. An id of 0 leaves existingResourceId out.
func DuplicatedLegalNumberResponder(existingID int64) Responder {
	return fixed(func() reply { return duplicatedLegalNumber(existingID).reply() })
}

// AccountExistsResponder answers 409 receivable-account-already-exists.
func AccountExistsResponder(existingID int64) Responder {
	return fixed(func() reply { return accountExists(existingID).reply() })
}

func fixed(answer func() reply) Responder {
	return func(request *http.Request) (*http.Response, error) {
		r := answer().encoded(request.URL.Path, 1, Behavior{})
		response := r.response(request)
		response.Header.Set("Content-Type", r.contentType)
		if r.total != "" {
			response.Header.Set("X-Total-Count", r.total)
		}
		return response, nil
	}
}
