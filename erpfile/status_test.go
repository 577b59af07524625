package erpfile_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/maxpaygo/maxpay-go/erpfile"
)

func TestOnlyAStatusThatMeansOwedIsUploaded(t *testing.T) {
	for want, cells := range map[string][]string{
		"reject:unclear-status": {
			"Rechazada", "RECHAZADO por AFIP", "Rechazada parcialmente", "No autorizada", "Inválida", "Sin CAE", "Pendiente de CAE",
			"Eliminada", "reversed", "DISABLED", "Cerrada", "En disputa", "Emitida - En disputa", "Emitida - Sin CAE", "R", "A", "3", "❌", "#N/A",
		},
		"1.00": {
			"", "-", "Pendiente de pago", "Aprobada", "Autorizada por ARCA", "Vencida hace 30 días", "Sin pagar", "not_paid", "PENDING", "EXPIRED", "Cobro parcial",
			"Emitida - Pendiente de cobro", "Autorizada / Impaga", "Pendiente (vencida)", "Vigente, no pagada", "Sin pagos", "Vence en 5 días", "Vencidas",
		},
	} {
		for _, cell := range cells {
			for _, header := range []string{"Estado", "Estado de pago"} {
				d := read(t, column("amount;"+header, "1;"+cell)).Documents[0]
				assert.Equal(t, want, amountOf(d), header+" "+cell)
				assert.False(t, d.Annulled || d.Paid, header+" "+cell)
			}
		}
	}
}

func TestAnUnknownStatusIsSettledByAnotherColumnOrByTheUser(t *testing.T) {
	assert.Equal(t, []string{"skip:paid", "reject:unclear-status"}, each(read(t, column("amount;Estado;Saldo", "1;Cerrada;0", "1;Cerrada;1")), amountOf))

	file := column("amount;State", "1;Córdoba")
	assert.Contains(t, read(t, file).Documents[0].Reject.Fix, `Columns["status"]=`)
	assert.Equal(t, []string{"1.00"}, each(readWith(t, file, erpfile.Options{Columns: map[erpfile.Field]string{"status": ""}}), amountOf))
}

func TestADocumentThatAnotherColumnCallsInvalidIsNoDebt(t *testing.T) {
	const bad, owed = "reject:unclear-status", "1.00"
	for _, tt := range []struct{ header, first, second, want string }{
		{"Observaciones", "Entregar", "Rechazada", bad},
		{"Resultado", "A", "R", bad},
		{"Rechazado", "No", "Sí", bad},
		{"Autorizada", "Sí", "No", bad},
		{"Válido", "1", "0", bad},
		{"Autorizado", "-", "Pérez", owed},
		{"Concepto", "Cheque rechazado", "Cheque rechazado", owed},
	} {
		f := read(t, column("amount;"+tt.header, "1;"+tt.first, "1;"+tt.second))
		assert.Equal(t, []string{owed, tt.want}, each(f, amountOf), tt.header)
	}

	for _, file := range []string{
		column("amount;Situación", "1;Normal", "1;Rechazada por el cliente"),
		column("amount;Estado;Estado AFIP", "1;Pendiente;Aprobado", "1;Pendiente;Error"),
		column("amount;Estado del comprobante;Estado", "1;Pendiente;En disputa"),
		column("amount;X", "1;Emitida", "1;Rechazada"),
	} {
		_, err := erpfile.Read(strings.NewReader(file), erpfile.Options{})
		assert.ErrorContains(t, err, "may be the", file)
	}
}

func TestAStatusThatMakesASaleADebtOrdersNoPayment(t *testing.T) {
	payments, _, err := erpfile.ReadPayments(strings.NewReader("Alias;Importe;Estado\nsur.norte;1;Enviada\n"), erpfile.Options{})
	require.NoError(t, err)
	require.NotNil(t, payments[0].Reject)
	assert.Equal(t, "not-to-be-paid", payments[0].Reject.Code)
}
