package maxpay

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/maxpaygo/maxpay-go/internal/check"
	"github.com/maxpaygo/maxpay-go/internal/diff"
	"github.com/maxpaygo/maxpay-go/internal/lenient"
	"github.com/maxpaygo/maxpay-go/internal/lookup"
	"github.com/maxpaygo/maxpay-go/internal/paging"
	"github.com/maxpaygo/maxpay-go/internal/rest"
	"github.com/maxpaygo/maxpay-go/internal/samedoc"
	"github.com/maxpaygo/maxpay-go/internal/wire"
)

// ReceivableService is /receivables: invoices, debts and the notes that reduce them.
type ReceivableService struct {
	c *Client
}

func newReceivableService(c *Client) *ReceivableService {
	res := addResource[Receivable](c, "/receivables")
	documents := lookup.NewDocuments(lookup.DocumentSource[Receivable]{
		Sender: res.Sender, List: res.Paged(nil), Get: res.GetIfThere,
		Document: (*Receivable).document, IsVoid: (*Receivable).isDisabled, BuyerAccounts: c.Accounts.ofSameBuyer,
		RecordKey: func(id int64) string { // a stored format
			return identity{resource: "record", businessKey: [3]string{wire.ID(id)}}.key(c.company, 0)
		},
	})
	res.Editing = documents.Refile
	addPart(c, documents)
	return &ReceivableService{c}
}

// documentsOf returns the client's way to find a receivable by any of its names.
func documentsOf(c *Client) *lookup.Documents[Receivable] {
	return partOf[*lookup.Documents[Receivable]](c)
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
func (r *Receivable) isDisabled() bool   { return r.Status == ReceivableDisabled }

func (r *Receivable) document() samedoc.Document {
	return samedoc.Document{
		AccountID: r.AccountID, Type: string(r.Type), LegalNumber: r.LegalNumber, ExternalID: r.ExternalID,
		Cents: r.Amount.Cents(), IssueDate: r.IssueDate.String(),
	}
}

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
		check.ID("receivableAccountId", p.AccountID),
		check.That(p.Type.Sign() != 0, "receivableType", "is required, and must be one of the documented types"),
		check.Amount(p.Amount.cents),
		check.Currency(&p.Currency),
		check.That(p.LegalNumber == "" || !check.IsBlank(p.LegalNumber), "legalNumber", "must not be only spaces"),
		check.That(p.ParentID != 0 || p.Type.Sign() > 0, "parentReceivableId", "is required for a type that subtracts"),
		check.OptionalID("parentReceivableId", p.ParentID),
		check.OptionalID("clientId", p.ClientID), check.OptionalID("associateId", p.AssociateID),
		check.That(p.AttachmentURI == "" || absoluteURL(p.AttachmentURI), "attachmentUri", "must be an absolute URL"),
	)
}

// encode checks p, fills in its defaults and returns its body.
func (p *ReceivableParams) encode() ([]byte, error) {
	if err := p.normalize(); err != nil {
		return nil, err
	}
	var invoiceData wire.Body
	invoiceData.Text("version", p.InvoiceData.Version)
	invoiceData.Text("pointOfSale", p.InvoiceData.PointOfSale)
	invoiceData.Text("quote", p.InvoiceData.Quote)
	invoiceData.Text("rawDocumentType", p.InvoiceData.RawDocumentType)
	invoiceData.Text("recipientDocumentType", p.InvoiceData.RecipientDocumentType)
	invoiceData.Text("authCodeType", p.InvoiceData.AuthCodeType)
	invoiceData.Text("authCode", p.InvoiceData.AuthCode)

	var b wire.Body
	b.Text("externalId", p.ExternalID)
	b.ID("receivableAccountId", p.AccountID)
	b.Text("receivableType", string(p.Type))
	b.Raw("amount", p.Amount.String())
	b.Text("currencyCode", p.Currency)
	b.Text("legalNumber", p.LegalNumber)
	b.ID("parentReceivableId", p.ParentID)
	b.ID("clientId", p.ClientID)
	b.ID("associateId", p.AssociateID)
	b.Text("description", p.Description)
	b.Text("externalRoutingCode", p.ExternalRoutingCode)
	b.Text("issueDate", p.IssueDate.String())
	b.Text("dueDate", p.DueDate.String())
	b.Text("receivableDate", p.ReceivableDate.String())
	b.Text("attachmentUri", p.AttachmentURI)
	b.Object("invoiceData", invoiceData)
	return b.Bytes()
}

func (p *ReceivableParams) document() samedoc.Document {
	return samedoc.Document{
		AccountID: p.AccountID, Type: string(p.Type), LegalNumber: p.LegalNumber, ExternalID: p.ExternalID,
		Cents: p.Amount.Cents(), IssueDate: p.IssueDate.String(),
	}
}

func absoluteURL(s string) bool {
	u, err := url.Parse(s)
	return err == nil && u.IsAbs()
}

func (s *ReceivableService) prepare(ctx context.Context, p *ReceivableParams, opts []CallOption) (rest.Write, error) {
	body, err := p.encode()
	if err != nil {
		return rest.Write{}, err
	}
	id := identity{resourceWords[p.Type], p.ExternalID, [3]string{p.LegalNumber}}
	w, err := s.c.newCreate(resource[Receivable](s.c).Path, body, id, opts)
	if err != nil {
		return w, err
	}
	if !w.Journaled && p.ExternalID != "" {
		if w.HasOwnKey {
			w.EntryKey = id.key(s.c.company, 0)
		}
		// A legal number guards nothing that was sent before the document had one.
		w.Journaled, err = s.c.api.Sender.Remembers(ctx, &w.Request)
		if err != nil {
			return w, err
		}
	}
	err = s.c.fileByExternalID(ctx, &w, id)
	return w, err
}

// Create is POST /receivables. With a legal number it is that one request, and a
// number that the company has already gives a [*DuplicatedLegalNumberError]. It
// does not know other spellings of the number, as [ReceivableService.Ensure] does.
//
// With no legal number it looks first. It returns an identical record however
// old, and an [*IdempotencyKeyReuseError] for one that differs.
func (s *ReceivableService) Create(ctx context.Context, p ReceivableParams, opts ...CallOption) (_ *Receivable, err error) {
	ctx, call := s.c.api.StartCall(ctx, "Receivables.Create")
	defer call.End(&err)
	w, err := s.prepare(ctx, &p, opts)
	if err != nil {
		return nil, err
	}
	if !w.Journaled {
		return resource[Receivable](s.c).Create(ctx, w)
	}
	result, err := s.once(ctx, w, &p)
	if err != nil {
		return nil, err
	}
	return asReplay(ctx, resource[Receivable](s.c), w, result, p.Compare, p.compareDetails)
}

// Get is GET /receivables/{id}.
func (s *ReceivableService) Get(ctx context.Context, id int64) (*Receivable, error) {
	return resource[Receivable](s.c).Get(ctx, id, nil)
}

// SetStatus is PATCH /receivables/{id}/status, whatever the status is now. See [ReceivableService.MarkPaid].
func (s *ReceivableService) SetStatus(ctx context.Context, id int64, status ReceivableStatus, opts ...CallOption) (*Receivable, error) {
	return resource[Receivable](s.c).SetStatus(ctx, http.MethodPatch, id, string(status), opts)
}

// Disable is DELETE /receivables/{id}. The receivable is kept, as DISABLED,
// and its notes are left as they are. See [ReceivableService.Annul].
func (s *ReceivableService) Disable(ctx context.Context, id int64, opts ...CallOption) error {
	return resource[Receivable](s.c).Delete(ctx, id, opts)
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

func (f ReceivableFilter) query() wire.Query {
	return wire.Query{
		"receivableAccountId": wire.ID(f.AccountID), "clientId": wire.ID(f.ClientID),
		"parentReceivableId": wire.ID(f.ParentID), "status": string(f.Status),
		"fromDate": wire.Time(f.FromDate), "toDate": wire.Time(f.ToDate),
		"fromIssueDate": f.FromIssueDate.String(), "toIssueDate": f.ToIssueDate.String(),
		"fromDueDate": f.FromDueDate.String(), "toDueDate": f.ToDueDate.String(),
	}
}

func (f ReceivableFilter) forList() rest.Filter[Receivable] {
	return rest.Filter[Receivable]{Query: f.query(), Keep: func(r *Receivable) bool {
		return wire.Passes(f.AccountID, r.AccountID) && wire.Passes(f.ParentID, r.ParentID) && wire.Passes(f.Status, r.Status)
	}}
}

// List is GET /receivables, newest first.
//
// Like every list, it reads pages ahead side by side and yields each row once.
// If pages shift while it reads, it scans again for the rows it missed, which
// then come out of order and may include new ones. An error is the last thing
// it yields: [ErrListIncomplete] if the rows never add up to the server's count.
func (s *ReceivableService) List(ctx context.Context, f ReceivableFilter) iter.Seq2[*Receivable, error] {
	return resource[Receivable](s.c).List(ctx, f.forList())
}

// Count is the length of [ReceivableService.List], for one small request.
func (s *ReceivableService) Count(ctx context.Context, f ReceivableFilter) (int, error) {
	return resource[Receivable](s.c).Count(ctx, f.forList())
}

// provisioningPatience is how long Ensure waits for an account's CVU, as a
// server may refuse receivables until then.
const provisioningPatience = 30 * time.Second

// Compare returns the fields on which r is not the receivable that p describes:
// account, type, amount, currency, legal number in any spelling if p has one,
// external id if both have one, parent, and the status if r was cancelled. Dates
// and descriptions do not count.
func (p *ReceivableParams) Compare(r *Receivable) []Difference {
	diffs := slices.Concat(
		diff.Field("receivableAccountId", r.AccountID, p.AccountID),
		diff.Field("receivableType", r.Type, p.Type),
		diff.Field("amount", r.Amount, p.Amount),
		diff.Field("currencyCode", r.Currency, cmp.Or(p.Currency, check.DefaultCurrency)),
	)
	if p.numberDiffers(r) {
		diffs = append(diffs, diff.Field("legalNumber", r.LegalNumber, p.LegalNumber)...)
	}
	if r.ExternalID != "" {
		diffs = append(diffs, diff.IfGiven("externalId", strings.TrimSpace(r.ExternalID), strings.TrimSpace(p.ExternalID))...)
	}
	return slices.Concat(diffs, diff.Field("parentReceivableId", r.ParentID, p.ParentID), diff.Void(r.isDisabled(), r.Status))
}

func (p *ReceivableParams) numberDiffers(r *Receivable) bool {
	if p.LegalNumber == r.LegalNumber {
		return false
	}
	l := samedoc.Compare(p.document(), r.document(), true)
	if p.LegalNumber == "" {
		return l == samedoc.UnclearSeries
	}
	isOurNumber := l.Same() || l == samedoc.OtherAmount
	return r.LegalNumber == "" || !isOurNumber
}

// compareDetails is for Create, to which a repeat with another text or date is another body.
func (p *ReceivableParams) compareDetails(r *Receivable) []Difference {
	return slices.Concat(
		diff.IfGiven("description", r.Description, p.Description),
		diff.IfGiven("issueDate", r.IssueDate, p.IssueDate),
		diff.IfGiven("dueDate", r.DueDate, p.DueDate),
		diff.IfGiven("receivableDate", r.ReceivableDate, p.ReceivableDate),
		diff.IfGiven("clientId", r.ClientID, p.ClientID),
		diff.IfGiven("associateId", r.AssociateID, p.AssociateID),
		diff.IfGiven("externalRoutingCode", r.ExternalRoutingCode, p.ExternalRoutingCode),
		diff.IfGiven("attachmentUri", r.AttachmentURI, p.AttachmentURI),
		diff.IfGiven("invoiceData", r.InvoiceData, p.InvoiceData),
	)
}

// Ensure returns the receivable that p describes, and creates it if it is not
// stored. It is safe to repeat for ever, and it needs LegalNumber or ExternalID.
//
// It lists first, so it finds the document by either name and in any spelling,
// whoever stored it. A record that differs by [ReceivableParams.Compare] is a
// [*MismatchError], and two live records are a [*DuplicateError]. Give IssueDate
// if you can: without it, a client's first call reads the company's whole list.
func (s *ReceivableService) Ensure(ctx context.Context, p ReceivableParams, opts ...CallOption) (receivable *Receivable, created bool, err error) {
	ctx, call := s.c.api.StartCall(ctx, "Receivables.Ensure")
	defer call.End(&err)
	w, err := s.prepare(ctx, &p, opts)
	if err != nil {
		return nil, false, err
	}
	if p.ExternalID == "" && p.LegalNumber == "" {
		return nil, false, check.Invalid("externalId", "or legalNumber is required, to look the receivable up by")
	}
	result, err := s.once(ctx, w, &p)
	if _, taken := legalNumberHolder(err); taken && w.Journaled {
		holder, _ := s.findHolder(ctx, &p) // without it, the 409 is the answer
		if holder != nil {
			result, err = lookup.Result[Receivable]{Record: holder}, nil
		}
	}
	if err != nil {
		return nil, false, err
	}
	return resource[Receivable](s.c).VerifyResult(result, p.Compare)
}

// once returns p's record, and stores it if there is none.
func (s *ReceivableService) once(ctx context.Context, w rest.Write, p *ReceivableParams) (lookup.Result[Receivable], error) {
	if p.ExternalID == "" && p.LegalNumber == "" && !s.c.api.Sender.HasJournal() {
		return lookup.Result[Receivable]{}, s.c.requireJournal("a receivable with no ExternalID and no LegalNumber")
	}
	// Only a journal keeps a later call from sending it under new credentials while an earlier copy can still arrive.
	if p.LegalNumber == "" && s.c.rotates && !s.c.api.Sender.HasJournal() {
		return lookup.Result[Receivable]{}, s.c.requireJournal("with Config.Credentials, a receivable with no LegalNumber")
	}
	done := documentsOf(s.c).Expect()
	defer done()
	op := resource[Receivable](s.c).Lookup(w, p.Compare, func(r *Receivable) bool { return documentsOf(s.c).CanBe(p.document(), r) })
	if p.ExternalID != "" || p.LegalNumber != "" {
		op.Find = func(ctx context.Context, skip []int64) (lookup.Found[Receivable], error) { return s.find(ctx, p, skip) }
	}

	var result lookup.Result[Receivable]
	var err error
	if w.Journaled {
		op.BeforeSend = func(ctx context.Context) error { return s.beforeUnguardedSend(ctx, w, p) }
		op.WasGuarded = func(r *Receivable) bool { return r.LegalNumber != "" }
		op.AnyUnnamed = func() bool {
			_, seen := documentsOf(s.c).AnyUnnamed(string(p.Type))
			return seen
		}
		result, err = op.Once(ctx)
	} else {
		result, err = op.OnceGuarded(ctx, func(ctx context.Context) (*Receivable, bool, error) { return s.sendNumbered(ctx, w, p) })
	}
	if err != nil {
		return result, err
	}
	mayBeEarlierRevision := len(w.Supersedes) > 0 && !result.Created && !result.Posted
	if !mayBeEarlierRevision && len(p.Compare(result.Record)) == 0 {
		documentsOf(s.c).NoteOwner(ctx, w.JournalKey(), p.document(), result.Record)
	}
	if !result.Sent {
		return result, nil
	}
	// An upload may have stored the document under another name since the look-up.
	return result, op.CheckAlone(ctx, result.Record)
}

// earlyUpload is how many days before its issue date a record that shows no such date is looked for.
const earlyUpload = 10

// find searches the lists where p's records can be. With no issue date they can be anywhere.
func (s *ReceivableService) find(ctx context.Context, p *ReceivableParams, skip []int64) (lookup.Found[Receivable], error) {
	if p.IssueDate.IsZero() {
		return documentsOf(s.c).Find(ctx, p.document(), nil, skip)
	}
	narrow := func(ctx context.Context) ([]paging.List[Receivable], error) {
		accountIDs, err := s.c.Accounts.ofSameBuyer(ctx, p.AccountID)
		lists := []paging.List[Receivable]{resource[Receivable](s.c).Paged(ReceivableFilter{FromIssueDate: p.IssueDate, ToIssueDate: p.IssueDate}.query())}
		for _, id := range accountIDs {
			lists = append(lists, resource[Receivable](s.c).Paged(ReceivableFilter{AccountID: id}.query()))
		}
		if p.LegalNumber == "" {
			recent := ReceivableFilter{FromDate: p.IssueDate.AddDays(-earlyUpload).Time(lenient.Argentina)}
			lists = append(lists, resource[Receivable](s.c).PagedByExternalID(recent.query(), p.ExternalID))
		}
		return lists, err
	}
	return documentsOf(s.c).Find(ctx, p.document(), narrow, skip)
}

func (s *ReceivableService) beforeUnguardedSend(ctx context.Context, w rest.Write, p *ReceivableParams) error {
	id, anyUnnamed := documentsOf(s.c).AnyUnnamed(string(p.Type))
	if anyUnnamed && !s.c.api.Sender.HasJournal() {
		return w.Unknown(fmt.Errorf("the server shows no externalId, so this may be an edit of record %d or of another; "+
			"set Config.Journal, or give it a LegalNumber: %w", id, ErrUnsettled))
	}
	// A refusal could be stored under the key for a day, and no other key is safe here.
	if !documentsOf(s.c).HasRecords(p.AccountID) {
		return s.awaitAccount(ctx, p.AccountID)
	}
	return nil
}

func (s *ReceivableService) sendNumbered(ctx context.Context, w rest.Write, p *ReceivableParams) (*Receivable, bool, error) {
	return resource[Receivable](s.c).SendGuarded(ctx, w, rest.Guard[Receivable]{
		Holder: legalNumberHolder,
		Find:   func(ctx context.Context) (*Receivable, error) { return s.findHolder(ctx, p) },
		BeforeResend: func(ctx context.Context, failure error) (*Receivable, error) {
			return s.beforeResend(ctx, w, p, failure)
		},
	})
}

func legalNumberHolder(err error) (id int64, taken bool) {
	if e, ok := errors.AsType[*DuplicatedLegalNumberError](err); ok {
		return e.ExistingResourceID, true
	}
	return 0, false
}

// beforeResend deals with what a resend under another key would not mend, or would make worse.
func (s *ReceivableService) beforeResend(ctx context.Context, w rest.Write, p *ReceivableParams, failure error) (*Receivable, error) {
	reuse, reused := errors.AsType[*IdempotencyKeyReuseError](failure)
	status := rest.StatusOf(failure)
	if !reused && (status == http.StatusConflict || status == http.StatusUnprocessableEntity) {
		return nil, s.awaitAccount(ctx, p.AccountID)
	}
	if !reused || p.ExternalID == "" {
		return nil, nil
	}

	// The key's first use may have stored this document under another legal number, or none.
	if reuse.ExistingResourceID > 0 {
		r, err := s.Get(ctx, reuse.ExistingResourceID)
		if err != nil || r.isDisabled() {
			return nil, err
		}
		return r, nil
	}
	anywhere := *p
	anywhere.IssueDate = Date{}
	found, err := s.find(ctx, &anywhere, nil)
	for _, r := range slices.Concat(found.Same, found.Contested) {
		if !r.isDisabled() {
			return r, nil
		}
	}
	if len(found.Unnamed) > 0 {
		return nil, w.Unknown(fmt.Errorf("record %d shows no name, and may be this one: %w", found.Unnamed[0].ID, ErrUnsettled))
	}
	return nil, err
}

// awaitAccount gives an account time to become active. Whatever else is the
// matter with it, the server's answer to the receivable will say.
func (s *ReceivableService) awaitAccount(ctx context.Context, id int64) error {
	bounded, cancel := context.WithTimeout(ctx, provisioningPatience)
	defer cancel()
	_, _ = s.c.Accounts.WaitUntilActive(bounded, id)
	return ctx.Err()
}

// findHolder looks for p's legal number where it nearly always is, and then everywhere.
func (s *ReceivableService) findHolder(ctx context.Context, p *ReceivableParams) (*Receivable, error) {
	for _, issueDate := range []Date{p.IssueDate, {}} {
		sought := *p
		sought.IssueDate = issueDate
		found, err := s.find(ctx, &sought, nil)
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
func (s *ReceivableService) FindByLegalNumber(ctx context.Context, legalNumber string, f ReceivableFilter) (_ *Receivable, err error) {
	ctx, call := s.c.api.StartCall(ctx, "Receivables.FindByLegalNumber")
	defer call.End(&err)
	if err := check.Text("legalNumber", legalNumber); err != nil {
		return nil, err
	}
	passes := f.forList().Keep
	rows := resource[Receivable](s.c).Paged(f.query()).Complete(ctx)
	return orNotFound(rest.First(rows, func(r *Receivable) bool { return r.LegalNumber == legalNumber && passes(r) }))
}

// FindByExternalID returns the newest receivable of type t with that external
// id, or [ErrNotFound]. It reads the list: narrow that with f. A server that
// drops externalId finds nothing, so do not use it to decide on a create: use Ensure.
func (s *ReceivableService) FindByExternalID(ctx context.Context, t ReceivableType, externalID string, f ReceivableFilter) (_ *Receivable, err error) {
	ctx, call := s.c.api.StartCall(ctx, "Receivables.FindByExternalID")
	defer call.End(&err)
	if err := cmp.Or(check.Text("receivableType", string(t)), check.That(externalID != "", "externalId", "is required")); err != nil {
		return nil, err
	}
	rows := resource[Receivable](s.c).PagedByExternalID(f.query(), externalID).Complete(ctx)
	return orNotFound(rest.First(rows, func(r *Receivable) bool { return r.Type == t && r.ExternalID == externalID }))
}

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
	return resource[Receivable](s.c).Edit(ctx, id, rest.Edit[Receivable]{Form: receivableForm, Change: change, Allow: allow}, opts)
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
	return resource[Receivable](s.c).Move(ctx, id, toPaid, opts)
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
	return resource[Receivable](s.c).Edit(ctx, id, rest.Edit[Receivable]{Form: receivableForm, Change: change}, opts)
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

var toDisabled = rest.Transition[Receivable]{
	Method: http.MethodDelete, Status: (*Receivable).statusText, Ends: []string{string(ReceivableDisabled)},
}

// Annul disables a receivable and its notes, with DELETE /receivables/{id}, and reads
// each back. It returns the ids of those that it disabled, with an error too.
//
// The notes go first, so that none is left reducing a debt that is gone. Wherever a call
// stops, another finishes the work. If the receivable or one of its notes is PAID or SETTLED,
// nothing is written, and the error is a [*ReceivableClosedError].
func (s *ReceivableService) Annul(ctx context.Context, id int64, opts ...CallOption) (disabled []int64, err error) {
	ctx, call := s.c.api.StartCall(ctx, "Receivables.Annul")
	defer call.End(&err)
	parent, err := s.readToAnnul(ctx, id, opts)
	if err != nil {
		return nil, err
	}
	notes, err := s.notesOf(ctx, parent)
	if err != nil {
		return nil, err
	}
	disabled, err = s.disableAll(ctx, append(notes, parent), id, opts)
	if err != nil || parent.isDisabled() {
		return disabled, err
	}

	// The server took new notes until the parent was disabled.
	notes, err = s.notesOf(ctx, parent)
	if err != nil {
		return disabled, fmt.Errorf("%w: receivable %d is disabled, but its notes could not be listed again: %w", ErrOutcomeUnknown, id, err)
	}
	late, err := s.disableAll(ctx, notes, id, opts)
	return append(disabled, late...), err
}

// AnnulListed is [ReceivableService.Annul] for a caller that has listed the notes already,
// perhaps to have them approved. It disables the receivable and those notes, and looks for no others.
func (s *ReceivableService) AnnulListed(ctx context.Context, id int64, noteIDs []int64, opts ...CallOption) (disabled []int64, err error) {
	ctx, call := s.c.api.StartCall(ctx, "Receivables.AnnulListed")
	defer call.End(&err)
	parent, err := s.readToAnnul(ctx, id, opts)
	if err != nil {
		return nil, err
	}
	var notes []*Receivable
	for _, noteID := range noteIDs {
		note, err := s.Get(ctx, noteID)
		if err != nil {
			return nil, err
		}
		if note.ParentID != id {
			return nil, check.Invalid("noteIDs", fmt.Sprintf("has %d, which is not a note of receivable %d", noteID, id))
		}
		notes = append(notes, note)
	}
	return s.disableAll(ctx, append(notes, parent), id, opts)
}

// readToAnnul checks the options first, as the notes are written before they are used.
func (s *ReceivableService) readToAnnul(ctx context.Context, id int64, opts []CallOption) (*Receivable, error) {
	if err := rest.CheckChangeOptions(opts); err != nil {
		return nil, err
	}
	return s.Get(ctx, id)
}

// notesOf leaves out a debit note that names parent, which is a debt of its own.
func (s *ReceivableService) notesOf(ctx context.Context, parent *Receivable) ([]*Receivable, error) {
	if parent.Type.Sign() < 0 {
		return nil, nil
	}
	var notes []*Receivable
	for r, err := range s.List(ctx, ReceivableFilter{AccountID: parent.AccountID, ParentID: parent.ID}) {
		if err != nil {
			return nil, err
		}
		if r.Type.Sign() <= 0 {
			notes = append(notes, r)
		}
	}
	return notes, nil
}

// disableAll disables records that have just been read, in order, unless one of them is closed.
// A caller's key names one request, so only the record with parentID gets opts.
func (s *ReceivableService) disableAll(ctx context.Context, records []*Receivable, parentID int64, opts []CallOption) (disabled []int64, err error) {
	var standing []*Receivable
	for _, r := range records {
		if r.isDisabled() {
			continue
		}
		if err := r.checkOpen(); err != nil {
			return nil, err
		}
		standing = append(standing, r)
	}
	for _, r := range standing {
		var own []CallOption
		if r.ID == parentID {
			own = opts
		}
		if _, err := resource[Receivable](s.c).WriteStatus(ctx, r.ID, toDisabled, own); err != nil {
			return disabled, err
		}
		disabled = append(disabled, r.ID)
	}
	return disabled, nil
}
