package journal_test

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/internal/journaltest"
	"github.com/maxpaygo/maxpay-go/journal"
)

const childVariable = "MAXPAY_TEST_CHILD_JOURNAL"

func TestProcessesCreateOneJournalAtOnce(t *testing.T) {
	const processes, opens, each = 4, 2, 5
	if at := journaltest.Location(os.Getenv(childVariable)); at != "" {
		_, err := io.ReadAll(os.Stdin) // ends for all the children together
		require.NoError(t, err)
		var g errgroup.Group
		for range opens {
			g.Go(func() error {
				j, err := at.Open(t.Context()) // left open, as by a crash
				if err != nil {
					return err
				}
				return increment(t.Context(), j, each)
			})
		}
		require.NoError(t, g.Wait())
		return
	}
	run := "-test.run=^" + t.Name() + "$"
	journaltest.Each(t, func(t *testing.T, at journaltest.Location) {
		gate, start, err := os.Pipe()
		require.NoError(t, err)
		defer gate.Close()
		time.AfterFunc(200*time.Millisecond, func() { start.Close() })
		var g errgroup.Group
		for range processes {
			g.Go(func() error {
				child := exec.CommandContext(t.Context(), os.Args[0], run)
				child.Stdin, child.Env = gate, append(os.Environ(), childVariable+"="+string(at))
				out, err := child.CombinedOutput()
				t.Logf("%s", out)
				return err
			})
		}
		require.NoError(t, g.Wait())
		assert.Equal(t, processes*opens*each, get(t, at.MustOpen(t), counter).Status)
	})
}

func TestNewerSchemaIsRefused(t *testing.T) {
	journaltest.Each(t, func(t *testing.T, at journaltest.Location) {
		at.MustOpen(t)
		_, err := at.DB(t).Exec("UPDATE maxpay_journal_schema SET version = 99")
		require.NoError(t, err)
		_, err = at.Open(t.Context())
		assert.ErrorContains(t, err, "schema version 99 and this release reads version 3: upgrade")
	})
}

// Users have files like testdata/v1.db, so it is never to be made again.
func TestStoredVersion1Opens(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata")))
	j := journaltest.Location(filepath.Join(dir, "v1.db")).MustOpen(t)
	checkVersion1Entries(t, j)
}

// testdata/v1.sql has the same tables and rows for PostgreSQL.
func TestStoredVersion1OpensInPostgres(t *testing.T) {
	at := journaltest.Postgres(t)
	dump, err := os.ReadFile("testdata/v1.sql")
	require.NoError(t, err)
	_, err = at.DB(t).Exec(string(dump))
	require.NoError(t, err)

	var replicas errgroup.Group
	for range 4 {
		replicas.Go(func() error {
			j, err := at.Open(t.Context())
			if err != nil {
				return err
			}
			return j.Close()
		})
	}
	require.NoError(t, replicas.Wait())
	checkVersion1Entries(t, at.MustOpen(t))
}

func checkVersion1Entries(t *testing.T, j *journal.Journal) {
	checkBooksWork(t, j)
	done, doubt := entry("erp-demo-transfer-Ñ1", idem.Done), entry("erp-demo-transfer-2", idem.InDoubt)
	done.Status, done.Result, done.Version, doubt.Version = 201, []byte(`{"id":123}`), 2, 1
	assert.Equal(t, done, get(t, j, done.EntryID))
	listed, err := j.InDoubt(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []idem.Entry{doubt}, listed)
	assert.NoError(t, j.SettleNotApplied(t.Context(), doubt.EntryID))
	store(t, j, entry("new", idem.InDoubt))
}

func TestOpenTakesThePathLiterally(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs POSIX file names and modes")
	}
	for _, name := range []string{"a b.db", "a?mode=memory", "a#b", "100%", "a%20b", "año&x=+", ":memory:", "file:a.db"} {
		t.Chdir(t.TempDir())
		store(t, journaltest.Location(name).MustOpen(t), entry("k", idem.InDoubt))
		files, err := os.ReadDir(".")
		require.NoError(t, err)
		modes := map[string]os.FileMode{}
		for _, f := range files {
			info, err := f.Info()
			require.NoError(t, err)
			modes[f.Name()] = info.Mode()
		}
		assert.Equal(t, map[string]os.FileMode{name: 0o600, name + "-wal": 0o600, name + "-shm": 0o600}, modes)
	}
}

func TestOpenRefusesWhatIsNoJournal(t *testing.T) {
	dir := t.TempDir()
	const content = "legalNumber,amount\n"
	other := filepath.Join(dir, "invoices.csv")
	require.NoError(t, os.WriteFile(other, []byte(content), 0o600))
	for path, want := range map[string]string{
		"":                                 "the path is empty",
		dir:                                "journal: opening",
		filepath.Join(dir, "missing/a.db"): "missing",
		other:                              "not a database",
	} {
		_, err := journal.Open(t.Context(), path)
		assert.ErrorContains(t, err, want)
	}
	after, err := os.ReadFile(other)
	require.NoError(t, err)
	assert.Equal(t, content, string(after))
}

func TestSQLiteWaitsForTheLockUntilCancelled(t *testing.T) {
	at := journaltest.SQLite(t)
	j := at.MustOpen(t)
	other, err := at.DB(t).Begin()
	require.NoError(t, err)
	_, err = other.Exec("DELETE FROM maxpay_journal")
	require.NoError(t, err)

	var patient errgroup.Group
	patient.Go(func() error { return increment(t.Context(), j, 1) })
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	require.ErrorIs(t, increment(ctx, j, 10), context.DeadlineExceeded)
	require.NoError(t, other.Rollback())
	require.NoError(t, patient.Wait())
	assert.Equal(t, 1, get(t, j, counter).Status)
}

func TestSQLiteFailedWriteIsNotReportedStored(t *testing.T) {
	at := journaltest.SQLite(t)
	j := at.MustOpen(t)
	_, err := at.DB(t).Exec(`CREATE TRIGGER full BEFORE INSERT ON maxpay_journal WHEN new.status = 7
		BEGIN SELECT RAISE(ABORT, 'disk is full'); END`)
	require.NoError(t, err)
	stored := make([]bool, 26)
	var g errgroup.Group
	for i := range stored {
		g.Go(func() (err error) {
			e := entry(string(rune('a'+i)), idem.Done)
			e.Status = i
			stored[i], err = j.Swap(t.Context(), e)
			return err
		})
	}
	require.ErrorContains(t, g.Wait(), "disk is full")
	for i, ok := range stored {
		assert.Equal(t, ok, get(t, j, entry(string(rune('a'+i)), "").EntryID).Version == 1)
	}
	store(t, j, entry("later", idem.Done))
}

func TestMustExistLeavesAnotherDatabaseAlone(t *testing.T) {
	journaltest.Each(t, func(t *testing.T, at journaltest.Location) {
		open := journal.Open
		if at.IsPostgres() {
			open = journal.OpenPostgres
		}
		db := at.DB(t)
		_, err := db.Exec("CREATE TABLE invoices (id INTEGER)")
		require.NoError(t, err)
		_, err = open(t.Context(), string(at), journal.MustExist)
		require.ErrorContains(t, err, "not a journal")
		_, err = db.Exec("DELETE FROM maxpay_journal")
		require.Error(t, err)

		at.MustOpen(t)
		j, err := open(t.Context(), string(at), journal.MustExist)
		require.NoError(t, err)
		assert.NoError(t, j.Close())
	})
}
