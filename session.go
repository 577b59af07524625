package maxpay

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
)

const (
	defaultTokenLife = 12 * time.Hour
	renewEarly       = 5 * time.Minute
	// shortestSecret keeps redaction from mangling a reply with a test's secret, such as "s".
	shortestSecret = 8
)

// session logs in when needed, once for all goroutines. It implements [idem.Auth].
type session struct {
	sender           *idem.Sender
	clientID, secret string

	mu      sync.Mutex
	current token
	pending *login
}

type token struct {
	header          []string // the Authorization header's value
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

// Scopes returns what the credentials may do, such as "receivables:write", as the login gave it.
func (c *Client) Scopes(ctx context.Context) ([]string, error) {
	t, err := c.token(ctx)
	return strings.Fields(t.scope), err
}

// Authorize implements [idem.Auth].
func (s *session) Authorize(req *http.Request) error {
	t, err := s.token(req.Context())
	req.Header["Authorization"] = t.header
	return err
}

// Rejected implements [idem.Auth]. A late 401 for an old token leaves the new one alone.
func (s *session) Rejected(req *http.Request) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.current.header) > 0 && s.current.header[0] == req.Header.Get("Authorization") {
		s.current.renewAt, s.current.expiry = time.Time{}, time.Time{}
	}
	return true
}

func (s *session) token(ctx context.Context) (token, error) {
	for {
		now := s.sender.Now()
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

func (s *session) renew(ctx context.Context, l *login) {
	l.abandoned = true // stays so if the caller's hook or transport panics
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if now := s.sender.Now(); l.token.header != nil {
			s.current = l.token
		} else if l.err != nil && now.Before(s.current.expiry) { // an early renewal failed: use what is left
			s.current.renewAt = now.Add(s.current.expiry.Sub(now) / 2)
			l.token, l.err = s.current, nil
		}
		s.pending = nil
		close(l.done)
	}()
	l.token, l.err = s.logIn(ctx)
	l.abandoned = errors.Is(l.err, context.Canceled) || errors.Is(l.err, context.DeadlineExceeded)
}

// logIn is POST /auth/login.
func (s *session) logIn(ctx context.Context) (token, error) {
	body, err := encode(&struct {
		ClientID     string `json:"clientId"`
		ClientSecret string `json:"clientSecret"`
	}{s.clientID, s.secret})
	if err != nil {
		return token{}, err
	}
	var reply struct {
		AccessToken string  `json:"accessToken"`
		ExpiresIn   float64 `json:"expiresIn"`
		Scope       string  `json:"scope"`
	}
	// A token ages while the machine sleeps, so only the wall clock is kept.
	start := s.sender.Now().Round(0)
	resp, err := s.sender.Send(ctx, idem.Request{
		Method: http.MethodPost, Path: "/auth/login", Body: body, Anonymous: true,
		Decode: func(resp *idem.Response) error {
			if err := decode(resp.Body, &reply); err != nil {
				return err
			}
			if reply.AccessToken == "" || strings.ContainsFunc(reply.AccessToken, func(r rune) bool { return !visibleASCII(r) }) {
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
	serverNow, undated := http.ParseTime(resp.Header.Get("Date"))
	return token{
		skew: serverNow.Sub(s.sender.Now()), dated: undated == nil,
		header:  []string{"Bearer " + reply.AccessToken},
		scope:   reply.Scope,
		renewAt: start.Add(life - min(renewEarly, life/2)),
		expiry:  start.Add(life),
	}, nil
}

// judge is [judgeProblem] on a body without the credentials, which a server or a proxy may echo.
func (s *session) judge(resp *idem.Response) (idem.Verdict, error) {
	s.mu.Lock()
	credentials := append([]string{s.secret}, s.current.header...)
	s.mu.Unlock()
	for _, credential := range credentials {
		if credential = strings.TrimPrefix(credential, "Bearer "); len(credential) >= shortestSecret {
			resp.Body = bytes.ReplaceAll(resp.Body, []byte(credential), []byte("[redacted]"))
		}
	}
	return judgeProblem(resp)
}
