package maxpay

import (
	"context"
	"errors"
	"iter"
	"net/http"
	"strconv"
	"sync"

	"github.com/maxpaygo/maxpay-go/idem"
)

const (
	pageSize = 200
	// A caller who reads past the first page gets firstAhead pages side by side,
	// and more as it goes on, up to mostAhead.
	firstAhead = 8
	mostAhead  = 32
	// noTotal is the total of a reply with no X-Total-Count.
	noTotal = -1
)

type page[T any] struct {
	rows  []T
	total int
	err   error
}

func getPage[T any](ctx context.Context, c *Client, path string, q query, number, size int) page[T] {
	values := q.values()
	values.Set("page", strconv.Itoa(number))
	values.Set("count", strconv.Itoa(size))
	p := page[T]{total: noTotal}
	_, p.err = c.sender.Send(ctx, idem.Request{
		Method: http.MethodGet, Path: path, Query: values.Encode(),
		Decode: func(resp *idem.Response) error {
			if total, err := strconv.Atoi(resp.Header.Get("X-Total-Count")); err == nil && total >= 0 {
				p.total = total
			}
			p.rows = make([]T, 0, min(max(p.total, 0), size))
			if err := decode(resp.Body, &p.rows); err != nil {
				return err
			}
			if p.rows == nil {
				return errors.New("the reply is null, not a list")
			}
			return nil
		},
	})
	return p
}

// pages goes once through a list, in order. A page with an error is the last.
func pages[T any](ctx context.Context, c *Client, path string, q query) iter.Seq[page[T]] {
	return func(yield func(page[T]) bool) {
		var fetching sync.WaitGroup
		defer fetching.Wait()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()

		p := getPage[T](ctx, c, path, q, 1, pageSize)
		size := len(p.rows) // the server may give fewer than asked for
		var queue []chan page[T]
		for next, ahead := 2, firstAhead; yield(p) && p.err == nil && len(p.rows) > 0; ahead = min(ahead+firstAhead/2, mostAhead) {
			last := (p.total-1)/size + 1
			if p.total == noTotal && len(p.rows) >= pageSize {
				last = next
			}
			for ; next <= last && len(queue) < ahead; next++ {
				number, done := next, make(chan page[T], 1)
				fetching.Go(func() { done <- getPage[T](ctx, c, path, q, number, pageSize) })
				queue = append(queue, done)
			}
			if len(queue) == 0 {
				return
			}
			p, queue = <-queue[0], queue[1:]
		}
	}
}
