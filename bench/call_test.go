package main

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheCallsAreAlike(t *testing.T) {
	for _, reply := range []string{maxpayReply, mercadoPagoReply, stripeReply} {
		var members map[string]json.RawMessage
		require.NoError(t, json.Unmarshal([]byte(reply), &members))
		assert.Len(t, members, 18)
		assert.InEpsilon(t, len(maxpayReply), len(reply), 0.1)
	}
	for _, c := range []contender{callMaxpay(), callMercadoPago(), callStripe(), callBare()} {
		assert.NotPanics(t, c.do, c.name)
	}
}

// BenchmarkCreate is for profiles: go test -bench Create -cpuprofile cpu.prof
func BenchmarkCreate(b *testing.B) {
	c := callMaxpay()
	b.ReportAllocs()
	for b.Loop() {
		c.do()
	}
}
