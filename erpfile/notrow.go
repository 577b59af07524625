package erpfile

import (
	"slices"
	"strings"

	"github.com/maxpaygo/maxpay-go/internal/docnum"
)

func filledCells(cells []string) (n int) {
	for _, cell := range cells {
		if cell != "" && clean(cell) != "" {
			n++
		}
	}
	return n
}

// mayBeHeader spares a full match to the many rows that cannot be one.
func mayBeHeader(cells []string) bool {
	return filledCells(cells) >= 3 && !slices.ContainsFunc(cells, func(cell string) bool { return cell != "" && allDigits(cell) })
}

// isTotals reports whether a row is labelled as a total and has no date or
// identity of its own.
func isTotals(cells []string, r *row) bool {
	date := r.cell[fieldIssueDate]
	if date != "" && isDigit(date[0]) {
		return false
	}
	// A label in place of the date settles it, even if every other column was summed.
	if date != "" && isTotalsLabel(date, true) {
		return true
	}
	hasBuyer := hasDigit(r.cell[fieldTaxID]) || hasDigit(r.cell[fieldAccount])
	for _, id := range [...]string{r.cell[fieldLegalNumber], r.cell[fieldExternalID], r.cell[fieldNumber]} {
		if id != "" && hasBuyer {
			return false
		}
		// With no buyer, a few digits under the numbers are their count.
		if id != "" && !isTotalsLabel(id, false) && (!allDigits(id) || r.cell[fieldPointOfSale] != "") {
			return false
		}
	}
	return slices.ContainsFunc(cells, func(cell string) bool {
		cell = clean(cell)
		isFreeText := cell == r.cell[fieldName] || cell == r.cell[fieldDescription]
		return cell != "" && (!isFreeText || !hasBuyer) && isTotalsLabel(cell, isFreeText)
	})
}

// isTotalsLabel is strict where a client such as TOTAL SA could be named.
func isTotalsLabel(cell string, strict bool) bool {
	const labels = "total totales totals subtotal subtotales suma sum"
	label := words(cell[:min(len(cell), 100)])
	if len(label) > 1 && hasAny(label[:1], "gran grand sub") {
		label = label[1:]
	}
	if len(label) == 0 || !hasAny(label[:1], labels) {
		return false
	}
	return !strict || len(label) == 1 || len(label) == 2 && hasAny(label[1:], labels+" general generales final")
}

// isCaption reports whether a row is a rule or one remark, such as "Página 1 de 3",
// and not the remains of a document.
func isCaption(cells []string, r *row) bool {
	text := clean(strings.Join(cells, ""))
	if strings.Trim(text, "-=_*`~ ") == "" {
		return true
	}
	if filledCells(cells) != 1 {
		return false
	}
	_, isNumber := docnum.Parse(text)
	_, isType := docnum.ParseKind(text)
	separators := strings.Count(text, ",") + strings.Count(text, ";") + strings.Count(text, "\t") + strings.Count(text, "|")
	isPhrase := strings.Contains(text, " ") && strings.ToUpper(text) != strings.ToLower(text)
	return !isNumber && !isType && separators < 2 && (isPhrase || filledCells(r.cell[:]) == 0)
}

// hasOnlyAmount reports whether a row could be a total with no label.
func (r *row) hasOnlyAmount() bool {
	for f, cell := range r.cell {
		if cell != "" && field(f) != fieldAmount && field(f) != fieldCurrency {
			return false
		}
	}
	return r.flaw == sound
}
