// Package pix sends transactions, deposits and withdrawals to a PIX platform
// whose idempotency key rides in the body and lasts one hour.
//
// Only the platform's idempotency rules are known. Its base URL, paths,
// authentication, replies and the unit of its amounts are not, so the caller
// supplies them. After the hour nothing but a journal can stop a repeat, so one
// is required. Package pixtest is a fake with the same rules.
package pix

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/maxpaygo/maxpay-go/idem"
)

const keyWindow = time.Hour

// Config configures a [Client]. The first five fields are required.
type Config struct {
	// BaseURL must be HTTPS, unless its host is loopback.
	BaseURL string
	Paths   Paths
	// Integration is your own name for the integration. It is part of every key, so never change it.
	Integration string
	// Authorize adds credentials to each attempt. After a 401 it is called once more.
	Authorize func(*http.Request) error
	Journal   idem.Journal

	// Credential names the credentials in use, if the platform may keep their
	// keys apart. What is in doubt under one is then never resent under another.
	Credential string
	// CheckReply says whether a 2xx body shows a created operation. If it gives
	// an error the outcome is unknown. By default any JSON does, or no body.
	CheckReply func(body []byte) error

	// AttemptTimeout is 2 minutes by default, since the platform may hold a
	// repeat until the first attempt ends. The rest are as on maxpay.Config.
	AttemptTimeout         time.Duration
	HTTPClient             *http.Client
	Logger                 *slog.Logger
	OnAttempt              func(idem.Attempt)
	OnCall                 idem.CallHook
	MaxAttempts            int
	MinBackoff, MaxBackoff time.Duration
	MaxRetryAfter          time.Duration
	Now                    func() time.Time
}

// Paths follow the base URL, as in "/withdrawals". Give those that you use.
type Paths struct {
	Transactions, Deposits, Withdrawals string
}

// Client is safe for concurrent use.
type Client struct {
	sender      *idem.Sender
	paths       Paths
	integration string
	checkReply  func([]byte) error
}

// New returns a client. It makes no request.
func New(cfg Config) (*Client, error) {
	switch {
	case cfg.Paths == Paths{}:
		return nil, errors.New("pix: Config.Paths is required")
	case cfg.Integration == "":
		return nil, errors.New("pix: Config.Integration is required")
	case cfg.Authorize == nil:
		return nil, errors.New("pix: Config.Authorize is required")
	case cfg.Journal == nil:
		return nil, errors.New("pix: Config.Journal is required: after an hour, nothing else stops a repeat")
	}
	for _, path := range []string{cfg.Paths.Transactions, cfg.Paths.Deposits, cfg.Paths.Withdrawals} {
		if path != "" && !idem.CleanPath(path) {
			return nil, fmt.Errorf("pix: path %q must start with a slash, and have no query or dot segment", path)
		}
	}
	sender, err := idem.New(idem.Config{
		BaseURL: cfg.BaseURL, Window: keyWindow, Auth: authorizer(cfg.Authorize), Judge: judge, ProbeClock: true,
		Journal: cfg.Journal, Company: cfg.Integration, Credential: cfg.Credential,
		AttemptTimeout: cmp.Or(cfg.AttemptTimeout, 2*time.Minute),
		HTTPClient:     cfg.HTTPClient, Logger: cfg.Logger, OnAttempt: cfg.OnAttempt, OnCall: cfg.OnCall, Now: cfg.Now,
		MaxAttempts: cfg.MaxAttempts, MinBackoff: cfg.MinBackoff, MaxBackoff: cfg.MaxBackoff, MaxRetryAfter: cfg.MaxRetryAfter,
	})
	if err != nil {
		return nil, fmt.Errorf("pix: %w", err)
	}
	c := &Client{sender: sender, paths: cfg.Paths, integration: cfg.Integration, checkReply: cfg.CheckReply}
	if c.checkReply == nil {
		c.checkReply = anyJSON
	}
	return c, nil
}

type authorizer func(*http.Request) error

func (a authorizer) Authorize(req *http.Request) error { return a(req) }
func (a authorizer) Rejected(*http.Request) bool       { return true }

// Result is the platform's answer to an operation.
type Result struct {
	// Key is the idempotencyKey that was sent.
	Key string
	// StatusCode is 0 if a person settled the operation; Body is then what they gave.
	StatusCode int
	Body       json.RawMessage `json:",omitzero"`
	// Earlier says that the journal had the operation as done, and nothing was sent now.
	Earlier bool
}

// CreateTransaction posts op to [Paths.Transactions], once.
func (c *Client) CreateTransaction(ctx context.Context, op Operation) (*Result, error) {
	return c.create(ctx, "transaction", c.paths.Transactions, &op)
}

// CreateDeposit posts op to [Paths.Deposits], once.
func (c *Client) CreateDeposit(ctx context.Context, op Operation) (*Result, error) {
	return c.create(ctx, "deposit", c.paths.Deposits, &op)
}

// CreateWithdrawal posts op to [Paths.Withdrawals], once.
func (c *Client) CreateWithdrawal(ctx context.Context, op Operation) (*Result, error) {
	return c.create(ctx, "withdrawal", c.paths.Withdrawals, &op)
}

func (c *Client) create(ctx context.Context, kind, path string, op *Operation) (*Result, error) {
	if path == "" {
		return nil, fmt.Errorf("pix: Config.Paths has no path for a %s", kind)
	}
	if err := op.check(); err != nil {
		return nil, err
	}
	req := idem.Request{
		Method: http.MethodPost, Path: path, Journaled: true,
		Key: key(c.integration, kind, op.Intent, op.Revision), Label: fmt.Sprintf("%s %.200q", kind, op.Intent),
		Decode: func(resp *idem.Response) error {
			if resp.Journaled {
				return nil
			}
			return c.checkReply(resp.Body)
		},
	}
	for earlier := range op.Revision {
		req.Supersedes = append(req.Supersedes, key(c.integration, kind, op.Intent, earlier))
	}
	body, err := op.encode(req.Key)
	if err != nil {
		return nil, err
	}
	req.Body = body
	resp, err := c.sender.Send(ctx, req)
	if err != nil {
		return nil, err
	}
	return &Result{Key: req.Key, StatusCode: resp.Status, Body: resp.Body, Earlier: resp.Journaled}, nil
}
