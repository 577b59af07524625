package bulk

import (
	"cmp"
	"strings"

	"github.com/shopspring/decimal"

	maxpay "github.com/maxpaygo/maxpay-go"
)

// Document is one source row: an invoice, a debit note or a credit note.
type Document struct {
	// Line places the row in its source, from 1. It is only reported back.
	Line int

	// LegalNumber is the document's identity, unique in the company. Left empty,
	// it is ExternalID, with "NC-" or "ND-" before it for a note.
	LegalNumber string
	ExternalID  string
	// Series is the document's letter, or whatever else the source says that tells
	// apart documents with one LegalNumber. It is not sent: it keeps two of them from passing for a repeat.
	Series string
	// ParentLegalNumber names the document that a credit note reduces, in any
	// usual spelling. It may be among the documents or already uploaded.
	ParentLegalNumber string

	Type maxpay.ReceivableType
	// Amount is positive. That of a type which subtracts may also be negative.
	Amount maxpay.Amount
	// Currency is an ISO 4217 code. Empty means ARS, the only one accepted.
	Currency           string
	IssueDate, DueDate maxpay.Date
	// DueDateIsDefault says that DueDate is not the source's own. It is sent with a new record, and [Sync] never edits one to it.
	DueDateIsDefault bool
	Description      string
	// AuthCode is the CAE.
	AuthCode string

	// AccountID names the receivable account. Without it the account is that of
	// the client with TaxID and BranchCode; both are created if missing, the
	// client with BusinessName and DocumentType (empty means CUIT).
	AccountID    int64
	TaxID        string
	BranchCode   string
	BusinessName string
	DocumentType maxpay.DocumentType
	// BranchDescription and BranchAddress describe a branch that has to be
	// created. Max Pay requires both, so BranchCode stands in for an empty one.
	BranchDescription, BranchAddress string
	// HeadOffice says that an empty BranchCode means the head office, and not
	// that the source knows nothing of branches.
	HeadOffice bool
	// CustomerCode names the buyer of a document that has no AccountID and no TaxID.
	// It is the client's externalId, which [EnsureCustomers] sets.
	CustomerCode string

	// Skip and Reject let the source rule a row out: it is reported with that
	// reason and never sent. Skip wins over Reject, except that [Sync] does not
	// disable or pay the record of a row that has a Reject. Note is only reported.
	Skip, Reject, Note *Reason
	// Annulled, beside Skip, says that the source has cancelled the document. If it
	// is stored and still stands, its row is a conflict, or [Sync] disables it.
	Annulled bool
	// Paid, beside Skip, says that the source has collected the document. [Sync] sets its record to PAID.
	Paid bool
	// Outstanding says that the source shows the document as still open, by its status or its balance.
	// Such a credit note is credit that the customer has yet to use, so [Sync] does not pay it with its invoice.
	Outstanding bool
}

const pesos = "ARS"

func (d *Document) currency() string { return cmp.Or(d.Currency, pesos) }

// buyerCode returns the customer code if nothing else names the buyer.
func (d *Document) buyerCode() string {
	if d.AccountID != 0 || d.TaxID != "" {
		return ""
	}
	return strings.TrimSpace(d.CustomerCode)
}

// SignedAmount is the document's effect on the debt: negative for a type that subtracts.
func (d *Document) SignedAmount() decimal.Decimal {
	if d.Type.Sign() < 0 {
		return d.Amount.Abs().Decimal().Neg()
	}
	return d.Amount.Decimal()
}
