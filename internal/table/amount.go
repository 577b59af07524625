package table

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/option"
)

// DecimalMark is the character before an amount's centavos.
type DecimalMark string

// The decimal marks.
const (
	Comma DecimalMark = "comma"
	Point DecimalMark = "point"
)

// What can be wrong with an amount, besides [ErrLostDigits].
var (
	ErrNoAmount        = errors.New("no amount")
	ErrBadAmount       = errors.New("not an amount")
	ErrOtherMark       = errors.New("not the file's decimal mark")
	ErrAmbiguousAmount = errors.New("thousands or decimals")
	ErrFractionOfCent  = maxpay.ErrFractionOfCent
)

// Amount reads a field by the file's decimal mark.
func (r Row) Amount(f *Field) (maxpay.Amount, error) {
	cell := r.Cell(f)
	written, ok := parseAmount(cell.Text)
	switch {
	case cell.Text == "":
		return maxpay.Amount{}, ErrNoAmount
	case cell.number != nil && strings.ContainsAny(written.figures, "eE"):
		return withAmountError(maxpay.ParseAmount(cell.Text))
	case IsScientific(cell.Text):
		return maxpay.Amount{}, ErrLostDigits
	case !ok:
		return maxpay.Amount{}, ErrBadAmount
	case cell.number != nil:
		return written.value(Point)
	case r.table.opts.Decimal == "" && r.table.amounts.hasBothMarks() && written.isAmbiguous():
		return maxpay.Amount{}, ErrAmbiguousAmount
	}
	return written.value(r.table.Decimal)
}

// Number reads a figure with any number of decimals, such as a rate. It needs
// the file's decimal mark only where its own text leaves the mark open.
func (r Row) Number(cell Cell) (decimal.Decimal, error) {
	written, ok := parseAmount(strings.TrimSpace(strings.TrimSuffix(cell.Text, "%")))
	mark := Point
	switch {
	case cell.Text == "":
		return decimal.Zero, ErrNoAmount
	case !ok || len(written.figures) > longestNumber:
		return decimal.Zero, ErrBadAmount
	case cell.number != nil:
	case written.isAmbiguous():
		if r.table.Decimal == "" || r.table.opts.Decimal == "" && r.table.amounts.hasBothMarks() {
			return decimal.Zero, ErrAmbiguousAmount
		}
		mark = r.table.Decimal
	case written.fits(Comma):
		mark = Comma
	}
	whole, fraction, ok := written.split(mark)
	number, err := decimal.NewFromString(whole + "." + fraction + "0")
	if !ok || err != nil {
		return decimal.Zero, ErrBadAmount
	}
	if written.negative {
		return number.Neg(), nil
	}
	return number, nil
}

const longestNumber = 40

// Currency returns the currency that is written beside an amount or shown by its cell's format, if any.
func (c Cell) Currency() string {
	if c.number != nil {
		return c.number.currency
	}
	written, _ := parseAmount(c.Text)
	return written.currency
}

// writtenAmount is an amount's parts, before its decimal mark is known.
type writtenAmount struct {
	figures, currency string
	negative          bool
}

// parseAmount takes the sign and currency off texts such as "$ -1.234,56", "123,00-" and "(5.00)".
func parseAmount(s string) (a writtenAmount, ok bool) {
	if !HasDigit(s) {
		// An accounting format shows zero as "$ -".
		symbol, isDash := strings.CutSuffix(s, "-")
		a = writtenAmount{figures: "0", currency: ISOCurrency(strings.TrimSpace(symbol))}
		return a, isDash && a.currency != ""
	}
	start, end := strings.IndexAny(s, digits), strings.LastIndexAny(s, digits)+1
	if start > 0 && (s[start-1] == '.' || s[start-1] == ',') {
		start--
	}
	a.figures = s[start:end]
	before, after := strings.TrimSpace(s[:start]), strings.TrimSpace(s[end:])
	if strings.Contains(before, "(") && strings.HasSuffix(after, ")") {
		before, after = strings.Replace(before, "(", "-", 1), strings.TrimSuffix(after, ")")
	}
	for _, side := range []string{before, after} {
		symbol := strings.Trim(side, "+-−– ")
		code := ISOCurrency(symbol)
		if symbol != "" && code == "" {
			return a, false
		}
		if a.currency == "" || a.currency == Pesos {
			a.currency = cmp.Or(code, a.currency)
		}
	}
	around := before + after
	minuses := strings.Count(around, "-") + strings.Count(around, "−") + strings.Count(around, "–")
	a.negative = minuses > 0
	return a, minuses+strings.Count(around, "+") <= 1
}

// split returns the digits before and after mark, if the figures are well formed for it.
func (a writtenAmount) split(mark DecimalMark) (whole, fraction string, ok bool) {
	point, groupSeparators := ".", ", '"
	if mark == Comma {
		point, groupSeparators = ",", ". '"
	}
	whole, fraction, _ = strings.Cut(a.figures, point)
	whole = Ungroup(whole, groupSeparators)
	return whole, fraction, AllDigits(whole) && AllDigits(fraction)
}

func (a writtenAmount) fits(mark DecimalMark) bool {
	_, _, ok := a.split(mark)
	return ok
}

// isAmbiguous reports whether the value depends on the mark, as that of 1.234 does.
func (a writtenAmount) isAmbiguous() bool {
	return strings.ContainsAny(a.figures, ".,") && a.fits(Comma) && a.fits(Point)
}

func (a writtenAmount) value(mark DecimalMark) (maxpay.Amount, error) {
	whole, fraction, ok := a.split(mark)
	switch {
	case !ok && (a.fits(Comma) || a.fits(Point)):
		return maxpay.Amount{}, ErrOtherMark
	case !ok:
		return maxpay.Amount{}, ErrBadAmount
	case len(strings.TrimRight(fraction, "0")) > 2:
		return maxpay.Amount{}, ErrFractionOfCent
	}
	cents, err := strconv.ParseInt(whole+(fraction + "00")[:2], 10, 64)
	if err != nil {
		return maxpay.Amount{}, ErrBadAmount
	}
	if a.negative {
		cents = -cents
	}
	return withAmountError(maxpay.AmountFromCents(cents))
}

func withAmountError(a maxpay.Amount, err error) (maxpay.Amount, error) {
	switch {
	case errors.Is(err, ErrFractionOfCent):
		return a, ErrFractionOfCent
	case err != nil:
		return a, ErrBadAmount
	}
	return a, nil
}

// Evidence counts the cells that point one way, and keeps the first for a message.
type Evidence struct {
	Count int
	line  int
	text  string
}

// Add counts a cell.
func (e *Evidence) Add(text string, line int) {
	if e.Count == 0 {
		e.text, e.line = text, line
	}
	e.Count++
}

func (e Evidence) String() string { return fmt.Sprintf("%s on line %d", Quote(e.text), e.line) }

// amountSurvey gathers what a file's amounts show of its decimal mark.
type amountSurvey struct{ comma, point, ambiguous Evidence }

func (s *amountSurvey) add(cell Cell, line int) {
	written, ok := parseAmount(cell.Text)
	if !ok || cell.number != nil {
		return
	}
	comma, point := written.fits(Comma), written.fits(Point)
	switch {
	case comma && !point:
		s.comma.Add(cell.Text, line)
	case point && !comma:
		s.point.Add(cell.Text, line)
	case written.isAmbiguous():
		s.ambiguous.Add(cell.Text, line)
	}
}

func (s *amountSurvey) hasBothMarks() bool { return s.comma.Count > 0 && s.point.Count > 0 }

func (s *amountSurvey) settle(chosen DecimalMark) (DecimalMark, error) {
	fix := fmt.Sprintf("pass %s or %s", option.Decimal.Set(string(Comma)), option.Decimal.Set(string(Point)))
	switch {
	case chosen != "":
		return chosen, nil
	case s.comma.Count > s.point.Count:
		return Comma, nil
	case s.point.Count > s.comma.Count:
		return Point, nil
	case s.hasBothMarks():
		return "", fmt.Errorf("the amounts have a decimal comma (%v) as often as a point (%v): %s", s.comma, s.point, fix)
	case s.ambiguous.Count > 0:
		return "", fmt.Errorf("no amount shows whether %v has thousands or decimals: %s", s.ambiguous, fix)
	}
	return "", nil
}
