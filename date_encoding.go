package maxpay

import (
	"bytes"
	"database/sql/driver"
	"encoding"
	"fmt"
	"time"
)

// AppendText implements [encoding.TextAppender].
func (d Date) AppendText(b []byte) ([]byte, error) { return d.appendTo(b), nil }

// MarshalText writes the date as [Date.String] does.
func (d Date) MarshalText() ([]byte, error) {
	return d.appendTo(make([]byte, 0, len(time.DateOnly))), nil
}

// UnmarshalText reads YYYY-MM-DD, with any space around it. Empty text gives a date that is not set.
func (d *Date) UnmarshalText(text []byte) error {
	text = bytes.TrimSpace(text)
	if len(text) == 0 {
		*d = Date{}
		return nil
	}
	parsed, err := ParseDate(string(text))
	if err != nil {
		return err
	}
	*d = parsed
	return nil
}

// MarshalBinary gives the date's text. It is for encoding/gob, which ignores MarshalText.
func (d Date) MarshalBinary() ([]byte, error) { return d.MarshalText() }

// UnmarshalBinary reads what [Date.MarshalBinary] writes.
func (d *Date) UnmarshalBinary(data []byte) error { return d.UnmarshalText(data) }

// UnmarshalYAML reads a scalar as text. Without it, YAML libraries take any mapping for a date that is not set.
func (d *Date) UnmarshalYAML(decode func(any) error) error { return unmarshalYAMLText(d, decode) }

func unmarshalYAMLText(into encoding.TextUnmarshaler, decode func(any) error) error {
	var text string
	if err := decode(&text); err != nil {
		return err
	}
	return into.UnmarshalText([]byte(text))
}

// Value gives the date to a database, for a date or text column. A date that is
// not set is NULL. Any other is text, which no driver moves to another time zone.
func (d Date) Value() (driver.Value, error) {
	if d.IsZero() {
		return nil, nil
	}
	return d.String(), nil
}

// Scan reads a date or text column. NULL gives a date that is not set. It
// refuses a timestamp with a time of day, whose day depends on the time zone.
func (d *Date) Scan(src any) error {
	switch src := src.(type) {
	case nil:
		*d = Date{}
		return nil
	case string:
		return d.UnmarshalText([]byte(src))
	case []byte:
		return d.UnmarshalText(src)
	case time.Time:
		return d.scanTime(src)
	}
	return fmt.Errorf("maxpay: a %T is not a date: use a date or text column", src)
}

// scanTime reads the midnight that drivers give for a date column.
func (d *Date) scanTime(t time.Time) error {
	day, err := NewDate(t.Date())
	if err != nil {
		return err
	}
	if !t.Equal(day.Time(t.Location())) {
		return fmt.Errorf("maxpay: the day of %s depends on the time zone: cast it to a date in the query, or use DateOf", t.Format(time.RFC3339Nano))
	}
	*d = day
	return nil
}
