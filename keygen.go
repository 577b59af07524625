package maxpay

import (
	"strconv"
	"strings"

	"github.com/google/uuid"
)

// The key format is stored: a re-run under any later release must send the same
// key. A tilde in an identifier is escaped, so each mark below can only be ours.
const (
	maxKeyLength = 255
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
		return "", required("company")
	case resource == "" || strings.Contains(resource, "-"):
		return "", &ValidationError{"resource", "must be a word with no hyphen"}
	case externalID == "":
		return "", required("externalId")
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
	key := append(make([]byte, 0, 128), "erp-"...)
	key = append(appendEscaped(key, company), '-')
	key = append(appendEscaped(key, id.resource), '-')
	key = appendEscaped(key, id.externalID)
	if id.externalID == "" {
		parts := id.businessKey[:]
		for len(parts) > 0 && parts[len(parts)-1] == "" {
			parts = parts[:len(parts)-1]
		}
		for _, part := range parts {
			key = appendEscaped(append(key, businessMark...), part)
		}
	}
	if revision > 0 {
		key = strconv.AppendInt(append(key, revisionMark...), int64(revision), 10)
	}
	return shorten(string(key))
}

func shorten(key string) string {
	if len(key) <= maxKeyLength {
		return key
	}
	digest := digestMark + uuid.NewSHA1(keyNamespace, []byte(key)).String()
	return key[:maxKeyLength-len(digest)] + digest
}

func appendEscaped(key []byte, s string) []byte {
	const hex = "0123456789ABCDEF"
	for i := range len(s) {
		if b := s[i]; visibleASCII(rune(b)) && b != '%' && b != '~' {
			key = append(key, b)
		} else {
			key = append(key, '%', hex[b>>4], hex[b&15])
		}
	}
	return key
}

func visibleASCII(r rune) bool { return r > ' ' && r <= '~' }
