package erpfile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/maxpaygo/maxpay-go/internal/docnum"
)

// unreadColumn watches a column for values which show that it should feed a field.
type unreadColumn struct {
	index int
	field field
	// says weighs a cell against what the row is read as without it.
	says func(cell string, r *row) clue
	seen [clueCount]evidence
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
func unreadColumns(h *header, opts Options) (columns []unreadColumn) {
	const buyer = "cliente comprador receptor customer client"
	hasNet := h.hasNet()
	for i, name := range h.names {
		watch := func(f field, open bool, says func(string, *row) clue) {
			if open && !opts.chose(f) && (!h.feeds(i) || i == h.column[fieldDescription]) {
				columns = append(columns, unreadColumn{index: i, field: f, says: says})
			}
		}
		has, taxID := taxWords(name), words(h.name(fieldTaxID))
		watch(fieldType, !h.has(fieldType), saysType(name))
		watch(fieldCurrency, !h.has(fieldCurrency) && foreignCurrencyIn(h.name(fieldAmount)) == "", saysCurrency)
		statusField, saysAnnulled := h.saysAnnulled(i)
		watch(statusField, !hasAny(has, nets+" "+taxes), saysAnnulled)
		watch(fieldAmount, h.hasPlainAmount() && !hasNet && hasAny(has, taxes) &&
			!hasAny(has, "condicion cond condition categoria cat category situacion sit tipo type status id number code codigo cod"), saysTax)
		// A plain "Nº documento" may be the document's own.
		watch(fieldTaxID, h.has(fieldTaxID) && !h.has(fieldDocumentType) && hasAny(taxID, "documento doc") && !hasAny(taxID, buyer), saysCUIT)
		// And a plain "CUIT" may be the seller's.
		watch(fieldTaxID, h.has(fieldTaxID) && hasAny(has, buyer) && hasAny(has, "cuit identificacion documento doc fiscal") && !hasAny(taxID, buyer), saysOtherCUIT)
	}
	return columns
}

func (h *header) hasNet() bool {
	return slices.ContainsFunc(h.names, func(name string) bool {
		return hasAny(taxWords(name), nets) && !hasAny(taxWords(name), "no")
	})
}

var initial, camelCase = regexp.MustCompile(`\b(\pL)\.`), regexp.MustCompile(`(\p{Ll})(\p{Lu})`)

// taxWords finds the word in headers such as I.V.A., IVA21 and ImporteIva.
func taxWords(header string) []string {
	return words(strings.Map(dropDigit, camelCase.ReplaceAllString(initial.ReplaceAllString(header, "$1"), "$1 $2")))
}

// receiptName leaves out remarks such as "Recibos de sueldo".
var receiptName = regexp.MustCompile(`(?i)^[a-z.]+([ -]+("?[a-z]"?|(de )?(cobro|cobranzas?|ventas?|caja)|oficial))*$`)

// saysType takes a bare number for ARCA's code only under a header that could hold one.
// Where the row's number states its class, only a plain name of another counts against it.
func saysType(header string) func(string, *row) clue {
	mayBeCodes := hasAny(taxWords(header), "tc td afip arca cbte cpte comp comprobante doc")
	mayBeTypes := hasAny(words(header), "tipo type clase documento") &&
		!hasAny(words(header), "cambio cliente customer iva responsable pago payment estado numero nro n")
	kindOf := remembered(func(cell string) kind { k, _ := parseKind(cell); return k })
	return func(cell string, r *row) clue {
		isCode := allDigits(cell)
		var k kind
		if isCode && mayBeCodes || !isCode && (!hasDigit(cell) || namesItsCode(cell)) {
			k = kindOf(cell)
		}
		isType := k.Class != docnum.Unspecified && (k.Class != docnum.Receipt || isDigit(cell[0]) || receiptName.MatchString(cell))
		if !isType && !mayBeTypes {
			return unrelated
		}
		number, _ := docnum.ParseWritten(r.cell[fieldNumber])
		legal, _ := docnum.ParseWritten(r.cell[fieldLegalNumber])
		stated := number.Class != docnum.Unspecified || legal.Class != docnum.Unspecified
		name := fold(cell)
		isTerms := name == "credito" || name == "debito"                           // Of the sale, or a card.
		isInitials := slices.Contains([]string{"nd", "numerod", "re", "rc"}, name) // No disponible, or a person's.
		isNC := !mayBeTypes && (name == "nc" || name == "numeroc")                 // No categorizado, or no corresponde.
		switch {
		case r.cell[fieldAmount] == "", stated && (!isType || isCode || isTerms || isInitials && !mayBeTypes || isNC):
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

// remembered spares reading again the few texts that fill a column.
func remembered[T any](read func(string) T) func(string) T {
	const most = 200
	known := map[string]T{}
	return func(text string) T {
		value, ok := known[text]
		if !ok {
			if value = read(text); len(known) < most {
				known[strings.Clone(text)] = value
			}
		}
		return value
	}
}

// namesItsCode tells "3 - Nota de Crédito A" from "3 cuotas" and "Recibo 123".
func namesItsCode(cell string) bool {
	named, _ := docnum.ParseKind(cell[leadingDigits(cell):])
	return named.Class != docnum.Unspecified
}

func saysCurrency(cell string, r *row) clue {
	if isDigit(cell[0]) {
		return unrelated
	}
	if code := isoCurrency(cell); code != "" && code != pesos {
		if amount, _ := cutAmount(r.cell[fieldAmount]); amount.currency != code {
			return contradicts
		}
	}
	return unrelated
}

// saysAnnulled watches a column for the status field that its header names, or else for a plain word such as Anulada.
func (h *header) saysAnnulled(column int) (field, func(string, *row) clue) {
	named := slices.IndexFunc(statusFields[:], func(f field) bool { return headerRanks()[f][h.folded[column]] > 0 })
	f := statusFields[max(named, 0)]
	rulesOut := remembered(func(cell string) bool {
		skip, doubt := statusAs(f, h.names[column], cell)
		// Beside a column Anulado, a column Cancelado tells what is paid.
		return skip != nil || named >= 0 && doubt != nil && (f == fieldStatus || doubt != unclearStatus)
	})
	return f, func(cell string, r *row) clue {
		// Its first letter spares most cells of a large file the reading of their words.
		mayBe := named >= 0 || strings.IndexByte("abcdpv", cell[0]|0x20) >= 0 && len(cell) <= len("cancelled")
		if mayBe && rulesOut(cell) && h.passesForDebt(r) {
			return contradicts
		}
		return unrelated
	}
}

func saysTax(cell string, _ *row) clue {
	if isNonzero(cell) || isSpreadsheetError(cell) {
		return contradicts
	}
	return unrelated
}

func saysCUIT(cell string, r *row) clue {
	if len(onlyDigits(r.cell[fieldTaxID])) == cuitDigits {
		return clears
	}
	return saysOtherCUIT(cell, r)
}

func saysOtherCUIT(cell string, r *row) clue {
	if digits := onlyDigits(cell); len(digits) == cuitDigits && hasCheckDigit(digits) && digits != onlyDigits(withoutZeroDecimals(r.cell[fieldTaxID])) {
		return contradicts
	}
	return unrelated
}

func isNonzero(amount string) bool { return strings.ContainsAny(amount, "123456789") }

func (t *table) surveyUnread(cells []string, r *row) {
	const longestName = 80
	for i := range t.unread {
		c, cell := &t.unread[i], ""
		if c.index < len(cells) {
			cell = clean(cells[c.index])
		}
		if cell == "" || len(cell) > longestName {
			c.seen[unrelated].count++
		} else {
			c.seen[c.says(cell, r)].add(cell, r.line)
		}
	}
}

// checkUnread refuses a file whose rows would be read as something that a column denies.
func (t *table) checkUnread() error {
	for _, c := range t.unread {
		seen := func(k clue) bool { return c.seen[k].count > 0 }
		var found evidence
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
		name := quote(t.head.names[c.index])
		switch c.field {
		case fieldAmount:
			return fmt.Errorf("%s stands beside %s, so it may not include tax: name the total with --column amount=HEADER",
				quote(t.head.name(fieldAmount)), name)
		case fieldTaxID:
			return t.head.twoCandidates(fieldTaxID, c.index)
		}
		return mayFeed(fmt.Sprintf("%s, with %v,", name, found), c.field)
	}
	return nil
}
