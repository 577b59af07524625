package maxpaytest

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

var allScopes = []string{
	"clients:read", "clients:write", "associates:read", "associates:write",
	"receivable-accounts:read", "receivable-accounts:write", "current-accounts:read",
	"receivables:read", "receivables:write", "movements:read", "settlements:read",
	"route-settlements:read", "route-settlements:write", "reports:read", "webhooks:admin",
}

type auth struct {
	rotations int
	expiry    map[string]time.Time // by token
}

func (a *auth) credentials() (clientID, clientSecret string) {
	n := strconv.Itoa(a.rotations + 1)
	return "fake-client-" + n, "fake-secret-" + n
}

// Credentials returns the client id and the secret that log in now.
func (s *Server) Credentials() (clientID, clientSecret string) {
	s.lock()
	defer s.unlock()
	return s.auth.credentials()
}

// RotateCredentials replaces the API key. The old credentials and their tokens
// stop working, and idempotency keys start afresh. Get a new client from [Server.Client].
func (s *Server) RotateCredentials() {
	s.lock()
	defer s.unlock()
	s.auth = auth{rotations: s.auth.rotations + 1}
}

// ExpireTokens ends every login early, so that a client learns of it only by a 401.
func (s *Server) ExpireTokens() {
	s.lock()
	defer s.unlock()
	for token := range s.auth.expiry {
		s.auth.expiry[token] = s.now
	}
}

type loginInput struct {
	ClientID     string `json:"clientId"`
	ClientSecret string `json:"clientSecret"`
}

func (in *loginInput) check(v *invalidParams) {
	v.required("clientId", in.ClientID)
	v.required("clientSecret", in.ClientSecret)
}

type loginJSON struct {
	AccessToken string `json:"accessToken"`
	TokenType   string `json:"tokenType"`
	ExpiresIn   int64  `json:"expiresIn"`
	Scope       string `json:"scope"`
}

func (s *Server) login(_ *call, in *loginInput) reply {
	id, secret := s.auth.credentials()
	if in.ClientID != id || in.ClientSecret != secret {
		return refusal(http.StatusUnauthorized, "invalid-credentials", "The client id or the secret is wrong.").reply()
	}
	expiry := s.now.Add(s.tokenLifetime)
	part := base64.RawURLEncoding.EncodeToString
	token := part([]byte(`{"alg":"HS256"}`)) + "." + part(fmt.Appendf(nil, `{"exp":%d}`, expiry.Unix())) + "." + rand.Text()
	put(&s.auth.expiry, token, expiry)
	s.traffic.stats.Logins++
	return found(loginJSON{token, "Bearer", int64(s.tokenLifetime / time.Second), strings.Join(s.scopes, " ")})
}

func (s *Server) authorize(c *call) *problem {
	token, ok := strings.CutPrefix(c.request.Header.Get("Authorization"), "Bearer ")
	expiry, known := s.auth.expiry[token]
	switch {
	case !ok:
		return refusal(http.StatusUnauthorized, "unauthorized", "Send a bearer token.")
	case !known:
		return refusal(http.StatusUnauthorized, "invalid-token", "The token is not valid.")
	case !s.now.Before(expiry):
		return refusal(http.StatusUnauthorized, "token-expired", "The token has expired. Log in again.")
	case c.route.scope != "" && !slices.Contains(s.scopes, c.route.scope):
		return refusal(http.StatusForbidden, "insufficient-scope", "This call needs the scope "+c.route.scope+".")
	}
	return nil
}

func (s *Server) me(*call) reply {
	id, _ := s.auth.credentials()
	return found(map[string]string{"clientId": id})
}
