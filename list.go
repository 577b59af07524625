package maxpay

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
)

// A list is scanned again while rows are missing, until mostScans, or until
// fruitlessScans in a row have found nothing new. A server that shuffles ties
// hides each row of a tie from about a third of the scans.
const (
	mostScans      = 40
	fruitlessScans = 10
)

// listing says what to list.
type listing[T any] struct {
	path  string
	query query
	// keep repeats the filters here, since a server may ignore one. It may be nil.
	keep func(*T) bool
	// proof makes it an error if the ids do not add up to an X-Total-Count: absence is going to be relied on.
	proof bool
	// err is a fault in the arguments, given instead of any row.
	err error
}

// list yields each row once. Pages shift when rows are added or tie on their
// date, so it ends only when its distinct ids add up to the server's count.
func list[T any, P record[T]](ctx context.Context, c *Client, l listing[T]) iter.Seq2[*T, error] {
	return func(yield func(*T, error) bool) {
		if l.err != nil {
			yield(nil, l.err)
			return
		}
		t := tally{ids: map[int64]int{}, epoch: 1, total: noTotal}
		for scan, fruitful := 1, 0; scan <= mostScans && scan-fruitful <= fruitlessScans; scan++ {
			for p := range pages[T](ctx, c, l.path, l.query) {
				if p.err != nil {
					yield(nil, p.err)
					return
				}
				t.notePage(scan, p.total)
				known := len(t.ids)
				for i := range p.rows {
					row := &p.rows[i]
					id := P(row).recordID()
					if id <= 0 {
						yield(nil, fmt.Errorf("GET %s: a row has no id", l.path))
						return
					}
					if t.noteRow(id) && (l.keep == nil || l.keep(row)) && !yield(row, nil) {
						return
					}
				}
				if t.addsUp() {
					return
				}
				if len(t.ids) > known {
					fruitful = scan
				} else if t.total == noTotal {
					break
				}
			}
			if !l.proof && (t.total == noTotal || t.settled()) {
				return
			} else if t.total == noTotal {
				break
			}
		}
		yield(nil, fmt.Errorf("GET %s: %w", l.path, ErrListIncomplete))
	}
}

// listUnder lists what belongs to the record with the given id.
func listUnder[T any, P record[T], O any, Q record[O]](ctx context.Context, owner *collection[O, Q], id int64, suffix string, q query) iter.Seq2[*T, error] {
	return list[T, P](ctx, owner.c, listing[T]{path: owner.at(id, suffix), query: q, err: checkID("id", id)})
}

// listRaw lists rows of an undocumented shape. They have no known id, so one pass is all that can be done.
func (col *collection[T, P]) listRaw(ctx context.Context, id int64, suffix string) iter.Seq2[json.RawMessage, error] {
	return func(yield func(json.RawMessage, error) bool) {
		if err := checkID("id", id); err != nil {
			yield(nil, err)
			return
		}
		for p := range pages[json.RawMessage](ctx, col.c, col.at(id, suffix), nil) {
			if p.err != nil {
				yield(nil, p.err)
				return
			}
			for _, row := range p.rows {
				if !yield(row, nil) {
					return
				}
			}
		}
	}
}

// count is the number of rows in a list, at the cost of one small request.
func count[T any](ctx context.Context, c *Client, l listing[T]) (int, error) {
	if l.err != nil {
		return 0, l.err
	}
	p := getPage[json.RawMessage](ctx, c, l.path, l.query, 1, 1)
	if p.err == nil && p.total == noTotal {
		p.err = fmt.Errorf("GET %s: %w", l.path, ErrListIncomplete)
	}
	return max(p.total, 0), p.err
}

// first returns the first row for which ok holds, or nil.
func first[T any](rows iter.Seq2[*T, error], ok func(*T) bool) (*T, error) {
	for row, err := range rows {
		if err != nil || ok(row) {
			return row, err
		}
	}
	return nil, nil
}
