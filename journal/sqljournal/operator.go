package sqljournal

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/maxpaygo/maxpay-go/idem"
)

// ErrNotInDoubt is matched by the error for settling an entry that is missing
// or whose outcome is known.
var ErrNotInDoubt = errors.New("only an entry in doubt can be settled")

const (
	// The state is a literal so that the partial index applies.
	selectInDoubt = `SELECT ` + columns + ` FROM maxpay_journal WHERE state = 'in-doubt' ORDER BY first_sent, idem_key`

	deleteSettled = `DELETE FROM maxpay_journal WHERE id BETWEEN $1 AND $2 AND updated < $3 AND state <> 'in-doubt'`
)

// InDoubt returns the operations that may have been applied, the first sent
// first. Those that are being sent at this moment are among them.
func (j *Journal) InDoubt(ctx context.Context) ([]idem.Entry, error) {
	entries, err := j.query(ctx, selectInDoubt)
	if err != nil {
		return nil, fmt.Errorf("journal: listing entries in doubt: %w", err)
	}
	return entries, nil
}

// SettleApplied records that an operation in doubt was applied, so that it is
// never sent again. The result is the JSON that a repeat of it gets: for Max
// Pay, the record's id as {"id":123}.
func (j *Journal) SettleApplied(ctx context.Context, id idem.EntryID, result []byte) error {
	if !jsontext.Value(result).IsValid() {
		return fmt.Errorf(`journal: settling key %q: the result must be JSON, such as {"id":123}`, id.Key)
	}
	return j.settle(ctx, id, idem.Done, result)
}

// SettleNotApplied records that an operation in doubt was not applied, so that
// it may be sent again. Make sure of that first, and that no process is still
// sending it: a mistake here lets it happen twice.
func (j *Journal) SettleNotApplied(ctx context.Context, id idem.EntryID) error {
	return j.settle(ctx, id, idem.Refused, nil)
}

func (j *Journal) settle(ctx context.Context, id idem.EntryID, state idem.State, result []byte) error {
	e, err := j.Get(ctx, id)
	if key, isLink := e.LinkedKey(); isLink {
		id.Key = key
		e, err = j.Get(ctx, id)
	}
	switch {
	case err != nil:
		return err
	case !e.Exists():
		return fmt.Errorf("journal: there is no key %q for company %q at %q: %w", id.Key, id.Company, id.BaseURL, ErrNotInDoubt)
	case e.State != idem.InDoubt:
		return fmt.Errorf("journal: key %q is already %s: %w", id.Key, e.State, ErrNotInDoubt)
	}
	e.State, e.Status, e.Result, e.Updated = state, 0, result, time.Now()
	swapped, err := j.Swap(ctx, e)
	if swapped || err != nil {
		return err
	}
	return fmt.Errorf("journal: key %q was not settled, because something else changed it meanwhile: look at it again", id.Key)
}

// Prune deletes the entries last updated before the given time, except those in
// doubt, and returns how many it deleted, even with an error. The journal no
// longer guards a deleted operation, so choose a time older than any job that
// could be run again.
func (j *Journal) Prune(ctx context.Context, before time.Time) (int64, error) {
	var total int64
	// Ids are digests, so their first byte cuts the table into even slices. With
	// a commit and a pause for each, a large prune does not hold up payments.
	for first := range 256 {
		low := []byte{byte(first)}
		high := append([]byte{byte(first)}, bytes.Repeat([]byte{0xff}, sha256.Size)...)
		start := time.Now()
		n, err := j.engine.Write(ctx, deleteSettled, low, high, before.UnixMicro())
		if err != nil {
			return total, fmt.Errorf("journal: pruning: %w", err)
		}
		total += n
		time.Sleep(min(time.Since(start)/4, 25*time.Millisecond))
	}
	return total, nil
}
