package bulk

import (
	"cmp"
	"fmt"
	"strings"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
)

const (
	changeByHand        = "make the change in Max Pay, or undo it in the source; until then, every sync asks for it again"
	changeByHandSpanish = "haga el cambio en Max Pay, o deshágalo en el archivo; hasta entonces, cada sincronización vuelve a pedirlo"
)

// These are a sync's own reasons, written as those of an upload are.
var (
	overDisableLimit = outcome.NewReason("disable-limit", "it was not sent, as the sync would disable too many records", "",
		"no se envió, porque la sincronización anularía demasiados registros", "")
	contradictedStatus = outcome.NewReason("status-contradicted", "line %d is the same document, with another status or amount, so its record was left alone", contradictoryRows.Fix,
		"la línea %d es el mismo comprobante, con otro estado o importe, y no se tocó su registro", contradictoryRows.SpanishFix)
	annulledParent = outcome.NewReason("parent-annulled", "its parent, on line %d, is annulled, and in Max Pay a note is disabled with its parent", "annul the note in the source too, or issue another for an invoice that stands",
		"su comprobante asociado, en la línea %d, está anulado, y en Max Pay la nota se anula con él", "anule también la nota en el archivo, o emita otra para una factura vigente")
	standingNote = outcome.NewReason("note-not-disabled", "its note, on line %d, has to be disabled first", "deal with that line, and "+runAgain,
		"antes hay que anular su nota, en la línea %d", "resuelva esa línea y "+runAgainSpanish)
	unpaidParent = outcome.NewReason("parent-not-paid", "its parent, on line %d, has to be marked paid first", "deal with that line, and "+runAgain,
		"antes hay que marcar como pagado su comprobante asociado, en la línea %d", "resuelva esa línea y "+runAgainSpanish)
	noteOfOwedParent = outcome.NewReason("parent-owed", "the note stays open, to be taken off the debt, until its parent is paid", "",
		"la nota sigue abierta, y descontándose de la deuda, hasta que se pague su comprobante asociado", "")
	unsentNote = outcome.NewReason("note-pending", "its note, on line %d, has to be stored first", runAgain,
		"antes hay que cargar su nota, en la línea %d", runAgainSpanish)
	paidWithParent = outcome.NewReason("paid-with-parent", "the note is set to PAID with its parent, on line %d", "",
		"la nota se marca como pagada con su comprobante asociado, en la línea %d", "")
	notesLeftOpen = outcome.NewReason("notes-open", "these notes of it stay open in Max Pay: %.400s", "if one is used up or collected, mark it as paid in the source or in Max Pay",
		"estas notas suyas siguen abiertas en Max Pay: %.400s", "si alguna ya se usó o se cobró, márquela como pagada en el archivo o en Max Pay")
	noteNotPaid = outcome.NewReason("note-not-paid", "its note, receivable %d, could not be set to PAID, and shows as credit (%v)", "ask Max Pay to close the note, if no settlement does",
		"su nota, con el id %d, no se pudo marcar como pagada, y figura como saldo a favor (%v)", "pida a Max Pay que cierre la nota, si no la cierra una liquidación")
	collectedRecord = outcome.NewReason("collected-in-max-pay", "it is %[1]s in Max Pay, and the source does not say that it is paid", "",
		"en Max Pay está %[2]s, y el archivo no dice que esté pagado", "")

	closedRecord = outcome.NewReason("record-closed", "receivable %[1]d is %.40[2]s, and a sync never undoes that", "correct the source, or settle the difference with a credit or debit note",
		"el registro %[1]d está %.40[3]s, y la sincronización nunca deshace eso", "corrija el archivo, o salde la diferencia con una nota de crédito o de débito")
	uneditableRecord = outcome.NewReason("record-closed", "receivable %[1]d is %.40[2]s, and cannot be edited", "undo the change in the source",
		"el registro %[1]d está %.40[3]s, y no se puede modificar", "deshaga el cambio en el archivo")
	changeRefused = outcome.NewReason("change-refused", "the change to receivable %d was refused (%v)", changeByHand,
		"Max Pay rechazó el cambio del registro %d (%v)", changeByHandSpanish)
	changeIgnored = outcome.NewReason("change-ignored", "the change to receivable %d was accepted, but the record is not as it should be", changeByHand,
		"Max Pay aceptó el cambio del registro %d, pero no quedó como debía", changeByHandSpanish)
	changeUnconfirmed = outcome.NewReason("no-answer", "its record may or may not have been changed: %v", runAgain,
		"su registro puede haberse modificado o no: %v", runAgainSpanish)
	unprovenNotes = outcome.NewReason("list-incomplete", "the account's list could not be read whole, so the record's notes are not known", runAgain,
		"el listado de la cuenta no se pudo leer completo, y no se sabe qué notas tiene el registro", runAgainSpanish)
	notesUnchecked = outcome.NewReason("unconfirmed", "it is disabled, but a note that was added meanwhile may still stand", runAgain,
		"está anulado, pero puede seguir vigente una nota agregada mientras tanto", runAgainSpanish)
)

var spanishStatuses = map[maxpay.ReceivableStatus]string{
	maxpay.ReceivablePaid: "pagado", maxpay.ReceivableSettled: "liquidado", maxpay.ReceivableDisabled: "anulado",
}

var spanishEditedFields = map[string]string{"issueDate": "emisión", "dueDate": "vencimiento", "description": "descripción", "status": "estado"}

func spanishStatus(status maxpay.ReceivableStatus) string {
	return cmp.Or(spanishStatuses[status], string(status))
}

func closedReason(id int64, status maxpay.ReceivableStatus) *Reason {
	return outcome.Fill(closedRecord, id, status, spanishStatus(status))
}

func notEditedReason(r *record, edit maxpay.ReceivableEdit) *Reason {
	return withValues(outcome.Fill(uneditableRecord, r.id, r.status, spanishStatus(r.status)), r.editedFields(edit))
}

func refusedReason(u *update, r *record, err error) *Reason {
	if r != u.record {
		return outcome.Fill(noteNotPaid, r.id, err)
	}
	var pending []maxpay.Difference
	for _, c := range u.changes {
		if !c.Applied && c.ReceivableID == u.record.id {
			pending = append(pending, maxpay.Difference{Field: c.Field, Stored: c.Old, Wanted: c.New})
		}
	}
	return withValues(outcome.Fill(changeRefused, u.record.id, err), pending)
}

func ignoredReason(id int64, err *maxpay.UpdateError) *Reason {
	if stored, ok := err.Stored.(*maxpay.Receivable); ok {
		id = stored.ID // it may be a note's
	}
	return withValues(outcome.Fill(changeIgnored, id), append(err.NotApplied, err.Lost...))
}

// withValues adds both values of each field to a reason that Fill has just made.
func withValues(reason *Reason, differences []maxpay.Difference) *Reason {
	var english, spanish []string
	for _, d := range differences {
		name := cmp.Or(spanishFields[d.Field], spanishEditedFields[d.Field], d.Field)
		english = append(english, fmt.Sprintf("%s is %.80q, not %.80q", d.Field, d.Stored, d.Wanted))
		spanish = append(spanish, fmt.Sprintf("%s %.80q, y no %.80q", name, d.Stored, d.Wanted))
	}
	reason.Text += ": " + strings.Join(english, "; ")
	reason.SpanishText += ": " + strings.Join(spanish, "; ")
	return reason
}

func skippedReason(skip *Reason, id int64) *Reason {
	return outcome.NewReason("skipped-and-stored",
		fmt.Sprintf("the row is skipped (%s), and is owed in Max Pay as receivable %d", skip.Text, id),
		"if it is no debt, give the row its buyer and mark it as annulled or paid",
		fmt.Sprintf("la fila se omite (%s), y en Max Pay se adeuda con el id %d", cmp.Or(skip.SpanishText, skip.Text), id),
		"si no es deuda, indique el comprador en la fila y márquela como anulada o pagada")
}

// withSyncFix replaces the advice that holds only for an upload.
func withSyncFix(reason *Reason) *Reason {
	if reason == nil {
		return nil
	}
	switch reason.Code {
	case differentRecord.Code:
		return outcome.NewReason(reason.Code, reason.Text,
			"correct the source, or the record in Max Pay: a sync changes an amount only on an unpaid document with no fiscal number and no notes",
			reason.SpanishText,
			"corrija el archivo, o el registro en Max Pay: la sincronización solo cambia el importe de un comprobante impago, sin número fiscal y sin notas")
	case storedTwice.Code:
		return outcome.NewReason(reason.Code, reason.Text, "disable all but one in Max Pay", reason.SpanishText, "anule todos menos uno en Max Pay")
	}
	return reason
}
