package journal_test

import (
	"context"
	"database/sql/driver"
	"fmt"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/stdlib"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/internal/journaltest"
	"github.com/maxpaygo/maxpay-go/journal"
	"github.com/maxpaygo/maxpay-go/journal/sqljournal"
)

// The steps share a database, since making one is slow.
func TestBehindPgBouncer(t *testing.T) {
	eachWay(t, func(t *testing.T, open openJournal) {
		at := journaltest.Pooled(t, "default_transaction_isolation = serializable", "synchronous_commit = off")

		replicas := make([]*journal.Journal, 4)
		var opening errgroup.Group
		for i := range replicas {
			opening.Go(func() (err error) {
				replicas[i], err = open(t, at)
				return err
			})
		}
		require.NoError(t, opening.Wait(), "replicas that start at once make the tables once")
		j := replicas[0]

		t.Run("every statement works", func(t *testing.T) { useEveryStatement(t, j) })
		checkCancelledCalls(t, j)
		t.Run("160 writes at once all succeed", func(t *testing.T) { checkConcurrentWrites(t, j, 160) })
		t.Run("replicas share the books", func(t *testing.T) { checkConcurrentAppends(t, replicas) })
		t.Run("nothing is left for other clients", func(t *testing.T) { checkSessionsAreClean(t, at) })
	})
}

func checkConcurrentWrites(t *testing.T, j *journal.Journal, count int) {
	var writers sync.WaitGroup
	for i := range count {
		writers.Go(func() { assert.NoError(t, claimAndFinish(t.Context(), j, strconv.Itoa(i))) })
	}
	writers.Wait()
	for i := range count {
		stored := get(t, j, entry(strconv.Itoa(i), "").EntryID)
		assert.Equal(t, idem.Done, stored.State)
		assert.Equal(t, stored.Key, string(stored.Result))
	}
}

// claimAndFinish does to the journal what a client does for one write.
func claimAndFinish(ctx context.Context, j *journal.Journal, key string) error {
	e := entry(key, idem.InDoubt)
	if _, err := j.Get(ctx, e.EntryID); err != nil {
		return err
	}
	if _, err := j.Now(ctx); err != nil {
		return err
	}
	for range 2 {
		swapped, err := j.Swap(ctx, e)
		if err != nil {
			return err
		}
		if !swapped {
			return fmt.Errorf("key %s was not stored", key)
		}
		e.State, e.Result, e.Version = idem.Done, []byte(key), 1
	}
	return nil
}

func checkConcurrentAppends(t *testing.T, replicas []*journal.Journal) {
	const accounts = 8
	var writers sync.WaitGroup
	for _, j := range replicas {
		for account := range int64(accounts) {
			writers.Go(func() {
				_, err := j.Books("url", "shared").Append(t.Context(), []sqljournal.BookEntry{{AccountID: account, Number: 1}})
				if err != nil {
					assert.ErrorIs(t, err, sqljournal.ErrBooksChanged)
				}
			})
		}
	}
	writers.Wait()
	entries, err := replicas[0].Books("url", "shared").EntriesAfter(t.Context(), 0, 100)
	require.NoError(t, err)
	require.Len(t, entries, accounts)
	assert.EqualValues(t, accounts, entries[accounts-1].Cursor)
}

// selectLeftovers lists what a session keeps between transactions. The settings
// that it leaves out are PgBouncer's own, and those that every transaction sets anew.
const selectLeftovers = `SELECT name FROM pg_settings WHERE source = 'session' AND name NOT IN
		('client_encoding', 'DateStyle', 'TimeZone', 'standard_conforming_strings', 'application_name',
		'transaction_isolation', 'transaction_read_only')
	UNION ALL SELECT statement FROM pg_prepared_statements WHERE statement <> current_query()
	UNION ALL SELECT 'an advisory lock' FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()`

// checkSessionsAreClean sees every session of the pooler, by keeping a transaction open on each.
func checkSessionsAreClean(t *testing.T, at journaltest.Location) {
	other := openLibPQ(t, at)
	sessions := selectTexts(t, other, "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND backend_type = 'client backend'")
	require.NotEmpty(t, sessions)
	for range sessions {
		tx, err := other.Begin()
		require.NoError(t, err)
		defer tx.Rollback() //nolint:errcheck // it changes nothing
		assert.Empty(t, selectTexts(t, tx, selectLeftovers))
	}
}

func TestAWrappedDriverWorksBehindPgBouncer(t *testing.T) {
	at := journaltest.Pooled(t)
	wrap := func(conn *stdlib.Conn) driver.Conn { return struct{ queryingConn }{conn} }
	j, err := sqljournal.Open(t.Context(), openWrapped(t, at, wrap))
	require.NoError(t, err)
	useEveryStatement(t, j)
	checkConcurrentWrites(t, j, 20)
	checkSessionsAreClean(t, at)
}

// checkCancelledCalls ends calls at every stage. A statement left in a session would fail a later call.
func checkCancelledCalls(t *testing.T, j *journal.Journal) {
	var callers sync.WaitGroup
	for caller := range 4 {
		callers.Go(func() {
			for i := range 25 {
				ctx, cancel := context.WithTimeout(t.Context(), time.Duration(i)*200*time.Microsecond)
				_ = claimAndFinish(ctx, j, fmt.Sprint("cancelled-", caller, "-", i))
				cancel()
			}
		})
	}
	callers.Wait()
}
