package report

import (
	"archive/zip"
	"bufio"
	"cmp"
	"compress/flate"
	"errors"
	"io"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"

	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

// sheetRows is a variable so that a test can fill a sheet.
var sheetRows = excelize.TotalRows

type workbook struct {
	*excelize.File
	styleIDs []int
	// nameSuffix ends every sheet's name.
	nameSuffix string
}

func (r Report) writeXLSX(w io.Writer) (err error) {
	b := &workbook{File: excelize.NewFile()}
	defer func() { err = errors.Join(err, b.Close()) }()
	// The archive goes straight to w, and not to the buffer that excelize offers for all of it.
	b.SetZipWriter(func(io.Writer) excelize.ZipWriter { return fastZip(w) })
	for _, style := range styleDefinitions() {
		id, err := b.NewStyle(&style)
		if err != nil {
			return err
		}
		b.styleIDs = append(b.styleIDs, id)
	}
	title := Text(r.Title).as(titleStyle)
	if r.DryRun {
		title, b.nameSuffix = Text(cmp.Or(r.dryRunTitle, r.Title)).as(warningStyle), " (simulación)"
	}
	err = errors.Join(
		b.SetDocProps(&excelize.DocProperties{Creator: "maxpay-go", Language: "es-AR", Title: title.text}),
		b.SetSheetName(b.GetSheetName(0), "Resumen"+b.nameSuffix),
	)
	if err != nil {
		return err
	}
	for _, table := range r.Tables {
		if err := table.writeSheets(b); err != nil {
			return err
		}
	}
	lines := append([][]Value{{title}}, r.Summary()...)
	summary := &sheet{book: b, name: "Resumen", widths: r.SummaryWidths, expectedRows: len(lines)}
	if err := summary.startPage(); err != nil {
		return err
	}
	if r.chart != nil {
		if err := r.chart.draw(b, summary.stream.Sheet); err != nil {
			return err
		}
	}
	for _, line := range lines {
		if err := summary.add(line); err != nil {
			return err
		}
	}
	if err := summary.endPage(); err != nil {
		return err
	}
	return b.Write(io.Discard)
}

func fastZip(w io.Writer) *zip.Writer {
	z := zip.NewWriter(bufio.NewWriterSize(w, bufferSize))
	z.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.BestSpeed) })
	return z
}

func (t Table[R]) writeSheets(b *workbook) error {
	columns := xslices.Filter(t.Columns, func(c Column[R]) bool { return c.Title != "" })
	slices.SortStableFunc(columns, func(a, b Column[R]) int { return cmp.Compare(a.Place, b.Place) })
	s := &sheet{book: b, name: t.Sheet, expectedRows: t.Len}
	for _, column := range columns {
		s.header = append(s.header, Text(column.Title).as(headerStyle))
		s.widths = append(s.widths, column.Width)
	}
	if err := s.startPage(); err != nil {
		return err
	}
	if err := t.forEachRow(columns, s.add); err != nil {
		return err
	}
	return s.endPage()
}

// sheet streams rows into a worksheet, and into further ones, its pages, when that is full.
type sheet struct {
	book   *workbook
	name   string
	widths []int
	// header, if there is one, tops each page, frozen and with a filter.
	header       []Value
	expectedRows int

	stream            *excelize.StreamWriter
	pages, rowsOnPage int
}

// area is the range of the first rows, such as A1:S3.
func (s *sheet) area(rows int) string {
	corner, _ := excelize.CoordinatesToCellName(len(s.widths), rows) // excelize refuses the area if this fails
	return "A1:" + corner
}

// startPage does first what cannot be done to a worksheet once it is being streamed.
func (s *sheet) startPage() error {
	const a4 = 9
	b, name := s.book, s.name
	if s.pages > 0 {
		name += " " + strconv.Itoa(s.pages+1)
	}
	name += b.nameSuffix
	size := "" // some readers look no further than this, so it is exact or absent
	if rowsLeft := s.expectedRows - s.pages*(sheetRows-1); rowsLeft > 0 {
		size = s.area(min(rowsLeft+1, sheetRows))
	}
	s.pages, s.rowsOnPage = s.pages+1, 0
	_, err := b.NewSheet(name)
	pagesWide := 1
	if s.header != nil {
		pagesWide = 2
		err = errors.Join(err, b.SetPanes(name, &excelize.Panes{Freeze: true, XSplit: 2, YSplit: 1, TopLeftCell: "C2", ActivePane: "bottomRight"}))
	}
	err = errors.Join(err,
		b.SetSheetDimension(name, size),
		b.SetSheetProps(name, &excelize.SheetPropsOptions{FitToPage: new(true)}),
		b.SetPageLayout(name, &excelize.PageLayoutOptions{Size: new(a4), Orientation: new("landscape"), FitToWidth: &pagesWide, FitToHeight: new(0)}),
		b.SetHeaderFooter(name, &excelize.HeaderFooterOptions{OddFooter: "&L&A&RPágina &P de &N"}),
	)
	if err != nil {
		return err
	}
	s.stream, err = b.NewStreamWriter(name)
	for i := 0; i < len(s.widths) && err == nil; i++ {
		err = s.stream.SetColWidth(i+1, i+1, float64(s.widths[i]))
	}
	if err != nil || s.header == nil {
		return err
	}
	return s.add(s.header)
}

func (s *sheet) add(values []Value) error {
	if s.rowsOnPage == sheetRows {
		if err := s.endPage(); err != nil {
			return err
		}
		if err := s.startPage(); err != nil {
			return err
		}
	}
	cells := make([]any, len(values))
	var options excelize.RowOpts
	for i, v := range values {
		if text, ok := v.cell.(string); ok {
			v.cell = oneLine(text)
			// Not every spreadsheet fits the rows of a file that it opens.
			if length := utf8.RuneCountInString(text); v.style == wrappedStyle && length >= s.widths[i] {
				lines := 1 + length/max(s.widths[i], 1)
				options.Height = max(options.Height, min(15*float64(lines), excelize.MaxRowHeight))
			}
		}
		if v.cell != nil && v.cell != "" {
			cells[i] = excelize.Cell{StyleID: s.book.styleIDs[v.style], Value: v.cell}
		}
	}
	s.rowsOnPage++
	return s.stream.SetRow("A"+strconv.Itoa(s.rowsOnPage), cells, options)
}

func (s *sheet) endPage() error {
	if s.header == nil {
		return s.stream.Flush()
	}
	name, area := s.stream.Sheet, s.area(s.rowsOnPage)
	return errors.Join(
		s.book.AutoFilter(name, area, nil),
		// Excel would offer to turn each CVU into a number, which loses its digits.
		s.book.AddIgnoredErrors(name, area, excelize.IgnoredErrorsNumberStoredAsText),
		s.stream.Flush(),
	)
}
