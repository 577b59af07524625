package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

func (t *Table) openText(content *io.SectionReader) ([]view, error) {
	const sniffSize = 64 << 10
	head, err := io.ReadAll(io.LimitReader(followMark(content), sniffSize))
	if err != nil {
		return nil, readError(err)
	}
	start := string(head)
	firstLine, _, _ := strings.Cut(start, "\n")
	dense := strings.Join(strings.Fields(start), "")
	isJSON := strings.HasPrefix(dense, "{") || strings.HasPrefix(dense, "[{") || strings.HasPrefix(dense, "[]")
	switch {
	case len(start) < sniffSize && dense == "":
		return nil, errors.New("the file is empty")
	case strings.HasPrefix(dense, "\xd0\xcf\x11\xe0"):
		return nil, errors.New("the file is an old .xls workbook, or has a password: save it as .xlsx or CSV, without one")
	case strings.HasPrefix(dense, "%PDF"), strings.HasPrefix(dense, "<"):
		return nil, errors.New("the file is PDF, HTML or XML, whatever its name: export it as .xlsx or CSV")
	case strings.Contains(firstLine, "\x00"):
		return nil, errors.New("the file is binary, or UTF-16 with no byte-order mark: save it as .xlsx or as CSV in UTF-8")
	}

	// The limits are checked first, so that a file past one is never held in memory.
	checkLimits := checkLines
	if isJSON {
		checkLimits = checkValueCount
	}
	if err := checkLimits(followMark(content)); err != nil {
		return nil, err
	}
	text, err := t.readText(content)
	if err != nil {
		return nil, err
	}
	if isJSON {
		return t.openJSON(text, dense[0] == '[')
	}
	return t.lineViews(splitLines(text))
}

// readText finds the encoding from the whole file, since accents may first appear on its last row.
func (t *Table) readText(content *io.SectionReader) (string, error) {
	raw := make([]byte, content.Size())
	if _, err := io.ReadFull(fromStart(content), raw); err != nil {
		return "", readError(err)
	}
	unmarked := encoding.Nop
	switch {
	case bytes.HasPrefix(raw, []byte("\xff\xfe")):
		t.Encoding = "utf-16le"
	case bytes.HasPrefix(raw, []byte("\xfe\xff")):
		t.Encoding = "utf-16be"
	case utf8.Valid(raw):
		t.Encoding = "utf-8"
	case bytes.ContainsFunc(raw, showsUTF8):
		// Either encoding would garble some names, and a client keeps the name that it is created with.
		line := 1 + slices.IndexFunc(splitLines(string(raw)), func(line string) bool { return !utf8.ValidString(line) })
		return "", fmt.Errorf("the file is partly UTF-8, but line %d has a letter that is cut short or in another encoding: "+
			"correct it, or export the file again in one encoding", line)
	default:
		t.Encoding, unmarked = "windows-1252", charmap.Windows1252
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(unmarked.NewDecoder()), raw)
	return string(text), err
}

// showsUTF8 reports whether r is a byte-order mark or a character such as ñ or º,
// whose bytes in UTF-8 spell nothing in Windows-1252.
func showsUTF8(r rune) bool { return r == '\ufeff' || r >= '\u00a0' && r <= 'ÿ' }

// followMark decodes a text that has a byte-order mark, and leaves any other as it is.
func followMark(content *io.SectionReader) io.Reader {
	return transform.NewReader(fromStart(content), unicode.BOMOverride(transform.Nop))
}

func splitLines(text string) []string {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	text = strings.ReplaceAll(text, "\r", "\n")
	return strings.Split(text, "\n")
}

// checkLines applies the limits on lines, which end in LF, CRLF or CR.
func checkLines(r io.Reader) error {
	text := bufio.NewReader(r)
	line, size := 1, 0
	var previous byte
	for {
		b, err := text.ReadByte()
		switch {
		case err == io.EOF:
			return nil
		case err != nil:
			return readError(err)
		case b == '\n' && previous == '\r': // The line has ended already.
		case line > maxRows:
			return errRows
		case b == '\n', b == '\r':
			line, size = line+1, 0
		case size+1 >= maxLineSize:
			return fmt.Errorf("line %d is over the limit of %d MiB", line, maxLineSize>>20)
		default:
			size++
		}
		previous = b
	}
}
