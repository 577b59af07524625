package maxpay

import (
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// builder writes the JSON of a create whose key is derived. Those bytes are a
// stored format: a re-run under any later release must send the same ones. So
// they are spelled out member by member, where neither a reordered struct nor a
// new version of a library can change them. A member that is not set is left out.
type builder struct {
	buf []byte
	err error
}

func newBody() builder { return builder{buf: append(make([]byte, 0, 256), '{')} }

func (b *builder) member(name string) {
	if b.buf[len(b.buf)-1] != '{' {
		b.buf = append(b.buf, ',')
	}
	b.buf = append(append(append(b.buf, '"'), name...), `":`...)
}

func (b *builder) text(name, value string) {
	if value == "" {
		return
	}
	b.member(name)
	var err error
	if b.buf, err = jsontext.AppendQuote(b.buf, value); err != nil && b.err == nil {
		b.err = notUTF8(name)
	}
}

func (b *builder) id(name string, id int64) {
	if id != 0 {
		b.member(name)
		b.buf = strconv.AppendInt(b.buf, id, 10)
	}
}

func (b *builder) amount(name string, a Amount) {
	b.member(name)
	b.buf = a.appendTo(b.buf)
}

func (b *builder) date(name string, d Date) {
	if !d.IsZero() {
		b.member(name)
		b.buf = append(d.appendTo(append(b.buf, '"')), '"')
	}
}

// object nests the members that fill writes, if there are any.
func (b *builder) object(name string, fill func()) {
	before := len(b.buf)
	b.member(name)
	b.buf = append(b.buf, '{')
	if fill(); b.buf[len(b.buf)-1] == '{' {
		b.buf = b.buf[:before]
	} else {
		b.buf = append(b.buf, '}')
	}
}

func (b *builder) end() ([]byte, error) { return append(b.buf, '}'), b.err }
