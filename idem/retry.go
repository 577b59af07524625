package idem

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// checkRetry is the [retryablehttp.CheckRetry]. It judges the attempt, decides
// whether another follows, and tells the journal.
func (c *call) checkRetry(ctx context.Context, resp *http.Response, err error) (bool, error) {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err // http.Client quotes the URL, whose query may hold a tax id
	}
	wasSent := c.attempt.request != nil
	switch {
	case wasSent:
		c.attempts++
		c.outcome = c.judge(ctx, resp, err)
	case errors.Is(err, errNoServerTime):
		c.attempts++
		c.outcome = c.judgeError(ctx, err)
	case errors.Is(err, errAlreadyDone):
		c.outcome = outcome{}
	default:
		c.stop(err)
	}
	result := c.outcome
	if result.retry {
		c.checkLimits(ctx)
	}
	if wasSent {
		c.observe(ctx, result)
	}
	c.reportToJournal(ctx)
	return c.outcome.retry, c.outcome.err
}

// checkLimits gives up on the next attempt if the count, the deadline or a rate limit rules it out.
func (c *call) checkLimits(ctx context.Context) {
	if c.failures >= c.attemptLimit() {
		c.outcome.retry = false
		c.outcome.err = fmt.Errorf("gave up after %d attempts: %w", c.attempts, c.outcome.err)
	} else if c.reply.Status == http.StatusTooManyRequests && c.sender.pacer.stalled(c.queued) {
		c.stop(errStalled)
	} else if err := checkDeadline(ctx, c.outcome.wait); err != nil {
		c.stop(err)
	}
}

// checkDeadline refuses a wait that the context would not outlive.
func checkDeadline(ctx context.Context, wait time.Duration) error {
	if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) <= wait {
		return After(wait, fmt.Errorf("no time for a wait of %s: %w", wait.Round(time.Millisecond), context.DeadlineExceeded))
	}
	return ctx.Err()
}

// backoff is the [retryablehttp.Backoff]. checkRetry has chosen the wait, since
// one that the deadline cannot cover means no retry.
func (c *call) backoff(_, _ time.Duration, _ int, _ *http.Response) time.Duration {
	return c.outcome.wait
}

// usualWait is between half and all of a span that doubles with each attempt,
// or the reply's Retry-After if that is longer.
func (c *call) usualWait() time.Duration {
	span := doubled(c.sender.cfg.MinBackoff, c.attempts-1, c.sender.cfg.MaxBackoff)
	return max(span/2+rand.N(span/2+1), c.retryAfter())
}

func doubled(d time.Duration, times int, limit time.Duration) time.Duration {
	return time.Duration(min(math.Ldexp(float64(d), times), float64(limit)))
}

// retryAfter is the wait that the latest reply asks for, within MaxRetryAfter.
func (c *call) retryAfter() time.Duration { return min(c.reply.RetryAfter, c.sender.cfg.MaxRetryAfter) }

// parseRetryAfter reads that header, as seconds or as a date. now serves a reply with no Date.
func parseRetryAfter(header http.Header, now time.Time) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(seconds) * time.Second
	}
	at, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	// The server's own clock is the one that its date refers to.
	if serverNow, err := http.ParseTime(header.Get("Date")); err == nil {
		now = serverNow
	}
	return max(at.Sub(now), 0)
}
