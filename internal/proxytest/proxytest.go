// Package proxytest is a loopback proxy whose connections can go silent without
// closing, as they do behind a NAT that has lost its table.
package proxytest

import (
	"context"
	"net"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// Proxy forwards connections to one server.
type Proxy struct {
	listener net.Listener
	// generation is odd during a silence. A connection works only in the generation that opened it.
	generation atomic.Int32
}

// New starts a proxy to the address, until the test ends.
func New(t testing.TB, network, address string) *Proxy {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	p, ctx := &Proxy{listener: listener}, t.Context()
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			server, err := net.Dial(network, address)
			if err != nil {
				_ = client.Close()
				continue
			}
			generation := p.generation.Load()
			go p.forward(ctx, generation, client, server)
			go p.forward(ctx, generation, server, client)
		}
	}()
	return p
}

// Addr returns the proxy's host and port.
func (p *Proxy) Addr() string { return p.listener.Addr().String() }

// Silence drops every byte from here on, on new connections too.
func (p *Proxy) Silence() { p.generation.Add(1) }

// AcceptNew ends a silence for new connections. The others stay dead.
func (p *Proxy) AcceptNew() { p.generation.Add(1) }

func (p *Proxy) forward(ctx context.Context, generation int32, from, to net.Conn) {
	context.AfterFunc(ctx, func() { _ = from.Close() })
	buffer := make([]byte, 32<<10)
	for {
		n, err := from.Read(buffer)
		if generation%2 == 1 || generation != p.generation.Load() {
			return
		}
		if err == nil {
			_, err = to.Write(buffer[:n])
		}
		if err != nil {
			_ = to.Close()
			return
		}
	}
}
