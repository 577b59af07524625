package erpfile_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/maxpaygo/maxpay-go/erpfile"
)

func TestAnAbbreviatedSupplierColumnShowsPurchases(t *testing.T) {
	for _, tt := range []struct{ header, cell string }{
		{"Prov.", "Papelera del Sur SA"}, {"Prov.", "12"}, {"PROV", ""}, {"Cód. Prov.", "P001"}, {"CODPROV", "7"}, {"Nº prov.", "7"},
		{"Razón social prov.", "Salta SA"}, {"CUIT Prov.", "Salta"}, {"CODPROVEEDOR", "7"}, {"Nro. factura proveedor", "7"},
	} {
		_, err := erpfile.Read(strings.NewReader(lines("Número;Total;CUIT;"+tt.header+"|4-1;1;@;"+tt.cell)), erpfile.Options{})
		assert.ErrorContains(t, err, "holds purchases", tt)
		_, err = erpfile.ReadCustomers(strings.NewReader(lines("Nombre;CUIT;"+tt.header+"|Sur;@;"+tt.cell)), erpfile.Options{})
		assert.ErrorContains(t, err, "suppliers", tt)
	}
}

func TestAnAbbreviatedProvinceColumnIsHarmless(t *testing.T) {
	for _, rows := range []string{
		"Prov.|4-1;1;@;Bs. As.|4-2;1;@;C.A.B.A.|4-3;1;@;Exterior",
		"Cód. Prov.|4-1;1;@;B|4-2;1;@;X|4-3;1;@;",
		"Prov.|4-1;1;@;La Pampa|4-2;1;@;Santiago del Estero|4-3;1;@;ENTRE RÍOS",
		"Prov.;Cliente|4-1;1;@;1;Sur|4-2;1;@;2;Sur|4-3;1;@;3;Sur",
	} {
		assert.Len(t, read(t, lines("Número;Total;CUIT;"+rows)).Documents, 3, rows)
	}
}
