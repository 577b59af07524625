package report

import (
	"fmt"

	"github.com/xuri/excelize/v2"
)

// barChart has a bar for each of some rows of a sheet, whose labels are in column A and amounts in column B.
type barChart struct {
	title string
	// The rows count from 1. The one above the first names the amounts.
	firstRow, lastRow int
	// corner is the cell at the chart's top left.
	corner string
}

// draw must be called before the sheet's stream is flushed.
func (c *barChart) draw(b *workbook, sheet string) error {
	column := func(letter string) string {
		return fmt.Sprintf("'%s'!$%s$%d:$%s$%d", sheet, letter, c.firstRow, letter, c.lastRow)
	}
	wholePesos := excelize.ChartNumFmt{CustomNumFmt: "#,##0"}
	darkGray := excelize.Font{Color: "404040"} // by default, the axes' labels are almost white
	return b.AddChart(sheet, c.corner, &excelize.Chart{
		Type: excelize.Col,
		Series: []excelize.ChartSeries{{
			Name: fmt.Sprintf("'%s'!$B$%d", sheet, c.firstRow-1), Categories: column("A"), Values: column("B"),
			Fill:              excelize.Fill{Type: "pattern", Pattern: 1, Color: []string{"1F3864"}},
			DataLabelPosition: excelize.ChartDataLabelsPositionOutsideEnd,
		}},
		Title:      excelize.ChartTitle{Paragraph: []excelize.RichTextRun{{Text: c.title}}},
		Dimension:  excelize.ChartDimension{Width: 640, Height: 340},
		Legend:     excelize.ChartLegend{Position: "none"},
		VaryColors: new(false),
		PlotArea:   excelize.ChartPlotArea{ShowVal: true, NumFmt: wholePesos},
		XAxis:      excelize.ChartAxis{Font: darkGray},
		YAxis:      excelize.ChartAxis{Font: darkGray, MajorGridLines: true, NumFmt: wholePesos, Minimum: new(0.0)},
	})
}
