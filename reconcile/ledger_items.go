package reconcile

import (
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
)

// document is a receivable. Its amounts have no sign.
type document struct {
	*maxpay.Receivable
	party *party
	date  maxpay.Date
	notes []*document // those under it

	used int64 // by the entries in force
	// cancelled is what an invoice and its own notes take from each other, if they cancel it in full.
	cancelled     int64
	paidElsewhere bool
	// isLeftOut says that it was paid before [Config.Since], and so explains no deposit.
	isLeftOut bool
	// entries are all that ever touched it.
	entries []*Entry
	// closedBy is the last entry for which a run may have set it to PAID, or nil.
	closedBy *Entry
}

func (d *document) isNote() bool { return d.Type.Sign() < 0 }

func (d *document) sign() int64 { return int64(d.Type.Sign()) }

func (d *document) total() int64 {
	if d.Status == maxpay.ReceivableDisabled {
		return 0
	}
	return d.Amount.Cents()
}

// unexplained is what no entry or note accounts for. It is below zero if the
// document was reduced or disabled after it was used.
func (d *document) unexplained() int64 { return d.total() - d.used - d.cancelled }

// open is what is still owed of an invoice, or still to be taken of a note.
func (d *document) open() int64 {
	if d.paidElsewhere {
		return min(d.unexplained(), 0)
	}
	return d.unexplained()
}

func (d *document) isClosedByEntries() bool { return d.used > 0 && d.used >= d.total() }

func (d *document) isUnpaidOnServer() bool { return isUnpaid(d.Status) }

func isUnpaid(status maxpay.ReceivableStatus) bool {
	return status == maxpay.ReceivablePending || status == maxpay.ReceivableExpired
}

// canChange is false for SETTLED, DISABLED and any status that this release does not know.
func canChange(status maxpay.ReceivableStatus) bool {
	return isUnpaid(status) || status == maxpay.ReceivablePaid
}

// part is so many centavos of the document.
func (d *document) part(cents int64) DocumentPart {
	return DocumentPart{
		ID: d.ID, Type: d.Type, LegalNumber: d.LegalNumber, ExternalID: d.ExternalID, IssueDate: d.date,
		Amount: amountOf(d.sign() * cents), Closes: cents >= d.unexplained(), PaidElsewhere: d.paidElsewhere,
	}
}

// deposit is a movement that pays.
type deposit struct {
	id    int64
	time  time.Time
	date  maxpay.Date
	cents int64
	text  string
	payer Customer
	party *party

	used    int64
	entries []*Entry // all that ever touched it
	// reversal is when the bank took it back, or nil.
	reversal *time.Time
	// hold is why the rules must leave it alone, if they must.
	hold Reason
	// named are the documents in its text, if it is held for them.
	named []*document
}

func (d *deposit) unapplied() int64 {
	if d.reversal != nil {
		return 0
	}
	return d.cents - d.used
}

// waitsForPerson reports whether its hold is one that no rule lifts.
func (d *deposit) waitsForPerson() bool {
	return d.hold == ReasonUndone || d.hold == ReasonChoiceRefused || d.hold == ReasonBeforeBooks
}

func (d *deposit) part(cents int64) DepositPart {
	return DepositPart{ID: d.id, Date: d.date, Amount: amountOf(cents)}
}

func sumUnexplained(documents []*document) (cents int64) {
	for _, d := range documents {
		cents += max(d.unexplained(), 0)
	}
	return cents
}

// netUnexplained is the invoices less the notes.
func netUnexplained(documents []*document) (cents int64) {
	for _, d := range documents {
		cents += d.sign() * d.unexplained()
	}
	return cents
}
