// Package lenient decodes what Max Pay sends, in replies and in events. It reads
// a value that has an unexpected form and a clear meaning, and refuses the rest.
package lenient

import (
	"errors"
	"reflect"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Argentina is the offset of the API's own timestamps.
var Argentina = time.FixedZone("-03", -3*60*60)

// Amount is *maxpay.Amount, which this package cannot import.
type Amount interface {
	jsonv2.Unmarshaler
	Cents() int64
}

// Date is *maxpay.Date, which this package cannot import.
type Date interface {
	UnmarshalText(text []byte) error
	Time(loc *time.Location) time.Time
}

var (
	// One badly encoded name must not make a page of records unreadable.
	usualForms = jsonv2.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	anyForm    = jsonv2.JoinOptions(usualForms, jsonv2.WithUnmarshalers(jsonv2.UnmarshalFromFunc(readValue)))

	errNotScalar = errors.New("an object or array where a single value belongs")
	errEmpty     = errors.New("a required value is empty")
	errText      = errors.New("text where an object or array belongs")
)

// Unmarshal decodes data. Reading odd values is slower, so it is tried only
// after the usual forms have failed.
func Unmarshal[T any](data []byte, into *T) error {
	err := jsonv2.Unmarshal(data, into, usualForms)
	if _, wellFormed := errors.AsType[*jsonv2.SemanticError](err); wellFormed {
		return jsonv2.Unmarshal(data, into, anyForm)
	}
	return err
}

// readValue is called with a pointer to each value that is decoded. It returns
// [errors.ErrUnsupported] to leave the value to the JSON library.
func readValue(dec *jsontext.Decoder, into any) error {
	set := setterFor(into)
	if set == nil || dec.PeekKind() == 'n' {
		return readEmptyContainer(dec, into)
	}
	if kind := dec.PeekKind(); kind == '{' || kind == '[' {
		return errNotScalar
	}
	token, err := dec.ReadToken()
	if err != nil {
		return err
	}
	if text := token.String(); text != "" {
		return set(text)
	}
	return setEmpty(dec, into)
}

// setterFor returns the function that fills into from the text of a string,
// number or boolean. It returns nil if into does not hold such a value.
func setterFor(into any) func(text string) error {
	switch into := into.(type) {
	case Amount:
		return func(text string) error { return setAmount(into, text) }
	case Date:
		return func(text string) error { return setDate(into, text) }
	case *time.Time:
		return func(text string) error { return setTime(into, text) }
	case *float64:
		return func(text string) error { return setFloat(into, text) }
	}
	value := reflect.ValueOf(into).Elem()
	switch {
	case value.CanInt():
		return func(text string) error { return setInteger(value, text) }
	case value.Kind() == reflect.String:
		return func(text string) error {
			value.SetString(text)
			return nil
		}
	}
	return nil
}

// readEmptyContainer reads "" in place of an optional object or array.
func readEmptyContainer(dec *jsontext.Decoder, into any) error {
	if dec.PeekKind() != '"' || !isContainer(reflect.TypeOf(into).Elem()) {
		return errors.ErrUnsupported
	}
	token, err := dec.ReadToken()
	if err != nil {
		return err
	}
	if token.String() != "" {
		return errText
	}
	return setEmpty(dec, into)
}

// isContainer reports whether t is decoded from an object or array, and from nothing else.
func isContainer(t reflect.Type) bool {
	if reflect.PointerTo(t).Implements(reflect.TypeFor[jsonv2.Unmarshaler]()) {
		return false
	}
	switch t.Kind() {
	case reflect.Pointer:
		return setterFor(reflect.New(t.Elem()).Interface()) == nil && isContainer(t.Elem())
	case reflect.Struct, reflect.Slice, reflect.Map:
		return true
	}
	return false
}

// setEmpty takes the "" that dec has just read as "not set". Only a member of an
// object can be optional, and no id or amount is: either would pass for zero.
func setEmpty(dec *jsontext.Decoder, into any) error {
	value := reflect.ValueOf(into).Elem()
	parent, _ := dec.StackIndex(dec.StackDepth())
	name := dec.StackPointer().LastToken()
	optional := parent == '{' && name != "id" && name != "amount"
	if !optional && value.Kind() != reflect.String {
		return errEmpty
	}
	value.SetZero()
	return nil
}
