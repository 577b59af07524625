package erpfile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/maxpaygo/maxpay-go/internal/table"
)

const (
	buyerWords    = "cliente clientes client clien cli comprador receptor customer deudor"
	supplierWords = "proveedor proveedores proveed provee prove supplier vendor acreedor"
	// partyWords say which fact about a party a column has.
	partyWords = "cod codigo code id nom nombre name razon social denominacion cuit tax doc documento nro numero n de del"
)

// refuseOtherFiles refuses purchases and payment sheets, whose rows would make debtors of suppliers.
// It looks at the headers alone, so that no choice of columns gets such a file through.
func refuseOtherFiles(h *table.Header) error {
	// A sales file may give a product's supplier, or the CBU to be debited, but then it names its buyers as such.
	namesBuyers := slices.ContainsFunc(h.Names, func(name string) bool {
		return namesParty(headerWords(name), buyerWords) && table.Fold(name) != "comprador" // Alone, it is who placed the order.
	})
	suppliers := supplierWords
	if !slices.ContainsFunc(h.Names, fieldTaxID.Recognises) {
		suppliers += " emisor" // Beside another CUIT, the issuer is the seller itself.
	}
	isSales := namesBuyers || h.Known != "" && h.Has(fieldType)
	for _, name := range h.Names {
		if !isSales && table.HasAny(headerWords(name), "cbu cvu") {
			return fmt.Errorf("the file holds payments to make, since it has the column %s: it is for `maxpay pay`; "+
				"if these are sales, remove that column", table.Quote(name))
		}
	}
	for _, name := range h.Names {
		isIssuer := slices.Contains([]string{"numerodocumentoemisor", "numerodocumentovendedor", "cuitproveedor"}, table.Fold(name))
		if isIssuer || !namesBuyers && namesParty(headerWords(name), suppliers) || !isSales && isInputTax(h, name) {
			return fmt.Errorf("the file holds purchases, since it has the column %s: export the sales (in ARCA, Emitidos and not Recibidos)", table.Quote(name))
		}
	}
	for _, title := range h.Titles {
		if !namesBuyers && purchasesTitle.MatchString(table.Fold(title)) && !table.HasAny(table.Words(title), "ventas") {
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

// namesParty tells "Cód. proveedor" from "Proveedor de envío".
func namesParty(words []string, party string) bool {
	hasOtherWord := slices.ContainsFunc(words, func(word string) bool { return !table.HasAny([]string{word}, party+" "+partyWords) })
	return table.HasAny(words, party) && !hasOtherWord
}
