package table

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/shopspring/decimal"
	"github.com/xuri/excelize/v2"

	"github.com/maxpaygo/maxpay-go/internal/option"
)

const (
	maxSheets = 1_000
	// maxOtherParts bounds what excelize holds in memory: all but the sheets and their texts.
	maxOtherParts = 256 << 20
	textsPart     = "xl/sharedstrings.xml"
)

// workbook is what the sheets of an xlsx file share.
type workbook struct {
	*excelize.File
	packedSize int64
	textCount  int
	// styles has the cell styles with a format of their own. Any other is plain.
	styles map[int]*numberStyle
	plain  *numberStyle
}

func damaged(err error) error {
	return fmt.Errorf("the file cannot be read as an xlsx workbook (%w): save it again as .xlsx or CSV", err)
}

// openWorkbook returns the sheet that is wanted or, with none, every sheet.
func (t *Table) openWorkbook(content *io.SectionReader, archive *zip.Reader, want string) (views []view, _ error) {
	book := &workbook{packedSize: content.Size(), styles: map[int]*numberStyle{}}
	parts, err := book.checkParts(archive)
	if err != nil {
		return nil, damaged(err)
	}
	book.File, err = excelize.OpenReader(fromStart(content), excelize.Options{RawCellValue: true})
	if book.File != nil {
		t.closers = append(t.closers, book.File)
	}
	if err != nil {
		return nil, damaged(err)
	}
	if len(book.GetSheetList()) == 0 {
		return nil, damaged(errors.New("its list of sheets is missing"))
	}
	book.readStyles()
	for _, listed := range book.WorkBook.Sheets.Sheet {
		if want != "" && !strings.EqualFold(strings.TrimSpace(listed.Name), strings.TrimSpace(want)) {
			continue
		}
		s := &sheet{book: book, name: listed.Name, part: parts[listed.ID]}
		if s.part == nil {
			return nil, damaged(fmt.Errorf("sheet %s is missing", Quote(s.name)))
		}
		delete(parts, listed.ID)
		views = append(views, view{format: "xlsx", sheet: s.name, scan: s.scan})
	}
	if len(views) == 0 {
		return nil, fmt.Errorf("the workbook has no sheet %s: give %s one of %s", Quote(want), option.Sheet, quoteAll(book.GetSheetList()))
	}
	return views, nil
}

// checkParts applies the limits that excelize lacks, and returns the workbook's parts by their id.
func (b *workbook) checkParts(archive *zip.Reader) (_ map[string]*zip.File, err error) {
	var other uint64
	for _, part := range archive.File {
		if partName(part) == textsPart {
			b.textCount, err = countTexts(part)
		} else if !strings.HasPrefix(partName(part), "xl/worksheets/sheet") {
			other += part.UncompressedSize64
		}
		if err != nil {
			return nil, err
		}
	}
	if other > maxOtherParts {
		return nil, fmt.Errorf("its pictures, styles and other parts are over the limit of %d MiB", maxOtherParts>>20)
	}
	return partsByID(archive)
}

// formatPadding matches _€ and *€, which leave a space or fill the cell, and show no currency.
var formatPadding = regexp.MustCompile(`[_*].`)

// readStyles matters because a format may be all that says an amount is in dollars.
// GetStyle will not do: it misses the built-in formats that a file redefines with its own currency.
func (b *workbook) readStyles() {
	date1904 := b.WorkBook.WorkbookPr != nil && b.WorkBook.WorkbookPr.Date1904
	b.plain = &numberStyle{inWorkbook: true, date1904: date1904}
	if b.Styles.NumFmts == nil || b.Styles.CellXfs == nil {
		return
	}
	byFormat := map[int]*numberStyle{}
	for _, format := range b.Styles.NumFmts.NumFmt {
		shown := strings.ReplaceAll(formatPadding.ReplaceAllString(format.FormatCode, " "), `\`, "")
		byFormat[format.NumFmtID] = &numberStyle{inWorkbook: true, date1904: date1904, currency: ForeignCurrencyIn(shown)}
	}
	for id, style := range b.Styles.CellXfs.Xf {
		if style.NumFmtID != nil {
			b.styles[id] = byFormat[*style.NumFmtID]
		}
	}
}

type sheet struct {
	book *workbook
	name string
	part *zip.File
	// rows has the rows below the header, once they have been read.
	rows []Row
}

func (s *sheet) scan(header *Header, visit func(Row) error) error {
	rows := s.rows
	if rows == nil {
		outline, err := s.readOutline(header == nil)
		if err != nil {
			return err
		}
		if err := s.readValues(outline.rows); err != nil {
			return err
		}
		rows = outline.rows
		if header != nil {
			s.rows = outline.rowsBelow(header)
			rows = s.rows
		}
	}
	for _, row := range rows {
		if err := visit(row); err != nil {
			return err
		}
	}
	return nil
}

// readValues fills in the cells of an outline's rows.
func (s *sheet) readValues(rows []Row) error {
	stream, err := s.book.Rows(s.name)
	if err != nil {
		return damaged(err)
	}
	defer stream.Close()
	// A workbook stores a text once however many cells have it, and so do the rows.
	texts := map[string]string{}
	var size int64
	for line := 1; len(rows) > 0; line++ {
		if !stream.Next() {
			return damaged(fmt.Errorf("row %d is missing", rows[0].Line))
		}
		values, err := stream.Columns()
		if err != nil {
			return damaged(err)
		}
		if line < rows[0].Line {
			continue
		}
		cells := rows[0].Cells
		rows = rows[1:]
		rowSize := 0
		for i, value := range values[:min(len(values), len(cells))] {
			rowSize += len(value)
			switch {
			case cells[i].Text != "": // The outline knows better.
			case cells[i].number != nil:
				cells[i].Text = asShown(clean(value))
			default:
				if _, known := texts[value]; !known {
					texts[value] = clean(value)
				}
				cells[i].Text = texts[value]
			}
		}
		if rowSize > maxLineSize {
			return damaged(fmt.Errorf("row %d is over the limit of %d MiB", line, maxLineSize>>20))
		}
		size += int64(rowSize)
		if err := checkUnpackedSize(size, s.book.packedSize); err != nil {
			return err
		}
	}
	return nil
}

// asShown removes the binary noise from a stored number: 38447.370000000003 is
// 38447.37, and 3.0712345671E10 is 30712345671. A whole number too long for a
// cell has lost digits, and is given in scientific notation.
func asShown(stored string) string {
	const (
		excelDigits = 15
		// noiseDecimals is past anything typed, and short of the error that subtracting leaves.
		noiseDecimals = 8
		// absurd is a length or an exponent that only a damaged file has.
		absurd = 64
	)
	_, fraction, _ := strings.Cut(stored, ".")
	isPlain := len(stored) <= excelDigits && len(fraction) < noiseDecimals && !strings.ContainsAny(stored, "eE")
	if isPlain || len(stored) > absurd {
		return stored
	}
	d, err := decimal.NewFromString(stored)
	if err != nil || d.Exponent() < -absurd || d.Exponent() > absurd {
		return stored
	}
	wholeDigits := int32(d.NumDigits()) + d.Exponent()
	if wholeDigits > excelDigits {
		return fmt.Sprintf("%sE+%d", d.Shift(1-wholeDigits), wholeDigits-1)
	}
	return d.Round(min(max(excelDigits-wholeDigits, 2), noiseDecimals)).String()
}
