// Package wire writes the API's bodies and queries, and reads its replies.
package wire

import (
	"cmp"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// Body writes the JSON of a create whose key is derived. Those bytes are a
// stored format: a re-run under any later release must send the same ones. So
// they are spelled out member by member, where neither a reordered struct nor a
// new version of a library can change them. A member that is not set is left out.
type Body struct {
	json []byte
	err  error
}

// usualSize holds most bodies without growing.
const usualSize = 320

// name starts a member. The opening brace comes with the first one.
func (b *Body) name(name string) {
	if b.json == nil {
		b.json = append(make([]byte, 0, usualSize), '{')
	} else {
		b.json = append(b.json, ',')
	}
	b.json = append(b.json, `"`+name+`":`...)
}

// Raw adds a member whose value is JSON already.
func (b *Body) Raw(name, value string) {
	b.name(name)
	b.json = append(b.json, value...)
}

// Text adds a string.
func (b *Body) Text(name, value string) {
	if value == "" {
		return
	}
	b.name(name)
	var err error
	b.json, err = jsontext.AppendQuote(b.json, value)
	if err != nil {
		b.err = cmp.Or(b.err, notUTF8(name))
	}
}

// ID adds an id.
func (b *Body) ID(name string, id int64) {
	if id != 0 {
		b.Raw(name, strconv.FormatInt(id, 10))
	}
}

// Object nests the members of another body.
func (b *Body) Object(name string, inner Body) {
	if inner.json != nil {
		b.Raw(name, string(inner.json)+"}")
		b.err = cmp.Or(b.err, inner.err)
	}
}

// Bytes returns the JSON. No member may be added afterwards.
func (b *Body) Bytes() ([]byte, error) {
	if b.json == nil {
		return []byte("{}"), nil
	}
	return append(b.json, '}'), b.err
}
