package idem

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"
)

const (
	// abandonAfter is how long after its last attempt a write is taken to be out of every queue and proxy.
	abandonAfter = time.Hour
	probeTimeout = 10 * time.Second
)

var errNoServerTime = errors.New("asking for the server's time")

// Moment is one instant, as each clock showed it. Replicas' own clocks disagree,
// so a reading is compared with another of the same clock. A clock that was not
// at hand leaves its member zero.
type Moment struct {
	// Local is the [Config.Now] of the process that took the reading.
	Local time.Time
	// Server follows the Date header of the API's replies.
	Server time.Time
	// Journal is the journal's [Clock].
	Journal time.Time
}

func (m Moment) add(d time.Duration) Moment {
	for _, t := range []*time.Time{&m.Local, &m.Server, &m.Journal} {
		if !t.IsZero() {
			*t = t.Add(d)
		}
	}
	return m
}

func (m Moment) orLater(other Moment) Moment {
	return Moment{latest(m.Local, other.Local), latest(m.Server, other.Server), latest(m.Journal, other.Journal)}
}

// longestSince is the most time that any clock shows from start to m.
func (m Moment) longestSince(start Moment) time.Duration {
	longest := elapsed(m.Local, start.Local)
	if !m.Server.IsZero() {
		longest = max(longest, m.Server.Sub(cmp.Or(start.Server, start.Local)))
	}
	if !m.Journal.IsZero() && !start.Journal.IsZero() {
		longest = max(longest, m.Journal.Sub(start.Journal))
	}
	return longest
}

// elapsed is [time.Time.Sub] by the wall clock too, since the monotonic one stands still while a machine sleeps.
func elapsed(later, earlier time.Time) time.Duration {
	return max(later.Sub(earlier), later.Round(0).Sub(earlier.Round(0)))
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// serverClock follows the server's time from the Date of its replies.
type serverClock struct {
	mu       sync.Mutex
	date     time.Time // zero until a reply has had one
	received time.Time // by the local clock
}

// observe takes the Date of a reply. That of a possible replay may be old, so it never sets the clock back.
func (c *serverClock) observe(header http.Header, now time.Time, mayBeReplay bool) {
	value := header.Get("Date")
	if value == "" {
		return
	}
	date, err := http.ParseTime(value)
	if err != nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if !mayBeReplay || c.date.IsZero() || date.Sub(c.date) > now.Sub(c.received) {
		c.date, c.received = date, now
	}
}

// at converts a local time to the server's, measuring the time since the last Date
// with between. It returns zero if no reply has had a Date.
func (c *serverClock) at(local time.Time, between func(later, earlier time.Time) time.Duration) time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.date.IsZero() {
		return time.Time{}
	}
	return c.date.Add(between(local, c.received))
}

// now reads the clocks that cost no round trip.
func (s *Sender) now() Moment {
	local := s.cfg.Now()
	return Moment{Local: local, Server: s.serverClock.at(local, elapsed)}
}

// nowWithJournal reads the journal's clock too, if it has one.
func (s *Sender) nowWithJournal(ctx context.Context) (Moment, error) {
	journalTime, err := s.journal.now(ctx)
	now := s.now()
	now.Journal = journalTime
	return now, err
}

// askServerTime gets a reply that cannot be a replay, for its Date: the login's
// or, with [Config.ProbeClock], that to a HEAD of the base URL with no credentials.
func (s *Sender) askServerTime(ctx context.Context) error {
	if !s.cfg.ProbeClock && s.cfg.Auth == nil {
		return nil
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodHead, s.cfg.BaseURL, nil)
	if err != nil {
		return err
	}
	if !s.cfg.ProbeClock {
		return s.cfg.Auth.Authorize(req)
	}
	req.Header.Set("User-Agent", userAgent)
	resp, _, err := s.wire.send(req, min(probeTimeout, s.cfg.AttemptTimeout))
	if err != nil {
		return fmt.Errorf("%w: %w", errNoServerTime, err)
	}
	s.serverClock.observe(resp.Header, s.cfg.Now(), false)
	return resp.Body.Close()
}

// surelyPassed reports whether d has passed since start, both by this process's
// clock and by one that all replicas share: the server's or, failing that, the journal's.
func (s *Sender) surelyPassed(ctx context.Context, start Moment, d time.Duration) bool {
	if s.cfg.Now().Sub(start.Local) < d {
		return false
	}
	if s.now().Server.IsZero() && s.askServerTime(ctx) != nil {
		return false
	}
	local := s.cfg.Now()
	server := s.serverClock.at(local, time.Time.Sub) // which ignores a wall clock that has jumped
	if !server.IsZero() && !start.Server.IsZero() {
		return server.Sub(start.Server) >= d
	}
	journalTime, err := s.journal.now(ctx)
	if err != nil {
		return false
	}
	if !journalTime.IsZero() && !start.Journal.IsZero() {
		return journalTime.Sub(start.Journal) >= d
	}
	// What is left compares different clocks, which says nothing of a short time.
	d = max(d, abandonAfter)
	return local.Sub(start.Local) >= d && cmp.Or(server, local).Sub(start.Local) >= d
}
