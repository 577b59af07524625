package idem

import (
	"context"
	"errors"
	"fmt"
	"time"
)

var (
	// ErrOutcomeUnknown is matched by every error of a write that may have been applied.
	ErrOutcomeUnknown = errors.New("outcome unknown")
	// ErrUnsettled comes with ErrOutcomeUnknown when no resend is safe any more:
	// only a look-up or a person can say what happened.
	ErrUnsettled = errors.New("look the operation up on the server, then settle it")
	// ErrBodyChanged says that the journal holds the key with another body. Nothing was sent.
	ErrBodyChanged = errors.New("the journal holds this key with another body; if the change is deliberate, make it a new revision")
	// ErrSuperseded says that the journal holds a later revision of the operation. Nothing was sent.
	ErrSuperseded = errors.New("a later revision has taken this one's place")
)

// OutcomeUnknownError is a write that may have been applied. It matches [ErrOutcomeUnknown].
type OutcomeUnknownError struct {
	Key string
	// SafeUntil is how long the same request, with the same credentials, can be
	// sent again without being applied twice. It is zero if no resend is known to be safe.
	// With no journal it counts from this call, and knows nothing of earlier runs.
	SafeUntil time.Time
	// Err is the last failure.
	Err error
}

func (e *OutcomeUnknownError) Error() string {
	advice := ""
	if !e.SafeUntil.IsZero() {
		advice = " (resending it unchanged is safe until " + e.SafeUntil.Format(time.RFC3339) + ")"
	}
	return fmt.Sprintf("outcome unknown: the operation with key %q may have been applied%s: %v", e.Key, advice, e.Err)
}

// Is matches [ErrOutcomeUnknown].
func (e *OutcomeUnknownError) Is(target error) bool { return target == ErrOutcomeUnknown }

func (e *OutcomeUnknownError) Unwrap() error { return e.Err }

// failure names the operation, and remembers whether its cause may pass.
type failure struct {
	operation string
	err       error
	transient bool
}

func (f *failure) Error() string { return f.operation + ": " + f.err.Error() }
func (f *failure) Unwrap() error { return f.err }

// TryLater reports whether the same call, made later and unchanged, can end better than err.
func TryLater(err error) bool {
	if errors.Is(err, ErrOutcomeUnknown) {
		return !errors.Is(err, ErrUnsettled) && !errors.Is(err, ErrBodyChanged)
	}
	if f, ok := errors.AsType[*failure](err); ok {
		return f.transient
	}
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return true
	}
	t, ok := errors.AsType[temporary](err)
	return ok && t.Temporary()
}

// temporary is an error that no call has judged, such as an API error that a test made.
type temporary interface {
	error
	Temporary() bool
}

// Temporary returns an error of the named operation for which [TryLater] is true.
func Temporary(operation string, err error) error {
	return &failure{operation: operation, err: err, transient: true}
}

// delayed is an error that the same call will get again for a while.
type delayed struct {
	error
	delay time.Duration
}

func (d *delayed) Unwrap() error { return d.error }

// After gives err a delay for [RetryAfter].
func After(delay time.Duration, err error) error {
	if delay <= 0 || err == nil {
		return err
	}
	return &delayed{err, delay}
}

// RetryAfter returns how long to wait, at least, before making the call that gave err again.
func RetryAfter(err error) time.Duration {
	if d, ok := errors.AsType[*delayed](err); ok {
		return d.delay
	}
	return 0
}
