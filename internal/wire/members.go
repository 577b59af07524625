package wire

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Members holds the fields of a record that are set, by JSON name. This package
// encodes the values, so the form in which the server wrote them does not matter.
type Members map[string]jsontext.Value

// emptyValues are how a text, an id, an amount and a list that are not set encode.
var emptyValues = []string{`""`, `0`, `0.00`, `[]`}

// MembersOf encodes a record.
func MembersOf[T any](record *T) (Members, error) {
	encoded, err := Encode(record)
	if err != nil {
		return nil, err
	}
	var m Members
	if err := jsonv2.Unmarshal(encoded, &m); err != nil {
		return nil, err
	}
	maps.DeleteFunc(m, func(_ string, value jsontext.Value) bool { return slices.Contains(emptyValues, string(value)) })
	return m, nil
}

// Text returns a member's value, without quotes if it is a string.
func (m Members) Text(name string) string {
	unquoted, err := jsontext.AppendUnquote(nil, m[name])
	if err != nil {
		return string(m[name])
	}
	return string(unquoted)
}

// set returns the distinct strings of a member that is a list, sorted.
func (m Members) set(name string) []string {
	var list []string
	if jsonv2.Unmarshal(m[name], &list) != nil {
		return nil
	}
	slices.Sort(list)
	return slices.Compact(list)
}

// Same reports whether a member means the same in m and other.
func (m Members) Same(other Members, name string) bool {
	switch name {
	case "alias":
		return strings.EqualFold(m.Text(name), other.Text(name))
	case "events":
		return slices.Equal(m.set(name), other.set(name))
	}
	return bytes.Equal(m[name], other[name])
}
