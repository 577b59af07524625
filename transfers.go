package maxpay

import (
	"cmp"
	"context"
	"iter"
	"net/http"
	"strings"
	"time"
)

// TransferService is /transfers. A transfer moves real money and has no
// business key, so make it with [TransferService.Ensure] and a [Config.Journal].
type TransferService struct {
	col collection[Transfer, *Transfer]
}

// TransferType says where a transfer goes.
type TransferType string

// The types of transfer.
const (
	OutgoingTransfer TransferType = "OUTGOING_TRANSFER"
	InternalTransfer TransferType = "INTERNAL_TRANSFER"
)

// TransferStatus is a transfer's state.
type TransferStatus string

// The documented states of a transfer. There are others, such as that of a cancelled one.
const (
	TransferPending         TransferStatus = "PENDING"
	TransferPendingApproval TransferStatus = "PENDING_APPROVAL"
	TransferScheduled       TransferStatus = "SCHEDULED"
	TransferCompleted       TransferStatus = "COMPLETED"
	TransferFailed          TransferStatus = "FAILED"
)

// void reports whether the money is known not to move. The word for a cancelled transfer is not documented.
func (s TransferStatus) void() bool {
	return s == TransferFailed || s == "CANCELLED" || s == "CANCELED" || s == "REJECTED"
}

// Transfer is money sent from a current account. Its result comes later: read it again.
type Transfer struct {
	ID              int64          `json:"id"`
	Status          TransferStatus `json:"status"`
	ExternalID      string         `json:"externalId,omitzero"`
	Type            TransferType   `json:"type"`
	SourceAccountID int64          `json:"sourceAccountId"`
	Amount          Amount         `json:"amount"`
	Currency        string         `json:"currencyCode"`
	Destination     Destination    `json:"destination,omitzero"`
	ContactID       int64          `json:"contactId,omitzero"`
	Description     string         `json:"description,omitzero"`
	ScheduledDate   Date           `json:"scheduledDate,omitzero"`
	ExecutionDate   time.Time      `json:"executionDate,omitzero"`
	FailureReason   string         `json:"failureReason,omitzero"`
	CreationDate    time.Time      `json:"creationDate,omitzero"`
}

func (t *Transfer) recordID() int64    { return t.ID }
func (t *Transfer) externalID() string { return t.ExternalID }
func (t *Transfer) created() time.Time { return t.CreationDate }

// Destination is the bank account that receives a transfer. Give CBUCVU or Alias.
type Destination struct {
	CBUCVU       string `json:"cbuCvu,omitzero"`
	Alias        string `json:"alias,omitzero"`
	CounterParty Payee  `json:"counterParty,omitzero"`
}

// Payee is the holder of a destination.
type Payee struct {
	Name  string `json:"name,omitzero"`
	TaxID string `json:"taxId,omitzero"`
}

// TransferParams describes a transfer. ExternalID, SourceAccountID and Amount
// are required, and so is Destination or ContactID.
type TransferParams struct {
	// ExternalID names this one payment, for ever and across both types. It makes the key.
	ExternalID string
	// Type is OutgoingTransfer if left empty.
	Type TransferType
	// SourceAccountID is a current account.
	SourceAccountID int64
	Amount          Amount
	// Currency is ARS if left empty.
	Currency      string
	Destination   Destination
	ContactID     int64
	Description   string
	ScheduledDate Date
}

func (p *TransferParams) normalize() error {
	p.Type = cmp.Or(p.Type, OutgoingTransfer)
	return cmp.Or(
		check(p.Type == OutgoingTransfer || p.Type == InternalTransfer, "type", "must be OUTGOING_TRANSFER or INTERNAL_TRANSFER"),
		checkID("sourceAccountId", p.SourceAccountID), checkAmount(p.Amount), normalizeCurrency(&p.Currency), p.checkRecipient(),
	)
}

func (p *TransferParams) checkRecipient() error {
	if p.ContactID != 0 || p.Destination == (Destination{}) {
		return cmp.Or(
			check((p.ContactID == 0) != (p.Destination == Destination{}), "destination", "or contactId is required, and only one of them"),
			checkID("contactId", p.ContactID),
		)
	}
	return cmp.Or(checkBankAccount(p.Destination.CBUCVU, p.Destination.Alias), normalizeOptionalTaxID(&p.Destination.CounterParty.TaxID))
}

// encode checks p, fills in its defaults and returns its body.
func (p *TransferParams) encode() ([]byte, error) {
	if err := p.normalize(); err != nil {
		return nil, err
	}
	b := newBody()
	b.text("externalId", p.ExternalID)
	b.text("type", string(p.Type))
	b.id("sourceAccountId", p.SourceAccountID)
	b.amount("amount", p.Amount)
	b.text("currencyCode", p.Currency)
	b.object("destination", func() {
		b.text("cbuCvu", p.Destination.CBUCVU)
		b.text("alias", p.Destination.Alias)
		b.object("counterParty", func() {
			b.text("name", p.Destination.CounterParty.Name)
			b.text("taxId", p.Destination.CounterParty.TaxID)
		})
	})
	b.id("contactId", p.ContactID)
	b.text("description", p.Description)
	b.date("scheduledDate", p.ScheduledDate)
	return b.end()
}

func (p *TransferParams) compare(t *Transfer) []Difference {
	var d differences
	differ(&d, "type", t.Type, p.Type)
	differ(&d, "sourceAccountId", t.SourceAccountID, p.SourceAccountID)
	differ(&d, "amount", t.Amount, p.Amount)
	differ(&d, "currencyCode", t.Currency, p.Currency)
	// The server fills in the other names of the recipient, so only the one that was given counts.
	switch {
	case p.ContactID != 0:
		differ(&d, "contactId", t.ContactID, p.ContactID)
	case p.Destination.CBUCVU != "":
		differ(&d, "destination.cbuCvu", t.Destination.CBUCVU, p.Destination.CBUCVU)
	case !strings.EqualFold(t.Destination.Alias, p.Destination.Alias):
		differ(&d, "destination.alias", t.Destination.Alias, p.Destination.Alias)
	}
	d.void(t.Status.void(), string(t.Status))
	return d
}

func (s *TransferService) prepare(p *TransferParams, opts []CallOption) (write, error) {
	body, err := p.encode()
	if err != nil {
		return write{}, err
	}
	return s.col.c.newCreate(s.col.path, body, identity{resource: "trf", externalID: p.ExternalID}, opts)
}

// Ensure returns the transfer with p's ExternalID, and makes it only if the
// journal and the list of transfers both show that it was never made. It is safe
// to repeat for ever, but only a journal covers a request that is still in flight
// when the credentials are rotated.
//
// A stored transfer with another type, source, amount or recipient, or one that
// failed or was cancelled, is a [*MismatchError]. To pay again after a failure,
// pass [WithRevision].
func (s *TransferService) Ensure(ctx context.Context, p TransferParams, opts ...CallOption) (transfer *Transfer, created bool, err error) {
	w, err := s.prepare(&p, opts)
	if err = cmp.Or(err, check(p.ExternalID != "", "externalId", "is required, to look the transfer up by")); err != nil {
		return nil, false, err
	}
	return s.col.ensureUnguarded(ctx, &w, s.lookup(&p))
}

func (s *TransferService) lookup(p *TransferParams) lookup[Transfer] {
	return lookup[Transfer]{
		compare: p.compare,
		isOurs:  func(t *Transfer) bool { return t.ExternalID == p.ExternalID },
		isTwin:  func(t *Transfer) bool { return t.Description == p.Description },
		search: func(ctx context.Context, seen *sighting[Transfer]) error {
			if s.col.keepsExternalID.Load() {
				return s.col.scanByExternalID(ctx, seen, p.ExternalID, nil)
			}
			return s.col.scan(ctx, seen, nil) // a filter by a dropped externalId would hide a twin
		},
	}
}

// FindByExternalID returns the newest transfer with that external id, or [ErrNotFound]. It reads the list.
func (s *TransferService) FindByExternalID(ctx context.Context, externalID string) (*Transfer, error) {
	if externalID == "" {
		return nil, required("externalId")
	}
	seen := &sighting[Transfer]{lookup: new(s.lookup(&TransferParams{ExternalID: externalID}))}
	return seen.newest(seen.lookup.search(ctx, seen))
}

// Create is POST /transfers. With no journal, a repeat after 24 hours, or under
// other credentials, pays twice: use [TransferService.Ensure].
func (s *TransferService) Create(ctx context.Context, p TransferParams, opts ...CallOption) (*Transfer, error) {
	w, err := s.prepare(&p, opts)
	return s.col.create(ctx, &w, err)
}

// Get is GET /transfers/{id}.
func (s *TransferService) Get(ctx context.Context, id int64) (*Transfer, error) {
	return s.col.get(ctx, id, nil)
}

// List is GET /transfers.
func (s *TransferService) List(ctx context.Context) iter.Seq2[*Transfer, error] {
	return list(ctx, s.col.c, listing[Transfer]{path: s.col.path})
}

// Cancel is POST /transfers/{id}/cancellations.
func (s *TransferService) Cancel(ctx context.Context, id int64, opts ...CallOption) (*Transfer, error) {
	return s.col.change(ctx, http.MethodPost, id, "/cancellations", nil, opts)
}
