package payout

import (
	"cmp"

	"github.com/shopspring/decimal"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/option"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
)

// Outcome is how a row ended: a string, and one of the constants below.
type Outcome = outcome.Outcome

const (
	// ToPay is a row of a plan that a confirmed run would send.
	ToPay = outcome.ToPay
	// Paid is a row whose transfer this run made, and saw complete.
	Paid = outcome.Paid
	// AlreadyPaid is a row whose transfer was made earlier, and has completed.
	AlreadyPaid = outcome.AlreadyPaid
	// Scheduled is a row whose transfer waits for its date.
	Scheduled = outcome.Scheduled
	// AwaitingApproval is a row whose transfer somebody has to approve.
	AwaitingApproval = outcome.AwaitingApproval
	// Pending is a row whose transfer has no result yet.
	Pending = outcome.Pending
	// Failed is a row whose transfer failed or was cancelled. See [Options.RetryFailed].
	Failed = outcome.Failed
	// Held is a row that was not sent because it may repeat another transfer (see [Options.AllowRepeat]),
	// or because its transfer may be that of an earlier period with the same [Options.Run].
	Held = outcome.Held
	// Conflict is a row that differs from its transfer, or has two.
	Conflict = outcome.Conflict
	// Rejected is a row that cannot be paid as it is.
	Rejected = outcome.Rejected
	// Unknown is a row that may have been paid. Running again is safe, and settles it.
	Unknown = outcome.Unknown
	// NotAttempted is a row that the run did not get to send.
	NotAttempted = outcome.NotAttempted
)

// Reason explains an outcome. It is a struct of strings: Code is stable and for
// programs; Text says what is the matter, and Fix what to do about it, if anything;
// SpanishText and SpanishFix say the same for accounting. The texts may quote the
// source, so escape them for wherever they are shown.
type Reason = outcome.Reason

// Row is the outcome of one payment.
type Row struct {
	Payment Payment
	// ExternalID is that of the row's transfer. It is empty for a row with no ID that has none, and is not to get one.
	ExternalID string
	Outcome    Outcome
	// Reason is nil if the outcome says it all.
	Reason *Reason
	// Transfer is the row's own, if it has one. Of several, it is the live one, or else the newest.
	Transfer *maxpay.Transfer
	// Sent says that this run made the transfer.
	Sent bool
	// NewRecipient says that the row was not paid yet, and that no transfer to its CBU or alias had ever completed.
	NewRecipient bool
}

// Recipient is where the money goes: the CBU or CVU, or else the alias.
func (p Payment) Recipient() string { return cmp.Or(p.CBU, p.Alias) }

func (r *Row) lacksID() bool { return r.Payment.ID == "" }

func (r *Row) finish(o Outcome, reason *Reason) { r.Outcome, r.Reason = o, reason }

// follow gives the row the outcome that its transfer's status calls for.
func (r *Row) follow(t *maxpay.Transfer) {
	r.Transfer = t
	switch {
	case !isLive(t):
		reason := outcome.Fill(transferFailed, t.ID, cmp.Or(t.FailureReason, string(t.Status)))
		r.finish(Failed, withOption(reason, option.RetryFailed, t.ID))
	case t.Status == maxpay.TransferCompleted && r.Sent:
		r.finish(Paid, nil)
	case t.Status == maxpay.TransferCompleted:
		r.finish(AlreadyPaid, nil)
	case t.Status == maxpay.TransferScheduled:
		r.finish(Scheduled, nil)
	case t.Status == maxpay.TransferPendingApproval:
		r.finish(AwaitingApproval, outcome.Fill(needsApproval, t.ID))
	default:
		r.finish(Pending, outcome.Fill(noResultYet, t.ID, t.Status))
	}
}

func isLive(t *maxpay.Transfer) bool { return t.Err() == nil }

// Result has one row for each payment, in their order.
type Result struct {
	Rows []*Row
	// Total is the sum of all the payments, and what [Options.Confirm] must be.
	Total decimal.Decimal
	// Source is nil if the run ended before it was found.
	Source *maxpay.CurrentAccount
	// PlanOnly says that the rows are a plan, of which nothing was sent.
	PlanOnly bool
}

func newResult(payments []Payment) *Result {
	result := &Result{}
	for _, p := range payments {
		result.Rows = append(result.Rows, &Row{Payment: p, ExternalID: p.ID, Outcome: NotAttempted})
		result.Total = result.Total.Add(p.Amount.Decimal())
	}
	return result
}

// Count returns the number of rows that ended with o.
func (r *Result) Count(o Outcome) int { return r.sum(o).Rows }

// Amount returns the sum of the rows that ended with o.
func (r *Result) Amount(o Outcome) decimal.Decimal { return r.sum(o).Amount }

func (r *Result) sum(o Outcome) outcome.Sum {
	var sum outcome.Sum
	for _, row := range r.Rows {
		if row.Outcome == o {
			sum.Add(1, row.Payment.Amount.Decimal())
		}
	}
	return sum
}
