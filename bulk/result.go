package bulk

import (
	"cmp"
	"slices"

	"github.com/shopspring/decimal"

	maxpay "github.com/maxpaygo/maxpay-go"
)

// Outcome is how a row ended.
type Outcome string

const (
	// Created is a row that was missing and is now stored. In a dry run, one that would be created.
	Created Outcome = "created"
	// Unchanged is a row that was stored already, with the same content.
	Unchanged Outcome = "unchanged"
	// Conflict is a row whose document is stored with other content.
	Conflict Outcome = "conflict"
	// Rejected is a row that cannot be stored as it is.
	Rejected Outcome = "rejected"
	// Skipped is a row that is left out on purpose.
	Skipped Outcome = "skipped"
	// Unknown is a row that was sent and not confirmed. Uploading it again is safe.
	Unknown Outcome = "unknown"
	// NotAttempted is a row that was not sent. From [Check], one that is ready to be.
	NotAttempted Outcome = "notAttempted"
)

// Row is the outcome of one document.
type Row struct {
	Document *Document
	Outcome  Outcome
	// Reason explains the outcome. For a row that is Created or Unchanged it is
	// nil, or a note.
	Reason *Reason
	// ReceivableID is the stored record, if one is known.
	ReceivableID int64
	// Account has the CVU and alias to print on the document. It is nil if the
	// account is not known, and shared between rows.
	Account *maxpay.Account
}

// Result has one row for each document, in their order.
type Result struct {
	Rows []Row
	// DryRun says that nothing was written.
	DryRun bool
	// NewClients and NewAccounts count those created, or in a dry run to be created.
	NewClients, NewAccounts int
}

// Count returns the number of rows that ended with outcome.
func (r *Result) Count(outcome Outcome) int {
	n := 0
	for i := range r.Rows {
		if r.Rows[i].Outcome == outcome {
			n++
		}
	}
	return n
}

// Total adds up the rows of one type, currency and outcome.
type Total struct {
	// Type is empty for rows whose type could not be read.
	Type     maxpay.ReceivableType
	Currency string
	Outcome  Outcome
	Rows     int
	// Amount is the sum of the rows' [Document.SignedAmount].
	Amount decimal.Decimal
}

// Totals returns the rows' totals, sorted by currency, type and outcome.
func (r *Result) Totals() []Total {
	index := map[Total]int{}
	var totals []Total
	for _, row := range r.Rows {
		group := Total{Type: row.Document.Type, Currency: row.Document.currency(), Outcome: row.Outcome}
		i, ok := index[group]
		if !ok {
			i = len(totals)
			index[group] = i
			totals = append(totals, group)
		}
		totals[i].Rows++
		totals[i].Amount = totals[i].Amount.Add(row.Document.SignedAmount())
	}
	slices.SortFunc(totals, func(a, b Total) int {
		return cmp.Or(cmp.Compare(a.Currency, b.Currency), cmp.Compare(a.Type, b.Type), cmp.Compare(a.Outcome, b.Outcome))
	})
	return totals
}
