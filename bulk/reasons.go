package bulk

import (
	"cmp"
	"fmt"
	"strings"

	maxpay "github.com/maxpaygo/maxpay-go"
)

const (
	runAgain        = "run the upload again: nothing will be duplicated"
	runAgainSpanish = "repita la carga: no se duplicará nada"
)

// Each is a code, a text and a fix, then the last two in Spanish. Texts with verbs go through with.
var (
	beforeSince = &Reason{"before-since", "issued before the first date asked for", "",
		"emitido antes de la primera fecha pedida", ""}
	zeroTotal = &Reason{"zero-total", "the total is zero, which Max Pay cannot hold", "",
		"el total es cero, y Max Pay no lo admite", ""}
	noBuyer = &Reason{"no-buyer", "the buyer has no CUIT or CUIL, so it can have no account", "",
		"el comprador no tiene CUIT ni CUIL, así que no puede tener cuenta", ""}
	repeatedRow = &Reason{"repeated", "the same document as line %d", "",
		"es el mismo comprobante de la línea %d", ""}

	unknownType = &Reason{"unknown-type", "%.40q is not a type of receivable", "use INVOICE, DEBT or CREDIT_NOTE",
		"%.40q no es un tipo de comprobante", "use INVOICE, DEBT o CREDIT_NOTE"}
	foreignCurrency = &Reason{"foreign-currency", "the currency is %.20q, and Max Pay holds only pesos", "collect it another way, or give its amount in pesos",
		"la moneda es %.20q, y Max Pay solo admite pesos", "Cóbrelo por otro medio, o informe su importe en pesos."}
	negativeDebt = &Reason{"negative-amount", "an invoice or debit note for %s", "correct the amount, or the type if it is a credit note",
		"factura o nota de débito por %s", "corrija el importe, o el tipo si es una nota de crédito"}
	noIdentity = &Reason{"no-identity", "the document has neither a number nor an external id", "give it one, so that it is never uploaded twice",
		"el comprobante no tiene número ni identificador externo", "agregue uno, para que nunca se cargue dos veces"}
	malformedTaxID = &Reason{"bad-tax-id", "the tax id %.40q does not have 11 digits", "correct the CUIT",
		"el CUIT %.40q no tiene 11 dígitos", "corrija el CUIT"}
	contradictoryRows = &Reason{"repeated-differently", "line %d is the same document, with other values", "keep the right line and remove the other",
		"la línea %d es el mismo comprobante, con otros valores", "deje la línea correcta y quite la otra"}

	noParent = &Reason{"no-parent", "the credit note does not name the invoice that it reduces", "add a Comprobante asociado or parentLegalNumber column, or choose a rule with --credit-note-parent",
		"la nota de crédito no indica a qué factura se aplica", "agregue la columna Comprobante asociado, o elija una regla con --credit-note-parent"}
	noInvoiceForRule = &Reason{"no-parent", "the account has no unpaid invoice as early and as large as this note", "name its invoice in a Comprobante asociado or parentLegalNumber column",
		"la cuenta no tiene una factura impaga, de fecha no posterior y de importe no menor que la nota", "indique su factura en la columna Comprobante asociado"}
	missingParent = &Reason{"parent-not-found", "its parent %.80q is not on the buyer's account, nor about to be", "upload that document first, or correct the number",
		"el comprobante asociado %.80q no está en la cuenta del comprador, ni se carga ahora", "cargue primero ese comprobante, o corrija el número"}
	ambiguousParent = &Reason{"parent-ambiguous", "its parent %.80q may be %.80q or %.80q", "write the parent's type and letter",
		"el comprobante asociado %.80q puede ser %.80q o %.80q", "escriba el tipo y la letra del comprobante asociado"}
	rejectedParent = &Reason{"parent-rejected", "its parent %.80q, on line %d, needs attention", "deal with that line, and upload both again",
		"el comprobante asociado %.80q, en la línea %d, requiere atención", "resuelva esa línea y vuelva a cargar ambos"}
	closedParent = &Reason{"parent-closed", "its parent %.80q is settled or cancelled", "name another invoice, or apply the note outside Max Pay",
		"el comprobante asociado %.80q está liquidado o anulado", "indique otra factura, o aplique la nota fuera de Max Pay"}
	pendingParent = &Reason{"parent-pending", "its parent %.80q is not confirmed yet", runAgain,
		"el comprobante asociado %.80q todavía no está confirmado", runAgainSpanish}

	severalAccounts = &Reason{"several-accounts", "CUIT %s has several accounts: %s", "add a receivableAccountId or branchExternalCode column",
		"el CUIT %s tiene varias cuentas: %s", "agregue la columna receivableAccountId o branchExternalCode"}
	noSuchAccount = &Reason{"no-such-account", "the company has no account %d", "correct receivableAccountId",
		"la empresa no tiene la cuenta %d", "corrija receivableAccountId"}
	foreignAccount = &Reason{"account-of-another", "account %d belongs to CUIT %.20s, not to %s", "correct the CUIT or receivableAccountId",
		"la cuenta %d es del CUIT %.20s, no del %s", "corrija el CUIT o receivableAccountId"}
	disabledAccount = &Reason{"account-disabled", "account %d is disabled", "activate it in Max Pay, and upload again",
		"la cuenta %d está deshabilitada", "habilítela en Max Pay y repita la carga"}
	namelessClient = &Reason{"no-business-name", "CUIT %s is a new client, and no row gives its name", "add its business name",
		"el CUIT %s es un cliente nuevo, y ninguna fila trae su nombre", "agregue su razón social"}
	stillProvisioning = &Reason{"account-provisioning", "account %d has no CVU yet", runAgain,
		"la cuenta %d todavía no tiene CVU", runAgainSpanish}
	unprovenAccounts = &Reason{"list-incomplete", "the clients and accounts of CUIT %s could not all be read", runAgain,
		"no se pudieron leer todos los clientes y las cuentas del CUIT %s", runAgainSpanish}
	noAccountYet = &Reason{"account-not-created", "the buyer's account could not be created: %v", runAgain,
		"no se pudo crear la cuenta del comprador: %v", runAgainSpanish}

	differentRecord = &Reason{"stored-differently", "", "an upload edits nothing: correct the source, or the record in Max Pay",
		"", "la carga no modifica nada: corrija el archivo, o el registro en Max Pay"}
	contestedRecord = &Reason{"stored-ambiguously", "the stored record %.80q may be this document or another with its number", "check in Max Pay which it is, and correct its legal number there",
		"el registro %.80q puede ser este comprobante u otro con el mismo número", "verifique en Max Pay cuál es, y corrija allí su número"}
	namelessRecord = &Reason{"stored-ambiguously", "receivable %d has no number and no external id, and is otherwise this document", "check in Max Pay whether it is, and give it its legal number there",
		"el registro %d no tiene número ni identificador externo, y en lo demás es este comprobante", "verifique en Max Pay si lo es, y cárguele allí su número"}
	storedTwice = &Reason{"stored-twice", "it is stored twice, as receivables %d and %d", "an upload deletes nothing: disable one of them in Max Pay",
		"está cargado dos veces, con los ids %d y %d", "la carga no borra nada: anule uno de los dos en Max Pay"}
	stillStanding = &Reason{"annulled-and-stored", "it is annulled here, and still stands in Max Pay as receivable %d", "an upload deletes nothing: disable it in Max Pay",
		"está anulado en el archivo, y sigue vigente en Max Pay con el id %d", "la carga no borra nada: anúlelo en Max Pay"}
	otherDueDate = &Reason{"other-due-date", "the stored due date is %q, not %q", "",
		"el vencimiento registrado es %q, no %q", ""}

	refusedByServer = &Reason{"refused", "refused: %v", "correct what the message names, and upload again",
		"Max Pay lo rechazó: %v", "corrija lo que indica el mensaje y repita la carga"}
	noAnswer = &Reason{"no-answer", "it may or may not be stored: %v", runAgain,
		"puede haberse cargado o no: %v", runAgainSpanish}
	unconfirmed = &Reason{"unconfirmed", "it was sent in a batch, and not confirmed", runAgain,
		"se envió en un lote y no llegó a confirmarse", runAgainSpanish}
	unchecked = &Reason{"unconfirmed", "it is stored, but the check for a second copy did not finish", runAgain,
		"está cargado, pero no se terminó de verificar que no haya otra copia", runAgainSpanish}
	stoppedEarly = &Reason{"not-sent", "it was not sent: %v", "once that has passed or is corrected, " + runAgain,
		"no se envió: %v", "cuando eso pase o se corrija, " + runAgainSpanish}
	unprovenAbsence = &Reason{"list-incomplete", "the account's list could not be read whole, so the document may be in it under another spelling", runAgain,
		"el listado de la cuenta no se pudo leer completo, y el comprobante podría estar escrito de otra forma", runAgainSpanish}
)

// with fills in the verbs of a reason's texts.
func (r *Reason) with(args ...any) *Reason {
	filled := *r
	filled.Text, filled.SpanishText = fmt.Sprintf(r.Text, args...), fmt.Sprintf(r.SpanishText, args...)
	return &filled
}

var spanishFields = map[string]string{
	"receivableAccountId": "cuenta", "receivableType": "tipo", "amount": "importe",
	"currencyCode": "moneda", "parentReceivableId": "comprobante asociado", "externalId": "identificador externo",
}

// conflictReason shows both values of each field that differs.
func conflictReason(id int64, diffs []maxpay.Difference) *Reason {
	var english, spanish []string
	for _, d := range diffs {
		if d.Field == "status" {
			english, spanish = append(english, "it was cancelled"), append(spanish, "fue anulado")
			continue
		}
		if d.Wanted == "0" { // an account or a parent that does not exist
			d.Wanted = "-"
		}
		english = append(english, fmt.Sprintf("%s %.40s in Max Pay, %.40s here", d.Field, d.Stored, d.Wanted))
		spanish = append(spanish, fmt.Sprintf("%s %.40s en Max Pay, %.40s en el archivo", cmp.Or(spanishFields[d.Field], d.Field), d.Stored, d.Wanted))
	}
	reason := *differentRecord
	reason.Text = fmt.Sprintf("stored as receivable %d: %s", id, strings.Join(english, "; "))
	reason.SpanishText = fmt.Sprintf("ya está cargado con el id %d: %s", id, strings.Join(spanish, "; "))
	return &reason
}
