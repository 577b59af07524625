package payout

import (
	"fmt"
	"strconv"

	"github.com/maxpaygo/maxpay-go/internal/option"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
)

const (
	runAgain        = "run it again: nothing will be paid twice"
	runAgainSpanish = "repita el comando: nada se pagará dos veces"

	allowRepeat        = "if it is another payment, pass " + string(option.AllowRepeat) + "; if not, remove the row"
	allowRepeatSpanish = "si es otro pago, use " + string(option.AllowRepeat) + "; si no, quite la fila"
)

// Each is a code, a text and a fix, then the last two in Spanish. Texts with verbs go through outcome.Fill.
var (
	notPositive = outcome.NewReason("bad-amount", "the amount is %s", "write an amount above zero, or remove the row",
		"el importe es %s", "escriba un importe mayor que cero, o quite la fila")
	noID = outcome.NewReason("no-id", "the row has no id, though others do", "give every row its payment order",
		"la fila no tiene identificador, y otras sí", "indique la orden de pago de cada fila")
	repeatedID = outcome.NewReason("repeated-id", "line %d has the same id, %.80q", "join the rows in one, or give each payment its own id",
		"la línea %d tiene el mismo identificador, %.80q", "una las filas en una sola, o dé a cada pago su propio identificador")

	datePassed = outcome.NewReason("date-passed", "its date, %s, has passed, so it is paid at once", "",
		"su fecha, %s, ya pasó, así que se paga de inmediato", "")
	paysAgain = outcome.NewReason("retry", "it takes the place of transfer %d, which moved no money", "",
		"reemplaza a la transferencia %d, que no movió dinero", "")
	looksRepeated = outcome.NewReason("repeat", "transfer %d (%.80q), of %s, has the same recipient and amount", allowRepeat,
		"la transferencia %d (%.80q), del %s, tiene el mismo destinatario y el mismo importe", allowRepeatSpanish)
	sheetRepeated = outcome.NewReason(looksRepeated.Code, "transfer %d (%.80q), of %s, has the same recipient and amount, and nothing shows that this is another payment",
		"for a monthly payment, put its month in "+string(option.Run)+"; for any other, give the row its date or pass "+string(option.AllowRepeat)+"; if it was paid, remove the row",
		"la transferencia %d (%.80q), del %s, tiene el mismo destinatario y el mismo importe, y nada indica que este sea otro pago",
		"si es un pago mensual, ponga su mes en "+string(option.Run)+"; si es otro pago, indique su fecha en la fila o use "+string(option.AllowRepeat)+"; si ya se pagó, quite la fila")
	paidEarlier = outcome.NewReason("paid-earlier", "transfer %d (%.80q), of %s, paid it under this name",
		"if this is a new period's sheet, it is not paid: give it another "+string(option.Run)+", with its month",
		"la transferencia %d (%.80q), del %s, lo pagó con este nombre de lote",
		"si esta planilla es de un período nuevo, no está pagada: use otro "+string(option.Run)+", con su mes")
	nameReused = outcome.NewReason("name-reused", "transfer %d (%.80q), of %s, paid a row like it under this name, perhaps for an earlier period",
		"if this is that same sheet, nothing is owed; "+paidEarlier.Fix,
		"la transferencia %d (%.80q), del %s, pagó una fila igual con este nombre de lote, tal vez por un período anterior",
		"si es aquella misma planilla, no se debe nada; "+paidEarlier.SpanishFix)
	recipientChanged = outcome.NewReason("recipient-changed", "transfer %d (%.80q), of %s, paid this amount in this run, for a row that is gone or has another recipient", allowRepeat,
		"la transferencia %d (%.80q), del %s, pagó este importe en este lote, por una fila que ya no está o que tiene otro destinatario", allowRepeatSpanish)
	failedElsewhere = outcome.NewReason("recipient-changed", "transfer %d (%.80q), of %s, failed or was cancelled with this amount in this run, for a row that is gone or has another recipient",
		"to pay this row, pass %s",
		"la transferencia %d (%.80q), del %s, falló o se canceló con este importe en este lote, por una fila que ya no está o que tiene otro destinatario",
		"para pagar esta fila, use %s")

	changed = outcome.NewReason("changed", "transfer %d has %s %.80q, and the row has %.80q",
		"put the row back as it was paid, and pay any difference as a new payment",
		"la transferencia %d tiene %s %.80q, y la fila tiene %.80q",
		"deje la fila como se pagó, y pague la diferencia como un pago nuevo")
	changedOrAdded = outcome.NewReason("changed", "this run paid the recipient with transfer %d, which has %s %.80q where the row has %.80q, and no row matches it",
		"put that transfer's row back as it was paid; a row that is added beside it is then a new payment",
		"este lote le pagó al destinatario con la transferencia %d, que tiene %s %.80q donde la fila tiene %.80q, y ninguna fila coincide con ella",
		"vuelva a poner la fila de esa transferencia tal como se pagó; una fila agregada junto a ella será un pago nuevo")
	idRetyped = outcome.NewReason("id-retyped", "transfer %d (%.80q), of %s, has this id in another spelling",
		"write the id as that transfer has it, in a column formatted as text; if it is another payment, give it another id",
		"la transferencia %d (%.80q), del %s, tiene este identificador escrito de otra forma",
		"escríbalo como en esa transferencia, en una columna con formato de texto; si es otro pago, déle otro identificador")
	sentDifferently = outcome.NewReason("changed", "another run has sent it, with other values", "run it again, to compare the row with its transfer",
		"otra ejecución lo envió, con otros datos", "repita el comando, para comparar la fila con su transferencia")
	paidTwice = outcome.NewReason("stored-twice", "it has several live transfers: %v", "cancel all but one in Max Pay, or ask for the money back",
		"tiene varias transferencias vigentes: %v", "cancele todas menos una en Max Pay, o pida la devolución")

	transferFailed = outcome.NewReason("transfer-failed", "transfer %d moved no money: %.300q", "correct the cause, then pay it again with %s",
		"la transferencia %d no movió dinero: %.300q", "corrija la causa, y vuelva a pagarlo con %s")
	needsApproval = outcome.NewReason("needs-approval", "transfer %d awaits approval", "approve it in Max Pay",
		"la transferencia %d espera aprobación", "apruébela en Max Pay")
	noResultYet = outcome.NewReason("no-result-yet", "transfer %d is still %.40q", runAgain,
		"la transferencia %d sigue en estado %.40q", runAgainSpanish)

	refused = outcome.NewReason("refused", "Max Pay refused it: %v", "correct the cause, and run it again",
		"Max Pay lo rechazó: %v", "corrija la causa, y repita el comando")
	noAnswer = outcome.NewReason("no-answer", "it may have been paid: %v", "do not pay it another way; run it again, now or in an hour",
		"puede haberse pagado: %v", "no lo pague por otro medio; repita el comando, ahora o dentro de una hora")
	behindAnother = outcome.NewReason("behind-another", "line %d, to the same recipient, has to be paid first", "deal with that line, and run it again",
		"antes hay que pagar la línea %d, al mismo destinatario", "resuelva esa línea, y repita el comando")
	retryOnItsWay = outcome.NewReason(noAnswer.Code, "transfer %d moved no money, but the one that was sent in its place may", noAnswer.Fix,
		"la transferencia %d no movió dinero, pero la que se envió en su lugar puede moverlo", noAnswer.SpanishFix)
	inDoubt = outcome.NewReason("in-doubt", "it was not sent, since it may be transfer %.80q, which has no known result and may still be made until %s, Argentine time",
		"do not pay it another way; run it again after that time, or first send that transfer again exactly as it was",
		"no se envió, porque puede ser la transferencia %.80q, que no tiene resultado conocido y todavía puede hacerse hasta las %s, hora argentina",
		"no lo pague por otro medio; repita el comando después de esa hora, o antes reenvíe esa transferencia tal como estaba")
	stoppedEarly = outcome.NewReason("stopped", "the run stopped: %v", runAgain,
		"la ejecución se detuvo: %v", runAgainSpanish)
)

// withOption puts an option and its value in a reason's fixes.
func withOption(r *Reason, name option.Name, value int64) *Reason {
	mention := name.Set(strconv.FormatInt(value, 10))
	return outcome.NewReason(r.Code, r.Text, fmt.Sprintf(r.Fix, mention), r.SpanishText, fmt.Sprintf(r.SpanishFix, mention))
}

// about puts a value before a reason's texts.
func about(value string, r *Reason) *Reason {
	quoted := fmt.Sprintf("%.60q ", value)
	return outcome.NewReason(r.Code, quoted+r.Text, r.Fix, quoted+r.SpanishText, r.SpanishFix)
}
