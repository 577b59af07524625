package report

import "github.com/xuri/excelize/v2"

// Style is how a cell looks.
type Style int

// The styles. Each kind of value has its own, until [Value.As] gives it another.
const (
	Note Style = iota // runs on into the next cells
	textStyle
	Wrapped   // makes its row as tall as its text needs
	Attention // for what somebody must act on
	integerStyle
	dateStyle
	moneyStyle
	titleStyle
	warningStyle
	Header
	TotalText
	TotalInteger
	TotalMoney
	timestampStyle
)

func styleDefinitions() []excelize.Style {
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
	bold, lineAbove := font(11, "000000"), []excelize.Border{{Type: "top", Color: "000000", Style: 1}}
	return []excelize.Style{
		textStyle:      {NumFmt: textFormat, Alignment: left},
		Wrapped:        {NumFmt: textFormat, Alignment: wrap},
		Attention:      {NumFmt: textFormat, Alignment: left, Fill: fill("FFE699")},
		integerStyle:   {NumFmt: integerFormat, Alignment: right},
		dateStyle:      {CustomNumFmt: new("dd/mm/yyyy"), Alignment: center},
		timestampStyle: {CustomNumFmt: new("dd/mm/yyyy hh:mm"), Alignment: center},
		moneyStyle:     {NumFmt: moneyFormat, Alignment: right},
		titleStyle:     {Font: font(14, "1F3864")},
		warningStyle:   {Font: font(14, "C00000")},
		Header:         {Font: font(11, "FFFFFF"), Fill: fill("1F3864"), Alignment: center},
		TotalText:      {NumFmt: textFormat, Alignment: left, Font: bold, Border: lineAbove},
		TotalInteger:   {NumFmt: integerFormat, Alignment: right, Font: bold, Border: lineAbove},
		TotalMoney:     {NumFmt: moneyFormat, Alignment: right, Font: bold, Border: lineAbove},
	}
}
