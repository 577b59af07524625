package table

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"
	"github.com/xuri/excelize/v2"
	"golang.org/x/net/html/charset"

	"github.com/maxpaygo/maxpay-go/internal/option"
)

// workbook is what the sheets of an xlsx file share.
type workbook struct {
	*excelize.File
	// values streams the cells of any sheet.
	values     *excelize.File
	archive    *zip.Reader
	packedSize int64
	// styles has the cell styles with a format of their own. Any other is plain.
	styles map[int]*numberStyle
	plain  *numberStyle
	// texts lets the cells that share a text in the file share it in memory.
	texts map[string]string
}

func damaged(err error) error {
	return fmt.Errorf("the file cannot be read as an xlsx workbook (%w): save it again as .xlsx or CSV", err)
}

// openWorkbook returns the sheet that is wanted or, with none, every sheet.
func openWorkbook(archive *zip.Reader, packedSize int64, want string) (views []view, _ error) {
	parts, err := findParts(archive)
	if err != nil {
		return nil, err
	}
	file, err := openWithoutSheets(archive, parts)
	if err != nil {
		return nil, damaged(err)
	}
	book := &workbook{
		File: file, values: newValueReader(file), archive: archive, packedSize: packedSize,
		styles: map[int]*numberStyle{}, texts: map[string]string{},
	}
	if len(book.GetSheetList()) == 0 {
		return nil, damaged(errors.New("its list of sheets is missing"))
	}
	book.readStyles()
	for _, listed := range book.WorkBook.Sheets.Sheet {
		if want == "" || strings.EqualFold(strings.TrimSpace(listed.Name), strings.TrimSpace(want)) {
			s := &sheet{book: book, name: listed.Name, part: parts.sheets[listed.ID], mergedTo: map[position]int{}}
			delete(parts.sheets, listed.ID)
			views = append(views, view{format: "xlsx", sheet: s.name, scan: s.scan})
		}
	}
	if len(views) == 0 {
		return nil, fmt.Errorf("the workbook has no sheet %s: give %s one of %s", Quote(want), option.Sheet, quoteAll(book.GetSheetList()))
	}
	return views, nil
}

// sheetPlaceholder stands for a sheet's XML. Given the real one, excelize would unpack
// it whole into memory, or into a temporary file that an interruption leaves behind.
// It takes a stream only from the transcoder that it calls for an unknown encoding.
const (
	placeholderEncoding = "streamed"
	sheetPlaceholder    = `<?xml version="1.0" encoding="` + placeholderEncoding + `"?>`
)

// newValueReader returns a blank workbook with a file's shared texts and a placeholder for its one sheet.
// The file's own sheets will not do: other programs give them names that excelize refuses.
func newValueReader(file *excelize.File) *excelize.File {
	const sharedTexts, sheet = "xl/sharedStrings.xml", "xl/worksheets/sheet1.xml"
	blank := excelize.NewFile(excelize.Options{RawCellValue: true})
	blank.Sheet.Delete(sheet)
	blank.Pkg.Store(sheet, []byte(sheetPlaceholder))
	if texts, ok := file.Pkg.Load(sharedTexts); ok {
		blank.Pkg.Store(sharedTexts, texts)
	}
	return blank
}

// openWithoutSheets gives excelize a copy of the workbook's other parts, under the names that it expects.
// Copying also verifies the checksums, which excelize ignores.
func openWithoutSheets(archive *zip.Reader, parts partNames) (*excelize.File, error) {
	var copied bytes.Buffer
	w := zip.NewWriter(&copied)
	for _, part := range archive.File {
		name := strings.ReplaceAll(part.Name, `\`, "/")
		if parts.leftOut[name] {
			continue
		}
		if uint64(copied.Len())+part.UncompressedSize64 > maxHeldParts {
			return nil, fmt.Errorf("its texts, pictures and styles are over the limit of %d MiB", maxHeldParts>>20)
		}
		content, err := part.Open()
		if err != nil {
			return nil, err
		}
		entry, err := w.CreateHeader(&zip.FileHeader{Name: cmp.Or(parts.usual[name], name), Method: zip.Store})
		if err != nil {
			return nil, err
		}
		if _, err := io.Copy(entry, content); err != nil {
			return nil, err
		}
	}
	if err := w.Close(); err != nil {
		return nil, err
	}
	return excelize.OpenReader(&copied, excelize.Options{RawCellValue: true, UnzipXMLSizeLimit: maxUnpackedSize})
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
	book       *workbook
	name, part string
	// rows has the rows below the header, once they have been read.
	rows []Row
	// mergedTo has the last line of each merged cell.
	mergedTo map[position]int
}

// position counts from 1.
type position struct{ line, column int }

func (s *sheet) scan(header *Header, visit func(Row) error) error {
	if header == nil {
		return s.read(visit)
	}
	if s.rows == nil {
		// The rows are held because the merged cells are listed after them.
		err := s.read(func(row Row) error {
			if row.Line > header.Line {
				s.rows = append(s.rows, row)
			}
			return nil
		})
		if err != nil {
			return err
		}
		s.markMerged(header)
	}
	for _, row := range s.rows {
		if err := visit(row); err != nil {
			return err
		}
	}
	return nil
}

// openStream returns excelize's reader of the sheet's values.
func (s *sheet) openStream() (*excelize.Rows, error) {
	s.book.values.CharsetTranscoder(func(encoding string, input io.Reader) (io.Reader, error) {
		if encoding == placeholderEncoding {
			return s.book.archive.Open(s.part)
		}
		return charset.NewReaderLabel(encoding, input)
	})
	stream, err := s.book.values.Rows("Sheet1")
	if err != nil {
		return nil, err
	}
	_, err = stream.Columns() // This reads no row yet, and loads the texts that the cells share.
	return stream, err
}

// read visits the rows that are not empty, with excelize's value for each cell.
func (s *sheet) read(visit func(Row) error) error {
	stream, err := s.openStream()
	if err != nil {
		return damaged(err)
	}
	var streamLine int
	var size int64
	return s.eachOutline(func(row rowOutline) error {
		if row.textSize > maxLineSize {
			return fmt.Errorf("row %d is over the limit of %d MiB", row.line, maxLineSize>>20)
		}
		const cellSize = 24
		width := row.cells[len(row.cells)-1].column
		size += int64(row.textSize + width*cellSize)
		if err := checkUnpackedSize(size, s.book.packedSize); err != nil {
			return err
		}
		var values []string
		for ; streamLine < row.line; streamLine++ {
			if !stream.Next() {
				return damaged(fmt.Errorf("row %d is missing", row.line))
			}
			values, err = stream.Columns()
			if err != nil && !errors.Is(err, excelize.ErrMaxRows) { // That is about the next row, whose outline refuses it.
				return damaged(err)
			}
		}
		values = append(values, make([]string, max(width-len(values), 0))...) // excelize leaves out empty ones at the end.
		cells := make([]Cell, width)
		for _, c := range row.cells {
			cells[c.column-1] = s.book.cell(c, values[c.column-1])
		}
		return visit(Row{Line: row.line, Cells: cells})
	})
}

// escapedCharacter is how a workbook writes a character such as a line break: _x000A_.
var escapedCharacter = regexp.MustCompile(`_x[[:xdigit:]]{4}_`)

func unescape(escaped string) string {
	code, _ := strconv.ParseUint(strings.Trim(escaped, "_x"), 16, 16) // The pattern has checked it.
	return string(rune(code))
}

func (b *workbook) cell(c cellOutline, value string) Cell {
	if c.kind == "str" { // excelize unescapes every text but a formula's.
		value = escapedCharacter.ReplaceAllStringFunc(value, unescape)
	}
	value = clean(value)
	switch {
	case value == "" && c.hasFormula && (!c.hasResult || c.kind == "n"):
		return Cell{Text: notAValue} // The program that wrote the formula did not calculate it.
	case value != "" && c.kind == "n":
		return Cell{Text: asShown(value), number: cmp.Or(b.styles[c.style], b.plain)}
	case value != "" && c.kind == "b":
		return Cell{Text: strings.ToUpper(strconv.FormatBool(value != "0" && value != "false"))}
	case c.kind == "s":
		value = cmp.Or(b.texts[value], value)
		b.texts[value] = value
	}
	return Cell{Text: value}
}

// markMerged gives each row the merged cells that reach down to it, in the columns that are read.
func (s *sheet) markMerged(header *Header) {
	for _, column := range header.columns {
		var top Cell
		lastLine := header.Line
		for i := range s.rows {
			row := &s.rows[i]
			if row.Line > lastLine {
				top, lastLine = row.At(column), s.mergedTo[position{row.Line, column + 1}]
				continue
			}
			if row.merged == nil {
				row.merged = map[int]Cell{}
			}
			row.merged[column] = top
		}
	}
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
