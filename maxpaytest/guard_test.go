package maxpaytest

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// The guard is tested by itself, so that a fault in it could not make the test dial out.
func TestOnlyLoopbackIsDeliveredTo(t *testing.T) {
	for host, want := range map[string]bool{
		"127.0.0.1": true, "::1": true, "localhost": true,
		"": false, "0.0.0.0": false, "192.0.2.1": false, "erp.example": false, "127.0.0.1.example": false, "localhost.example": false,
	} {
		assert.Equal(t, want, isLoopback(host), host)
	}
}
