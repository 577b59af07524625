package erpfile

import (
	"regexp"
	"slices"
	"strings"

	"github.com/maxpaygo/maxpay-go/internal/outcome"
	"github.com/maxpaygo/maxpay-go/internal/table"
)

// status is what a cell says of a document's standing. The zero value is a text that is no known status.
type status struct {
	skip             *outcome.Reason
	doubt            *outcome.Reason
	owed, partlyPaid bool
	// unpaid is for a word that a paid document cannot have, as it can "emitida".
	unpaid bool
	// stands is for a word that makes a sale a debt, but is no order to make a payment: "enviada" may be one that was made.
	stands bool
}

var statusNames = func() map[string]status {
	names := map[string]status{}
	for said, list := range map[status]string{
		{skip: annulled}: "anulado, anulada, anul, anu, void, voided, annulled, cancel, cancelled, canceled",
		{skip: draft}:    "borrador, draft, proforma, pro forma",
		{skip: paid}: "pagado, pagada, cobrado, cobrada, saldado, saldada, abonado, abonada, pago total, cobro total, " +
			"paid, settled, proceso de pago, in payment",
		// Paid, to an Argentine accountant, and annulled in Odoo.
		{doubt: unclearStatus}: "cancelado, cancelada, can",
		// These are not taken for annulled, since a sync would disable the record for good.
		{doubt: notValid}:          invalidNames,
		{owed: true, unpaid: true}: "pendiente, pen, impago, impaga, no pagado, no pagada, a cobrar, pending, unpaid, not paid",
		{owed: true}: "vencido, vencida, vigente, emitido, emitida, activo, activa, autorizado, autorizada, publicado, " +
			"open, posted, overdue",
		{stands: true}: "pendiente de pago, pendiente de cobro, pendiente pago, pendiente cobro, pago pendiente, cobro pendiente, pend, " +
			"por cobrar, por pagar, a pagar, sin cobrar, sin pagar, no cobrado, no cobrada, no pagados, no pagadas, adeudado, adeudada, debe, " +
			"a vencer, por vencer, no vencido, no vencida, mora, atrasado, atrasada, abierto, abierta, no anulado, no anulada, normal, ok, " +
			"aprobado, aprobada, aceptado, aceptada, confirmado, confirmada, validado, validada, valido, valida, publicada, " +
			"facturado, facturada, contabilizado, contabilizada, registrado, registrada, enviado, enviada, con cae, " +
			"sin pago, sin pagos, sin cobro, sin cobros, pendientes, impagos, impagas, vencidos, vencidas, vence, vence hoy, " +
			"active, expired, issued, sent, approved, accepted, authorized, authorised, confirmed, valid, due, past due, outstanding, awaiting payment",
	} {
		for name := range strings.SplitSeq(list, ", ") {
			names[name] = said
		}
	}
	return names
}()

const invalidNames = "rechazado, rechazada, denegado, denegada, invalido, invalida, invalidado, invalidada, nulo, nula, no valido, no valida, " +
	"no autorizado, no autorizada, no aprobado, no aprobada, sin autorizar, sin cae, sin efecto, eliminado, eliminada, borrado, borrada, " +
	"descartado, descartada, revertido, revertida, reversado, reversada, dado de baja, dada de baja, incobrable, " +
	"rejected, refused, denied, invalid, deleted, reversed, uncollectible, written off"

// mentionsInvalid finds a word for a document that is not valid among others. It is only for
// a column of statuses: in a description, "cheque rechazado" is what a debit note is for.
func mentionsInvalid(text string) bool {
	phrase := " " + strings.Join(table.Words(text), " ") + " "
	for name := range strings.SplitSeq(invalidNames+", rechazo, error, failed", ", ") {
		if strings.Contains(phrase, " "+name+" ") {
			return true
		}
	}
	return false
}

const (
	// paidWords leave it open, abbreviated or among other words, whether all is paid.
	paidWords    = "pagado pagada cobrado cobrada saldado saldada abonado abonada cancelado cancelada paid pag cob"
	partialWords = "parcial parcialmente partial partially"
)

var statusFillers = strings.Fields("en factura comprobante documento invoice totalmente fully el aun todavia hace dias")

var byARCA = regexp.MustCompile(`( por)? (afip|arca)$`)

// parseStatus reads a cell that may say that a document is no debt.
func parseStatus(text string) status {
	words := slices.DeleteFunc(table.Words(text), func(word string) bool {
		return table.AllDigits(word) || slices.Contains(statusFillers, word)
	})
	said, isKnown := statusNames[byARCA.ReplaceAllString(strings.Join(words, " "), "")]
	pair, isPair := parseOwedPair(words)
	switch {
	case said.skip == paid && strings.Contains(text, "%") && !strings.Contains(text, "100"):
		return status{partlyPaid: true}
	case isKnown:
		return said
	case isPair:
		return pair
	case table.HasAny(words, "anulado anulada") && !table.HasAny(words, "no"):
		return status{doubt: unclearAnnulment} // In part, or by a credit note that needs it as its parent.
	case table.HasAny(words, partialWords) && !slices.ContainsFunc(words, isNotOfPartPayment):
		return status{partlyPaid: true}
	case table.HasAny(words, paidWords) && !table.HasAny(words, "no not sin"):
		return status{doubt: unclearPayment}
	}
	return status{}
}

// parseOwedPair reads two statuses that each make a sale a debt, as in "Emitida - Pendiente".
func parseOwedPair(words []string) (said status, isPair bool) {
	const mostWords = 8
	if len(words) > mostWords {
		return status{}, false
	}
	for i := 1; i < len(words); i++ {
		first, second := statusNames[strings.Join(words[:i], " ")], statusNames[strings.Join(words[i:], " ")]
		if (first.owed || first.stands) && (second.owed || second.stands) {
			return status{stands: true, unpaid: first.unpaid || second.unpaid}, true
		}
	}
	return status{}, false
}

func isNotOfPartPayment(word string) bool {
	return !table.HasAny([]string{word}, partialWords+" "+paidWords+" pago cobro payment con pendiente vencido vencida")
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
