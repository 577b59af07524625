package erpfile

import (
	"bytes"
	"fmt"
	"strconv"

	"github.com/shopspring/decimal"
)

// sheetReader turns a worksheet's XML into records of raw values.
type sheetReader struct {
	richText
	book  *workbook
	head  *header
	yield func(*record) bool

	rec      record
	lastLine int
	rows     int
	// joined has the row's cells end to end, so that a row costs one allocation.
	joined []byte
	ends   []int
	// handed counts the bytes of all rows, which shared strings can multiply.
	handed int64

	element              byte // 'r' in a row's tag, 'c' in a cell's and 'm' in a merged range's.
	column, style        int
	shared, isText       bool
	hasFormula, hasValue bool
}

func (s *sheetReader) start(name []byte) {
	s.element = 0
	switch string(name) {
	case "c":
		s.element, s.column, s.style, s.gathered = 'c', s.column+1, 0, s.gathered[:0]
		s.shared, s.isText, s.hasFormula, s.hasValue = false, false, false, false
	case "row":
		s.element, s.column = 'r', -1
		s.rec.line++
	case "mergeCell":
		s.element = 'm'
	case "f":
		s.hasFormula = true
	default:
		s.hasValue = true
		s.toggle(name, true)
	}
}

func (s *sheetReader) attribute(name, value []byte) {
	if s.element == 'm' && s.head != nil && string(name) == "ref" {
		s.head.addMerged(value)
	}
	if len(name) != 1 {
		return
	}
	switch [2]byte{s.element, name[0]} {
	case [2]byte{'r', 'r'}:
		s.rec.line = max(index(value), s.lastLine+1)
	case [2]byte{'c', 'r'}:
		s.column, _ = cutColumn(value)
	case [2]byte{'c', 's'}:
		s.style = index(value)
	case [2]byte{'c', 't'}:
		s.shared, s.isText = string(value) == "s", string(value) != "n"
	}
}

// cutColumn splits a reference such as B7. Columns count from 0.
func cutColumn(ref []byte) (column int, line []byte) {
	column, i := -1, 0
	for ; i < min(len(ref), 4) && ref[i] >= 'A'; i++ {
		column = (column+1)*26 + int(ref[i]&^0x20-'A')
	}
	return column, ref[i:]
}

// index is -1 for what is not a small whole number.
func index(digits []byte) int {
	n, err := strconv.ParseUint(string(digits), 10, 30)
	if err != nil {
		return -1
	}
	return int(n)
}

func (s *sheetReader) end(name []byte) error {
	switch string(name) {
	case "c":
		return s.endCell()
	case "row":
		return s.endRow()
	}
	s.toggle(name, false)
	return nil
}

func (s *sheetReader) endCell() error {
	value, numeric := s.gathered, false
	switch {
	case len(value) == 0 && s.hasFormula && (!s.hasValue || !s.isText):
		value = []byte(notAValue) // The program that wrote the formula did not calculate it.
	case len(value) == 0:
		return nil
	case s.shared:
		var ok bool
		if value, ok = s.book.strings.at(index(bytes.TrimSpace(value))); !ok {
			return fmt.Errorf("row %d refers to a text that is missing", s.rec.line)
		}
	case !s.isText:
		numeric = true
	}
	switch {
	case s.column >= maxColumns:
		return errColumns
	case s.column < len(s.ends):
		return fmt.Errorf("the cells of row %d are out of order", s.rec.line)
	case len(s.joined)+len(value) > maxLineSize:
		return fmt.Errorf("row %d is over the limit of %d MiB", s.rec.line, maxLineSize>>20)
	}
	for len(s.ends) < s.column {
		s.ends, s.rec.numeric = append(s.ends, len(s.joined)), append(s.rec.numeric, false)
	}
	if numeric && s.head != nil && s.head.feeds(s.column) {
		value = asShown(value)
	}
	s.joined = append(s.joined, value...)
	if numeric && s.head != nil && s.column == s.head.column[fieldAmount] && uint(s.style) < uint(len(s.book.currencies)) {
		s.joined = append(s.joined, s.book.currencies[s.style]...)
	}
	s.ends, s.rec.numeric = append(s.ends, len(s.joined)), append(s.rec.numeric, numeric)
	return nil
}

func (s *sheetReader) endRow() error {
	if s.rows++; s.rows > maxRows {
		return errRows
	}
	if s.handed += int64(len(s.joined) + len(s.ends)); s.handed > maxUnpackedSize {
		return errFileSize
	}
	joined, start := string(s.joined), 0
	s.rec.cells = s.rec.cells[:0]
	for _, end := range s.ends {
		s.rec.cells, start = append(s.rec.cells, joined[start:end]), end
	}
	s.lastLine = s.rec.line
	if joined != "" && !s.yield(&s.rec) {
		return errStop
	}
	s.joined, s.ends, s.rec.numeric = s.joined[:0], s.ends[:0], s.rec.numeric[:0]
	return nil
}

const (
	// excelDigits is the precision of a number in a cell.
	excelDigits = 15
	// noiseDecimals is past anything typed, and short of the error that subtracting leaves.
	noiseDecimals = 8
)

// asShown removes the binary noise from a stored number: 38447.370000000003 is
// 38447.37, and 3.0712345671E10 is 30712345671. A whole number too long for a
// cell has lost digits, and is given in scientific notation.
func asShown(stored []byte) []byte {
	point := bytes.IndexByte(stored, '.')
	if len(stored) > 64 || len(stored) <= excelDigits && !bytes.ContainsAny(stored, "eE") && (point < 0 || len(stored)-point <= noiseDecimals) {
		return stored
	}
	d, err := decimal.NewFromString(string(stored))
	if err != nil || d.Exponent() < -64 || d.Exponent() > 64 {
		return stored
	}
	whole := int32(d.NumDigits()) + d.Exponent()
	if whole > excelDigits {
		return fmt.Appendf(nil, "%sE+%d", d.Shift(1-whole), whole-1)
	}
	return []byte(d.Round(min(max(excelDigits-whole, 2), noiseDecimals)).String())
}
