package table

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/maxpaygo/maxpay-go/internal/option"
)

// Tables shrink some tens of times. Far more than that, in something large, is a bomb.
const (
	maxPackingRatio = 500
	smallUnpacked   = 16 << 20
)

// openZip opens a workbook, or the table in a ZIP. The sheet may name either.
func (t *Table) openZip(content *io.SectionReader, sheet string) ([]view, error) {
	archive, err := zip.NewReader(content, content.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, fmt.Errorf("the ZIP or xlsx file is damaged or incomplete (%w): download or save it again", err)
	}
	// The declared sizes can be trusted: archive/zip fails a read that goes past them.
	var unpacked int64
	for _, entry := range archive.File {
		unpacked += int64(min(entry.UncompressedSize64, maxUnpackedSize+1))
	}
	if err := checkUnpackedSize(unpacked, content.Size()); err != nil {
		return nil, err
	}
	holds := func(name string) bool {
		return slices.ContainsFunc(archive.File, func(entry *zip.File) bool { return strings.EqualFold(entry.Name, name) })
	}
	switch {
	case holds("[Content_Types].xml"), holds("xl/workbook.xml"):
		return openWorkbook(archive, content.Size(), sheet)
	case holds("mimetype"):
		return nil, errors.New("the file is an OpenDocument file: save it as .xlsx or CSV")
	case t.Sheet != "":
		return nil, errors.New("the ZIP holds another ZIP: unpack it first")
	}
	entry, err := chooseEntry(archive, sheet)
	if err != nil {
		return nil, err
	}
	t.Sheet = entry.Name
	if sheet == entry.Name {
		sheet = ""
	}
	return t.openEntry(entry, sheet)
}

func (t *Table) openEntry(entry *zip.File, sheet string) ([]view, error) {
	const encryptedFlag = 1
	if entry.Flags&encryptedFlag != 0 {
		return nil, errors.New("the ZIP has a password: unpack it first")
	}
	if sheet != "" && !strings.EqualFold(path.Ext(entry.Name), ".xlsx") {
		return nil, fmt.Errorf("%s names %s, and the ZIP holds %s", option.Sheet, Quote(sheet), Quote(entry.Name))
	}
	r, err := entry.Open()
	if err != nil {
		return nil, readError(err)
	}
	defer r.Close()
	return t.open(r, sheet)
}

func checkUnpackedSize(unpacked, packed int64) error {
	if unpacked > maxUnpackedSize {
		return fmt.Errorf("the file unpacks to more than the limit of %d GiB: split it", maxUnpackedSize>>30)
	}
	if unpacked > smallUnpacked && unpacked/packed > maxPackingRatio {
		return fmt.Errorf("the file unpacks to more than the limit of %d times its size: if you trust it, give it as plain CSV", maxPackingRatio)
	}
	return nil
}

func chooseEntry(archive *zip.Reader, want string) (*zip.File, error) {
	var files, tables []*zip.File
	var names []string
	for _, entry := range archive.File {
		base := path.Base(entry.Name)
		if entry.FileInfo().IsDir() || strings.HasPrefix(base, ".") {
			continue
		}
		if want == entry.Name {
			return entry, nil
		}
		files, names = append(files, entry), append(names, entry.Name)
		if slices.Contains([]string{".csv", ".tsv", ".txt", ".xlsx", ".json", ".jsonl"}, strings.ToLower(path.Ext(base))) {
			tables = append(tables, entry)
		}
	}
	switch {
	case len(files) == 0:
		return nil, errors.New("the ZIP holds no file")
	case len(files) == 1:
		return files[0], nil
	case len(tables) == 1:
		return tables[0], nil
	}
	return nil, fmt.Errorf("the ZIP holds several files (%s): choose one with %s", quoteAll(names), option.Sheet)
}
