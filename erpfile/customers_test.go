package erpfile_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/erpfile"
)

func readCustomers(t *testing.T, content string) []bulk.Customer {
	t.Helper()
	list, err := erpfile.ReadCustomers(strings.NewReader(strings.ReplaceAll(content, "@@", cuit)), erpfile.Options{})
	require.NoError(t, err)
	return list.Customers
}

func TestACustomerIsReadWhole(t *testing.T) {
	got := readCustomers(t, "Listado de clientes\nCódigo;Razón social;Tipo doc.;Nro. doc.;E-mail;Sucursal del cliente;Domicilio sucursal\n"+
		"0101;Persona;CUIL;20-12345678-6;a@sur.example;N;Calle 1\nTotal: 1 cliente;;;;;;\n")
	assert.Equal(t, []bulk.Customer{{
		Line: 3, Code: "0101", TaxID: "20123456786", BusinessName: "Persona", DocumentType: maxpay.CUIL,
		Email: "a@sur.example", BranchCode: "N", BranchAddress: "Calle 1",
	}}, got)
}

func TestCustomersThatAreNotPlain(t *testing.T) {
	for row, want := range map[string]string{
		"101.0;Sur;@@;;;;":            "101",
		"000000;Sur;@@;;;;":           "",
		"1;Total;@@;Moroso;Sí;No;":    "1",
		"1;Sur;@@;;;;01/01/1800":      "1",
		"1;Sur;@@;;;;04/05/2026":      "skip:inactive",
		"1;Sur;@@;Dado de baja;;;":    "skip:inactive",
		"1;Sur;@@;No activo;;;":       "skip:inactive",
		"1;Sur;@@;;N;;":               "skip:inactive",
		"1;Sur;@@;;;1;":               "skip:inactive",
		"1;Sur;@@;;quizás;;":          "reject:unclear-status",
		"1;Persona;12345678;;;;":      "skip:buyer-dni",
		"1;Persona;;;;;":              "skip:no-buyer",
		"1;Varios;23000000000;;;;":    "skip:generic-cuit",
		"1;Sur SRL;;;;;":              "reject:buyer-left-out",
		"1;Sur;30712345672;;;;":       "reject:bad-check-digit",
		"1,2E+11;Sur;@@;;;;":          "reject:scientific-notation",
		"#N/A;Sur;@@;;;;":             "reject:no-value",
		"1;Sur;@@;;;;;one cell extra": "reject:malformed-line",
	} {
		c := readCustomers(t, "Cód. cliente;Nombre;CUIT;Estado;Activo;Inhabilitado;Fecha de baja\n"+row+"\n")[0]
		assert.Equal(t, want, verdict(bulk.Document{Skip: c.Skip, Reject: c.Reject}, c.Code), row)
	}
}

func TestFilesThatAreNoCustomerList(t *testing.T) {
	for content, want := range map[string]string{
		"Cód. proveedor;Nombre;CUIT\n":      "lists suppliers",
		"Id;Código;Nombre;CUIT\n":           "could be the customerCode",
		"Código;Nombre\n":                   "no column gives the taxId",
		sample(t, "arca-28.csv"):            "maxpay upload",
		"cuit;tipo_doc;nro_doc;nombre\n1\n": "could be the taxId",
	} {
		_, err := erpfile.ReadCustomers(strings.NewReader(content), erpfile.Options{})
		assert.ErrorContains(t, err, want)
	}
}

func TestSalesNameTheirBuyerByCodeOnlyWithNoOtherColumn(t *testing.T) {
	buyer := func(d bulk.Document) string { return verdict(d, d.TaxID+"/"+d.CustomerCode) }
	byCode := read(t, "Tipo;Número;Cód. cliente;Razón social;Tipo doc. cliente;Total\n"+
		"FA;1-1;0101;Sur;;10\nFB;1-2;;Persona;;10\nFB;1-3;7;Persona;DNI;10\nFA;1-4;;Sur;;10\nFB;1-5;#N/A;Sur;;10\n")
	assert.Equal(t, []string{"/0101", "skip:no-buyer", "skip:buyer-dni", "reject:buyer-left-out", "reject:no-value"}, each(byCode, buyer))

	both := read(t, "Número;cliente_id;CUIT;Total\n1-1;101;"+cuit+";10\n1-2;102;;10\n1-3;#N/A;"+cuit+";10\n")
	assert.Equal(t, []string{cuit + "/", "skip:no-buyer", cuit + "/"}, each(both, buyer))
}

func TestVATRatesOfTwoCustomerCodesAreNotJoined(t *testing.T) {
	f := read(t, "Número;cliente_id;Alícuota;Neto;IVA;Total\n1-1;101;21;100;21;121\n1-1;102;10,5;200;21;221\n")
	assert.Equal(t, []string{"reject:vat-rates", "reject:vat-rates"}, each(f, amountOf))
}

func TestACustomerCodeAloneIsACaption(t *testing.T) {
	f := read(t, "Número;cliente_id;CUIT;Total\n;101;;\n1-1;101;"+cuit+";10\n")
	assert.Equal(t, []int{2}, f.NotRows)
}
