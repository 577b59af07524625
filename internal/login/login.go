// Package login keeps a token for Max Pay.
package login

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"math"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/internal/check"
	"github.com/maxpaygo/maxpay-go/internal/wire"
)

const (
	defaultTokenLife = 12 * time.Hour
	renewEarly       = 5 * time.Minute
	// shortestSecret keeps redaction from mangling a reply with a test's secret, such as "s".
	shortestSecret = 8
)

// Session logs in when needed, once for all goroutines. It implements [idem.Auth].
type Session struct {
	Sender *idem.Sender
	// source gives the credentials for each login.
	source func(context.Context) (Credentials, error)

	mu      sync.Mutex
	current token
	pending *login
	// offered are the credentials of the latest login, whatever came of it.
	offered Credentials
}

type token struct {
	value           string
	credentials     Credentials
	scope           string
	renewAt, expiry time.Time
	// skew is how far the server's clock was ahead of ours, at least, if the login was dated.
	skew  time.Duration
	dated bool
}

// login is a login in flight.
type login struct {
	done      chan struct{}
	token     token
	err       error
	abandoned bool // its caller's context ended, which says nothing to the others
}

// Scopes returns what the credentials may do.
func (s *Session) Scopes(ctx context.Context) ([]string, error) {
	t, err := s.token(ctx)
	return strings.Fields(t.scope), err
}

// ClockAhead says how far the server's clock was ahead of ours at the login, if that was dated.
func (s *Session) ClockAhead(ctx context.Context) (time.Duration, bool) {
	t, err := s.token(ctx)
	return t.skew, err == nil && t.dated
}

// Authorize implements [idem.Auth].
func (s *Session) Authorize(req *http.Request) error {
	_, err := s.authorize(req)
	return err
}

func (s *Session) authorize(req *http.Request) (token, error) {
	t, err := s.token(req.Context())
	req.Header.Set("Authorization", "Bearer "+t.value)
	return t, err
}

// Rejected implements [idem.Auth]. A late 401 for an old token leaves the new one alone.
func (s *Session) Rejected(req *http.Request) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if req.Header.Get("Authorization") == "Bearer "+s.current.value {
		s.current.renewAt, s.current.expiry = time.Time{}, time.Time{}
	}
	return true
}

func (s *Session) token(ctx context.Context) (token, error) {
	for {
		now := s.Sender.Now()
		s.mu.Lock()
		current, l := s.current, s.pending
		if now.Before(current.renewAt) || (l != nil && now.Before(current.expiry)) {
			s.mu.Unlock()
			return current, nil
		}
		if l == nil {
			l = &login{done: make(chan struct{})}
			s.pending = l
			s.mu.Unlock()
			s.renew(ctx, l)
			return l.token, l.err
		}
		s.mu.Unlock()

		select {
		case <-ctx.Done():
			return token{}, ctx.Err()
		case <-l.done:
			if !l.abandoned {
				return l.token, l.err
			}
		}
	}
}

func (s *Session) renew(ctx context.Context, l *login) {
	l.abandoned = true // stays so if the caller's hook or transport panics
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		now := s.Sender.Now()
		if l.token.value != "" {
			s.current = l.token
		} else if l.err != nil && now.Before(s.current.expiry) { // an early renewal failed: use what is left
			s.current.renewAt = now.Add(s.current.expiry.Sub(now) / 2)
			l.token, l.err = s.current, nil
		}
		s.pending = nil
		close(l.done)
	}()
	l.token, l.err = s.logInAfresh(ctx)
	l.abandoned = errors.Is(l.err, context.Canceled) || errors.Is(l.err, context.DeadlineExceeded)
}

// logIn is POST /auth/login.
func (s *Session) logIn(ctx context.Context, credentials Credentials) (token, error) {
	s.mu.Lock()
	s.offered = credentials
	s.mu.Unlock()
	body, err := wire.Encode(&struct {
		ClientID     string `json:"clientId"`
		ClientSecret string `json:"clientSecret"`
	}{credentials.ClientID, credentials.ClientSecret})
	if err != nil {
		return token{}, err
	}
	var reply struct {
		AccessToken string  `json:"accessToken"`
		ExpiresIn   float64 `json:"expiresIn"`
		Scope       string  `json:"scope"`
	}
	// A token ages while the machine sleeps, so only the wall clock is kept.
	start := s.Sender.Now().Round(0)
	resp, err := s.Sender.Send(ctx, idem.Request{
		Method: http.MethodPost, Path: "/auth/login", Body: body, Anonymous: true,
		Decode: func(resp *idem.Response) error {
			if err := wire.Decode(resp.Body, &reply); err != nil {
				return err
			}
			if reply.AccessToken == "" || strings.ContainsFunc(reply.AccessToken, func(r rune) bool { return !check.IsVisibleASCII(r) }) {
				return errors.New("the reply has no usable accessToken")
			}
			return nil
		},
	})
	if err != nil {
		return token{}, err
	}
	seconds := min(max(reply.ExpiresIn, 0), math.MaxInt32)
	life := cmp.Or(time.Duration(seconds)*time.Second, defaultTokenLife)
	serverNow, dateErr := http.ParseTime(resp.Header.Get("Date"))
	return token{
		skew: serverNow.Sub(s.Sender.Now()), dated: dateErr == nil,
		value:       reply.AccessToken,
		credentials: credentials,
		scope:       reply.Scope,
		renewAt:     start.Add(life - min(renewEarly, life/2)),
		expiry:      start.Add(life),
	}, nil
}

// Redact removes the credentials from a reply, since a server or a proxy may echo them.
func (s *Session) Redact(body []byte) []byte {
	s.mu.Lock()
	credentials := []string{s.offered.ClientSecret, s.current.credentials.ClientSecret, s.current.value}
	s.mu.Unlock()
	for _, credential := range credentials {
		if len(credential) >= shortestSecret {
			body = bytes.ReplaceAll(body, []byte(credential), []byte("[redacted]"))
		}
	}
	return body
}
