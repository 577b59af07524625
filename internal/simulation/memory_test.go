package simulation

import (
	"context"
	"sync"

	"github.com/maxpaygo/maxpay-go/idem"
)

// book is a journal that a person can settle.
type book interface {
	idem.Journal
	SettleApplied(ctx context.Context, id idem.EntryID, result []byte) error
	SettleNotApplied(ctx context.Context, id idem.EntryID) error
}

// memory is a book that costs no disk.
type memory struct {
	mu      sync.Mutex
	entries map[idem.EntryID]idem.Entry
}

func (m *memory) Get(_ context.Context, id idem.EntryID) (idem.Entry, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	e := m.entries[id]
	e.EntryID = id
	return e, nil
}

func (m *memory) Swap(_ context.Context, e idem.Entry) (bool, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.entries[e.EntryID].Version != e.Version {
		return false, nil
	}
	e.Version++
	m.entries[e.EntryID] = e
	return true, nil
}

func (m *memory) SettleApplied(ctx context.Context, id idem.EntryID, result []byte) error {
	return m.settle(ctx, id, idem.Done, result)
}

func (m *memory) SettleNotApplied(ctx context.Context, id idem.EntryID) error {
	return m.settle(ctx, id, idem.Refused, nil)
}

func (m *memory) settle(ctx context.Context, id idem.EntryID, state idem.State, result []byte) error {
	e, _ := m.Get(ctx, id)
	e.State, e.Status, e.Result = state, 0, result
	_, err := m.Swap(ctx, e)
	return err
}
