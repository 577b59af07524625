package payout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
	"github.com/maxpaygo/maxpay-go/internal/parallel"
)

const (
	// workers share each look-up, so more of them take fewer requests. The client slows them to the server's rate.
	workers = 128
	// maxFailures is how many rows may fail in a row, each after all its retries, before the server is taken to be down.
	maxFailures = 16
)

// sender carries a plan out. It is safe for concurrent use.
type sender struct {
	*plan
	transfers *maxpay.TransferService
	opts      Options
	total     int

	mu       sync.Mutex
	done     int
	failures int
	// stop is why no more rows are begun. Those under way go on, since cutting them off would leave them in doubt.
	stop error
}

// apply sends the plan's rows, and returns why it stopped early, if it did.
func (p *plan) apply(ctx context.Context, c *maxpay.Client, opts Options) error {
	s := &sender{plan: p, transfers: c.Transfers, opts: opts}
	for _, queue := range p.queues {
		s.total += len(queue)
	}
	parallel.Each(p.queues, workers, func(queue []*Row) { s.sendQueue(ctx, queue) })
	return s.stopped(ctx)
}

// sendQueue goes no further than a row that has not taken its place. See [plan.queueAtFreePlaces].
func (s *sender) sendQueue(ctx context.Context, queue []*Row) {
	var obstacle *Row
	for _, row := range queue {
		switch {
		case s.stopped(ctx) != nil:
			row.finish(NotAttempted, nil)
		case obstacle == nil:
			s.send(ctx, row)
			if row.Transfer == nil || len(s.differences(row, row.Transfer)) > 0 {
				obstacle = row
			}
		case obstacle.Outcome == Rejected:
			row.finish(Held, outcome.Fill(behindAnother, obstacle.Payment.Line))
		default:
			row.finish(NotAttempted, outcome.Fill(behindAnother, obstacle.Payment.Line))
		}
	}
}

func (s *sender) send(ctx context.Context, row *Row) {
	row.Transfer = nil
	transfer, created, err := s.transfers.Ensure(ctx, s.paramsToSend(row), maxpay.WithRevision(s.revision(row)))

	mismatch, isMismatch := errors.AsType[*maxpay.MismatchError](err)
	duplicate, isDuplicate := errors.AsType[*maxpay.DuplicateError](err)
	var failure error
	switch {
	case err == nil && created:
		row.Sent = true
		row.follow(transfer)
	case err == nil:
		s.judge(row, transfer)
	case isDuplicate:
		row.finish(Conflict, outcome.Fill(paidTwice, duplicate.IDs))
	case errors.Is(err, maxpay.ErrOutcomeUnknown):
		row.finish(Unknown, outcome.Fill(noAnswer, err))
		if !s.resent[row] { // an older doubt can keep a row back while the server is well
			failure = err
		}
	case isMismatch:
		s.judge(row, mismatch.Stored.(*maxpay.Transfer))
	case errors.Is(err, maxpay.ErrBodyChanged), errors.Is(err, maxpay.ErrSuperseded):
		row.finish(Conflict, sentDifferently)
	case isRefusal(err):
		row.finish(Rejected, outcome.Fill(refused, err))
	default:
		row.finish(NotAttempted, outcome.Fill(stoppedEarly, cmp.Or(context.Cause(ctx), err)))
		failure = err
	}
	s.count(failure)
}

// isRefusal reports whether the API said no to this very transfer, and not to the credentials or the address.
func isRefusal(err error) bool {
	if _, invalid := errors.AsType[*maxpay.ValidationError](err); invalid {
		return true
	}
	e, answered := errors.AsType[*maxpay.APIError](err)
	if !answered || e.Code == "" || maxpay.TryLater(err) {
		return false
	}
	return e.StatusCode != http.StatusUnauthorized && e.StatusCode != http.StatusForbidden
}

// count takes each row's failure, or nil, and stops the run once the other rows would fail too.
func (s *sender) count(failure error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.done++
	s.opts.show(Sending, s.done, s.total)
	switch {
	case failure == nil:
		s.failures = 0
	case !errors.Is(failure, maxpay.ErrOutcomeUnknown) && !maxpay.TryLater(failure):
		s.stop = cmp.Or(s.stop, failure)
	default:
		s.failures++
		if s.failures >= maxFailures {
			s.stop = cmp.Or(s.stop, fmt.Errorf("%d payments in a row failed: %w", s.failures, failure))
		}
	}
}

func (s *sender) stopped(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return cmp.Or(context.Cause(ctx), s.stop)
}
