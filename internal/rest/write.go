package rest

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/google/uuid"

	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/internal/check"
	"github.com/maxpaygo/maxpay-go/internal/wire"
)

// MaxKeyLength is the API's limit.
const MaxKeyLength = 255

// Option changes one write.
type Option func(*Options)

// Options is what a write's options ask for.
type Options struct {
	// OwnKey is the caller's key, if HasOwnKey.
	OwnKey    string
	HasOwnKey bool
	Revision  int
	Cleared   []string
	// RequestID is where the write leaves that of its reply.
	RequestID *string
}

func applyOptions(opts []Option) Options {
	var o Options
	for _, opt := range opts {
		if opt != nil {
			opt(&o)
		}
	}
	return o
}

// ReadOptions checks the options of any write but an edit.
func ReadOptions(opts []Option) (Options, error) {
	o := applyOptions(opts)
	if len(o.Cleared) > 0 {
		return o, check.Invalid(o.Cleared[0], "can be cleared only by an update")
	}
	return o, cmp.Or(
		check.That(o.Revision >= 0 && o.Revision <= idem.MaxRevision, "revision", "must be from 0 to 99"),
		check.That(!o.HasOwnKey || o.Revision == 0, "revision", "cannot be applied to a key of your own: leave the key out"),
		check.That(!o.HasOwnKey || isValidKey(o.OwnKey), "Idempotency-Key", "must have from 1 to 255 printable ASCII characters, with no space at either end"),
	)
}

func isValidKey(key string) bool {
	unprintable := func(r rune) bool { return r != ' ' && !check.IsVisibleASCII(r) }
	return key != "" && len(key) <= MaxKeyLength && !strings.ContainsFunc(key, unprintable) && strings.TrimSpace(key) == key
}

// Write is a request with its key chosen.
type Write struct {
	idem.Request
	// HasOwnKey says that the key is the caller's, and so is never replaced.
	HasOwnKey bool
}

// NewChange gives a write a random key, kept across its attempts. Under a derived
// key, the third step of PAID, EXPIRED, PAID would be a silent replay of the first.
func NewChange(method, path string, body []byte, opts []Option) (Write, error) {
	o, err := ReadOptions(opts)
	err = cmp.Or(err,
		check.That(o.Revision == 0, "revision", "applies only to a create with a derived key; this call has a new key each time"),
		check.That(wire.CheckJSON(body) == nil, "body", "is not valid JSON"),
	)
	key := cmp.Or(o.OwnKey, uuid.NewString())
	req := idem.Request{Method: method, Path: path, Body: body, Key: key, RequestID: o.RequestID}
	req.RepeatedByKey = o.HasOwnKey && method == http.MethodPost
	return Write{req, o.HasOwnKey}, err
}

// NewPost is a POST under a random key, for a create that has no lasting identity.
func NewPost[B any](path string, params *B, opts []Option) (Write, error) {
	body, err := wire.Encode(params)
	if err != nil {
		return Write{}, err
	}
	return NewChange(http.MethodPost, path, body, opts)
}

// Unknown is the error of a write that may have been applied.
func (w Write) Unknown(cause error) error { return &idem.OutcomeUnknownError{Key: w.Key, Err: cause} }
