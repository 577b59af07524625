package journal_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/internal/journaltest"
	"github.com/maxpaygo/maxpay-go/journal"
)

var settled = []idem.State{idem.Done, idem.Refused, idem.Superseded}

func TestInDoubtListsOldestFirst(t *testing.T) {
	journaltest.Each(t, func(t *testing.T, at journaltest.Location) {
		j := at.MustOpen(t)
		for _, state := range settled {
			store(t, j, entry(string(state), state))
		}
		want := make([]idem.Entry, 3)
		for i, place := range []int{1, 2, 0} {
			e := entry(fmt.Sprint(i), idem.InDoubt)
			e.FirstSent = monday.Add(time.Duration(place) * time.Microsecond)
			want[place] = store(t, j, e)
		}
		got, err := j.InDoubt(t.Context())
		require.NoError(t, err)
		assert.Equal(t, want, got)
	})
}

func TestSettle(t *testing.T) {
	journaltest.Each(t, func(t *testing.T, at journaltest.Location) {
		j := at.MustOpen(t)
		result := []byte(`{"id": 123}`)
		for _, tt := range []struct {
			state  idem.State
			result []byte
			settle func(idem.EntryID) error
		}{
			{idem.Done, result, func(id idem.EntryID) error { return j.SettleApplied(t.Context(), id, result) }},
			{idem.Refused, nil, func(id idem.EntryID) error { return j.SettleNotApplied(t.Context(), id) }},
		} {
			want := entry("to-"+string(tt.state), idem.InDoubt)
			require.ErrorIs(t, tt.settle(want.EntryID), journal.ErrNotInDoubt)

			want.Status, want.Result = 502, []byte("stale")
			want = store(t, j, want)
			require.NoError(t, tt.settle(want.EntryID))
			got := get(t, j, want.EntryID)
			assert.WithinDuration(t, time.Now(), got.Updated, time.Minute)
			want.State, want.Status, want.Result, want.Updated, want.Version = tt.state, 0, tt.result, got.Updated, 2
			assert.Equal(t, want, got)

			for _, state := range settled {
				e := store(t, j, entry(string(state+tt.state), state))
				err := tt.settle(e.EntryID)
				assert.ErrorIs(t, err, journal.ErrNotInDoubt)
				assert.ErrorContains(t, err, "already "+string(state))
				assert.Equal(t, e, get(t, j, e.EntryID))
			}
		}
	})
}

func TestSettleAppliedNeedsJSON(t *testing.T) {
	j := journaltest.SQLite(t).MustOpen(t)
	e := store(t, j, entry("k", idem.InDoubt))
	for _, result := range []string{"", "{id:1}", `{"id":1}x`, `{"id":1,"id":2}`} {
		assert.ErrorContains(t, j.SettleApplied(t.Context(), e.EntryID, []byte(result)), "must be JSON")
	}
	assert.Equal(t, e, get(t, j, e.EntryID))
}

func TestPruneKeepsRecentAndInDoubt(t *testing.T) {
	journaltest.Each(t, func(t *testing.T, at journaltest.Location) {
		j := at.MustOpen(t)
		prefill(t, at, 5000) // enough for ids with every first byte
		cutoff := monday.Add(time.Hour)
		kept := []idem.Entry{store(t, j, entry("old", idem.InDoubt))}
		for _, state := range settled {
			e := entry("old-"+string(state), state)
			e.Updated = cutoff.Add(-time.Microsecond)
			store(t, j, e)
			e.Key, e.Updated = "new-"+string(state), cutoff
			kept = append(kept, store(t, j, e))
		}
		n, err := j.Prune(t.Context(), cutoff)
		require.NoError(t, err)
		assert.EqualValues(t, 5003, n)
		for _, e := range kept {
			assert.Equal(t, e, get(t, j, e.EntryID))
		}
	})
}

func TestSettlingACallersKeySettlesTheEntryThatItPointsTo(t *testing.T) {
	j := journaltest.SQLite(t).MustOpen(t)
	own := idem.EntryID{BaseURL: "http://127.0.0.1:0/v1", Company: "demo", Key: "job-1"}
	derived := own
	derived.Key = "erp-demo-trf-OP-1"
	for _, e := range []idem.Entry{{EntryID: own, State: idem.Superseded, Result: []byte(derived.Key)}, {EntryID: derived, State: idem.InDoubt}} {
		_, err := j.Swap(t.Context(), e)
		require.NoError(t, err)
	}
	require.NoError(t, j.SettleNotApplied(t.Context(), own))
	e, err := j.Get(t.Context(), derived)
	require.NoError(t, err)
	assert.Equal(t, idem.Refused, e.State)
}
