package maxpaytest

import (
	"maps"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// query reads a request's parameters, and collects those that are wrong.
type query struct {
	url.Values
	invalid invalidParams
}

// parseQuery leaves in the query the listed filters, and the unlisted ones when they are applied.
func (s *Server) parseQuery(c *call, listed ...string) *query {
	values, err := url.ParseQuery(c.request.URL.RawQuery)
	q := &query{Values: values}
	q.invalid.unless(err == nil, "query", "is malformed")
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if name == "page" || name == "count" || slices.Contains(listed, name) || s.behavior.UnlistedFilters == FiltersApplied {
			continue
		}
		q.invalid.unless(s.behavior.UnlistedFilters == FiltersIgnored, name, "is not a known parameter")
		q.Del(name)
	}
	return q
}

// number returns a positive integer, or 0 if there is none.
func (q *query) number(name string) int64 {
	if !q.Has(name) {
		return 0
	}
	n, err := strconv.ParseInt(q.Get(name), 10, 64)
	q.invalid.unless(err == nil && n > 0, name, "must be a positive integer")
	return n
}

func (q *query) oneOf(name string, allowed ...string) string {
	if q.Has(name) {
		q.invalid.oneOf(name, q.Get(name), allowed...)
	}
	return q.Get(name)
}

func (q *query) taxID(name string) string {
	value := q.Get(name)
	if q.Has(name) {
		q.invalid.taxID(name, &value)
	}
	return value
}

// span returns the first and the last second that a timestamp or a day covers.
func (q *query) span(name string) (first, last int64) {
	if !q.Has(name) {
		return math.MinInt64, math.MaxInt64 - 1
	}
	if day, err := midnight(q.Get(name)); err == nil {
		return day.Unix(), day.AddDate(0, 0, 1).Unix() - 1
	}
	t, err := time.Parse(time.RFC3339, q.Get(name))
	q.invalid.unless(err == nil, name, "must be a date or an RFC 3339 timestamp")
	return t.Add(time.Second - 1).Unix(), t.Unix()
}

// listing is the rows that a list request has matched so far, oldest first.
// Filters that need a scan are kept for the end, when the rows are fewest.
type listing[T any] struct {
	*query
	rows    []entry[T]
	filters []func(*T) bool
}

func listOf[T any](q *query, rows []entry[T]) *listing[T] { return &listing[T]{query: q, rows: rows} }

func (l *listing[T]) keep(filter func(*T) bool) { l.filters = append(l.filters, filter) }

// where keeps the rows whose member equals want, unless want is not set.
func where[T any, K comparable](l *listing[T], want K, member func(*T) K) {
	var unset K
	if want != unset {
		l.keep(func(row *T) bool { return member(row) == want })
	}
}

// whereIndexed is where, with no scan if it is the only filter. Call it before between.
func whereIndexed[T any, K comparable](l *listing[T], want K, x *index[K, T]) {
	var unset K
	if want == unset {
		return
	}
	if len(l.rows) == len(x.table.entries) {
		l.rows = x.rows(want)
		return
	}
	where(l, want, x.key)
}

// between applies fromDate and toDate, both inclusive.
func (l *listing[T]) between() {
	from, _ := l.span("fromDate")
	_, to := l.span("toDate")
	l.rows = l.rows[firstFrom(l.rows, from):]
	l.rows = l.rows[:firstFrom(l.rows, to+1)]
}

// datesBetween filters on a YYYY-MM-DD member. A row that lacks it does not match.
func (l *listing[T]) datesBetween(fromName, toName string, member func(*T) string) {
	for name, outside := range map[string]int{fromName: -1, toName: 1} {
		if l.Has(name) {
			_, last := l.span(name)
			bound := time.Unix(last, 0).In(argentina).Format(time.DateOnly)
			l.keep(func(row *T) bool { return member(row) != "" && strings.Compare(member(row), bound) != outside })
		}
	}
}

func (l *listing[T]) matches() []entry[T] {
	if len(l.filters) == 0 {
		return l.rows
	}
	var kept []entry[T]
	for _, e := range l.rows {
		if !slices.ContainsFunc(l.filters, func(keep func(*T) bool) bool { return !keep(e.row) }) {
			kept = append(kept, e)
		}
	}
	return kept
}

// page answers with one page, last row first.
func page[T, W any](s *Server, l *listing[T], view func(*T) W) reply {
	number, count := max(l.number("page"), 1), l.number("count")
	l.invalid.unless(count <= 200, "count", "must be at most 200")
	if p := l.invalid.problem(); p != nil {
		return p.reply()
	}
	if count == 0 {
		count = 20
	}
	rows := l.matches()
	total := int64(len(rows))
	end := max(total-min(number-1, total)*count, 0)
	start := max(end-count, 0)
	out := make([]W, 0, end-start)
	var ties permutation
	for i := int(end) - 1; i >= int(start); i-- {
		at := i
		if s.behavior.UnstableOrder {
			if ties.size == 0 || i < ties.start {
				ties = s.permute(firstFrom(rows, rows[i].at), firstFrom(rows, rows[i].at+1))
			}
			at = ties.of(i)
		}
		out = append(out, view(rows[at].row))
	}
	return reply{status: http.StatusOK, value: out, total: strconv.FormatInt(total, 10)}
}

// copied is the view of a row that goes on the wire as it is stored.
func copied[T any](row *T) T { return *row }

// permutation reorders a run of positions without visiting them all: a stride
// that shares no factor with the size reaches each position once.
type permutation struct{ start, size, stride, shift int }

func (s *Server) permute(start, end int) permutation {
	size := end - start
	p := permutation{start, size, 1 + s.shuffle.IntN(size), s.shuffle.IntN(size)}
	for gcd(p.stride, size) != 1 {
		p.stride++
	}
	return p
}

func (p permutation) of(i int) int {
	return p.start + int((int64(i-p.start)*int64(p.stride)+int64(p.shift))%int64(p.size))
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
