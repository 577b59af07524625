package maxpay

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"github.com/maxpaygo/maxpay-go/internal/check"
	"github.com/maxpaygo/maxpay-go/internal/rest"
)

// The key format is stored: a re-run under any later release must send the same
// key. A tilde in an identifier is escaped, so each mark below can only be ours.
const (
	businessMark = "~k="
	revisionMark = "~r="
	digestMark   = "~h="
)

var keyNamespace = uuid.MustParse("6f0f4d5e-7b0a-5c61-9d3e-2a1c8e5b7f42")

// Key returns the idempotency key erp-<company>-<resource>-<externalID>, as the
// Create methods make it. resource is a word with no hyphen, such as "fac".
//
// For one company, different identifiers never share a key. Spaces, control
// characters, bytes outside ASCII, "%" and "~" are percent-encoded, and a key
// past 255 characters is cut and ends in a digest of the whole.
func Key(company, resource, externalID string) (string, error) {
	switch {
	case company == "":
		return "", check.Invalid("company", "is required")
	case resource == "" || strings.Contains(resource, "-"):
		return "", check.Invalid("resource", "must be a word with no hyphen")
	case externalID == "":
		return "", check.Invalid("externalId", "is required")
	}
	return identity{resource: resource, externalID: externalID}.key(company, 0), nil
}

// identity is what a create's key is made from.
type identity struct {
	resource   string
	externalID string
	// businessKey is what the server itself keeps unique, and stands in for a
	// missing externalID. A write whose first part is empty has no such guard.
	businessKey [3]string
}

func (id identity) guarded() bool { return id.businessKey[0] != "" }

func (id identity) key(company string, revision int) string {
	key := "erp-" + escape(company) + "-" + escape(id.resource) + "-" + escape(id.externalID)
	if id.externalID == "" {
		parts := id.businessKey[:]
		for len(parts) > 0 && parts[len(parts)-1] == "" {
			parts = parts[:len(parts)-1]
		}
		for _, part := range parts {
			key += businessMark + escape(part)
		}
	}
	if revision > 0 {
		key += revisionMark + strconv.Itoa(revision)
	}
	return shorten(key)
}

func shorten(key string) string {
	if len(key) <= rest.MaxKeyLength {
		return key
	}
	digest := digestMark + uuid.NewSHA1(keyNamespace, []byte(key)).String()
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
