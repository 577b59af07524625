package maxpay

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/internal/check"
	"github.com/maxpaygo/maxpay-go/internal/lookup"
	"github.com/maxpaygo/maxpay-go/internal/rest"
	"github.com/maxpaygo/maxpay-go/internal/wire"
)

// Response is a 2xx reply to [Client.Do].
type Response struct {
	// StatusCode is 0 for a result that a person settled in the journal.
	StatusCode int
	Header     http.Header
	Body       []byte
	// Earlier says that the journal had the operation as done. Nothing was sent, and Header is nil.
	Earlier bool
}

var unguardedPaths = []string{"/transfers", "/receivables", "/receivables/batches"}

// Do calls an endpoint that this package does not model, with the same login,
// keys, retries and errors. endpoint follows the base URL, as in "/batches/7":
// escape what goes into it with [url.PathEscape]. query and body may be nil.
//
// A write gets a random key, kept across its attempts. To make a POST safe to
// re-run, pass [WithIdempotencyKey] with a [Key]; the journal then records it too.
// A transfer or a receivable with no legal number needs both, and is not resent after a 5xx.
func (c *Client) Do(ctx context.Context, method, endpoint string, q url.Values, body json.RawMessage, opts ...CallOption) (_ *Response, err error) {
	ctx, call := c.api.StartCall(ctx, "Client.Do")
	defer call.End(&err)
	w, err := rest.NewChange(method, endpoint, body, opts)
	writes := []string{http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}
	err = cmp.Or(err,
		check.That(idem.CleanPath(endpoint) && !strings.HasPrefix(endpoint, "/v1/"), "endpoint", `must be the path that follows /v1, such as "/batches/7", with no query`),
		check.That(method == http.MethodGet || slices.Contains(writes, method), "method", "must be GET, POST, PUT, PATCH or DELETE"),
		check.That(w.HasOwnKey || method != http.MethodPost || !slices.Contains(unguardedPaths, path.Clean(endpoint)),
			"Idempotency-Key", "is required for a transfer or a receivable: pass WithIdempotencyKey"),
	)
	if err != nil {
		return nil, err
	}
	w.Query, w.Route = q.Encode(), "/{endpoint}" // any part of it may be an id
	if method == http.MethodGet {
		w.Key = ""
	}
	holdsSecret := strings.HasPrefix(endpoint, resource[Webhook](c).Path) || strings.HasPrefix(endpoint, "/auth")
	w.Journaled = w.HasOwnKey && method == http.MethodPost && !holdsSecret
	var sent namesOfRecord
	_ = wire.Decode(body, &sent) // any other shape has no name
	unguarded := method == http.MethodPost && slices.Contains(unguardedPaths, path.Clean(endpoint)) && !sent.allHaveLegalNumbers()
	if unguarded {
		if err := c.requireJournal("a POST to " + endpoint + " with no legalNumber"); err != nil {
			return nil, err
		}
		w.Lookup = lookup.NoResendAfter5xx
		id := identity{resource: cmp.Or(resourceWords[sent.Type], "trf"), externalID: sent.ExternalID}
		if err := c.fileByExternalID(ctx, &w, id); err != nil {
			return nil, err
		}
	}
	w.Decode = func(resp *idem.Response) error {
		if method == http.MethodGet { // it may be a file
			return nil
		}
		return wire.CheckJSON(resp.Body)
	}
	resp, err := c.api.Sender.Send(ctx, w.Request)
	if err != nil {
		return nil, err
	}
	if resp.Journaled && sent.ExternalID != "" && slices.Contains(unguardedPaths, path.Clean(endpoint)) {
		if err := c.checkEarlier(ctx, w, resp.Body, sent.ExternalID); err != nil {
			return nil, err
		}
	}
	return &Response{resp.Status, resp.Header, resp.Body, resp.Journaled}, nil
}

// namesOfRecord is what identifies a transfer, a receivable or a batch of them, in a body or a reply.
type namesOfRecord struct {
	ExternalID  string          `json:"externalId"`
	LegalNumber string          `json:"legalNumber"`
	Type        ReceivableType  `json:"receivableType"`
	Items       []namesOfRecord `json:"items"`
}

func (n namesOfRecord) allHaveLegalNumbers() bool {
	if len(n.Items) == 0 {
		return n.LegalNumber != ""
	}
	return !slices.ContainsFunc(n.Items, func(item namesOfRecord) bool { return item.LegalNumber == "" })
}

// checkEarlier makes sure that a result from the journal is this company's record.
func (c *Client) checkEarlier(ctx context.Context, w rest.Write, result []byte, externalID string) error {
	var stored namesOfRecord
	id := lookup.RecordID(result)
	reply, err := c.api.GetRaw(ctx, path.Join(w.Path, strconv.FormatInt(id, 10)))
	if err == nil {
		err = wire.Decode(reply, &stored)
	}
	switch {
	case rest.IsAbsent(err), err == nil && !wire.Passes(stored.ExternalID, externalID):
		return w.Unknown(lookup.ForeignRecordError(id))
	case err != nil:
		return w.Unknown(err)
	}
	return nil
}
