package maxpay

import (
	"cmp"
	"fmt"
	"time"

	"github.com/maxpaygo/maxpay-go/internal/lenient"
)

// Date is a calendar day with no time zone, in the years 1 to 9999. Equal dates
// are ==, and the zero value means "not set".
type Date struct {
	year       uint16
	month, day uint8
}

// Package lenient recognises a date in a reply by its methods.
var _ lenient.Date = (*Date)(nil)

// NewDate returns the given day, or an error if the calendar has no such day.
func NewDate(year int, month time.Month, day int) (Date, error) {
	if year < 1 || year > 9999 || month < time.January || month > time.December || day < 1 ||
		(day > 28 && day > time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC).Day()) {
		return Date{}, fmt.Errorf("maxpay: %04d-%02d-%02d is not a day of the calendar", year, month, day)
	}
	return Date{uint16(year), uint8(month), uint8(day)}, nil
}

// DateOf returns the day that t shows in its own location. It is not set if t
// is the zero time or outside the years 1 to 9999.
func DateOf(t time.Time) Date {
	if t.IsZero() {
		return Date{}
	}
	d, _ := NewDate(t.Date())
	return d
}

// ParseDate reads YYYY-MM-DD.
func ParseDate(s string) (Date, error) {
	t, err := time.Parse(time.DateOnly, s)
	if err != nil {
		return Date{}, fmt.Errorf("maxpay: date %.32q is not a day of the calendar, written as YYYY-MM-DD", s)
	}
	return NewDate(t.Date())
}

// MustParseDate is [ParseDate] for constants. It panics on an error.
func MustParseDate(s string) Date { return must(ParseDate(s)) }

// IsZero reports whether the date is not set.
func (d Date) IsZero() bool { return d == Date{} }

// Time returns the start of the day in loc, or the zero time if the date is not set.
func (d Date) Time(loc *time.Location) time.Time {
	if d.IsZero() {
		return time.Time{}
	}
	start := time.Date(int(d.year), time.Month(d.month), int(d.day), 0, 0, 0, 0, loc)
	if start.Day() != int(d.day) {
		// Summer time skipped this midnight, and time.Date chose the evening before.
		_, start = start.ZoneBounds()
	}
	return start
}

// AddDays returns the date n days later. A date that is not set stays so.
func (d Date) AddDays(n int) Date {
	if d.IsZero() {
		return d
	}
	return DateOf(d.Time(time.UTC).AddDate(0, 0, n))
}

// Cmp returns -1, 0 or 1 as d is before, on or after e. A date that is not set
// is before every other.
func (d Date) Cmp(e Date) int {
	return cmp.Or(cmp.Compare(d.year, e.year), cmp.Compare(d.month, e.month), cmp.Compare(d.day, e.day))
}

// Equal reports whether d == e. It lets go-cmp compare dates with no options.
func (d Date) Equal(e Date) bool { return d == e }

// String returns YYYY-MM-DD, or "" if the date is not set.
func (d Date) String() string { return string(d.appendTo(nil)) }

func (d Date) appendTo(b []byte) []byte {
	if d.IsZero() {
		return b
	}
	return d.Time(time.UTC).AppendFormat(b, time.DateOnly)
}
