package table

import (
	"archive/zip"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
	"golang.org/x/net/html/charset"
)

// rowOutline is what excelize's stream of values leaves out. There the number
// 1.234 is the same as the text "1.234", a formula with no result is an empty
// cell, and damage ends the sheet with no error. Its other calls load the whole
// sheet, at gigabytes for 500,000 rows, and search every merged cell for each cell.
type rowOutline struct {
	line, lastColumn, textSize int
	// cells has those with any content.
	cells []cellOutline
}

type cellOutline struct {
	column, style         int
	kind                  string
	hasFormula, hasResult bool
}

// eachOutline visits the rows that have content, and notes the merged cells.
func (s *sheet) eachOutline(visit func(rowOutline) error) error {
	var row rowOutline
	var cell cellOutline
	var element string
	var hasText bool
	return eachToken(s.book.archive, s.part, func(token xml.Token) (err error) {
		switch token := token.(type) {
		case xml.StartElement:
			element = token.Name.Local
			switch element {
			case "row":
				err = row.start(token)
			case "c":
				cell, err = row.startCell(token)
				hasText = false
			case "f":
				cell.hasFormula = true
			case "v":
				cell.hasResult = true
			case "mergeCell":
				err = s.addMerged(attribute(token, "ref"))
			}
		case xml.CharData:
			size := len(token)
			if element == "v" && cell.kind == "s" {
				size, err = s.book.sharedTextSize(string(token))
			}
			if element == "v" || element == "t" {
				row.textSize += size
				hasText = true
			}
		case xml.EndElement:
			element = ""
			if token.Name.Local == "c" && (hasText || cell.hasFormula) {
				if cell.column > maxColumns {
					return errColumns
				}
				row.cells = append(row.cells, cell)
			}
			if token.Name.Local == "row" && len(row.cells) > 0 {
				return visit(row)
			}
		}
		if err != nil {
			return damaged(err)
		}
		return nil
	})
}

// start moves on to the next row. A row or a cell that does not give its place follows the last one.
func (r *rowOutline) start(e xml.StartElement) error {
	line, err := strconv.Atoi(cmp.Or(attribute(e, "r"), strconv.Itoa(r.line+1)))
	if err != nil || line <= r.line || line > excelize.TotalRows {
		return fmt.Errorf("the row after %d is out of order, or over the limit of %d rows", r.line, excelize.TotalRows)
	}
	*r = rowOutline{line: line, cells: r.cells[:0]}
	return nil
}

func (r *rowOutline) startCell(e xml.StartElement) (cell cellOutline, err error) {
	cell = cellOutline{column: r.lastColumn + 1, kind: cmp.Or(attribute(e, "t"), "n")}
	if name := attribute(e, "r"); name != "" {
		cell.column, _, err = excelize.CellNameToCoordinates(name)
	}
	if err != nil || cell.column <= r.lastColumn {
		return cell, fmt.Errorf("the cells of row %d are out of order", r.line)
	}
	r.lastColumn = cell.column
	cell.style, err = strconv.Atoi(cmp.Or(attribute(e, "s"), "0"))
	return cell, err
}

func (s *sheet) addMerged(cells string) error {
	from, to, _ := strings.Cut(cells, ":")
	column, first, fromErr := excelize.CellNameToCoordinates(from)
	_, last, toErr := excelize.CellNameToCoordinates(cmp.Or(to, from))
	s.mergedTo[position{first, column}] = last
	return cmp.Or(fromErr, toErr)
}

func (b *workbook) sharedTextSize(index string) (int, error) {
	i, err := strconv.Atoi(strings.TrimSpace(index))
	if err != nil || i < 0 || i >= len(b.values.SharedStrings.SI) {
		return 0, errors.New("a cell refers to a text that is missing")
	}
	return len(b.values.SharedStrings.SI[i].String()), nil
}

// partNames says where a workbook keeps its parts.
type partNames struct {
	// sheets has the sheets' parts by their id, which excelize keeps to itself.
	sheets map[string]string
	// usual has the name under which excelize looks for the styles and the shared texts, by their own.
	usual map[string]string
	// leftOut has the parts that excelize is not given: the sheets, and any unused one with a usual name.
	leftOut map[string]bool
}

func findParts(archive *zip.Reader) (partNames, error) {
	const maxSheets = 1_000
	parts := partNames{sheets: map[string]string{}, usual: map[string]string{}, leftOut: map[string]bool{}}
	err := eachToken(archive, "xl/_rels/workbook.xml.rels", func(token xml.Token) error {
		link, _ := token.(xml.StartElement)
		kind := path.Base(attribute(link, "Type"))
		name, absolute := strings.CutPrefix(attribute(link, "Target"), "/")
		if !absolute {
			name = path.Join("xl", name)
		}
		switch {
		case max(len(parts.sheets), len(parts.usual)) > maxSheets:
			return fmt.Errorf("the workbook is over the limit of %d sheets", maxSheets)
		case kind == "styles", kind == "sharedStrings":
			usual := "xl/" + kind + ".xml"
			parts.usual[name], parts.leftOut[usual] = usual, name != usual
		// Read many times, one part would get round the limit on size.
		case strings.HasSuffix(kind, "sheet") && !parts.leftOut[name]:
			parts.leftOut[name] = true
			parts.sheets[attribute(link, "Id")] = name
		}
		return nil
	})
	return parts, err
}

func eachToken(archive *zip.Reader, part string, visit func(xml.Token) error) error {
	r, err := archive.Open(part)
	if err != nil {
		return damaged(errors.New("a sheet, or the list of them, is missing"))
	}
	defer r.Close()
	limited := &io.LimitedReader{R: r}
	d := xml.NewDecoder(limited)
	d.CharsetReader = charset.NewReaderLabel
	for {
		limited.N = maxLineSize
		token, err := d.Token()
		if limited.N == 0 {
			return fmt.Errorf("a cell is over the limit of %d MiB", maxLineSize>>20)
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return damaged(err)
		}
		if err := visit(token); err != nil {
			return err
		}
	}
}

func attribute(e xml.StartElement, name string) string {
	for _, attr := range e.Attr {
		if attr.Name.Local == name {
			return attr.Value
		}
	}
	return ""
}
