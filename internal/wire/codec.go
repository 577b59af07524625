package wire

import (
	"errors"
	"fmt"
	"io"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/maxpaygo/maxpay-go/internal/check"
	"github.com/maxpaygo/maxpay-go/internal/lenient"
)

// Encode gives the body of a write whose key is random, and whose bytes may therefore change between releases.
func Encode[T any](params *T) ([]byte, error) {
	body, err := jsonv2.Marshal(params)
	if err == nil {
		return body, nil
	}
	field, _ := ErrorPlace(err)
	return nil, notUTF8(field.LastToken())
}

func notUTF8(field string) error { return check.Invalid(field, "is not valid UTF-8") }

// Decode reads a reply. Its error quotes nothing from the body, which may hold a secret.
func Decode[T any](body []byte, into *T) error {
	err := lenient.Unmarshal(body, into)
	if err == nil {
		return nil
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("the reply is empty or cut short: %w", io.ErrUnexpectedEOF)
	}
	if field, isJSON := ErrorPlace(err); isJSON {
		return fmt.Errorf("the reply has an unexpected value at %.80q", "#"+field)
	}
	return errors.New("the reply is not JSON")
}

// ErrorPlace says where decoding failed, and whether the text was JSON at all.
func ErrorPlace(err error) (field jsontext.Pointer, isJSON bool) {
	if syntactic, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return syntactic.JSONPointer, false
	}
	if semantic, ok := errors.AsType[*jsonv2.SemanticError](err); ok {
		return semantic.JSONPointer, true
	}
	return "", false
}

// CheckJSON accepts a body that is empty or any JSON, and so refuses a proxy's page.
func CheckJSON(body []byte) error {
	if len(body) == 0 {
		return nil
	}
	return Decode(body, new(jsontext.Value))
}
