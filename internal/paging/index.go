package paging

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
)

const (
	// MostKept bounds the rows of an index. Each takes a few hundred bytes.
	MostKept = 500_000
	// An index reads the whole list once narrower ones have cost this share of it.
	narrowShare = 4
)

// Source is a list that only grows, and how to file its rows. Of each row an
// [Index] keeps a summary S, under some keys K.
type Source[T, S any, K comparable] struct {
	List[T]
	Summarize func(*T) (S, []K)
	// Get reads a record afresh. It returns nil for one that is gone.
	Get func(ctx context.Context, id int64) (*T, error)
}

// Search says which records are sought.
type Search[T, S any, K comparable] struct {
	// Keys and Matches choose the rows. A row must have one of the keys.
	Keys    []K
	Matches func(id int64, summary S) bool
	// Narrow lists, if there are any, together hold every row that is sought.
	Narrow []List[T]
}

// Index answers searches of one list, for all of a client's goroutines. A few
// searches are cheapest on their own narrow lists. For more it keeps the whole
// list, and then reads only the rows that were added since.
type Index[T, S any, K comparable] struct {
	source  Source[T, S, K]
	updates sharedCall
	// counting is held while the list's size is asked for.
	counting chan struct{}

	mu       sync.Mutex
	size     int
	hasSize  bool
	spent    int // requests on narrow lists
	rows     map[K][]*kept[S]
	progress *progress // only an update uses it
}

type kept[S any] struct {
	id      int64
	summary S
}

// NewIndex makes no request.
func NewIndex[T, S any, K comparable](source Source[T, S, K]) *Index[T, S, K] {
	return &Index[T, S, K]{
		source: source, updates: newSharedCall(), counting: make(chan struct{}, 1),
		rows: map[K][]*kept[S]{}, progress: newProgress(),
	}
}

// Expect announces a caller that is going to search, until it calls done.
// Callers that are busy at the same time then share their requests.
func (x *Index[T, S, K]) Expect() (done func()) { return x.updates.expect() }

// Find returns the records that match, oldest first, as they are now. It sees
// every record that was stored before it was called. With an error it returns
// those that it did find: only their absence is not proven.
func (x *Index[T, S, K]) Find(ctx context.Context, search Search[T, S, K]) ([]*T, error) {
	if err := x.learnSize(ctx); err != nil && !errors.Is(err, ErrIncomplete) {
		return nil, err
	}
	found := map[int64]*T{}
	err := x.find(ctx, search, found)

	var records []*T
	for _, id := range slices.Sorted(maps.Keys(found)) {
		records = append(records, found[id])
	}
	return records, err
}

var errWholeIsCheaper = errors.New("the whole list is cheaper")

func (x *Index[T, S, K]) find(ctx context.Context, search Search[T, S, K], found map[int64]*T) error {
	if len(search.Narrow) > 0 {
		err := x.scanNarrow(ctx, search, found)
		if !errors.Is(err, errWholeIsCheaper) {
			return err
		}
	}
	if x.isTooLarge() {
		return x.scan(ctx, x.source.List, search, found)
	}

	listErr := x.updates.do(ctx, x.update)
	if listErr != nil && !errors.Is(listErr, ErrIncomplete) {
		return listErr
	}
	for _, id := range x.matchingIDs(search) {
		record, err := x.source.Get(ctx, id)
		if err != nil {
			return err
		}
		if record != nil {
			found[id] = record
		}
	}
	return listErr
}

func (x *Index[T, S, K]) learnSize(ctx context.Context) error {
	select {
	case x.counting <- struct{}{}:
		defer func() { <-x.counting }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if x.hasSize {
		return nil
	}
	size, err := x.source.Count(ctx)
	if err != nil {
		return err
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	x.size, x.hasSize = size, true
	return nil
}

func (x *Index[T, S, K]) isTooLarge() bool {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.size > MostKept
}

// spend counts requests that narrow lists are about to take, or says that the whole list is the better buy.
func (x *Index[T, S, K]) spend(requests int) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.spent += requests
	isKept := len(x.rows) > 0
	if x.size <= MostKept && (isKept || pagesFor(x.size, PageSize) <= narrowShare*x.spent) {
		return errWholeIsCheaper
	}
	return nil
}

func (x *Index[T, S, K]) scanNarrow(ctx context.Context, search Search[T, S, K], found map[int64]*T) error {
	if err := x.spend(len(search.Narrow)); err != nil {
		return err
	}
	var incomplete error
	for _, list := range search.Narrow {
		err := x.scan(ctx, x.metered(list), search, found)
		if errors.Is(err, ErrIncomplete) {
			incomplete = err
		} else if err != nil {
			return err
		}
	}
	return incomplete
}

// metered ends a narrow list at its first page if that shows it to be long, as when the server ignores a filter.
func (x *Index[T, S, K]) metered(list List[T]) List[T] {
	fetch := list.Fetch
	list.Fetch = func(ctx context.Context, number, size int) (Page[T], error) {
		page, err := fetch(ctx, number, size)
		if err != nil || number > 1 || page.Total <= size {
			return page, err
		}
		return page, x.spend(pagesFor(page.Total, size) - 1)
	}
	return list
}

// scan searches a list without keeping it.
func (x *Index[T, S, K]) scan(ctx context.Context, list List[T], search Search[T, S, K], found map[int64]*T) error {
	isSought := func(key K) bool { return slices.Contains(search.Keys, key) }
	for row, err := range list.Complete(ctx) {
		if err != nil {
			return err
		}
		summary, keys := x.source.Summarize(row)
		if id := list.ID(row); slices.ContainsFunc(keys, isSought) && search.Matches(id, summary) {
			found[id] = row
		}
	}
	return nil
}

// update reads the rows that were added since the last one.
func (x *Index[T, S, K]) update(ctx context.Context) error {
	err := x.source.read(ctx, x.progress, true, x.keep)
	if err == nil && x.progress.missingRows() < 0 { // rows have left, and could hide new ones
		x.progress.startRound()
		err = x.source.read(ctx, x.progress, true, x.keep)
	}
	if len(x.progress.unreadable) > 0 {
		x.progress.startRound() // to try them again next time
	}

	x.mu.Lock()
	defer x.mu.Unlock()
	x.size = max(x.size, x.progress.total)
	return err
}

func (x *Index[T, S, K]) keep(row *T) bool {
	summary, keys := x.source.Summarize(row)
	entry := &kept[S]{id: x.source.ID(row), summary: summary}
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, key := range keys {
		x.rows[key] = append(x.rows[key], entry)
	}
	return true
}

func (x *Index[T, S, K]) matchingIDs(search Search[T, S, K]) []int64 {
	var candidates []*kept[S]
	x.mu.Lock()
	for _, key := range search.Keys {
		candidates = append(candidates, x.rows[key]...)
	}
	x.mu.Unlock()

	var ids []int64
	for _, row := range candidates {
		if search.Matches(row.id, row.summary) {
			ids = append(ids, row.id)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
