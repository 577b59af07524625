package erpfile

import (
	"regexp"
	"slices"
	"strings"

	"github.com/maxpaygo/maxpay-go/internal/table"
)

const taxes, nets = "iva tax taxes vat impuesto impuestos", "neto net subtotal gravado untaxed"

var initial, camelCase = regexp.MustCompile(`\b(\pL)\.`), regexp.MustCompile(`(\p{Ll})(\p{Lu})`)

// headerWords finds the words in headers such as I.V.A., IVA21 and ImporteIva.
func headerWords(header string) []string {
	return table.Words(table.WithoutDigits(camelCase.ReplaceAllString(initial.ReplaceAllString(header, "$1"), "$1 $2")))
}

func hasNet(h *table.Header) bool {
	return slices.ContainsFunc(h.Names, func(name string) bool {
		return table.HasAny(headerWords(name), nets) && !table.HasAny(headerWords(name), "no")
	})
}

func hasPlainAmount(h *table.Header) bool {
	return slices.Contains(strings.Split(plainAmounts, ", "), table.Fold(h.Name(fieldAmount)))
}

// checkAmountHeader refuses an "Importe" or "Total" beside what may be a fuller one.
func checkAmountHeader(h *table.Header) error {
	isPlain := hasPlainAmount(h)
	if h.Chosen(fieldAmount) || !isPlain && table.Fold(h.Name(fieldAmount)) != "total" {
		return nil
	}
	amountColumn, _ := h.Column(fieldAmount)
	for column, name := range h.Names {
		words := table.Words(name)
		if h.Feeds(column) || !table.HasAny(words, "total tot importe imp monto amount") {
			continue
		}
		// A gross amount that leads up to the total, or that has a net one, is the price before discounts.
		isGross := table.HasAny(words, "bruto gross") && (isPlain || column > amountColumn && !hasNet(h))
		if isGross || table.HasAny(words, "con c incl incluido with including final general") {
			return h.TwoCandidates(fieldAmount, column)
		}
	}
	if column, found := findUnread(h, "total tot final bruto gross", nets+" "+taxes); found && isPlain {
		return h.TwoCandidates(fieldAmount, column)
	}
	return nil
}

// namesBuyersByCode reports whether the customer code is all that a sales file has for its buyers.
func namesBuyersByCode(h *table.Header) bool {
	return h.Has(fieldCustomerCode) && !h.Has(fieldTaxID) && !h.Has(fieldAccount)
}

// checkBuyerHeader refuses a plain "CUIT", which may be the seller's, beside a column that is the buyer's by its name.
func checkBuyerHeader(h *table.Header) error {
	taxID := headerWords(h.Name(fieldTaxID))
	if h.Chosen(fieldTaxID) || !h.Has(fieldTaxID) || table.HasAny(taxID, buyerWords) {
		return nil
	}
	for column, name := range h.Names {
		words := headerWords(name)
		isBuyers := table.HasAny(words, buyerWords) && table.HasAny(words, "cuit identificacion documento doc") && !table.HasAny(words, "tipo type")
		// Beside the kind of the buyer's document, a "Nro. Doc." is its number.
		isDocument := h.Has(fieldDocumentType) && table.Fold(name) == "numerodocumento" && !table.HasAny(taxID, "documento doc")
		if !h.Feeds(column) && (isBuyers || isDocument) {
			return h.TwoCandidates(fieldTaxID, column)
		}
	}
	return nil
}

// findUnread finds a column that feeds nothing and has a word of hints and none of except.
func findUnread(h *table.Header, hints, except string) (column int, found bool) {
	for column, name := range h.Names {
		if words := table.Words(name); !h.Feeds(column) && table.HasAny(words, hints) && !table.HasAny(words, except) {
			return column, true
		}
	}
	return 0, false
}
