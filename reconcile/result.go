package reconcile

import (
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

// Result is what a run did or, for a dry run, would do. It is plain data, in the order of the accounts' ids.
type Result struct {
	DryRun bool `json:"dryRun"`
	// Since is the day before which deposits were left out, if there is one: see [Config.Since].
	Since maxpay.Date `json:"since,omitzero"`
	// NewBooks says that no [Reconciler.Run] had finished on these books. Unless the company
	// is reconciling for the first time, its journal is lost or this is not the one that it uses.
	NewBooks bool `json:"newBooks,omitzero"`
	// Accounts is how many were read.
	Accounts int `json:"accounts"`
	// Deposits has every deposit, oldest first in each account, whichever run decided it.
	Deposits []DepositResult `json:"deposits"`
	// Entries are those that this run added to the books.
	Entries []Entry `json:"entries"`
	// Changes are the writes to the server.
	Changes  []Change  `json:"changes"`
	Problems []Problem `json:"problems"`
	// Certificates has each valid certificate that was given, once.
	Certificates []CertificateResult `json:"certificates,omitempty"`
}

// NeedsPerson returns the deposits that are in [StateNeedsPerson].
func (r *Result) NeedsPerson() []DepositResult {
	return xslices.Filter(r.Deposits, func(d DepositResult) bool { return d.State == StateNeedsPerson })
}

// DepositResult is a deposit and what it pays.
type DepositResult struct {
	// ID is the movement's.
	ID        int64     `json:"id"`
	AccountID int64     `json:"accountId"`
	Time      time.Time `json:"time"`
	// Date is the day in Argentina.
	Date     maxpay.Date   `json:"date"`
	Amount   maxpay.Amount `json:"amount"`
	Currency string        `json:"currency"`
	Text     string        `json:"text"`
	// Customer is whose documents it may pay, and Payer is who the bank says sent it.
	Customer Customer `json:"customer"`
	Payer    Customer `json:"payer"`

	State State `json:"state"`
	// Changed says that this run applied the deposit, or took an entry of it back.
	Changed bool `json:"changed"`
	// Entries are the decisions in force, each with its rule and documents. Most
	// deposits have one. Instalments share theirs.
	Entries   []Entry       `json:"entries,omitempty"`
	Unapplied maxpay.Amount `json:"unapplied"`

	// Reason and Suggestions are set if it needs a person. There are up to three, best first.
	Reason      Reason     `json:"reason,omitzero"`
	Suggestions []Proposal `json:"suggestions,omitempty"`
}

// Proposal is a suggestion with its documents. To follow it, put their ids in a [Choice].
type Proposal struct {
	Why Words `json:"why"`
	// Documents have their open amounts.
	Documents []DocumentPart `json:"documents"`
	// Difference is the unapplied money less the documents: negative if the deposit is short.
	Difference maxpay.Amount `json:"difference"`
}

// Change is one write to the server.
type Change struct {
	AccountID int64  `json:"accountId"`
	Action    Action `json:"action"`
	// DocumentID is the invoice, for a note that is to be created under it.
	DocumentID  int64   `json:"documentId"`
	LegalNumber string  `json:"legalNumber,omitzero"`
	Outcome     Outcome `json:"outcome"`
}

// Action is what a change does.
type Action string

// The actions. ActionDisableNote withdraws the adjustment of an entry that was taken back.
const (
	ActionMarkPaid    Action = "mark_paid"
	ActionReopen      Action = "reopen"
	ActionCreateNote  Action = "create_note"
	ActionDisableNote Action = "disable_note"
)

// Outcome is how a change ended. The books are right whichever it is.
type Outcome string

// The outcomes.
const (
	// OutcomePlanned was not sent: the run was dry, or it stopped first.
	OutcomePlanned Outcome = "planned"
	OutcomeDone    Outcome = "done"
	// OutcomeRefused is a change that the server does not allow. No run asks again.
	OutcomeRefused Outcome = "refused"
	// OutcomeFailed may have been applied or not. The next run sees to it.
	OutcomeFailed Outcome = "failed"
)

// Problem is something that a person should know, other than an unapplied deposit.
// The ids that do not apply to it are not set.
type Problem struct {
	Kind       ProblemKind `json:"kind"`
	AccountID  int64       `json:"accountId,omitzero"`
	DepositID  int64       `json:"depositId,omitzero"`
	DocumentID int64       `json:"documentId,omitzero"`
	Words      Words       `json:"words"`
}

// Error makes a refused choice an error, for [Reconciler.Decide].
func (p *Problem) Error() string { return "reconcile: " + p.Words.English }

// ProblemKind classifies a problem.
type ProblemKind string

// The kinds of problem.
const (
	// ProblemChoice is a choice that could not be followed. Nothing of it was stored.
	ProblemChoice ProblemKind = "choice"
	// ProblemCertificate is a certificate that is not valid, and was left out.
	ProblemCertificate ProblemKind = "certificate"
	// ProblemStillPaid is an invoice that is owed again, and that the server keeps as PAID.
	ProblemStillPaid ProblemKind = "still_paid"
	// ProblemDocumentChanged is a document that was disabled or reduced after it was used.
	ProblemDocumentChanged ProblemKind = "document_changed"
	// ProblemNewBooks is new books for a company that has marked invoices paid before. It is reported once.
	ProblemNewBooks ProblemKind = "new_books"
	// ProblemReversal is a reversal that names no movement.
	ProblemReversal ProblemKind = "reversal"
)

// CertificateResult says whether a certificate is accounted for, by this run or an earlier one.
type CertificateResult struct {
	Certificate
	Used bool `json:"used"`
}
