package maxpay

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/internal/lookup"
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
	o, err := readOptions(opts)
	if err != nil {
		return nil, err
	}
	if len(items) == 0 {
		return nil, required("items")
	}
	body, guarded := []byte(`{"items":[`), true
	for i, item := range items {
		guarded = guarded && item.LegalNumber != ""
		encoded, err := item.encode()
		if err == nil && !guarded && !o.hasKey {
			err = &ValidationError{"legalNumber", "is required in a batch that has no key of your own"}
		}
		if invalid, ok := errors.AsType[*ValidationError](err); ok {
			return nil, &ValidationError{fmt.Sprintf("items[%d].%s", i, invalid.Field), invalid.Reason}
		}
		body = append(append(body, encoded...), ',')
	}
	body = append(body[:len(body)-1], "]}"...)

	w, err := newChange(http.MethodPost, s.col.path+"/batches", body, opts)
	if err != nil {
		return nil, err
	}
	batch := new(Batch)
	if !guarded {
		if err := s.col.c.requireJournal("a batch of receivables with no LegalNumber"); err != nil {
			return nil, err
		}
		w.Journaled, w.Lookup = true, lookup.NoResendAfter5xx
	}
	w.Decode = func(resp *idem.Response) error {
		var settled struct {
			ID int64 `json:"id"`
		}
		if resp.Status == 0 && decode(resp.Body, &settled) == nil {
			batch.ID = settled.ID
		}
		if err := decode(resp.Body, batch); err != nil || batch.ID > 0 {
			return err
		}
		return errNoID
	}
	if _, err := s.col.c.sender.Send(ctx, w.Request); err != nil {
		return nil, err
	}
	return batch, nil
}

// GetBatch is GET /receivables/batches/{id} or, if that is not found, GET
// /batches/{id}: the API's documentation gives both. The reply is not documented,
// so take it as a hint.
func (s *ReceivableService) GetBatch(ctx context.Context, id int64) (*Batch, error) {
	if err := checkID("id", id); err != nil {
		return nil, err
	}
	batch := &Batch{ID: id}
	req := idem.Request{
		Method: http.MethodGet, Path: s.col.path + "/batches/" + formatID(id),
		Decode: func(resp *idem.Response) error {
			if err := decode(resp.Body, batch); err != nil || batch.Status != "" || batch.TotalItems > 0 {
				return err
			}
			return errors.New("the reply has neither a status nor counts")
		},
	}
	_, err := s.col.c.sender.Send(ctx, req)
	if statusOf(err) == http.StatusNotFound {
		req.Path = "/batches/" + formatID(id)
		_, err = s.col.c.sender.Send(ctx, req)
	}
	if err != nil {
		return nil, err
	}
	return batch, nil
}
