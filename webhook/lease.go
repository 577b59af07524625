package webhook

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/maxpaygo/maxpay-go/idem"
)

// journalSpace stands where a write has its base URL. It is a stored format.
const journalSpace = "webhook"

// A run learns that it cannot renew within renewEvery+journalTimeout. The rest of
// the lease is for it to stop, and for clocks that differ. These are not settings,
// since replicas that disagreed on them would take each other's events.
const (
	leaseTime      = time.Minute
	renewEvery     = 10 * time.Second
	journalTimeout = 10 * time.Second
)

var errLeaseLost = errors.New("webhook: the event was taken over or settled elsewhere while it was being handled")

// lease is one run's hold on an event: an entry in doubt, updated less than leaseTime ago.
type lease struct {
	cfg *Config
	id  idem.EntryID
	// token is the entry's Result while this run holds it. The version could not
	// tell that, since a write that returned an error may have been stored.
	token []byte
	// first says that no run came before this one.
	first bool
}

// takeLease returns no lease and no error for an event that is finished.
func takeLease(ctx context.Context, cfg *Config, event *Event) (*lease, error) {
	l := &lease{
		cfg:   cfg,
		id:    idem.EntryID{BaseURL: journalSpace, Company: cfg.Name, Key: event.ID},
		token: []byte(`{"run":"` + rand.Text() + `"}`),
	}
	e, err := l.amend(ctx, func(e *idem.Entry, now time.Time) bool {
		if e.State == idem.Done || (e.State == idem.InDoubt && now.Sub(e.Updated) < leaseTime) {
			return false
		}
		l.first = !e.Exists()
		if l.first {
			e.FirstSent = now
		}
		e.State, e.Operation, e.Result = idem.InDoubt, "event "+event.Type, l.token
		return true
	})
	switch {
	case err != nil || e.State == idem.Done:
		return nil, err
	case !l.holds(&e):
		return nil, errBusy
	}
	return l, nil
}

func (l *lease) holds(e *idem.Entry) bool {
	return e.State == idem.InDoubt && bytes.Equal(e.Result, l.token)
}

// keep renews the lease until stop is called, and ends the context it returns if a
// renewal fails. It goes on renewing after that, for a function that is slow to stop.
func (l *lease) keep(ctx context.Context) (leased context.Context, stop func()) {
	leased, lose := context.WithCancelCause(ctx)
	renewing, cancel := context.WithCancel(ctx)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		ticker := time.NewTicker(renewEvery)
		defer ticker.Stop()
		for {
			select {
			case <-renewing.Done():
				return
			case <-ticker.C:
			}
			e, err := l.amend(renewing, func(e *idem.Entry, _ time.Time) bool { return l.holds(e) })
			if err != nil {
				lose(err)
			} else if !l.holds(&e) {
				lose(errLeaseLost)
			}
		}
	}()
	return leased, func() {
		cancel()
		<-stopped
		lose(nil)
	}
}

// release records how the run ended. A success counts whoever holds the event now,
// and a failure frees it only if this run still does.
func (l *lease) release(ctx context.Context, succeeded bool) error {
	_, err := l.amend(ctx, func(e *idem.Entry, _ time.Time) bool {
		switch {
		case succeeded && e.State != idem.Done:
			e.State = idem.Done
		case !succeeded && l.holds(e):
			e.State = idem.Refused
		default:
			return false
		}
		e.Result = nil
		return true
	})
	return err
}

// amend is [idem.Amend] with a time limit, and dates the change.
func (l *lease) amend(ctx context.Context, change func(e *idem.Entry, now time.Time) bool) (idem.Entry, error) {
	ctx, cancel := context.WithTimeout(ctx, journalTimeout)
	defer cancel()
	e, err := idem.Amend(ctx, l.cfg.Journal, l.id, func(e *idem.Entry) bool {
		now := l.cfg.Now()
		write := change(e, now)
		e.Updated = now
		return write
	})
	if err != nil {
		return e, fmt.Errorf("%w: %w", errJournal, err)
	}
	return e, nil
}
