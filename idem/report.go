package idem

import (
	"context"
	"log/slog"
	"time"
)

// reportTimeout bounds the journal's write after an attempt, which outlives the caller's context.
const reportTimeout = 10 * time.Second

// reportToJournal stores how a claimed attempt ended, or what a look-up found. If
// it cannot, the entry stays in doubt, which is safe.
func (c *call) reportToJournal(ctx context.Context) {
	var err error
	if c.outcome.err == nil && c.journaled && !c.reply.Journaled {
		err = c.reportSuccess(ctx)
	} else if c.attempt.claim != nil {
		err = c.reportFailure(ctx, c.attempt.claim)
	}
	if err != nil {
		c.sender.cfg.Logger.ErrorContext(ctx, "the journal keeps a finished operation in doubt",
			slog.String("key", c.req.Key), slog.String("error", err.Error()))
	}
}

func (c *call) reportSuccess(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), reportTimeout)
	defer cancel()
	_, err := c.sender.amend(ctx, c.req.JournalKey(), func(e *Entry) bool {
		if e.State == Done {
			return false
		}
		c.describe(e)
		e.State, e.Status, e.Result, e.InFlightUntil = Done, c.reply.Status, c.reply.Body, time.Time{}
		return true
	})
	return err
}

func (c *call) reportFailure(ctx context.Context, claim *claim) error {
	if c.ownDoubt && !c.outcome.retry && c.sender.cfg.ProbeClock && c.windowStart().Server.IsZero() {
		_ = c.sender.askServerTime(ctx) // so that whoever resends need not trust this process's clock
	}
	// A refusal of this attempt does not answer for one that another call has in flight.
	if claim.inFlightUntil.After(c.written.Updated) {
		c.othersDoubt = true
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), reportTimeout)
	defer cancel()
	now, err := c.sender.nowWithJournal(ctx)
	if err != nil {
		return err
	}
	var write bool
	e, err := c.sender.amend(ctx, c.req.JournalKey(), func(e *Entry) bool {
		switch {
		case c.wrote(*e):
			write = true
		case e.State == Done || e.State == InDoubt: // another call has sent it since
			c.othersDoubt, write = true, false
		default: // nor does another call's refusal answer for this attempt
			write = c.inDoubt()
		}
		c.describe(e)
		e.State, e.InFlightUntil, e.LastAttempt = Refused, claim.inFlightUntil, claim.lastAttempt.orLater(now)
		if c.inDoubt() {
			e.State = InDoubt
		}
		return write
	})
	if err == nil && write {
		c.written = &e
	}
	return err
}
