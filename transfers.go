package maxpay

import (
	"cmp"
	"context"
	"iter"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/maxpaygo/maxpay-go/internal/check"
	"github.com/maxpaygo/maxpay-go/internal/diff"
	"github.com/maxpaygo/maxpay-go/internal/lenient"
	"github.com/maxpaygo/maxpay-go/internal/lookup"
	"github.com/maxpaygo/maxpay-go/internal/paging"
	"github.com/maxpaygo/maxpay-go/internal/rest"
	"github.com/maxpaygo/maxpay-go/internal/wire"
)

// TransferService is /transfers. A transfer moves real money and has no
// business key, so a client with no [Config.Journal] refuses to make one.
type TransferService struct {
	c *Client
}

func newTransferService(c *Client) *TransferService {
	res := addResource[Transfer](c, transfersPath)
	addPart(c, paging.NewIndex(paging.Source[Transfer, struct{}, string]{
		List:      res.Paged(nil),
		Summarize: func(t *Transfer) (struct{}, []string) { return struct{}{}, []string{t.ExternalID} },
		Get:       res.GetIfThere,
		Now:       c.Now,
	}))
	return &TransferService{c}
}

// transferIndex files the client's transfers by external id, and needs no summary of them.
func transferIndex(c *Client) *paging.Index[Transfer, struct{}, string] {
	return partOf[*paging.Index[Transfer, struct{}, string]](c)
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

// Transfer is money sent from a current account. Its result comes later: see [TransferService.Wait].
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
		check.That(p.Type == OutgoingTransfer || p.Type == InternalTransfer, "type", "must be OUTGOING_TRANSFER or INTERNAL_TRANSFER"),
		check.ID("sourceAccountId", p.SourceAccountID), check.Amount(p.Amount.cents), check.Currency(&p.Currency), p.checkRecipient(),
	)
}

func (p *TransferParams) checkRecipient() error {
	if p.ContactID != 0 || p.Destination == (Destination{}) {
		return cmp.Or(
			check.That((p.ContactID == 0) != (p.Destination == Destination{}), "destination", "or contactId is required, and only one of them"),
			check.ID("contactId", p.ContactID),
		)
	}
	return cmp.Or(check.BankAccount(p.Destination.CBUCVU, p.Destination.Alias), check.OptionalTaxID(&p.Destination.CounterParty.TaxID))
}

// encode checks p, fills in its defaults and returns its body.
func (p *TransferParams) encode() ([]byte, error) {
	if err := p.normalize(); err != nil {
		return nil, err
	}
	var payee, destination wire.Body
	payee.Text("name", p.Destination.CounterParty.Name)
	payee.Text("taxId", p.Destination.CounterParty.TaxID)
	destination.Text("cbuCvu", p.Destination.CBUCVU)
	destination.Text("alias", p.Destination.Alias)
	destination.Object("counterParty", payee)

	var b wire.Body
	b.Text("externalId", p.ExternalID)
	b.Text("type", string(p.Type))
	b.ID("sourceAccountId", p.SourceAccountID)
	b.Raw("amount", p.Amount.String())
	b.Text("currencyCode", p.Currency)
	b.Object("destination", destination)
	b.ID("contactId", p.ContactID)
	b.Text("description", p.Description)
	b.Text("scheduledDate", p.ScheduledDate.String())
	return b.Bytes()
}

func (p *TransferParams) compare(t *Transfer) []Difference {
	alias := p.Destination.Alias
	if check.IsBlank(alias) || strings.EqualFold(alias, t.Destination.Alias) {
		alias = t.Destination.Alias
	}
	return slices.Concat(
		diff.Field("type", t.Type, p.Type),
		diff.Field("sourceAccountId", t.SourceAccountID, p.SourceAccountID),
		diff.Field("amount", t.Amount, p.Amount),
		diff.Field("currencyCode", t.Currency, p.Currency),
		// The server fills in the other names of the recipient, so only the one that was given counts.
		diff.IfGiven("contactId", t.ContactID, p.ContactID),
		diff.IfGiven("destination.cbuCvu", t.Destination.CBUCVU, p.Destination.CBUCVU),
		diff.Field("destination.alias", t.Destination.Alias, alias),
		diff.Field("scheduledDate", t.ifAfterCreation(t.ScheduledDate), t.ifAfterCreation(p.ScheduledDate)),
		diff.Void(t.Status.void(), t.Status),
	)
}

// ifAfterCreation unsets a date that had come when t was made. It meant "now", as no date does.
func (t *Transfer) ifAfterCreation(date Date) Date {
	if date.Cmp(DateOf(t.CreationDate.In(lenient.Argentina))) <= 0 {
		return Date{}
	}
	return date
}

// compareDetails is for Create, to which a repeat with another text is another body.
func (p *TransferParams) compareDetails(t *Transfer) []Difference {
	return slices.Concat(
		diff.IfGiven("description", t.Description, p.Description),
		diff.IfGiven("destination.counterParty.taxId", t.Destination.CounterParty.TaxID, p.Destination.CounterParty.TaxID),
	)
}

func transferIdentity(externalID string) identity {
	return identity{resource: "trf", externalID: externalID}
}

func (s *TransferService) prepare(ctx context.Context, p *TransferParams, opts []CallOption) (rest.Write, error) {
	body, err := p.encode()
	if err != nil {
		return rest.Write{}, err
	}
	id := transferIdentity(p.ExternalID)
	w, err := s.c.newCreate(resource[Transfer](s.c).Path, body, id, opts)
	if err := cmp.Or(err, s.c.requireJournal("a transfer")); err != nil {
		return w, err
	}
	w.Label = p.label()
	err = s.c.fileByExternalID(ctx, &w, id)
	return w, err
}

// Ensure returns the transfer with p's ExternalID, and makes it only if the
// journal and the list of transfers both show that it was never made. It is safe
// to repeat for ever.
//
// A stored transfer with another type, source, amount, recipient or scheduled
// date, or one that failed or was cancelled, is a [*MismatchError]. To pay again
// after a failure, pass [WithRevision].
func (s *TransferService) Ensure(ctx context.Context, p TransferParams, opts ...CallOption) (transfer *Transfer, created bool, err error) {
	ctx, call := s.c.api.StartCall(ctx, "Transfers.Ensure")
	defer call.End(&err)
	w, err := s.prepare(ctx, &p, opts)
	if err != nil {
		return nil, false, err
	}
	if p.ExternalID == "" {
		return nil, false, check.Invalid("externalId", "is required, to look the transfer up by")
	}
	result, err := s.once(ctx, w, &p)
	if err != nil {
		return nil, false, err
	}
	return resource[Transfer](s.c).VerifyResult(result, p.compare)
}

// Create is POST /transfers, after the same look-up as [TransferService.Ensure].
// It returns an identical transfer however old, even one that failed, and an
// [*IdempotencyKeyReuseError] for one that differs.
func (s *TransferService) Create(ctx context.Context, p TransferParams, opts ...CallOption) (_ *Transfer, err error) {
	ctx, call := s.c.api.StartCall(ctx, "Transfers.Create")
	defer call.End(&err)
	w, err := s.prepare(ctx, &p, opts)
	if err != nil {
		return nil, err
	}
	result, err := s.once(ctx, w, &p)
	if err != nil {
		return nil, err
	}
	return asReplay(ctx, resource[Transfer](s.c), w, result, p.compare, p.compareDetails)
}

// once returns p's transfer, and makes it if there is none.
func (s *TransferService) once(ctx context.Context, w rest.Write, p *TransferParams) (lookup.Result[Transfer], error) {
	done := transferIndex(s.c).Expect()
	defer done()
	op := resource[Transfer](s.c).Lookup(w, p.compare, func(t *Transfer) bool { return t.ExternalID == p.ExternalID })
	if p.ExternalID != "" {
		op.Find = func(ctx context.Context, skip []int64) (lookup.Found[Transfer], error) {
			transfers, err := s.find(ctx, p.ExternalID, skip)
			return lookup.Found[Transfer]{Same: transfers}, err
		}
	}
	return op.Once(ctx)
}

func (s *TransferService) find(ctx context.Context, externalID string, skip []int64) ([]*Transfer, error) {
	return transferIndex(s.c).Find(ctx, paging.Search[Transfer, struct{}, string]{
		Keys:    []string{externalID},
		Matches: func(id int64, _ struct{}) bool { return !slices.Contains(skip, id) },
		Narrow: func(context.Context) ([]paging.List[Transfer], error) {
			return []paging.List[Transfer]{resource[Transfer](s.c).PagedByExternalID(nil, externalID)}, nil
		},
		NarrowRequests: 1,
	})
}

// FindByExternalID returns the newest transfer with that external id, or [ErrNotFound]. It reads the list.
func (s *TransferService) FindByExternalID(ctx context.Context, externalID string) (_ *Transfer, err error) {
	ctx, call := s.c.api.StartCall(ctx, "Transfers.FindByExternalID")
	defer call.End(&err)
	if externalID == "" {
		return nil, check.Invalid("externalId", "is required")
	}
	done := transferIndex(s.c).Expect()
	defer done()
	transfers, err := s.find(ctx, externalID, nil)
	if len(transfers) == 0 {
		return nil, cmp.Or(err, ErrNotFound)
	}
	return transfers[len(transfers)-1], nil
}

// Get is GET /transfers/{id}.
func (s *TransferService) Get(ctx context.Context, id int64) (*Transfer, error) {
	return resource[Transfer](s.c).Get(ctx, id, nil)
}

// List is GET /transfers.
func (s *TransferService) List(ctx context.Context) iter.Seq2[*Transfer, error] {
	return resource[Transfer](s.c).List(ctx, rest.Filter[Transfer]{})
}

// Cancel is POST /transfers/{id}/cancellations.
func (s *TransferService) Cancel(ctx context.Context, id int64, opts ...CallOption) (*Transfer, error) {
	return resource[Transfer](s.c).Change(ctx, http.MethodPost, id, "/cancellations", nil, opts)
}
