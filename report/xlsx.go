package report

import (
	"archive/zip"
	"bufio"
	"compress/flate"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/xuri/excelize/v2"

	"github.com/maxpaygo/maxpay-go/bulk"
)

// sheetRows is a variable so that a test can fill a sheet.
var sheetRows = excelize.TotalRows

type workbook struct {
	*bulk.Result
	styles
	file *excelize.File
}

// table is the content of a sheet, or of several if it does not fit in one.
type table struct {
	name   string
	widths []float64
	// header, if there is one, tops each sheet, frozen and with a filter.
	header []cell
	rows   int
	// row also gives the lines of text in its tallest cell, since not every
	// spreadsheet fits the rows of a file that it opens.
	row func(i int) (cells []cell, lines int)
}

func writeXLSX(w io.Writer, u *bulk.Result) (err error) {
	b := workbook{Result: u, file: excelize.NewFile()}
	defer func() { err = errors.Join(err, b.file.Close()) }()
	// The archive goes straight to w, and not to the buffer that excelize offers for all of it.
	b.file.SetZipWriter(func(io.Writer) excelize.ZipWriter { return fastZip(w) })
	if b.styles, err = newStyles(b.file); err != nil {
		return err
	}
	if err := b.file.SetDocProps(&excelize.DocProperties{Creator: "maxpay-go", Language: "es-AR", Title: b.heading()}); err != nil {
		return err
	}
	first := true
	for _, t := range []table{b.summary(), b.detail()} {
		perSheet := sheetRows - 1
		for from := 0; from == 0 || from < t.rows; from += perSheet {
			name := b.sheetName(t.name, from/perSheet+1)
			if first {
				first, err = false, b.file.SetSheetName(b.file.GetSheetName(0), name)
			} else {
				_, err = b.file.NewSheet(name)
			}
			if err != nil {
				return err
			}
			if err := b.fill(name, t, from, min(from+perSheet, t.rows)); err != nil {
				return err
			}
		}
	}
	return b.file.Write(io.Discard)
}

func fastZip(w io.Writer) *zip.Writer {
	z := zip.NewWriter(bufio.NewWriterSize(w, 64<<10))
	z.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.BestSpeed) })
	return z
}

func (b workbook) sheetName(name string, page int) string {
	if page > 1 {
		name += " " + strconv.Itoa(page)
	}
	if b.DryRun {
		name += " (simulación)"
	}
	return name
}

// setUp does what cannot be done to a sheet once it is being streamed.
func (b workbook) setUp(sheet string, t table, rows int) error {
	var err error
	area, pagesWide := fmt.Sprintf("A1:%c%d", 'A'+len(t.widths)-1, rows+1), 1
	if t.header != nil {
		pagesWide = 2
		err = errors.Join(
			b.file.SetPanes(sheet, &excelize.Panes{Freeze: true, XSplit: 2, YSplit: 1, TopLeftCell: "C2", ActivePane: "bottomRight"}),
			b.file.AutoFilter(sheet, area, nil), // resets the sheet's properties
			// Excel would offer to turn each CVU into a number, which loses its digits.
			b.file.AddIgnoredErrors(sheet, area, excelize.IgnoredErrorsNumberStoredAsText),
		)
	}
	const a4 = 9
	return errors.Join(err,
		b.file.SetSheetDimension(sheet, area), // some readers look no further
		b.file.SetSheetProps(sheet, &excelize.SheetPropsOptions{FitToPage: new(true)}),
		b.file.SetPageLayout(sheet, &excelize.PageLayoutOptions{
			Size: new(a4), Orientation: new("landscape"), FitToWidth: &pagesWide, FitToHeight: new(0),
		}),
		b.file.SetHeaderFooter(sheet, &excelize.HeaderFooterOptions{OddFooter: "&L&A&RPágina &P de &N"}),
	)
}

func (b workbook) fill(sheet string, t table, from, to int) error {
	if err := b.setUp(sheet, t, to-from); err != nil {
		return err
	}
	stream, err := b.file.NewStreamWriter(sheet)
	if err != nil {
		return err
	}
	for i, width := range t.widths {
		if err := stream.SetColWidth(i+1, i+1, width); err != nil {
			return err
		}
	}
	row := 0
	add := func(cells []cell, lines int) error {
		row++
		var options excelize.RowOpts
		if lines > 1 {
			options.Height = min(15*float64(lines), excelize.MaxRowHeight)
		}
		return stream.SetRow("A"+strconv.Itoa(row), cells, options)
	}
	if t.header != nil {
		err = add(t.header, 1)
	}
	for i := from; i < to && err == nil; i++ {
		err = add(t.row(i))
	}
	if err != nil {
		return err
	}
	return stream.Flush()
}
