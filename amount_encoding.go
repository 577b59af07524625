package maxpay

import (
	"bytes"
	"database/sql/driver"
	"errors"
	"fmt"
)

// MarshalJSON writes a bare number with two decimals.
func (a Amount) MarshalJSON() ([]byte, error) { return a.MarshalText() }

// UnmarshalJSON reads a number, quoted or not. It leaves the amount alone for null.
func (a *Amount) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	if bytes.HasPrefix(data, []byte(`"`)) {
		return a.set(ParseAmount(string(bytes.Trim(data, `"`))))
	}
	return a.set(parseNumber(string(data)))
}

// set stores the result of parsing, so that a failure never leaves 0.00 behind.
func (a *Amount) set(parsed Amount, err error) error {
	if err != nil {
		return err
	}
	*a = parsed
	return nil
}

// AppendText implements [encoding.TextAppender].
func (a Amount) AppendText(b []byte) ([]byte, error) { return a.appendTo(b), nil }

// MarshalText writes the amount as [Amount.String] does.
func (a Amount) MarshalText() ([]byte, error) { return a.appendTo(make([]byte, 0, 24)), nil }

// UnmarshalText reads what [ParseAmount] does, with any space around it. Empty text is an error.
func (a *Amount) UnmarshalText(text []byte) error {
	return a.set(ParseAmount(string(bytes.TrimSpace(text))))
}

// MarshalBinary gives the amount's text. It is for encoding/gob, which ignores MarshalText.
func (a Amount) MarshalBinary() ([]byte, error) { return a.MarshalText() }

// UnmarshalBinary reads what [Amount.MarshalBinary] writes.
func (a *Amount) UnmarshalBinary(data []byte) error { return a.UnmarshalText(data) }

// UnmarshalYAML reads a scalar as text. Without it, YAML libraries take any mapping for 0.00.
func (a *Amount) UnmarshalYAML(decode func(any) error) error { return unmarshalYAMLText(a, decode) }

// Value gives the amount to a database as text, for a numeric or text column.
func (a Amount) Value() (driver.Value, error) { return a.String(), nil }

// Scan reads a numeric or text column. It refuses an integer, which may count
// pesos or centavos, and a float, which may have lost a centavo. It refuses
// NULL too: for a column that allows it, scan into a *Amount or a sql.Null[Amount].
func (a *Amount) Scan(src any) error {
	switch src := src.(type) {
	case string:
		return a.scanText([]byte(src))
	case []byte:
		return a.scanText(src)
	case nil:
		return errors.New("maxpay: NULL is not an amount: scan into a *Amount or a sql.Null[Amount]")
	case int64:
		return errors.New("maxpay: an integer may count pesos or centavos: cast pesos to text in the query, or pass centavos to AmountFromCents")
	}
	return fmt.Errorf("maxpay: a %T is not an exact amount: use a numeric column, or a TEXT column in SQLite", src)
}

func (a *Amount) scanText(text []byte) error {
	err := a.UnmarshalText(text)
	if errors.Is(err, errThousands) {
		// Drivers give "45.000" both for 45 in a numeric column and for a text that means 45000.
		return fmt.Errorf("%w, or round a numeric column to two decimals in the query", err)
	}
	return err
}
