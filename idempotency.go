package maxpay

import (
	"net/http"
	"strings"

	"github.com/google/uuid"

	"github.com/maxpaygo/maxpay-go/idem"
)

// Journal is the durable memory for writes that no business key guards. Package
// journal has one for SQLite and PostgreSQL.
type Journal = idem.Journal

// Attempt describes one finished HTTP attempt, for [Config.OnAttempt].
type Attempt = idem.Attempt

// CallOption changes one write. It affects no other request, not even the
// look-ups or the login of the same call.
type CallOption func(*callOptions)

type callOptions struct {
	key      string
	hasKey   bool
	revision int
	cleared  []string
}

// WithIdempotencyKey sends the write under key, which is never replaced. It must
// have from 1 to 255 printable ASCII characters, with no space at either end.
func WithIdempotencyKey(key string) CallOption {
	return func(o *callOptions) { o.key, o.hasKey = key, true }
}

// WithRevision says that a create is deliberately sent anew, with a corrected
// body or after its record failed or was cancelled. It gives the create another
// key, the same for the same n, from 1 to 99; 0 is the original. With a journal
// it is refused while an earlier revision is in doubt.
//
// Where no business key guards the write, revision n ignores up to n failed or
// cancelled records, and never a live one. It ignores an identical one only with a journal.
func WithRevision(n int) CallOption {
	return func(o *callOptions) { o.revision = n }
}

// WithCleared makes an update empty these fields, which have the API's names, such
// as "email". Without it a field that is left empty keeps its value. A name that
// is unknown, required, or also given a value is a [*ValidationError].
func WithCleared(fields ...string) CallOption {
	return func(o *callOptions) { o.cleared = append(o.cleared, fields...) }
}

func applyOptions(opts []CallOption) callOptions {
	var o callOptions
	for _, opt := range opts {
		if opt != nil {
			opt(&o)
		}
	}
	return o
}

func readOptions(opts []CallOption) (callOptions, error) {
	if len(opts) == 0 {
		return callOptions{}, nil
	}
	o := applyOptions(opts)
	unprintable := func(r rune) bool { return r != ' ' && !visibleASCII(r) }
	switch {
	case len(o.cleared) > 0:
		return o, &ValidationError{o.cleared[0], "can be cleared only by an update"}
	case o.revision < 0 || o.revision > idem.MaxRevision:
		return o, &ValidationError{"revision", "must be from 0 to 99"}
	case o.hasKey && o.revision != 0:
		return o, &ValidationError{"revision", "cannot be applied to a key of your own: change the key instead"}
	case o.hasKey && (o.key == "" || len(o.key) > maxKeyLength || strings.ContainsFunc(o.key, unprintable) || strings.TrimSpace(o.key) != o.key):
		return o, &ValidationError{"Idempotency-Key", "must have from 1 to 255 printable ASCII characters, with no space at either end"}
	}
	return o, nil
}

// write is a request with its key chosen.
type write struct {
	idem.Request
	callOptions
	externalID string
}

// newCreate keys a create by what it creates, so that a re-run sends the same key.
func (c *Client) newCreate(path string, body []byte, id identity, opts []CallOption) (w write, err error) {
	if w.callOptions, err = readOptions(opts); err != nil {
		return w, err
	}
	w.Request = idem.Request{Method: http.MethodPost, Path: path, Body: body, Key: w.key, Journaled: !id.guarded()}
	if w.externalID = id.externalID; !w.hasKey {
		if id.externalID == "" && !id.guarded() {
			return w, &ValidationError{"externalId", "is required: with no legalNumber and no key of your own, nothing else can tell a repeat from a new operation"}
		}
		w.Key = id.key(c.company, w.revision)
		for earlier := range w.revision {
			w.Supersedes = append(w.Supersedes, id.key(c.company, earlier))
		}
	}
	return w, nil
}

// newChange gives a write a random key, kept across its attempts. Under a derived
// key, the third step of PAID, EXPIRED, PAID would be a silent replay of the first.
func newChange(method, path string, body []byte, opts []CallOption) (w write, err error) {
	if w.callOptions, err = readOptions(opts); err != nil {
		return w, err
	}
	if w.revision != 0 {
		return w, &ValidationError{"revision", "applies only to a create with a derived key; this call has a new key each time"}
	}
	w.Request = idem.Request{Method: method, Path: path, Body: body, Key: w.key}
	if !w.hasKey {
		w.Key = uuid.NewString()
	}
	return w, nil
}
