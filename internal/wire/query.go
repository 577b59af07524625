package wire

import (
	"net/url"
	"strconv"
	"time"

	"github.com/maxpaygo/maxpay-go/internal/lenient"
)

// Query is a list's filters. Those with an empty value are left out.
type Query map[string]string

// Values returns the filters that are set.
func (q Query) Values() url.Values {
	values := url.Values{}
	for name, value := range q {
		if value != "" {
			values.Set(name, value)
		}
	}
	return values
}

// ID spells an id, or none.
func ID(id int64) string { return If(id != 0, strconv.FormatInt(id, 10)) }

// Time spells a time as the API does, or none.
func Time(t time.Time) string { return If(!t.IsZero(), t.In(lenient.Argentina).Format(time.RFC3339)) }

// If returns value, or none.
func If(isSet bool, value string) string {
	if isSet {
		return value
	}
	return ""
}

// Passes reports whether a row's value passes a filter that may not be set.
func Passes[V comparable](filter, value V) bool {
	var unset V
	return filter == unset || filter == value
}
