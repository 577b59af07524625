package maxpay

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/internal/check"
	"github.com/maxpaygo/maxpay-go/internal/lookup"
	"github.com/maxpaygo/maxpay-go/internal/rest"
	"github.com/maxpaygo/maxpay-go/internal/wire"
)

// BatchProcessing is the one documented status of a batch.
const BatchProcessing = "PROCESSING"

// Batch is a set of receivables that the server creates in the background, one
// by one. Only listing them proves which were created, as package bulk does.
type Batch struct {
	ID         int64  `json:"batchId"`
	Status     string `json:"status,omitzero"`
	TotalItems int    `json:"totalItems"`
	// The counts and the report are documented only for the receivable.batch.completed event.
	SuccessCount int `json:"successCount,omitzero"`
	FailureCount int `json:"failureCount,omitzero"`
	// ReportURL is a signed link on another host. Send it no token.
	ReportURL string `json:"reportUrl,omitzero"`
}

// SubmitBatch is POST /receivables/batches, under a random key. Only legal
// numbers keep a second submission from duplicating its items, so each item needs
// one, unless the batch has a key of your own and the client a journal.
func (s *ReceivableService) SubmitBatch(ctx context.Context, items []ReceivableParams, opts ...CallOption) (*Batch, error) {
	o, err := rest.ReadOptions(opts)
	if err != nil {
		return nil, err
	}
	if len(items) == 0 {
		return nil, check.Invalid("items", "is required")
	}
	var bodies [][]byte
	guarded := true
	for i, item := range items {
		guarded = guarded && item.LegalNumber != ""
		encoded, err := item.encode()
		if err == nil && !guarded && !o.HasOwnKey {
			err = check.Invalid("legalNumber", "is required in a batch that has no key of your own")
		}
		if invalid, ok := errors.AsType[*ValidationError](err); ok {
			return nil, check.Invalid(fmt.Sprintf("items[%d].%s", i, invalid.Field), invalid.Reason)
		}
		bodies = append(bodies, encoded)
	}
	body := fmt.Appendf(nil, `{"items":[%s]}`, bytes.Join(bodies, []byte(",")))

	w, err := rest.NewChange(http.MethodPost, resource[Receivable](s.c).Path+"/batches", body, opts)
	if err != nil {
		return nil, err
	}
	batch := new(Batch)
	if !guarded {
		if err := s.c.requireJournal("a batch of receivables with no LegalNumber"); err != nil {
			return nil, err
		}
		w.Journaled, w.Lookup = true, lookup.NoResendAfter5xx
	}
	w.Decode = func(resp *idem.Response) error {
		if resp.Journaled { // a person may have settled it with the id alone
			batch.ID = lookup.RecordID(resp.Body)
		}
		if err := wire.Decode(resp.Body, batch); err != nil || batch.ID > 0 {
			return err
		}
		return rest.ErrNoID
	}
	if _, err := s.c.api.Sender.Send(ctx, w.Request); err != nil {
		return nil, err
	}
	return batch, nil
}

// GetBatch is GET /receivables/batches/{id} or, if that is not found, GET
// /batches/{id}: the API's documentation gives both. The reply is not documented,
// so take it as a hint.
func (s *ReceivableService) GetBatch(ctx context.Context, id int64) (_ *Batch, err error) {
	ctx, call := s.c.api.StartCall(ctx, "Receivables.GetBatch")
	defer call.End(&err)
	if err := check.ID("id", id); err != nil {
		return nil, err
	}
	batch := &Batch{ID: id}
	req := idem.Request{
		Method: http.MethodGet, Path: resource[Receivable](s.c).Path + "/batches/" + wire.ID(id),
		Decode: func(resp *idem.Response) error {
			if err := wire.Decode(resp.Body, batch); err != nil || batch.Status != "" || batch.TotalItems > 0 {
				return err
			}
			return errors.New("the reply has neither a status nor counts")
		},
	}
	_, err = s.c.api.Sender.Send(ctx, req)
	if rest.StatusOf(err) == http.StatusNotFound { // a path that is not routed may give no problem code
		req.Path = "/batches/" + wire.ID(id)
		_, err = s.c.api.Sender.Send(ctx, req)
	}
	if err != nil {
		return nil, err
	}
	return batch, nil
}
