package sqljournal_test

import (
	"fmt"
	"io/fs"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/maxpaygo/maxpay-go/journal/sqljournal"
)

// The tests that need a database are in package journal. Here they would put
// its drivers in the go.sum of every program that imports this package.
func TestNoDriverIsLinked(t *testing.T) {
	output, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".", "../../reconcile").Output()
	require.NoError(t, err)
	require.Contains(t, string(output), "database/sql\n")
	assert.NotRegexp(t, `jackc|lib/pq|sqlite|modernc`, string(output))
}

func TestMigrationsAreWrittenForGooseAndGolangMigrate(t *testing.T) {
	names, err := fs.Glob(sqljournal.Migrations(), "*")
	require.NoError(t, err)
	require.NotEmpty(t, names)
	for i, name := range names {
		assert.Regexp(t, fmt.Sprintf(`^%04d_\w+\.up\.sql$`, i+1), name)
		text, err := fs.ReadFile(sqljournal.Migrations(), name)
		require.NoError(t, err)
		assert.True(t, strings.HasPrefix(string(text), "-- +goose Up"), name)
	}
}
