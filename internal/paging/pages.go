// Package paging reads the API's lists, which come in pages, newest first. It
// can prove that a list was read whole, and keep one to search it again.
package paging

import (
	"context"
	"iter"
	"sync"
)

// PageSize is the most rows that one request can ask for.
const PageSize = 200

// A caller who reads past the first page gets firstAhead pages side by side,
// and more as it goes on, up to mostAhead.
const (
	firstAhead = 8
	mostAhead  = 32
)

// Page is one reply.
type Page[T any] struct {
	Rows []T
	// Unreadable says why each of the other rows could not be read, by the row's text.
	Unreadable map[string]error
	// Total is the X-Total-Count header, if HasTotal.
	Total    int
	HasTotal bool
}

func (p Page[T]) size() int { return len(p.Rows) + len(p.Unreadable) }

// Fetch reads a page. They are numbered from 1.
type Fetch[T any] func(ctx context.Context, number, size int) (Page[T], error)

func pagesFor(rows, size int) int { return (rows + size - 1) / size }

// Pages goes once through a list, in order. An error is the last thing that it yields.
func Pages[T any](ctx context.Context, fetch Fetch[T]) iter.Seq2[Page[T], error] {
	return pages(ctx, fetch, func() (int, int) { return 2, firstAhead })
}

// pages asks rest, after the first page, at which page to go on and how many are likely to be read.
func pages[T any](ctx context.Context, fetch Fetch[T], rest func() (next, expected int)) iter.Seq2[Page[T], error] {
	type result struct {
		page Page[T]
		err  error
	}
	return func(yield func(Page[T], error) bool) {
		var fetching sync.WaitGroup
		defer fetching.Wait()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()

		page, err := fetch(ctx, 1, PageSize)
		if !yield(page, err) {
			return
		}
		size := page.size() // the server may give fewer rows than were asked for
		next, expected := rest()
		ahead := min(max(expected, 1), firstAhead)
		var queue []chan result
		for err == nil && page.size() > 0 {
			last := pagesFor(page.Total, size)
			if !page.HasTotal && page.size() >= PageSize {
				last = next
			}
			for ; next <= last && len(queue) < ahead; next++ {
				number, done := next, make(chan result, 1)
				queue = append(queue, done)
				fetching.Go(func() {
					page, err := fetch(ctx, number, PageSize)
					done <- result{page, err}
				})
			}
			if len(queue) == 0 {
				return
			}
			fetched := <-queue[0]
			queue = queue[1:]
			page, err = fetched.page, fetched.err
			if !yield(page, err) {
				return
			}
			ahead = min(ahead+firstAhead/2, mostAhead)
		}
	}
}
