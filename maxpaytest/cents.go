package maxpaytest

import (
	"errors"
	"strconv"

	"github.com/shopspring/decimal"
)

// Cents is an exact amount in centavos: 45000_00 is 45,000 pesos. In JSON it
// is a bare number of pesos with two decimals.
type Cents int64

var errAmount = errors.New("must be a bare number with at most 16 digits and 2 decimals")

// String gives pesos with two decimals, as in "8.40".
func (c Cents) String() string { return string(c.appendTo(nil)) }

// MarshalJSON writes a number such as 8.40.
func (c Cents) MarshalJSON() ([]byte, error) { return c.appendTo(make([]byte, 0, 24)), nil }

func (c Cents) appendTo(b []byte) []byte {
	if c < 0 {
		b, c = append(b, '-'), -c
	}
	return append(strconv.AppendInt(b, int64(c/100), 10), '.', '0'+byte(c/10%10), '0'+byte(c%10))
}

// UnmarshalJSON reads a bare number, and refuses a fraction of a centavo.
func (c *Cents) UnmarshalJSON(data []byte) error {
	const longest = 40 // Bounds the work that a huge number or exponent would cause.
	if len(data) > longest {
		return errAmount
	}
	d, err := decimal.NewFromString(string(data))
	if err != nil || d.Exponent() > longest || d.Exponent() < -longest {
		return errAmount
	}
	if d = d.Shift(2); !d.IsInteger() || d.NumDigits()+int(d.Exponent()) > 18 {
		return errAmount
	}
	*c = Cents(d.IntPart())
	return nil
}
