package simulation

import (
	"context"

	"github.com/maxpaygo/maxpay-go/idem"
)

// book is a journal that a person can settle.
type book interface {
	idem.Journal
	SettleApplied(ctx context.Context, id idem.EntryID, result []byte) error
	SettleNotApplied(ctx context.Context, id idem.EntryID) error
}

// memory is a book that costs no disk.
type memory struct{ idem.MemoryJournal }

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
