package erpfile

import (
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Field is something that a column can feed, named as in --column: "amount",
// "taxId" and so on. [Fields] lists them.
type Field string

// Fields returns every field that [Options.Columns] accepts.
func Fields() []Field {
	names := make([]Field, fieldCount)
	for f := range fieldCount {
		names[f] = fields[f].name
	}
	return names
}

type field uint8

// Fields take their columns in this order, so "Comprobante" is the number unless
// a better header is, and only then the type.
const (
	fieldAmount field = iota
	fieldLegalNumber
	fieldExternalID
	fieldNumber
	fieldNumberTo
	fieldPointOfSale
	fieldType
	fieldLetter
	fieldTaxID
	fieldDocumentType
	fieldName
	fieldBranch
	fieldBranchDescription
	fieldBranchAddress
	fieldAccount
	fieldCurrency
	fieldIssueDate
	fieldDueDate
	fieldDescription
	fieldAuthCode
	fieldParent
	fieldParentType
	fieldParentPointOfSale
	fieldStatus
	fieldAnnulled
	fieldDraft
	fieldCount
)

// plainAmounts do not say whether they include tax.
const plainAmounts = "amount, importe, monto, valor"

// fields has each field's name and its other headers. A header before a "|" is
// preferred to those after it; between equals, nothing is guessed.
var fields = [fieldCount]struct {
	name    Field
	headers string
}{
	fieldAmount: {"amount", plainAmounts + ", total, importe total, monto total, total comprobante, total factura, total facturado, " +
		"importe comprobante, importe final, total final, total con iva, total c/iva, importe con iva, total documento, " +
		"total amount, amount total, invoice total, invoice amount, grand total, document total, gross amount"},
	fieldLegalNumber: {"legalNumber", "numero legal"},
	fieldExternalID:  {"externalId", "id externo"},
	fieldNumber: {"number", "numero desde, numero comprobante, comprobante numero, numero comprobante desde, numero factura, factura numero, " +
		"invoice number, invoice no | numero, number | comprobante, factura, invoice | numero documento, documento numero, document number, document no | documento"},
	fieldNumberTo:    {"numberTo", "numero hasta, numero comprobante hasta"},
	fieldPointOfSale: {"pointOfSale", "punto venta, pv, pdv, ptovta, p venta"},
	fieldType: {"receivableType", "tipo comprobante, comprobante tipo, t comprobante, tipo factura, invoice type, voucher type | tipo, type | " +
		"codigo comprobante, comprobante | tipo documento, document type, clase documento"},
	fieldLetter: {"letter", "letra, letra comprobante"},
	fieldTaxID: {"taxId", "numero documento receptor, numero documento comprador, numero documento cliente, cuit cliente, cuit receptor, " +
		"cuit comprador, customer tax id, cliente.cuit, client.taxId | cuit, cuit/cuil, cuil/cuit, cuit/dni, dni/cuit, cuit/cuil/dni, numero cuit, " +
		"vat number, tax number, identificacion tributaria, nif | cuil | numero ident fis 1, numero identificacion fiscal 1, nif 1, tax number 1 | " +
		"numero documento, documento numero, numero identificacion, documento"},
	fieldDocumentType: {"documentType", "tipo documento receptor, tipo documento comprador, tipo documento cliente, tipo identificacion | tipo documento"},
	fieldName: {"businessName", "denominacion receptor, denominacion comprador, razon social, razon social cliente | " +
		"nombre cliente, customer name, client name, denominacion, apellido y nombre, nombre/razon social | nombre | cliente, customer, client | " +
		"razon soci | partner, contacto | name"},
	fieldBranch:            {"branchExternalCode", "sucursal cliente, codigo sucursal cliente"},
	fieldBranchDescription: {"branchDescription", "descripcion sucursal cliente, nombre sucursal cliente | descripcion sucursal, nombre sucursal"},
	fieldBranchAddress:     {"branchReferenceAddress", "domicilio sucursal cliente, direccion sucursal cliente | domicilio sucursal, direccion sucursal, branch address"},
	fieldAccount:           {"receivableAccountId", ""},
	fieldCurrency: {"currencyCode", "moneda, moneda original, codigo moneda, tipo moneda, moneda comprobante, moneda documento, mon, divisa, " +
		"currency, document currency"},
	fieldIssueDate: {"issueDate", "fecha emision, f emision, emision, fecha comprobante, fecha factura, fecha documento, invoice date, document date | " +
		"fecha, date | fecha emis"},
	fieldDueDate: {"dueDate", "fecha vencimiento pago, vencimiento pago | fecha vencimiento, f vencimiento, vencimiento, vence, " +
		"payment due date"},
	fieldDescription: {"description", "descripcion | concepto | detalle | observaciones"},
	fieldAuthCode:    {"authCode", "codigo autorizacion, cae, numero cae, cae/cai, cai/cae, invoiceData.authCode"},
	fieldParent: {"parentLegalNumber", "comprobante asociado, numero comprobante asociado, factura asociada, comprobante relacionado, " +
		"comprobante original, factura original, related invoice, original invoice"},
	fieldParentType:        {"parentType", "tipo comprobante asociado, tipo asociado"},
	fieldParentPointOfSale: {"parentPointOfSale", "punto venta asociado, punto venta comprobante asociado"},
	fieldStatus:            {"status", "estado comprobante | estado factura | estado documento | invoice status | document status | estado | state"},
	fieldAnnulled:          {"annulled", "anulado | anulada | comprobante anulado | void | voided | is void | cancelled | canceled | cancelado | cancelada"},
	fieldDraft:             {"draft", "borrador"},
}

// headerRanks maps each field's folded headers to their rank, from 1 for the best.
var headerRanks = sync.OnceValue(func() (ranks [fieldCount]map[string]int) {
	for f, spec := range fields {
		ranks[f] = map[string]int{fold(string(spec.name)): 1}
		for rank, equals := range strings.Split(spec.headers, "|") {
			for name := range strings.SplitSeq(equals, ",") {
				ranks[f][fold(name)] = rank + 2
			}
		}
		delete(ranks[f], "")
	}
	return ranks
})

// shortWords spells out the usual abbreviations, and drops words that tell nothing.
var shortWords = map[string]string{
	"de": "", "del": "", "la": "", "en": "", "ars": "", "pesos": "",
	"n": "numero", "no": "numero", "nro": "numero", "num": "numero", "imp": "importe", "cod": "codigo", "doc": "documento",
	"comp": "comprobante", "compr": "comprobante", "comprob": "comprobante", "cbte": "comprobante", "cpte": "comprobante",
	"tot": "total", "fec": "fecha", "vto": "vencimiento", "venc": "vencimiento", "pto": "punto", "vta": "venta", "asoc": "asociado",
}

// words returns a text's words in small letters, without accents.
func words(s string) []string {
	return strings.Fields(strings.Map(func(r rune) rune {
		switch {
		case unicode.In(r, unicode.Mn, unicode.Cf):
			return -1
		case r == 'º' || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.Is(unicode.Sc, r), r == '$':
			return ' '
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(s)))
}

// fold makes a header's spellings equal, whatever their case, accents and spacing.
func fold(header string) string {
	var folded strings.Builder
	for _, word := range words(header) {
		if long, ok := shortWords[word]; ok {
			word = long
		}
		folded.WriteString(word)
	}
	return folded.String()
}
