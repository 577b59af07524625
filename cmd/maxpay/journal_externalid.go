package main

import (
	"net/url"
	"strconv"
	"strings"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/idem"
)

// externalIDOf reads an entry's external id from its key, or a PIX intent from its operation.
// It returns "" for a key of the caller's own, or one that was cut short.
func externalIDOf(e idem.Entry) string {
	_, label, _ := strings.Cut(e.Operation, " ")
	if intent, err := strconv.Unquote(label); err == nil {
		return intent
	}

	sample, err := maxpay.Key(e.Company, "resource", "id")
	rest, isDerived := strings.CutPrefix(e.Key, strings.TrimSuffix(sample, "resource-id"))
	if err != nil || !isDerived {
		return ""
	}
	_, rest, _ = strings.Cut(rest, "-")
	escaped, _, _ := strings.Cut(rest, "~r=")
	externalID, err := url.PathUnescape(escaped)
	if err != nil || strings.Contains(rest, "~h=") || strings.Contains(rest, "~k=") {
		return ""
	}
	return externalID
}
