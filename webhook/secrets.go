package webhook

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

const (
	// secretsMaxAge is how long a secret that was withdrawn can still pass.
	secretsMaxAge = 5 * time.Minute
	// secretsInterval is the least time between two calls of Config.SecretsFunc.
	// Anyone can send a wrong signature, and each call may cost money.
	secretsInterval = 10 * time.Second
	// secretsTimeout leaves half of the sender's 10 seconds for the event.
	secretsTimeout = 5 * time.Second
)

var (
	errNoSecrets = errors.New("webhook: Config.SecretsFunc failed, so the event is left for a redelivery")

	// secretShape is that of the secrets in Max Pay's documentation.
	secretShape = regexp.MustCompile(`whsec_\S+`)
)

// secretCache verifies deliveries with the result of Config.SecretsFunc.
type secretCache struct {
	cfg Config
	// loaded outlasts a failed call, so that a forged delivery cannot get true ones refused.
	loaded atomic.Pointer[loadedSecrets]

	// turn guards the fields below. It is a channel so that a wait for it can time out.
	turn     chan struct{}
	lastCall time.Time
	lastErr  error
}

type loadedSecrets struct {
	secrets []string
	at      time.Time
}

func newSecretCache(cfg Config) *secretCache {
	c := &secretCache{cfg: cfg, turn: make(chan struct{}, 1)}
	c.loaded.Store(&loadedSecrets{})
	return c
}

// parse is [Parse]. It loads the secrets again if they are old or do not match.
func (c *secretCache) parse(body []byte, signature string) (*Event, error) {
	if _, ok := parseSignature(signature); !ok {
		return nil, ErrMalformedSignature
	}
	if loaded := c.loaded.Load(); c.isWithin(secretsMaxAge, loaded.at) {
		e, err := Parse(body, signature, c.configWith(loaded.secrets))
		if !errors.Is(err, ErrWrongSignature) {
			return e, err
		}
	}
	if err := c.reload(); err != nil {
		return nil, fmt.Errorf("%w: %w", errNoSecrets, err)
	}
	return Parse(body, signature, c.configWith(c.loaded.Load().secrets))
}

func (c *secretCache) configWith(secrets []string) Config {
	cfg := c.cfg
	cfg.Secrets, cfg.SecretsFunc = secrets, nil
	return cfg
}

// isWithin looks both ways, so that a clock that was set back does not keep old secrets.
func (c *secretCache) isWithin(span time.Duration, t time.Time) bool {
	return c.cfg.Now().Sub(t).Abs() < span
}

// reload calls the function or, if the last call was too recent, repeats its outcome.
func (c *secretCache) reload() error {
	ctx, cancel := context.WithTimeout(context.Background(), secretsTimeout)
	defer cancel()
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return errors.New("an earlier call has not returned")
	}
	if c.isWithin(secretsInterval, c.lastCall) {
		return c.lastErr
	}

	secrets, err := c.call(ctx)
	c.lastCall = c.cfg.Now()
	if err != nil {
		c.lastErr = redact(err, slices.Concat(secrets, c.loaded.Load().secrets))
		return c.lastErr
	}
	c.lastErr = nil
	c.loaded.Store(&loadedSecrets{slices.Clone(secrets), c.lastCall})
	return nil
}

func (c *secretCache) call(ctx context.Context) (secrets []string, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v", p)
		}
	}()
	secrets, err = c.cfg.SecretsFunc(ctx)
	if err != nil {
		return secrets, err
	}
	return secrets, checkSecrets("its result", secrets)
}

// redact makes the function's error fit for the log, since it may quote what the function read.
func redact(err error, secrets []string) error {
	text := secretShape.ReplaceAllString(err.Error(), "[redacted]")
	for _, secret := range secrets {
		if trimmed := strings.TrimSpace(secret); trimmed != "" {
			text = strings.ReplaceAll(text, trimmed, "[redacted]")
		}
	}
	return errors.New(text)
}
