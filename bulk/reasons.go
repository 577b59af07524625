package bulk

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/option"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

const (
	runAgain        = "run the upload again: nothing will be duplicated"
	runAgainSpanish = "repita la carga: no se duplicará nada"
)

// Each is a code, a text and a fix, then the last two in Spanish. Texts with verbs go through outcome.Fill.
var (
	beforeSince = outcome.NewReason("before-since", "issued before the first date asked for", "",
		"emitido antes de la primera fecha pedida", "")
	zeroTotal = outcome.NewReason("zero-total", "the total is zero, which Max Pay cannot hold", "",
		"el total es cero, y Max Pay no lo admite", "")
	repeatedRow = outcome.NewReason("repeated", "the same document as line %d", "",
		"es el mismo comprobante de la línea %d", "")

	unknownType = outcome.NewReason(outcome.UnknownType.Code, "%.40q "+outcome.UnknownType.Text, "use INVOICE, DEBT or CREDIT_NOTE",
		"%.40q "+outcome.UnknownType.SpanishText, "use INVOICE, DEBT o CREDIT_NOTE")
	foreignCurrency = outcome.NewReason("foreign-currency", "the currency is %.20q, and Max Pay holds only pesos", "collect it another way, or give its amount in pesos",
		"la moneda es %.20q, y Max Pay solo admite pesos", "Cóbrelo por otro medio, o informe su importe en pesos.")
	negativeDebt = outcome.NewReason("negative-amount", "an invoice or debit note for %s", "correct the amount, or the type if it is a credit note",
		"factura o nota de débito por %s", "corrija el importe, o el tipo si es una nota de crédito")
	malformedTaxID = outcome.NewReason(outcome.BadTaxID.Code, "%.40q "+outcome.BadTaxID.Text, outcome.BadTaxID.Fix,
		"%.40q "+outcome.BadTaxID.SpanishText, outcome.BadTaxID.SpanishFix)
	contradictoryRows = outcome.NewReason("repeated-differently", "line %d is the same document, with other values", "keep the right line and remove the other",
		"la línea %d es el mismo comprobante, con otros valores", "deje la línea correcta y quite la otra")

	noParent = outcome.NewReason("no-parent", "the credit note does not name the invoice that it reduces", "add a Comprobante asociado or parentLegalNumber column, or choose a rule with "+string(option.CreditNoteParent),
		"la nota de crédito no indica a qué factura se aplica", "agregue la columna Comprobante asociado, o elija una regla con "+string(option.CreditNoteParent))
	noInvoiceForRule = outcome.NewReason("no-parent", "the account has no unpaid invoice as early as this note", "name its invoice in a Comprobante asociado or parentLegalNumber column",
		"la cuenta no tiene una factura impaga de fecha no posterior a la nota", "indique su factura en la columna Comprobante asociado")
	missingParent = outcome.NewReason("parent-not-found", "its parent %.80q is not on the buyer's account, nor about to be", "upload that document first, or correct the number",
		"el comprobante asociado %.80q no está en la cuenta del comprador, ni se carga ahora", "cargue primero ese comprobante, o corrija el número")
	ambiguousParent = outcome.NewReason("parent-ambiguous", "its parent %.80q may be %.80q or %.80q", "write the parent's type and letter",
		"el comprobante asociado %.80q puede ser %.80q o %.80q", "escriba el tipo y la letra del comprobante asociado")
	rejectedParent = outcome.NewReason("parent-rejected", "its parent %.80q, on line %d, needs attention", "deal with that line, and upload both again",
		"el comprobante asociado %.80q, en la línea %d, requiere atención", "resuelva esa línea y vuelva a cargar ambos")
	paidNoteOfDebt = outcome.NewReason("paid-note-not-stored", "is marked as paid and was never uploaded, and its parent %.80q is still owed in Max Pay",
		"if it was taken off that invoice, upload it once with no status or balance; if not, remove the row",
		"figura como pagada y nunca se cargó, y su comprobante asociado %.80q sigue adeudado en Max Pay",
		"si se aplicó a esa factura, cárguela una vez sin estado ni saldo; si no, quite la fila")
	closedParent = outcome.NewReason("parent-closed", "its parent %.80q is settled or cancelled", "name another invoice, or apply the note outside Max Pay",
		"el comprobante asociado %.80q está liquidado o anulado", "indique otra factura, o aplique la nota fuera de Max Pay")
	pendingParent = outcome.NewReason("parent-pending", "its parent %.80q is not confirmed yet", runAgain,
		"el comprobante asociado %.80q todavía no está confirmado", runAgainSpanish)

	severalAccounts = outcome.NewReason("several-accounts", "CUIT %s has several accounts: %s", "add a receivableAccountId or branchExternalCode column",
		"el CUIT %s tiene varias cuentas: %s", "agregue la columna receivableAccountId o branchExternalCode")
	noSuchAccount = outcome.NewReason("no-such-account", "the company has no account %d", "correct receivableAccountId",
		"la empresa no tiene la cuenta %d", "corrija receivableAccountId")
	foreignAccount = outcome.NewReason("account-of-another", "account %d belongs to CUIT %.20s, not to %s", "correct the CUIT or receivableAccountId",
		"la cuenta %d es del CUIT %.20s, no del %s", "corrija el CUIT o receivableAccountId")
	disabledAccount = outcome.NewReason("account-disabled", "account %d is disabled", "activate it in Max Pay, and upload again",
		"la cuenta %d está deshabilitada", "habilítela en Max Pay y repita la carga")
	namelessClient = outcome.NewReason("no-business-name", "CUIT %s is a new client, and no row gives its name", "add its business name",
		"el CUIT %s es un cliente nuevo, y ninguna fila trae su nombre", "agregue su razón social")
	stillProvisioning = outcome.NewReason("account-provisioning", "account %d has no CVU yet", runAgain,
		"la cuenta %d todavía no tiene CVU", runAgainSpanish)
	unprovenAccounts = outcome.NewReason("list-incomplete", "the clients and accounts of CUIT %s could not all be read", runAgain,
		"no se pudieron leer todos los clientes y las cuentas del CUIT %s", runAgainSpanish)
	noAccountYet = outcome.NewReason("account-not-created", "the buyer's account could not be created: %v", runAgain,
		"no se pudo crear la cuenta del comprador: %v", runAgainSpanish)

	differentRecord = outcome.NewReason("stored-differently", "", "an upload edits nothing: correct the source, or the record in Max Pay",
		"", "la carga no modifica nada: corrija el archivo, o el registro en Max Pay")
	contestedRecord = outcome.NewReason("stored-ambiguously", "the stored record %.80q may be this document or another with its number", "check in Max Pay which it is, and correct its legal number there",
		"el registro %.80q puede ser este comprobante u otro con el mismo número", "verifique en Max Pay cuál es, y corrija allí su número")
	otherSeries = outcome.NewReason("stored-ambiguously", "the stored record %.80q may be of another letter or point of sale",
		"if it is another document, put the letter and point of sale in this one's number; if not, correct the source or the record",
		"el registro %.80q puede ser de otra letra u otro punto de venta",
		"si es otro comprobante, incluya la letra y el punto de venta en el número de este; si no, corrija el archivo o el registro")
	namelessRecord = outcome.NewReason("stored-ambiguously", "receivable %d has no number and no external id, and is otherwise this document", "check in Max Pay whether it is, and give it its legal number there",
		"el registro %d no tiene número ni identificador externo, y en lo demás es este comprobante", "verifique en Max Pay si lo es, y cárguele allí su número")
	storedTwice = outcome.NewReason("stored-twice", "it is stored more than once, as receivables %s and %d", "an upload deletes nothing: disable all but one in Max Pay",
		"está cargado más de una vez, con los ids %s y %d", "la carga no borra nada: anule todos menos uno en Max Pay")
	stillStanding = outcome.NewReason("annulled-and-stored", "it is annulled here, and still stands in Max Pay as receivable %d", "an upload deletes nothing: disable it in Max Pay",
		"está anulado en el archivo, y sigue vigente en Max Pay con el id %d", "la carga no borra nada: anúlelo en Max Pay")
	otherDueDate = outcome.NewReason("other-due-date", "the stored due date is %q, not %q", "",
		"el vencimiento registrado es %q, no %q", "")

	refusedByServer = outcome.NewReason("refused", "refused: %v", "correct what the message names, and upload again",
		"Max Pay lo rechazó: %v", "corrija lo que indica el mensaje y repita la carga")
	noAnswer = outcome.NewReason("no-answer", "it may or may not be stored: %v", runAgain,
		"puede haberse cargado o no: %v", runAgainSpanish)
	unconfirmed = outcome.NewReason("unconfirmed", "it was sent in a batch, and not confirmed", runAgain,
		"se envió en un lote y no llegó a confirmarse", runAgainSpanish)
	unchecked = outcome.NewReason("unconfirmed", "it is stored, but the check for a second copy did not finish", runAgain,
		"está cargado, pero no se terminó de verificar que no haya otra copia", runAgainSpanish)
	stoppedEarly = outcome.NewReason("not-sent", "it was not sent: %v", "once that has passed or is corrected, "+runAgain,
		"no se envió: %v", "cuando eso pase o se corrija, "+runAgainSpanish)
	unprovenAbsence = outcome.NewReason("list-incomplete", "the account's list could not be read whole, so the document may be in it under another spelling", runAgain,
		"el listado de la cuenta no se pudo leer completo, y el comprobante podría estar escrito de otra forma", runAgainSpanish)

	aboveDebt = outcome.NewReason("no-parent", "the note is larger than all that the account owes", noInvoiceForRule.Fix,
		"la nota supera toda la deuda de la cuenta", noInvoiceForRule.SpanishFix)
	chosenParent = outcome.NewReason("parent-chosen", "it names no invoice, and goes under %.80q", "",
		"no indica su factura, y se aplica a %.80q", "")
	aboveParent = outcome.NewReason("above-parent", "it exceeds its invoice, which is for %s", "",
		"supera el importe de su factura, que es de %s", "")
	otherIssueDate = outcome.NewReason("other-issue-date", "the stored issue date is %q, not %q", "",
		"la fecha de emisión registrada es %q, no %q", "")
)

var spanishFields = map[string]string{
	"receivableAccountId": "cuenta", "receivableType": "tipo", "amount": "importe",
	"currencyCode": "moneda", "parentReceivableId": "comprobante asociado", "externalId": "identificador externo", "authCode": "CAE",
}

// conflictReason shows both values of each field that differs.
func conflictReason(id int64, diffs []maxpay.Difference) *Reason {
	var english, spanish []string
	for _, d := range diffs {
		if d.Field == "status" {
			english, spanish = append(english, "it was cancelled"), append(spanish, "fue anulado")
			continue
		}
		english = append(english, fmt.Sprintf("%s %.40s in Max Pay, %.40s here", d.Field, d.Stored, d.Wanted))
		spanish = append(spanish, fmt.Sprintf("%s %.40s en Max Pay, %.40s en el archivo", cmp.Or(spanishFields[d.Field], d.Field), d.Stored, d.Wanted))
	}
	reason := *differentRecord
	reason.Text = fmt.Sprintf("stored as receivable %d: %s", id, strings.Join(english, "; "))
	reason.SpanishText = fmt.Sprintf("ya está cargado con el id %d: %s", id, strings.Join(spanish, "; "))
	return &reason
}

// storedTwiceReason names every record of a document that has two or more.
func storedTwiceReason(ids []int64) *Reason {
	sorted := slices.Compact(slices.Sorted(slices.Values(ids)))
	last := len(sorted) - 1
	others := xslices.Map(sorted[:last], func(id int64) string { return strconv.FormatInt(id, 10) })
	return outcome.Fill(storedTwice, strings.Join(others, ", "), sorted[last])
}
