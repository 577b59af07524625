package table

import (
	"io"
	"math/rand/v2"
	"os"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The real limit would have each run write 1 GiB to disk.
func TestALongStreamGoesToDiskUpToTheLimit(t *testing.T) {
	const limit = maxHeldStream + 1000
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	endless := func() io.Reader { return rand.NewChaCha8([32]byte{}) }
	var table Table
	defer table.Close()

	_, err := table.randomAccess(endless(), limit)
	assert.ErrorIs(t, err, errFileSize)

	content, err := table.randomAccess(io.LimitReader(endless(), limit), limit)
	require.NoError(t, err)
	assert.EqualValues(t, limit, content.Size())
	source, _, _ := content.Outer()
	assert.IsType(t, &os.File{}, source)

	// With the files still open, this is what a kill would leave.
	if runtime.GOOS == "windows" {
		table.Close()
	}
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Empty(t, left)
}
