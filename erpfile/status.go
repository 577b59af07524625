package erpfile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
	"github.com/maxpaygo/maxpay-go/internal/table"
)

// status reads a cell that may say that a document is no debt.
func status(text string) (skip *bulk.Reason, doubt *outcome.Reason) {
	said := slices.DeleteFunc(table.Words(text), func(word string) bool {
		return table.AllDigits(word) || slices.Contains([]string{"en", "factura", "comprobante", "documento", "invoice"}, word)
	})
	switch strings.Join(said, " ") {
	case "anulado", "anulada", "anul", "anu", "void", "voided", "annulled", "cancel", "cancelled", "canceled":
		return annulled, nil
	case "borrador", "draft", "proforma", "pro forma":
		return draft, nil
	case "cancelado", "cancelada", "can": // Paid, to an Argentine accountant, and annulled in Odoo.
		return nil, unclearStatus
	}
	if table.HasAny(said, "anulado anulada") && !table.HasAny(said, "no") {
		return nil, unclearAnnulment // In part, or by a credit note that needs it as its parent.
	}
	return nil, nil
}

// answer reads a yes or no under a header such as Anulado.
func answer(header, text string) (skip *bulk.Reason, doubt *outcome.Reason) {
	skip, doubt = status(header)
	switch strings.Join(table.Words(text), "") {
	case "", "0", "no", "n", "false", "falso", "f":
		return nil, nil
	case "1", "si", "s", "yes", "y", "true", "verdadero", "t", "v", "x":
		if doubt == nil {
			skip = cmp.Or(skip, annulled)
		}
		return skip, doubt
	}
	if said, unclear := status(text); said != nil || doubt != nil {
		return said, unclear // Under Cancelado, anything else is what was paid, or when.
	}
	return nil, unclearAnnulment
}

var statusFields = []*table.Field{fieldStatus, fieldAnnulled, fieldDraft}

// statusAs reads a cell of one of statusFields.
func statusAs(f *table.Field, header, text string) (skip *bulk.Reason, doubt *outcome.Reason) {
	switch {
	case text == "":
		return nil, nil
	case f == fieldStatus:
		return status(text)
	case f == fieldDraft:
		return answer("draft", text)
	}
	return answer(header, text)
}

func (r *rowReader) readStatus() {
	for _, f := range statusFields {
		skip, doubt := statusAs(f, r.header.Name(f), r.Text(f))
		if r.doc.Skip != annulled {
			r.doc.Skip = cmp.Or(skip, r.doc.Skip)
		}
		// A total of zero is skipped whatever the word means.
		if r.doc.Amount.Cents() != 0 {
			r.report(f, doubt)
		}
	}
}

// passesForDebt reports whether neither its amount nor its status holds a row back.
func passesForDebt(h *table.Header, row table.Row) bool {
	return isNonzero(row.Text(fieldAmount)) && !slices.ContainsFunc(statusFields, func(f *table.Field) bool {
		skip, doubt := statusAs(f, h.Name(f), row.Text(f))
		return skip != nil || doubt != nil
	})
}
