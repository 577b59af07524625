//go:build linux

package main

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
)

// runJournaled runs a job that keeps a journal, and checks that its client has it.
func runJournaled(t *testing.T, env vars, args ...string) error {
	a := &app{env: env.get, stderr: io.Discard, jobs: map[*cobra.Command]job{}}
	root := a.rootCommand()
	cmd := &cobra.Command{Use: "journaled"}
	ran := errors.New("the job ran")
	a.addJob(cmd, job{online: true, journaled: true, run: func(ctx context.Context, r *runner) (result, error) {
		_, err := r.journal.InDoubt(ctx)
		require.NoError(t, err)
		unguarded := maxpay.ReceivableParams{ExternalID: "7", AccountID: 1, Type: maxpay.Invoice, Amount: maxpay.MustParseAmount("1")}
		_, err = r.client.Receivables.Create(ctx, unguarded)
		require.Error(t, err, "there is no such account")
		if !r.demo {
			entries, err := r.journal.Prune(ctx, time.Now().Add(time.Hour))
			require.NoError(t, err)
			assert.EqualValues(t, 1, entries)
		}
		return nil, ran
	}})
	root.AddCommand(cmd)
	root.SetArgs(append([]string{"journaled"}, args...))
	if err := root.ExecuteContext(t.Context()); !errors.Is(err, ran) {
		return err
	}
	return nil
}

func TestTheDefaultJournalIsTheUsersOwn(t *testing.T) {
	env, _ := serve(t)
	require.ErrorContains(t, runJournaled(t, env), "--journal")

	env["HOME"] = t.TempDir()
	assert.Contains(t, invoke(t, env, "", "journal", "list").stderr, "no journal yet")
	require.NoError(t, runJournaled(t, env))
	folder := filepath.Join(env["HOME"], ".local", "state", "maxpay")
	for path, want := range map[string]fs.FileMode{folder: 0o700, filepath.Join(folder, "journal.db"): 0o600} {
		info, err := os.Stat(path)
		require.NoError(t, err)
		assert.Equal(t, want, info.Mode().Perm())
	}
	t.Chdir(t.TempDir())
	assert.Contains(t, invoke(t, env, "", "journal", "list").stdout, "0 operations in doubt")
}

func TestTheSettingsFileNamesAJournalBesideItself(t *testing.T) {
	env, _ := serve(t)
	env[envConfig] = writeFile(t, "settings.toml", "journal = 'pagos.db'")
	t.Chdir(t.TempDir())

	require.NoError(t, runJournaled(t, env))
	assert.FileExists(t, filepath.Join(filepath.Dir(env[envConfig]), "pagos.db"))
	assert.Zero(t, invoke(t, env, "", "journal", "list").status)

	env[envJournalDSN] = "postgres://[" // it wins, and cannot be parsed
	assert.Equal(t, statusUsage, invoke(t, env, "", "journal", "list").status)
}

func TestTheJournalFlagWinsAndADemoIgnoresIt(t *testing.T) {
	env, _ := serve(t)
	env["HOME"], env[envJournalDSN] = t.TempDir(), "not a connection string"
	path := filepath.Join(t.TempDir(), "pagos.db")

	require.NoError(t, runJournaled(t, env, "--demo", "--journal", path))
	assert.NoFileExists(t, path)
	require.NoError(t, runJournaled(t, env, "--journal", path))
	assert.Zero(t, invoke(t, env, "", "journal", "list", "--journal", path).status)
	assert.NoDirExists(t, filepath.Join(env["HOME"], ".local"))
}
