package erpfile

import (
	"cmp"
	"errors"
	"strings"

	"github.com/maxpaygo/maxpay-go/internal/cbu"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
	"github.com/maxpaygo/maxpay-go/internal/table"
	"github.com/maxpaygo/maxpay-go/payout"
)

var (
	cbuAsNumber = outcome.NewReason("cbu-as-number",
		"is a CBU that a spreadsheet has turned into a number, losing its last digits", "format the column as text and copy the CBUs in again, or use the alias",
		"es un CBU que una planilla convirtió en número, y perdió sus últimos dígitos", "dé formato de texto a la columna y vuelva a copiar los CBU, o use el alias")
	twoRecipients = outcome.NewReason("two-recipients",
		"is not the recipient that the row's other column gives", "leave only the account that is to be paid",
		"no es el destinatario que indica la otra columna de la fila", "deje solo la cuenta a la que hay que pagar")
	remarkAsAlias = outcome.NewReason(outcome.BadAlias.Code,
		"looks like a remark, and would be taken for an alias", "write the recipient's CBU or CVU, or remove the row; an alias of one word goes in a column headed Alias",
		"parece una nota, y se tomaría por un alias", "escriba el CBU o CVU del destinatario, o quite la fila; un alias de una sola palabra va en una columna titulada Alias")
	notInPesos = outcome.NewReason("foreign-currency",
		"is not in pesos, and Max Pay transfers only pesos", "give the amount in pesos, or pay it another way",
		"no está en pesos, y Max Pay solo transfiere pesos", "indique el importe en pesos, o páguelo por otro medio")
)

func notToBePaid(f *table.Field) *outcome.Reason {
	return outcome.NewReason("not-to-be-paid",
		"may mean that the row is paid, annulled or not approved", "remove the row or, to pay every row whatever that column says, pass "+setColumn(f, ""),
		"puede significar que la fila está pagada, anulada o sin aprobar", "quite la fila o, para pagar todas sin mirar esa columna, use "+setColumn(f, ""))
}

// paymentReader turns one row into a payment. It uses a rowReader only to gather its findings.
type paymentReader struct {
	rowReader
	payment payout.Payment
}

func readPayment(row table.Row, header *table.Header) payout.Payment {
	r := &paymentReader{rowReader: rowReader{Row: row.WithMergedCells(), header: header}}
	r.payment = payout.Payment{Line: row.Line, Name: r.freeText(paymentName), Description: r.freeText(paymentDescription)}
	r.reportSpreadsheetErrors(paymentID, paymentCBU, paymentAlias, paymentAmount, paymentTaxID, paymentDate)
	r.payment.ID = r.asTyped(paymentID)
	r.readRecipient()
	r.readPesos()
	r.readPayee()
	r.checkStanding()
	r.payment.Date = r.date(paymentDate)
	r.payment.Reject = r.rejection()
	return r.payment
}

func (r *paymentReader) freeText(f *table.Field) string {
	if table.IsSpreadsheetError(r.Text(f)) {
		return ""
	}
	return strings.Join(strings.Fields(r.Text(f)), " ")
}

// readRecipient takes a CBU or an alias from either column, since banks' sheets have one for both.
func (r *paymentReader) readRecipient() {
	for _, f := range []*table.Field{paymentCBU, paymentAlias} {
		text := r.Text(f)
		switch {
		case strings.Trim(text, "-") == "":
		case table.IsScientific(text), r.Cell(f).IsNumber():
			r.report(f, cbuAsNumber)
		case isAccountNumber(text):
			number := table.OnlyDigits(table.WithoutZeroDecimals(text))
			r.report(f, cbuProblem(number))
			r.payment.CBU = cmp.Or(r.payment.CBU, number)
			if r.payment.CBU != number {
				r.report(f, twoRecipients)
			}
		case cbu.IsAlias(text) && isRemark(text, f) && r.payment.CBU == "":
			r.report(f, remarkAsAlias)
		case cbu.IsAlias(text):
			r.payment.Alias = cmp.Or(r.payment.Alias, text)
			if !strings.EqualFold(r.payment.Alias, text) {
				r.report(f, twoRecipients)
			}
		case r.payment.CBU == "": // beside a CBU, the alias is not used
			r.report(f, outcome.BadAlias)
		}
	}
	if r.payment.Recipient() == "" && !r.reported(paymentAlias) {
		r.report(paymentCBU, outcome.NoRecipient)
	}
}

func isAccountNumber(text string) bool {
	return table.HasDigit(text) && strings.Trim(table.WithoutDigits(text), " -./,") == ""
}

func cbuProblem(number string) *outcome.Reason {
	// A spreadsheet keeps 15 digits and writes zeros for the rest. One in ten of those has the right check digit.
	const lostTail = "0000000"
	err := cbu.Check(number)
	switch {
	case errors.Is(err, cbu.ErrLength):
		return outcome.CBULength
	case strings.HasSuffix(number, lostTail):
		return cbuAsNumber
	case err != nil:
		return outcome.CBUCheckDigit
	}
	return nil
}

func (r *paymentReader) readPesos() {
	amount, err := r.Amount(paymentAmount)
	r.reportError(paymentAmount, err)
	r.payment.Amount = amount
	r.checkPesos(paymentAmount, notInPesos)
}

func (r *paymentReader) readPayee() {
	if strings.Trim(r.Text(paymentTaxID), "0- ") == "" {
		return
	}
	taxID, err := r.Cell(paymentTaxID).CUIT()
	r.payment.TaxID = taxID
	if errors.Is(err, table.ErrLostDigits) {
		r.report(paymentTaxID, lostDigits)
	} else if err != nil {
		r.report(paymentTaxID, outcome.BadPayeeTaxID)
	}
}

// checkStanding rejects a row unless its status is empty or plainly says that it is owed.
func (r *paymentReader) checkStanding() {
	const approved = "aprobado aprobada confirmado confirmada pagar approved"
	for _, f := range paymentStatusFields {
		words := table.Words(r.Text(f))
		isOwed := len(words) == 0
		if f == fieldStatus || f == fieldPaymentStatus {
			phrase := strings.Join(words, " ")
			isOwed = isOwed || parseStatus(phrase).owed || phrase == "pendiente de pago" || table.HasAny([]string{strings.TrimPrefix(phrase, "a ")}, approved)
		} else {
			said, isAnswer := parseAnswer(r.Text(f), status{skip: paid})
			isOwed = isAnswer && said.skip == nil || table.HasDigit(r.Text(f)) && !isNonzero(r.Text(f))
		}
		isSymbol := len(words) == 0 && strings.Trim(r.Text(f), "-–—$ ") != "" // such as a tick
		if !isOwed || isSymbol {
			r.report(f, notToBePaid(f))
		}
	}
}
