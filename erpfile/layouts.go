package erpfile

import (
	"errors"
	"regexp"

	"github.com/maxpaygo/maxpay-go/internal/table"
)

type columns = map[*table.Field]string

const catedral = "Catedral"

// knownLayouts are tried in order. A field that one leaves out is matched by the headers in fields.go.
var knownLayouts = []*table.Known{
	{
		Name:  "ARCA Mis Comprobantes",
		Marks: []string{"Punto de Venta", "Número Desde", "Nro. Doc. Receptor, Nro. Doc. Comprador", "Imp. Total, Total"},
		Columns: columns{
			fieldIssueDate: "Fecha de Emisión, Fecha", fieldType: "Tipo de Comprobante, Tipo", fieldPointOfSale: "Punto de Venta",
			fieldNumber: "Número Desde", fieldNumberTo: "Número Hasta", fieldAuthCode: "Cód. Autorización",
			fieldDocumentType: "Tipo Doc. Receptor, Tipo Doc. Comprador", fieldTaxID: "Nro. Doc. Receptor, Nro. Doc. Comprador",
			fieldName: "Denominación Receptor, Denominación Comprador", fieldExchangeRate: "Tipo Cambio", fieldCurrency: "Moneda",
			fieldAmount: "Imp. Total, Total",
		},
		// Each document has one row, with the sum of all its rates.
		Unread: "Imp. Neto Gravado, Neto Gravado, IVA, Total IVA",
	},
	{
		Name:  "ARCA Portal IVA",
		Marks: []string{"Número de Comprobante", "Nro. Doc. Comprador", "Importe Total", "Moneda Original"},
		Columns: columns{
			fieldIssueDate: "Fecha de Emisión", fieldType: "Tipo de Comprobante", fieldPointOfSale: "Punto de Venta",
			fieldNumber: "Número de Comprobante", fieldNumberTo: "Número de Comprobante Hasta", fieldDocumentType: "Tipo Doc. Comprador",
			fieldTaxID: "Nro. Doc. Comprador", fieldName: "Denominación Comprador", fieldDueDate: "Fecha de Vencimiento del Pago",
			fieldAmount: "Importe Total", fieldCurrency: "Moneda Original", fieldExchangeRate: "Tipo de Cambio",
		},
		Unread: "Total Neto Gravado, Total IVA",
	},
	{
		Name:  "pyafipws",
		Marks: []string{"tipo_cbte", "cbte_nro, cbt_numero, cbt_desde", "tipo_doc", "nro_doc", "imp_total"},
		Columns: columns{
			fieldIssueDate: "fecha_cbte", fieldType: "tipo_cbte", fieldPointOfSale: "punto_vta", fieldNumber: "cbte_nro, cbt_numero, cbt_desde",
			fieldNumberTo: "cbt_hasta", fieldDocumentType: "tipo_doc", fieldTaxID: "nro_doc", fieldName: "nombre_cliente, nombre",
			fieldAmount: "imp_total", fieldCurrency: "moneda_id", fieldExchangeRate: "moneda_ctz", fieldDueDate: "fecha_venc_pago", fieldAuthCode: "cae",
		},
		// The CUIT is the seller's, and the expiry is the CAE's.
		Unread: "cuit, fecha_vto, imp_neto, imp_iva",
	},
	{
		Name:  "Tango",
		Marks: []string{"T_COMP", "N_COMP", "IDENTIFTRI, FECHA_EMI, FECHA_EMIS, COD_CLIENT"},
		Columns: columns{
			fieldIssueDate: "FECHA_EMI, FECHA_EMIS", fieldDueDate: "FECHA_VTO", fieldType: "T_COMP", fieldNumber: "N_COMP",
			fieldTaxID: "IDENTIFTRI, CUIT", fieldName: "RAZON_SOCIAL, RAZON_SOCI", fieldAmount: "IMP_TOTAL",
			fieldVATRate: "PORC_IVA", fieldNet: "IMP_NETO", fieldVAT: "IMP_IVA",
		},
	},
	{
		Name:  catedral,
		Marks: []string{"PV-Comprobante, Comprobante", "Tasa", "IVA - RI", "Neto - RI", "Total"},
		Columns: columns{
			fieldIssueDate: "Fecha", fieldType: "Tipo", fieldNumber: "PV-Comprobante, Comprobante", fieldName: "Razón social", fieldTaxID: "C.U.I.T.",
			fieldVATRate: "Tasa", fieldVAT: "IVA - RI", fieldNet: "Neto - RI", fieldAmount: "Total",
		},
	},
	{
		// Each field's own name is its best header, so this one needs no columns.
		Name:  "Max Pay API",
		Marks: []string{"legalNumber, externalId", "taxId, receivableAccountId", "amount"},
	},
}

var fixedLayouts = []*table.Fixed{
	{
		Name: "ARCA Libro IVA Digital or CITI",
		// The date, type and numbers; the buyer; eight amounts; the currency and its rate. Accents may shorten the name.
		Shape: regexp.MustCompile(`^\d{58}.{35,50}([-\d]\d{14}){8}.{3}\d{11}.[-\d]\d{14}(\d{8})? *$`),
		Columns: []table.FixedColumn{
			{Header: "Fecha de comprobante", Width: 8},
			{Header: "Tipo de comprobante", Width: 3},
			{Header: "Punto de venta", Width: 5},
			{Header: "Número de comprobante", Width: 20, Zeros: true},
			{Header: "Número de comprobante hasta", Width: 20, Zeros: true},
			{Header: "Tipo de documento del comprador", Width: 2},
			{Header: "Número de documento del comprador", Width: 20, Zeros: true},
			{Header: "Denominación del comprador", Width: 30},
			{Header: "Importe total", Width: 15, Decimals: 2},
			{Width: 7 * 15}, // Parts of the total.
			{Header: "Código de moneda", Width: 3},
			{Header: "Tipo de cambio", Width: 10, Decimals: 6},
			{Width: 1 + 1 + 15}, // The count of VAT rates, the kind of operation and other taxes.
			{Header: "Fecha de vencimiento del pago", Width: 8, Zeros: true},
		},
	},
	{
		Name:    "ARCA Libro IVA Digital or CITI, purchases",
		Shape:   regexp.MustCompile(`^\d{36}.{16}\d{2}.{35,50}([-\d]\d{14}){8}.{3}\d{11}.([-\d]\d{14}){2}.{26,56}[-\d]\d{14} *$`),
		Refusal: errors.New("the file holds purchases, in ARCA's fixed-width layout: export the sales (Ventas and not Compras)"),
	},
	{
		Name:    "ARCA Libro IVA Digital or CITI, VAT rates",
		Shape:   regexp.MustCompile(`^\d{28}[-\d]\d{18}[-\d]\d{14} *$`),
		Refusal: errors.New("the file has the VAT rates (alícuotas) of a fixed-width book, and no buyers: give the file of its documents (comprobantes)"),
	},
}
