package erpfile

import (
	"github.com/maxpaygo/maxpay-go/internal/table"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

// Field is something that a column can feed: "amount", "taxId" and so on. [Fields] lists them.
type Field string

// Fields returns every field that [Options.Columns] accepts.
func Fields() []Field { return fieldsOf(sales) }

func fieldsOf(layout *table.Layout) []Field {
	return xslices.Map(layout.Fields, func(f *table.Field) Field { return Field(f.Name) })
}

// plainAmounts do not say whether they include tax.
const plainAmounts = "amount, importe, monto, valor"

// customerCodes are equally good, so that no file has an ERP's internal id chosen over its code, or the reverse.
const customerCodes = "codigo cliente, cliente codigo, cod client, cod cli, id cliente, cliente id, numero cliente, cliente numero, " +
	"customer code, customer id, customer number, customer no, client code, client.externalId"

// Each field has its name and then groups of other headers, the best group first.
var (
	fieldAmount = table.NewField("amount", plainAmounts+", total, importe total, monto total, total comprobante, total factura, total facturado, "+
		"importe comprobante, importe final, total final, total con iva, total c/iva, importe con iva, total documento, "+
		"total amount, amount total, invoice total, invoice amount, grand total, document total, gross amount")
	fieldLegalNumber = table.NewField("legalNumber", "numero legal")
	fieldExternalID  = table.NewField("externalId", "id externo")
	fieldNumber      = table.NewField("number", "numero desde, numero comprobante, comprobante numero, numero comprobante desde, numero factura, factura numero, "+
		"invoice number, invoice no, pv comprobante", "numero, number", "comprobante, factura, invoice", "numero documento, documento numero, document number, document no", "documento")
	fieldNumberTo    = table.NewField("numberTo", "numero hasta, numero comprobante hasta")
	fieldPointOfSale = table.NewField("pointOfSale", "punto venta, pv, pdv, ptovta, p venta")
	fieldType        = table.NewField("receivableType", "tipo comprobante, comprobante tipo, t comprobante, tipo factura, invoice type, voucher type", "tipo, type",
		"codigo comprobante, comprobante", "tipo documento, document type, clase documento")
	fieldLetter = table.NewField("letter", "letra, letra comprobante")
	fieldTaxID  = table.NewField("taxId", "numero documento receptor, numero documento comprador, numero documento cliente, cuit cliente, cuit receptor, "+
		"cuit comprador, customer tax id, cliente.cuit, client.taxId", "cuit, cuit/cuil, cuil/cuit, cuit/dni, dni/cuit, cuit/cuil/dni, numero cuit, "+
		"vat number, tax number, identificacion tributaria, nif", "cuil", "numero ident fis 1, numero identificacion fiscal 1, nif 1, tax number 1",
		"numero documento, documento numero, numero identificacion, documento")
	fieldDocumentType = table.NewField("documentType", "tipo documento receptor, tipo documento comprador, tipo documento cliente, tipo identificacion", "tipo documento")
	fieldName         = table.NewField("businessName", "denominacion receptor, denominacion comprador, razon social, razon social cliente",
		"nombre cliente, customer name, client name, denominacion, apellido y nombre, nombre/razon social", "nombre", "cliente, customer, client",
		"razon soci", "partner, contacto", "name")
	fieldBranch            = table.NewField("branchExternalCode", "sucursal cliente, codigo sucursal cliente")
	fieldBranchDescription = table.NewField("branchDescription", "descripcion sucursal cliente, nombre sucursal cliente", "descripcion sucursal, nombre sucursal")
	fieldBranchAddress     = table.NewField("branchReferenceAddress", "domicilio sucursal cliente, direccion sucursal cliente", "domicilio sucursal, direccion sucursal, branch address")
	fieldAccount           = table.NewField("receivableAccountId")
	fieldCustomerCode      = table.NewMinorField("customerCode", customerCodes)
	fieldCurrency          = table.NewField("currencyCode", "moneda, moneda original, codigo moneda, tipo moneda, moneda comprobante, moneda documento, mon, divisa, "+
		"currency, document currency")
	fieldIssueDate = table.NewField("issueDate", "fecha emision, f emision, emision, fecha comprobante, fecha factura, fecha documento, invoice date, document date",
		"fecha, date", "fecha emis, fecha emi")
	fieldDueDate = table.NewField("dueDate", "fecha vencimiento pago, vencimiento pago", "fecha vencimiento, f vencimiento, vencimiento, vence, "+
		"payment due date")
	fieldDescription = table.NewField("description", "descripcion", "concepto", "detalle", "observaciones")
	fieldAuthCode    = table.NewField("authCode", "codigo autorizacion, cae, numero cae, cae/cai, cai/cae, invoiceData.authCode")
	fieldParent      = table.NewField("parentLegalNumber", "comprobante asociado, numero comprobante asociado, factura asociada, comprobante relacionado, "+
		"comprobante original, factura original, related invoice, original invoice")
	fieldParentType        = table.NewField("parentType", "tipo comprobante asociado, tipo asociado")
	fieldParentPointOfSale = table.NewField("parentPointOfSale", "punto venta asociado, punto venta comprobante asociado")
	fieldStatus            = table.NewField("status", "estado comprobante", "estado factura", "estado documento", "invoice status", "document status", "estado", "state")
	fieldAnnulled          = table.NewField("annulled", "anulado", "anulada", "comprobante anulado", "void", "voided", "is void", "cancelled", "canceled", "cancelado", "cancelada")
	fieldDraft             = table.NewField("draft", "borrador")
	fieldPaymentStatus     = table.NewField("paymentStatus", "estado pago", "estado cobro", "estado cobranza", "payment state")
	fieldPaid              = table.NewField("paid", "pagado", "pagada", "cobrado", "cobrada", "importe pagado", "importe cobrado", "total pagado", "total cobrado", "amount paid", "is paid")
	fieldBalance           = table.NewField("balance", "saldo pendiente", "saldo comprobante", "saldo a cobrar", "importe adeudado", "importe pendiente", "saldo",
		"amount due", "amount residual", "balance due")
	fieldExchangeRate = table.NewMinorField("exchangeRate", "tipo cambio", "cotizacion", "cotizacion moneda", "cotiz", "t cambio", "tasa cambio", "moneda ctz")
	fieldVATRate      = table.NewMinorField("vatRate", "alicuota iva", "alicuota", "alic iva", "alic", "tasa iva", "porcentaje iva", "porc iva", "tasa", "tax rate")
	fieldNet          = table.NewMinorField("netAmount", "importe neto gravado", "neto gravado", "importe neto", "neto", "base imponible", "gravado", "net", "subtotal")
	fieldVAT          = table.NewMinorField("vatAmount", "importe iva", "monto iva", "iva liquidado", "impuesto liquidado", "debito fiscal", "iva", "tax amount", "tax")
)

var sales = &table.Layout{
	Holds: "documents",
	// In this order, "Comprobante" is the number unless a better header is, and only then the type.
	Fields: []*table.Field{
		fieldAmount, fieldLegalNumber, fieldExternalID, fieldNumber, fieldNumberTo, fieldPointOfSale, fieldType,
		fieldLetter, fieldTaxID, fieldDocumentType, fieldName, fieldBranch, fieldBranchDescription, fieldBranchAddress,
		fieldAccount, fieldCustomerCode, fieldCurrency, fieldIssueDate, fieldDueDate, fieldDescription, fieldAuthCode, fieldParent,
		fieldParentType, fieldParentPointOfSale, fieldStatus, fieldAnnulled, fieldDraft, fieldPaymentStatus, fieldPaid,
		fieldBalance, fieldExchangeRate, fieldVATRate, fieldNet, fieldVAT,
	},
	Required: [][]*table.Field{{fieldAmount}, {fieldNumber, fieldLegalNumber, fieldExternalID}, {fieldTaxID, fieldAccount, fieldCustomerCode}},
	Amounts:  []*table.Field{fieldAmount},
	Dates:    []*table.Field{fieldIssueDate, fieldDueDate},
	Known:    knownLayouts,
	Fixed:    fixedLayouts,
	Refuse:   refuseOtherFiles,
}
