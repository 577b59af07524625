package erpfile

import (
	"archive/zip"
	"bufio"
	"bytes"
	"errors"
	"html"
	"io"
	"regexp"
	"strconv"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/xml"
)

// xmlHandler takes a part's markup, with names stripped of their prefix. Its
// arguments are valid only during the call.
type xmlHandler interface {
	start(name []byte)
	attribute(name, value []byte)
	// text returns where the current element's text is gathered, or nil.
	text() *[]byte
	end(name []byte) error
}

// errStop ends a walk early and well.
var errStop = errors.New("stop")

// walkXML streams a large part. encoding/xml takes several times as long.
func walkXML(part *zip.File, h xmlHandler) error {
	r, err := part.Open()
	if err != nil {
		return err
	}
	defer r.Close()
	pieces := bufio.NewScanner(r)
	pieces.Buffer(make([]byte, min(part.UncompressedSize64, blockSize)+1), maxLineSize)
	pieces.Split(splitBeforeTag)
	depth := 0
	for pieces.Scan() {
		input := parse.NewInputBytes(pieces.Bytes())
		if err := walkPiece(xml.NewLexer(input), h, &depth); errors.Is(err, errStop) {
			return nil
		} else if err != nil {
			return err
		}
		input.Restore()
	}
	if err := pieces.Err(); err != nil || depth == 0 {
		return err
	}
	return io.ErrUnexpectedEOF
}

// splitBeforeTag cuts where no token is left in two, as the lexer needs its input in memory.
func splitBeforeTag(data []byte, atEOF bool) (int, []byte, error) {
	end := len(data)
	if !atEOF {
		end = bytes.LastIndexByte(data, '<')
	}
	if !atEOF && bytes.IndexByte(data, '!') >= 0 {
		for _, pair := range [][2]string{{"<![CDATA[", "]]>"}, {"<!--", "-->"}} {
			if i := bytes.LastIndex(data, []byte(pair[0])); i >= 0 && !bytes.Contains(data[i:max(i, end)], []byte(pair[1])) {
				end = min(end, i)
			}
		}
	}
	if end <= 0 {
		return 0, nil, nil
	}
	return end, data[:end], nil
}

func walkPiece(l *xml.Lexer, h xmlHandler, depth *int) (err error) {
	var name []byte
	for err == nil {
		switch kind, _ := l.Next(); kind {
		case xml.StartTagToken:
			*depth++
			name = localName(l.Text())
			h.start(name)
		case xml.AttributeToken:
			if quoted := l.AttrVal(); len(quoted) >= 2 {
				h.attribute(l.Text(), quoted[1:len(quoted)-1])
			}
		case xml.EndTagToken:
			name = localName(l.Text())
			fallthrough
		case xml.StartTagCloseVoidToken:
			*depth--
			err = h.end(name)
		case xml.TextToken, xml.CDATAToken:
			if into := h.text(); into != nil {
				if *into = appendText(*into, l.Text(), kind == xml.TextToken); len(*into) > maxFileSize {
					return errFileSize
				}
			}
		case xml.ErrorToken:
			if errors.Is(l.Err(), io.EOF) {
				return nil
			}
			return errors.New("its XML is not valid")
		}
	}
	return err
}

func localName(name []byte) []byte {
	for i, c := range name {
		if c == ':' {
			return name[i+1:]
		}
	}
	return name
}

// excelEscape is how a workbook spells a character that XML cannot hold.
var excelEscape = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

func appendText(b, text []byte, hasEntities bool) []byte {
	if hasEntities && bytes.IndexByte(text, '&') >= 0 {
		text = []byte(html.UnescapeString(string(text)))
	}
	if bytes.IndexByte(text, '_') >= 0 {
		text = excelEscape.ReplaceAllFunc(text, func(escape []byte) []byte {
			code, _ := strconv.ParseUint(string(escape[2:6]), 16, 16)
			return []byte(string(rune(code)))
		})
	}
	return append(b, text...)
}
