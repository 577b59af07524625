package maxpay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/maxpaygo/maxpay-go/internal/docnum"
	"github.com/maxpaygo/maxpay-go/internal/lookup"
	"github.com/maxpaygo/maxpay-go/internal/samedoc"
)

// provisioningPatience is how long Ensure waits for an account's CVU, as a
// server may refuse receivables until then.
const provisioningPatience = 30 * time.Second

// FiscalNumber spells a document's legal number as the uploader does, such as
// FA-0001-00012345. documentType is ARCA's code ("1") or a name ("Factura A", "NC B").
func FiscalNumber(documentType string, pointOfSale, number int) (string, error) {
	n, known := docnum.ParseKind(documentType)
	err := cmp.Or(
		check(known && n.Class != docnum.Unspecified && n.Complete(), "documentType", "must be one of ARCA's codes, or a name such as Factura A"),
		check(pointOfSale >= 0 && pointOfSale <= 99_999, "pointOfSale", "must be from 0 to 99999"),
		check(number > 0 && number <= 99_999_999, "number", "must be from 1 to 99999999"),
	)
	if err != nil {
		return "", err
	}
	n.PointOfSale, n.Serial = uint32(pointOfSale), uint64(number)
	return n.String(), nil
}

// Compare returns the fields on which r is not the receivable that p describes:
// account, type, amount, currency, legal number in any spelling if p has one,
// external id if both have one, parent, and the status if r was cancelled. Dates
// and descriptions do not count.
func (p *ReceivableParams) Compare(r *Receivable) []Difference {
	var d differences
	differ(&d, "receivableAccountId", r.AccountID, p.AccountID)
	differ(&d, "receivableType", r.Type, p.Type)
	differ(&d, "amount", r.Amount, p.Amount)
	differ(&d, "currencyCode", r.Currency, cmp.Or(p.Currency, defaultCurrency))
	if p.numberDiffers(r) {
		differ(&d, "legalNumber", r.LegalNumber, p.LegalNumber)
	}
	if p.ExternalID != "" && r.ExternalID != "" {
		differ(&d, "externalId", strings.TrimSpace(r.ExternalID), strings.TrimSpace(p.ExternalID))
	}
	differ(&d, "parentReceivableId", r.ParentID, p.ParentID)
	d.void(r.Status == ReceivableDisabled, string(r.Status))
	return d
}

func (p *ReceivableParams) numberDiffers(r *Receivable) bool {
	if p.LegalNumber == r.LegalNumber {
		return false
	}
	l := samedoc.Compare(p.document(), r.document(), true)
	if p.LegalNumber == "" {
		return l == samedoc.UnclearSeries
	}
	return r.LegalNumber == "" || l < samedoc.OtherAmount
}

// compareDetails is for Create, to which a repeat with another text or date is another body.
func (p *ReceivableParams) compareDetails(r *Receivable) []Difference {
	var d differences
	differ(&d, "description", r.Description, cmp.Or(p.Description, r.Description))
	differ(&d, "issueDate", r.IssueDate, cmp.Or(p.IssueDate, r.IssueDate))
	differ(&d, "dueDate", r.DueDate, cmp.Or(p.DueDate, r.DueDate))
	return d
}

// Ensure returns the receivable that p describes, and creates it if it is not
// stored. It is safe to repeat for ever, and it needs LegalNumber or ExternalID.
//
// It lists first, so it finds the document by either name and in any spelling,
// whoever stored it. A record that differs by [ReceivableParams.Compare] is a
// [*MismatchError], and two live records are a [*DuplicateError]. Give IssueDate
// if you can: without it, a client's first call reads the company's whole list.
func (s *ReceivableService) Ensure(ctx context.Context, p ReceivableParams, opts ...CallOption) (receivable *Receivable, created bool, err error) {
	w, err := s.prepare(ctx, &p, opts)
	if err != nil {
		return nil, false, err
	}
	if p.ExternalID == "" && p.LegalNumber == "" {
		return nil, false, &ValidationError{"externalId", "or legalNumber is required, to look the receivable up by"}
	}
	result, err := s.once(ctx, &w, &p)
	if _, taken := legalNumberHolder(err); taken && w.Journaled {
		holder, _ := s.findHolder(ctx, &p) // without it, the 409 is the answer
		if holder != nil {
			result, err = lookup.Result[Receivable]{Record: holder}, nil
		}
	}
	if err != nil {
		return nil, false, err
	}
	return ensured(result, p.Compare)
}

// once returns p's record, and stores it if there is none.
func (s *ReceivableService) once(ctx context.Context, w *write, p *ReceivableParams) (lookup.Result[Receivable], error) {
	defer s.search.index.Expect()()
	op := s.col.unguarded(w, p.Compare, func(r *Receivable) bool {
		mayBeDropped := r.ExternalID == "" && !s.search.keepsExternalID.Load()
		return r.ExternalID == p.ExternalID || mayBeDropped || samedoc.Compare(p.document(), r.document(), true).Same()
	})
	if p.ExternalID != "" || p.LegalNumber != "" {
		op.Find = func(ctx context.Context, skip []int64) (lookup.Found[Receivable], error) {
			return s.search.find(ctx, p, skip)
		}
	} else if err := s.col.c.requireJournal("a receivable with no ExternalID and no LegalNumber"); err != nil {
		return lookup.Result[Receivable]{}, err
	}

	var result lookup.Result[Receivable]
	var err error
	if w.Journaled {
		op.BeforeSend = func(ctx context.Context) error { return s.beforeUnguardedSend(ctx, w, p) }
		op.AnyUnnamed = func() bool {
			_, seen := s.search.unnamed.Load(p.Type)
			return seen && !s.search.keepsExternalID.Load()
		}
		result, err = op.Once(ctx)
	} else {
		result, err = op.OnceGuarded(ctx, func(ctx context.Context) (*Receivable, bool, error) { return s.sendNumbered(ctx, w, p) })
	}
	if err != nil || !result.Sent {
		return result, err
	}
	s.search.noteStored(ctx, w.Key, result.Record)
	// An upload may have stored the document under another name since the look-up.
	return result, op.CheckAlone(ctx, result.Record)
}

func (s *ReceivableService) beforeUnguardedSend(ctx context.Context, w *write, p *ReceivableParams) error {
	id, anyUnnamed := s.search.unnamed.Load(p.Type)
	if anyUnnamed && !s.search.keepsExternalID.Load() && !s.col.c.sender.HasJournal() {
		return unconfirmed(w, fmt.Errorf("the server shows no externalId, so this may be an edit of record %d or of another; "+
			"set Config.Journal, or give it a LegalNumber: %w", id, ErrUnsettled))
	}
	// A refusal could be stored under the key for a day, and no other key is safe here.
	if !s.search.hasRecords(p.AccountID) {
		return s.awaitAccount(ctx, p.AccountID)
	}
	return nil
}

func (s *ReceivableService) sendNumbered(ctx context.Context, w *write, p *ReceivableParams) (*Receivable, bool, error) {
	return s.col.sendGuarded(ctx, w, guard[Receivable]{
		holder:       legalNumberHolder,
		find:         func(ctx context.Context) (*Receivable, error) { return s.findHolder(ctx, p) },
		beforeResend: func(ctx context.Context, failure error) (*Receivable, error) { return s.explain(ctx, w, p, failure) },
	})
}

func legalNumberHolder(err error) (id int64, taken bool) {
	if e, ok := errors.AsType[*DuplicatedLegalNumberError](err); ok {
		return e.ExistingResourceID, true
	}
	return 0, false
}

// explain deals with what a resend under another key would not mend, or would make worse.
func (s *ReceivableService) explain(ctx context.Context, w *write, p *ReceivableParams, failure error) (*Receivable, error) {
	reuse, reused := errors.AsType[*IdempotencyKeyReuseError](failure)
	status := statusOf(failure)
	if !reused && (status == http.StatusConflict || status == http.StatusUnprocessableEntity) {
		return nil, s.awaitAccount(ctx, p.AccountID)
	}
	if !reused || p.ExternalID == "" {
		return nil, nil
	}

	// The key's first use may have stored this document under another legal number, or none.
	if reuse.ExistingResourceID > 0 {
		r, err := s.Get(ctx, reuse.ExistingResourceID)
		if err != nil || r.Status == ReceivableDisabled {
			return nil, err
		}
		return r, nil
	}
	byID := *p
	byID.LegalNumber, byID.IssueDate = "", Date{}
	found, err := s.search.find(ctx, &byID, nil)
	for _, r := range found.Same {
		if r.Status != ReceivableDisabled {
			return r, nil
		}
	}
	if len(found.Unnamed) > 0 {
		return nil, unconfirmed(w, fmt.Errorf("record %d shows no name, and may be this one: %w", found.Unnamed[0].ID, ErrUnsettled))
	}
	return nil, err
}

// awaitAccount gives an account time to become active. Whatever else is the
// matter with it, the server's answer to the receivable will say.
func (s *ReceivableService) awaitAccount(ctx context.Context, id int64) error {
	bounded, cancel := context.WithTimeout(ctx, provisioningPatience)
	defer cancel()
	_, _ = s.col.c.Accounts.WaitUntilActive(bounded, id)
	return ctx.Err()
}

// findHolder looks for p's legal number where it nearly always is, and then everywhere.
func (s *ReceivableService) findHolder(ctx context.Context, p *ReceivableParams) (*Receivable, error) {
	for _, issueDate := range []Date{p.IssueDate, {}} {
		sought := *p
		sought.IssueDate = issueDate
		found, err := s.search.find(ctx, &sought, nil)
		for _, r := range found.Same {
			if r.LegalNumber == p.LegalNumber {
				return r, nil
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return nil, nil
}

// FindByLegalNumber returns the receivable with exactly that legal number, or
// [ErrNotFound]. The API documents no filter for it, so it reads the list: narrow that with f.
func (s *ReceivableService) FindByLegalNumber(ctx context.Context, legalNumber string, f ReceivableFilter) (*Receivable, error) {
	l := s.listing(f)
	l.proof, l.err = true, checkText("legalNumber", legalNumber)
	return find(list(ctx, s.col.c, l), func(r *Receivable) bool { return r.LegalNumber == legalNumber })
}

// FindByExternalID returns the newest receivable of type t with that external
// id, or [ErrNotFound]. It reads the list: narrow that with f. A server that
// drops externalId finds nothing, so do not use it to decide on a create: use Ensure.
func (s *ReceivableService) FindByExternalID(ctx context.Context, t ReceivableType, externalID string, f ReceivableFilter) (*Receivable, error) {
	if err := cmp.Or(checkText("receivableType", string(t)), check(externalID != "", "externalId", "is required")); err != nil {
		return nil, err
	}
	rows := filteredByExternalID(&s.col, f.query(), externalID, &s.search.refusesFilter).Complete(ctx)
	return find(rows, func(r *Receivable) bool { return r.Type == t && r.ExternalID == externalID })
}
