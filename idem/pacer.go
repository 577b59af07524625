package idem

import (
	"context"
	"errors"
	"math"
	"sync"
	"time"

	"github.com/maxpaygo/maxpay-go/internal/wait"
)

// pacer spaces out all of a sender's attempts after a 429.
//
// A rate limiter is empty whenever it refuses, so what it accepted between two
// refusals, over the time between them, is its rate. The pacer resumes at that
// rate and speeds up: slowly at first, which uses what the pause saved up and
// wastes few requests, then ever faster, in case the limit has lifted. After a
// first refusal there is only a guess, so it doubles every second.
type pacer struct {
	turn chan struct{} // held by the next attempt to go, so that they go in order

	mu       sync.Mutex
	pacing   bool
	rate     float64 // attempts a second on resuming
	measured bool    // rate is more than a guess
	// A measured rate doubles after doubling, and is 16 times itself after twice that.
	doubling time.Duration
	resume   time.Time // the end of the pause
	next     time.Time // the next free slot
	since    time.Time // the latest refusal or, when not pacing, the start of this second
	count    int       // attempts accepted since then
	previous int       // when not pacing, those of the second before

	refusingSince time.Time // the first 429 since any other reply
}

const (
	firstGuess = 10.0 // the lowest rate guessed
	lowestRate = 1.0 / 30
	// steepestDrop keeps one stray 429 from undoing a good measure.
	steepestDrop     = 0.7
	shortestDoubling = 15 * time.Second
	// liftedAfter is how many times the doubling time without a refusal ends the pacing.
	liftedAfter = 4
	// catchUp lets attempts make up for timers that fire late.
	catchUp    = 5 * time.Millisecond
	stallLimit = 10 * time.Minute
)

var errStalled = &failure{operation: "waiting for the rate limit", err: errors.New("it let no request through for 10 minutes"), transient: true}

func (p *pacer) isPacing() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.pacing
}

// wait returns when an attempt may start, for a call that began at the given time.
func (p *pacer) wait(ctx context.Context, began time.Time) error {
	select {
	case p.turn <- struct{}{}:
		defer func() { <-p.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	for {
		delay := p.takeSlot(time.Now())
		if delay <= 0 {
			return ctx.Err()
		}
		if p.stalled(began) {
			return errStalled
		}
		if err := checkDeadline(ctx, delay); err != nil {
			return err
		}
		if err := wait.For(ctx, delay); err != nil {
			return err
		}
	}
}

// takeSlot uses the next slot, or returns the time until it.
func (p *pacer) takeSlot(now time.Time) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stopIfLifted(now)
	if !p.pacing {
		return 0
	}
	if now.Before(p.next) {
		return p.next.Sub(now)
	}
	interval := time.Duration(float64(time.Second) / p.rateAt(now))
	p.next = latest(p.next, now.Add(-catchUp)).Add(interval)
	return 0
}

// rateAt is the rate after speeding up since the pause.
func (p *pacer) rateAt(now time.Time) float64 {
	running := max(now.Sub(p.resume), 0).Seconds()
	if !p.measured {
		return p.rate * math.Exp2(running)
	}
	return p.rate * math.Exp2(math.Pow(running/p.doubling.Seconds(), 2))
}

// stopIfLifted ends the pacing once the limit seems to have lifted.
func (p *pacer) stopIfLifted(now time.Time) {
	if p.pacing && now.Sub(p.resume) > liftedAfter*p.doubling {
		p.pacing, p.since, p.count, p.previous = false, now, 0, 0
	}
}

// accepted counts an attempt that was sent at the given time and not limited.
func (p *pacer) accepted(sent time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.refusingSince = time.Time{}
	if !p.pacing && sent.Sub(p.since) >= time.Second {
		p.since, p.count, p.previous = sent, 0, p.count
	}
	if !p.pacing || sent.After(p.since) {
		p.count++
	}
}

// limited pauses everything after a 429 to an attempt sent at the given time.
func (p *pacer) limited(sent time.Time, pause time.Duration) {
	now := time.Now()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stopIfLifted(now)
	if p.refusingSince.IsZero() {
		p.refusingSince = now
	}
	switch {
	case !p.pacing:
		p.pacing, p.measured = true, false
		p.rate = max(float64(p.count), float64(p.previous), firstGuess)
		p.since, p.count = now, 0
	case sent.After(p.since): // else it was in flight at the last refusal, and tells nothing new
		acceptedRate := float64(p.count) / now.Sub(p.since).Seconds()
		// A rate that was refused only well after speeding up was not itself too high.
		floor := min(p.rate, p.rateAt(now)*steepestDrop)
		if !p.measured {
			floor = p.rate * steepestDrop
		}
		p.rate, p.measured = max(acceptedRate, floor, lowestRate), true
		p.since, p.count = now, 0
	}
	p.doubling = max(shortestDoubling, pause) // a refusal that costs more is risked less often
	p.resume = latest(p.resume, now.Add(pause))
	p.next = latest(p.next, p.resume)
}

// stalled reports whether the server has answered nothing but 429 for
// stallLimit, all of it since a call began at the given time.
func (p *pacer) stalled(began time.Time) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return !p.refusingSince.IsZero() && time.Since(latest(p.refusingSince, began)) >= stallLimit
}
