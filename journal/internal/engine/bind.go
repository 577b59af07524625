package engine

import (
	"encoding/hex"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var placeholder = regexp.MustCompile(`\$[0-9]+`)

// bind puts each argument in the place of its $n, as a PostgreSQL literal.
//
// Given parameters, lib/pq and pgx prepare a statement in one exchange and run it
// in another, and a pooler may give those to different sessions. A statement with
// none takes one exchange, and may be sent together with others.
func bind(query string, args []any) string {
	if len(args) == 0 {
		return query
	}
	return placeholder.ReplaceAllStringFunc(query, func(name string) string {
		position, _ := strconv.Atoi(name[1:]) // the pattern allows only digits
		return literal(args[position-1])
	})
}

// An E'...' string means the same whatever standard_conforming_strings is. These
// escapes leave no quote in it, so no text can end it, in any client encoding.
var escapeText = strings.NewReplacer(`'`, `\x27`, `\`, `\x5c`, "\x00", `\x00`)

func literal(value any) string {
	switch value := value.(type) {
	case string:
		return `E'` + escapeText.Replace(value) + `'`
	case []byte:
		if value == nil {
			return "NULL"
		}
		return `E'\\x` + hex.EncodeToString(value) + `'::bytea`
	case int, int64, bool:
		// The parentheses keep a minus sign from joining an operator.
		return fmt.Sprintf("(%v)", value)
	default:
		panic(fmt.Sprintf("journal: a statement has an argument of type %T", value))
	}
}
