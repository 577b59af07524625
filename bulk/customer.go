package bulk

import (
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
)

// Customer is one row of a customer list: a head office or a branch.
type Customer struct {
	// Line places the row in its source, from 1. It is only reported back.
	Line int

	// Code is the ERP's customer code, and becomes the client's externalId. It may be empty.
	Code  string
	TaxID string
	// BusinessName, DocumentType (empty means CUIT) and Email describe a client that
	// has to be created. Of several addresses, Email's first is used.
	BusinessName string
	DocumentType maxpay.DocumentType
	Email        string
	// The branch's fields and HeadOffice mean what they do in a [Document].
	BranchCode, BranchDescription, BranchAddress string
	HeadOffice                                   bool

	// Skip and Reject let the source rule a row out: it is reported with that
	// reason and never sent. Skip wins over Reject.
	Skip, Reject *Reason
}

// CustomerOptions changes [EnsureCustomers]. The zero value is ready to use.
type CustomerOptions struct {
	// DryRun plans against the server and writes nothing.
	DryRun bool
	// Progress is called as the work advances, never twice at once. It must not block.
	Progress func(Progress)
	// CVUWait is how long to wait for the CVUs, once every account is created. The default is 30 s.
	CVUWait time.Duration
}

// CustomerRow is the outcome of one customer. It is [Created] if its client,
// its account or its code was missing, and [Unknown] while its account has no CVU.
type CustomerRow struct {
	Customer *Customer
	Outcome  Outcome
	// Reason explains the outcome. For a row that is Created or Unchanged it is nil, or a note.
	Reason *Reason
	// ClientID is the stored client, if one is known.
	ClientID int64
	// Account has the CVU and alias to give the customer. It is nil if there is no
	// account, if it is disabled, or if it is not clear whose the row's code is.
	Account *maxpay.Account
}

// CustomerResult has one row for each customer, in their order.
type CustomerResult struct {
	Rows []CustomerRow
	// DryRun says that nothing was written.
	DryRun bool
	// NewClients and NewAccounts count those created, and NewCodes the stored clients
	// that were given their code. In a dry run they count what would be.
	NewClients, NewAccounts, NewCodes int
}

// Summary counts the rows and groups them by reason, as [Result.Summary] does. It has no totals.
func (r *CustomerResult) Summary(maxListed int) outcome.Summary {
	summary := outcome.Summarize(func(yield func(outcome.Row) bool) {
		for _, row := range r.Rows {
			if !yield(outcome.Row{Line: row.Customer.Line, Reason: row.Reason, Category: outcome.Category{Outcome: row.Outcome}}) {
				return
			}
		}
	}, maxListed)
	summary.Totals = nil
	return summary
}
