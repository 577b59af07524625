package idem

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"log/slog"
	"time"
)

// recordTimeout bounds the journal's last write, which outlives the caller's context.
const recordTimeout = 10 * time.Second

func digest(parts ...[]byte) string {
	h := sha256.New()
	for _, part := range parts {
		h.Write(part)
	}
	return hex.EncodeToString(h.Sum(nil))
}

// digest is a stored format. It covers the endpoint too, since a key may be reused on another.
func (r *Request) digest() string {
	return digest([]byte(r.Method+" "+r.Path+"?"+r.Query+"\n"), r.Body)
}

// Recall returns the journal's entry for key. Its Version is 0 if there is none,
// and it is the zero Entry if there is no journal.
func (s *Sender) Recall(ctx context.Context, key string) (Entry, error) {
	if s.cfg.Journal == nil {
		return Entry{}, nil
	}
	e, err := s.cfg.Journal.Get(ctx, s.entryID(key))
	if err != nil {
		return e, &failure{operation: "reading the journal", err: err, transient: true}
	}
	return e, nil
}

// Remembers reports whether the journal has req, or an earlier revision of it, as done or in doubt.
func (s *Sender) Remembers(ctx context.Context, req *Request) (bool, error) {
	if s.cfg.Journal == nil {
		return false, nil
	}
	for _, key := range append([]string{req.Key}, req.Supersedes...) {
		if e, err := s.Recall(ctx, key); err != nil || e.State == Done || e.State == InDoubt {
			return err == nil, err
		}
	}
	return false, nil
}

// Settle records that a look-up found what req created, if the journal has req in doubt.
func (s *Sender) Settle(ctx context.Context, req Request, result []byte) error {
	if s.cfg.Journal == nil {
		return nil
	}
	_, err := s.amend(ctx, req.Key, func(e *Entry) bool {
		if e.State != InDoubt || e.BodyDigest != req.digest() {
			return false
		}
		e.State, e.Status, e.Result = Done, 0, result
		return true
	})
	return err
}

// HasJournal reports whether the sender has a journal.
func (s *Sender) HasJournal() bool { return s.cfg.Journal != nil }

// Matches reports whether e was written for this request's endpoint and body.
func (r *Request) Matches(e Entry) bool { return e.BodyDigest == r.digest() }

// SettleApplied records the operation under key as done, with result, unless it is done already.
func (s *Sender) SettleApplied(ctx context.Context, key string, result []byte) error {
	if s.cfg.Journal == nil {
		return nil
	}
	_, err := s.amend(ctx, key, func(e *Entry) bool {
		if e.State == Done {
			return false
		}
		e.State, e.Status, e.Result = Done, 0, result
		return true
	})
	return err
}

// Abandoned reports whether e is in doubt, and its last attempt ended an hour or more ago.
func (s *Sender) Abandoned(_ context.Context, e Entry) bool {
	return e.State == InDoubt && s.cfg.Now().Sub(latest(e.Updated, e.InFlightUntil)) >= time.Hour
}

// SettleNotApplied records that e was not applied, unless it has changed since it was read.
func (s *Sender) SettleNotApplied(ctx context.Context, e Entry) error {
	if s.cfg.Journal == nil {
		return nil
	}
	_, err := s.amend(ctx, e.Key, func(stored *Entry) bool {
		if stored.Version != e.Version || stored.State != InDoubt {
			return false
		}
		stored.State, stored.Status = Refused, 0
		return true
	})
	return err
}

// Reopen puts an entry that was settled without a reply back in doubt.
func (s *Sender) Reopen(ctx context.Context, key string) error {
	_, err := s.amend(ctx, key, func(e *Entry) bool {
		if e.State != Done || e.Status != 0 {
			return false
		}
		e.State, e.Result = InDoubt, nil
		return true
	})
	return err
}

func (s *Sender) amend(ctx context.Context, key string, change func(*Entry) bool) (Entry, error) {
	e, err := Amend(ctx, s.cfg.Journal, s.entryID(key), func(e *Entry) bool {
		write := change(e)
		e.Updated = s.cfg.Now()
		return write
	})
	if err != nil {
		return e, &failure{operation: "updating the journal", err: err, transient: true}
	}
	return e, nil
}

func (s *Sender) entryID(key string) EntryID { return EntryID{s.cfg.BaseURL, s.cfg.Company, key} }

// supersede retires the earlier revisions, so that none is sent beside this one.
func (c *call) supersede(ctx context.Context) error {
	for _, key := range c.req.Supersedes {
		e, err := c.s.amend(ctx, key, func(e *Entry) bool {
			if e.Version != 0 && e.State != Refused {
				return false
			}
			e.State, e.Operation = Superseded, cmp.Or(c.req.Label, c.operation())
			return true
		})
		if err != nil {
			return err
		}
		if e.State == InDoubt {
			return &OutcomeUnknownError{Key: key, Err: fmt.Errorf("revision %q is refused while this earlier one is in doubt: %w", c.req.Key, ErrUnsettled)}
		}
		if e.State == Done && c.req.Superseding != nil {
			if err := c.req.Superseding(e); err != nil {
				return err
			}
		}
	}
	return nil
}

// claim marks the write as in doubt, and reports whether it may be sent. It runs
// before every attempt: between two, another caller may have finished or freed the entry.
func (c *call) claim(ctx context.Context) bool {
	body := c.req.digest()
	var obstacle error
	e, err := c.s.amend(ctx, c.req.Key, func(e *Entry) bool {
		if obstacle = c.admit(e, body); obstacle != nil || e.State == Done {
			return false
		}
		e.State, e.Operation = InDoubt, cmp.Or(c.req.Label, c.operation())
		e.BodyDigest, e.CredentialDigest = body, c.s.credential
		e.InFlightUntil = latest(c.rivalsUntil, c.s.cfg.Now().Add(c.s.cfg.AttemptTimeout+skewMargin))
		return true
	})
	switch {
	case err != nil:
		c.stop(err, true)
	case obstacle != nil:
		c.stop(obstacle, false)
	case e.State == Done:
		c.claimed = false
		c.reply = Response{Status: e.Status, Body: e.Result, Journaled: true}
		if c.err = c.decode(); c.err != nil {
			c.doubt = true
			c.err = fmt.Errorf("the journal has the operation as done, with a result that cannot be read (%w): %w", c.err, ErrUnsettled)
		}
	default:
		c.entry, c.claimed, c.firstSent = e, true, e.FirstSent
		return true
	}
	return false
}

// admit says what keeps the call from using the entry, if anything.
func (c *call) admit(e *Entry, body string) error {
	switch {
	case e.Version == 0 || e.State == Refused:
		// The server's window may have opened at a refused send, so it is kept while it can be open.
		if now := c.s.cfg.Now(); c.claimed {
			e.FirstSent = c.firstSent
		} else if e.Version == 0 || now.Sub(e.FirstSent) > c.s.cfg.Window+skewMargin {
			e.FirstSent = now
		}
		return nil
	case e.State == Superseded:
		return ErrSuperseded
	case e.State != Done && e.Version != c.entry.Version: // in doubt through another call
		c.doubt, c.firstSent, c.rivalsUntil = true, e.FirstSent, latest(c.rivalsUntil, e.InFlightUntil)
		if e.CredentialDigest != c.s.credential {
			return fmt.Errorf("it was sent with other credentials, whose keys the server keeps apart: %w", ErrUnsettled)
		}
		if c.s.expired(e.FirstSent) {
			return errWindowClosed
		}
	}
	if e.BodyDigest != body {
		return ErrBodyChanged
	}
	return nil
}

// record stores how a claimed write ended. If it cannot, the entry stays in doubt, which is safe.
func (c *call) record(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), recordTimeout)
	defer cancel()
	_, err := c.s.amend(ctx, c.req.Key, func(e *Entry) bool {
		stored, untouched := *e, e.Version == c.entry.Version
		*e = c.entry
		e.Version = stored.Version
		switch {
		case c.err == nil:
			e.State, e.Status, e.Result = Done, c.reply.Status, c.reply.Body
			return stored.State != Done
		case untouched:
			// A refusal of our attempt does not answer for one that another call has in flight.
			e.InFlightUntil = c.rivalsUntil
			if c.keyMayBeLost {
				e.Status = 500
			}
			if c.doubt = c.doubt || c.rivalsUntil.After(c.entry.Updated); !c.doubt {
				e.State = Refused
			}
			return true
		case stored.State == Done || stored.State == InDoubt: // another call has sent it since
			c.doubt = true
			return false
		default: // nor does another call's refusal answer for ours
			return c.doubt
		}
	})
	if err != nil {
		c.s.cfg.Logger.LogAttrs(ctx, slog.LevelError, "the journal keeps a finished operation in doubt",
			slog.String("key", c.req.Key), slog.String("error", err.Error()))
	}
}
