package maxpay

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"
)

var receivableForm = form{
	names: []string{
		"externalId", "receivableAccountId", "receivableType", "amount", "currencyCode", "legalNumber",
		"parentReceivableId", "clientId", "associateId", "description", "externalRoutingCode",
		"issueDate", "dueDate", "receivableDate", "attachmentUri", "invoiceData",
	},
	// The legal number keeps a document from being created again, a note needs its
	// parent, and the server gives clientId and receivableDate a default.
	clearable: []string{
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
	return s.col.edit(ctx, id, edit[Receivable, *Receivable]{form: receivableForm, change: change}, opts)
}

// checkReceivableChanges refuses a member that reading the record back could not confirm.
func checkReceivableChanges(changes json.RawMessage) error {
	var given members
	if err := jsonv2.Unmarshal(changes, &given); err != nil || given == nil {
		return &ValidationError{"body", "must be a JSON object that names each member once"}
	}
	names := slices.Sorted(maps.Keys(given))
	for _, name := range names {
		if !slices.Contains(receivableForm.names, name) {
			return &ValidationError{name, "is not a member of a receivable's create: use SetStatus for the status, or Client.Do to send a body as it is"}
		}
	}

	var r Receivable
	if err := jsonv2.Unmarshal(changes, &r, jsonv2.RejectUnknownMembers(true)); err != nil {
		place, _ := errorPlace(err)
		return &ValidationError{strings.Join(slices.Collect(place.Tokens()), "."), "is not valid: " + err.Error()}
	}
	if given["amount"] != nil && r.Amount.Sign() <= 0 {
		return checkAmount(r.Amount)
	}
	set, err := membersOf(&r)
	if err != nil {
		return err
	}
	for _, name := range names {
		if set[name] == nil {
			return &ValidationError{name, "is empty: leave it out to keep its value, or pass WithCleared"}
		}
	}
	return cmp.Or(
		checkOptionalID("receivableAccountId", r.AccountID), checkOptionalID("parentReceivableId", r.ParentID),
		checkOptionalID("clientId", r.ClientID), checkOptionalID("associateId", r.AssociateID),
		normalizeCurrency(&r.Currency),
		check(r.AttachmentURI == "" || absoluteURL(r.AttachmentURI), "attachmentUri", "must be an absolute URL"),
	)
}
