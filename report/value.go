package report

import (
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/lenient"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

// Value is one field of one row, of the kind that made it. The zero value is not set.
type Value struct {
	text    string // for CSV and JSON
	literal bool   // text is a number or a boolean, which needs no quoting
	cell    any    // for a workbook: a string or a number, as excelize takes them
	style   cellStyle
}

// Text is text, however much it looks like a number or a formula.
func Text(s string) Value { return Translated(s, s) }

// Translated is a text that a workbook shows in Spanish.
func Translated(english, spanish string) Value {
	return Value{text: english, cell: spanish, style: textStyle}
}

// boolValue is true or false, for CSV and JSON.
func boolValue(b bool) Value { return Value{text: strconv.FormatBool(b), literal: true} }

// markValue is a boolean that a workbook shows only if it is true.
func markValue(b bool, style cellStyle) Value {
	v := boolValue(b)
	if b {
		v.cell, v.style = "Sí", style
	}
	return v
}

// A spreadsheet keeps 15 digits of a number, so a longer one is written as text.
const numberLimit = 1e15

var moneyLimit = decimal.New(numberLimit, -2)

func fitsNumber(d decimal.Decimal) bool { return d.Abs().LessThan(moneyLimit) }

// Integer is an id, a line or a count. Zero is not set.
func Integer(n int64) Value {
	if n == 0 {
		return Value{}
	}
	v := Value{text: strconv.FormatInt(n, 10), literal: true, cell: n, style: integerStyle}
	if n >= numberLimit {
		v.cell = v.text
	}
	return v
}

// Money is an exact amount, with two decimals.
func Money(d decimal.Decimal) Value {
	v := Value{text: d.StringFixed(2), literal: true, style: moneyStyle}
	if fitsNumber(d) {
		// excelize takes only a float, and writes the shortest decimal that reads back as it. This
		// is the float nearest to the amount, and no two decimals of 15 digits have the same one.
		v.cell = float64(d.Shift(2).IntPart()) / 100
	} else {
		v.cell = strings.Replace(v.text, ".", ",", 1)
	}
	return v
}

// Day is a date.
func Day(d maxpay.Date) Value {
	const unixEpoch, march1900 = 25569, 61 // as a spreadsheet numbers days
	if d.IsZero() {
		return Value{}
	}
	t := d.Time(time.UTC)
	serial := t.Unix()/(24*60*60) + unixEpoch
	if serial < march1900 { // spreadsheets disagree about earlier days
		return Value{text: d.String(), cell: t.Format("02/01/2006"), style: dateStyle}
	}
	return Value{text: d.String(), cell: serial, style: dateStyle}
}

// Timestamp is a moment, in Argentina's time and to the second.
func Timestamp(t time.Time) Value {
	if t.IsZero() {
		return Value{}
	}
	t = t.In(lenient.Argentina)
	v := Day(maxpay.DateOf(t))
	v.text, v.style = t.Format(time.RFC3339), timestampStyle
	if serial, isNumber := v.cell.(int64); isNumber {
		hour, minute, second := t.Clock()
		v.cell = float64(serial) + float64(hour*3600+minute*60+second)/(24*60*60)
	}
	return v
}

// TypeOfReceivable is a type as the API names it, which a workbook shows in Spanish.
func TypeOfReceivable(t maxpay.ReceivableType) Value { return Translated(string(t), typeName(t)) }

// NoteLine is a summary's line of text, which runs on into the next cells.
func NoteLine(text string) []Value { return []Value{Text(text).as(noteStyle)} }

// HeaderLine heads a summary's columns.
func HeaderLine(titles ...string) []Value {
	return xslices.Map(titles, func(title string) Value { return Text(title).as(headerStyle) })
}

// as changes how the value looks in a workbook.
func (v Value) as(style cellStyle) Value {
	v.style = style
	return v
}
