package erpfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// text is a file's characters.
type text struct {
	raw opener
	// encoding is where the encoding is reported.
	encoding *string
}

func (f *File) openText(raw opener, opts Options) ([]*grid, error) {
	start, err := firstBytes(raw)
	if err != nil {
		return nil, err
	}
	f.Encoding = "utf-8"
	if _, name, hasBOM := charset.DetermineEncoding(start, ""); hasBOM {
		f.Encoding = name
	}
	t := text{raw, &f.Encoding}
	if start, err = firstBytes(t.open); err != nil {
		return nil, err
	}
	firstLine, _, _ := bytes.Cut(start, []byte("\n"))
	switch dense := strings.Join(strings.Fields(string(start)), ""); {
	case len(start) < blockSize && dense == "":
		return nil, errEmpty
	case strings.HasPrefix(dense, "\xd0\xcf\x11\xe0"):
		return nil, errors.New("the file is an old .xls workbook, or has a password: save it as .xlsx or CSV, without one")
	case strings.HasPrefix(dense, "%PDF"), strings.HasPrefix(dense, "<"):
		return nil, errors.New("the file is PDF, HTML or XML, whatever its name: export it as .xlsx or CSV")
	case bytes.Contains(firstLine, []byte{0}):
		return nil, errors.New("the file is binary, or UTF-16 with no byte-order mark: save it as .xlsx or as CSV in UTF-8")
	case strings.HasPrefix(dense, "{"), strings.HasPrefix(dense, "[{"), strings.HasPrefix(dense, "[]"):
		return openJSON(t, dense[0] == '[', opts)
	}
	return delimitedGrids(t), nil
}

func firstBytes(open opener) ([]byte, error) {
	r, err := open()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return io.ReadAll(io.LimitReader(r, blockSize))
}

func (t text) open() (io.ReadCloser, error) {
	r, err := t.raw()
	return struct {
		io.Reader
		io.Closer
	}{transform.NewReader(r, unicode.BOMOverride(transform.Nop)), r}, err
}

// decode is applied piece by piece, since accents may first appear on the last row.
func (t text) decode(b []byte) []byte {
	if !utf8.Valid(b) {
		*t.encoding = "windows-1252"
		b, _ = charmap.Windows1252.NewDecoder().Bytes(b) // Every byte has a character.
	}
	return b
}

// lines reads a text's lines, and can look ahead.
type lines struct {
	text
	scanner *bufio.Scanner
	ahead   []string
	// number is that of the line last taken.
	number int
	// unended is set once a last line with no line end has been seen.
	unended bool
}

func (t text) withLines(use func(*lines)) error {
	r, err := t.open()
	if err != nil {
		return err
	}
	defer r.Close()
	l := &lines{text: t, scanner: bufio.NewScanner(r)}
	l.scanner.Buffer(nil, maxLineSize)
	l.scanner.Split(l.split)
	use(l)
	switch err := l.scanner.Err(); {
	case l.number > maxRows:
		return errRows
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("line %d is over the limit of %d MiB", l.number+len(l.ahead)+1, maxLineSize>>20)
	case err != nil:
		return fmt.Errorf("reading the file: %w", err)
	}
	return nil
}

// split ends a line at LF, CRLF or CR.
func (l *lines) split(data []byte, atEOF bool) (int, []byte, error) {
	i := bytes.IndexAny(data, "\r\n")
	switch {
	case i < 0 && atEOF && len(data) > 0:
		l.unended = true
		return len(data), data, nil
	case i < 0, data[i] == '\r' && i+1 == len(data) && !atEOF:
		return 0, nil, nil
	case bytes.HasPrefix(data[i:], []byte("\r\n")):
		return i + 2, data[:i], nil
	}
	return i + 1, data[:i], nil
}

// peek returns the line that is i after the next one.
func (l *lines) peek(i int) (string, bool) {
	for len(l.ahead) <= i {
		if l.number > maxRows || !l.scanner.Scan() {
			return "", false
		}
		l.ahead = append(l.ahead, string(l.decode(l.scanner.Bytes())))
	}
	return l.ahead[i], true
}

func (l *lines) take() (string, bool) {
	line, ok := l.peek(0)
	if ok {
		l.ahead = l.ahead[:copy(l.ahead, l.ahead[1:])]
		l.number++
	}
	return line, ok
}
