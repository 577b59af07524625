package bulk

import (
	"github.com/shopspring/decimal"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
)

// Outcome is how a row ended: a string, and one of the constants below.
type Outcome = outcome.Outcome

const (
	// Created is a row that was missing and is now stored. In a dry run, one that would be created.
	Created = outcome.Created
	// Unchanged is a row that was stored already, with the same content.
	Unchanged = outcome.Unchanged
	// Conflict is a row whose document is stored with other content.
	Conflict = outcome.Conflict
	// Rejected is a row that cannot be stored as it is.
	Rejected = outcome.Rejected
	// Skipped is a row that is left out on purpose.
	Skipped = outcome.Skipped
	// Unknown is a row that was sent and not confirmed. Uploading it again is safe.
	Unknown = outcome.Unknown
	// NotAttempted is a row that was not sent. From [Check], one that is ready to be.
	NotAttempted = outcome.NotAttempted
)

// Reason explains an outcome. It is a struct of strings: Code is stable and for
// programs, such as "bad-date"; Text says what is the matter, and Fix what to do
// about it, if anything; SpanishText and SpanishFix say the same for accounting.
// The texts may quote the source, so escape them for wherever they are shown.
type Reason = outcome.Reason

// Row is the outcome of one document.
type Row struct {
	Document *Document
	Outcome  Outcome
	// Reason explains the outcome. For a row that is Created or Unchanged it is
	// nil, or a note. Several notes are joined, under the code of the first.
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

// Count returns the number of rows that ended with o.
func (r *Result) Count(o Outcome) int {
	n := 0
	for i := range r.Rows {
		if r.Rows[i].Outcome == o {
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
	var totals []Total
	for _, t := range r.Summary(1).Totals {
		totals = append(totals, Total{maxpay.ReceivableType(t.Type), t.Currency, t.Outcome, t.Rows, t.Amount})
	}
	return totals
}

// Summary counts the rows, adds them up and groups them by reason, as the command prints them.
// It lists up to maxListed rows for each reason that needs a person, and one for any other.
func (r *Result) Summary(maxListed int) outcome.Summary {
	return outcome.Summarize(func(yield func(outcome.Row) bool) {
		for _, row := range r.Rows {
			d := row.Document
			next := outcome.Row{
				Line: d.Line, LegalNumber: d.LegalNumber, Reason: row.Reason, Amount: d.SignedAmount(), Subtracts: d.Type.Sign() < 0,
				Category: outcome.Category{Type: string(d.Type), Currency: d.currency(), Outcome: row.Outcome},
			}
			if !yield(next) {
				return
			}
		}
	}, maxListed)
}
