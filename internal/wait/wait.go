// Package wait sleeps under a context.
package wait

import (
	"context"
	"time"
)

// For waits for d, or until ctx ends, whose error it then returns.
func For(ctx context.Context, d time.Duration) error {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-ctx.Done():
	}
	return ctx.Err()
}

// Backoff is the pauses between polls. Each is twice the one before, up to a longest.
type Backoff struct{ next, longest time.Duration }

// NewBackoff returns pauses that start at first.
func NewBackoff(first, longest time.Duration) *Backoff { return &Backoff{first, longest} }

// Next returns the next pause.
func (b *Backoff) Next() time.Duration {
	pause := b.next
	b.next = min(2*pause, b.longest)
	return pause
}

// Wait is [For] the next pause.
func (b *Backoff) Wait(ctx context.Context) error { return For(ctx, b.Next()) }
