package report

import (
	"archive/zip"
	"compress/flate"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/xuri/excelize/v2"
)

// sheetRows is a variable so that a test can fill a sheet.
var sheetRows = excelize.TotalRows

type workbook struct {
	upload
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
	row    func(i int) []cell
}

func writeXLSX(w io.Writer, u upload) (err error) {
	b := workbook{upload: u, file: excelize.NewFile()}
	defer func() { err = errors.Join(err, b.file.Close()) }()
	b.file.SetZipWriter(fastZip)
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
	return b.file.Write(w)
}

func fastZip(w io.Writer) excelize.ZipWriter {
	z := zip.NewWriter(w)
	z.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.BestSpeed) })
	return z
}

func (b workbook) sheetName(name string, page int) string {
	if page > 1 {
		name += " " + strconv.Itoa(page)
	}
	if b.dryRun {
		name += " (simulación)"
	}
	return name
}

// setUp does what cannot be done to a sheet once it is being streamed.
func (b workbook) setUp(sheet string, t table, rows int) error {
	const a4 = 9
	err := errors.Join(
		b.file.SetSheetProps(sheet, &excelize.SheetPropsOptions{FitToPage: new(true)}),
		b.file.SetPageLayout(sheet, &excelize.PageLayoutOptions{
			Size: new(a4), Orientation: new("landscape"), FitToWidth: new(1), FitToHeight: new(0),
		}),
		b.file.SetHeaderFooter(sheet, &excelize.HeaderFooterOptions{OddFooter: "&L&A&RPágina &P de &N"}),
	)
	if err != nil || t.header == nil {
		return err
	}
	area := fmt.Sprintf("A1:%c%d", 'A'+len(t.header)-1, rows+1)
	return errors.Join(
		b.file.SetPanes(sheet, &excelize.Panes{Freeze: true, XSplit: 2, YSplit: 1, TopLeftCell: "C2", ActivePane: "bottomRight"}),
		b.file.AutoFilter(sheet, area, nil),
		// Excel would offer to turn each CVU into a number, which loses its digits.
		b.file.AddIgnoredErrors(sheet, area, excelize.IgnoredErrorsNumberStoredAsText),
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
	line := 0
	add := func(cells []cell) error {
		line++
		return stream.SetRow("A"+strconv.Itoa(line), cells)
	}
	if t.header != nil {
		err = add(t.header)
	}
	for i := from; i < to && err == nil; i++ {
		err = add(t.row(i))
	}
	if err != nil {
		return err
	}
	return stream.Flush()
}
