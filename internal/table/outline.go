package table

import (
	"archive/zip"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
	"golang.org/x/net/html/charset"
)

// outline is what excelize's stream of values leaves out: the cells' types and
// styles, the merged cells, and any damage. Its other calls give them only by
// loading the whole sheet, in time that is quadratic in the merged cells.
type outline struct {
	// rows has the rows that are not empty, with cells that lack their values.
	rows []Row
	// mergedTo has the last line of each merged cell.
	mergedTo map[position]int
}

type position struct{ line, column int }

// readOutline reads the whole sheet, or only as far as the header may be.
func (s *sheet) readOutline(onlyStart bool) (*outline, error) {
	o := &outline{mergedTo: map[position]int{}}
	var at position
	var size int64
	err := eachElement(s.part, func(d *xml.Decoder, e xml.StartElement) error {
		switch e.Name.Local {
		case "row":
			line, err := strconv.Atoi(cmp.Or(attribute(e, "r"), strconv.Itoa(at.line+1)))
			if err != nil || line <= at.line || line > excelize.TotalRows {
				return fmt.Errorf("the row after %d is out of order, or over the limit of %d rows", at.line, excelize.TotalRows)
			}
			at = position{line: line}
			// Some rows may hold only empty texts, which are no titles.
			if onlyStart && len(o.rows) > 10*maxTitleRows {
				return errStop
			}
		case "c":
			column, cell, err := s.readCell(d, e, at.column)
			at.column = column + 1
			if err != nil || cell == nil {
				return err
			}
			const cellSize = 24
			added, err := o.add(position{at.line, column}, *cell)
			size += int64(added) * cellSize
			return cmp.Or(err, checkUnpackedSize(size, s.book.packedSize))
		case "mergeCell":
			from, to, _ := strings.Cut(attribute(e, "ref"), ":")
			column, first, fromErr := excelize.CellNameToCoordinates(from)
			_, last, toErr := excelize.CellNameToCoordinates(to)
			if fromErr == nil && toErr == nil {
				o.mergedTo[position{first, column - 1}] = last
			}
		}
		return nil
	})
	switch {
	case err == nil || errors.Is(err, errStop):
		return o, nil
	case errors.Is(err, errColumns):
		return nil, err
	}
	return nil, damaged(err)
}

// readCell returns nil for a cell with no value. One that does not name its column is in the next.
func (s *sheet) readCell(d *xml.Decoder, e xml.StartElement, next int) (column int, _ *Cell, err error) {
	var stored struct {
		Value   *string   `xml:"v"`
		Formula *struct{} `xml:"f"`
		Inline  *struct{} `xml:"is"`
	}
	if err := d.DecodeElement(&stored, &e); err != nil {
		return 0, nil, err
	}
	column = next
	if name := attribute(e, "r"); name != "" {
		column, _, err = excelize.CellNameToCoordinates(name)
		column--
	}
	kind, value := cmp.Or(attribute(e, "t"), "n"), ""
	if stored.Value != nil {
		value = strings.TrimSpace(*stored.Value)
	}
	style, styleErr := strconv.Atoi(cmp.Or(attribute(e, "s"), "0"))
	switch {
	case err != nil || styleErr != nil:
		return 0, nil, cmp.Or(err, styleErr)
	case stored.Inline != nil:
	case value == "" && stored.Formula != nil && (stored.Value == nil || kind == "n"):
		return column, &Cell{Text: notAValue}, nil // The program that wrote the formula did not calculate it.
	case value == "":
		return column, nil, nil
	case kind == "n":
		return column, &Cell{number: cmp.Or(s.book.styles[style], s.book.plain)}, nil
	case kind == "b":
		return column, &Cell{Text: strings.ToUpper(strconv.FormatBool(value != "0" && value != "false"))}, nil
	case kind == "s":
		if index, err := strconv.Atoi(value); err != nil || index < 0 || index >= s.book.textCount {
			return 0, nil, errors.New("a cell refers to a text that is missing")
		}
	}
	return column, &Cell{}, nil
}

// add puts a cell in its row, and returns how many cells longer that made the row.
func (o *outline) add(at position, cell Cell) (int, error) {
	if len(o.rows) == 0 || o.rows[len(o.rows)-1].Line != at.line {
		o.rows = append(o.rows, Row{Line: at.line})
	}
	row := &o.rows[len(o.rows)-1]
	gap := at.column - len(row.Cells)
	switch {
	case at.column >= maxColumns:
		return 0, errColumns
	case gap < 0 || at.line == 0:
		return 0, fmt.Errorf("the cells of row %d are out of order", at.line)
	}
	row.Cells = append(row.Cells, make([]Cell, gap)...)
	row.Cells = append(row.Cells, cell)
	return gap + 1, nil
}

// rowsBelow returns the rows below the header, each with the merged cells that reach down to it.
func (o *outline) rowsBelow(header *Header) []Row {
	rows := slices.DeleteFunc(o.rows, func(row Row) bool { return row.Line <= header.Line })
	for _, column := range header.columns {
		var top Cell
		lastLine := header.Line
		for i := range rows {
			row := &rows[i]
			if row.Line > lastLine {
				top, lastLine = row.At(column), o.mergedTo[position{row.Line, column}]
				continue
			}
			if row.merged == nil {
				row.merged = map[int]Cell{}
			}
			row.merged[column] = top
		}
	}
	return rows
}

func countTexts(part *zip.File) (count int, err error) {
	err = eachElement(part, func(d *xml.Decoder, e xml.StartElement) error {
		if e.Name.Local != "si" {
			return nil
		}
		count++
		return d.Skip()
	})
	return count, err
}

func partsByID(archive *zip.Reader) (map[string]*zip.File, error) {
	links := findPart(archive, "xl/_rels/workbook.xml.rels")
	if links == nil {
		return nil, errors.New("its list of sheets is missing")
	}
	parts := map[string]*zip.File{}
	used := map[*zip.File]bool{}
	count := 0
	err := eachElement(links, func(_ *xml.Decoder, e xml.StartElement) error {
		count++
		if count > maxSheets {
			return fmt.Errorf("it is over the limit of %d sheets", maxSheets)
		}
		name, absolute := strings.CutPrefix(attribute(e, "Target"), "/")
		if !absolute {
			name = path.Join("xl", name)
		}
		if path.Base(attribute(e, "Type")) == "styles" && name != "xl/styles.xml" {
			return errors.New("its styles, which may show a currency, are not in their usual place")
		}
		// Read many times, one part would get round the limit on size.
		if part := findPart(archive, name); !used[part] {
			parts[attribute(e, "Id")], used[part] = part, true
		}
		return nil
	})
	return parts, err
}

// eachElement visits the start of each element of an XML part.
func eachElement(part *zip.File, visit func(*xml.Decoder, xml.StartElement) error) error {
	r, err := part.Open()
	if err != nil {
		return err
	}
	defer r.Close()
	limited := &io.LimitedReader{R: r}
	d := xml.NewDecoder(limited)
	d.CharsetReader = charset.NewReaderLabel
	for err == nil {
		limited.N = maxLineSize
		var token xml.Token
		token, err = d.Token()
		if e, ok := token.(xml.StartElement); ok {
			err = visit(d, e)
		}
		if limited.N == 0 {
			return fmt.Errorf("a cell is over the limit of %d MiB", maxLineSize>>20)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func attribute(e xml.StartElement, name string) string {
	for _, attr := range e.Attr {
		if attr.Name.Local == name {
			return attr.Value
		}
	}
	return ""
}
