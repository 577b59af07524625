// Package loopback tells this machine's addresses from all others.
package loopback

import (
	"net/netip"
	"strings"
)

// Host reports whether host, a name or an address with no port, is loopback. It resolves nothing.
func Host(host string) bool {
	if addr, err := netip.ParseAddr(host); err == nil {
		return addr.IsLoopback()
	}
	return strings.EqualFold(host, "localhost")
}
