package erpfile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/maxpaygo/maxpay-go/bulk"
)

// status reads a cell that may say that a document is no debt.
func status(text string) (skip *bulk.Reason, doubt *problem) {
	said := slices.DeleteFunc(words(text), func(word string) bool {
		return allDigits(word) || slices.Contains([]string{"en", "factura", "comprobante", "documento", "invoice"}, word)
	})
	switch strings.Join(said, " ") {
	case "anulado", "anulada", "anul", "anu", "void", "voided", "annulled", "cancel", "cancelled", "canceled":
		return annulled, nil
	case "borrador", "draft", "proforma", "pro forma":
		return draft, nil
	case "cancelado", "cancelada", "can": // Paid, to an Argentine accountant, and annulled in Odoo.
		return nil, unclearStatus
	}
	if hasAny(said, "anulado anulada") && !hasAny(said, "no") {
		return nil, unclearAnnulment // In part, or by a credit note that needs it as its parent.
	}
	return nil, nil
}

// answer reads a yes or no under a header such as Anulado.
func answer(header, text string) (skip *bulk.Reason, doubt *problem) {
	skip, doubt = status(header)
	switch strings.Join(words(text), "") {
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

func (b *builder) readStatus() {
	for _, f := range [...]field{fieldStatus, fieldAnnulled} {
		if b.cell[f] == "" {
			continue
		}
		skip, doubt := status(b.cell[f])
		if f == fieldAnnulled {
			skip, doubt = answer(b.head.name(f), b.cell[f])
		}
		// A total of zero is skipped whatever the word means.
		if b.doc.Skip = cmp.Or(skip, b.doc.Skip); b.doc.Amount.Cents() != 0 {
			b.report(f, doubt)
		}
	}
}
