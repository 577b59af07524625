package paging

import (
	"context"
	"errors"
	"sync"
	"time"
)

// longestGathering is how long a run waits for more of the expected callers.
const longestGathering = 250 * time.Millisecond

// sharedCall lets one run of a function serve many callers. Unlike with
// singleflight, a caller never joins a run that has begun, whose result could
// be older than its call. Runs do not overlap.
type sharedCall[R any] struct {
	running chan struct{} // held by the caller that leads a run
	changed chan struct{} // tells that caller to count the others again

	mu       sync.Mutex
	expected int
	next     *run[R]
}

type run[R any] struct {
	callers int
	done    chan struct{}
	result  R
	err     error
	// finished is false if the leader's context ended, which says nothing to the others.
	finished bool
}

func newSharedCall[R any]() sharedCall[R] {
	return sharedCall[R]{running: make(chan struct{}, 1), changed: make(chan struct{}, 1)}
}

func (s *sharedCall[R]) expect() (done func()) {
	s.addExpected(1)
	return func() { s.addExpected(-1) }
}

func (s *sharedCall[R]) addExpected(n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.expected += n
	s.notify()
}

func (s *sharedCall[R]) notify() {
	select {
	case s.changed <- struct{}{}:
	default:
	}
}

func (s *sharedCall[R]) do(ctx context.Context, work func(context.Context) (R, error)) (result R, err error) {
	for {
		r, isLeader := s.join()
		if isLeader {
			return s.lead(ctx, r, work)
		}
		select {
		case <-ctx.Done():
			return result, ctx.Err()
		case <-r.done:
		}
		if r.finished {
			return r.result, r.err
		}
	}
}

func (s *sharedCall[R]) join() (r *run[R], isLeader bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.next == nil {
		s.next = &run[R]{done: make(chan struct{})}
		isLeader = true
	}
	s.next.callers++
	s.notify()
	return s.next, isLeader
}

func (s *sharedCall[R]) lead(ctx context.Context, r *run[R], work func(context.Context) (R, error)) (result R, err error) {
	defer close(r.done)
	select {
	case s.running <- struct{}{}:
		defer func() { <-s.running }()
		s.gather(ctx)
	case <-ctx.Done():
	}
	s.mu.Lock()
	s.next = nil
	s.mu.Unlock()
	if err := ctx.Err(); err != nil {
		return result, err
	}

	r.result, r.err = work(ctx)
	r.finished = !errors.Is(r.err, context.Canceled) && !errors.Is(r.err, context.DeadlineExceeded)
	return r.result, r.err
}

// gather waits until two thirds of the expected callers have joined.
func (s *sharedCall[R]) gather(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, longestGathering)
	defer cancel()
	for ctx.Err() == nil && !s.isNearlyFull() {
		select {
		case <-s.changed:
		case <-ctx.Done():
		}
	}
}

func (s *sharedCall[R]) isNearlyFull() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return 3*s.next.callers >= 2*s.expected
}
