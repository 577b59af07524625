package journal_test

import (
	"crypto/rand"
	"database/sql"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/maxpaygo/maxpay-go/internal/journaltest"
	"github.com/maxpaygo/maxpay-go/journal/sqljournal"
)

// migrationTexts reads the repository's files, as a migration tool does.
func migrationTexts(t *testing.T) (texts []string) {
	dir := os.DirFS("sqljournal/migrations")
	names, err := fs.Glob(dir, "*")
	require.NoError(t, err)
	for _, name := range names {
		text, err := fs.ReadFile(dir, name)
		require.NoError(t, err)
		texts = append(texts, string(text))
	}
	return texts
}

func runEach(t *testing.T, db *sql.DB, texts []string) {
	for _, text := range texts {
		execute(t, db, text)
	}
}

// describeSchema lists the version and every column, index and constraint.
func describeSchema(t *testing.T, at journaltest.Location) []string {
	return selectTexts(t, at.DB(t), `
		SELECT concat_ws(' ', table_name, ordinal_position, column_name, data_type, is_nullable, column_default)
			FROM information_schema.columns WHERE table_schema = current_schema()
		UNION ALL SELECT replace(indexdef, current_schema(), '') FROM pg_indexes WHERE schemaname = current_schema()
		UNION ALL SELECT conname || pg_get_constraintdef(oid) FROM pg_constraint WHERE connamespace = current_schema()::regnamespace
		UNION ALL SELECT 'version ' || version FROM maxpay_journal_schema
		ORDER BY 1`)
}

func TestTheFilesAndTheCodeBuildTheSameDatabase(t *testing.T) {
	byCode := journaltest.Postgres(t)
	byCode.MustOpen(t)
	want := describeSchema(t, byCode)
	require.Contains(t, want, "version 3")
	texts := migrationTexts(t)

	byFiles := journaltest.Postgres(t)
	runEach(t, byFiles.DB(t), texts)
	assert.Equal(t, want, describeSchema(t, byFiles))

	t.Run("from a stored version 1", func(t *testing.T) {
		dump, err := os.ReadFile("testdata/v1.sql")
		require.NoError(t, err)
		at := journaltest.Postgres(t)
		execute(t, at.DB(t), string(dump))
		runEach(t, at.DB(t), texts[1:])
		assert.Equal(t, want, describeSchema(t, at))
		j, err := sqljournal.Open(t.Context(), openLibPQ(t, at), sqljournal.NoMigrate)
		require.NoError(t, err)
		checkVersion1Entries(t, j)
	})
}

func TestAMigrationCannotBePassedOver(t *testing.T) {
	db := journaltest.Postgres(t).DB(t)
	texts := migrationTexts(t)
	execute(t, db, texts[0])
	_, err := db.Exec(texts[2])
	require.ErrorContains(t, err, "maxpay_journal_schema")
	runEach(t, db, texts[1:])
}

func TestNoMigrateNamesTheMissingFiles(t *testing.T) {
	db := journaltest.Postgres(t).DB(t)
	execute(t, db, migrationTexts(t)[0])
	_, err := sqljournal.Open(t.Context(), db, sqljournal.NoMigrate)
	require.ErrorContains(t, err, "at version 1, so the owner of its tables must run 0002_maxpay_attempts.up.sql, 0003_maxpay_books.up.sql")
	assert.Equal(t, []string{"1"}, selectTexts(t, db, "SELECT version FROM maxpay_journal_schema"))
}

func TestARoleThatCannotChangeTablesUsesAJournalMadeFromTheFiles(t *testing.T) {
	texts := migrationTexts(t)
	eachWay(t, func(t *testing.T, open openJournal) {
		at := journaltest.Postgres(t)
		owner := at.DB(t)
		role := "test_" + strings.ToLower(rand.Text())
		schema := selectTexts(t, owner, "SELECT current_schema()")[0]
		execute(t, owner, "CREATE ROLE "+role+"; GRANT USAGE ON SCHEMA "+schema+" TO "+role)
		t.Cleanup(func() { execute(t, owner, "DROP OWNED BY "+role+"; DROP ROLE "+role) })
		asRole := at + "&role=" + journaltest.Location(role)

		_, err := open(t, asRole)
		require.ErrorContains(t, err, "must run 0001_maxpay_journal.up.sql")

		runEach(t, owner, texts[:2])
		_, err = open(t, asRole)
		require.ErrorContains(t, err, "reading its schema version")
		require.ErrorContains(t, err, "permission denied")

		execute(t, owner, "GRANT SELECT ON maxpay_journal_schema TO "+role)
		_, err = open(t, asRole)
		require.ErrorContains(t, err, "must run 0003_maxpay_books.up.sql")

		runEach(t, owner, texts[2:])
		execute(t, owner, `GRANT SELECT, INSERT, UPDATE, DELETE
			ON maxpay_journal, maxpay_books, maxpay_book_entries, maxpay_book_items, maxpay_book_facts TO `+role)
		useEveryStatement(t, open.must(t, asRole))
	})
}
