package crashtest

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/internal/journaltest"
	"github.com/maxpaygo/maxpay-go/journal"
)

func eachKind(t *testing.T, test func(*testing.T, *server)) {
	for _, k := range []kind{transfer, receivable, withdrawal} {
		t.Run(string(k), func(t *testing.T) {
			t.Parallel()
			journaltest.Each(t, func(t *testing.T, at journaltest.Location) { test(t, newServer(t, k, at)) })
		})
	}
}

// killWhileSending kills a child whose request has reached the server and has no reply.
func killWhileSending(t *testing.T, s *server, applied bool) {
	t.Helper()
	set := &trap{apply: applied, sprung: make(chan struct{})}
	s.trap.Store(set)
	doomed := s.job
	doomed.AttemptTimeout = 3 * time.Second // A re-run waits so long for the attempt, in case its process is alive.
	c := spawn(t, doomed)
	release(t, c)
	select {
	case <-set.sprung:
	case <-time.After(time.Minute):
		t.Fatalf("the child sent nothing, and was told %+v", c.answers(t))
	}
	require.NoError(t, c.Process.Kill()) // SIGKILL
	require.Error(t, c.Wait())
	require.Equal(t, applied, len(s.ledger()) == 1)
}

func inDoubt(t *testing.T, book *journal.Journal) []idem.Entry {
	t.Helper()
	entries, err := book.InDoubt(t.Context())
	require.NoError(t, err)
	return entries
}

func TestKilledBetweenSendingAndRecording(t *testing.T) {
	for _, test := range []struct {
		name    string
		applied bool
		pause   time.Duration
	}{
		{"applied, run again at once", true, 0},
		{"applied, run again inside the window", true, 10 * time.Minute},
		{"applied, run again after the window", true, 25 * time.Hour},
		{"not applied, run again at once", false, 0},
		{"not applied, run again inside the window", false, 10 * time.Minute},
		{"not applied, run again after the window", false, 25 * time.Hour},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			eachKind(t, func(t *testing.T, s *server) {
				killWhileSending(t, s, test.applied)
				book := s.job.Journal.MustOpen(t)
				doubts := inDoubt(t, book)
				require.Len(t, doubts, 1, "the claim must outlive the process")

				s.advance(test.pause)
				// On Max Pay a look-up ends the doubt. PIX has none, so after the window only a person can.
				keyExpired := test.pause > s.window
				if keyExpired && s.job.Kind == withdrawal {
					told := run(t, s.job)[0]
					require.True(t, told.Unknown && told.Unsettled, "%+v", told)
					require.EqualValues(t, 1, s.writes.Load())
					if test.applied {
						require.NoError(t, book.SettleApplied(t.Context(), doubts[0].EntryID, fmt.Appendf(nil, `{"id":%d}`, s.ledger()["0"][0])))
					} else {
						require.NoError(t, book.SettleNotApplied(t.Context(), doubts[0].EntryID))
					}
				}

				s.requireOneEach(t, run(t, s.job))
				require.Empty(t, inDoubt(t, book))
				if test.applied && (keyExpired || s.job.Kind != withdrawal) {
					require.EqualValues(t, 1, s.writes.Load())
				}
			})
		})
	}
}

func TestTwoProcessesRaceOnOneJournal(t *testing.T) {
	eachKind(t, func(t *testing.T, s *server) {
		s.job.Count = 60
		if s.job.Kind == withdrawal {
			s.pairs.Store(&pairs{repeated: map[string]chan struct{}{}})
		} else {
			s.slowWrites.Store(true)
		}
		// They also race to create the journal.
		other := s.job
		other.Create = true
		a, b := spawn(t, s.job), spawn(t, other)
		release(t, a, b)
		first, second := a.answers(t), b.answers(t)
		s.requireOneEach(t, first)
		s.requireOneEach(t, second)
		require.Empty(t, inDoubt(t, s.job.Journal.MustOpen(t)))
		if s.job.Kind == withdrawal {
			require.GreaterOrEqual(t, int(s.writes.Load()), s.job.Count*3/2, "both must have sent at least half")
		} else {
			require.EqualValues(t, s.job.Count, s.writes.Load(), "each must wait for the other's attempt, and send no copy")
		}

		s.expireKeys()
		s.job.Create = true
		writes := s.writes.Load()
		s.requireOneEach(t, run(t, s.job))
		require.Equal(t, writes, s.writes.Load())
	})
}
