package maxpay

import (
	"context"
	"fmt"
	"net/http"

	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/internal/check"
	"github.com/maxpaygo/maxpay-go/internal/diff"
	"github.com/maxpaygo/maxpay-go/internal/lookup"
	"github.com/maxpaygo/maxpay-go/internal/rest"
	"github.com/maxpaygo/maxpay-go/internal/wire"
)

// Journal is the durable memory for writes that no business key guards. Package
// journal has one for SQLite and PostgreSQL.
type Journal = idem.Journal

// Attempt describes one finished HTTP attempt, for [Config.OnAttempt].
type Attempt = idem.Attempt

// CallHook is the type of [Config.OnCall].
type CallHook = idem.CallHook

// CallOption changes one write. It affects no other request, not even the
// look-ups or the login of the same call.
type CallOption = rest.Option

// WithIdempotencyKey sends the write under key, which is never replaced. It must
// have from 1 to 255 printable ASCII characters, with no space at either end.
func WithIdempotencyKey(key string) CallOption {
	return func(o *rest.Options) { o.OwnKey, o.HasOwnKey = key, true }
}

// WithRevision says that a create is deliberately sent anew, with a corrected
// body or after its record failed or was cancelled. It gives the create another
// key, the same for the same n, from 1 to 99; 0 is the original. With a journal
// it is refused while an earlier revision is in doubt.
//
// Where no business key guards the write, revision n ignores up to n failed or
// cancelled records, and never a live one. It ignores an identical one only with a
// journal, and never one that has a legal number.
func WithRevision(n int) CallOption {
	return func(o *rest.Options) { o.Revision = n }
}

// WithCleared makes an update empty these fields, which have the API's names, such
// as "email". Without it a field that is left empty keeps its value. A name that
// is unknown, required, or also given a value is a [*ValidationError].
func WithCleared(fields ...string) CallOption {
	return func(o *rest.Options) { o.Cleared = append(o.Cleared, fields...) }
}

// CaptureRequestID leaves in id the server's name for the write's last attempt, to
// quote to support. It is empty if the reply gave none, and is left alone if
// nothing had to be sent. Max Pay documents such a name only for errors: that of a
// success is taken from an X-Request-Id header.
func CaptureRequestID(id *string) CallOption {
	return func(o *rest.Options) { o.RequestID = id }
}

// newCreate keys a create by what it creates, so that a re-run sends the same key.
func (c *Client) newCreate(path string, body []byte, id identity, opts []CallOption) (rest.Write, error) {
	o, err := rest.ReadOptions(opts)
	if err != nil {
		return rest.Write{}, err
	}
	req := idem.Request{Method: http.MethodPost, Path: path, Body: body, Key: o.OwnKey, Journaled: !id.guarded(), RequestID: o.RequestID}
	if o.HasOwnKey {
		return rest.Write{Request: req, HasOwnKey: true}, nil
	}
	if id.externalID == "" && !id.guarded() {
		return rest.Write{}, check.Invalid("externalId", "is required: with no legalNumber and no key of your own, nothing else can tell a repeat from a new operation")
	}
	req.Key = id.key(c.company, o.Revision)
	for earlier := range o.Revision {
		req.Supersedes = append(req.Supersedes, id.key(c.company, earlier))
	}
	return rest.Write{Request: req}, nil
}

// fileByExternalID gives a write under the caller's key the entry that its derived key
// would have, so that the journal orders all copies of one operation.
func (c *Client) fileByExternalID(ctx context.Context, w *rest.Write, id identity) (err error) {
	if !w.HasOwnKey || !w.Journaled {
		return nil
	}
	derived := wire.If(id.externalID != "", id.key(c.company, 0))
	w.EntryKey, err = c.api.Sender.Link(ctx, w.Key, derived)
	return err
}

// requireJournal refuses a write that nothing else could keep from happening twice.
func (c *Client) requireJournal(what string) error {
	if c.api.Sender.HasJournal() {
		return nil
	}
	return fmt.Errorf("maxpay: %s %w", what, ErrJournalRequired)
}

// asReplay is Create's answer for a look-up's result: what the server would say if
// it still remembered the key. details compares the members that Ensure lets differ.
func asReplay[T any](ctx context.Context, r *rest.Resource[T], w rest.Write, result lookup.Result[T], compare, details func(*T) []Difference) (*T, error) {
	if result.Posted {
		return result.Record, nil
	}
	entry, err := r.Sender.Recall(ctx, w.JournalKey())
	if err != nil {
		return nil, w.Unknown(err)
	}
	id, diffs := r.ID(result.Record), compare(result.Record)
	if w.HasOwnKey && diff.IsVoid(diffs) && !result.Created {
		return nil, r.MismatchError(result.Record, diffs) // a new key does not send it anew
	}
	diffs = diff.Content(diffs)
	madeByEntry := entry.HasReply() && lookup.RecordID(entry.Result) == id
	sameBody := madeByEntry && w.Matches(entry)
	if !result.Created && !sameBody {
		diffs = append(diffs, details(result.Record)...)
	}
	bodyChanged := madeByEntry && !sameBody
	if len(diffs) == 0 && !bodyChanged {
		return result.Record, nil
	}

	reuse := &IdempotencyKeyReuseError{ExistingResourceID: id, APIError: &APIError{
		StatusCode: http.StatusConflict, Code: keyReuseCode, Detail: fmt.Sprintf("a look-up found it as record %d", id),
	}}
	if len(diffs) > 0 {
		reuse.Detail += ", whose " + diffs[0].String()
	}
	if bodyChanged {
		return nil, fmt.Errorf("%w: %w", reuse, ErrBodyChanged)
	}
	return nil, reuse
}
