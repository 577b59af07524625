package erpfile

import (
	"errors"
	"fmt"
	"strings"

	"github.com/shopspring/decimal"

	maxpay "github.com/maxpaygo/maxpay-go"
)

// writtenAmount is an amount's parts, before its decimal mark is known.
type writtenAmount struct {
	figures, currency string
	negative          bool
}

// cutAmount takes the sign and currency off texts such as "$ -1.234,56", "123,00-" and "(5.00)".
func cutAmount(s string) (a writtenAmount, ok bool) {
	first, last := strings.IndexAny(s, "0123456789"), strings.LastIndexAny(s, "0123456789")
	if first < 0 {
		// An accounting format shows zero as "$ -".
		symbol, isDash := strings.CutSuffix(s, "-")
		a = writtenAmount{figures: "0", currency: isoCurrency(strings.TrimSpace(symbol))}
		return a, isDash && a.currency != ""
	}
	if first > 0 && (s[first-1] == '.' || s[first-1] == ',') {
		first--
	}
	a.figures = s[first : last+1]
	before, after := strings.TrimSpace(s[:first]), strings.TrimSpace(s[last+1:])
	signs := 0
	if inner, closed := strings.CutSuffix(after, ")"); closed && strings.Contains(before, "(") {
		before, after = strings.Replace(before, "(", "-", 1), inner
	}
	for _, side := range [...]string{before, after} {
		if side == "" {
			continue
		}
		minus := strings.Count(side, "-") + strings.Count(side, "−") + strings.Count(side, "–")
		signs, a.negative = signs+minus+strings.Count(side, "+"), a.negative || minus > 0
		if symbol := strings.Trim(side, "+-−– "); symbol != "" {
			code := isoCurrency(symbol)
			if code == "" {
				return a, false
			}
			if a.currency == "" || code != pesos {
				a.currency = code
			}
		}
	}
	return a, signs <= 1
}

// split returns the figures before and after mark, if they are well formed for it.
func (a writtenAmount) split(mark DecimalMark) (whole, fraction string, ok bool) {
	point, group := ".", byte(',')
	if mark == Comma {
		point, group = ",", '.'
	}
	whole, fraction, _ = strings.Cut(a.figures, point)
	return whole, fraction, allDigits(fraction) && (allDigits(whole) || isGrouped(whole, group) || isGrouped(whole, ' ') || isGrouped(whole, '\''))
}

// isGrouped reports whether s is digits in threes, as in 1.234.567.
func isGrouped(s string, separator byte) bool {
	n := leadingDigits(s)
	if n == 0 || n > 3 || s[0] == '0' {
		return false
	}
	for s = s[n:]; s != ""; s = s[4:] {
		if s[0] != separator || leadingDigits(s[1:]) != 3 {
			return false
		}
	}
	return true
}

// marks reports the decimal marks that the amount can be read with.
func (a writtenAmount) marks() (comma, point bool) {
	_, _, comma = a.split(Comma)
	_, _, point = a.split(Point)
	return comma, point
}

// isOpen reports whether the amount's value depends on the mark, as that of 1.234 does.
func (a writtenAmount) isOpen() bool {
	comma, point := a.marks()
	return comma && point && strings.ContainsAny(a.figures, ".,")
}

func (a writtenAmount) value(mark DecimalMark) (maxpay.Amount, *problem) {
	whole, fraction, ok := a.split(mark)
	if !ok {
		if comma, point := a.marks(); comma || point {
			return maxpay.Amount{}, otherDecimalMark
		}
		return maxpay.Amount{}, badAmount
	}
	if len(strings.TrimRight(fraction, "0")) > 2 {
		return maxpay.Amount{}, fractionOfCent
	}
	var cents int64
	for _, digits := range [...]string{whole, fraction[:min(len(fraction), 2)], "00"[min(len(fraction), 2):]} {
		for i := range len(digits) {
			if !isDigit(digits[i]) {
				continue
			}
			if cents >= 1e17 {
				return maxpay.Amount{}, badAmount
			}
			cents = cents*10 + int64(digits[i]-'0')
		}
	}
	if a.negative {
		cents = -cents
	}
	return amountOrProblem(maxpay.AmountFromDecimal(decimal.New(cents, -2)))
}

func amountOrProblem(a maxpay.Amount, err error) (maxpay.Amount, *problem) {
	switch {
	case errors.Is(err, maxpay.ErrFractionOfCent):
		return a, fractionOfCent
	case err != nil:
		return a, badAmount
	}
	return a, nil
}

// evidence counts the cells that point one way, and keeps the first.
type evidence struct {
	count, line int
	text        string
}

func (e *evidence) add(text string, line int) {
	if e.count++; e.count == 1 {
		e.text, e.line = text, line
	}
}

func (e evidence) String() string { return fmt.Sprintf("%s on line %d", quote(e.text), e.line) }

// amountSurvey gathers what a file's amounts show of its decimal mark.
type amountSurvey struct{ comma, point, open evidence }

func (s *amountSurvey) add(text string, line int) {
	a, ok := cutAmount(text)
	switch comma, point := a.marks(); {
	case !ok:
	case comma && !point:
		s.comma.add(text, line)
	case point && !comma:
		s.point.add(text, line)
	case a.isOpen():
		s.open.add(text, line)
	}
}

// amountStyle is how a file writes its amounts.
type amountStyle struct {
	mark DecimalMark
	// mixed is set if some rows use the other mark, so that 1.234 could be one of them.
	mixed bool
}

func (s *amountSurvey) settle(chosen DecimalMark) (amountStyle, error) {
	const fix = "pass --decimal comma or --decimal point"
	switch {
	case chosen != "":
		return amountStyle{mark: chosen}, nil
	case s.comma.count > s.point.count:
		return amountStyle{Comma, s.point.count > 0}, nil
	case s.point.count > s.comma.count:
		return amountStyle{Point, s.comma.count > 0}, nil
	case s.comma.count > 0:
		return amountStyle{}, fmt.Errorf("the amounts have a decimal comma (%v) as often as a point (%v): %s", s.comma, s.point, fix)
	case s.open.count > 0:
		return amountStyle{}, fmt.Errorf("no amount shows whether %v has thousands or decimals: %s", s.open, fix)
	}
	return amountStyle{}, nil
}

// read returns an amount and the currency written beside it.
func (s amountStyle) read(text string, numeric bool) (_ maxpay.Amount, currency string, p *problem) {
	a, ok := cutAmount(text)
	var amount maxpay.Amount
	switch {
	case text == "":
		p = noAmount
	case numeric && strings.ContainsAny(a.figures, "eE"):
		amount, p = amountOrProblem(maxpay.ParseAmount(text))
	case isScientific(text):
		p = lostDigits
	case !ok:
		p = badAmount
	case numeric:
		amount, p = a.value(Point)
	case s.mixed && a.isOpen():
		p = openAmount
	default:
		amount, p = a.value(s.mark)
	}
	return amount, a.currency, p
}
