// Package webhook receives Max Pay's events: it checks their signatures, decodes
// them and, with a journal, handles each one once however often it is delivered.
//
// Most programs need only [NewHandler]. [Parse] and [Verify] are for those that
// read the request themselves, and [Sign] is for tests.
package webhook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
)

const (
	defaultTolerance    = 5 * time.Minute
	defaultMaxBodyBytes = 1 << 20
	defaultTimeout      = 5 * time.Minute
)

// Config says which deliveries to accept and how to handle them. Only
// Secrets, or SecretsFunc in its place, is required.
type Config struct {
	// Secrets are the endpoint's signing secrets, as the server gave them. A
	// delivery signed with any of them passes: list two during a rotation.
	Secrets []string
	// Tolerance is how far a signature's time may be from the clock, in either
	// direction. The default is 5 minutes.
	Tolerance time.Duration
	// MaxBodyBytes is the size of the largest body. The default is 1 MiB.
	MaxBodyBytes int64
	// Now is the clock for signatures and leases. The default is [time.Now].
	Now func() time.Time

	// The rest is used by [NewHandler] alone.

	// SecretsFunc gives the secrets, so that a rotation needs no new handler. It is
	// called when the last result is 5 minutes old or does not match a signature,
	// but never within 10 seconds of the last call, whoever sends deliveries. If it
	// fails, the delivery gets 503 and Max Pay sends it again.
	//
	// Its context ends after 5 seconds. It has none of the request's values, since
	// the result serves every request: give each tenant a handler of its own.
	SecretsFunc func(context.Context) ([]string, error)
	// Journal remembers which events are finished, by id. It gets no event body.
	Journal maxpay.Journal
	// Name is required with a Journal. Replicas of one handler share a name, and
	// handlers that each need every event have one each. Never change it.
	Name string
	// Timeout ends the context of the handler's function. The default is 5 minutes.
	Timeout time.Duration
	// Logger gets refused deliveries at Warn and failures at Error. The default
	// is [slog.Default], since the reply tells nobody what went wrong.
	Logger *slog.Logger
}

// String leaves the secrets out, so that a Config is safe to print.
func (c Config) String() string {
	return fmt.Sprintf("webhook.Config{Name: %q, Secrets: %d hidden}", c.Name, len(c.Secrets))
}

// GoString is [Config.String], for the %#v verb.
func (c Config) GoString() string { return c.String() }

// LogValue is [Config.String], for log/slog.
func (c Config) LogValue() slog.Value { return slog.StringValue(c.String()) }

// prepare checks the limits and fills in the defaults.
func (c *Config) prepare() error {
	if c.Tolerance < 0 || c.MaxBodyBytes < 0 || c.Timeout < 0 {
		return errors.New("webhook: Config.Tolerance, MaxBodyBytes and Timeout cannot be negative: use 0 for the default")
	}
	c.Tolerance = cmp.Or(c.Tolerance, defaultTolerance)
	c.MaxBodyBytes = cmp.Or(c.MaxBodyBytes, defaultMaxBodyBytes)
	c.Timeout = cmp.Or(c.Timeout, defaultTimeout)
	if c.Now == nil {
		c.Now = time.Now
	}
	return nil
}

// checkSecrets refuses a list that cannot be right. Its error calls the list by the given name.
func checkSecrets(name string, secrets []string) error {
	if len(secrets) == 0 {
		return fmt.Errorf("%s is empty: give the secret that came with the endpoint", name)
	}
	for i, secret := range secrets {
		trimmed := strings.TrimSpace(secret)
		if trimmed == "" {
			return fmt.Errorf("%s[%d] is empty, so anyone could sign with it: set it or leave it out", name, i)
		}
		if trimmed != secret {
			return fmt.Errorf("%s[%d] starts or ends with a space or a line break: trim it", name, i)
		}
	}
	return nil
}

// checkFixedSecrets is for a Config whose secrets do not come from a function.
func (c *Config) checkFixedSecrets() error {
	if c.SecretsFunc != nil {
		return errors.New("webhook: Config.SecretsFunc is only for NewHandler, and in place of Config.Secrets")
	}
	return checkSecrets("webhook: Config.Secrets", c.Secrets)
}
