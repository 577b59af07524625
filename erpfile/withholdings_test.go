package erpfile_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/erpfile"
	"github.com/maxpaygo/maxpay-go/reconcile"
)

var sampleCertificate = reconcile.Certificate{
	TaxID: "30990001010", Date: maxpay.MustParseDate("2026-06-03"), Number: "2026000101", Amount: maxpay.MustParseAmount("2000"),
}

func TestMisRetencionesLeavesOutPerceptions(t *testing.T) {
	f, err := os.Open("testdata/withholdings.csv")
	require.NoError(t, err)
	defer f.Close()
	file, err := erpfile.ReadWithholdings(f, erpfile.Options{})
	require.NoError(t, err)
	assert.Equal(t, &erpfile.Withholdings{Certificates: []reconcile.Certificate{sampleCertificate}, Perceptions: 1}, file)
}

func TestWithholdingsInOtherLayouts(t *testing.T) {
	for _, content := range []string{
		"taxId,date,number,amount\n30990001010,2026-06-03,2026000101,2000.00\n",
		"Retenciones de junio\nFecha;C.U.I.T.;Nro. certificado;Importe;Importe retenido\n3/6/26;30-99000101-0;2026000101;100.000,00;$ 2.000,00\nTotal;;;100.000,00;2.000,00\n",
		`[{"cuit": 30990001010, "fecha": "2026-06-03", "certificado": 2026000101, "monto": 2000}]`,
	} {
		file, err := erpfile.ReadWithholdings(strings.NewReader(content), erpfile.Options{})
		require.NoError(t, err, content)
		assert.Equal(t, &erpfile.Withholdings{Certificates: []reconcile.Certificate{sampleCertificate}}, file, content)
	}
}

func TestBadWithholdingIsReportedByLineAndLosesNoOther(t *testing.T) {
	const file = "CUIT;Fecha;Certificado;Importe;Operación\n%s\n30990001010;03/06/2026;2026000101;2000,00;RETENCIÓN\n"
	for row, want := range map[string]string{
		"30990001011;03/06/2026;7;5,00;RETENCION":           `line 2, column "CUIT": "30990001011" has a wrong check digit`,
		";03/06/2026;7;5,00;RETENCION":                      `line 2, column "CUIT": is empty`,
		"30990001010;31/06/2026;7;5,00;RETENCION":           `line 2, column "Fecha": "31/06/2026" is not a valid date`,
		"30990001010;/ /;7;5,00;RETENCION":                  `line 2, column "Fecha": "/ /" is not a valid date`,
		"30990001010;03/06/2026;000;5,00;RETENCION":         `line 2, column "Certificado": "000" is not a certificate's number`,
		"30990001010;03/06/2026;2,02601E+13;5,00;RETENCION": `line 2, column "Certificado": "2,02601E+13" has lost digits to a spreadsheet's scientific notation`,
		"30990001010;03/06/2026;7;-5,00;RETENCION":          `line 2, column "Importe": "-5,00" is not above zero`,
		"30990001010;03/06/2026;7;mucho;RETENCION":          `line 2, column "Importe": "mucho" is not an amount`,
		"30990001010;03/06/2026;7;USD 5,00;RETENCION":       `line 2, column "Importe": "USD 5,00" is not in pesos, and Max Pay holds only pesos`,
		"30990001010;03/06/2026;7;5,00;ANULACION RETENCION": `line 2, column "Operación": "ANULACION RETENCION" is neither RETENCION nor PERCEPCION`,
		"30990001010;03/06/2026;7;5,00;":                    `line 2, column "Operación": is neither RETENCION nor PERCEPCION`,
		"30990001010;03/06/2026;7;5;00;RETENCION":           `line 2 has more cells than the header`,
	} {
		got, err := erpfile.ReadWithholdings(strings.NewReader(fmt.Sprintf(file, row)), erpfile.Options{})
		require.NoError(t, err, row)
		assert.Equal(t, []reconcile.Certificate{sampleCertificate}, got.Certificates, row)
		require.Len(t, got.BadRows, 1, row)
		assert.Equal(t, want, got.BadRows[0].Why.English)
		assert.Contains(t, got.BadRows[0].Why.Spanish, "línea 2")
	}
}

func TestCertificateThatIsAnnulledOrContradictedIsNotUsed(t *testing.T) {
	for _, other := range []string{"03/06/2026;0007;-5,00", "03/06/2026;7;6,00", "04/06/2026;7;5,00"} {
		content := "CUIT;Fecha;Certificado;Importe\n30990001010;03/06/2026;7;5,00\n30990001010;" + other + "\n"
		file, err := erpfile.ReadWithholdings(strings.NewReader(content), erpfile.Options{})
		require.NoError(t, err)
		assert.Empty(t, file.Certificates, other)
		require.Len(t, file.BadRows, 2)
		assert.Equal(t, "line 2 has the same CUIT and number as line 3, with another date or amount", file.BadRows[0].Why.English)
	}
}

func TestWithholdingsThatMayBePerceptionsAreRefused(t *testing.T) {
	const content = "CUIT Agente Ret./Perc.;Fecha Ret./Perc.;Número Certificado;Importe Ret./Perc.\n30990001010;03/06/2026;2026000101;2000,00\n"
	_, err := erpfile.ReadWithholdings(strings.NewReader(content), erpfile.Options{})
	require.ErrorContains(t, err, "may hold perceptions")

	file, err := erpfile.ReadWithholdings(strings.NewReader(content), erpfile.Options{Columns: map[erpfile.Field]string{"operation": ""}})
	require.NoError(t, err)
	assert.Equal(t, []reconcile.Certificate{sampleCertificate}, file.Certificates)
}

func TestWithholdingInAnotherCurrencyIsNotUsed(t *testing.T) {
	for _, test := range []struct{ header, cells, amountColumn string }{
		{"Importe (USD)", "5,00", "Importe (USD)"},
		{"Importe;Moneda", "5,00;USD", "Importe"},
		{"Importe;Divisa", "5,00;USD", "Importe"},
		{"Importe;Cód. moneda", "5,00;DOL", "Importe"},
	} {
		content := "CUIT;Fecha;Certificado;" + test.header + "\n30990001010;03/06/2026;7;" + test.cells + "\n"
		opts := erpfile.Options{Columns: map[erpfile.Field]string{"amount": test.amountColumn}}
		file, err := erpfile.ReadWithholdings(strings.NewReader(content), opts)
		require.NoError(t, err, test.header)
		assert.Empty(t, file.Certificates, test.header)
		if assert.Len(t, file.BadRows, 1, test.header) {
			assert.Contains(t, file.BadRows[0].Why.English, "is not in pesos")
		}
	}
}
