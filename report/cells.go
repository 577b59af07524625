package report

import (
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"
	"github.com/xuri/excelize/v2"

	maxpay "github.com/maxpaygo/maxpay-go"
)

// styles are the ids of a workbook's cell styles.
type styles struct {
	text, wrapped, attention, integer, date, money, title, warning, header, totalText, totalInteger, totalMoney int
}

func newStyles(f *excelize.File) (styles, error) {
	const integerFormat, moneyFormat, textFormat = 1, 4, 49 // built in: 0, #,##0.00 and @
	font := func(size float64, color string) *excelize.Font {
		return &excelize.Font{Family: "Calibri", Bold: true, Size: size, Color: color}
	}
	fill := func(color string) excelize.Fill {
		return excelize.Fill{Type: "pattern", Pattern: 1, Color: []string{color}}
	}
	center := &excelize.Alignment{Vertical: "top", Horizontal: "center"}
	right := &excelize.Alignment{Vertical: "top", Horizontal: "right"}
	left := &excelize.Alignment{Vertical: "top", Horizontal: "left", Indent: 1}
	wrap := &excelize.Alignment{Vertical: "top", Horizontal: "left", Indent: 1, WrapText: true}
	bold, rule := font(11, "000000"), []excelize.Border{{Type: "top", Color: "000000", Style: 1}}

	var s styles
	for _, def := range []struct {
		id    *int
		style excelize.Style
	}{
		{&s.text, excelize.Style{NumFmt: textFormat, Alignment: left}},
		{&s.wrapped, excelize.Style{NumFmt: textFormat, Alignment: wrap}},
		{&s.attention, excelize.Style{NumFmt: textFormat, Alignment: left, Fill: fill("FFE699")}},
		{&s.integer, excelize.Style{NumFmt: integerFormat, Alignment: right}},
		{&s.date, excelize.Style{CustomNumFmt: new("dd/mm/yyyy"), Alignment: center}},
		{&s.money, excelize.Style{NumFmt: moneyFormat, Alignment: right}},
		{&s.title, excelize.Style{Font: font(14, "1F3864")}},
		{&s.warning, excelize.Style{Font: font(14, "C00000")}},
		{&s.header, excelize.Style{Font: font(11, "FFFFFF"), Fill: fill("1F3864"), Alignment: center}},
		{&s.totalText, excelize.Style{NumFmt: textFormat, Alignment: left, Font: bold, Border: rule}},
		{&s.totalInteger, excelize.Style{NumFmt: integerFormat, Alignment: right, Font: bold, Border: rule}},
		{&s.totalMoney, excelize.Style{NumFmt: moneyFormat, Alignment: right, Font: bold, Border: rule}},
	} {
		var err error
		if *def.id, err = f.NewStyle(&def.style); err != nil {
			return styles{}, err
		}
	}
	return s, nil
}

// cell is what excelize takes for one: an [excelize.Cell], or nil for none.
type cell = any

func text(style int, s string) cell {
	if s == "" {
		return nil
	}
	return excelize.Cell{StyleID: style, Value: plain(s)}
}

// A spreadsheet keeps 15 digits of a number, so a longer one is written as text.
const numberLimit = 1e15

var moneyLimit = decimal.New(numberLimit, -2)

func fitsNumber(d decimal.Decimal) bool { return d.Abs().LessThan(moneyLimit) }

// money is exact. excelize streams a fraction only from a float, and writes the
// shortest decimal that reads back as it. Both operands of the division are
// exact, so the quotient is the float nearest to the amount, and no two decimals
// of up to 15 digits have the same one.
func money(style int, d decimal.Decimal) cell {
	if !fitsNumber(d) {
		return text(style, strings.Replace(d.StringFixed(2), ".", ",", 1))
	}
	return excelize.Cell{StyleID: style, Value: float64(d.Shift(2).IntPart()) / 100}
}

func count(style, n int) cell { return excelize.Cell{StyleID: style, Value: n} }

func (s styles) id(n int64) cell {
	switch {
	case n == 0:
		return nil
	case n >= numberLimit:
		return text(s.integer, strconv.FormatInt(n, 10))
	}
	return excelize.Cell{StyleID: s.integer, Value: n}
}

func (s styles) day(d maxpay.Date) cell {
	const unixEpoch, march1900 = 25569, 61 // as a spreadsheet numbers days
	if d.IsZero() {
		return nil
	}
	t := d.Time(time.UTC)
	serial := t.Unix()/(24*60*60) + unixEpoch
	if serial < march1900 { // spreadsheets disagree about earlier days
		return text(s.date, t.Format("02/01/2006"))
	}
	return excelize.Cell{StyleID: s.date, Value: serial}
}
