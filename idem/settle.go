package idem

import (
	"cmp"
	"context"
	"time"
)

// HasJournal reports whether the sender has a journal.
func (s *Sender) HasJournal() bool { return s.cfg.Journal != nil }

// Recall returns the journal's entry for key. Its Version is 0 if there is none,
// and it is the zero Entry if there is no journal.
func (s *Sender) Recall(ctx context.Context, key string) (Entry, error) {
	if !s.HasJournal() {
		return Entry{}, nil
	}
	return s.journal.Get(ctx, s.entryID(key))
}

// Remembers reports whether the journal has req, or an earlier revision of it, as done or in doubt.
func (s *Sender) Remembers(ctx context.Context, req *Request) (bool, error) {
	for _, key := range append([]string{req.Key, req.JournalKey()}, req.Supersedes...) {
		e, err := s.Recall(ctx, key)
		if err != nil {
			return false, err
		}
		if e.State == Done || e.State == InDoubt || e.State == Superseded {
			return true, nil
		}
	}
	return false, nil
}

// Settle records that a look-up found what req created, if the journal has req in doubt.
func (s *Sender) Settle(ctx context.Context, req Request, result []byte) error {
	_, err := s.amend(ctx, req.JournalKey(), func(e *Entry) bool {
		if e.State != InDoubt || !req.Matches(*e) {
			return false
		}
		e.State, e.Status, e.Result = Done, 0, result
		return true
	})
	return err
}

// SettleApplied records the operation under key as done, with result, unless it
// is done already. If it was not in doubt its body is not known, so Send gives
// that result for any body, and the caller must compare the record.
func (s *Sender) SettleApplied(ctx context.Context, key string, result []byte) error {
	_, err := s.amend(ctx, key, func(e *Entry) bool {
		if e.State == Done {
			return false
		}
		if e.State != InDoubt {
			e.BodyDigest = ""
		}
		e.State, e.Status, e.Result = Done, 0, result
		return true
	})
	return err
}

// Abandoned reports whether e is in doubt and its last attempt ended an hour or
// more ago, by this process's clock and by one that replicas share.
func (s *Sender) Abandoned(ctx context.Context, e Entry) bool {
	return e.State == InDoubt && s.surelyPassed(ctx, e.lastAttempt(), abandonAfter)
}

// UntilAbandoned is about how long [Sender.Abandoned] will take to hold for e.
func (s *Sender) UntilAbandoned(e Entry) time.Duration {
	now := s.now()
	left := e.AbandonedAt().Sub(cmp.Or(now.Server, now.Local))
	return min(max(left, 0), abandonAfter) + time.Minute // for clocks that disagree
}

// SettleNotApplied records that e was not applied, unless it has changed since it was read.
func (s *Sender) SettleNotApplied(ctx context.Context, e Entry) error {
	_, err := s.amend(ctx, e.Key, func(stored *Entry) bool {
		if stored.Version != e.Version || stored.State != InDoubt {
			return false
		}
		stored.State, stored.InFlightUntil = Refused, time.Time{}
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

// amend is [Amend], and dates the change. With no journal it does nothing.
func (s *Sender) amend(ctx context.Context, key string, change func(*Entry) bool) (Entry, error) {
	if !s.HasJournal() {
		return Entry{}, nil
	}
	return Amend(ctx, s.journal, s.entryID(key), func(e *Entry) bool {
		if !change(e) {
			return false
		}
		e.Updated = s.cfg.Now()
		return true
	})
}

func (s *Sender) entryID(key string) EntryID { return EntryID{s.cfg.BaseURL, s.cfg.Company, key} }
