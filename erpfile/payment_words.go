package erpfile

import (
	"slices"
	"strings"

	"github.com/maxpaygo/maxpay-go/internal/table"
)

// isRemark is true of what people write where a CBU is missing. It may be a valid alias, and a stranger's.
// No list has every remark, so in a column of CBUs an alias must also have a point or a digit.
func isRemark(text string, f *table.Field) bool {
	const (
		remarks = "efectivo cheque cheques echeq echeqs e cheq transferencia deposito tarjeta debito pendiente falta faltante ninguno ninguna " +
			"consultar solicitar confirmar revisar pagado pagada anulado anulada sin datos sindatos cbu sincbu no tiene notiene"
		banks = "banco bco galicia nacion provincia ciudad santander rio frances bbva macro credicoop patagonia supervielle comafi " +
			"hipotecario icbc hsbc itau brubank uala naranja mercado pago mercadopago"
	)
	looksLikeAlias := table.HasDigit(text) || strings.Contains(strings.Trim(text, "."), ".")
	return allAmong(table.Words(text), remarks+" "+banks) || (f == paymentCBU && !looksLikeAlias)
}

// isPaymentTotalsLabel is true of a phrase such as "Importe total a pagar", and not of a supplier such as TOTAL SA.
func isPaymentTotalsLabel(cell string) bool {
	const (
		sums   = "total totales subtotal suma neto"
		others = "importe monto general final a pagar transferir abonar de del la las los en mes lote pagos transferencias proveedores pesos ars"
	)
	words := table.Words(cell)
	isPhrase := strings.Contains(cell, " ") && table.HasAny(words, sums) && allAmong(words, sums+" "+others)
	return isPhrase || isTotalsLabel(cell, true)
}

// allAmong reports whether there are words, and a list with spaces between its own has them all.
func allAmong(words []string, list string) bool {
	known := strings.Fields(list)
	return len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(known, word) })
}
