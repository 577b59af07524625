package lenient

import (
	"errors"
	"reflect"
	"regexp"
	"strings"
	"time"

	"github.com/shopspring/decimal"
)

// maxNumberText, and the three digits of an exponent, keep a number from taking long to expand.
const maxNumberText = 400

var (
	numberSyntax = regexp.MustCompile(`^[-+]?\d+(\.\d+)?([eE][-+]?\d{1,3})?$`)

	errNotNumber    = errors.New("not a number")
	errNotInteger   = errors.New("not a whole number within range")
	errNotTimestamp = errors.New("not an ISO 8601 timestamp")
)

func parseNumber(text string) (decimal.Decimal, error) {
	if len(text) > maxNumberText || !numberSyntax.MatchString(text) {
		return decimal.Decimal{}, errNotNumber
	}
	return decimal.NewFromString(text)
}

// setAmount rounds to the centavo, half away from zero.
func setAmount(into Amount, text string) error {
	number, err := parseNumber(text)
	if err != nil {
		return err
	}
	return into.UnmarshalJSON([]byte(number.StringFixed(2)))
}

// setInteger never rounds: an id that is nearly right names another record.
func setInteger(into reflect.Value, text string) error {
	number, err := parseNumber(text)
	if err != nil {
		return err
	}
	whole := number.BigInt()
	if !number.IsInteger() || !whole.IsInt64() || into.OverflowInt(whole.Int64()) {
		return errNotInteger
	}
	into.SetInt(whole.Int64())
	return nil
}

func setFloat(into *float64, text string) error {
	number, err := parseNumber(text)
	if err != nil {
		return err
	}
	*into = number.InexactFloat64()
	return nil
}

// setDate takes a timestamp as the day that it was in Argentina. One written as
// midnight UTC is the exception: that is how many servers write a plain date.
func setDate(into Date, text string) error {
	if len(text) <= len(time.DateOnly) {
		return into.UnmarshalText([]byte(text))
	}
	t, err := parseTimestamp(text)
	if err != nil {
		return err
	}
	_, offset := t.Zone()
	midnightUTC := offset == 0 && t.Equal(t.Truncate(24*time.Hour))
	if !midnightUTC {
		t = t.In(Argentina)
	}
	return into.UnmarshalText([]byte(t.Format(time.DateOnly)))
}

func setTime(into *time.Time, text string) error {
	t, err := parseTimestamp(text)
	if err != nil {
		return err
	}
	*into = t
	return nil
}

// parseTimestamp reads ISO 8601, which the API promises, though it shows only
// RFC 3339. A timestamp with no offset is in Argentina's time.
func parseTimestamp(text string) (time.Time, error) {
	// The usual form gets the same time.Location here as in a reply with no odd value.
	if t, err := time.Parse(time.RFC3339, text); err == nil {
		return t, nil
	}
	text = strings.Replace(text, " ", "T", 1)
	for _, clock := range []string{"T15:04:05", "T15:04", ""} {
		for _, offset := range []string{"Z07:00", "Z0700", "Z07", ""} {
			if t, err := time.ParseInLocation(time.DateOnly+clock+offset, text, Argentina); err == nil {
				return t, nil
			}
		}
	}
	return time.Time{}, errNotTimestamp
}
