package idem

import (
	"context"
	"net/http"
	"time"

	"github.com/maxpaygo/maxpay-go/internal/wait"
)

// Budget lets an operation that may be sent once more, under another key, stay
// within MaxAttempts. Give both requests the same one. The zero value is ready to use.
type Budget struct {
	// firstEnded says that the next request is the second.
	firstEnded bool
	used       int
	// wait is the backoff that the first request's last reply called for.
	wait time.Duration
}

// HasAttempts reports whether another request can be sent on b.
func (s *Sender) HasAttempts(b *Budget) bool { return b.used < s.cfg.MaxAttempts }

// resume takes up the count and the backoff where an earlier request left them.
func (c *call) resume(ctx context.Context, b *Budget) error {
	c.attempts, c.failures = b.used, b.used
	if b.wait == 0 {
		return nil
	}
	if err := checkDeadline(ctx, b.wait); err != nil {
		return err
	}
	return wait.For(ctx, b.wait)
}

// MayBeStored reports whether a reply is a failure that the server may keep giving for its key.
// A request that was turned away unread, or answered by a gateway with no code, left none.
func MayBeStored(status int, code string) bool {
	switch status {
	case http.StatusUnauthorized, http.StatusTooManyRequests, http.StatusServiceUnavailable:
		return false
	case http.StatusBadGateway, http.StatusGatewayTimeout:
		return code != ""
	}
	return status >= http.StatusBadRequest
}

// attemptLimit keeps one attempt back for the second request while the replies may be replays.
func (c *call) attemptLimit() int {
	limit := c.sender.cfg.MaxAttempts
	isFirst := c.req.Budget != nil && !c.req.Budget.firstEnded
	if isFirst && IsTemporary(c.reply.Status) && MayBeStored(c.reply.Status, c.reply.Code) {
		return limit - 1
	}
	return limit
}

// chargeBudget notes what the call has used.
func (c *call) chargeBudget(succeeded bool) {
	b := c.req.Budget
	if b == nil {
		return
	}
	b.firstEnded, b.used = true, c.failures
	if succeeded {
		b.used++
	}
	if c.outcome.transient {
		b.wait = c.outcome.wait
	}
}
