package journal_test

import (
	"net"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/maxpaygo/maxpay-go/internal/journaltest"
	"github.com/maxpaygo/maxpay-go/journal"
)

func TestPostgresOverridesSessionDefaults(t *testing.T) {
	at := journaltest.Postgres(t) + "&synchronous_commit=off&default_transaction_isolation=serializable"
	j := at.MustOpen(t)
	_, err := at.DB(t).Exec(`
		CREATE FUNCTION durable() RETURNS trigger LANGUAGE plpgsql AS
			$$ BEGIN ASSERT current_setting('synchronous_commit') = 'on'; RETURN NULL; END $$;
		CREATE CONSTRAINT TRIGGER at_commit AFTER INSERT OR UPDATE ON maxpay_journal
			INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION durable()`)
	require.NoError(t, err)
	var g errgroup.Group
	for range 8 {
		g.Go(func() error { return increment(t.Context(), j, 5) })
	}
	require.NoError(t, g.Wait())
	assert.Equal(t, 40, get(t, j, counter).Status)
}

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
