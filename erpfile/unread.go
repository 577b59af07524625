package erpfile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/maxpaygo/maxpay-go/internal/docnum"
	"github.com/maxpaygo/maxpay-go/internal/table"
)

// unreadColumn watches a column for values which show that it should feed a field.
type unreadColumn struct {
	index int
	field *table.Field
	// says weighs a cell against what the row is read as without it.
	says func(cell string, row table.Row) clue
	seen [clueCount]table.Evidence
}

type clue uint8

const (
	unrelated clue = iota
	// silent counts neither for the field nor against it.
	silent
	// agrees is a value of the field that changes nothing, such as Factura.
	agrees
	// hints has other meanings too. It counts beside a value that agrees.
	hints
	// suggests counts as hints does, and also if no value is unrelated.
	suggests
	contradicts
	// clears shows that the field has the right column after all.
	clears
	clueCount
)

const taxes, nets = "iva tax taxes vat impuesto impuestos", "neto net subtotal gravado untaxed"

// unreadColumns lists what to watch: only what neither a header nor the user has settled.
func unreadColumns(h *table.Header) (columns []unreadColumn) {
	const buyer = "cliente comprador receptor customer client"
	netIsShown := hasNet(h)
	for i, name := range h.Names {
		watch := func(f *table.Field, open bool, says func(string, table.Row) clue) {
			if open && !h.Chosen(f) && (!h.Feeds(i) || slices.Contains(h.Fields(i), fieldDescription)) {
				columns = append(columns, unreadColumn{index: i, field: f, says: says})
			}
		}
		has, taxID := taxWords(name), table.Words(h.Name(fieldTaxID))
		watch(fieldType, !h.Has(fieldType), saysType(name))
		watch(fieldCurrency, !h.Has(fieldCurrency) && table.ForeignCurrencyIn(h.Name(fieldAmount)) == "", saysCurrency)
		statusField, saysStatus := saysAnnulled(h, name)
		watch(statusField, !table.HasAny(has, nets+" "+taxes), saysStatus)
		watch(fieldAmount, hasPlainAmount(h) && !netIsShown && table.HasAny(has, taxes) &&
			!table.HasAny(has, "condicion cond condition categoria cat category situacion sit tipo type status id number code codigo cod"), saysTax)
		// A plain "Nº documento" may be the document's own.
		watch(fieldTaxID, h.Has(fieldTaxID) && !h.Has(fieldDocumentType) && table.HasAny(taxID, "documento doc") && !table.HasAny(taxID, buyer), saysCUIT)
		// And a plain "CUIT" may be the seller's.
		watch(fieldTaxID, h.Has(fieldTaxID) && table.HasAny(has, buyer) && table.HasAny(has, "cuit identificacion documento doc fiscal") && !table.HasAny(taxID, buyer), saysOtherCUIT)
	}
	return columns
}

func hasNet(h *table.Header) bool {
	return slices.ContainsFunc(h.Names, func(name string) bool {
		return table.HasAny(taxWords(name), nets) && !table.HasAny(taxWords(name), "no")
	})
}

var initial, camelCase = regexp.MustCompile(`\b(\pL)\.`), regexp.MustCompile(`(\p{Ll})(\p{Lu})`)

// taxWords finds the word in headers such as I.V.A., IVA21 and ImporteIva.
func taxWords(header string) []string {
	return table.Words(table.WithoutDigits(camelCase.ReplaceAllString(initial.ReplaceAllString(header, "$1"), "$1 $2")))
}

// receiptName leaves out remarks such as "Recibos de sueldo".
var receiptName = regexp.MustCompile(`(?i)^[a-z.]+([ -]+("?[a-z]"?|(de )?(cobro|cobranzas?|ventas?|caja)|oficial))*$`)

// saysType takes a bare number for ARCA's code only under a header that could hold one.
// Where the row's number states its class, only a plain name of another counts against it.
func saysType(header string) func(string, table.Row) clue {
	mayBeCodes := table.HasAny(taxWords(header), "tc td afip arca cbte cpte comp comprobante doc")
	mayBeTypes := table.HasAny(table.Words(header), "tipo type clase documento") &&
		!table.HasAny(table.Words(header), "cambio cliente customer iva responsable pago payment estado numero nro n")
	return func(cell string, row table.Row) clue {
		isCode := table.AllDigits(cell)
		var k kind
		if isCode && mayBeCodes || !isCode && (!table.HasDigit(cell) || namesItsCode(cell)) {
			k, _ = parseKind(cell)
		}
		isType := k.Class != docnum.Unspecified && (k.Class != docnum.Receipt || startsWithDigit(cell) || receiptName.MatchString(cell))
		if !isType && !mayBeTypes {
			return unrelated
		}
		number, _ := docnum.ParseWritten(row.Text(fieldNumber))
		legal, _ := docnum.ParseWritten(row.Text(fieldLegalNumber))
		stated := number.Class != docnum.Unspecified || legal.Class != docnum.Unspecified
		name := table.Fold(cell)
		isTerms := name == "credito" || name == "debito"                           // Of the sale, or a card.
		isInitials := slices.Contains([]string{"nd", "numerod", "re", "rc"}, name) // No disponible, or a person's.
		isNC := !mayBeTypes && (name == "nc" || name == "numeroc")                 // No categorizado, or no corresponde.
		switch {
		case row.Text(fieldAmount) == "", stated && (!isType || isCode || isTerms || isInitials && !mayBeTypes || isNC):
			return silent
		case mayBeTypes && !stated:
			return contradicts
		case k.Class == number.Class || k.Class == legal.Class || k.Class == docnum.Invoice && !isCode:
			return agrees
		case k.Class == docnum.Invoice || isTerms:
			return hints
		case isCode || isInitials:
			return suggests
		}
		return contradicts
	}
}

// namesItsCode tells "3 - Nota de Crédito A" from "3 cuotas" and "Recibo 123".
func namesItsCode(cell string) bool {
	named, _ := docnum.ParseKind(strings.TrimPrefix(cell, table.LeadingDigits(cell)))
	return named.Class != docnum.Unspecified
}

func saysCurrency(cell string, row table.Row) clue {
	if code := table.ISOCurrency(cell); code != "" && code != table.Pesos && code != row.Cell(fieldAmount).Currency() {
		return contradicts
	}
	return unrelated
}

// saysAnnulled watches a column for the status field that its header names, or else for a plain word such as Anulada.
func saysAnnulled(h *table.Header, header string) (*table.Field, func(string, table.Row) clue) {
	f, named := fieldStatus, false
	for _, field := range statusFields {
		if field.Recognises(header) {
			f, named = field, true
		}
	}
	return f, func(cell string, row table.Row) clue {
		// Its first letter spares most cells of a large file the reading of their words.
		mayBe := named || strings.ContainsAny(cell[:1], "abcdpvABCDPV") && len(cell) <= len("cancelled")
		if !mayBe {
			return unrelated
		}
		skip, doubt := statusAs(f, header, cell)
		// Beside a column Anulado, a column Cancelado tells what is paid.
		rulesOut := skip != nil || named && doubt != nil && (f == fieldStatus || doubt != unclearStatus)
		if rulesOut && passesForDebt(h, row) {
			return contradicts
		}
		return unrelated
	}
}

func saysTax(cell string, _ table.Row) clue {
	if isNonzero(cell) || table.IsSpreadsheetError(cell) {
		return contradicts
	}
	return unrelated
}

func saysCUIT(cell string, row table.Row) clue {
	if len(table.OnlyDigits(row.Text(fieldTaxID))) == table.CUITDigits {
		return clears
	}
	return saysOtherCUIT(cell, row)
}

func saysOtherCUIT(cell string, row table.Row) clue {
	own, _ := row.Cell(fieldTaxID).DigitsAndLabel()
	if other, err := (table.Cell{Text: table.OnlyDigits(cell)}).CUIT(); err == nil && other != own {
		return contradicts
	}
	return unrelated
}

func isNonzero(amount string) bool { return strings.ContainsAny(amount, "123456789") }

func surveyUnread(columns []unreadColumn, row table.Row) {
	const longestName = 80
	for i := range columns {
		c := &columns[i]
		cell, said := row.At(c.index).Text, unrelated
		if cell != "" && len(cell) <= longestName {
			said = c.says(cell, row)
		}
		c.seen[said].Add(cell, row.Line)
	}
}

// checkUnread refuses a file whose rows would be read as something that a column denies.
func checkUnread(columns []unreadColumn, h *table.Header) error {
	for _, c := range columns {
		seen := func(k clue) bool { return c.seen[k].Count > 0 }
		var found table.Evidence
		switch {
		case seen(clears):
			continue
		case seen(contradicts):
			found = c.seen[contradicts]
		case seen(suggests) && (seen(agrees) || !seen(unrelated)):
			found = c.seen[suggests]
		case seen(hints) && seen(agrees):
			found = c.seen[hints]
		default:
			continue
		}
		name := table.Quote(h.Names[c.index])
		switch c.field {
		case fieldAmount:
			return fmt.Errorf("%s stands beside %s, so it may not include tax: name the total with %s",
				table.Quote(h.Name(fieldAmount)), name, setColumn(fieldAmount, "HEADER"))
		case fieldTaxID:
			return h.TwoCandidates(fieldTaxID, c.index)
		}
		return mayFeed(fmt.Sprintf("%s, with %v,", name, found), c.field)
	}
	return nil
}
