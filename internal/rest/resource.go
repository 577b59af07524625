package rest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/internal/check"
	"github.com/maxpaygo/maxpay-go/internal/diff"
	"github.com/maxpaygo/maxpay-go/internal/wire"
)

// Resource is the records of type T under one path. An id of 0 or less is refused before any request.
type Resource[T any] struct {
	*API
	Path string
	// Upserts says that a create answers 200 with the record, if it exists.
	Upserts bool

	ID func(*T) int64
	// CreationDate returns the zero time for a record that has none.
	CreationDate func(*T) time.Time
	// These make the errors that callers see.
	MismatchError  func(stored *T, diffs []diff.Difference) error
	UpdateError    func(stored *T, notApplied, lost []diff.Difference) error
	DuplicateError func(ids []int64) error
	// Editing is shown a record as an edit is going to leave it. It may be nil.
	Editing func(*T)

	// turns has a channel for each record that is being edited, closed when that ends.
	turns sync.Map
	// recentIDs has the ids that creates returned lately. A replay that follows
	// within a second or two cannot be told from a new record by its creationDate.
	recentIDs   [256]atomic.Int64
	owedResends owedResends
	// refusesFilter is set once a list has answered 400 to a filter by externalId.
	refusesFilter atomic.Bool
}

// PathOf is the path of one record, with a suffix such as "/status".
func (r *Resource[T]) PathOf(id int64, suffix string) string {
	return r.Path + "/" + strconv.FormatInt(id, 10) + suffix
}

// ErrNoID is the error for a reply that should have been a record.
var ErrNoID = errors.New("the reply is not a resource with an id")

func (r *Resource[T]) decode(body []byte) (*T, error) {
	record := new(T)
	if err := wire.Decode(body, record); err != nil {
		return nil, err
	}
	if r.ID(record) <= 0 {
		return nil, ErrNoID
	}
	return record, nil
}

// fetch sends req and decodes the record that it returns.
func (r *Resource[T]) fetch(ctx context.Context, req idem.Request) (*T, idem.Response, error) {
	var record *T
	req.Decode = func(resp *idem.Response) (err error) {
		record, err = r.decode(resp.Body)
		return err
	}
	resp, err := r.Sender.Send(ctx, req)
	return record, resp, err
}

// GetAt reads the record at any path.
func (r *Resource[T]) GetAt(ctx context.Context, path string, q wire.Query) (*T, error) {
	record, _, err := r.fetch(ctx, idem.Request{Method: http.MethodGet, Path: path, Query: q.Values().Encode()})
	return record, err
}

// Get reads a record.
func (r *Resource[T]) Get(ctx context.Context, id int64, q wire.Query) (*T, error) {
	if err := check.ID("id", id); err != nil {
		return nil, err
	}
	return r.GetAt(ctx, r.PathOf(id, ""), q)
}

// GetIfThere returns nil for a record that does not exist, or is another company's.
func (r *Resource[T]) GetIfThere(ctx context.Context, id int64) (*T, error) {
	record, err := r.Get(ctx, id, nil)
	if IsAbsent(err) {
		return nil, nil
	}
	return record, err
}

// ReadBack gets a record that w has touched. A failure must not pass for a refusal of w.
func (r *Resource[T]) ReadBack(ctx context.Context, w Write, id int64) (*T, error) {
	record, err := r.Get(ctx, id, nil)
	if err != nil {
		return nil, w.Unknown(fmt.Errorf("record %d exists, but could not be read: %w", id, err))
	}
	return record, nil
}

// Create sends w, and returns the record in its reply.
func (r *Resource[T]) Create(ctx context.Context, w Write) (*T, error) {
	record, _, err := r.fetch(ctx, w.Request)
	if err != nil {
		return nil, err
	}
	r.noteReturned(r.ID(record))
	return record, nil
}

// noteReturned reports whether a create has returned the same id lately.
func (r *Resource[T]) noteReturned(id int64) (again bool) {
	previous := r.recentIDs[id%int64(len(r.recentIDs))].Swap(id)
	return previous == id
}

// Act makes a write on one record, and returns the reply as it came.
func (r *Resource[T]) Act(ctx context.Context, method string, id int64, suffix string, body []byte, opts []Option) (Write, json.RawMessage, error) {
	w, err := NewChange(method, r.PathOf(id, suffix), body, opts)
	if err := cmp.Or(check.ID("id", id), err); err != nil {
		return w, nil, err
	}
	reply, err := r.Raw(ctx, w.Request)
	return w, reply, err
}

// Change is Act for a write that leaves a record to return. The API documents no
// reply to these, so the record is read if the reply is not it.
func (r *Resource[T]) Change(ctx context.Context, method string, id int64, suffix string, body []byte, opts []Option) (_ *T, err error) {
	ctx, call := r.StartCall(ctx, method+" "+r.Path+"/{id}"+suffix)
	defer call.End(&err)
	w, reply, err := r.Act(ctx, method, id, suffix, body, opts)
	if err != nil {
		return nil, err
	}
	record, err := r.decode(reply)
	if err == nil && r.ID(record) == id {
		return record, nil
	}
	return r.ReadBack(ctx, w, id)
}

// SetStatus is a Change of {id}/status.
func (r *Resource[T]) SetStatus(ctx context.Context, method string, id int64, status string, opts []Option) (*T, error) {
	var b wire.Body
	b.Text("status", status)
	body, err := b.Bytes()
	if err := cmp.Or(check.Text("status", status), err); err != nil {
		return nil, err
	}
	return r.Change(ctx, method, id, "/status", body, opts)
}

// Delete is DELETE {id}.
func (r *Resource[T]) Delete(ctx context.Context, id int64, opts []Option) error {
	_, _, err := r.Act(ctx, http.MethodDelete, id, "", nil, opts)
	return err
}

// Verify is Ensure's answer: the record, if there are no differences.
func (r *Resource[T]) Verify(record *T, created bool, diffs []diff.Difference) (*T, bool, error) {
	if len(diffs) > 0 {
		return nil, false, r.MismatchError(record, diffs)
	}
	return record, created, nil
}
