package journal_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/internal/journaltest"
	"github.com/maxpaygo/maxpay-go/journal"
	"github.com/maxpaygo/maxpay-go/journal/internal/engine"
	"github.com/maxpaygo/maxpay-go/journal/sqljournal"
)

// useEveryStatement needs an empty journal. It leaves out Prune, which is slow.
func useEveryStatement(t *testing.T, j *journal.Journal) {
	ctx := t.Context()
	e := store(t, j, entry("k", idem.InDoubt))
	listed, err := j.InDoubt(ctx)
	require.NoError(t, err)
	assert.Equal(t, []idem.Entry{e}, listed)
	require.NoError(t, j.SettleApplied(ctx, e.EntryID, []byte(`{"id":1}`)))
	now, err := j.Now(ctx)
	require.NoError(t, err)
	assert.WithinDuration(t, time.Now(), now, time.Minute)

	books := j.Books("url", "acme")
	_, err = books.Append(ctx, []sqljournal.BookEntry{bookEntry(1, 1, 60), bookEntry(1, 2, -60)})
	require.NoError(t, err)
	_, err = books.Append(ctx, []sqljournal.BookEntry{bookEntry(1, 2, 10)})
	require.ErrorIs(t, err, sqljournal.ErrBooksChanged)
	entries, err := books.EntriesAfter(ctx, 1, 10)
	require.NoError(t, err)
	assert.Equal(t, []sqljournal.BookEntry{{AccountID: 1, Number: 2, Cursor: 2, Body: "{}"}}, entries)
	count, err := books.EntryCount(ctx, 1)
	require.NoError(t, err)
	assert.EqualValues(t, 2, count)
	owners, err := books.ItemAccounts(ctx, "deposit", "7")
	require.NoError(t, err)
	assert.Equal(t, map[string]int64{"7": 1}, owners)

	facts := []sqljournal.Fact{{AccountID: 1, Kind: "kept", Noted: monday}, {AccountID: 1, Kind: "removed", Noted: monday}}
	require.NoError(t, books.UpdateFacts(ctx, facts, facts[1:]))
	stored, err := books.AccountFacts(ctx, 1)
	require.NoError(t, err)
	assert.Equal(t, facts[:1], stored)
}

func TestAPoolOfOneConnectionIsEnoughAndStaysTheCallers(t *testing.T) {
	eachPool(t, func(t *testing.T, open openPool) {
		db := open(t, journaltest.Postgres(t))
		db.SetMaxOpenConns(1)
		j, err := sqljournal.Open(t.Context(), db)
		require.NoError(t, err)
		useEveryStatement(t, j)
		var writers errgroup.Group
		for range 4 {
			writers.Go(func() error { return increment(t.Context(), j, 2) })
		}
		require.NoError(t, writers.Wait())
		assert.Equal(t, 8, get(t, j, counter).Status)

		require.NoError(t, j.Close())
		assert.Equal(t, 1, db.Stats().MaxOpenConnections)
		assert.Zero(t, db.Stats().InUse)
		assert.Empty(t, selectTexts(t, db, selectLeftovers))
	})
}

func TestAFailedOpenLeavesThePoolOpen(t *testing.T) {
	db := journaltest.Postgres(t).DB(t)
	_, err := sqljournal.Open(t.Context(), db, sqljournal.MustExist)
	require.ErrorContains(t, err, "not a journal")
	assert.NoError(t, db.Ping())
}

func TestOpenRefusesWhatIsNoPostgresPool(t *testing.T) {
	_, err := sqljournal.Open(t.Context(), nil)
	assert.ErrorContains(t, err, "is nil")
	_, err = sqljournal.Open(t.Context(), journaltest.SQLite(t).DB(t))
	assert.ErrorContains(t, err, "opening the PostgreSQL journal")
}

func TestATimeoutLeavesThePoolsConnectionsAlone(t *testing.T) {
	at := journaltest.Postgres(t)
	at.MustOpen(t)
	proxy := newProxy(t, at)
	db := openLibPQ(t, withAddress(t, at, proxy.Addr())) // the driver that ignores its context
	setPostgresTimeout(t, 2*time.Second)
	j, err := sqljournal.Open(t.Context(), db)
	require.NoError(t, err)
	spare, err := db.Conn(t.Context())
	require.NoError(t, err)
	get(t, j, counter)
	require.NoError(t, spare.Close())

	proxy.Silence()
	_, err = j.Get(t.Context(), counter)
	assert.ErrorContains(t, err, "did not answer within 2s, or the pool had no free connection")
	assert.Equal(t, 1, db.Stats().Idle)
}

func TestTheLoserOfASwapGetsFalseAtAnyIsolationLevel(t *testing.T) {
	for _, level := range []string{"serializable", "repeatable%20read"} {
		t.Run(level, func(t *testing.T) {
			eachWay(t, func(t *testing.T, open openJournal) {
				at := journaltest.Postgres(t)
				j := open.must(t, at+"&default_transaction_isolation="+journaltest.Location(level))
				e := store(t, j, entry("k", idem.InDoubt))
				swap := func() error {
					swapped, err := j.Swap(t.Context(), e)
					assert.False(t, swapped)
					return err
				}
				const rival = "UPDATE maxpay_journal SET version = version + 1"
				assert.NoError(t, behindRival(t, at, rival, swap), "an update")
				e.Version = 0
				assert.NoError(t, behindRival(t, at, rival, swap), "an insert")

				checkBooksWork(t, j)
				assert.NoError(t, behindRival(t, at, "UPDATE maxpay_books SET last_cursor = 5", func() error {
					_, err := j.Books("url", "acme").Append(t.Context(), []sqljournal.BookEntry{{AccountID: 2, Number: 1}})
					return err
				}), "the books")
			})
		})
	}
}

// behindRival commits a statement once write is waiting for its locks.
func behindRival(t *testing.T, at journaltest.Location, statement string, write func() error) error {
	rival, err := at.DB(t).Begin()
	require.NoError(t, err)
	defer rival.Rollback() //nolint:errcheck // it matters only if the test has failed
	_, err = rival.Exec(statement)
	require.NoError(t, err)
	var writer errgroup.Group
	writer.Go(write)
	require.Eventually(t, func() bool {
		var waiting bool
		err := rival.QueryRow("SELECT count(*) > 0 FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY (pg_blocking_pids(pid))").Scan(&waiting)
		return err == nil && waiting
	}, 10*time.Second, 5*time.Millisecond)
	require.NoError(t, rival.Commit())
	return writer.Wait()
}

func TestCommitsAreDurableWithSynchronousCommitOff(t *testing.T) {
	eachWay(t, func(t *testing.T, open openJournal) {
		at := journaltest.Postgres(t)
		j := open.must(t, at+"&synchronous_commit=off")
		db := at.DB(t)
		execute(t, db, `CREATE FUNCTION durable() RETURNS trigger LANGUAGE plpgsql AS
			$$ BEGIN ASSERT current_setting('synchronous_commit') = 'on'; RETURN NULL; END $$`)
		for _, table := range []string{"maxpay_journal", "maxpay_book_entries", "maxpay_book_facts"} {
			execute(t, db, `CREATE CONSTRAINT TRIGGER at_commit AFTER INSERT OR UPDATE OR DELETE ON `+table+`
				INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION durable()`)
		}
		useEveryStatement(t, j)
	})
}

func TestTextStaysTextWhateverTheServersFormats(t *testing.T) {
	texts := []string{"", "O'Brien", `\`, `\'`, `''`, `a\x27b`, `\\x41`, "$1 $2 $99", "'; SELECT 1; --", "/* $$", "Ñandú €😀", "a\r\n\tb", "%s %!", "007"}
	eachWay(t, func(t *testing.T, open openJournal) {
		j := open.must(t, journaltest.Postgres(t)+"&standard_conforming_strings=off&backslash_quote=off&bytea_output=escape")
		books := j.Books("url", "acme")
		for i, text := range texts {
			e := entry(text+"\x00\xff", idem.State(text))
			e.BodyDigest, e.Result, e.Status = text, []byte("\x00"+text), -i
			e = store(t, j, e)
			assert.Equal(t, e, get(t, j, e.EntryID))

			account, item := int64(i), text+fmt.Sprint(i)
			uses := []sqljournal.Use{{Kind: text, Item: item}}
			_, err := books.Append(t.Context(), []sqljournal.BookEntry{{AccountID: account, Number: 1, Body: text, Uses: uses}})
			require.NoError(t, err)
			entries, err := books.AccountEntries(t.Context(), account)
			require.NoError(t, err)
			assert.Equal(t, text, entries[0].Body)
			owners, err := books.ItemAccounts(t.Context(), text, text)
			require.NoError(t, err)
			assert.Equal(t, map[string]int64{item: account}, owners)
		}
		for _, text := range []string{"a\x00b", "a\xc3'"} {
			_, err := books.Append(t.Context(), []sqljournal.BookEntry{{AccountID: 99, Number: 1, Body: text}})
			assert.ErrorContains(t, err, "invalid byte sequence")
		}
	})
}

func TestTheTimeIsReadInAnyDateStyle(t *testing.T) {
	now, err := (journaltest.Postgres(t) + "&datestyle=SQL,DMY").MustOpen(t).Now(t.Context())
	require.NoError(t, err)
	assert.WithinDuration(t, time.Now(), now, time.Minute)
}

func TestRoundTripsOfAReadOrAWrite(t *testing.T) {
	count := func(t *testing.T, open func(journaltest.Location) *journal.Journal) (write, read int64) {
		at := journaltest.Postgres(t)
		address, sent := countMessages(t, at)
		j := open(withAddress(t, at, address))
		// The least of several, since pgx pings a connection now and then.
		var writes, reads []int64
		for i := range 5 {
			sent.Store(0)
			e := store(t, j, entry(strings.Repeat("k", i), idem.InDoubt))
			writes = append(writes, sent.Swap(0))
			get(t, j, e.EntryID)
			reads = append(reads, sent.Swap(0))
		}
		return slices.Min(writes), slices.Min(reads)
	}
	write, read := count(t, func(at journaltest.Location) *journal.Journal { return at.MustOpen(t) })
	assert.Equal(t, []int64{1, 1}, []int64{write, read})

	eachPool(t, func(t *testing.T, open openPool) {
		write, read := count(t, func(at journaltest.Location) *journal.Journal {
			j, err := sqljournal.Open(t.Context(), open(t, at))
			require.NoError(t, err)
			return j
		})
		assert.LessOrEqual(t, max(write, read), int64(6)) // lib/pq sends the end of a statement in two parts
	})
}

func TestValuesStayOutOfAStatementsText(t *testing.T) {
	eachWay(t, func(t *testing.T, open openJournal) {
		at := journaltest.Postgres(t)
		j := open.must(t, at)
		execute(t, at.DB(t), `CREATE FUNCTION bound() RETURNS trigger LANGUAGE plpgsql AS
			$$ BEGIN ASSERT current_query() LIKE '%$' || '20%'; RETURN NULL; END $$;
			CREATE TRIGGER bound AFTER INSERT ON maxpay_journal FOR EACH ROW EXECUTE FUNCTION bound()`)
		store(t, j, entry("k", idem.Done))
	})
}

// countMessages starts a proxy that counts the times that its clients send something.
func countMessages(t *testing.T, at journaltest.Location) (proxyAddress string, sent *atomic.Int64) {
	network, address := serverAddress(t, at)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	sent = new(atomic.Int64)
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			server, err := net.Dial(network, address)
			if err != nil {
				_ = client.Close()
				continue
			}
			go copyAndClose(server, io.TeeReader(client, writeCounter{sent}))
			go copyAndClose(client, server)
		}
	}()
	return listener.Addr().String(), sent
}

func copyAndClose(to net.Conn, from io.Reader) {
	_, _ = io.Copy(to, from)
	_ = to.Close()
}

type writeCounter struct{ writes *atomic.Int64 }

func (c writeCounter) Write(p []byte) (int, error) {
	c.writes.Add(1)
	return len(p), nil
}

// A rollback by database/sql would come before the statements are closed, or cost the connection.
func TestACancelledTransactionEndsInOrder(t *testing.T) {
	eachPool(t, func(t *testing.T, open openPool) {
		db := open(t, journaltest.Postgres(t))
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		err := engine.Borrow(db).Transact(ctx, func(ctx context.Context, tx engine.Tx) error {
			if _, err := tx.ExecContext(ctx, "SELECT $1::int", 1); err != nil {
				return err
			}
			cancel()
			assert.Never(t, func() bool { return db.Stats().InUse == 0 }, 50*time.Millisecond, 5*time.Millisecond)
			return ctx.Err()
		})
		require.ErrorIs(t, err, context.Canceled)
		assert.Empty(t, selectTexts(t, db, selectLeftovers))
	})
}
