package bulk

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/wait"
)

const (
	// maxFailedWrites is how many rows or batches may fail in a row before the server is taken to be down.
	// It is below workers, so that one round of them settles it.
	maxFailedWrites = 48
	// writePatience is how long a write is retried while the server answers none. It covers
	// the client's longest wait for a Retry-After, by default, and the attempt that follows.
	writePatience = 65 * time.Second
	// failingPatience replaces it from a failed write until the next one that is answered.
	failingPatience = 10 * time.Second
)

// writeHealth is how a job's latest writes went. It is safe for concurrent use.
type writeHealth struct {
	mu sync.Mutex
	// failures counts the rows and batches that have failed in a row.
	failures   int
	lastAnswer time.Time
}

// isAnswer reports whether a write's result is the API's verdict on it.
func isAnswer(err error) bool {
	return err == nil || isRefusal(err) || hasStatus(err, http.StatusConflict)
}

// noteWrite takes the result of a row or a batch, and stops the job once the server seems to take none.
func (s *session) noteWrite(err error) {
	s.writes.mu.Lock()
	defer s.writes.mu.Unlock()
	if isAnswer(err) {
		s.writes.failures = 0
		return
	}
	s.writes.failures++
	if s.writes.failures >= maxFailedWrites {
		s.stop(fmt.Errorf("%d writes in a row failed: %w", s.writes.failures, err))
	}
}

// write makes a call that a business key guards, and cuts its retries short if the server answers no write at all.
func write[T any](ctx context.Context, s *session, call func(context.Context) (*T, error)) (*T, error) {
	limited, cancel := context.WithCancel(ctx)
	defer cancel()
	go s.writes.cancelInSilence(limited, cancel)

	result, err := call(limited)
	wasCut := errors.Is(err, context.Canceled) && ctx.Err() == nil
	// A 5xx or a lost reply leaves a write in doubt. One that is not was waiting for the rate limit, which is no outage.
	if wasCut && !errors.Is(err, maxpay.ErrOutcomeUnknown) {
		result, err = call(ctx)
	}
	if isAnswer(err) {
		s.writes.mu.Lock()
		defer s.writes.mu.Unlock()
		s.writes.lastAnswer = time.Now()
	}
	return result, err
}

// cancelInSilence cancels a write that has just begun, once it has waited too long with no write answered.
func (h *writeHealth) cancelInSilence(ctx context.Context, cancel context.CancelFunc) {
	began := time.Now()
	for !h.isOverdue(began) {
		err := wait.For(ctx, time.Second)
		if err != nil {
			return
		}
	}
	cancel()
}

func (h *writeHealth) isOverdue(began time.Time) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	silence := min(time.Since(began), time.Since(h.lastAnswer))
	if h.failures > 0 {
		return silence >= failingPatience
	}
	return silence >= writePatience
}
