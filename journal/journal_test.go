package journal_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/internal/journaltest"
	"github.com/maxpaygo/maxpay-go/journal"
)

var monday = time.Date(2026, 3, 2, 9, 30, 0, 123456000, time.UTC)

func entry(key string, state idem.State) idem.Entry {
	return idem.Entry{
		EntryID:          idem.EntryID{BaseURL: "http://127.0.0.1:8080", Company: "distribuidora-demo", Key: key},
		State:            state,
		Operation:        "POST /transfers",
		BodyDigest:       strings.Repeat("ab", 32),
		CredentialDigest: strings.Repeat("cd", 32),
		FirstSent:        monday,
		Updated:          monday.Add(time.Second),
		InFlightUntil:    monday.Add(time.Minute),
	}
}

// store swaps e in and returns it as it should now be stored.
func store(t testing.TB, j *journal.Journal, e idem.Entry) idem.Entry {
	t.Helper()
	ok, err := j.Swap(t.Context(), e)
	require.NoError(t, err)
	require.True(t, ok)
	e.Version++
	return e
}

func get(t testing.TB, j *journal.Journal, id idem.EntryID) idem.Entry {
	t.Helper()
	e, err := j.Get(t.Context(), id)
	require.NoError(t, err)
	return e
}

func TestSwapNeedsTheStoredVersion(t *testing.T) {
	journaltest.Each(t, func(t *testing.T, at journaltest.Location) {
		j := at.MustOpen(t)
		want := idem.Entry{EntryID: entry("k", "").EntryID}
		for _, step := range []struct {
			version int64
			ok      bool
		}{{1, false}, {-1, false}, {0, true}, {0, false}, {2, false}, {1, true}, {1, false}, {2, true}} {
			e := entry("k", idem.State(rand.Text()))
			e.Version, e.Operation, e.BodyDigest, e.CredentialDigest = step.version, rand.Text(), rand.Text(), rand.Text()
			e.Status, e.Result = want.Status+1, []byte(rand.Text())
			e.FirstSent, e.Updated = want.FirstSent.Add(time.Hour), want.Updated.Add(time.Minute)
			e.FirstSentByServer, e.FirstSentByJournal, e.KeyMayBeLost = e.FirstSent.Add(1e3), e.FirstSent.Add(2e3), !want.KeyMayBeLost
			e.LastAttempt = idem.Moment{Local: e.Updated.Add(3e3), Server: e.Updated.Add(4e3), Journal: e.Updated.Add(5e3)}
			ok, err := j.Swap(t.Context(), e)
			require.NoError(t, err)
			require.Equal(t, step.ok, ok, "version %d over %d", step.version, want.Version)
			if ok {
				want = e
				want.Version++
			}
			assert.Equal(t, want, get(t, j, e.EntryID))
		}
	})
}

func TestEntriesSurviveReopening(t *testing.T) {
	var long strings.Builder
	for range 400 {
		long.WriteString(rand.Text()) // too long for an index, even compressed
	}
	entries := []idem.Entry{
		{},
		{EntryID: idem.EntryID{BaseURL: "a", Company: "b", Key: "c"}},
		{EntryID: idem.EntryID{BaseURL: "ab", Key: "c"}},
		{EntryID: idem.EntryID{BaseURL: "a", Key: "bc"}, Operation: "POST /\xff\x00", Result: []byte("\x00\xff")},
		{EntryID: idem.EntryID{Key: "far"}, FirstSent: time.Unix(0, 0).UTC(), Updated: time.Date(9999, 12, 31, 23, 59, 59, 999999000, time.UTC)},
	}
	for _, key := range []string{"k", "K", "k ", "k\x00", "k\x00x", "\xd1", "Ñ", "007", "7", `'; --\x41 $1`, long.String()} {
		entries = append(entries, entry(key, idem.Done))
	}
	journaltest.Each(t, func(t *testing.T, at journaltest.Location) {
		j := at.MustOpen(t)
		var stored []idem.Entry
		for _, e := range entries {
			stored = append(stored, store(t, j, e))
		}
		require.NoError(t, j.Close())
		j = at.MustOpen(t)
		for _, want := range stored {
			assert.Equal(t, want, get(t, j, want.EntryID))
		}
	})
}

func TestConcurrentSwapsLoseNothing(t *testing.T) {
	journaltest.Each(t, func(t *testing.T, at journaltest.Location) {
		journals := []*journal.Journal{at.MustOpen(t), at.MustOpen(t)}
		var g errgroup.Group
		for i := range 16 {
			g.Go(func() error { return increment(t.Context(), journals[i%2], 5) })
		}
		require.NoError(t, g.Wait())
		assert.Equal(t, 80, get(t, journals[0], counter).Status)
	})
}

var counter = idem.EntryID{Key: "counter"}

// increment adds n to the counter's Status, one swap at a time.
func increment(ctx context.Context, j *journal.Journal, n int) error {
	for n > 0 {
		e, err := j.Get(ctx, counter)
		if err != nil {
			return err
		}
		e.Status++
		if ok, err := j.Swap(ctx, e); err != nil {
			return err
		} else if ok {
			n--
		}
	}
	return nil
}

func TestCancelledCallersDoNotFailOthers(t *testing.T) {
	journaltest.Each(t, func(t *testing.T, at journaltest.Location) {
		j := at.MustOpen(t)
		stored := make([]bool, 200)
		var g errgroup.Group
		g.SetLimit(16)
		for i := range stored {
			g.Go(func() (err error) {
				ctx, impatient := t.Context(), i%2 == 1
				if impatient {
					var cancel context.CancelFunc
					ctx, cancel = context.WithTimeout(ctx, time.Duration(i)*10*time.Microsecond)
					defer cancel()
				}
				if stored[i], err = j.Swap(ctx, entry(fmt.Sprint(i), idem.InDoubt)); impatient {
					return nil
				}
				return err
			})
		}
		require.NoError(t, g.Wait())
		for i, ok := range stored {
			assert.True(t, ok || i%2 == 1)
			if ok || !at.IsPostgres() {
				assert.Equal(t, ok, get(t, j, entry(fmt.Sprint(i), "").EntryID).Version == 1)
			}
		}
	})
}

func TestClosedJournalFails(t *testing.T) {
	journaltest.Each(t, func(t *testing.T, at journaltest.Location) {
		j := at.MustOpen(t)
		e := store(t, j, entry("k", idem.InDoubt))
		require.NoError(t, j.Close())
		ok, err := j.Swap(t.Context(), e)
		assert.False(t, ok)
		assert.ErrorContains(t, err, "closed")
		_, err = j.Get(t.Context(), e.EntryID)
		assert.ErrorContains(t, err, "closed")
	})
}
