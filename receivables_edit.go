package maxpay

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/maxpaygo/maxpay-go/internal/check"
	"github.com/maxpaygo/maxpay-go/internal/rest"
	"github.com/maxpaygo/maxpay-go/internal/wire"
)

// IsOpen reports whether a receivable in this state is still owed: it is PENDING or EXPIRED.
func (s ReceivableStatus) IsOpen() bool { return s == ReceivablePending || s == ReceivableExpired }

// ReceivableClosedError refuses a change to a receivable that is PAID, SETTLED or
// DISABLED, or in a state that this release does not know. That record was not written to.
type ReceivableClosedError struct {
	// Stored is the record in the way. From Annul, it may be one of the notes.
	Stored *Receivable
}

func (e *ReceivableClosedError) Error() string {
	return fmt.Sprintf("maxpay: receivable %d is %.40q, which does not allow this change", e.Stored.ID, e.Stored.Status)
}

func (r *Receivable) checkOpen() error {
	if r.Status.IsOpen() {
		return nil
	}
	return &ReceivableClosedError{r}
}

// ReceivableEdit is what to change in a receivable. Fields left empty keep their values.
type ReceivableEdit struct {
	Amount             Amount
	IssueDate, DueDate Date
	Description        string
}

// Edit changes a receivable's amount, dates or description, with PUT /receivables/{id}.
// It reads the record before and after, and writes nothing if it has those values already.
//
// A change to the amount of a PAID receivable, or any change to a SETTLED or DISABLED
// one, is a [*ReceivableClosedError]. See also [WithCleared] and [UpdateError].
func (s *ReceivableService) Edit(ctx context.Context, id int64, e ReceivableEdit, opts ...CallOption) (*Receivable, error) {
	if !e.Amount.IsZero() {
		if err := check.Amount(e.Amount.cents); err != nil {
			return nil, err
		}
	}
	change := func(r *Receivable) error {
		rest.SetIfGiven(&r.Amount, e.Amount)
		rest.SetIfGiven(&r.IssueDate, e.IssueDate)
		rest.SetIfGiven(&r.DueDate, e.DueDate)
		rest.SetIfGiven(&r.Description, e.Description)
		return nil
	}
	allow := func(r *Receivable, changed []string) error {
		if r.Status == ReceivablePaid && !slices.Contains(changed, "amount") {
			return nil
		}
		return r.checkOpen()
	}
	return s.res.Edit(ctx, id, rest.Edit[Receivable]{Form: receivableForm, Change: change, Allow: allow}, opts)
}

// MarkPaid sets a PENDING or EXPIRED receivable to PAID, with PATCH /receivables/{id}/status,
// and reads it back. Its notes keep their status. One that is PAID or SETTLED
// is returned as it is, and one that is DISABLED is a [*ReceivableClosedError].
func (s *ReceivableService) MarkPaid(ctx context.Context, id int64, opts ...CallOption) (*Receivable, error) {
	toPaid := rest.Transition[Receivable]{
		Method: http.MethodPatch, Suffix: "/status", Body: []byte(`{"status":"PAID"}`),
		Status: (*Receivable).statusText, Ends: []string{string(ReceivablePaid), string(ReceivableSettled)},
		Allow: (*Receivable).checkOpen,
	}
	return s.res.Move(ctx, id, toPaid, opts)
}

func (r *Receivable) statusText() string { return string(r.Status) }

var receivableForm = rest.Form{
	Names: []string{
		"externalId", "receivableAccountId", "receivableType", "amount", "currencyCode", "legalNumber",
		"parentReceivableId", "clientId", "associateId", "description", "externalRoutingCode",
		"issueDate", "dueDate", "receivableDate", "attachmentUri", "invoiceData",
	},
	// The legal number keeps a document from being created again, a note needs its
	// parent, and the server gives clientId and receivableDate a default.
	Clearable: []string{
		"externalId", "associateId", "description", "externalRoutingCode", "issueDate", "dueDate", "attachmentUri", "invoiceData",
	},
}

// Update is PUT /receivables/{id}. changes is a JSON object with the members of
// a create that are to change, such as {"dueDate":"2026-06-30"}. The others keep
// their values. See [WithCleared] and [UpdateError].
func (s *ReceivableService) Update(ctx context.Context, id int64, changes json.RawMessage, opts ...CallOption) (*Receivable, error) {
	if len(changes) == 0 {
		changes = json.RawMessage("{}")
	}
	if err := checkReceivableChanges(changes); err != nil {
		return nil, err
	}
	change := func(r *Receivable) error { return jsonv2.Unmarshal(changes, r) }
	return s.res.Edit(ctx, id, rest.Edit[Receivable]{Form: receivableForm, Change: change}, opts)
}

// checkReceivableChanges refuses a member that reading the record back could not confirm.
func checkReceivableChanges(changes json.RawMessage) error {
	var given wire.Members
	if err := jsonv2.Unmarshal(changes, &given); err != nil || given == nil {
		return check.Invalid("body", "must be a JSON object that names each member once")
	}
	names := slices.Sorted(maps.Keys(given))
	for _, name := range names {
		if !slices.Contains(receivableForm.Names, name) {
			return check.Invalid(name, "is not a member of a receivable's create: use SetStatus for the status, or Client.Do to send a body as it is")
		}
	}

	var r Receivable
	if err := jsonv2.Unmarshal(changes, &r, jsonv2.RejectUnknownMembers(true)); err != nil {
		place, _ := wire.ErrorPlace(err)
		return check.Invalid(strings.Join(slices.Collect(place.Tokens()), "."), "is not valid: "+err.Error())
	}
	if given["amount"] != nil && r.Amount.Sign() <= 0 {
		return check.Amount(r.Amount.cents)
	}
	set, err := wire.MembersOf(&r)
	if err != nil {
		return err
	}
	for _, name := range names {
		if set[name] == nil {
			return check.Invalid(name, "is empty: leave it out to keep its value, or pass WithCleared")
		}
	}
	return cmp.Or(
		check.OptionalID("receivableAccountId", r.AccountID), check.OptionalID("parentReceivableId", r.ParentID),
		check.OptionalID("clientId", r.ClientID), check.OptionalID("associateId", r.AssociateID),
		check.Currency(&r.Currency),
		check.That(r.AttachmentURI == "" || absoluteURL(r.AttachmentURI), "attachmentUri", "must be an absolute URL"),
	)
}
