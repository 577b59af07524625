package table

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"github.com/maxpaygo/maxpay-go/internal/tempfile"
)

// The limits. A file past one is refused whole.
const (
	maxFileSize     = 1 << 30
	maxUnpackedSize = 2 << 30
	// maxHeldParts bounds what excelize holds in memory: all of a workbook but its sheets.
	maxHeldParts = 256 << 20
	maxRows      = 5_000_000 // Empty lines count too.
	maxColumns   = 1_000
	maxLineSize  = 1 << 20
	// maxTitleRows is how many rows that are not empty may stand above the header.
	maxTitleRows = 100
)

var (
	errFileSize = fmt.Errorf("the file is over the limit of %d GiB: split it", maxFileSize>>30)
	errRows     = fmt.Errorf("the file is over the limit of %d rows: split it", maxRows)
	errColumns  = fmt.Errorf("the file is over the limit of %d columns: export fewer", maxColumns)
)

func (t *Table) open(r io.Reader, sheet string) ([]view, error) {
	content, err := t.randomAccess(r, maxFileSize)
	if err != nil {
		return nil, err
	}
	const zipSignature = "PK\x03\x04"
	start := make([]byte, len(zipSignature))
	_, _ = content.ReadAt(start, 0) // A shorter file is no ZIP, and reading it as text reports any other error.
	if string(start) == zipSignature {
		return t.openZip(content, sheet)
	}
	return t.openText(content)
}

func fromStart(content *io.SectionReader) io.Reader {
	return io.NewSectionReader(content, 0, content.Size())
}

// maxHeldStream is the most of a stream that is held in memory.
const maxHeldStream = 32 << 20

// randomAccess gives what is left of r. A file stays where it is, and a long stream goes to a temporary one.
func (t *Table) randomAccess(r io.Reader, limit int64) (*io.SectionReader, error) {
	if f, ok := r.(*os.File); ok {
		info, statErr := f.Stat()
		start, seekErr := f.Seek(0, io.SeekCurrent)
		if statErr == nil && seekErr == nil && info.Mode().IsRegular() && info.Size() > start {
			return section(f, start, info.Size()-start, limit)
		}
	}
	held, err := io.ReadAll(io.LimitReader(r, maxHeldStream))
	if err != nil {
		return nil, readError(err)
	}
	if len(held) < maxHeldStream {
		return section(bytes.NewReader(held), 0, int64(len(held)), limit)
	}
	f, err := tempfile.Create()
	if err != nil {
		return nil, fmt.Errorf("a long stream needs a temporary file: %v", err) //nolint:errorlint // The path is not the input's.
	}
	t.closers = append(t.closers, f)
	size, err := io.Copy(f, io.LimitReader(io.MultiReader(bytes.NewReader(held), r), limit+1))
	if err != nil {
		return nil, readError(err)
	}
	return section(f, 0, size, limit)
}

func section(r io.ReaderAt, start, size, limit int64) (*io.SectionReader, error) {
	if size > limit {
		return nil, errFileSize
	}
	return io.NewSectionReader(r, start, size), nil
}

func readError(err error) error { return fmt.Errorf("reading the file: %w", err) }
