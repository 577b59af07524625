package report

import "github.com/xuri/excelize/v2"

// cellStyle is how a cell looks.
type cellStyle int

// The styles. Each kind of value has its own, until [Value.as] gives it another.
const (
	noteStyle cellStyle = iota // runs on into the next cells
	textStyle
	wrappedStyle   // makes its row as tall as its text needs
	attentionStyle // for what somebody must act on
	integerStyle
	dateStyle
	moneyStyle
	titleStyle
	warningStyle
	headerStyle
	totalTextStyle
	totalIntegerStyle
	totalMoneyStyle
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
		textStyle:         {NumFmt: textFormat, Alignment: left},
		wrappedStyle:      {NumFmt: textFormat, Alignment: wrap},
		attentionStyle:    {NumFmt: textFormat, Alignment: left, Fill: fill("FFE699")},
		integerStyle:      {NumFmt: integerFormat, Alignment: right},
		dateStyle:         {CustomNumFmt: new("dd/mm/yyyy"), Alignment: center},
		timestampStyle:    {CustomNumFmt: new("dd/mm/yyyy hh:mm"), Alignment: center},
		moneyStyle:        {NumFmt: moneyFormat, Alignment: right},
		titleStyle:        {Font: font(14, "1F3864")},
		warningStyle:      {Font: font(14, "C00000")},
		headerStyle:       {Font: font(11, "FFFFFF"), Fill: fill("1F3864"), Alignment: center},
		totalTextStyle:    {NumFmt: textFormat, Alignment: left, Font: bold, Border: lineAbove},
		totalIntegerStyle: {NumFmt: integerFormat, Alignment: right, Font: bold, Border: lineAbove},
		totalMoneyStyle:   {NumFmt: moneyFormat, Alignment: right, Font: bold, Border: lineAbove},
	}
}
