package rest

import (
	"context"
	"encoding/json"
	"errors"
	"iter"
	"maps"
	"net/http"
	"strconv"

	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/internal/check"
	"github.com/maxpaygo/maxpay-go/internal/paging"
	"github.com/maxpaygo/maxpay-go/internal/wire"
)

// Filter says which records to list.
type Filter[T any] struct {
	Query wire.Query
	// Keep repeats the query here, since a server may ignore part of it. It may be nil.
	Keep func(*T) bool
	// Err is a fault in the caller's arguments, given instead of any row.
	Err error
}

// Paged is the resource's list, for package paging.
func (r *Resource[T]) Paged(q wire.Query) paging.List[T] { return r.pagedAt(r.Path, q) }

func (r *Resource[T]) pagedAt(path string, q wire.Query) paging.List[T] {
	return paging.List[T]{Name: "GET " + path, ID: r.ID, Fetch: fetchPages(r.API, path, q, r.decodePage)}
}

// PagedByExternalID adds to q a filter that the server may apply, ignore or refuse. After a refusal the list goes without it.
func (r *Resource[T]) PagedByExternalID(q wire.Query, externalID string) paging.List[T] {
	filter := wire.Query{"externalId": externalID}
	maps.Copy(filter, q)
	filtered, unfiltered := r.Paged(filter), r.Paged(q)

	either := unfiltered
	either.Fetch = func(ctx context.Context, number, size int) (paging.Page[T], error) {
		if !r.refusesFilter.Load() {
			page, err := filtered.Fetch(ctx, number, size)
			if StatusOf(err) != http.StatusBadRequest {
				return page, err
			}
			r.refusesFilter.Store(true)
		}
		return unfiltered.Fetch(ctx, number, size)
	}
	return either
}

// List yields the records that pass f.
func (r *Resource[T]) List(ctx context.Context, f Filter[T]) iter.Seq2[*T, error] {
	return r.ListAt(ctx, r.Path, f)
}

// ListAt is List for any path whose rows are of this resource.
func (r *Resource[T]) ListAt(ctx context.Context, path string, f Filter[T]) iter.Seq2[*T, error] {
	return func(yield func(*T, error) bool) {
		if f.Err != nil {
			yield(nil, f.Err)
			return
		}
		for row, err := range r.pagedAt(path, f.Query).All(ctx) {
			wanted := err != nil || f.Keep == nil || f.Keep(row)
			if wanted && !yield(row, err) {
				return
			}
		}
	}
}

// ListUnder lists the rows that belong to one record of another resource.
func ListUnder[T, O any](ctx context.Context, rows *Resource[T], owner *Resource[O], id int64, q wire.Query) iter.Seq2[*T, error] {
	return rows.ListAt(ctx, owner.PathOf(id, rows.Path), Filter[T]{Query: q, Err: check.ID("id", id)})
}

// ListRaw lists rows of an undocumented shape. They have no known id, so one pass is all that can be done.
func (r *Resource[T]) ListRaw(ctx context.Context, id int64, suffix string) iter.Seq2[json.RawMessage, error] {
	return func(yield func(json.RawMessage, error) bool) {
		if err := check.ID("id", id); err != nil {
			yield(nil, err)
			return
		}
		for page, err := range paging.Pages(ctx, fetchPages(r.API, r.PathOf(id, suffix), nil, decodeRawPage)) {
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

// Count is the number of rows in a list, for one small request.
func (r *Resource[T]) Count(ctx context.Context, f Filter[T]) (_ int, err error) {
	ctx, call := r.StartCall(ctx, "GET "+r.Path)
	defer call.End(&err)
	if f.Err != nil {
		return 0, f.Err
	}
	return r.Paged(f.Query).Count(ctx)
}

// First returns the first row for which ok holds, or nil.
func First[T any](rows iter.Seq2[*T, error], ok func(*T) bool) (*T, error) {
	for row, err := range rows {
		if err != nil || ok(row) {
			return row, err
		}
	}
	return nil, nil
}

func fetchPages[T any](api *API, path string, q wire.Query, decode func([]byte) (paging.Page[T], error)) paging.Fetch[T] {
	return func(ctx context.Context, number, size int) (paging.Page[T], error) {
		values := q.Values()
		values.Set("page", strconv.Itoa(number))
		values.Set("count", strconv.Itoa(size))
		var page paging.Page[T]
		resp, err := api.Sender.Send(ctx, idem.Request{
			Method: http.MethodGet, Path: path, Query: values.Encode(),
			Decode: func(resp *idem.Response) (err error) {
				page, err = decode(resp.Body)
				return err
			},
		})
		total, totalErr := strconv.Atoi(resp.Header.Get("X-Total-Count"))
		if totalErr == nil && total >= 0 {
			page.Total, page.HasTotal = total, true
		}
		return page, err
	}
}

func decodeRawPage(body []byte) (paging.Page[json.RawMessage], error) {
	var page paging.Page[json.RawMessage]
	err := wire.Decode(body, &page.Rows)
	if err == nil && page.Rows == nil {
		err = errors.New("the reply is null, not a list")
	}
	return page, err
}

// decodePage sets aside a row that cannot be read, so that it hides no other.
func (r *Resource[T]) decodePage(body []byte) (paging.Page[T], error) {
	var rows []T
	err := wire.Decode(body, &rows)
	allRead := err == nil && rows != nil
	for i := range rows {
		allRead = allRead && r.ID(&rows[i]) > 0
	}
	if allRead {
		return paging.Page[T]{Rows: rows}, nil
	}

	page := paging.Page[T]{Unreadable: map[string]error{}}
	raw, err := decodeRawPage(body)
	for _, text := range raw.Rows {
		row, err := r.decode(text)
		if err != nil {
			page.Unreadable[string(text)] = err
			continue
		}
		page.Rows = append(page.Rows, *row)
	}
	return page, err
}
