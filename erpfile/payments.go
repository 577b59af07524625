package erpfile

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/maxpaygo/maxpay-go/internal/cbu"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
	"github.com/maxpaygo/maxpay-go/internal/table"
	"github.com/maxpaygo/maxpay-go/payout"
)

var (
	// A sum to pay is better than any total, from which withholdings may still be taken.
	paymentAmount = table.NewField("amount", "importe a pagar, monto a pagar, neto a pagar, total a pagar, a pagar, importe a transferir, monto a transferir, "+
		"neto a cobrar, amount to pay", plainAmounts+", total, importe total, monto total, importe pago, monto pago, importe neto, neto, payment amount")
	paymentID = table.NewField("externalId", "id externo", "orden de pago, numero orden de pago, orden de pago numero, op, numero op, op numero, payment order",
		"id pago, numero pago, payment id")
	paymentCBU = table.NewField("cbuCvu", "destination.cbuCvu, cbu destino, cvu destino, cbu/cvu destino, cbu beneficiario, cbu destinatario, cbu proveedor, cbu credito",
		"cbu, cvu, cvu/cbu, cbu o cvu, numero cbu, cbu/alias, cbu o alias, alias/cbu, cbu/cvu/alias, cbu/cvu o alias, cbu/cvu/alias/nro cuenta", "cuenta destino")
	paymentAlias = table.NewField("alias", "destination.alias, alias cbu destino, alias destino, alias beneficiario, alias destinatario, alias proveedor")
	paymentTaxID = table.NewField("taxId", "destination.counterParty.taxId, cuit beneficiario, cuit destinatario, cuit proveedor, cuit destino, cuit/cuil beneficiario",
		"cuit, cuit/cuil, cuil/cuit, numero cuit, cuit/cuil/cdi", "cuil")
	paymentName = table.NewMinorField("name", "destination.counterParty.name, razon social, businessName",
		"nombre beneficiario, nombre proveedor, beneficiario, destinatario, titular", "proveedor, apellido y nombre, nombre y apellido, nombre, supplier, payee")
	paymentDescription = table.NewMinorField("description", "descripcion, descripcion (opcional)", "detalle", "referencia", "factura", "observaciones", "concepto", "motivo")
	paymentDate        = table.NewField("scheduledDate", "fecha de pago, fecha a pagar, fecha programada, fecha de transferencia, fecha de ejecucion, fecha de acreditacion, payment date",
		"fecha, date")
)

// The fields that say whether a row is still to be paid.
var paymentStatusFields = []*table.Field{fieldStatus, fieldPaymentStatus, fieldAnnulled, fieldPaid}

var paymentSheet = &table.Layout{
	Holds: "payments",
	Fields: append([]*table.Field{
		paymentAmount, paymentID, paymentCBU, paymentAlias, paymentTaxID, paymentName, paymentDescription, paymentDate, fieldCurrency,
	}, paymentStatusFields...),
	Required: [][]*table.Field{{paymentAmount}, {paymentCBU, paymentAlias}},
	Amounts:  []*table.Field{paymentAmount},
	Dates:    []*table.Field{paymentDate},
}

// PaymentFields returns every field that [Options.Columns] accepts in [ReadPayments].
func PaymentFields() []Field { return fieldsOf(paymentSheet) }

// ReadPayments reads a sheet of payments to make, in any format that [Read] does. A bad
// row is a payment with Reject set. The File says how it was read, and has no documents.
func ReadPayments(r io.Reader, opts Options) ([]payout.Payment, *File, error) {
	t, err := table.Open(r, paymentSheet, opts.forTable())
	if err != nil {
		return nil, nil, err
	}
	defer t.Close()
	err = t.Survey(func(row table.Row) bool { return !t.Header.IsLine() || !isPaymentTotalOrCaption(row) })
	if err != nil {
		return nil, nil, err
	}
	if err := t.Settle(); err != nil {
		return nil, nil, err
	}

	var payments []payout.Payment
	var totals []int
	var cents int64
	err = t.Each(func(row table.Row) {
		p := readPayment(row, t.Header)
		isSum := cents > 0 && p.Amount.Cents() == cents
		if isSum && t.Header.IsLine() && mayShowSum(row, len(payments)) {
			totals = append(totals, row.Line)
			return
		}
		if isSum && p.CBU == "" && mayLabelTotal(p.Alias) {
			p.Reject = cmp.Or(p.Reject, atLine(*totalAsAlias, row.Line))
		}
		cents += p.Amount.Cents()
		payments = append(payments, p)
	})
	if err != nil {
		return nil, nil, err
	}
	return payments, describe(t, totals), nil
}

func isPaymentTotalOrCaption(row table.Row) bool {
	if !namesNobody(row, isPaymentTotalsLabel) {
		return false
	}
	isCaption := row.FilledCells() == 1 && row.Text(paymentName) == "" && !table.HasDigit(row.Text(paymentAmount))
	return row.Flaw == nil && isCaption || slices.ContainsFunc(row.Texts(), isPaymentTotalsLabel)
}

// mayShowSum is for a row whose amount is the sum of those above it. Any label that starts with Total is then
// enough, except under a single row, where it may be a supplier such as TOTAL SA with the same amount.
func mayShowSum(row table.Row, rowsAbove int) bool {
	isLabel := func(cell string) bool { return strings.Contains(cell, " ") && isTotalsLabel(cell, false) }
	isLabelled := namesNobody(row, isLabel) && slices.ContainsFunc(row.Texts(), isLabel)
	return row.FilledCells() == 1 || (isLabelled && rowsAbove > 1)
}

// namesNobody reports whether a row has no recipient, id or CUIT. A label such as Totales is not taken for an alias.
func namesNobody(row table.Row, isLabel func(string) bool) bool {
	for _, f := range []*table.Field{paymentCBU, paymentAlias, paymentID, paymentTaxID} {
		text := row.Text(f)
		isPhrase := row.FilledCells() == 1 && strings.Contains(text, " ") && !cbu.IsAlias(text) && !isAccountNumber(text)
		isAlias := cbu.IsAlias(text) && len(table.Words(text)) > 1 // such as total.final
		if text != "" && !isPhrase && (isAlias || !isLabel(text)) {
			return false
		}
	}
	return true
}

var totalAsAlias = outcome.NewReason(outcome.BadAlias.Code,
	"the row looks like the total of those above it, and its label would be taken for an alias", "remove the row or, if it is a payment, write its CBU or CVU",
	"la fila parece el total de las anteriores, y su rótulo se tomaría por un alias", "quite la fila o, si es un pago, escriba su CBU o CVU")

func mayLabelTotal(alias string) bool {
	alias = strings.ToLower(alias)
	return strings.Contains(alias, "total") || strings.HasPrefix(alias, "suma") || alias == "acumulado" || alias == "importe"
}
