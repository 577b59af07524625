// Package lenient decodes what Max Pay sends, in replies and in events.
package lenient

import (
	"errors"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Argentina is the offset of the API's own timestamps.
var Argentina = time.FixedZone("-03", -3*60*60)

var (
	// One badly encoded name must not make a page of records unreadable.
	usual   = jsonv2.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	anyTime = jsonv2.JoinOptions(usual, jsonv2.WithUnmarshalers(jsonv2.UnmarshalFunc(iso8601)))
)

// Unmarshal decodes data. The API promises ISO 8601 and shows only RFC 3339, so
// the slower reading of other timestamps is tried second.
func Unmarshal[T any](data []byte, into *T) error {
	err := jsonv2.Unmarshal(data, into, usual)
	if _, wellFormed := errors.AsType[*jsonv2.SemanticError](err); wellFormed {
		return jsonv2.Unmarshal(data, into, anyTime)
	}
	return err
}

func iso8601(data []byte, into *time.Time) error {
	var text string
	if err := jsonv2.Unmarshal(data, &text); err != nil || text == "" {
		return err
	}
	for _, clock := range []string{"T15:04:05", "T15:04", ""} {
		for _, offset := range []string{"Z07:00", "Z0700", "Z07", ""} {
			if t, err := time.ParseInLocation(time.DateOnly+clock+offset, text, Argentina); err == nil {
				*into = t
				return nil
			}
		}
	}
	return errors.New("not an ISO 8601 timestamp")
}
