package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// text is a file's characters, which can be read many times.
type text struct {
	open func() (io.ReadCloser, error)
	// encoding is that of a file with no byte-order mark.
	encoding encoding.Encoding
}

// read gives use the text from its start, as UTF-8.
func (t text) read(use func(io.Reader) error) error {
	r, err := t.open()
	if err != nil {
		return readError(err)
	}
	defer r.Close()
	return use(transform.NewReader(r, unicode.BOMOverride(t.encoding.NewDecoder())))
}

const sniffSize = 64 << 10

func (t *Table) openText(open func() (io.ReadCloser, error)) ([]view, error) {
	raw, err := open()
	if err != nil {
		return nil, readError(err)
	}
	defer raw.Close()
	start, err := io.ReadAll(io.LimitReader(raw, sniffSize))
	if err != nil {
		return nil, readError(err)
	}
	content := text{open, encoding.Nop}
	t.Encoding = "utf-8"
	switch {
	case bytes.HasPrefix(start, []byte("\xff\xfe")):
		t.Encoding = "utf-16le"
	case bytes.HasPrefix(start, []byte("\xfe\xff")):
		t.Encoding = "utf-16be"
	case !bytes.HasPrefix(start, []byte("\ufeff")) && !isUTF8(io.MultiReader(bytes.NewReader(start), raw)):
		t.Encoding, content.encoding = "windows-1252", charmap.Windows1252
	}

	decoded, _, _ := transform.String(unicode.BOMOverride(transform.Nop), string(start))
	firstLine, _, _ := strings.Cut(decoded, "\n")
	dense := strings.Join(strings.Fields(decoded), "")
	switch {
	case len(start) < sniffSize && dense == "":
		return nil, errors.New("the file is empty")
	case strings.HasPrefix(dense, "\xd0\xcf\x11\xe0"):
		return nil, errors.New("the file is an old .xls workbook, or has a password: save it as .xlsx or CSV, without one")
	case strings.HasPrefix(dense, "%PDF"), strings.HasPrefix(dense, "<"):
		return nil, errors.New("the file is PDF, HTML or XML, whatever its name: export it as .xlsx or CSV")
	case strings.Contains(firstLine, "\x00"):
		return nil, errors.New("the file is binary, or UTF-16 with no byte-order mark: save it as .xlsx or as CSV in UTF-8")
	case strings.HasPrefix(dense, "{"), strings.HasPrefix(dense, "[{"), strings.HasPrefix(dense, "[]"):
		return t.openJSON(content, dense[0] == '[')
	}
	return openDelimited(content)
}

// isUTF8 looks at the whole file, since accents may first appear on its last row.
func isUTF8(r io.Reader) bool {
	_, err := io.Copy(io.Discard, transform.NewReader(r, encoding.UTF8Validator))
	return !errors.Is(err, encoding.ErrInvalidUTF8) // Any other error comes again when the rows are read.
}

// lines returns the text's lines, each with its line end. The limits are
// checked first, so that a file past one is never held in memory.
func (t text) lines() (lines []string, err error) {
	if err := t.eachLine(func([]byte) {}); err != nil {
		return nil, err
	}
	err = t.eachLine(func(line []byte) { lines = append(lines, string(line)) })
	return lines, err
}

func (t text) eachLine(visit func([]byte)) error {
	return t.read(func(r io.Reader) error {
		scanner := bufio.NewScanner(r)
		scanner.Buffer(nil, maxLineSize)
		scanner.Split(splitLine)
		count := 0
		for scanner.Scan() {
			count++
			if count > maxRows {
				return errRows
			}
			visit(scanner.Bytes())
		}
		if errors.Is(scanner.Err(), bufio.ErrTooLong) {
			return fmt.Errorf("line %d is over the limit of %d MiB", count+1, maxLineSize>>20)
		}
		if scanner.Err() != nil {
			return readError(scanner.Err())
		}
		return nil
	})
}

// splitLine is a [bufio.SplitFunc] that ends a line after LF, CRLF or CR.
func splitLine(data []byte, atEOF bool) (int, []byte, error) {
	i := bytes.IndexAny(data, "\r\n")
	switch {
	case i < 0 && atEOF && len(data) > 0:
		return len(data), data, nil
	case i < 0, data[i] == '\r' && i+1 == len(data) && !atEOF:
		return 0, nil, nil
	case bytes.HasPrefix(data[i:], []byte("\r\n")):
		return i + 2, data[:i+2], nil
	}
	return i + 1, data[:i+1], nil
}
