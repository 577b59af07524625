package maxpay

import (
	"context"
	"encoding/json"
	"errors"
	"iter"
	"maps"
	"net/http"
	"strconv"
	"sync/atomic"

	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/internal/paging"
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

func list[T any, P record[T]](ctx context.Context, c *Client, l listing[T]) iter.Seq2[*T, error] {
	return func(yield func(*T, error) bool) {
		if l.err != nil {
			yield(nil, l.err)
			return
		}
		paged := pagedList[T, P](c, l.path, l.query)
		rows := paged.All(ctx)
		if l.proof {
			rows = paged.Complete(ctx)
		}
		for row, err := range rows {
			wanted := err != nil || l.keep == nil || l.keep(row)
			if wanted && !yield(row, err) {
				return
			}
		}
	}
}

func pagedList[T any, P record[T]](c *Client, path string, q query) paging.List[T] {
	id := func(row *T) int64 { return P(row).recordID() }
	hasID := func(row *T) bool { return id(row) > 0 }
	return paging.List[T]{Name: "GET " + path, ID: id, Fetch: fetchPages(c, path, q, hasID)}
}

func fetchPages[T any](c *Client, path string, q query, hasID func(*T) bool) paging.Fetch[T] {
	return func(ctx context.Context, number, size int) (paging.Page[T], error) {
		values := q.values()
		values.Set("page", strconv.Itoa(number))
		values.Set("count", strconv.Itoa(size))
		var page paging.Page[T]
		_, err := c.sender.Send(ctx, idem.Request{
			Method: http.MethodGet, Path: path, Query: values.Encode(),
			Decode: func(resp *idem.Response) (err error) {
				page, err = decodePage(resp.Body, hasID)
				total, totalErr := strconv.Atoi(resp.Header.Get("X-Total-Count"))
				if totalErr == nil && total >= 0 {
					page.Total, page.HasTotal = total, true
				}
				return err
			},
		})
		return page, err
	}
}

// decodePage sets aside a row that cannot be read, so that it hides no other.
func decodePage[T any](body []byte, hasID func(*T) bool) (paging.Page[T], error) {
	var rows []T
	usable := decode(body, &rows) == nil && rows != nil
	for i := range rows {
		usable = usable && hasID(&rows[i])
	}
	if usable {
		return paging.Page[T]{Rows: rows}, nil
	}

	page := paging.Page[T]{Unreadable: map[string]error{}}
	var texts []json.RawMessage
	if err := decode(body, &texts); err != nil {
		return page, err
	}
	if texts == nil {
		return page, errors.New("the reply is null, not a list")
	}
	for _, text := range texts {
		var row T
		err := decode(text, &row)
		if err == nil && !hasID(&row) {
			err = errNoID
		}
		if err != nil {
			page.Unreadable[string(text)] = err
			continue
		}
		page.Rows = append(page.Rows, row)
	}
	return page, nil
}

// filteredByExternalID adds to q a filter that the server may apply, ignore or refuse.
// refused remembers a refusal, after which the list goes without it.
func filteredByExternalID[T any, P record[T]](col *collection[T, P], q query, externalID string, refused *atomic.Bool) paging.List[T] {
	filter := query{"externalId": externalID}
	maps.Copy(filter, q)
	filtered := pagedList[T, P](col.c, col.path, filter)
	unfiltered := pagedList[T, P](col.c, col.path, q)

	either := unfiltered
	either.Fetch = func(ctx context.Context, number, size int) (paging.Page[T], error) {
		if !refused.Load() {
			page, err := filtered.Fetch(ctx, number, size)
			if statusOf(err) != http.StatusBadRequest {
				return page, err
			}
			refused.Store(true)
		}
		return unfiltered.Fetch(ctx, number, size)
	}
	return either
}

// listUnder lists what belongs to the record with the given id.
func listUnder[T any, P record[T], O any, Q record[O]](ctx context.Context, owner *collection[O, Q], id int64, suffix string, q query) iter.Seq2[*T, error] {
	return list[T, P](ctx, owner.c, listing[T]{path: owner.at(id, suffix), query: q, err: checkID("id", id)})
}

func anyRow(*json.RawMessage) bool { return true }

// listRaw lists rows of an undocumented shape. They have no known id, so one pass is all that can be done.
func (col *collection[T, P]) listRaw(ctx context.Context, id int64, suffix string) iter.Seq2[json.RawMessage, error] {
	return func(yield func(json.RawMessage, error) bool) {
		if err := checkID("id", id); err != nil {
			yield(nil, err)
			return
		}
		for page, err := range paging.Pages(ctx, fetchPages(col.c, col.at(id, suffix), nil, anyRow)) {
			if err != nil {
				yield(nil, err)
				return
			}
			for _, row := range page.Rows {
				if !yield(row, nil) {
					return
				}
			}
		}
	}
}

// count is the number of rows in a list, at the cost of one small request.
func count[T any, P record[T]](ctx context.Context, c *Client, l listing[T]) (int, error) {
	if l.err != nil {
		return 0, l.err
	}
	return pagedList[T, P](c, l.path, l.query).Count(ctx)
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

// find is first for a Find method, whose answer for no row is [ErrNotFound].
func find[T any](rows iter.Seq2[*T, error], ok func(*T) bool) (*T, error) {
	row, err := first(rows, ok)
	if row == nil && err == nil {
		return nil, ErrNotFound
	}
	return row, err
}
