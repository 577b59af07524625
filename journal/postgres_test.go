package journal_test

import (
	"context"
	"net"
	"net/url"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/maxpaygo/maxpay-go/internal/journaltest"
	"github.com/maxpaygo/maxpay-go/internal/proxytest"
	"github.com/maxpaygo/maxpay-go/journal"
	"github.com/maxpaygo/maxpay-go/journal/internal/engine"
)

func TestPostgresErrorsHoldNoPassword(t *testing.T) {
	check := func(t *testing.T, dsn, want string) {
		_, err := journal.OpenPostgres(t.Context(), dsn)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "s3cret")
	}
	l, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	_, port, err := net.SplitHostPort(l.Addr().String())
	require.NoError(t, err)
	require.NoError(t, l.Close())
	for dsn, want := range map[string]string{
		"": "not valid",
		"postgres://erp:s3cret%zz@127.0.0.1:" + port + "/erp":    "not valid",
		"postgres://erp:s3cret@127.0.0.1:" + port + "/erp":       "host and port",
		"host=127.0.0.1 port=" + port + " password = 's3cret":    "not valid",
		"host=127.0.0.1 port=" + port + " user= password=s3cret": "host and port",
	} {
		check(t, dsn, want)
	}
	t.Run("refused by the server", func(t *testing.T) {
		check(t, string(journaltest.Postgres(t))+"&dbname=s3cret", "the database does not exist")
	})
}

func TestPostgresThatStopsAnsweringFailsEveryOperation(t *testing.T) {
	at := journaltest.Postgres(t)
	at.MustOpen(t)
	proxy := newProxy(t, at)
	dsn := withAddress(t, at, proxy.Addr())

	setPostgresTimeout(t, 2*time.Second)
	j := dsn.MustOpen(t)
	e := store(t, j, entry("k", ""))
	fillPool(t, at, j)

	proxy.Silence()
	ctx := t.Context()
	var operations errgroup.Group
	for _, operation := range []func() error{
		func() error { _, err := j.Get(ctx, e.EntryID); return err },
		func() error { _, err := j.Swap(ctx, e); return err },
		func() error { _, err := j.Now(ctx); return err },
		func() error { _, err := j.InDoubt(ctx); return err },
		func() error { _, err := j.Prune(ctx, monday); return err },
		func() error { _, err := journal.OpenPostgres(ctx, string(dsn)); return err },
	} {
		operations.Go(func() error {
			err := operation()
			assert.ErrorContains(t, err, "PostgreSQL did not answer within 2s")
			assert.NotErrorIs(t, err, context.DeadlineExceeded)
			return nil
		})
	}
	require.NoError(t, operations.Wait())

	proxy.AcceptNew()
	assert.Equal(t, e, get(t, j, e.EntryID), "the dead connections must be gone")
}

// fillPool leaves j with ten idle connections, by making ten reads wait for a lock.
func fillPool(t *testing.T, at journaltest.Location, j *journal.Journal) {
	lock, err := at.DB(t).Begin()
	require.NoError(t, err)
	defer lock.Rollback() //nolint:errcheck // it matters only if the test has failed
	_, err = lock.Exec("LOCK TABLE maxpay_journal")
	require.NoError(t, err)
	var reads errgroup.Group
	for range 10 {
		reads.Go(func() error { _, err := j.Get(t.Context(), counter); return err })
	}
	require.Eventually(t, func() bool {
		var waiting int
		err := lock.QueryRow("SELECT count(*) FROM pg_locks WHERE relation = 'maxpay_journal'::regclass AND NOT granted").Scan(&waiting)
		return err == nil && waiting == 10
	}, 5*time.Second, 5*time.Millisecond)
	require.NoError(t, lock.Commit())
	require.NoError(t, reads.Wait())
}

func TestTheDatabaseTellsTheTime(t *testing.T) {
	journaltest.Each(t, func(t *testing.T, at journaltest.Location) {
		now, err := at.MustOpen(t).Now(t.Context())
		require.NoError(t, err)
		assert.WithinDuration(t, time.Now(), now, time.Minute)
	})
}

// setPostgresTimeout applies to the journals that are opened until the test ends.
func setPostgresTimeout(t *testing.T, timeout time.Duration) {
	previous := engine.PostgresTimeout
	engine.PostgresTimeout = timeout
	t.Cleanup(func() { engine.PostgresTimeout = previous })
}

func serverAddress(t *testing.T, at journaltest.Location) (network, address string) {
	server, err := pgconn.ParseConfig(string(at))
	require.NoError(t, err)
	return pgconn.NetworkAddress(server.Host, server.Port)
}

func newProxy(t *testing.T, at journaltest.Location) *proxytest.Proxy {
	network, address := serverAddress(t, at)
	return proxytest.New(t, network, address)
}

// withAddress returns the same database at a proxy's address.
func withAddress(t *testing.T, at journaltest.Location, address string) journaltest.Location {
	dsn, err := url.Parse(string(at))
	require.NoError(t, err)
	query := dsn.Query()
	query.Del("host")
	query.Del("port")
	dsn.Host, dsn.RawQuery = address, query.Encode()
	return journaltest.Location(dsn.String())
}
