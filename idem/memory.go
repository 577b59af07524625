package idem

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"
)

// MemoryJournal is a [Journal] for tests. It forgets everything when the process
// ends, so it protects no real payment. The zero value is ready to use.
type MemoryJournal struct {
	mu      sync.Mutex
	entries map[EntryID]Entry
}

// Get implements [Journal].
func (m *MemoryJournal) Get(ctx context.Context, id EntryID) (Entry, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	e := m.entries[id]
	e.EntryID = id
	return e, ctx.Err()
}

// Swap implements [Journal].
func (m *MemoryJournal) Swap(ctx context.Context, e Entry) (bool, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if ctx.Err() != nil || m.entries[e.EntryID].Version != e.Version {
		return false, ctx.Err()
	}
	if m.entries == nil {
		m.entries = map[EntryID]Entry{}
	}
	e.Version++
	m.entries[e.EntryID] = e
	return true, nil
}

// InDoubt implements [DoubtLister].
func (m *MemoryJournal) InDoubt(ctx context.Context) ([]Entry, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	var entries []Entry
	for _, e := range m.entries {
		if e.State == InDoubt {
			entries = append(entries, e)
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int {
		return cmp.Or(a.FirstSent.Compare(b.FirstSent), cmp.Compare(a.Key, b.Key))
	})
	return entries, ctx.Err()
}

// Now implements [Clock].
func (m *MemoryJournal) Now(context.Context) (time.Time, error) { return time.Now(), nil }
