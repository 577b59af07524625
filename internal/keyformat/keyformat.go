// Package keyformat writes and reads the idempotency key of a create. The format
// is stored: a re-run under any later release must send the same key.
package keyformat

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"github.com/maxpaygo/maxpay-go/internal/check"
	"github.com/maxpaygo/maxpay-go/internal/rest"
)

// A tilde in an identifier is escaped, so each of these marks can only be ours.
const (
	businessMark = "~k="
	revisionMark = "~r="
	digestMark   = "~h="
)

// Namespace is that of the digests in keys.
var Namespace = uuid.MustParse("6f0f4d5e-7b0a-5c61-9d3e-2a1c8e5b7f42")

// Parts is what a key is made from.
type Parts struct {
	Resource, ExternalID string
	// BusinessKey stands in for a missing ExternalID.
	BusinessKey []string
	Revision    int
}

// Write returns a company's key.
func Write(company string, p Parts) string {
	key := prefix(company) + escape(p.Resource) + "-" + escape(p.ExternalID)
	if p.ExternalID == "" {
		parts := p.BusinessKey
		for len(parts) > 0 && parts[len(parts)-1] == "" {
			parts = parts[:len(parts)-1]
		}
		for _, part := range parts {
			key += businessMark + escape(part)
		}
	}
	if p.Revision > 0 {
		key += revisionMark + strconv.Itoa(p.Revision)
	}
	return shorten(key)
}

// Read undoes Write. It returns no parts for a key of the caller's own, one that was cut short, or one with a business key.
func Read(company, key string) Parts {
	var p Parts
	named, revision, _ := strings.Cut(strings.TrimPrefix(key, prefix(company)), revisionMark)
	resource, externalID, _ := strings.Cut(named, "-")
	// Writing the key again shows whether any part was misread.
	p.Resource, _ = url.PathUnescape(resource)
	p.ExternalID, _ = url.PathUnescape(externalID)
	p.Revision, _ = strconv.Atoi(revision)
	if Write(company, p) != key {
		return Parts{}
	}
	return p
}

func prefix(company string) string { return "erp-" + escape(company) + "-" }

func shorten(key string) string {
	if len(key) <= rest.MaxKeyLength {
		return key
	}
	digest := digestMark + uuid.NewSHA1(Namespace, []byte(key)).String()
	return key[:rest.MaxKeyLength-len(digest)] + digest
}

func escape(s string) string {
	var escaped strings.Builder
	escaped.Grow(len(s))
	for _, b := range []byte(s) {
		if check.IsVisibleASCII(rune(b)) && b != '%' && b != '~' {
			escaped.WriteByte(b)
		} else {
			fmt.Fprintf(&escaped, "%%%02X", b)
		}
	}
	return escaped.String()
}
