package journal_test

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	_ "github.com/lib/pq"
	"github.com/stretchr/testify/require"

	"github.com/maxpaygo/maxpay-go/internal/journaltest"
	"github.com/maxpaygo/maxpay-go/journal"
	"github.com/maxpaygo/maxpay-go/journal/sqljournal"
)

// openPool opens a program's own pool, with default settings, until the test ends.
type openPool func(*testing.T, journaltest.Location) *sql.DB

var pools = map[string]openPool{
	"pgx":         func(t *testing.T, at journaltest.Location) *sql.DB { return at.DB(t) },
	"pgxpool":     openPgxPool,
	"libpq":       openLibPQ,
	"wrapped pgx": openWrappedPgx,
}

func eachPool(t *testing.T, test func(*testing.T, openPool)) {
	for name, open := range pools {
		t.Run(name, func(t *testing.T) { test(t, open) })
	}
}

// openJournal opens a journal until the test ends.
type openJournal func(*testing.T, journaltest.Location) (*journal.Journal, error)

// eachWay runs a test for each way to reach a journal in PostgreSQL.
func eachWay(t *testing.T, test func(*testing.T, openJournal)) {
	t.Run("OpenPostgres", func(t *testing.T) {
		test(t, func(t *testing.T, at journaltest.Location) (*journal.Journal, error) {
			j, err := at.Open(t.Context())
			if err == nil {
				t.Cleanup(func() { require.NoError(t, j.Close()) })
			}
			return j, err
		})
	})
	eachPool(t, func(t *testing.T, open openPool) {
		test(t, func(t *testing.T, at journaltest.Location) (*journal.Journal, error) {
			return sqljournal.Open(t.Context(), open(t, at))
		})
	})
}

func (open openJournal) must(t *testing.T, at journaltest.Location) *journal.Journal {
	t.Helper()
	j, err := open(t, at)
	require.NoError(t, err)
	return j
}

func closeAtEnd(t *testing.T, db *sql.DB) *sql.DB {
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func openLibPQ(t *testing.T, at journaltest.Location) *sql.DB {
	db, err := sql.Open("postgres", string(at))
	require.NoError(t, err)
	return closeAtEnd(t, db)
}

func openPgxPool(t *testing.T, at journaltest.Location) *sql.DB {
	pool, err := pgxpool.New(t.Context(), string(at))
	require.NoError(t, err)
	t.Cleanup(pool.Close)
	return closeAtEnd(t, stdlib.OpenDBFromPool(pool))
}

// queryingConn is the least that a driver needs to run a statement without Prepare.
type queryingConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ExecerContext
	driver.QueryerContext
}

// openWrappedPgx hides pgx's types and passes the calls on, as a tracing library does.
func openWrappedPgx(t *testing.T, at journaltest.Location) *sql.DB {
	return openWrapped(t, at, func(conn *stdlib.Conn) driver.Conn {
		return struct {
			queryingConn
			driver.NamedValueChecker
		}{conn, conn}
	})
}

func openWrapped(t *testing.T, at journaltest.Location, wrap func(*stdlib.Conn) driver.Conn) *sql.DB {
	config, err := pgx.ParseConfig(string(at))
	require.NoError(t, err)
	return closeAtEnd(t, sql.OpenDB(wrappingConnector{stdlib.GetConnector(*config), wrap}))
}

type wrappingConnector struct {
	inner driver.Connector
	wrap  func(*stdlib.Conn) driver.Conn
}

func (c wrappingConnector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.inner.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return c.wrap(conn.(*stdlib.Conn)), nil
}

func (c wrappingConnector) Driver() driver.Driver { return struct{ driver.Driver }{c.inner.Driver()} }

func execute(t *testing.T, db *sql.DB, statements string) {
	t.Helper()
	_, err := db.Exec(statements)
	require.NoError(t, err)
}

// selectTexts returns the one column of a query.
func selectTexts(t *testing.T, db interface {
	Query(string, ...any) (*sql.Rows, error)
}, query string) (texts []string) {
	t.Helper()
	rows, err := db.Query(query)
	require.NoError(t, err)
	defer rows.Close()
	for rows.Next() {
		var text string
		require.NoError(t, rows.Scan(&text))
		texts = append(texts, text)
	}
	require.NoError(t, rows.Err())
	return texts
}
