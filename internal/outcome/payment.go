package outcome

// The outcomes that only a payment has. Package payout documents them for users.
const (
	ToPay            Outcome = "toPay"
	AlreadyPaid      Outcome = "alreadyPaid"
	Scheduled        Outcome = "scheduled"
	AwaitingApproval Outcome = "awaitingApproval"
	Pending          Outcome = "pending"
	Failed           Outcome = "failed"
	Held             Outcome = "held"
)

// PaymentOrder has every outcome of a payment, as summaries list them.
var PaymentOrder = []Outcome{ToPay, Paid, AlreadyPaid, Scheduled, AwaitingApproval, Pending, Failed, Held, Conflict, Rejected, Unknown, NotAttempted}

var paymentDescriptions = map[Outcome]Description{
	ToPay:            {Nothing, "to pay", "A pagar", "No se envió: se pagará al confirmar el total."},
	Paid:             {Nothing, "paid", "Pagado", "Se transfirió en esta ejecución."},
	AlreadyPaid:      {Nothing, "paid already", "Ya pagado", "Se había transferido antes, y no se repitió."},
	Scheduled:        {Nothing, "scheduled", "Programado", "Max Pay lo transferirá en la fecha de pago."},
	AwaitingApproval: {NeedsPerson, "awaiting approval", "Espera aprobación", "Alguien tiene que aprobarlo en Max Pay."},
	Pending:          {RunAgain, "pending", "En curso", "Max Pay lo recibió, y todavía no informó el resultado."},
	Failed:           {NeedsPerson, "failed", "Fallido", "La transferencia falló o se canceló: el dinero no salió."},
	Held:             {NeedsPerson, "held", "Retenido", "No se envió; el detalle dice por qué."},
	Conflict:         {NeedsPerson, "in conflict", "En conflicto", "Ya tiene una transferencia, con otros datos. Hay que revisarlo."},
	Rejected:         {NeedsPerson, "rejected", "Rechazado", "No se pagó. Hay que corregirlo."},
	Unknown:          {RunAgain, "unknown", "Sin confirmar", "Puede haberse pagado o no. Repetir el comando no lo duplica."},
	NotAttempted:     {RunAgain, "not attempted", "No enviado", "Esta ejecución no llegó a enviarlo."},
}

// DescribePayment returns the words for a payment's outcome.
func DescribePayment(o Outcome) Description { return paymentDescriptions[o] }

// What can be wrong with a payment. Their texts follow the value that they are about, if it has one.
var (
	NoRecipient = NewReason("no-recipient", "the recipient is missing", "write a CBU, a CVU or an alias",
		"falta el destinatario", "escriba un CBU, un CVU o un alias")
	CBULength = NewReason("bad-cbu", "does not have the 22 digits of a CBU or CVU", "copy it again, with its leading zeros, into a column formatted as text",
		"no tiene los 22 dígitos de un CBU o CVU", "cópielo de nuevo, con sus ceros iniciales, en una columna con formato de texto")
	CBUCheckDigit = NewReason("bad-cbu", "has a wrong check digit", "copy the CBU or CVU again from the recipient's bank details",
		"tiene mal un dígito verificador", "copie de nuevo el CBU o CVU de la constancia del destinatario")
	BadAlias = NewReason("bad-alias", "is not an alias of 6 to 20 letters, digits, points and hyphens", "correct the alias, or write the CBU or CVU",
		"no es un alias de 6 a 20 letras, dígitos, puntos y guiones", "corrija el alias, o escriba el CBU o CVU")
	BadPayeeTaxID = NewReason(BadTaxID.Code, "is not a valid CUIT or CUIL", "correct the recipient's CUIT, or leave it empty",
		"no es un CUIT o CUIL válido", "corrija el CUIT del destinatario, o déjelo vacío")
)
