package maxpaytest

import (
	"cmp"
	"time"

	"github.com/go-json-experiment/json"
)

// Receivable is an invoice, a debt, or a note against one. Its Amount is
// positive whatever its Type, and its dates are YYYY-MM-DD.
type Receivable struct {
	ID                  int64        `json:"id"`
	AccountID           int64        `json:"receivableAccountId"`
	Amount              Cents        `json:"amount"`
	CurrencyCode        string       `json:"currencyCode"`
	Type                string       `json:"receivableType"`
	Status              string       `json:"status"`
	ClientID            int64        `json:"clientId,omitzero"`
	AssociateID         int64        `json:"associateId,omitzero"`
	ParentID            int64        `json:"parentReceivableId,omitzero"`
	LegalNumber         string       `json:"legalNumber,omitzero"`
	ExternalID          string       `json:"externalId,omitzero"`
	Description         string       `json:"description,omitzero"`
	ExternalRoutingCode string       `json:"externalRoutingCode,omitzero"`
	IssueDate           string       `json:"issueDate,omitzero"`
	DueDate             string       `json:"dueDate,omitzero"`
	ReceivableDate      string       `json:"receivableDate"`
	AttachmentURI       string       `json:"attachmentUri,omitzero"`
	InvoiceData         *InvoiceData `json:"invoiceData,omitzero"`
	CreationDate        time.Time    `json:"creationDate"`
	ModificationDate    time.Time    `json:"modificationDate"`
}

// InvoiceData is a receivable's fiscal detail.
type InvoiceData struct {
	Version               string `json:"version,omitzero"`
	PointOfSale           string `json:"pointOfSale,omitzero"`
	Quote                 string `json:"quote,omitzero"`
	RawDocumentType       string `json:"rawDocumentType,omitzero"`
	RecipientDocumentType string `json:"recipientDocumentType,omitzero"`
	AuthCodeType          string `json:"authCodeType,omitzero"`
	AuthCode              string `json:"authCode,omitzero"`
}

var receivableTypes = []string{
	"INVOICE", "DEBT", "CREDIT_NOTE", "MISSING_PRODUCT", "RETURN_PRODUCT", "BROKEN_PRODUCT", "ADJUSTMENT", "RETENTION",
}

func (r *Receivable) addsDebt() bool { return r.Type == "INVOICE" || r.Type == "DEBT" }

func (r *Receivable) isOpen() bool {
	return r.Status == pending || r.Status == paid || r.Status == expired
}

func (r *Receivable) signedAmount() Cents {
	if r.addsDebt() {
		return r.Amount
	}
	return -r.Amount
}

// pendingAmount is the receivable's share of its account's.
func (r *Receivable) pendingAmount() Cents {
	if r.Status != pending {
		return 0
	}
	return r.signedAmount()
}

type receivableJSON struct {
	*Receivable
	AssociateID         *int64  `json:"associateId"`
	ParentID            *int64  `json:"parentReceivableId"`
	ExternalRoutingCode *string `json:"externalRoutingCode"`
	AttachmentURI       *string `json:"attachmentUri"`
}

func (s *Server) viewReceivable(stored *Receivable) receivableJSON {
	r := *stored
	r.ExternalID = s.visibleExternalID(stored)
	return receivableJSON{&r, orNull(&r.AssociateID), orNull(&r.ParentID), orNull(&r.ExternalRoutingCode), orNull(&r.AttachmentURI)}
}

func (s *Server) visibleExternalID(r *Receivable) string {
	if s.behavior.DropExternalID {
		return ""
	}
	return r.ExternalID
}

type receivableInput struct{ Receivable }

func (in *receivableInput) check(v *invalidParams) {
	v.serverSet(in.ID, in.Status, in.CreationDate, in.ModificationDate)
	v.id("receivableAccountId", in.AccountID)
	v.amount(in.Amount)
	v.oneOf("currencyCode", in.CurrencyCode, pesos)
	v.oneOf("receivableType", in.Type, receivableTypes...)
	v.date("issueDate", in.IssueDate)
	v.date("dueDate", in.DueDate)
	v.date("receivableDate", in.ReceivableDate)
	v.link("attachmentUri", in.AttachmentURI)
}

func hasLegalNumber(body []byte) bool {
	var r Receivable
	return json.Unmarshal(body, &r) == nil && r.LegalNumber != ""
}

func (s *Server) createReceivable(_ *call, in *receivableInput) reply {
	r, p := s.acceptReceivable(&in.Receivable)
	if p != nil {
		return p.reply()
	}
	return created("receivables", r.ID, s.viewReceivable(r))
}

// acceptReceivable applies the rules of a create, single or in a batch.
func (s *Server) acceptReceivable(r *Receivable) (*Receivable, *problem) {
	if p := s.checkReferences(r); p != nil {
		return nil, p
	}
	account := s.accounts.get(r.AccountID)
	switch {
	case account.Status == disabled:
		return nil, unprocessable("receivable-account-disabled", "The account is disabled.")
	case account.Status == provisioning && s.behavior.RefuseProvisioning != 0:
		return nil, refusal(s.behavior.RefuseProvisioning, "receivable-account-not-active", "The account is still being provisioned.")
	case r.AssociateID != 0 && account.AssociateID != 0 && r.AssociateID != account.AssociateID:
		return nil, conflict("associate-mismatch", "The account has another associate.", 0)
	}
	if p := s.checkParent(r); p != nil {
		return nil, p
	}
	if r.AssociateID != 0 {
		if p := s.attachAssociate(account, r.AssociateID); p != nil {
			return nil, p
		}
	}
	stored := s.insertReceivable(*r, s.stamp())
	s.emitReceivable("receivable.created", stored)
	return stored, nil
}

// checkReferences holds the rules that not even seeding may break.
func (s *Server) checkReferences(r *Receivable) *problem {
	if s.accounts.get(r.AccountID) == nil {
		return notFound("receivable account")
	}
	if existing := s.receivableByNumber[r.LegalNumber]; existing != nil {
		return duplicatedLegalNumber(s.unpromisedID(existing.ID))
	}
	if r.ParentID != 0 && s.receivables.get(r.ParentID) == nil {
		return notFound("parent receivable")
	}
	return s.checkOwners(r.ClientID, r.AssociateID)
}

func (s *Server) checkParent(r *Receivable) *problem {
	switch parent := s.receivables.get(r.ParentID); {
	case parent == nil && r.addsDebt():
	case parent == nil:
		return unprocessable("missing-parent-receivable", "This type needs parentReceivableId.")
	case parent.AccountID != r.AccountID:
		return unprocessable("parent-receivable-different-account", "The parent is on another account.")
	case !parent.addsDebt():
		return unprocessable("parent-receivable-invalid-type", "The parent must be an INVOICE or a DEBT.")
	case !parent.isOpen():
		return unprocessable("parent-receivable-not-modifiable", "The parent is "+parent.Status+".")
	}
	return nil
}

func (s *Server) insertReceivable(r Receivable, at time.Time) *Receivable {
	account := s.accounts.get(r.AccountID)
	r.ID, r.CreationDate, r.ModificationDate = s.receivables.nextID(), at, at
	r.Status = cmp.Or(r.Status, pending)
	s.fillDefaults(&r)
	stored := s.receivables.insert(r, at)
	if r.LegalNumber != "" {
		put(&s.receivableByNumber, r.LegalNumber, stored)
	}
	s.receivablesByAccount.catchUp()
	account.PendingAmount += r.pendingAmount()
	s.watchDueDate(stored)
	return stored
}

func (s *Server) fillDefaults(r *Receivable) {
	r.ClientID = cmp.Or(r.ClientID, s.accounts.get(r.AccountID).ClientID)
	if r.ReceivableDate == "" {
		r.ReceivableDate = r.CreationDate.Format(time.DateOnly)
	}
}

func (s *Server) emitReceivable(event string, r *Receivable) {
	s.emit(event, func() any { return map[string]receivableJSON{"receivable": s.viewReceivable(r)} })
}

func (s *Server) getReceivable(c *call) reply {
	return found(s.viewReceivable(s.receivables.get(c.id)))
}

func (s *Server) listReceivables(c *call) reply {
	q := s.parseQuery(c, "receivableAccountId", "status", "parentReceivableId", "clientId",
		"fromDate", "toDate", "fromIssueDate", "toIssueDate", "fromDueDate", "toDueDate")
	return s.receivablePage(q, q.number("receivableAccountId"))
}

func (s *Server) listAccountReceivables(c *call) reply {
	return s.receivablePage(s.parseQuery(c), c.id)
}

func (s *Server) receivablePage(q *query, accountID int64) reply {
	l := listOf(q, s.receivables.sorted())
	if number := q.Get("legalNumber"); number != "" {
		l.rows = nil
		if r := s.receivableByNumber[number]; r != nil {
			l.rows = []entry[Receivable]{{r.CreationDate.Unix(), r}}
		}
	}
	whereIndexed(l, q.Get("externalId"), &s.receivablesByExternalID)
	whereIndexed(l, q.number("parentReceivableId"), &s.receivablesByParent)
	whereIndexed(l, accountID, &s.receivablesByAccount)
	whereIndexed(l, q.number("clientId"), &s.receivablesByClient)
	where(l, q.oneOf("status", pending, paid, expired, settled, disabled), func(r *Receivable) string { return r.Status })
	where(l, q.Get("receivableType"), func(r *Receivable) string { return r.Type })
	l.between()
	l.datesBetween("fromIssueDate", "toIssueDate", func(r *Receivable) string { return r.IssueDate })
	l.datesBetween("fromDueDate", "toDueDate", func(r *Receivable) string { return r.DueDate })
	return page(s, l, s.viewReceivable)
}
