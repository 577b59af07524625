package erpfile

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
)

// Tables shrink some tens of times. Far more than that, in something large, is a bomb.
const (
	maxPackingRatio = 500
	smallUnpacked   = 16 << 20
)

func (f *File) openZip(content *io.SectionReader, opts Options) ([]*grid, error) {
	archive, err := zip.NewReader(content, content.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, fmt.Errorf("the ZIP or xlsx file is damaged or incomplete (%w): download or save it again", err)
	}
	if err := checkUnpackedSize(archive, uint64(content.Size())); err != nil {
		return nil, err
	}
	switch {
	case findPart(archive, "[Content_Types].xml") != nil || findPart(archive, usualWorkbook) != nil:
		return openWorkbook(archive, opts.Sheet)
	case findPart(archive, "mimetype") != nil:
		return nil, errors.New("the file is an OpenDocument file: save it as .xlsx or CSV")
	case f.Sheet != "":
		return nil, errors.New("the ZIP holds another ZIP: unpack it first")
	}
	entry, named, err := chooseEntry(archive, opts.Sheet)
	if err != nil {
		return nil, err
	}
	if f.Sheet = entry.Name; named {
		opts.Sheet = ""
	}
	if entry.Flags&1 != 0 {
		return nil, errors.New("the ZIP has a password: unpack it first")
	}
	if !strings.EqualFold(path.Ext(entry.Name), ".xlsx") {
		if opts.Sheet != "" {
			return nil, fmt.Errorf("--sheet names %s, and the ZIP holds %s", quote(opts.Sheet), quote(entry.Name))
		}
		return f.openText(entry.Open, opts)
	}
	r, err := entry.Open()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	if content, err = randomAccess(r); err != nil {
		return nil, err
	}
	return f.openZip(content, opts)
}

// checkUnpackedSize can trust the declared sizes: archive/zip fails a read that goes past them.
func checkUnpackedSize(archive *zip.Reader, packed uint64) error {
	var total uint64
	for _, entry := range archive.File {
		if total += min(entry.UncompressedSize64, maxUnpackedSize+1); total > maxUnpackedSize {
			return fmt.Errorf("the file unpacks to more than the limit of %d GiB: split it", maxUnpackedSize>>30)
		}
	}
	if total > smallUnpacked && total/packed > maxPackingRatio {
		return fmt.Errorf("the file unpacks to more than the limit of %d times its size: if you trust it, give it as plain CSV", maxPackingRatio)
	}
	return nil
}

func chooseEntry(archive *zip.Reader, want string) (_ *zip.File, named bool, _ error) {
	var files, tables []*zip.File
	var names []string
	for _, entry := range archive.File {
		base := path.Base(entry.Name)
		if entry.FileInfo().IsDir() || strings.HasPrefix(base, ".") {
			continue
		}
		if want == entry.Name {
			return entry, true, nil
		}
		files, names = append(files, entry), append(names, entry.Name)
		if slices.Contains([]string{".csv", ".tsv", ".txt", ".xlsx", ".json", ".jsonl"}, strings.ToLower(path.Ext(base))) {
			tables = append(tables, entry)
		}
	}
	switch {
	case len(files) == 0:
		return nil, false, errors.New("the ZIP holds no file")
	case len(files) == 1:
		return files[0], false, nil
	case len(tables) == 1:
		return tables[0], false, nil
	}
	return nil, false, fmt.Errorf("the ZIP holds several files (%s): choose one with --sheet", quoteAll(names))
}

func findPart(archive *zip.Reader, name string) *zip.File {
	for _, entry := range archive.File {
		if strings.EqualFold(strings.ReplaceAll(entry.Name, `\`, "/"), name) {
			return entry
		}
	}
	return nil
}
