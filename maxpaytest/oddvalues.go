package maxpaytest

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

var (
	// Up to 15 digits with no leading zero survive any reader of numbers.
	numericText = regexp.MustCompile(`^"[1-9]\d{0,14}"$`)
	dateText    = regexp.MustCompile(`^"\d{4}-\d\d-\d\d"$`)
	amountText  = regexp.MustCompile(`^-?\d+\.\d\d$`)
)

// withOddValues rewrites a body for [Behavior.OddValues]. One value is always written in the same way.
func withOddValues(body []byte) []byte {
	decoder := jsontext.NewDecoder(bytes.NewReader(body), jsontext.AllowDuplicateNames(true))
	var out []byte
	var member string
	copied := 0
	for {
		kind := decoder.PeekKind()
		if kind != '"' && kind != '0' {
			if _, err := decoder.ReadToken(); err != nil {
				return append(out, body[copied:]...)
			}
			continue
		}
		value, err := decoder.ReadValue()
		if err != nil {
			panic("maxpaytest: " + err.Error())
		}
		container, tokens := decoder.StackIndex(decoder.StackDepth())
		if container == '{' && tokens%2 == 1 {
			member = strings.Trim(string(value), `"`)
			continue
		}
		end := int(decoder.InputOffset())
		out = append(out, body[copied:end-len(value)]...)
		out = append(out, oddValue(member, string(value))...)
		copied = end
	}
}

func oddValue(member, value string) string {
	isText := strings.HasPrefix(value, `"`)
	switch {
	case numericText.MatchString(value):
		return strings.Trim(value, `"`)
	case strings.HasSuffix(member, "Date") && dateText.MatchString(value):
		return strings.TrimSuffix(value, `"`) + `T00:00:00-03:00"`
	case amountText.MatchString(value):
		return oddAmount(value)
	case !isText && (member == "id" || member == "expiresIn" || strings.HasSuffix(member, "Id")):
		return strconv.Quote(value)
	}
	return value
}

// oddAmount writes an amount so that it rounds to the same centavo.
func oddAmount(value string) string {
	digits, negative := strings.CutPrefix(value, "-")
	sign := ""
	if negative {
		sign = "-"
	}
	cents, _ := strconv.ParseInt(strings.Replace(digits, ".", "", 1), 10, 64) // It was written from an int64.
	centavoLess := sign + Cents(cents-1).String()
	// The divisor is prime, so that round amounts take every form too.
	switch cents % 7 {
	case 0, 1:
		return strconv.Quote(value)
	case 2, 3:
		return value + "000000000000004"
	case 4:
		return centavoLess + "999999999999996"
	case 5:
		return value + "4"
	}
	return centavoLess + "7"
}
