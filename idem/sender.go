// Package idem is the one path by which requests leave this module. It retries
// with the same key and bytes, stops before the server forgets the key, slows
// down for a rate limit, and ends every write as done, refused or
// [ErrOutcomeUnknown].
//
// It knows no API. Packages maxpay and pix configure it and re-export what their
// callers need, so import it only to implement a [Journal] or to serve another API.
package idem

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/go-cleanhttp"

	"github.com/maxpaygo/maxpay-go/internal/loopback"
)

// Config describes an API and how to reach it. BaseURL, Window and Judge are required.
type Config struct {
	// BaseURL must be HTTPS, unless its host is loopback.
	BaseURL string
	// KeyHeader carries [Request.Key]. Leave it empty if the key rides in the body.
	KeyHeader string
	// Window is how long the server remembers a key.
	Window time.Duration
	// Judge turns a reply that is not 2xx into the API's error, and says what it proves.
	Judge func(*Response) (Verdict, error)
	Auth  Auth
	// Route gives the [Attempt.Route] of a path. It is needed only if paths have variable parts.
	Route func(path string) string
	// ProbeClock is for an API with no login or other read to show the server's time.
	// Where an entry in doubt needs that time, it comes from the Date of a HEAD of BaseURL.
	ProbeClock bool

	// Journal, Company and Credential serve requests that are [Request.Journaled].
	// Credential is whatever scopes keys on the server; only its digest is stored.
	Journal    Journal
	Company    string
	Credential string

	// The rest is documented on maxpay.Config.
	HTTPClient     *http.Client
	Logger         *slog.Logger
	OnAttempt      func(Attempt)
	OnCall         CallHook
	AttemptTimeout time.Duration
	MaxAttempts    int
	MinBackoff     time.Duration
	MaxBackoff     time.Duration
	MaxRetryAfter  time.Duration
	Now            func() time.Time
}

// Request is one operation, encoded once.
type Request struct {
	Method string
	// Path follows the base URL. It and Query are already escaped.
	Path, Query string
	// Route, if set, takes the place of [Config.Route].
	Route string
	Body  []byte
	// Key makes the request a write. Without one it must be harmless to repeat.
	Key string
	// Decode reads a 2xx reply. If it fails the call does, and a write is in doubt.
	// It must not keep the pointer.
	Decode func(*Response) error
	// Lookup, if set, is called before every attempt of a write that is in doubt.
	// keyMayBeLost says that an earlier attempt got a 5xx or never reported back, so
	// the server may have applied it and forgotten its key. A result ends the call
	// as done, nil means that the record is absent, and an error leaves it unknown.
	Lookup func(ctx context.Context, keyMayBeLost bool) (result []byte, err error)

	// RequestID, if set, gets that of each reply.
	RequestID *string
	// Budget, if set, is shared with another request.
	Budget *Budget

	// Anonymous leaves [Config.Auth] out.
	Anonymous bool
	// InDoubt says that the operation was already sent, under another key, and may have been applied.
	InDoubt bool
	// ConflictIsFinal says that a 409 left to its status is likelier a refusal than
	// another copy in flight. It is then retried only after a doubt, as any failure is.
	ConflictIsFinal bool
	// Journaled records the write in the journal, if there is one.
	Journaled bool
	// RepeatedByKey says that the caller may repeat the write later, and counts on its key to make that safe.
	RepeatedByKey bool
	// EntryKey files the write in the journal under another key than Key, so that
	// copies of one operation wait for each other whatever keys they carry.
	EntryKey string
	// Supersedes lists the keys of the earlier revisions of a journaled write.
	Supersedes []string
	// Superseding, if set, sees each of those that is done, and can stop the call with an error.
	Superseding func(Entry) error
	// Label names the operation in the journal, if its key does not.
	Label string
}

// JournalKey is the key of the write's entry.
func (r *Request) JournalKey() string { return cmp.Or(r.EntryKey, r.Key) }

// MaxRevision bounds [Request.Supersedes], each of which is a write to the journal.
const MaxRevision = 99

// CleanPath reports whether an escaped path keeps a request, and so its credentials, under the base URL.
func CleanPath(escaped string) bool {
	plain, err := url.PathUnescape(escaped)
	return err == nil && strings.HasPrefix(escaped, "/") && !strings.ContainsAny(escaped, "?#") &&
		!strings.Contains(escaped, "//") && !slices.Contains(strings.Split(plain, "/"), "..")
}

// Response is a reply that was read whole.
type Response struct {
	// Status is 0 for the result of a journal entry that was settled without a reply.
	Status int
	Header http.Header
	Body   []byte
	// Request is what was asked. It and RetryAfter, the header's whole value, are for [Config.Judge].
	Request    *Request
	RetryAfter time.Duration
	// Code and RequestID are for logs and hooks. Judge may set them from the body.
	Code, RequestID string
	// Journaled says that the reply comes from the journal: the operation was done earlier.
	Journaled bool
	// Doubted says that the success followed a doubt, so an earlier attempt may be what applied it.
	Doubted bool
}

// Sender sends requests to one API. It is safe for concurrent use.
type Sender struct {
	cfg         Config
	wire        *wire
	journal     boundedJournal
	serverClock serverClock
	credential  string // its digest
	// safeWindow is the window less a margin for clock skew and for the last attempt's flight.
	safeWindow time.Duration
	pacer      *pacer
}

const (
	skewMargin = 5 * time.Minute
	// maxIdleConns is far above the default of GOMAXPROCS+1, under which a pool
	// of workers opens a connection for nearly every request.
	maxIdleConns = 256
)

// New checks cfg and fills in its defaults.
func New(cfg Config) (*Sender, error) {
	base, err := parseBaseURL(cfg.BaseURL)
	if err != nil {
		return nil, err
	}
	if cfg.Window <= 0 || cfg.Judge == nil {
		return nil, errors.New("a Window and a Judge are required")
	}
	if j := reflect.ValueOf(cfg.Journal); j.Kind() == reflect.Pointer && j.IsNil() {
		return nil, errors.New("the Journal is a nil pointer: check the error from opening it")
	}
	if cfg.MaxAttempts < 0 || min(cfg.AttemptTimeout, cfg.MinBackoff, cfg.MaxBackoff, cfg.MaxRetryAfter) < 0 {
		return nil, errors.New("AttemptTimeout and the retry settings must not be negative")
	}
	cfg.AttemptTimeout = cmp.Or(cfg.AttemptTimeout, 30*time.Second)
	cfg.MaxAttempts = cmp.Or(cfg.MaxAttempts, 8)
	cfg.MinBackoff = cmp.Or(cfg.MinBackoff, 250*time.Millisecond)
	cfg.MaxBackoff = cmp.Or(cfg.MaxBackoff, max(8*time.Second, cfg.MinBackoff))
	cfg.MaxRetryAfter = cmp.Or(cfg.MaxRetryAfter, time.Minute)
	cfg.Logger = cmp.Or(cfg.Logger, slog.New(slog.DiscardHandler))
	if cfg.Now == nil {
		cfg.Now = time.Now
	}

	s := &Sender{
		wire: &wire{inUse: map[*tls.Conn]*sharedConn{}}, journal: boundedJournal{cfg.Journal},
		credential: digest(cfg.Credential), pacer: &pacer{turn: make(chan struct{}, 1)},
	}
	if hc := cfg.HTTPClient; hc != nil {
		s.wire.transport, s.wire.jar = hc.Transport, hc.Jar
		if hc.Timeout > 0 {
			cfg.AttemptTimeout = min(cfg.AttemptTimeout, hc.Timeout)
		}
	} else {
		pooled := cleanhttp.DefaultPooledTransport()
		pooled.MaxIdleConns, pooled.MaxIdleConnsPerHost = maxIdleConns, maxIdleConns
		// Pings find a dead HTTP/2 connection before an attempt has to time out on it.
		pooled.HTTP2 = &http.HTTP2Config{SendPingTimeout: 15 * time.Second}
		s.wire.transport = pooled
	}
	s.safeWindow = cfg.Window - skewMargin - cfg.AttemptTimeout
	if s.safeWindow <= 0 {
		return nil, fmt.Errorf("AttemptTimeout must be well under the %s for which a key lasts", cfg.Window)
	}
	cfg.BaseURL, cfg.Credential = base.String(), ""
	s.cfg = cfg
	return s, nil
}

// BaseURL is the server's URL, in the spelling that the journal files entries under.
func (s *Sender) BaseURL() string { return s.cfg.BaseURL }

// parseBaseURL gives one spelling to each server, since the journal files its
// entries under it. Its errors do not quote the URL, which may hold a password.
func parseBaseURL(raw string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimRight(raw, "/"))
	switch {
	case err != nil || u.Hostname() == "" || (u.Scheme != "https" && u.Scheme != "http"):
		return nil, errors.New("BaseURL must be an absolute https URL")
	case u.User != nil || u.RawQuery != "" || u.ForceQuery || u.Fragment != "":
		return nil, errors.New("BaseURL must have no user, query or fragment")
	case u.Scheme == "http" && !loopback.Host(u.Hostname()):
		return nil, errors.New("BaseURL must use https unless its host is loopback, or credentials would travel in the clear")
	}
	defaultPort := map[string]string{"https": ":443", "http": ":80"}[u.Scheme]
	u.Host = strings.TrimSuffix(strings.ToLower(u.Host), defaultPort)
	return u, nil
}

// Now reads the sender's clock.
func (s *Sender) Now() time.Time { return s.cfg.Now() }
