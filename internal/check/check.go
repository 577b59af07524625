// Package check tests a call's arguments before any request. Each check returns
// nil or an [*Error], so cmp.Or picks the first failure of several.
package check

import (
	"cmp"
	"strings"
	"unicode"
)

// Error is a value that was refused before any request.
type Error struct {
	// Field has the API's name for it, such as "receivableAccountId".
	Field, Reason string
}

func (e *Error) Error() string { return "maxpay: " + e.Field + " " + e.Reason }

// Invalid refuses a field.
func Invalid(field, reason string) error { return &Error{Field: field, Reason: reason} }

// That refuses a field unless ok.
func That(ok bool, field, reason string) error {
	if ok {
		return nil
	}
	return Invalid(field, reason)
}

// IsBlank reports whether s is empty or only spaces.
func IsBlank(s string) bool { return strings.TrimSpace(s) == "" }

// IsVisibleASCII reports whether r is ASCII, and neither a space nor a control character.
func IsVisibleASCII(r rune) bool { return r > ' ' && r <= '~' }

// Text requires a text.
func Text(field, s string) error { return That(!IsBlank(s), field, "is required") }

// ID requires an id.
func ID(field string, id int64) error {
	return That(id > 0, field, "is required, and must be positive")
}

// OptionalID accepts an id or none.
func OptionalID(field string, id int64) error { return That(id >= 0, field, "must not be negative") }

// Amount requires a positive amount.
func Amount(cents int64) error { return That(cents > 0, "amount", "must be above zero") }

// DefaultCurrency is the only one that the API holds.
const DefaultCurrency = "ARS"

// Currency fills in the default.
func Currency(code *string) error {
	*code = cmp.Or(*code, DefaultCurrency)
	return That(len(*code) == 3 && allWithin(*code, 'A', 'Z'), "currencyCode", "must be an ISO 4217 code such as ARS")
}

// IsInvisible reports whether r is a control or format character, such as the
// zero-width space or the direction mark that comes with a text copied from a page.
func IsInvisible(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Cf) }

// TaxID reduces a tax id to its digits.
func TaxID(taxID *string) error {
	*taxID = strings.Map(func(r rune) rune {
		if r == '-' || r == '.' || unicode.IsSpace(r) || IsInvisible(r) {
			return -1
		}
		return r
	}, *taxID)
	return That(len(*taxID) == 11 && allWithin(*taxID, '0', '9'), "taxId", "must have 11 digits")
}

// OptionalTaxID is [TaxID], and accepts none.
func OptionalTaxID(taxID *string) error {
	if *taxID == "" {
		return nil
	}
	return TaxID(taxID)
}

// BankAccount accepts a CBU or CVU, or an alias, and not both: they could name different accounts.
func BankAccount(cbuCVU, alias string) error {
	return cmp.Or(
		That((cbuCVU == "") != IsBlank(alias), "cbuCvu", "or alias is required, and only one of them"),
		That(cbuCVU == "" || (len(cbuCVU) == 22 && allWithin(cbuCVU, '0', '9')), "cbuCvu", "must have 22 digits"),
	)
}

func allWithin(s string, lowest, highest rune) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r < lowest || r > highest })
}
