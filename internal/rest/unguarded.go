package rest

import (
	"context"
	"fmt"
	"slices"

	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/internal/diff"
	"github.com/maxpaygo/maxpay-go/internal/lookup"
)

// Lookup describes w for package lookup. The caller adds the way to search for it.
// isOurs says whether a record that the journal names can be w's.
func (r *Resource[T]) Lookup(w Write, compare func(*T) []diff.Difference, isOurs func(*T) bool) *lookup.Write[T] {
	return &lookup.Write[T]{
		Sender:      r.Sender,
		Request:     w.Request,
		ID:          r.ID,
		IsVoid:      func(record *T) bool { return diff.IsVoid(compare(record)) },
		IsIdentical: func(record *T) bool { return len(slices.DeleteFunc(diff.Content(compare(record)), lacksNumber)) == 0 },
		Duplicate:   r.DuplicateError,
		Get: func(ctx context.Context, id int64) (*T, error) {
			record, err := r.GetIfThere(ctx, id)
			if record == nil || !isOurs(record) {
				return nil, err
			}
			return record, nil
		},
		Post: func(ctx context.Context, req idem.Request) (lookup.Result[T], idem.Response, error) {
			record, created, resp, err := r.post(ctx, Write{Request: req})
			return lookup.Result[T]{Record: record, Created: created, Posted: true}, resp, err
		},
		Unidentified: func(record *T) error {
			differences := ""
			for _, d := range compare(record) {
				differences += ", though its " + d.String()
			}
			return fmt.Errorf("record %d shows no externalId and no legalNumber, and may be this one%s; if it is another, call Create with a LegalNumber: %w",
				r.ID(record), differences, idem.ErrUnsettled)
		},
	}
}

// lacksNumber is the difference of a document that has gained its number since it was stored.
func lacksNumber(d diff.Difference) bool { return d.Field == "legalNumber" && d.Stored == "" }

// VerifyResult is Verify for a look-up's result. If the server took our very body, a member that it does not echo is no difference.
func (r *Resource[T]) VerifyResult(result lookup.Result[T], compare func(*T) []diff.Difference) (*T, bool, error) {
	isNotEchoed := func(d diff.Difference) bool { return result.Posted && (d.Stored == "" || d.Stored == "0") }
	return r.Verify(result.Record, result.Created, slices.DeleteFunc(compare(result.Record), isNotEchoed))
}
