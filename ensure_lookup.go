package maxpay

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/internal/lookup"
)

// unguarded describes w for package lookup. The caller adds the way to search for it.
// isOurs says whether a record that the journal names can be w's.
func (col *collection[T, P]) unguarded(w *write, compare func(*T) []Difference, isOurs func(*T) bool) *lookup.Write[T] {
	return &lookup.Write[T]{
		Sender:      col.c.sender,
		Request:     w.Request,
		ID:          func(v *T) int64 { return P(v).recordID() },
		IsVoid:      func(v *T) bool { return isVoid(compare(v)) },
		IsIdentical: func(v *T) bool { return sameContent(slices.DeleteFunc(compare(v), lacksNumber)) },
		Duplicate:   func(ids []int64) error { return &DuplicateError{IDs: ids} },
		Get: func(ctx context.Context, id int64) (*T, error) {
			v, err := col.getIfThere(ctx, id)
			if v == nil || !isOurs(v) {
				return nil, err
			}
			return v, nil
		},
		Post: func(ctx context.Context, req idem.Request) (lookup.Result[T], idem.Response, error) {
			hooked := *w
			hooked.Request = req
			v, created, resp, err := col.sendFresh(ctx, &hooked)
			return lookup.Result[T]{Record: v, Created: created, Posted: true}, resp, err
		},
		Unidentified: func(v *T) error {
			differences := ""
			for _, d := range compare(v) {
				differences += ", though its " + d.String()
			}
			return fmt.Errorf("record %d shows no externalId and no legalNumber, and may be this one%s; if it is another, call Create with a LegalNumber: %w",
				P(v).recordID(), differences, ErrUnsettled)
		},
	}
}

// getIfThere returns nil for a record that does not exist, or is another company's.
func (col *collection[T, P]) getIfThere(ctx context.Context, id int64) (*T, error) {
	v, err := col.get(ctx, id, nil)
	if isAbsent(err) {
		return nil, nil
	}
	return v, err
}

func isAbsent(err error) bool {
	refusal, refused := errors.AsType[*APIError](err)
	return refused && (refusal.StatusCode == http.StatusNotFound || refusal.Code == "resource-not-accessible")
}

// ensured is Ensure's answer for a result. If the server took our very body, a member that it does not echo is no difference.
func ensured[T any, P record[T]](result lookup.Result[T], compare func(*T) []Difference) (*T, bool, error) {
	isNotEchoed := func(d Difference) bool { return result.Posted && (d.Stored == "" || d.Stored == "0") }
	return verify[T, P](result.Record, result.Created, func(v *T) []Difference { return slices.DeleteFunc(compare(v), isNotEchoed) })
}

// createdOnce is Create's answer for a result: what the server would say if it still remembered the key.
// details compares the members that Ensure lets differ.
func (col *collection[T, P]) createdOnce(ctx context.Context, w *write, result lookup.Result[T], compare, details func(*T) []Difference) (*T, error) {
	if result.Posted {
		return result.Record, nil
	}
	diffs := slices.DeleteFunc(compare(result.Record), func(d Difference) bool { return d.Field == statusField })
	if !result.Created {
		diffs = append(diffs, details(result.Record)...)
	}
	if len(diffs) == 0 {
		return result.Record, nil
	}

	id := P(result.Record).recordID()
	reuse := &IdempotencyKeyReuseError{ExistingResourceID: id, APIError: &APIError{
		StatusCode: http.StatusConflict, Code: keyReuseCode,
		Detail: fmt.Sprintf("a look-up found it as record %d, whose %s", id, diffs[0]),
	}}
	entry, err := col.c.sender.Recall(ctx, w.Key)
	if err == nil && entry.State == idem.Done && !w.Matches(entry) {
		return nil, fmt.Errorf("%w: %w", reuse, ErrBodyChanged)
	}
	return nil, reuse
}

// requireJournal refuses a write that nothing else could keep from happening twice.
func (c *Client) requireJournal(what string) error {
	if c.sender.HasJournal() {
		return nil
	}
	return fmt.Errorf("maxpay: %s %w", what, ErrJournalRequired)
}

func sameContent(diffs []Difference) bool {
	return len(diffs) == 0 || (len(diffs) == 1 && isVoid(diffs))
}

// lacksNumber is the difference of a document that has gained its number since it was stored.
func lacksNumber(d Difference) bool { return d.Field == "legalNumber" && d.Stored == "" }
