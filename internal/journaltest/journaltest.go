// Package journaltest gives tests a fresh journal on each database.
package journaltest

import (
	"context"
	"crypto/rand"
	"database/sql"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/maxpaygo/maxpay-go/journal"
)

const (
	// PostgresVariable names the environment variable that holds the postgres://
	// URL of a server for tests.
	PostgresVariable = "MAXPAY_TEST_POSTGRES"
	// pgBouncerVariable holds the URL of a PgBouncer, in transaction mode, for every database of that server.
	pgBouncerVariable = "MAXPAY_TEST_PGBOUNCER"
	// requireVariable, if set, fails the tests that would be skipped for want of a server.
	requireVariable = "MAXPAY_TEST_REQUIRE_SERVERS"
)

// Location is a SQLite path or a postgres:// URL. It is a string so that a
// child process can take it from its environment.
type Location string

// IsPostgres reports whether the location is a PostgreSQL URL.
func (l Location) IsPostgres() bool {
	return strings.HasPrefix(string(l), "postgres://") || strings.HasPrefix(string(l), "postgresql://")
}

// Open opens the journal at the location.
func (l Location) Open(ctx context.Context) (*journal.Journal, error) {
	if l.IsPostgres() {
		return journal.OpenPostgres(ctx, string(l))
	}
	return journal.Open(ctx, string(l))
}

// MustOpen opens the journal until the test ends.
func (l Location) MustOpen(t testing.TB) *journal.Journal {
	t.Helper()
	j, err := l.Open(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, j.Close()) })
	return j
}

// DB opens the database behind the journal until the test ends.
func (l Location) DB(t testing.TB) *sql.DB {
	t.Helper()
	driver := "sqlite"
	if l.IsPostgres() {
		driver = "pgx"
	}
	db, err := sql.Open(driver, string(l))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return db
}

// Each runs test as a subtest or sub-benchmark for each database, on a fresh location.
func Each[T interface {
	testing.TB
	Run(string, func(T)) bool
}](t T, test func(T, Location)) {
	t.Run("sqlite", func(t T) { test(t, SQLite(t)) })
	t.Run("postgres", func(t T) { test(t, Postgres(t)) })
}

// SQLite returns the path of a file that does not exist yet.
func SQLite(t testing.TB) Location {
	return Location(filepath.Join(t.TempDir(), "journal.db"))
}

// Postgres returns the URL of an empty schema, which is dropped when the test
// ends. It skips the test if [PostgresVariable] is not set.
func Postgres(t testing.TB) Location {
	t.Helper()
	u := serverURL(t, PostgresVariable)
	schema := create(t, "SCHEMA", "CASCADE")
	query := u.Query()
	query.Set("search_path", schema)
	u.RawQuery = query.Encode()
	return Location(u.String())
}

// Pooled returns the URL of an empty database behind PgBouncer, which takes no
// search_path. The database has the settings, each written as "name = value",
// and is dropped when the test ends. It skips the test if there is no PgBouncer.
func Pooled(t testing.TB, settings ...string) Location {
	t.Helper()
	u := serverURL(t, pgBouncerVariable)
	database := create(t, "DATABASE", "WITH (FORCE)")
	admin := Location(serverURL(t, PostgresVariable).String()).DB(t)
	for _, setting := range settings {
		_, err := admin.Exec("ALTER DATABASE " + database + " SET " + setting)
		require.NoError(t, err)
	}
	u.Path = "/" + database
	return Location(u.String())
}

// create makes an object with a random name, until the test ends.
func create(t testing.TB, kind, dropOptions string) string {
	name := "test_" + strings.ToLower(rand.Text())
	admin := Location(serverURL(t, PostgresVariable).String()).DB(t)
	_, err := admin.Exec("CREATE " + kind + " " + name)
	require.NoError(t, err)
	t.Cleanup(func() {
		_, err := admin.Exec("DROP " + kind + " " + name + " " + dropOptions)
		require.NoError(t, err)
	})
	return name
}

func serverURL(t testing.TB, variable string) *url.URL {
	t.Helper()
	server := Location(os.Getenv(variable))
	if server == "" {
		require.Empty(t, os.Getenv(requireVariable), "%s is set, so %s must be", requireVariable, variable)
		t.Skip("set " + variable + " to run this test")
	}
	u, err := url.Parse(string(server))
	require.True(t, err == nil && server.IsPostgres(), "%s must be a postgres:// URL", variable)
	return u
}
