package erpfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
)

// The limits. A file past one is refused whole.
const (
	maxFileSize     = 1 << 30
	maxUnpackedSize = 2 << 30
	maxRows         = 5_000_000 // Empty lines count too.
	maxColumns      = 1_000
	maxLineSize     = 1 << 20
)

var (
	errEmpty    = errors.New("the file is empty")
	errFileSize = fmt.Errorf("the file is over the limit of %d GiB: split it", maxFileSize>>30)
	errRows     = fmt.Errorf("the file is over the limit of %d rows: split it", maxRows)
	errColumns  = fmt.Errorf("the file is over the limit of %d columns: export fewer", maxColumns)
)

// opener reads the same bytes from their start each time that it is called.
type opener func() (io.ReadCloser, error)

func reopen(content *io.SectionReader) opener {
	return func() (io.ReadCloser, error) {
		return io.NopCloser(io.NewSectionReader(content, 0, content.Size())), nil
	}
}

// randomAccess gives what is left of r. A file stays on its disk.
func randomAccess(r io.Reader) (*io.SectionReader, error) {
	if f, ok := r.(*os.File); ok {
		info, statErr := f.Stat()
		start, seekErr := f.Seek(0, io.SeekCurrent)
		if statErr == nil && seekErr == nil && info.Mode().IsRegular() && info.Size() > start {
			if info.Size()-start > maxFileSize {
				return nil, errFileSize
			}
			return io.NewSectionReader(f, start, info.Size()-start), nil
		}
	}
	var held blocks
	for size := int64(0); size <= maxFileSize; {
		block := bytes.NewBuffer(make([]byte, 0, blockSize+bytes.MinRead))
		n, err := io.CopyN(block, r, blockSize)
		held, size = append(held, block.Bytes()), size+n
		if errors.Is(err, io.EOF) {
			return io.NewSectionReader(held, 0, size), nil
		} else if err != nil {
			return nil, fmt.Errorf("reading the file: %w", err)
		}
	}
	return nil, errFileSize
}

const (
	blockSize  = 63 << 10
	largeInput = 32 << 20
)

// blocks holds a stream without the copies that one growing buffer would make.
type blocks [][]byte

// ReadAt relies on its [io.SectionReader] to stay within the content.
func (b blocks) ReadAt(p []byte, offset int64) (n int, _ error) {
	for n < len(p) {
		at := offset + int64(n)
		n += copy(p[n:], b[at/blockSize][at%blockSize:])
	}
	return n, nil
}

const zipSignature = "PK\x03\x04"

func (f *File) open(content *io.SectionReader, opts Options) ([]*grid, error) {
	start := make([]byte, len(zipSignature))
	if n, _ := content.ReadAt(start, 0); string(start[:n]) == zipSignature {
		return f.openZip(content, opts)
	}
	return f.openText(reopen(content), opts)
}
