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
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/maxpaygo/maxpay-go/idem"
)

// The base URLs that Max Pay documents.
const (
	Sandbox    = "https://api-sandbox.maxpay.com.ar/v1"
	Production = "https://api.maxpay.com.ar/v1"
)

// keyWindow is how long Max Pay remembers an idempotency key.
const keyWindow = 24 * time.Hour

// Config configures a [Client]. The first four fields are required.
type Config struct {
	// BaseURL is [Sandbox], [Production] or a URL that ends in /v1. It must be
	// HTTPS, unless its host is loopback.
	BaseURL      string
	ClientID     string
	ClientSecret string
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

	sender *idem.Sender
	// token is the session's. As a function, it shows no secret when a Client is printed.
	token   func(context.Context) (token, error)
	company string
}

// New returns a client. It makes no request: the first call logs in.
func New(cfg Config) (*Client, error) {
	for _, field := range [...]struct{ name, value string }{
		{"BaseURL", cfg.BaseURL}, {"ClientID", cfg.ClientID}, {"ClientSecret", cfg.ClientSecret}, {"Company", cfg.Company},
	} {
		if blank(field.value) {
			return nil, fmt.Errorf("maxpay: Config.%s is required", field.name)
		}
	}

	session := &session{clientID: cfg.ClientID, secret: cfg.ClientSecret}
	sender, err := idem.New(idem.Config{
		BaseURL: cfg.BaseURL, KeyHeader: "Idempotency-Key", Window: keyWindow,
		Auth: session, Judge: session.judge,
		Journal: cfg.Journal, Company: cfg.Company, Credential: cfg.ClientID + "\n" + cfg.ClientSecret,
		HTTPClient: cfg.HTTPClient, Logger: cfg.Logger, OnAttempt: cfg.OnAttempt, Now: cfg.Now,
		AttemptTimeout: cfg.AttemptTimeout, MaxAttempts: cfg.MaxAttempts,
		MinBackoff: cfg.MinBackoff, MaxBackoff: cfg.MaxBackoff, MaxRetryAfter: cfg.MaxRetryAfter,
	})
	if err != nil {
		return nil, fmt.Errorf("maxpay: %w", err)
	}
	if !strings.HasSuffix(strings.TrimRight(cfg.BaseURL, "/"), "/v1") {
		return nil, errors.New("maxpay: BaseURL must end in /v1")
	}
	session.sender = sender

	c := &Client{sender: sender, token: session.token, company: cfg.Company}
	c.Clients = &ClientService{collection[ClientRecord, *ClientRecord]{c: c, path: "/clients", upserts: true}}
	c.Associates = &AssociateService{collection[Associate, *Associate]{c: c, path: "/associates", upserts: true}}
	c.Accounts = &AccountService{collection[Account, *Account]{c: c, path: "/receivable-accounts"}}
	c.Receivables = newReceivableService(c)
	c.Transfers = newTransferService(c)
	c.Contacts = &ContactService{collection[Contact, *Contact]{c: c, path: "/contacts"}}
	c.CurrentAccounts = &CurrentAccountService{collection[CurrentAccount, *CurrentAccount]{c: c, path: "/current-accounts"}}
	c.Settlements = &SettlementService{collection[Settlement, *Settlement]{c: c, path: "/settlements"}}
	c.RouteSettlements = &RouteSettlementService{collection[RouteSettlement, *RouteSettlement]{c: c, path: "/route-settlements"}}
	c.Reports = &ReportService{c}
	c.Webhooks = &WebhookService{collection[Webhook, *Webhook]{c: c, path: "/webhooks"}}
	return c, nil
}
