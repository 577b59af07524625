package erpfile

import (
	"slices"
	"strings"

	"github.com/maxpaygo/maxpay-go/internal/outcome"
	"github.com/maxpaygo/maxpay-go/internal/table"
)

// status is what a cell says of a document's standing. The zero value is a text that is no status.
type status struct {
	skip             *outcome.Reason
	doubt            *outcome.Reason
	owed, partlyPaid bool
	// unpaid is for a word that a paid document cannot have, as it can "emitida".
	unpaid bool
}

var statusNames = func() map[string]status {
	names := map[string]status{}
	for said, list := range map[status]string{
		{skip: annulled}: "anulado, anulada, anul, anu, void, voided, annulled, cancel, cancelled, canceled",
		{skip: draft}:    "borrador, draft, proforma, pro forma",
		{skip: paid}: "pagado, pagada, cobrado, cobrada, saldado, saldada, abonado, abonada, pago total, cobro total, " +
			"paid, settled, proceso de pago, in payment",
		// Paid, to an Argentine accountant, and annulled in Odoo.
		{doubt: unclearStatus}:     "cancelado, cancelada, can",
		{owed: true, unpaid: true}: "pendiente, pen, impago, impaga, no pagado, no pagada, a cobrar, pending, unpaid, not paid",
		{owed: true}: "vencido, vencida, vigente, emitido, emitida, activo, activa, autorizado, autorizada, publicado, " +
			"open, posted, overdue",
	} {
		for name := range strings.SplitSeq(list, ", ") {
			names[name] = said
		}
	}
	return names
}()

// paidWords leave it open, abbreviated or among other words, whether all is paid.
const paidWords = "pagado pagada cobrado cobrada saldado saldada abonado abonada cancelado cancelada paid pag cob"

var statusFillers = []string{"en", "factura", "comprobante", "documento", "invoice", "totalmente", "fully", "el"}

// parseStatus reads a cell that may say that a document is no debt.
func parseStatus(text string) status {
	words := slices.DeleteFunc(table.Words(text), func(word string) bool {
		return table.AllDigits(word) || slices.Contains(statusFillers, word)
	})
	said, isKnown := statusNames[strings.Join(words, " ")]
	switch {
	case said.skip == paid && strings.Contains(text, "%") && !strings.Contains(text, "100"):
		return status{partlyPaid: true}
	case isKnown:
		return said
	case table.HasAny(words, "anulado anulada") && !table.HasAny(words, "no"):
		return status{doubt: unclearAnnulment} // In part, or by a credit note that needs it as its parent.
	case table.HasAny(words, "parcial parcialmente partial partially"):
		return status{partlyPaid: true}
	case table.HasAny(words, paidWords) && !table.HasAny(words, "no not sin"):
		return status{doubt: unclearPayment}
	}
	return status{}
}

// parseAnswer reads a yes or no under a header such as Anulado. A yes means ifYes.
func parseAnswer(text string, ifYes status) (said status, isAnswer bool) {
	switch strings.Join(table.Words(text), "") {
	case "", "0", "no", "n", "false", "falso", "f":
		return status{}, true
	case "1", "si", "s", "yes", "y", "true", "verdadero", "t", "v", "x":
		if text == "1" || text == "-1" || !table.HasDigit(text) {
			return ifYes, true
		}
	}
	return parseStatus(text), false
}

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
	case parseStatus(header).doubt != nil:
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
	for _, f := range statusFields {
		said := statusAs(f, r.header.Name(f), r.Text(f))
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
	}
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
