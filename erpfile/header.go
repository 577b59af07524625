package erpfile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/maxpaygo/maxpay-go/internal/table"
)

func refusePurchases(h *table.Header) error {
	for _, name := range h.Names {
		folded := table.Fold(name)
		if slices.Contains([]string{"numerodocumentoemisor", "numerodocumentovendedor", "cuitproveedor"}, folded) ||
			folded == "proveedor" && !h.Has(fieldName) {
			return fmt.Errorf("the file holds purchases, since it has the column %s: export the sales (in ARCA, Emitidos and not Recibidos)", table.Quote(name))
		}
	}
	return nil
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

// checkCurrencyHeader refuses to assume pesos beside a column that may say otherwise.
func checkCurrencyHeader(h *table.Header) error {
	if h.Chosen(fieldCurrency) || h.Has(fieldCurrency) {
		return nil
	}
	if column, found := findUnread(h, "moneda divisa currency", "importe total monto amount"); found {
		return mayFeed(table.Quote(h.Names[column]), fieldCurrency)
	}
	return nil
}

func mayFeed(column string, f *table.Field) error {
	return fmt.Errorf("the column %s may be the %s: if so, pass %s, and if not, %s with nothing after it",
		column, f.Name, setColumn(f, "HEADER"), setColumn(f, ""))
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
