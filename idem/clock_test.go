package idem_test

import (
	"context"
	"net/http"
	"testing"
	"testing/synctest"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/maxpaygo/maxpay-go/idem"
)

// dated adds the Date of a server whose clock is off by so much.
func dated(off time.Duration, next transport) transport {
	return func(r *http.Request) (*http.Response, error) {
		resp, err := next(r)
		if err == nil {
			resp.Header.Set("Date", time.Now().Add(off).UTC().Format(http.TimeFormat))
		}
		return resp, err
	}
}

// eachSharedClock runs test with one clock that replicas share. Its start function
// returns a replica, which has logged in and whose writes get the given replies.
func eachSharedClock(t *testing.T, test func(t *testing.T, start func(off time.Duration, writes ...transport) (*idem.Sender, *script))) {
	for name, journal := range map[string]func() idem.Journal{
		"the server's":  func() idem.Journal { return newMemory() },
		"the journal's": func() idem.Journal { return new(idem.MemoryJournal) },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				j := journal()
				test(t, func(off time.Duration, writes ...transport) (*idem.Sender, *script) {
					login := created
					if name == "the server's" {
						login = dated(-3*time.Hour, created)
					}
					server := play(append([]transport{login}, writes...)...)
					s := newSender(t, server, using(j), clockOff(off), attempts(len(writes)))
					_, err := s.Send(t.Context(), read)
					require.NoError(t, err)
					return s, server
				})
			})
		})
	}
}

func TestAWrongClockDoesNotReopenTheWindow(t *testing.T) {
	for name, tc := range map[string]struct {
		first, second, later time.Duration
		want                 error
	}{
		"slow replica":                    {second: -10 * time.Minute, later: 61 * time.Minute, want: idem.ErrUnsettled},
		"fast first sender":               {first: 10 * time.Minute, later: 61 * time.Minute, want: idem.ErrUnsettled},
		"slow replica, inside the window": {second: -10 * time.Minute, later: 50 * time.Minute},
		"both a year ahead":               {first: 8760 * time.Hour, second: 8760 * time.Hour, later: 50 * time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			eachSharedClock(t, func(t *testing.T, start func(time.Duration, ...transport) (*idem.Sender, *script)) {
				s, _ := start(tc.first, lost)
				_, _ = s.Send(t.Context(), payment)
				time.Sleep(tc.later)
				s, server := start(tc.second, created)
				_, err := s.Send(t.Context(), payment)
				require.ErrorIs(t, err, tc.want)
				assert.Equal(t, tc.want == nil, len(server.times) == 2)
			})
		})
	}
}

func TestAWrongClockDoesNotAbandonAnEntryEarly(t *testing.T) {
	eachSharedClock(t, func(t *testing.T, start func(time.Duration, ...transport) (*idem.Sender, *script)) {
		s, _ := start(0, lost)
		_, _ = s.Send(t.Context(), payment)
		fast, _ := start(2 * time.Hour)
		time.Sleep(59 * time.Minute)
		assert.False(t, fast.Abandoned(t.Context(), recall(t, s)))
		time.Sleep(2 * time.Minute)
		assert.True(t, fast.Abandoned(t.Context(), recall(t, s)))
	})
}

func TestAFastReplicaDoesNotRenewTheWindowOfARefusedEntry(t *testing.T) {
	eachSharedClock(t, func(t *testing.T, start func(time.Duration, ...transport) (*idem.Sender, *script)) {
		s, _ := start(0, refusal)
		_, _ = s.Send(t.Context(), payment)
		first := recall(t, s).FirstSent
		fast, _ := start(2*time.Hour, lost)
		_, _ = fast.Send(t.Context(), payment)
		assert.Equal(t, first, recall(t, s).FirstSent)
	})
}

func TestAnEntryWithOnlyItsSendersTimesIsJudgedByTheServers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		journal := newMemory()
		_, _ = newSender(t, lost, journal.option, attempts(1)).Send(t.Context(), payment)
		e := journal.entries["k"]
		e.LastAttempt = idem.Moment{}
		journal.entries["k"] = e
		time.Sleep(56 * time.Minute)

		for _, off := range []time.Duration{-10 * time.Minute, 10 * time.Minute} {
			s := newSender(t, dated(0, created), journal.option, clockOff(off))
			_, err := s.Send(t.Context(), read)
			require.NoError(t, err)
			_, err = s.Send(t.Context(), withLookup(func(keyMayBeLost bool) ([]byte, error) {
				assert.True(t, keyMayBeLost)
				return nil, nil
			}))
			assert.ErrorIs(t, err, idem.ErrUnsettled)
			assert.False(t, s.Abandoned(t.Context(), e))
		}
	})
}

func TestTheServersDateEndsTheWindowAndAReplayDoesNotReopenIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := play(dated(0, answer(503, "")), dated(time.Hour, answer(503, "")), dated(0, created))
		s := newSender(t, server)
		other, req := payment, payment
		other.Key = "other"
		req.Lookup = func(ctx context.Context, _ bool) ([]byte, error) {
			if len(server.times) == 2 {
				_, err := s.Send(ctx, other)
				require.NoError(t, err)
			}
			return nil, nil
		}
		_, err := s.Send(t.Context(), req)
		require.ErrorIs(t, err, idem.ErrUnsettled)
		assert.Len(t, server.times, 3)
	})
}

// afterSleep returns t as a machine reads it that has slept: its wall clock has
// moved and its monotonic clock has not. Package time offers no way to make one.
func afterSleep(t time.Time, slept time.Duration) time.Time {
	type layout struct {
		wall      uint64
		monotonic int64
		location  *time.Location
	}
	woken := t.Add(slept)
	(*layout)(unsafe.Pointer(&woken)).monotonic = (*layout)(unsafe.Pointer(&t)).monotonic
	return woken
}

// The fake clock of synctest has no monotonic reading, so this test uses the real one.
func TestTheWallClockEndsTheWindowWhileTheMonotonicOneStandsStill(t *testing.T) {
	now := time.Now()
	require.Zero(t, afterSleep(now, time.Hour).Sub(now))
	require.Equal(t, time.Hour, afterSleep(now, time.Hour).Round(0).Sub(now))

	var slept time.Duration
	server := play(lost)
	_, err := newSender(t, server, quickBackoff, func(c *idem.Config) {
		c.Now = func() time.Time { return afterSleep(time.Now(), slept) }
		c.OnAttempt = func(idem.Attempt) { slept = 8 * time.Hour }
	}).Send(t.Context(), payment)
	require.ErrorIs(t, err, idem.ErrUnsettled)
	assert.Len(t, server.times, 1)
}
