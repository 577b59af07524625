package erpfile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/maxpaygo/maxpay-go/internal/table"
)

const buyerWords = "cliente clientes client clien cli comprador receptor customer deudor"

var (
	buyerParty         = newParty(buyerWords)
	supplier           = newParty("proveedor proveedores proveedora proveed provee prove provdor pdor supplier suppliers supp vendor acreedor")
	issuer             = newParty("emisor")
	supplierOrProvince = newParty("prov prv")
)

// party recognises the headers that give a fact about one side of a sale.
type party struct{ headers *regexp.Regexp }

func newParty(names string) party {
	const facts = "(cod|codigo|code|id|nom|nombre|name|apellido|y|o|razon|raz|social|soc|denominacion|cuit|tax|doc|documento|" +
		"nro|num|numero|no|n|cuenta|cta|factura|comprobante|de|del)*"
	return party{regexp.MustCompile("^" + facts + "(" + strings.ReplaceAll(names, " ", "|") + ")" + facts + "$")}
}

// isNamedBy tells "Cód. proveedor" and "CODPROVEEDOR" from "Proveedor de envío".
func (p party) isNamedBy(header string) bool {
	return p.headers.MatchString(strings.Join(headerWords(header), ""))
}

func namesBuyers(h *table.Header) bool {
	return slices.ContainsFunc(h.Names, func(name string) bool {
		return buyerParty.isNamedBy(name) && table.Fold(name) != "comprador" // Alone, it is who placed the order.
	})
}

// isSuppliersTaxID reports whether a header is such as "CUIT Prov.": a province has no CUIT.
func isSuppliersTaxID(header string) bool {
	return supplierOrProvince.isNamedBy(header) && strings.Contains(table.Fold(header), "cuit")
}

// refuseOtherFiles refuses purchases and payment sheets, whose rows would make debtors of suppliers.
// It looks at the headers alone, so that no choice of columns gets such a file through.
func refuseOtherFiles(h *table.Header) error {
	// A sales file may give a product's supplier, or the CBU to be debited, but then it names its buyers as such.
	hasBuyers := namesBuyers(h)
	// Beside another CUIT, the issuer is the seller itself.
	issuerIsSupplier := !slices.ContainsFunc(h.Names, fieldTaxID.Recognises)
	isSales := hasBuyers || h.Known != "" && h.Has(fieldType)
	for _, name := range h.Names {
		if !isSales && table.HasAny(headerWords(name), "cbu cvu") {
			return fmt.Errorf("the file holds payments to make, since it has the column %s: it is for `maxpay pay`; "+
				"if these are sales, remove that column", table.Quote(name))
		}
	}
	for _, name := range h.Names {
		isIssuer := slices.Contains([]string{"numerodocumentoemisor", "numerodocumentovendedor", "cuitproveedor"}, table.Fold(name))
		isSupplier := supplier.isNamedBy(name) || isSuppliersTaxID(name) || issuerIsSupplier && issuer.isNamedBy(name)
		if isIssuer || !hasBuyers && isSupplier || !isSales && isInputTax(h, name) {
			return fmt.Errorf("the file holds purchases, since it has the column %s: export the sales (in ARCA, Emitidos and not Recibidos)", table.Quote(name))
		}
	}
	for _, title := range h.Titles {
		if !hasBuyers && purchasesTitle.MatchString(table.Fold(title)) && !table.HasAny(table.Words(title), "ventas") {
			return fmt.Errorf("the file holds purchases, since it has the title %s: export the sales", table.Quote(title))
		}
	}
	return nil
}

// purchasesTitle matches a folded title such as "Libro IVA Compras", and not a seller with Compras in its name.
var purchasesTitle = regexp.MustCompile(`(iva|libro|subdiario|listado|facturas|comprobantes)compra`)

// isInputTax reports whether a column is the VAT of purchases, in a file that has none for that of sales.
func isInputTax(h *table.Header, name string) bool {
	isOutputTax := func(name string) bool { return strings.Contains(table.Fold(name), "debitofiscal") }
	return strings.Contains(table.Fold(name), "creditofiscal") && !slices.ContainsFunc(h.Names, isOutputTax)
}
