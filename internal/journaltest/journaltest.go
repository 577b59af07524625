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

// PostgresVariable names the environment variable that holds the postgres://
// URL of a server for tests.
const PostgresVariable = "MAXPAY_TEST_POSTGRES"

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
	server := Location(os.Getenv(PostgresVariable))
	if server == "" {
		t.Skip("set " + PostgresVariable + " to test on PostgreSQL")
	}
	u, err := url.Parse(string(server))
	require.True(t, err == nil && server.IsPostgres(), "%s must be a postgres:// URL", PostgresVariable)

	schema := "test_" + strings.ToLower(rand.Text())
	db := server.DB(t)
	_, err = db.Exec("CREATE SCHEMA " + schema)
	require.NoError(t, err)
	t.Cleanup(func() {
		_, err := db.Exec("DROP SCHEMA " + schema + " CASCADE")
		require.NoError(t, err)
	})
	query := u.Query()
	query.Set("search_path", schema)
	u.RawQuery = query.Encode()
	return Location(u.String())
}
