//go:build unix

package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestReportPathIsCheckedFirst(t *testing.T) {
	env, fake := serve(t)
	input := writeFile(t, "ventas.csv", oneInvoice)
	in := func(name string) string { return filepath.Join(filepath.Dir(input), name) }
	require.NoError(t, os.Symlink(input, in("link.csv")))
	require.NoError(t, os.Link(input, in("hard.csv")))
	require.NoError(t, os.Mkdir(in("folder.csv"), 0o700))
	for name, want := range map[string]string{
		"carga.pdf": "must end in .xlsx", "missing/carga.csv": "no such file", "folder.csv": "not a regular file",
		"ventas.csv": "file being uploaded", "link.csv": "file being uploaded", "hard.csv": "file being uploaded",
	} {
		for _, arg := range []string{input, "-"} {
			stdin, err := os.Open(input)
			require.NoError(t, err)
			e := invokeIn(t.Context(), env, stdin, "upload", arg, "--report", in(name))
			require.NoError(t, stdin.Close())
			assert.Equal(t, statusUsage, e.status, name)
			assert.Contains(t, e.stderr, want)
		}
	}
	assert.Zero(t, fake.Stats().Requests)
	assert.Equal(t, oneInvoice, readFile(t, input))
}

func TestReportReplacesTheFileBehindALink(t *testing.T) {
	env, fake := serve(t)
	target := writeFile(t, "carga.csv", "yesterday")
	link := filepath.Join(t.TempDir(), "latest.csv")
	require.NoError(t, os.Symlink(target, link))

	require.Equal(t, statusUsage, invoke(t, env, "", "upload", "-", "--report", link).status)
	assert.Equal(t, "yesterday", readFile(t, target))

	require.Zero(t, invoke(t, env, oneInvoice, "upload", "-", "--report", link).status)
	assert.Contains(t, readFile(t, target), fake.Accounts()[0].CVU)
	info, err := os.Stat(target)
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o600), info.Mode())
	left, err := os.ReadDir(filepath.Dir(target))
	require.NoError(t, err)
	assert.Len(t, left, 1, "no temporary file is left")
}

func TestLostReportIsNotStatus0(t *testing.T) {
	env, fake := serve(t)
	dir := t.TempDir()
	hold := fake.HoldRequest("POST", "/v1/receivables")
	go func() {
		<-hold.Reached()
		assert.NoError(t, os.Remove(dir))
		hold.Release()
	}()
	e := invoke(t, env, oneInvoice, "upload", "-", "--json", "--report", filepath.Join(dir, "carga.xlsx"))
	assert.Equal(t, counts{Rows: 1, Created: 1}, e.counts(t, statusAgain))
	assert.Contains(t, e.stderr, "was not written")
}
