package maxpay

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"sync/atomic"

	"github.com/maxpaygo/maxpay-go/idem"
)

// record is a pointer to a resource's type.
type record[T any] interface {
	*T
	Record
}

// collection is the calls that every resource shares. An id of 0 or less is refused before any request.
type collection[T any, P record[T]] struct {
	c    *Client
	path string
	// upserts says that a create answers 200 with the record, if it exists.
	upserts bool

	// recent holds the ids that creates returned lately. A replay that follows
	// within a second or two cannot be told from a new record by its creationDate.
	recent [256]atomic.Int64
}

func (col *collection[T, P]) at(id int64, suffix string) string {
	return col.path + "/" + strconv.FormatInt(id, 10) + suffix
}

var errNoID = errors.New("the reply is not a resource with an id")

// fetch sends req and decodes the resource that it returns.
func (col *collection[T, P]) fetch(ctx context.Context, req idem.Request) (*T, idem.Response, error) {
	v := new(T)
	req.Decode = func(resp *idem.Response) error {
		*v = *new(T) // an earlier attempt may have filled half of it
		if err := decode(resp.Body, v); err != nil {
			return err
		}
		if P(v).recordID() <= 0 {
			return errNoID
		}
		return nil
	}
	resp, err := col.c.sender.Send(ctx, req)
	if err != nil {
		return nil, resp, err
	}
	return v, resp, nil
}

func (col *collection[T, P]) get(ctx context.Context, id int64, q query) (*T, error) {
	if err := checkID("id", id); err != nil {
		return nil, err
	}
	v, _, err := col.fetch(ctx, idem.Request{Method: http.MethodGet, Path: col.at(id, ""), Query: q.encode()})
	return v, err
}

// send makes a create. seen says that this client has returned the same record lately.
func (col *collection[T, P]) send(ctx context.Context, w *write) (v *T, resp idem.Response, seen bool, err error) {
	if v, resp, err = col.fetch(ctx, w.Request); err != nil {
		return nil, resp, false, err
	}
	id := P(v).recordID()
	return v, resp, col.recent[id%int64(len(col.recent))].Swap(id) == id, nil
}

// create sends w, unless preparing it gave err.
func (col *collection[T, P]) create(ctx context.Context, w *write, err error) (*T, error) {
	if err != nil {
		return nil, err
	}
	v, _, _, err := col.send(ctx, w)
	return v, err
}

// readBack gets a record that w has touched. A failure must not pass for a refusal of w.
func (col *collection[T, P]) readBack(ctx context.Context, w *write, id int64) (*T, error) {
	v, err := col.get(ctx, id, nil)
	if err != nil {
		return nil, unconfirmed(w, fmt.Errorf("record %d exists, but could not be read: %w", id, err))
	}
	return v, nil
}

func unconfirmed(w *write, cause error) error { return &OutcomeUnknownError{Key: w.Key, Err: cause} }

// act makes a write on one record, and returns the reply as it came.
func (col *collection[T, P]) act(ctx context.Context, method string, id int64, suffix string, body []byte, opts []CallOption) (*write, json.RawMessage, error) {
	w, err := newChange(method, col.at(id, suffix), body, opts)
	if err = cmp.Or(checkID("id", id), err, checkRaw(body)); err != nil {
		return nil, nil, err
	}
	reply, err := col.c.raw(ctx, w.Request)
	return &w, reply, err
}

// change is act for a write that leaves a record to return. The API documents no
// reply to these, so the record is read if the reply is not it.
func (col *collection[T, P]) change(ctx context.Context, method string, id int64, suffix string, body []byte, opts []CallOption) (*T, error) {
	w, reply, err := col.act(ctx, method, id, suffix, body, opts)
	if err != nil {
		return nil, err
	}
	if v := new(T); decode(reply, v) == nil && P(v).recordID() == id {
		return v, nil
	}
	return col.readBack(ctx, w, id)
}

// update is change with params for a body, unless checking them gave err.
func update[T any, P record[T], B any](ctx context.Context, col *collection[T, P], method string, id int64, suffix string, params *B, err error, opts []CallOption) (*T, error) {
	if err != nil {
		return nil, err
	}
	body, err := encode(params)
	if err != nil {
		return nil, err
	}
	return col.change(ctx, method, id, suffix, body, opts)
}

func (col *collection[T, P]) delete(ctx context.Context, id int64, opts []CallOption) error {
	_, _, err := col.act(ctx, http.MethodDelete, id, "", nil, opts)
	return err
}

// newPost is a POST under a random key, for a create that has no lasting identity.
func newPost[B any](path string, params *B, opts []CallOption) (write, error) {
	body, err := encode(params)
	if err != nil {
		return write{}, err
	}
	return newChange(http.MethodPost, path, body, opts)
}

type statusBody[S ~string] struct {
	Status S `json:"status"`
}
