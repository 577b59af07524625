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
type sharedCall struct {
	running chan struct{} // held by the caller that leads a run
	changed chan struct{} // tells that caller to count the others again

	mu       sync.Mutex
	expected int
	next     *run
}

type run struct {
	callers int
	done    chan struct{}
	err     error
	// finished is false if the leader's context ended, which says nothing to the others.
	finished bool
}

func newSharedCall() sharedCall {
	return sharedCall{running: make(chan struct{}, 1), changed: make(chan struct{}, 1)}
}

func (s *sharedCall) expect() (done func()) {
	s.addExpected(1)
	return func() { s.addExpected(-1) }
}

func (s *sharedCall) addExpected(n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.expected += n
	s.notify()
}

func (s *sharedCall) notify() {
	select {
	case s.changed <- struct{}{}:
	default:
	}
}

func (s *sharedCall) do(ctx context.Context, work func(context.Context) error) error {
	for {
		r, isLeader := s.join()
		if isLeader {
			return s.lead(ctx, r, work)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-r.done:
		}
		if r.finished {
			return r.err
		}
	}
}

func (s *sharedCall) join() (r *run, isLeader bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.next == nil {
		s.next = &run{done: make(chan struct{})}
		isLeader = true
	}
	s.next.callers++
	s.notify()
	return s.next, isLeader
}

func (s *sharedCall) lead(ctx context.Context, r *run, work func(context.Context) error) error {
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
		return err
	}

	r.err = work(ctx)
	r.finished = !errors.Is(r.err, context.Canceled) && !errors.Is(r.err, context.DeadlineExceeded)
	return r.err
}

// gather waits until half of the expected callers have joined.
func (s *sharedCall) gather(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, longestGathering)
	defer cancel()
	for ctx.Err() == nil && !s.isHalfFull() {
		select {
		case <-s.changed:
		case <-ctx.Done():
		}
	}
}

func (s *sharedCall) isHalfFull() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return 2*s.next.callers >= s.expected
}
