package paging

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"
)

const (
	// mostKept bounds the rows of an index. Each takes a few hundred bytes.
	mostKept = 500_000
	// An index reads the whole list once narrower ones have cost this share of it.
	narrowShare = 4
)

// Source is a list that only grows, and how to file its rows. Of each row an
// [Index] keeps a summary S, under some keys K.
type Source[T, S any, K comparable] struct {
	List[T]
	Summarize func(*T) (S, []K)
	// Get reads a record afresh. It returns nil for one that is not there.
	Get func(ctx context.Context, id int64) (*T, error)
	// MaxAge, if set, is how long the list is kept, by the clock Now. It is for rows that others can edit.
	MaxAge time.Duration
	Now    func() time.Time
}

// Narrow returns lists that together hold every row that is sought.
type Narrow[T any] func(context.Context) ([]List[T], error)

// Search says which records are sought.
type Search[T, S any, K comparable] struct {
	// Keys and Matches choose the rows. A row must have one of the keys.
	Keys    []K
	Matches func(id int64, summary S) bool
	// Narrow may be nil. NarrowRequests is what it and its lists usually cost.
	Narrow         Narrow[T]
	NarrowRequests int
}

// Index answers searches of one list, for all of a client's goroutines. A few
// searches are cheapest on their own narrow lists. For more it keeps the whole
// list, and then reads only the rows that were added since.
type Index[T, S any, K comparable] struct {
	source  Source[T, S, K]
	updates sharedCall[*keptList[S, K]]
	// counting is held while the list's size is asked for.
	counting chan struct{}

	mu      sync.Mutex
	size    int
	hasSize bool
	spent   int             // requests on narrow lists
	kept    *keptList[S, K] // nil until the whole list is wanted
}

type keptList[S any, K comparable] struct {
	rows     map[K][]*keptRow[S] // under the index's mutex
	progress *progress           // only an update uses it
	started  time.Time
}

type keptRow[S any] struct {
	id      int64
	summary S
}

// NewIndex makes no request.
func NewIndex[T, S any, K comparable](source Source[T, S, K]) *Index[T, S, K] {
	return &Index[T, S, K]{source: source, updates: newSharedCall[*keptList[S, K]](), counting: make(chan struct{}, 1)}
}

// Refile files an edited record under its new keys too.
func (x *Index[T, S, K]) Refile(id int64, summary S, keys []K) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.kept != nil {
		x.kept.add(id, summary, keys)
	}
}

func (l *keptList[S, K]) add(id int64, summary S, keys []K) {
	row := &keptRow[S]{id, summary}
	for _, key := range keys {
		l.rows[key] = append(l.rows[key], row)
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

func (x *Index[T, S, K]) find(ctx context.Context, search Search[T, S, K], found map[int64]*T) error {
	x.dropIfOld()
	if search.Narrow == nil {
		return x.findInWhole(ctx, search, found)
	}
	deadline, hasDeadline := ctx.Deadline()
	if x.wholeIsCheaper(search.NarrowRequests) {
		if !hasDeadline {
			return x.findInWhole(ctx, search, found)
		}
		// A saving must not cost the caller its deadline. The next search goes on where this one stops.
		limited, cancel := context.WithTimeout(ctx, time.Until(deadline)/3)
		defer cancel()
		err := x.findInWhole(limited, search, found)
		if !errors.Is(err, context.DeadlineExceeded) {
			return err
		}
	}
	err := x.scanNarrow(ctx, search, found)
	if errors.Is(err, errNotNarrow) {
		return x.findInWhole(ctx, search, found)
	}
	return err
}

func (x *Index[T, S, K]) findInWhole(ctx context.Context, search Search[T, S, K], found map[int64]*T) error {
	if x.isTooLarge() {
		return x.scan(ctx, x.source.List, search, found)
	}
	kept, listErr := x.updates.do(ctx, x.update)
	if listErr != nil && !errors.Is(listErr, ErrIncomplete) {
		return listErr
	}
	for _, id := range x.matchingIDs(kept, search) {
		record, err := x.source.Get(ctx, id)
		if err != nil {
			return err
		}
		if record == nil {
			listErr = fmt.Errorf("record %d is listed, and cannot be read: %w", id, ErrIncomplete)
			continue
		}
		found[id] = record
	}
	return listErr
}

func (x *Index[T, S, K]) dropIfOld() {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.kept != nil && x.source.MaxAge > 0 && x.source.Now().Sub(x.kept.started) > x.source.MaxAge {
		x.kept, x.spent = nil, 0
	}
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
	return x.size > mostKept
}

// wholeIsCheaper reports whether the whole list is a better buy than so many more requests on narrow ones.
func (x *Index[T, S, K]) wholeIsCheaper(requests int) bool {
	x.mu.Lock()
	defer x.mu.Unlock()
	worthReading := max(requests, narrowShare*x.spent)
	return x.size <= mostKept && (x.kept != nil || pagesFor(x.size, PageSize) <= worthReading)
}

func (x *Index[T, S, K]) spend(requests int) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.spent += requests
}

func (x *Index[T, S, K]) isMostOfWhole(rows int) bool {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.size <= mostKept && 2*rows >= x.size
}

func (x *Index[T, S, K]) scanNarrow(ctx context.Context, search Search[T, S, K], found map[int64]*T) error {
	x.spend(search.NarrowRequests)
	lists, err := search.Narrow(ctx)
	if err != nil {
		return err
	}
	var incomplete error
	for _, list := range lists {
		err := x.scan(ctx, x.metered(list), search, found)
		if errors.Is(err, ErrIncomplete) {
			incomplete = err
		} else if err != nil {
			return err
		}
	}
	return incomplete
}

var errNotNarrow = errors.New("the list is too long to be worth reading by itself")

// metered ends a narrow list at its first page if that shows it to be long, as when the server ignores a filter.
func (x *Index[T, S, K]) metered(list List[T]) List[T] {
	fetch := list.Fetch
	list.Fetch = func(ctx context.Context, number, size int) (Page[T], error) {
		page, err := fetch(ctx, number, size)
		if err != nil || number > 1 || page.Total <= size {
			return page, err
		}
		requests := 2 * pagesFor(page.Total, size) // it is often read twice
		_, hasDeadline := ctx.Deadline()
		if x.isMostOfWhole(page.Total) || (!hasDeadline && x.wholeIsCheaper(requests)) {
			return page, errNotNarrow
		}
		x.spend(requests)
		return page, nil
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
func (x *Index[T, S, K]) update(ctx context.Context) (*keptList[S, K], error) {
	kept := x.keptOrNew()
	p := kept.progress
	keep := func(row *T) bool {
		summary, keys := x.source.Summarize(row)
		x.mu.Lock()
		defer x.mu.Unlock()
		kept.add(x.source.ID(row), summary, keys)
		return true
	}
	err := x.source.read(ctx, p, true, keep)
	if err == nil && p.missingRows() < 0 { // rows have left, and could hide new ones
		p.startRound()
		err = x.source.read(ctx, p, true, keep)
	}
	if len(p.unreadable) > 0 {
		p.startRound() // to try them again next time
	}

	x.mu.Lock()
	defer x.mu.Unlock()
	x.size = max(x.size, p.total)
	return kept, err
}

func (x *Index[T, S, K]) keptOrNew() *keptList[S, K] {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.kept == nil {
		x.kept = &keptList[S, K]{rows: map[K][]*keptRow[S]{}, progress: newProgress(), started: x.source.Now()}
	}
	return x.kept
}

func (x *Index[T, S, K]) matchingIDs(kept *keptList[S, K], search Search[T, S, K]) []int64 {
	var candidates []*keptRow[S]
	x.mu.Lock()
	for _, key := range search.Keys {
		candidates = append(candidates, kept.rows[key]...)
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
