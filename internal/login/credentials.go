package login

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/internal/check"
	"github.com/maxpaygo/maxpay-go/internal/rest"
)

// sourceTimeout bounds the caller's function, for which every call of the client may be waiting.
const sourceTimeout = 30 * time.Second

// Credentials are what a login sends.
type Credentials struct {
	ClientID, ClientSecret string
}

// String leaves the secret out.
func (c Credentials) String() string {
	return fmt.Sprintf("maxpay.Credentials{ClientID: %q}", c.ClientID)
}

// GoString is [Credentials.String], for the %#v verb.
func (c Credentials) GoString() string { return c.String() }

// LogValue is [Credentials.String], for log/slog.
func (c Credentials) LogValue() slog.Value { return slog.StringValue(c.String()) }

// KeyScope is the [idem.Config.Credential] of c. Its digest is stored in journals.
func KeyScope(c Credentials) string { return c.ClientID + "\n" + c.ClientSecret }

// New returns a session, and the way to sign with it. It uses source or, if that is nil, fixed.
func New(fixed Credentials, source func(context.Context) (Credentials, error)) (*Session, idem.Auth) {
	if source == nil {
		session := &Session{source: func(context.Context) (Credentials, error) { return fixed, nil }}
		return session, session
	}
	session := &Session{source: source}
	return session, rotating{session}
}

// rotating implements [idem.RotatingAuth].
type rotating struct{ *Session }

func (r rotating) AuthorizeAs(req *http.Request) (string, error) {
	t, err := r.authorize(req)
	return KeyScope(t.credentials), err
}

// logInAfresh logs in with the credentials of the moment. If those are refused, they may have been rotated meanwhile.
func (s *Session) logInAfresh(ctx context.Context) (token, error) {
	first, err := s.askSource(ctx)
	if err != nil {
		return token{}, err
	}
	t, refusal := s.logIn(ctx, first)
	if rest.StatusOf(refusal) != http.StatusUnauthorized {
		return t, refusal
	}
	second, err := s.askSource(ctx)
	if err != nil || second == first {
		return token{}, refusal
	}
	return s.logIn(ctx, second)
}

func (s *Session) askSource(ctx context.Context) (Credentials, error) {
	const operation = "getting the credentials"
	limited, cancel := context.WithTimeout(ctx, sourceTimeout)
	defer cancel()
	credentials, err := s.source(limited)
	switch {
	case err != nil && limited.Err() != nil && ctx.Err() == nil:
		// Not wrapped: context.DeadlineExceeded would be taken for the caller's own.
		return Credentials{}, idem.Temporary(operation, fmt.Errorf("no answer within %s", sourceTimeout))
	case err != nil:
		return Credentials{}, idem.Temporary(operation, err)
	case check.IsBlank(credentials.ClientID) || check.IsBlank(credentials.ClientSecret):
		return Credentials{}, idem.Temporary(operation, errors.New("Config.Credentials gave no ClientID or no ClientSecret"))
	}
	return credentials, nil
}
