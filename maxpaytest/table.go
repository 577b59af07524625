package maxpaytest

import (
	"cmp"
	"slices"
	"sort"
	"time"
)

// entry is a row with its creation time, in Unix seconds.
type entry[T any] struct {
	at  int64
	row *T
}

// timeline holds rows by creation time, oldest first.
type timeline[T any] struct {
	entries []entry[T]
	// unsorted is set by seeding in the past. Sorting waits for a read, so that seeding stays linear.
	unsorted bool
}

func (t *timeline[T]) add(e entry[T]) {
	if n := len(t.entries); n > 0 && t.entries[n-1].at > e.at {
		t.unsorted = true
	}
	t.entries = append(t.entries, e)
}

func (t *timeline[T]) sorted() []entry[T] {
	if t == nil {
		return nil
	}
	if t.unsorted {
		slices.SortStableFunc(t.entries, func(a, b entry[T]) int { return cmp.Compare(a.at, b.at) })
		t.unsorted = false
	}
	return t.entries
}

// firstFrom returns the position of the first entry created at or after the given second.
func firstFrom[T any](entries []entry[T], at int64) int {
	return sort.Search(len(entries), func(i int) bool { return entries[i].at >= at })
}

// table holds one resource. Ids are consecutive, so a row is found by position.
type table[T any] struct {
	timeline[T]
	firstID int64
	byID    []entry[T]
}

func (t *table[T]) nextID() int64 { return t.firstID + int64(len(t.byID)) }

// insert stores a row that carries nextID.
func (t *table[T]) insert(row T, at time.Time) *T {
	e := entry[T]{at.Unix(), &row}
	t.byID = append(t.byID, e)
	t.add(e)
	return e.row
}

func (t *table[T]) get(id int64) *T {
	if id < t.firstID || id >= t.nextID() {
		return nil
	}
	return t.byID[id-t.firstID].row
}

// remove frees no id: the next row gets a new one.
func (t *table[T]) remove(id int64) {
	row := t.get(id)
	t.byID[id-t.firstID].row = nil
	t.entries = slices.DeleteFunc(t.entries, func(e entry[T]) bool { return e.row == row })
}

// index groups a table's rows by a member. It catches up
// when read, so one that nobody reads costs nothing.
type index[K comparable, T any] struct {
	table  *table[T]
	key    func(*T) K
	groups map[K]*timeline[T]
	seen   int
}

func indexOf[K comparable, T any](t *table[T], key func(*T) K) index[K, T] {
	return index[K, T]{table: t, key: key}
}

func (x *index[K, T]) catchUp() {
	var none K
	for _, e := range x.table.byID[x.seen:] {
		key := x.key(e.row)
		if key == none {
			continue
		}
		group := x.groups[key]
		if group == nil {
			group = new(timeline[T])
			put(&x.groups, key, group)
		}
		group.add(e)
	}
	x.seen = len(x.table.byID)
}

// reset is for when a row's key has changed.
func (x *index[K, T]) reset() { x.groups, x.seen = nil, 0 }

func (x *index[K, T]) rows(key K) []entry[T] {
	x.catchUp()
	return x.groups[key].sorted()
}

// put makes a map on first use, which keeps New cheap.
func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = make(map[K]V)
	}
	(*m)[key] = value
}
