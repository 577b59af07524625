package journaltest

import (
	"context"
	"sync"

	"github.com/maxpaygo/maxpay-go/idem"
)

// Memory is a journal that costs no disk, for tests on a fake clock. The zero value is empty.
type Memory struct {
	mu      sync.Mutex
	entries map[idem.EntryID]idem.Entry
}

// Get implements [idem.Journal].
func (m *Memory) Get(ctx context.Context, id idem.EntryID) (idem.Entry, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	e := m.entries[id]
	e.EntryID = id
	return e, ctx.Err()
}

// Swap implements [idem.Journal].
func (m *Memory) Swap(ctx context.Context, e idem.Entry) (bool, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if ctx.Err() != nil || m.entries[e.EntryID].Version != e.Version {
		return false, ctx.Err()
	}
	if m.entries == nil {
		m.entries = map[idem.EntryID]idem.Entry{}
	}
	e.Version++
	m.entries[e.EntryID] = e
	return true, nil
}
