package erpfile_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/maxpaygo/maxpay-go/erpfile"
)

// withoutColumn deletes a column from a sample that has no semicolon inside a cell.
func withoutColumn(t *testing.T, name, header string) string {
	rows := strings.Split(strings.TrimSpace(sample(t, name)), "\n")
	column := slices.IndexFunc(strings.Split(rows[0], ";"), func(cell string) bool { return strings.Trim(cell, "\"\r\ufeff") == header })
	require.GreaterOrEqual(t, column, 0, "%s has no column %s", name, header)
	for i, row := range rows {
		rows[i] = strings.Join(slices.Delete(strings.Split(row, ";"), column, column+1), ";")
	}
	return strings.Join(rows, "\n") + "\n"
}

func TestAnExportWithoutItsTypesIsRefused(t *testing.T) {
	for _, file := range []string{
		withoutColumn(t, "arca-17.csv", "Tipo de Comprobante"),
		withoutColumn(t, "arca-28.csv", "Tipo de Comprobante"),
		lines("Punto de Venta;Número Desde;CUIT;Imp. Total|4;11;@;1"),
		lines("Punto de Venta;Número de Comprobante;Nro. Doc. Comprador;Importe Total|4;11;@;1"),
		lines("punto_vta;cbte_nro;nro_doc;imp_total|4;11;@;1"),
		lines("N_COMP;CUIT;IMP_TOTAL|A0000400000011;@;1"),
		lines("Comprobante;C.U.I.T.;Tasa;Neto - RI;IVA - RI;Total|4-11;@;21;100;21;121"),
	} {
		_, err := erpfile.Read(strings.NewReader(file), erpfile.Options{})
		assert.ErrorContains(t, err, "no column of types", file)
		f := readWith(t, file, erpfile.Options{Columns: map[erpfile.Field]string{"receivableType": ""}})
		assert.EqualValues(t, "INVOICE", f.Documents[0].Type, file)
	}
}

func TestNumbersThatShowTheirTypeNeedNoColumnOfTypes(t *testing.T) {
	f := read(t, lines("Número;Nro. Doc. Receptor;Total|FA 4-11;@;1|NCA 4-11;@;1"))
	assert.Equal(t, []string{"FA-0004-00000011 INVOICE 1.00 ARS " + cuit, "NCA-0004-00000011 CREDIT_NOTE 1.00 ARS " + cuit}, each(f, whole))
}

func TestDollarsInAnExportWithoutItsCurrenciesAreRejected(t *testing.T) {
	for _, name := range []string{"arca-17.csv", "arca-28.csv"} {
		want := each(read(t, sample(t, name)), amountOf)
		require.Contains(t, want, "reject:foreign-currency")
		assert.Equal(t, want, each(read(t, withoutColumn(t, name, "Moneda")), amountOf), name)
	}
}
