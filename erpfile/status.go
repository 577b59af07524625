package erpfile

import (
	"slices"
	"strings"

	"github.com/maxpaygo/maxpay-go/internal/table"
)

var statusFields = []*table.Field{fieldStatus, fieldPaymentStatus, fieldAnnulled, fieldDraft, fieldPaid}

// statusAs reads a cell of one of statusFields.
func statusAs(f *table.Field, header, text string) status {
	ifYes := status{skip: annulled}
	switch {
	case text == "":
		return status{}
	case f == fieldStatus, f == fieldPaymentStatus:
		return parseStatus(text)
	case f == fieldDraft:
		ifYes = status{skip: draft}
	case f == fieldPaid:
		ifYes = status{skip: paid}
	case parseStatus(header).doubt != nil && parseStatus(header).doubt != notValid:
		ifYes = parseStatus(header)
	}
	said, isAnswer := parseAnswer(text, ifYes)
	// Under Pagado or Cancelado, anything else is what was paid, or when.
	if !isAnswer && said.skip == nil && ifYes.skip != paid && ifYes.doubt == nil {
		return status{doubt: unclearAnnulment}
	}
	return said
}

func (r *rowReader) readStatus() {
	var isPaid, inDoubt bool
	r.doc.Outstanding = isNonzero(r.Text(fieldBalance))
	for _, f := range statusFields {
		said := statusAs(f, r.header.Name(f), r.Text(f))
		if said.unpaid || said.partlyPaid {
			r.doc.Outstanding = true
		}
		switch {
		case said.skip == paid:
			isPaid = true
		case said.skip != nil && r.doc.Skip != annulled:
			r.doc.Skip = said.skip
		case said.partlyPaid && r.Text(fieldBalance) == "" && !fieldBalance.Recognises(r.header.Name(fieldAmount)):
			r.doc.Note = inColumn(*paidInPart, r.header.Name(f), r.Text(f))
		case said.doubt != nil && !r.doc.Amount.IsZero(): // A total of zero is skipped whatever the word means.
			r.report(f, said.doubt)
			inDoubt = true
		}
	}
	if r.doc.Skip != nil || inDoubt {
		return
	}
	if !isPaid {
		isPaid = r.readBalance()
	}
	if isPaid {
		r.doc.Skip = paid
		r.checkNothingIsOwed()
		return
	}
	for _, f := range statusFields {
		if isUnknownStatus(f, r.Text(f)) && !r.doc.Amount.IsZero() {
			r.report(f, unknownStatus(f))
		}
	}
}

// isUnknownStatus reports whether a column of statuses has a text that may or may not mean that the document is owed.
func isUnknownStatus(f *table.Field, text string) bool {
	holdsWords := f == fieldStatus || f == fieldPaymentStatus
	return holdsWords && strings.Trim(text, "-–— ") != "" && parseStatus(text) == status{}
}

// checkNothingIsOwed reports each cell that contradicts a row which reads as paid.
func (r *rowReader) checkNothingIsOwed() {
	if isNonzero(r.Text(fieldBalance)) {
		r.report(fieldBalance, paidAndOwed(fieldBalance))
	}
	for _, f := range statusFields {
		said := statusAs(f, r.header.Name(f), r.Text(f))
		if said.unpaid || said.partlyPaid {
			r.report(f, paidAndOwed(f))
		}
	}
}

// readBalance reports whether the row's figures show that nothing is owed. It rejects a
// row that is paid in part, since neither its total nor its balance is surely the amount wanted.
func (r *rowReader) readBalance() (isPaid bool) {
	f := fieldBalance
	if r.Text(f) == "" {
		f = fieldPaid
	}
	if r.Text(f) == "" || r.doc.Amount.IsZero() {
		return false
	}
	figure, err := r.Number(r.Cell(f))
	if r.Text(f) == "-" { // An accounting format's zero.
		err = nil
	}
	if err != nil {
		if f == fieldBalance {
			r.report(f, badBalance)
		} else if isNonzero(r.Text(f)) { // Such as the day of a payment.
			r.report(f, unclearPayment)
		}
		return false
	}
	total, owed := r.doc.Amount.Abs().Decimal(), figure.Abs()
	if f == fieldPaid {
		owed = total.Sub(owed)
	}
	if owed.IsPositive() && owed.LessThan(total) {
		r.report(f, partlyPaid[f])
	}
	if owed.IsNegative() { // The figure may be the buyer's whole payment, or in another currency.
		r.report(f, unclearPayment)
	}
	return owed.IsZero()
}

// passesForDebt reports whether neither its amount nor its status holds a row back.
func passesForDebt(h *table.Header, row table.Row) bool {
	if row.Text(fieldBalance) != "" && !isNonzero(row.Text(fieldBalance)) {
		return false
	}
	return isNonzero(row.Text(fieldAmount)) && !slices.ContainsFunc(statusFields, func(f *table.Field) bool {
		said := statusAs(f, h.Name(f), row.Text(f))
		return said.skip != nil || said.doubt != nil
	})
}
