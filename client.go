// Package maxpay is an unofficial client for Max Pay, an Argentine collections
// API. It keeps one promise: each operation happens exactly once, or the caller
// is told plainly, with [ErrOutcomeUnknown], that it may not have.
//
// Use the Ensure methods. They are safe to repeat for ever: each returns the
// stored record if there is one, after comparing it, and reports whether this
// call created it. A Create method sends the same request under the same key,
// and leaves the API's 409s to the caller.
//
// Lists page by themselves; see [ReceivableService.List]. Package maxpaytest is a
// fake server to test against.
package maxpay

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/internal/check"
	"github.com/maxpaygo/maxpay-go/internal/login"
	"github.com/maxpaygo/maxpay-go/internal/rest"
)

// The base URLs that Max Pay documents.
const (
	Sandbox    = "https://api-sandbox.maxpay.com.ar/v1"
	Production = "https://api.maxpay.com.ar/v1"
)

// keyWindow is how long Max Pay remembers an idempotency key.
const keyWindow = 24 * time.Hour

// Config configures a [Client]. It needs BaseURL, Company, and either ClientID and ClientSecret or Credentials.
type Config struct {
	// BaseURL is [Sandbox], [Production] or a URL that ends in /v1. It must be
	// HTTPS, unless its host is loopback.
	BaseURL      string
	ClientID     string
	ClientSecret string
	// Credentials takes the place of ClientID and ClientSecret when they can be rotated.
	// It is called for each login, and once more if that is refused, so it should cache nothing.
	// With it, a receivable with no legal number needs a Journal.
	Credentials func(context.Context) (Credentials, error)
	// Company is your own name for the company. It is part of every key, so never change it.
	Company string

	// Journal remembers transfers, and receivables with no legal number, past
	// the life of their keys and across crashes. Transfers need one. See package journal.
	Journal Journal

	// HTTPClient lends its Transport and Jar, and its Timeout bounds each attempt.
	// Retries stay in place, and no redirect is followed.
	HTTPClient *http.Client
	// Logger gets attempts at Debug, retries at Warn and unknown outcomes at
	// Error, with no secret, token or body. The default is silent.
	Logger *slog.Logger
	// OnAttempt is called after each attempt, from the goroutine that made it.
	OnAttempt func(Attempt)
	// OnCall is called around each call, with all its attempts. The name is the
	// endpoint, as in "GET /receivables/{id}", or for a method that chooses among several,
	// the method, as in "Receivables.Ensure". Each page of a list is a call. Package maxpayotel uses both hooks.
	OnCall CallHook

	// AttemptTimeout bounds one attempt, reply included. The default is 30 s.
	AttemptTimeout time.Duration
	// MaxAttempts counts the first attempt too. The default is 8.
	MaxAttempts int
	// The wait between attempts doubles from MinBackoff (250 ms) to MaxBackoff
	// (8 s), less up to half at random.
	MinBackoff, MaxBackoff time.Duration
	// MaxRetryAfter caps the wait that a Retry-After header can ask for. The default is 1 minute.
	MaxRetryAfter time.Duration
	// Now is the clock for the life of keys and tokens. The default is [time.Now].
	Now func() time.Time
}

// String leaves the secret out, so that a Config is safe to print.
func (c Config) String() string {
	return fmt.Sprintf("maxpay.Config{BaseURL: %q, ClientID: %q, Company: %q}", c.BaseURL, c.ClientID, c.Company)
}

// GoString is [Config.String], for the %#v verb.
func (c Config) GoString() string { return c.String() }

// LogValue is [Config.String], for log/slog.
func (c Config) LogValue() slog.Value { return slog.StringValue(c.String()) }

// Credentials are what [Config.Credentials] returns: a ClientID and a ClientSecret. Printing them leaves the secret out.
type Credentials = login.Credentials

// Client is the Max Pay API. It is safe for concurrent use. Share one in a
// program: it holds the token, the connections and the server's rate.
type Client struct {
	Clients          *ClientService
	Associates       *AssociateService
	Accounts         *AccountService
	Receivables      *ReceivableService
	Transfers        *TransferService
	Contacts         *ContactService
	CurrentAccounts  *CurrentAccountService
	Settlements      *SettlementService
	RouteSettlements *RouteSettlementService
	Reports          *ReportService
	Webhooks         *WebhookService

	api   *rest.API
	parts parts
	// scopes is the session's. As a function, it shows no secret when a Client is printed.
	scopes  func(context.Context) ([]string, error)
	company string
	// rotates says that the credentials come from a function.
	rotates bool
}

// New returns a client. It makes no request: the first call logs in.
func New(cfg Config) (*Client, error) {
	if err := cfg.checkRequired(); err != nil {
		return nil, err
	}

	fixed := Credentials{ClientID: cfg.ClientID, ClientSecret: cfg.ClientSecret}
	session, auth := login.New(fixed, cfg.Credentials)
	judge := func(resp *idem.Response) (idem.Verdict, error) { return judgeProblem(resp, session.Redact(resp.Body)) }
	sender, err := idem.New(idem.Config{
		BaseURL: cfg.BaseURL, KeyHeader: "Idempotency-Key", Window: keyWindow,
		Auth: auth, Judge: judge, Route: routeOf,
		Journal: cfg.Journal, Company: cfg.Company, Credential: login.KeyScope(fixed),
		HTTPClient: cfg.HTTPClient, Logger: cfg.Logger, OnAttempt: cfg.OnAttempt, OnCall: cfg.OnCall, Now: cfg.Now,
		AttemptTimeout: cfg.AttemptTimeout, MaxAttempts: cfg.MaxAttempts,
		MinBackoff: cfg.MinBackoff, MaxBackoff: cfg.MaxBackoff, MaxRetryAfter: cfg.MaxRetryAfter,
	})
	if err != nil {
		return nil, fmt.Errorf("maxpay: %w", err)
	}
	if !strings.HasSuffix(strings.TrimRight(cfg.BaseURL, "/"), "/v1") {
		return nil, errors.New("maxpay: BaseURL must end in /v1")
	}
	session.Sender = sender

	api := &rest.API{Sender: sender, ClockAhead: session.ClockAhead}
	c := &Client{api: api, parts: parts{}, scopes: session.Scopes, company: cfg.Company, rotates: cfg.Credentials != nil}
	c.addServices()
	return c, nil
}

func (c Config) checkRequired() error {
	hasFixed := c.ClientID != "" || c.ClientSecret != ""
	switch {
	case check.IsBlank(c.BaseURL):
		return errors.New("maxpay: Config.BaseURL is required")
	case c.Credentials != nil && hasFixed:
		return errors.New("maxpay: Config.Credentials takes the place of ClientID and ClientSecret: leave those empty")
	case c.Credentials == nil && check.IsBlank(c.ClientID):
		return errors.New("maxpay: Config.ClientID is required")
	case c.Credentials == nil && check.IsBlank(c.ClientSecret):
		return errors.New("maxpay: Config.ClientSecret is required")
	case check.IsBlank(c.Company):
		return errors.New("maxpay: Config.Company is required")
	}
	return nil
}

// routeOf names the variable parts of a path.
func routeOf(path string) string {
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		switch {
		case i == 2 && segments[1] == "route-settlements":
			segments[i] = "{routeCode}"
		case segment != "" && strings.Trim(segment, "0123456789") == "":
			segments[i] = "{id}"
		}
	}
	return strings.Join(segments, "/")
}

// BaseURL is [Config.BaseURL], in one spelling for each server.
func (c *Client) BaseURL() string { return c.api.Sender.BaseURL() }

// Company is [Config.Company].
func (c *Client) Company() string { return c.company }

// Now is the time by [Config.Now].
func (c *Client) Now() time.Time { return c.api.Sender.Now() }

// Scopes returns what the credentials may do, such as "receivables:write", as the login gave it.
func (c *Client) Scopes(ctx context.Context) ([]string, error) { return c.scopes(ctx) }

// Me is GET /me. Its shape is not documented.
func (c *Client) Me(ctx context.Context) (json.RawMessage, error) { return c.api.GetRaw(ctx, "/me") }

// ConfigFromEnv fills the required settings from MAXPAY_BASE_URL (a URL,
// "sandbox" or "production"), MAXPAY_CLIENT_ID, MAXPAY_CLIENT_SECRET and
// MAXPAY_COMPANY. Pass it [os.Getenv]. The error names every one that is missing.
func ConfigFromEnv(getenv func(name string) string) (Config, error) {
	var missing []string
	read := func(name string) string {
		value := strings.TrimSpace(getenv(name)) // a file of variables saved on Windows leaves a carriage return
		if value == "" {
			missing = append(missing, name)
		}
		return value
	}
	cfg := Config{
		BaseURL: read("MAXPAY_BASE_URL"), ClientID: read("MAXPAY_CLIENT_ID"),
		ClientSecret: read("MAXPAY_CLIENT_SECRET"), Company: read("MAXPAY_COMPANY"),
	}
	if len(missing) > 0 {
		return Config{}, fmt.Errorf("maxpay: set %s in the environment", strings.Join(missing, ", "))
	}
	switch strings.ToLower(cfg.BaseURL) {
	case "sandbox":
		cfg.BaseURL = Sandbox
	case "production":
		cfg.BaseURL = Production
	}
	return cfg, nil
}
