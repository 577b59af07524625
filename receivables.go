package maxpay

import (
	"cmp"
	"context"
	"iter"
	"net/http"
	"net/url"
	"time"
)

// ReceivableService is /receivables: invoices, debts and the notes that reduce them.
type ReceivableService struct {
	col    collection[Receivable, *Receivable]
	search receivableSearch
}

// ReceivableType says what a receivable is, and so whether it adds to the debt or subtracts from it.
type ReceivableType string

// Invoice and Debt add to the debt. The others subtract, and need a parent.
const (
	Invoice        ReceivableType = "INVOICE"
	Debt           ReceivableType = "DEBT"
	CreditNote     ReceivableType = "CREDIT_NOTE"
	MissingProduct ReceivableType = "MISSING_PRODUCT"
	ReturnProduct  ReceivableType = "RETURN_PRODUCT"
	BrokenProduct  ReceivableType = "BROKEN_PRODUCT"
	Adjustment     ReceivableType = "ADJUSTMENT"
	Retention      ReceivableType = "RETENTION"
)

// resourceWords are part of the key format. Each type has its own, since an ERP numbers each table from 1.
var resourceWords = map[ReceivableType]string{
	Invoice: "fac", Debt: "nd", CreditNote: "nc", MissingProduct: "falt",
	ReturnProduct: "dev", BrokenProduct: "rot", Adjustment: "aj", Retention: "ret",
}

// Sign is 1 for a type that adds to the debt, -1 for one that subtracts, and 0
// for one that this release does not know.
func (t ReceivableType) Sign() int {
	switch {
	case t == Invoice || t == Debt:
		return 1
	case resourceWords[t] != "":
		return -1
	}
	return 0
}

// ReceivableStatus is a receivable's state.
type ReceivableStatus string

// The states of a receivable. The server never marks one as paid by itself.
const (
	ReceivablePending  ReceivableStatus = "PENDING"
	ReceivablePaid     ReceivableStatus = "PAID"
	ReceivableExpired  ReceivableStatus = "EXPIRED"
	ReceivableSettled  ReceivableStatus = "SETTLED"
	ReceivableDisabled ReceivableStatus = "DISABLED"
)

// Receivable is a stored document. Its fields are described on [ReceivableParams].
type Receivable struct {
	ID     int64            `json:"id"`
	Status ReceivableStatus `json:"status"`
	// ExternalID is empty if the server does not keep it.
	ExternalID          string         `json:"externalId,omitzero"`
	AccountID           int64          `json:"receivableAccountId"`
	Type                ReceivableType `json:"receivableType"`
	Amount              Amount         `json:"amount"`
	Currency            string         `json:"currencyCode"`
	LegalNumber         string         `json:"legalNumber,omitzero"`
	ParentID            int64          `json:"parentReceivableId,omitzero"`
	ClientID            int64          `json:"clientId,omitzero"`
	AssociateID         int64          `json:"associateId,omitzero"`
	Description         string         `json:"description,omitzero"`
	ExternalRoutingCode string         `json:"externalRoutingCode,omitzero"`
	IssueDate           Date           `json:"issueDate,omitzero"`
	DueDate             Date           `json:"dueDate,omitzero"`
	ReceivableDate      Date           `json:"receivableDate,omitzero"`
	AttachmentURI       string         `json:"attachmentUri,omitzero"`
	InvoiceData         InvoiceData    `json:"invoiceData,omitzero"`
	CreationDate        time.Time      `json:"creationDate,omitzero"`
	ModificationDate    time.Time      `json:"modificationDate,omitzero"`
}

func (r *Receivable) recordID() int64    { return r.ID }
func (r *Receivable) created() time.Time { return r.CreationDate }

// InvoiceData is a document's fiscal data.
type InvoiceData struct {
	Version               string `json:"version,omitzero"`
	PointOfSale           string `json:"pointOfSale,omitzero"`
	Quote                 string `json:"quote,omitzero"`
	RawDocumentType       string `json:"rawDocumentType,omitzero"`
	RecipientDocumentType string `json:"recipientDocumentType,omitzero"`
	AuthCodeType          string `json:"authCodeType,omitzero"`
	// AuthCode is the CAE.
	AuthCode string `json:"authCode,omitzero"`
}

// ReceivableParams describes a receivable. AccountID, Type and Amount are
// required, and so is ExternalID or LegalNumber.
type ReceivableParams struct {
	// ExternalID is the ERP's identifier, and makes the key. Without it LegalNumber does.
	ExternalID string
	AccountID  int64
	Type       ReceivableType
	// Amount is above zero: the type gives the sign.
	Amount Amount
	// Currency is ARS if left empty.
	Currency string
	// LegalNumber is unique in the company for ever, across all types. Send it
	// whenever you can: it is the only guard that outlasts the key.
	LegalNumber string
	// ParentID is required of a type that subtracts: an invoice or debt on the same account.
	ParentID int64
	// ClientID is the account's client if left out.
	ClientID int64
	// AssociateID also attaches the associate to an account that has none.
	AssociateID int64
	Description string
	// ExternalRoutingCode names the route sheet.
	ExternalRoutingCode string
	IssueDate           Date
	DueDate             Date
	// ReceivableDate is the server's today if left out.
	ReceivableDate Date
	AttachmentURI  string
	InvoiceData    InvoiceData
}

func (p *ReceivableParams) normalize() error {
	return cmp.Or(
		checkID("receivableAccountId", p.AccountID),
		check(p.Type.Sign() != 0, "receivableType", "is required, and must be one of the documented types"),
		checkAmount(p.Amount),
		normalizeCurrency(&p.Currency),
		check(p.LegalNumber == "" || !blank(p.LegalNumber), "legalNumber", "must not be only spaces"),
		check(p.ParentID != 0 || p.Type.Sign() > 0, "parentReceivableId", "is required for a type that subtracts"),
		checkOptionalID("parentReceivableId", p.ParentID),
		checkOptionalID("clientId", p.ClientID), checkOptionalID("associateId", p.AssociateID),
		check(p.AttachmentURI == "" || absoluteURL(p.AttachmentURI), "attachmentUri", "must be an absolute URL"),
	)
}

// encode checks p, fills in its defaults and returns its body.
func (p *ReceivableParams) encode() ([]byte, error) {
	if err := p.normalize(); err != nil {
		return nil, err
	}
	b := newBody()
	b.text("externalId", p.ExternalID)
	b.id("receivableAccountId", p.AccountID)
	b.text("receivableType", string(p.Type))
	b.amount("amount", p.Amount)
	b.text("currencyCode", p.Currency)
	b.text("legalNumber", p.LegalNumber)
	b.id("parentReceivableId", p.ParentID)
	b.id("clientId", p.ClientID)
	b.id("associateId", p.AssociateID)
	b.text("description", p.Description)
	b.text("externalRoutingCode", p.ExternalRoutingCode)
	b.date("issueDate", p.IssueDate)
	b.date("dueDate", p.DueDate)
	b.date("receivableDate", p.ReceivableDate)
	b.text("attachmentUri", p.AttachmentURI)
	b.object("invoiceData", func() {
		b.text("version", p.InvoiceData.Version)
		b.text("pointOfSale", p.InvoiceData.PointOfSale)
		b.text("quote", p.InvoiceData.Quote)
		b.text("rawDocumentType", p.InvoiceData.RawDocumentType)
		b.text("recipientDocumentType", p.InvoiceData.RecipientDocumentType)
		b.text("authCodeType", p.InvoiceData.AuthCodeType)
		b.text("authCode", p.InvoiceData.AuthCode)
	})
	return b.end()
}

func absoluteURL(s string) bool {
	u, err := url.Parse(s)
	return err == nil && u.IsAbs()
}

func (s *ReceivableService) prepare(ctx context.Context, p *ReceivableParams, opts []CallOption) (write, error) {
	body, err := p.encode()
	if err != nil {
		return write{}, err
	}
	w, err := s.col.c.newCreate(s.col.path, body, identity{resourceWords[p.Type], p.ExternalID, [3]string{p.LegalNumber}}, opts)
	if err == nil && !w.Journaled && p.ExternalID != "" {
		// A legal number guards nothing that was sent before the document had one.
		w.Journaled, err = s.col.c.sender.Remembers(ctx, &w.Request)
	}
	return w, err
}

// Create is POST /receivables. With a legal number it is that one request, and a
// number that the company has already gives a [*DuplicatedLegalNumberError]. It
// does not know other spellings of the number, as [ReceivableService.Ensure] does.
//
// With no legal number it looks first. It returns an identical record however
// old, and an [*IdempotencyKeyReuseError] for one that differs.
func (s *ReceivableService) Create(ctx context.Context, p ReceivableParams, opts ...CallOption) (*Receivable, error) {
	w, err := s.prepare(ctx, &p, opts)
	if err != nil || !w.Journaled {
		return s.col.create(ctx, &w, err)
	}
	result, err := s.once(ctx, &w, &p)
	if err != nil {
		return nil, err
	}
	return s.col.createdOnce(ctx, &w, result, p.Compare, p.compareDetails)
}

// Get is GET /receivables/{id}.
func (s *ReceivableService) Get(ctx context.Context, id int64) (*Receivable, error) {
	return s.col.get(ctx, id, nil)
}

// SetStatus is PATCH /receivables/{id}/status.
func (s *ReceivableService) SetStatus(ctx context.Context, id int64, status ReceivableStatus, opts ...CallOption) (*Receivable, error) {
	return update(ctx, &s.col, http.MethodPatch, id, "/status", &statusBody[ReceivableStatus]{status}, checkText("status", string(status)), opts)
}

// Disable is DELETE /receivables/{id}. The receivable is kept, as DISABLED.
func (s *ReceivableService) Disable(ctx context.Context, id int64, opts ...CallOption) error {
	return s.col.delete(ctx, id, opts)
}

// ReceivableFilter narrows a list of receivables.
type ReceivableFilter struct {
	AccountID, ClientID, ParentID int64
	Status                        ReceivableStatus
	// FromDate and ToDate bound the creation date.
	FromDate, ToDate           time.Time
	FromIssueDate, ToIssueDate Date
	FromDueDate, ToDueDate     Date
}

func (f ReceivableFilter) query() query {
	return query{
		"receivableAccountId": formatID(f.AccountID), "clientId": formatID(f.ClientID),
		"parentReceivableId": formatID(f.ParentID), "status": string(f.Status),
		"fromDate": formatTime(f.FromDate), "toDate": formatTime(f.ToDate),
		"fromIssueDate": f.FromIssueDate.String(), "toIssueDate": f.ToIssueDate.String(),
		"fromDueDate": f.FromDueDate.String(), "toDueDate": f.ToDueDate.String(),
	}
}

func (s *ReceivableService) listing(f ReceivableFilter) listing[Receivable] {
	return listing[Receivable]{path: s.col.path, query: f.query(), keep: func(r *Receivable) bool {
		return matches(f.AccountID, r.AccountID) && matches(f.ParentID, r.ParentID) && matches(f.Status, r.Status)
	}}
}

// List is GET /receivables, newest first.
//
// Like every list, it reads pages ahead side by side and yields each row once.
// If pages shift while it reads, it scans again for the rows it missed, which
// then come out of order and may include new ones. An error is the last thing
// it yields: [ErrListIncomplete] if the rows never add up to the server's count.
func (s *ReceivableService) List(ctx context.Context, f ReceivableFilter) iter.Seq2[*Receivable, error] {
	return list(ctx, s.col.c, s.listing(f))
}

// Count is the length of [ReceivableService.List], for one small request.
func (s *ReceivableService) Count(ctx context.Context, f ReceivableFilter) (int, error) {
	return count(ctx, s.col.c, s.listing(f))
}
