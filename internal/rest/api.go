// Package rest has the calls that all of Max Pay's resources share: get, list,
// create once, edit and delete. It knows no particular resource.
package rest

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/internal/wire"
)

// API is a logged-in way to the server.
type API struct {
	Sender *idem.Sender
	// ClockAhead says how far the server's clock is ahead of ours, if that is known.
	ClockAhead func(context.Context) (time.Duration, bool)
}

// StartCall is [idem.Sender.StartCall]. Every method that may make more than one request begins with it.
func (a *API) StartCall(ctx context.Context, name string) (context.Context, *idem.Call) {
	return a.Sender.StartCall(ctx, name)
}

// Problem carries the status and code of a reply beside the error that callers see.
type Problem struct {
	Status int
	Code   string
	// Absent is the answer of [IsAbsent].
	Absent bool
	Err    error
}

func (p *Problem) Error() string { return p.Err.Error() }
func (p *Problem) Unwrap() error { return p.Err }

// StatusOf returns the status of the reply that err came from, or 0.
func StatusOf(err error) int {
	if p, ok := errors.AsType[*Problem](err); ok {
		return p.Status
	}
	return 0
}

// IsAbsent reports whether err says that a record does not exist, or is another company's.
func IsAbsent(err error) bool {
	p, ok := errors.AsType[*Problem](err)
	return ok && p.Absent
}

// Raw returns a reply whose shape is not documented. It may be empty.
func (a *API) Raw(ctx context.Context, req idem.Request) (json.RawMessage, error) {
	req.Decode = func(resp *idem.Response) error { return wire.CheckJSON(resp.Body) }
	resp, err := a.Sender.Send(ctx, req)
	return resp.Body, err
}

// GetRaw is a GET whose reply is not documented.
func (a *API) GetRaw(ctx context.Context, path string) (json.RawMessage, error) {
	return a.Raw(ctx, idem.Request{Method: http.MethodGet, Path: path})
}

// PostRaw is a POST whose body and reply are both undocumented.
func (a *API) PostRaw(ctx context.Context, path string, body json.RawMessage, opts []Option) (json.RawMessage, error) {
	w, err := NewChange(http.MethodPost, path, body, opts)
	if err != nil {
		return nil, err
	}
	return a.Raw(ctx, w.Request)
}
