package maxpay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/maxpaygo/maxpay-go/idem"
)

// lookup describes a create that no business key guards. Once its key has
// expired, only finding the record keeps it from being made again.
type lookup[T any] struct {
	compare func(*T) []Difference
	// search lists every place where the record could be, and shows each row to sighting.
	search func(context.Context, *sighting[T]) error
	// isOurs says whether a row's externalId names this operation.
	isOurs func(*T) bool
	// isTwin says whether a row that compares equal is alike in all else too.
	isTwin func(*T) bool
	// beforeSend may be nil.
	beforeSend func(context.Context) error
}

// sighting is what a search saw.
type sighting[T any] struct {
	lookup *lookup[T]
	// ours carry the operation's externalId. twins carry none, and are otherwise identical.
	ours, twins []*T
	rows        int
	kept        map[int64]bool // the ids of both, since a search's lists overlap
}

func (s *sighting[T]) keep(among *[]*T, row *T, id int64) {
	if s.kept == nil {
		s.kept = map[int64]bool{}
	}
	if !s.kept[id] {
		s.kept[id], *among = true, append(*among, row)
	}
}

// newest is the answer of a Find method whose search ended with err.
func (s *sighting[T]) newest(err error) (*T, error) {
	if len(s.ours) == 0 {
		return nil, cmp.Or(err, ErrNotFound)
	}
	return s.ours[0], nil
}

// scan shows s every row of a list, which must prove complete.
func (col *collection[T, P]) scan(ctx context.Context, s *sighting[T], q query) error {
	l := s.lookup
	for row, err := range list[T, P](ctx, col.c, listing[T]{path: col.path, query: q, proof: true}) {
		if err != nil {
			return err
		}
		s.rows++
		if Record(P(row)).(named).externalID() != "" {
			col.keepsExternalID.Store(true)
			if l.isOurs(row) {
				s.keep(&s.ours, row, P(row).recordID())
			}
		} else if sameContent(l.compare(row)) && l.isTwin(row) {
			s.keep(&s.twins, row, P(row).recordID())
		}
	}
	return nil
}

// scanByExternalID tries a filter that the server may apply, ignore or refuse.
func (col *collection[T, P]) scanByExternalID(ctx context.Context, s *sighting[T], externalID string, q query) error {
	if !col.refusesFilter.Load() {
		filtered := query{"externalId": externalID}
		maps.Copy(filtered, q)
		if err := col.scan(ctx, s, filtered); statusOf(err) != http.StatusBadRequest {
			return err
		}
		col.refusesFilter.Store(true)
	}
	return col.scan(ctx, s, q)
}

func sameContent(diffs []Difference) bool {
	return len(diffs) == 0 || (len(diffs) == 1 && isVoid(diffs))
}

// pick returns the row that stands in the way of a new record, or nil. Revision
// n is the caller's leave to pass over n that failed or were cancelled. But
// without a journal, an identical one may be this very revision, which somebody
// cancelled and would not want back.
func (l *lookup[T]) pick(rows []*T, revision int, journaled bool) *T {
	var obstacle *T
	for _, row := range rows {
		switch diffs := l.compare(row); {
		case len(diffs) == 0:
			return row
		case !isVoid(diffs):
			obstacle = row
		case obstacle == nil && !journaled && len(diffs) == 1 && diffs[0].Stored != string(TransferFailed):
			obstacle = row
		}
	}
	if obstacle == nil && len(rows) > revision {
		return rows[0]
	}
	return obstacle
}

// ensureUnguarded creates a record unless the journal or a search finds it.
func (col *collection[T, P]) ensureUnguarded(ctx context.Context, w *write, l lookup[T]) (*T, bool, error) {
	entry, err := col.c.sender.Recall(ctx, w.Key)
	if err != nil {
		return nil, false, err
	}
	if entry.State == idem.Done {
		v, err := col.recorded(ctx, w, entry)
		if err != nil {
			return nil, false, err
		}
		return verify[T, P](v, false, l.compare)
	}

	seen, journaled := &sighting[T]{lookup: &l}, entry.Key != ""
	err = l.search(ctx, seen)
	if v := l.pick(seen.ours, w.revision, journaled); v != nil && (err == nil || !isVoid(l.compare(v))) {
		return col.adopt(ctx, w, v, false, l.compare)
	}
	if err == nil && l.beforeSend != nil {
		err = l.beforeSend(ctx)
	}
	if err != nil {
		if entry.State == idem.InDoubt || errors.Is(err, ErrListIncomplete) {
			err = unconfirmed(w, err)
		}
		return nil, false, err
	}
	// A twin may be ours only if the server drops externalId. An entry in the journal knows better than it.
	if twin := l.pick(seen.twins, w.revision, journaled); twin != nil && entry.Version == 0 && !col.keepsExternalID.Load() {
		return nil, false, twinError(w, P(twin).recordID())
	}

	// An earlier revision may have finished since the search, or be hidden from it.
	var live *T
	w.Superseding = func(earlier idem.Entry) error {
		v, err := col.recorded(ctx, w, earlier)
		if err == nil && !isVoid(l.compare(v)) {
			live, err = v, errors.New("an earlier revision stands")
		}
		return err
	}
	v, created, err := col.sendFresh(ctx, w)
	if live != nil {
		return verify[T, P](live, false, l.compare)
	}
	if err == nil { // the server took our very body, so a member that it does not echo is no difference
		return verify[T, P](v, created, func(v *T) []Difference {
			return slices.DeleteFunc(l.compare(v), func(d Difference) bool { return d.Stored == "" || d.Stored == "0" })
		})
	}
	if errors.Is(err, ErrOutcomeUnknown) && !errors.Is(err, ErrUnsettled) {
		seen = &sighting[T]{lookup: &l}
		if l.search(ctx, seen) == nil {
			if v := l.pick(seen.ours, w.revision, journaled); v != nil {
				return col.adopt(ctx, w, v, entry.State != idem.InDoubt, l.compare)
			}
		}
	}
	return nil, false, err
}

func twinError(w *write, id int64) error {
	return unconfirmed(w, fmt.Errorf(
		"record %d is identical, and no externalId shows whether it is this operation; if it is another, call Create: %w", id, ErrUnsettled))
}

// recorded reads the record that a finished journal entry names.
func (col *collection[T, P]) recorded(ctx context.Context, w *write, entry idem.Entry) (*T, error) {
	var result struct {
		ID int64 `json:"id"`
	}
	if decode(entry.Result, &result) != nil || result.ID <= 0 {
		return nil, unconfirmed(w, fmt.Errorf("the journal has it as done, with no record's id: %w", ErrUnsettled))
	}
	if entry.Status == 0 {
		return col.readSettled(ctx, w, entry.Key, result.ID)
	}
	return col.readBack(ctx, w, result.ID)
}

// adopt returns a record that a search found, and ends the journal's doubt about it.
func (col *collection[T, P]) adopt(ctx context.Context, w *write, v *T, created bool, compare func(*T) []Difference) (*T, bool, error) {
	if sameContent(compare(v)) {
		// If this fails the entry stays in doubt, and the next Ensure finds the record again.
		_ = col.c.sender.Settle(ctx, w.Request, fmt.Appendf(nil, `{"id":%d}`, P(v).recordID()))
	}
	return verify[T, P](v, created, compare)
}
