package paging

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"
)

// Reread returns the wanted rows as they are now, by id. It reads the pages that
// hold them, and finds those by date. A row that moves to another page meanwhile
// may be left out. With an error it returns the rows that it did read.
func (l List[T]) Reread(ctx context.Context, wanted []*T, created func(*T) time.Time) (map[int64]*T, error) {
	r := rereading[T]{list: l, created: created, pages: map[int]Page[T]{}}
	missing := slices.SortedFunc(slices.Values(wanted), func(a, b *T) int { return created(b).Compare(created(a)) })
	found := map[int64]*T{}
	for number := 1; len(missing) > 0; number++ {
		page, err := r.page(ctx, number)
		if err != nil || len(page.Rows) == 0 {
			return found, err
		}
		onPage := map[int64]*T{}
		for i := range page.Rows {
			onPage[l.ID(&page.Rows[i])] = &page.Rows[i]
		}

		missingBefore := len(missing)
		missing = slices.DeleteFunc(missing, func(row *T) bool {
			current, isHere := onPage[l.ID(row)]
			if isHere {
				found[l.ID(row)] = current
			}
			return isHere || created(row).After(r.oldest(page))
		})
		switch missingBefore - len(missing) {
		case 0:
			number, err = r.lastPageNewerThan(ctx, created(missing[0]), number)
		case len(page.Rows): // the rest are likely to follow with no gap
			err = r.fetchSideBySide(ctx, number+1, min(pagesFor(len(missing), len(page.Rows)), mostAhead))
		}
		if err != nil {
			return found, err
		}
	}
	return found, nil
}

// rereading keeps the pages that it has fetched.
type rereading[T any] struct {
	list    List[T]
	created func(*T) time.Time
	pages   map[int]Page[T]
}

func (r rereading[T]) page(ctx context.Context, number int) (Page[T], error) {
	if page, ok := r.pages[number]; ok {
		return page, nil
	}
	page, err := r.list.Fetch(ctx, number, PageSize)
	r.pages[number] = page
	return page, err
}

// fetchSideBySide fetches so many pages, unless the first of them is at hand.
func (r rereading[T]) fetchSideBySide(ctx context.Context, first, count int) error {
	if _, ok := r.pages[first]; ok {
		return nil
	}
	fetched, errs := make([]Page[T], count), make([]error, count)
	var fetching sync.WaitGroup
	for i := range fetched {
		fetching.Go(func() { fetched[i], errs[i] = r.list.Fetch(ctx, first+i, PageSize) })
	}
	fetching.Wait()
	for i, page := range fetched {
		r.pages[first+i] = page
	}
	return cmp.Or(errs...)
}

func (r rereading[T]) oldest(page Page[T]) time.Time { return r.created(&page.Rows[len(page.Rows)-1]) }

// lastPageNewerThan bisects the pages after from, for the last one whose rows are all newer than t. If none is, it returns from.
func (r rereading[T]) lastPageNewerThan(ctx context.Context, t time.Time, from int) (int, error) {
	first := r.pages[1]
	low, high := from, pagesFor(first.Total, first.size())
	for low < high {
		middle := (low + high + 1) / 2
		page, err := r.page(ctx, middle)
		if err != nil {
			return low, err
		}
		if len(page.Rows) > 0 && r.oldest(page).After(t) {
			low = middle
		} else {
			high = middle - 1
		}
	}
	return low, nil
}
