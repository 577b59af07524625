package erpfile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/maxpaygo/maxpay-go/erpfile"
)

const payeeCBU = "9990001800000000000116"

func paymentsIn(t *testing.T, content string) []string {
	t.Helper()
	payments, _, err := erpfile.ReadPayments(strings.NewReader(content), erpfile.Options{})
	require.NoError(t, err)
	var shown []string
	for _, p := range payments {
		text := fmt.Sprintln(p.ID, p.Recipient(), p.Amount, p.TaxID, p.Name, p.Description, p.Date)
		if p.Reject != nil {
			text = p.Reject.Code
		}
		shown = append(shown, strings.Join(strings.Fields(text), " "))
	}
	return shown
}

func TestSamplePaymentSheets(t *testing.T) {
	assert.Equal(t, []string{
		"OP-101 9990001800000000000116 1100.00 30990001010 ALMACEN FICTICIO SRL 0002-00000011",
		"OP-102 9990001800000000000123 1200.50 30990002025 KIOSCO INVENTADO SA 0002-00000012",
		"OP-103 9990001800000000000130 1300.00 30990003048 DESPENSA DE PRUEBA SRL 0002-00000013",
	}, paymentsIn(t, sample(t, "supplier-payments.csv")))
	assert.Equal(t, []string{
		"9990001800000000000116 1100.00 mayo", "proveedor.de.prueba 250.00 flete 1", "proveedor.de.prueba 250.00 flete 2",
	}, paymentsIn(t, sample(t, "bank-payments.csv")))
}

func TestRecipientsAsTheyAreWritten(t *testing.T) {
	for cell, want := range map[string]string{
		"99900018 00000000000116": payeeCBU + " 5.00", "'" + payeeCBU: payeeCBU + " 5.00", "Molino.Sur": "Molino.Sur 5.00",
		"9,99E+21": "cbu-as-number", "9.99E21": "cbu-as-number", "9990001800000000000000": "cbu-as-number",
		"9990001800000000000117": "bad-cbu", "170099220000067797370": "bad-cbu", "4009-041813": "bad-cbu",
		"molino sur": "bad-alias", "": "no-recipient", "#N/A": "no-value",
	} {
		assert.Equal(t, []string{want}, paymentsIn(t, "CBU;Importe\n"+cell+";5,00\n"), cell)
	}
	book := workbook(t, func(x *excelize.File) {
		setRows(t, x, "Sheet1", []any{"CBU", "Importe"}, []any{2850590940090418135201.0, 5}, []any{payeeCBU, 5})
	})
	assert.Equal(t, []string{"cbu-as-number", payeeCBU + " 5.00"}, paymentsIn(t, book))
}

func TestPaymentSheets(t *testing.T) {
	for content, want := range map[string]string{
		"Pagos de mayo\nAlias;Importe\nmolino;5\nTotales;5\nPágina 1 de 1;\n":                 "molino 5.00",
		"Alias;Importe\nmolino;5\nmolino;6\n;11\n":                                            "molino 5.00|molino 6.00",
		"Nombre;Alias;Importe\nTOTAL;molino;5\nKiosco Sur;;6\n":                               "molino 5.00 TOTAL|no-recipient",
		"CBU;Alias;Importe\n" + payeeCBU + ";molino;5\n;molino;6\n":                           payeeCBU + " 5.00|molino 6.00",
		"Alias;Importe;Neto a pagar;Fecha;Fecha de pago\nmolino;100;94;01/05/2026;20/05/2026": "molino 94.00 2026-05-20",
		"Alias;Importe;Moneda\nmolino;5;USD\nmolino;U$S 5;\nmolino;5;$\n":                     "foreign-currency|foreign-currency|molino 5.00",
		"Alias;Importe;Estado\nmolino;5;Anulada\nmolino;5;Rechazada\nmolino;5;Aprobada\n":     "not-to-be-paid|not-to-be-paid|molino 5.00",
		"Alias;Importe;Pagado\nmolino;5;Sí\nmolino;5;No\nmolino;5;0,00\n":                     "not-to-be-paid|molino 5.00|molino 5.00",
		"OP;Alias;Importe;CUIT\n1,2E+15;molino;5;\n2;molino;5;30990001011\n":                  "scientific-notation|bad-tax-id",
		`[{"externalId":"A","destination":{"alias":"molino"},"amount":5.5}]`:                  "A molino 5.50",
	} {
		assert.Equal(t, strings.Split(want, "|"), paymentsIn(t, content), content)
	}
}

func TestPaymentSheetsThatCouldBeMisreadAreRefused(t *testing.T) {
	for content, want := range map[string]string{
		"Alias;Importe\nmolino;1.234\n":     "thousands or decimals",
		"Alias;Importe;Neto\nmolino;10;9\n": "could be the amount",
		"CUIT;Importe\n30990001010;10\n":    "no column gives the cbuCvu",
	} {
		_, _, err := erpfile.ReadPayments(strings.NewReader(content), erpfile.Options{})
		assert.ErrorContains(t, err, want)
	}
}

func TestNoMoneyGoesToAWordThatOnlyLooksLikeAnAlias(t *testing.T) {
	const twoRows = "CBU;Alias;Importe\n;molino;5\n;molino;6\n"
	for row, want := range map[string]string{
		"Pendiente;molino.sur;7":               "bad-alias",
		"EFECTIVO;;7":                          "bad-alias",
		";cheque;7":                            "bad-alias",
		"Galicia;molino.sur;7":                 "bad-alias",
		"kiosco.norte;molino.sur;7":            "two-recipients",
		payeeCBU + ";9990001800000000000123;7": "two-recipients",
		";Total-mayo;11":                       "bad-alias",
		";Sumatoria;11":                        "bad-alias",
		payeeCBU + ";pendiente;7":              payeeCBU + " 7.00",
		"molino.sur;MOLINO.SUR;7":              "molino.sur 7.00",
		"total.final;;7":                       "total.final 7.00",
		";kiosco;11":                           "kiosco 11.00",
	} {
		assert.Equal(t, []string{"molino 5.00", "molino 6.00", want}, paymentsIn(t, twoRows+row), row)
	}
}

func TestARowThatIsTickedOffIsNotPaid(t *testing.T) {
	for _, header := range []string{"Pagado", "Anulado", "Estado"} {
		content := "Alias;Importe;" + header + "\nmolino;5;✓\nmolino;6;*\nmolino;7;-\n"
		assert.Equal(t, []string{"not-to-be-paid", "not-to-be-paid", "molino 7.00"}, paymentsIn(t, content), header)
	}
}

func TestAWordInAColumnOfCBUsIsNoAlias(t *testing.T) {
	for _, header := range []string{"CBU", "CBU/CVU/Alias"} {
		for cell, want := range map[string]string{
			"Galicia": "bad-alias", "Llamar.": "bad-alias", "ver-correo": "bad-alias", "Bco.Nacion": "bad-alias",
			"molino.sur": "molino.sur 5.00", "molino24": "molino24 5.00", "galicia.pan.sol": "galicia.pan.sol 5.00",
		} {
			assert.Equal(t, []string{want}, paymentsIn(t, header+";Importe\n"+cell+";5\n"), header+" "+cell)
		}
	}
	assert.Equal(t, []string{"molino 5.00", "bad-alias"}, paymentsIn(t, "Alias;Importe\nmolino;5\nGalicia;6\n"))
}

func TestFootersOfAPaymentSheet(t *testing.T) {
	const twoRows = "OP;Proveedor;CBU;Importe\n1;;molino.sur;5\n2;;molino.sur;6\n"
	for footer, want := range map[string]string{
		"Total a pagar;;;11": "", ";TOTAL A PAGAR:;;11": "", ";;Total a pagar;11": "", ";Importe total a transferir;;11": "",
		";Neto a pagar;;11": "", ";Total del mes;;20": "", ";Total Banco Galicia;;11": "", "Total 2 pagos;;;11": "",
		";Total Austral SA;;7": "no-recipient", "3;Total a pagar;;11": "no-recipient", ";A pagar;;7": "no-recipient",
		"3;Total a pagar;molino.sur;11": "3 molino.sur 11.00 Total a pagar",
	} {
		payments := paymentsIn(t, twoRows+footer)
		assert.Equal(t, want, strings.Join(payments[2:], "|"), footer)
	}
}
