package table

import maxpay "github.com/maxpaygo/maxpay-go"

// IsNumber reports whether the file's format holds the cell as a number, and so keeps some 15 of its digits.
func (c Cell) IsNumber() bool { return c.number != nil }

// TypedAmount reads pesos as a person types them, with either decimal mark. With no
// other amounts to go by, a text such as 1.234 is [ErrAmbiguousAmount].
func TypedAmount(text string) (maxpay.Amount, error) {
	written, ok := parseAmount(clean(text))
	switch {
	case !ok || written.currency != "" && written.currency != Pesos:
		return maxpay.Amount{}, ErrBadAmount
	case written.isAmbiguous():
		return maxpay.Amount{}, ErrAmbiguousAmount
	case written.fits(Comma):
		return written.value(Comma)
	}
	return written.value(Point)
}
