package journal

import (
	"testing"
	"time"
)

// SetPostgresTimeout applies to the journals that are opened until the test ends.
func SetPostgresTimeout(t *testing.T, timeout time.Duration) {
	previous := postgresTimeout
	postgresTimeout = timeout
	t.Cleanup(func() { postgresTimeout = previous })
}
