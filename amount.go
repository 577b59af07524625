package maxpay

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"

	"github.com/shopspring/decimal"

	"github.com/maxpaygo/maxpay-go/internal/lenient"
)

// Amount is an exact sum of money with two decimals and at most 16 digits
// before them. Equal amounts are ==, and the zero value is 0.00. For arithmetic
// beyond [Amount.Add] and [Amount.Sub], use [Amount.Decimal].
type Amount struct{ cents int64 }

// Package lenient recognises an amount in a reply by its methods.
var _ lenient.Amount = (*Amount)(nil)

// ErrFractionOfCent is matched by the error for an amount that has more than
// two significant decimals. Your amounts are never rounded. Those in Max Pay's
// replies and events are, to the centavo and half away from zero.
var ErrFractionOfCent = errors.New("has more than two decimals")

// maxAmountText bounds both the text and the exponent, so that "1e999999999"
// is refused without being expanded.
const maxAmountText = 64

// maxCents is under half of the largest int64, so a sum of two amounts cannot wrap.
const maxCents = 999_999_999_999_999_999

var (
	errAmountSyntax = errors.New("is not a decimal number such as 1234.50")
	errThousands    = errors.New("has three decimals, or a point for its thousands: write it as 1234.50")
	errAmountRange  = errors.New("is out of range")

	amountSyntax = regexp.MustCompile(`^[-+]?\d+(\.\d+)?([eE][-+]?\d+)?$`)
	thousands    = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}\.\d{3}$`)
	maxAmount    = decimal.New(maxCents, -2)
	minAmount    = maxAmount.Neg()
)

// ParseAmount reads a number with a point as its decimal mark and no grouping,
// such as "45000.00", "8.4" or "-12". It refuses "45.000", which in Argentina is forty-five thousand.
func ParseAmount(s string) (Amount, error) {
	a, err := parseNumber(s)
	switch {
	case !amountSyntax.MatchString(s):
		err = errAmountSyntax
	case err == nil && thousands.MatchString(s):
		err = errThousands
	}
	if err != nil {
		return Amount{}, fmt.Errorf("maxpay: amount %.64q %w", s, err)
	}
	return a, nil
}

// MustParseAmount is [ParseAmount] for constants. It panics on an error.
func MustParseAmount(s string) Amount { return must(ParseAmount(s)) }

// AmountFromCents returns an amount of so many centavos.
func AmountFromCents(cents int64) (Amount, error) {
	if cents > maxCents || cents < -maxCents {
		return Amount{}, fmt.Errorf("maxpay: amount %w", errAmountRange)
	}
	return Amount{cents}, nil
}

// AmountFromDecimal converts d, refusing fractions of a centavo.
func AmountFromDecimal(d decimal.Decimal) (Amount, error) {
	a, err := exactAmount(d)
	if err != nil {
		return Amount{}, fmt.Errorf("maxpay: amount %w", err)
	}
	return a, nil
}

func parseNumber(s string) (Amount, error) {
	if len(s) > maxAmountText {
		return Amount{}, errAmountRange
	}
	d, err := decimal.NewFromString(s)
	if err != nil {
		return Amount{}, errAmountSyntax
	}
	return exactAmount(d)
}

func exactAmount(d decimal.Decimal) (Amount, error) {
	if d.Exponent() < -maxAmountText || d.Exponent() > maxAmountText {
		return Amount{}, errAmountRange
	}
	cents := d.Round(2)
	if !cents.Equal(d) {
		return Amount{}, ErrFractionOfCent
	}
	if d.GreaterThan(maxAmount) || d.LessThan(minAmount) {
		return Amount{}, errAmountRange
	}
	return Amount{cents.CoefficientInt64()}, nil
}

// Decimal returns the amount for arithmetic.
func (a Amount) Decimal() decimal.Decimal { return decimal.New(a.cents, -2) }

// Cents returns the amount in centavos.
func (a Amount) Cents() int64 { return a.cents }

// IsZero reports whether the amount is 0.00.
func (a Amount) IsZero() bool { return a.cents == 0 }

// Sign returns -1, 0 or 1.
func (a Amount) Sign() int { return cmp.Compare(a.cents, 0) }

// Cmp returns -1, 0 or 1 as a is less than, equal to or greater than b.
func (a Amount) Cmp(b Amount) int { return cmp.Compare(a.cents, b.cents) }

// Equal reports whether a == b. It lets go-cmp compare amounts with no options.
func (a Amount) Equal(b Amount) bool { return a == b }

// Add returns a + b, or an error if that has more than 16 digits before the point.
func (a Amount) Add(b Amount) (Amount, error) { return AmountFromCents(a.cents + b.cents) }

// Sub returns a - b, or an error if that has more than 16 digits before the point.
func (a Amount) Sub(b Amount) (Amount, error) { return AmountFromCents(a.cents - b.cents) }

// Abs returns the amount without its sign.
func (a Amount) Abs() Amount { return Amount{max(a.cents, -a.cents)} }

// String always gives two decimals, as in "8.40".
func (a Amount) String() string { return string(a.appendTo(nil)) }

func (a Amount) appendTo(b []byte) []byte {
	if a.cents < 0 {
		b = append(b, '-')
	}
	cents := a.Abs().cents
	b = strconv.AppendInt(b, cents/100, 10)
	return append(b, '.', byte('0'+cents/10%10), byte('0'+cents%10))
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
