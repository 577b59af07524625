// Package wire writes the API's bodies and queries, and reads its replies.
package wire

import (
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// Body writes the JSON of a create whose key is derived. Those bytes are a
// stored format: a re-run under any later release must send the same ones. So
// they are spelled out member by member, where neither a reordered struct nor a
// new version of a library can change them. A member that is not set is left out.
type Body struct {
	members []byte
	err     error
}

// Raw adds a member whose value is JSON already.
func (b *Body) Raw(name, value string) {
	if len(b.members) > 0 {
		b.members = append(b.members, ',')
	}
	b.members = append(b.members, `"`+name+`":`+value...)
}

// Text adds a string.
func (b *Body) Text(name, value string) {
	if value == "" {
		return
	}
	quoted, err := jsontext.AppendQuote(nil, value)
	if err != nil && b.err == nil {
		b.err = notUTF8(name)
	}
	b.Raw(name, string(quoted))
}

// ID adds an id.
func (b *Body) ID(name string, id int64) {
	if id != 0 {
		b.Raw(name, strconv.FormatInt(id, 10))
	}
}

// Object nests the members of another body.
func (b *Body) Object(name string, inner Body) {
	if len(inner.members) == 0 {
		return
	}
	object, err := inner.Bytes()
	if b.err == nil {
		b.err = err
	}
	b.Raw(name, string(object))
}

// Bytes returns the JSON.
func (b *Body) Bytes() ([]byte, error) { return []byte("{" + string(b.members) + "}"), b.err }
