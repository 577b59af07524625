package maxpay

import (
	"net/url"
	"strconv"
	"time"

	"github.com/maxpaygo/maxpay-go/internal/lenient"
)

// query is a list's filters. Those with an empty value are left out.
type query map[string]string

func (q query) values() url.Values {
	values := make(url.Values, len(q)+2)
	for name, value := range q {
		if value != "" {
			values.Set(name, value)
		}
	}
	return values
}

func (q query) encode() string { return q.values().Encode() }

func formatID(id int64) string { return when(id != 0, strconv.FormatInt(id, 10)) }

func formatAmount(a Amount) string { return when(!a.IsZero(), a.String()) }

func formatTime(t time.Time) string {
	return when(!t.IsZero(), t.In(lenient.Argentina).Format(time.RFC3339))
}

func when(set bool, value string) string {
	if set {
		return value
	}
	return ""
}

// matches reports whether a row's value passes a filter that may not be set.
func matches[V comparable](filter, value V) bool {
	var unset V
	return filter == unset || filter == value
}
