package reconcile

import (
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/journal/sqljournal"
)

// Entry is one decision in the books. It never changes: a later entry takes it back.
// In every entry,
//
//	Deposits + Deductions = Documents + Difference
//
// Its JSON is the stored format.
type Entry struct {
	// Cursor orders the company's entries. It is not set in a dry run.
	Cursor    int64 `json:"cursor,omitzero"`
	AccountID int64 `json:"accountId"`
	// Number counts the account's entries, from 1.
	Number int64     `json:"number"`
	Time   time.Time `json:"time"`
	Rule   Rule      `json:"rule"`
	// Undoes is set for [RuleReversed] and [RuleUndone]. It is the Number of the
	// account's entry that is taken back, whose amounts this one repeats with the same signs.
	Undoes int64 `json:"undoes,omitzero"`

	Customer   Customer       `json:"customer"`
	Deposits   []DepositPart  `json:"deposits"`
	Documents  []DocumentPart `json:"documents"`
	Deductions []Deduction    `json:"deductions,omitempty"`
	// Difference is the rounding that was let go: negative if the customer paid less.
	Difference maxpay.Amount `json:"difference"`
}

// Customer is who owes a document, or who made a deposit.
type Customer struct {
	// TaxID is the CUIT or CUIL. It is empty if the server names nobody.
	TaxID string `json:"taxId"`
	Name  string `json:"name"`
}

// DepositPart is the money that an entry takes from one deposit. It is zero in an
// entry that closes, with no more money, a document that the deposit paid in part.
type DepositPart struct {
	// ID is the movement's.
	ID     int64         `json:"id"`
	Date   maxpay.Date   `json:"date"`
	Amount maxpay.Amount `json:"amount"`
}

// DocumentPart is an amount of one document.
type DocumentPart struct {
	ID          int64                 `json:"id"`
	Type        maxpay.ReceivableType `json:"type"`
	LegalNumber string                `json:"legalNumber,omitzero"`
	ExternalID  string                `json:"externalId,omitzero"`
	IssueDate   maxpay.Date           `json:"issueDate,omitzero"`
	// Amount is negative for a note.
	Amount maxpay.Amount `json:"amount"`
	// Closes says that nothing of the document is left open.
	Closes bool `json:"closes"`
	// PaidElsewhere says that someone else had set the document to PAID.
	PaidElsewhere bool `json:"paidElsewhere,omitzero"`
}

// Deduction is a part of an invoice that is closed without money. It is stored on
// the server as a note under the invoice, unless the invoice is SETTLED.
type Deduction struct {
	// Type is [maxpay.Retention] or [maxpay.Adjustment].
	Type        maxpay.ReceivableType `json:"type"`
	LegalNumber string                `json:"legalNumber"`
	ParentID    int64                 `json:"parentId"`
	Date        maxpay.Date           `json:"date"`
	// Amount is above zero.
	Amount maxpay.Amount `json:"amount"`
	// Certificate is the number of a retention's certificate, as it was given.
	Certificate string `json:"certificate,omitzero"`
}

func (e *Entry) isUndo() bool { return e.Rule == RuleReversed || e.Rule == RuleUndone }

func (e *Entry) isByPerson() bool { return e.Rule == RulePerson || e.Rule == RuleAdjustment }

// sign is what the entry's amounts are multiplied by.
func (e *Entry) sign() int64 {
	if e.isUndo() {
		return -1
	}
	return 1
}

// The kinds of item whose use the database limits. They are stored.
const (
	usedDeposit     = "deposit"
	usedDocument    = "document"
	usedCertificate = "certificate"
)

// encodeEntry adds to an entry what it uses, and how much there is of each.
func (l *ledger) encodeEntry(e *Entry) (sqljournal.BookEntry, error) {
	var uses []sqljournal.Use
	use := func(kind, item string, part maxpay.Amount, total int64) {
		if !part.IsZero() {
			uses = append(uses, sqljournal.Use{Kind: kind, Item: item, Cents: e.sign() * part.Abs().Cents(), TotalCents: total})
		}
	}
	for _, part := range e.Deposits {
		use(usedDeposit, strconv.FormatInt(part.ID, 10), part.Amount, l.depositByID[part.ID].cents)
	}
	for _, part := range e.Documents {
		use(usedDocument, strconv.FormatInt(part.ID, 10), part.Amount, l.documentByID[part.ID].Amount.Cents())
	}
	for _, deduction := range e.Deductions {
		if deduction.Type == maxpay.Retention {
			use(usedCertificate, deduction.LegalNumber, deduction.Amount, deduction.Amount.Cents())
		}
	}
	body, err := json.Marshal(e)
	return sqljournal.BookEntry{AccountID: e.AccountID, Number: e.Number, Body: string(body), Uses: uses}, err
}

func decodeEntries(stored []sqljournal.BookEntry) ([]Entry, error) {
	entries := make([]Entry, len(stored))
	for i, row := range stored {
		if err := json.Unmarshal([]byte(row.Body), &entries[i]); err != nil {
			return nil, fmt.Errorf("reconcile: entry %d of account %d cannot be read: %w", row.Number, row.AccountID, err)
		}
		entries[i].Cursor = row.Cursor
	}
	return entries, nil
}
