package maxpay

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/maxpaygo/maxpay-go/internal/lenient"
)

const (
	// provisioningPatience is how long Ensure waits for an account's CVU, as a
	// server may refuse receivables until then.
	provisioningPatience = 30 * time.Second
	// earlyUpload is how long before its issue date a document is taken to have been uploaded, at most.
	earlyUpload = 10
)

// Compare returns the fields on which r is not the receivable that p describes:
// account, type, amount, currency, legal number if p has one, parent, and the
// status if r was cancelled. Dates and descriptions do not count.
func (p *ReceivableParams) Compare(r *Receivable) []Difference {
	var d differences
	differ(&d, "receivableAccountId", r.AccountID, p.AccountID)
	differ(&d, "receivableType", r.Type, p.Type)
	differ(&d, "amount", r.Amount, p.Amount)
	differ(&d, "currencyCode", r.Currency, cmp.Or(p.Currency, defaultCurrency))
	if p.LegalNumber != "" {
		differ(&d, "legalNumber", r.LegalNumber, p.LegalNumber)
	}
	differ(&d, "parentReceivableId", r.ParentID, p.ParentID)
	d.void(r.Status == ReceivableDisabled, string(r.Status))
	return d
}

// Ensure returns the receivable that p describes, and creates it if it is not
// stored. It is safe to repeat for ever. A stored record that differs by
// [ReceivableParams.Compare] is a [*MismatchError].
//
// With a legal number it usually costs one request. Without one it needs
// ExternalID, and first lists the account's receivables, then the company's since
// 10 days before IssueDate. If the server drops externalId and an otherwise
// identical record exists, the answer is [ErrOutcomeUnknown].
func (s *ReceivableService) Ensure(ctx context.Context, p ReceivableParams, opts ...CallOption) (receivable *Receivable, created bool, err error) {
	w, err := s.prepare(ctx, &p, opts)
	if err != nil {
		return nil, false, err
	}
	if !w.Journaled {
		return s.col.ensureGuarded(ctx, &w, guard[Receivable]{
			compare:      p.Compare,
			holder:       legalNumberHolder,
			find:         func(ctx context.Context) (*Receivable, error) { return s.findHolder(ctx, &p) },
			beforeResend: func(ctx context.Context, failure error) (*Receivable, error) { return s.explain(ctx, &w, p, failure) },
		})
	}
	if p.ExternalID == "" {
		return nil, false, &ValidationError{"externalId", "or legalNumber is required, to look the receivable up by"}
	}
	return s.col.ensureUnguarded(ctx, &w, s.lookup(&p))
}

func legalNumberHolder(err error) (id int64, taken bool) {
	if e, ok := errors.AsType[*DuplicatedLegalNumberError](err); ok {
		return e.ExistingResourceID, true
	}
	return 0, false
}

func (s *ReceivableService) lookup(p *ReceivableParams) lookup[Receivable] {
	var accountIsEmpty bool
	return lookup[Receivable]{
		compare: p.Compare,
		isOurs:  func(r *Receivable) bool { return r.ExternalID == p.ExternalID && r.Type == p.Type },
		isTwin: func(r *Receivable) bool {
			return r.LegalNumber == "" && r.Description == p.Description && matches(p.IssueDate, r.IssueDate) && matches(p.DueDate, r.DueDate)
		},
		search: func(ctx context.Context, seen *sighting[Receivable]) error {
			// The account is listed unfiltered, since a filter by a dropped externalId would hide a twin.
			if err := s.col.scan(ctx, seen, ReceivableFilter{AccountID: p.AccountID}.query()); err != nil || len(seen.ours) > 0 {
				return err
			}
			accountIsEmpty = seen.rows == 0
			since := ReceivableFilter{FromDate: p.IssueDate.AddDays(-earlyUpload).Time(lenient.Argentina)}
			return s.col.scanByExternalID(ctx, seen, p.ExternalID, since.query())
		},
		// A refusal could be stored under the key for a day, and no other key is safe here.
		beforeSend: func(ctx context.Context) error {
			if accountIsEmpty {
				return s.awaitAccount(ctx, p.AccountID)
			}
			return nil
		},
	}
}

// explain deals with what a resend under another key would not mend, or would make worse.
func (s *ReceivableService) explain(ctx context.Context, w *write, p ReceivableParams, failure error) (*Receivable, error) {
	reuse, reused := errors.AsType[*IdempotencyKeyReuseError](failure)
	switch status := statusOf(failure); {
	case !reused && (status == http.StatusConflict || status == http.StatusUnprocessableEntity):
		return nil, s.awaitAccount(ctx, p.AccountID)
	case !reused || p.ExternalID == "":
		return nil, nil
	}

	// The key's first use may have stored this document under another legal number, or none.
	p.LegalNumber = ""
	seen := &sighting[Receivable]{lookup: new(s.lookup(&p))}
	lately := ReceivableFilter{FromDate: s.col.c.sender.Now().Add(-2 * keyWindow)}
	if reuse.ExistingResourceID > 0 {
		r, err := s.Get(ctx, reuse.ExistingResourceID)
		if err != nil {
			return nil, err
		}
		seen.ours = append(seen.ours, r)
	} else if err := s.col.scanByExternalID(ctx, seen, p.ExternalID, lately.query()); err != nil {
		return nil, err
	} else if lately.AccountID = p.AccountID; !s.col.keepsExternalID.Load() {
		if err := s.col.scan(ctx, seen, lately.query()); err != nil {
			return nil, err
		}
	}
	live := func(r *Receivable) bool { return r.Status != ReceivableDisabled }
	if i := slices.IndexFunc(seen.ours, live); i >= 0 {
		return seen.ours[i], nil
	}
	if i := slices.IndexFunc(seen.twins, live); i >= 0 && !s.col.keepsExternalID.Load() {
		return nil, twinError(w, seen.twins[i].ID)
	}
	return nil, nil
}

// awaitAccount gives an account time to become active. Whatever else is the
// matter with it, the server's answer to the receivable will say.
func (s *ReceivableService) awaitAccount(ctx context.Context, id int64) error {
	bounded, cancel := context.WithTimeout(ctx, provisioningPatience)
	defer cancel()
	_, _ = s.col.c.Accounts.WaitUntilActive(bounded, id)
	return ctx.Err()
}

// findHolder looks for p's legal number on p's account, where it nearly always is, and then everywhere.
func (s *ReceivableService) findHolder(ctx context.Context, p *ReceivableParams) (*Receivable, error) {
	if r, err := s.FindByLegalNumber(ctx, p.LegalNumber, ReceivableFilter{AccountID: p.AccountID}); r != nil || !errors.Is(err, ErrNotFound) {
		return r, err
	}
	r, err := s.FindByLegalNumber(ctx, p.LegalNumber, ReceivableFilter{})
	if errors.Is(err, ErrNotFound) {
		return nil, nil
	}
	return r, err
}

// FindByLegalNumber returns the receivable with exactly that legal number, or
// [ErrNotFound]. The API documents no filter for it, so it reads the list: narrow that with f.
func (s *ReceivableService) FindByLegalNumber(ctx context.Context, legalNumber string, f ReceivableFilter) (*Receivable, error) {
	l := s.listing(f)
	l.proof, l.err = true, checkText("legalNumber", legalNumber)
	r, err := first(list(ctx, s.col.c, l), func(r *Receivable) bool { return r.LegalNumber == legalNumber })
	if r == nil {
		return nil, cmp.Or(err, ErrNotFound)
	}
	return r, nil
}

// FindByExternalID returns the newest receivable of type t with that external
// id, or [ErrNotFound]. It reads the list: narrow that with f. A server that
// drops externalId finds nothing, so do not use it to decide on a create: use Ensure.
func (s *ReceivableService) FindByExternalID(ctx context.Context, t ReceivableType, externalID string, f ReceivableFilter) (*Receivable, error) {
	if err := cmp.Or(checkText("receivableType", string(t)), check(externalID != "", "externalId", "is required")); err != nil {
		return nil, err
	}
	seen := &sighting[Receivable]{lookup: new(s.lookup(&ReceivableParams{Type: t, ExternalID: externalID}))}
	return seen.newest(s.col.scanByExternalID(ctx, seen, externalID, f.query()))
}
