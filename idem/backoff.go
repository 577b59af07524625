package idem

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"
)

// backoff is the wait after the latest attempt: between half and all of a span
// that doubles each time, or the reply's Retry-After if that is longer.
func (c *call) backoff() time.Duration {
	cfg := &c.s.cfg
	span := doubled(cfg.MinBackoff, c.attempts-1, cfg.MaxBackoff)
	return max(span/2+rand.N(span/2+1), c.retryAfter())
}

func doubled(d time.Duration, times int, limit time.Duration) time.Duration {
	return time.Duration(min(math.Ldexp(float64(d), times), float64(limit)))
}

func (c *call) retryAfter() time.Duration {
	value, limit := c.reply.Header.Get("Retry-After"), c.s.cfg.MaxRetryAfter
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return min(time.Duration(seconds)*time.Second, limit)
	}
	at, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	// The server's own clock is the one that its date refers to.
	now, err := http.ParseTime(c.reply.Header.Get("Date"))
	if err != nil {
		now = c.s.cfg.Now()
	}
	return min(at.Sub(now), limit)
}

// affordable refuses a wait that the context would not outlive.
func affordable(ctx context.Context, wait time.Duration) error {
	if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) <= wait {
		return fmt.Errorf("no time for a wait of %s: %w", wait.Round(time.Millisecond), context.DeadlineExceeded)
	}
	return ctx.Err()
}
