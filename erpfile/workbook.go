package erpfile

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
)

const (
	usualWorkbook = "xl/workbook.xml"
	// maxIndexSize bounds the parts that are decoded whole: the lists of sheets and of styles.
	maxIndexSize = 32 << 20
	maxSheets    = 1_000
)

// workbook is what the sheets of an xlsx file share.
type workbook struct {
	strings sharedStrings
	// currencies has the foreign currency that a cell style shows, if any.
	currencies []string
}

type relationships struct {
	List []struct {
		ID     string `xml:"Id,attr"`
		Type   string `xml:"Type,attr"`
		Target string `xml:"Target,attr"`
	} `xml:"Relationship"`
}

func damaged(err error) error {
	if err == nil || errors.Is(err, errRows) || errors.Is(err, errColumns) || errors.Is(err, errFileSize) {
		return err
	}
	return fmt.Errorf("the file cannot be read as an xlsx workbook (%w): save it again as .xlsx or CSV", err)
}

// openWorkbook returns the sheet that is wanted or, with none, every sheet.
func openWorkbook(archive *zip.Reader, want string) ([]*grid, error) {
	var index struct {
		Properties struct {
			Date1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Sheets []struct {
			Name string `xml:"name,attr"`
			ID   string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	if err := decodePart(findPart(archive, usualWorkbook), &index); err != nil {
		return nil, damaged(err)
	}
	var book workbook
	parts, err := book.readShared(archive)
	if err != nil {
		return nil, damaged(err)
	}
	var grids []*grid
	var names []string
	for _, sheet := range index.Sheets {
		names = append(names, sheet.Name)
		if want != "" && !strings.EqualFold(strings.TrimSpace(sheet.Name), strings.TrimSpace(want)) {
			continue
		}
		part := parts[sheet.ID]
		if part == nil {
			return nil, damaged(fmt.Errorf("sheet %s is missing", quote(sheet.Name)))
		}
		delete(parts, sheet.ID)
		grids = append(grids, &grid{
			format: "xlsx", sheet: sheet.Name, date1904: index.Properties.Date1904,
			scan: func(head *header, yield func(*record) bool) error {
				return damaged(walkXML(part, &sheetReader{book: &book, head: head, yield: yield}))
			},
		})
	}
	if len(grids) == 0 {
		return nil, fmt.Errorf("the workbook has no sheet %s: give --sheet one of %s", quote(want), quoteAll(names))
	}
	return grids, nil
}

// readShared reads the strings and styles, and returns the other parts by their id.
func (b *workbook) readShared(archive *zip.Reader) (map[string]*zip.File, error) {
	var links relationships
	if err := decodePart(findPart(archive, "xl/_rels/workbook.xml.rels"), &links); err != nil {
		return nil, err
	}
	if len(links.List) > maxSheets {
		return nil, fmt.Errorf("it is over the limit of %d sheets", maxSheets)
	}
	parts, used := map[string]*zip.File{}, map[*zip.File]bool{}
	for _, link := range links.List {
		name, absolute := strings.CutPrefix(link.Target, "/")
		if !absolute {
			name = path.Join("xl", name)
		}
		part := findPart(archive, name)
		if part == nil || used[part] { // Read many times, one part would get round the limit on size.
			continue
		}
		used[part] = true
		var err error
		switch path.Base(link.Type) {
		case "sharedStrings":
			err = walkXML(part, &b.strings)
		case "styles":
			err = b.readStyles(part)
		default:
			parts[link.ID] = part
		}
		if err != nil {
			return nil, err
		}
	}
	return parts, nil
}

// readStyles matters because a format may be all that says an amount is in dollars.
func (b *workbook) readStyles(part *zip.File) error {
	type format struct {
		ID   string `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var styles struct {
		Formats []format `xml:"numFmts>numFmt"`
		Cells   []format `xml:"cellXfs>xf"`
	}
	if err := decodePart(part, &styles); err != nil {
		return err
	}
	currencies := map[string]string{}
	for _, f := range styles.Formats {
		currencies[f.ID] = foreignCurrencyIn(strings.ReplaceAll(f.Code, `\`, ""))
	}
	for _, cell := range styles.Cells {
		b.currencies = append(b.currencies, currencies[cell.ID])
	}
	return nil
}

func decodePart[T any](part *zip.File, into *T) error {
	if part == nil {
		return errors.New("its list of sheets is missing")
	}
	r, err := part.Open()
	if err != nil {
		return err
	}
	defer r.Close()
	return xml.NewDecoder(io.LimitReader(r, maxIndexSize)).Decode(into)
}

// richText gathers the text of a string's runs, without their phonetic guides.
type richText struct {
	gathered       []byte
	inText, inHint bool
}

func (t *richText) toggle(name []byte, inside bool) {
	switch string(name) {
	case "t", "v":
		t.inText = inside
	case "rPh":
		t.inHint = inside
	}
}

func (t *richText) text() *[]byte {
	if t.inText && !t.inHint {
		return &t.gathered
	}
	return nil
}

// sharedStrings holds a workbook's strings end to end.
type sharedStrings struct {
	richText
	ends []uint32
}

// maxStrings allows ten different texts in each row that a sheet can hold.
const maxStrings = 10 << 20

func (s *sharedStrings) start(name []byte)     { s.toggle(name, true) }
func (s *sharedStrings) attribute(_, _ []byte) {}

func (s *sharedStrings) end(name []byte) error {
	if s.toggle(name, false); string(name) == "si" {
		s.ends = append(s.ends, uint32(len(s.gathered)))
	}
	if len(s.ends) > maxStrings {
		return fmt.Errorf("it is over the limit of %d different texts", maxStrings)
	}
	return nil
}

func (s *sharedStrings) at(i int) ([]byte, bool) {
	switch {
	case i < 0 || i >= len(s.ends):
		return nil, false
	case i == 0:
		return s.gathered[:s.ends[0]], true
	}
	return s.gathered[s.ends[i-1]:s.ends[i]], true
}
