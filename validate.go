package maxpay

import (
	"cmp"
	"strings"
	"unicode"
)

// The checks return nil or a *ValidationError. cmp.Or picks the first failure of several.

func required(field string) error { return &ValidationError{field, "is required"} }

func blank(s string) bool { return strings.TrimSpace(s) == "" }

func check(ok bool, field, reason string) error {
	if ok {
		return nil
	}
	return &ValidationError{field, reason}
}

func checkText(field, s string) error { return check(!blank(s), field, "is required") }

func checkID(field string, id int64) error {
	return check(id > 0, field, "is required, and must be positive")
}

func checkOptionalID(field string, id int64) error {
	return check(id >= 0, field, "must not be negative")
}

func checkAmount(a Amount) error { return check(a.Sign() > 0, "amount", "must be above zero") }

const defaultCurrency = "ARS"

// normalizeCurrency fills in the default.
func normalizeCurrency(code *string) error {
	*code = cmp.Or(*code, defaultCurrency)
	return check(len(*code) == 3 && within(*code, 'A', 'Z'), "currencyCode", "must be an ISO 4217 code such as ARS")
}

// NormalizeTaxID returns the 11 digits of a CUIT or CUIL written with hyphens,
// dots or spaces. It does not test the check digit, which the API's own samples fail.
func NormalizeTaxID(taxID string) (string, error) {
	digits := strings.Map(func(r rune) rune {
		if r == '-' || r == '.' || unicode.IsSpace(r) {
			return -1
		}
		return r
	}, taxID)
	if len(digits) != 11 || !within(digits, '0', '9') {
		return "", &ValidationError{"taxId", "must have 11 digits"}
	}
	return digits, nil
}

func normalizeTaxID(taxID *string) (err error) {
	*taxID, err = NormalizeTaxID(*taxID)
	return err
}

func normalizeOptionalTaxID(taxID *string) error {
	if *taxID == "" {
		return nil
	}
	return normalizeTaxID(taxID)
}

// checkBankAccount accepts a CBU or CVU, or an alias, and not both: they could name different accounts.
func checkBankAccount(cbuCVU, alias string) error {
	return cmp.Or(
		check((cbuCVU == "") != blank(alias), "cbuCvu", "or alias is required, and only one of them"),
		check(cbuCVU == "" || (len(cbuCVU) == 22 && within(cbuCVU, '0', '9')), "cbuCvu", "must have 22 digits"),
	)
}

func within(s string, lowest, highest rune) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r < lowest || r > highest })
}
