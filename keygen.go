package maxpay

import (
	"strings"

	"github.com/maxpaygo/maxpay-go/internal/check"
	"github.com/maxpaygo/maxpay-go/internal/keyformat"
)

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
	return keyformat.Write(company, keyformat.Parts{Resource: id.resource, ExternalID: id.externalID, BusinessKey: id.businessKey[:], Revision: revision})
}
