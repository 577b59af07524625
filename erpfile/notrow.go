package erpfile

import (
	"slices"
	"strings"

	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/internal/docnum"
	"github.com/maxpaygo/maxpay-go/internal/table"
)

func startsWithDigit(s string) bool { return table.LeadingDigits(s) != "" }

// isTotals reports whether a row is labelled as a total and has no date or
// identity of its own.
func isTotals(row table.Row) bool {
	date := row.Text(fieldIssueDate)
	if startsWithDigit(date) {
		// A sheet's dates are numbers, which may have been summed too.
		return row.Text(fieldNumber) == "" && row.Text(fieldTaxID) == "" && isTotalsLabel(row.Text(fieldType), true)
	}
	// A label in place of the date settles it, even if every other column was summed.
	if date != "" && isTotalsLabel(date, true) {
		return true
	}
	hasBuyer := table.HasDigit(row.Text(fieldTaxID)) || table.HasDigit(row.Text(fieldAccount))
	for _, id := range []string{row.Text(fieldLegalNumber), row.Text(fieldExternalID), row.Text(fieldNumber)} {
		if id != "" && hasBuyer {
			return false
		}
		// With no buyer, a few digits under the numbers are their count.
		if id != "" && !isTotalsLabel(id, false) && (!table.AllDigits(id) || row.Text(fieldPointOfSale) != "") {
			return false
		}
	}
	return slices.ContainsFunc(row.Texts(), func(cell string) bool {
		isFreeText := cell == row.Text(fieldName) || cell == row.Text(fieldDescription)
		return cell != "" && (!isFreeText || !hasBuyer) && isTotalsLabel(cell, isFreeText)
	})
}

// isTotalsLabel is strict where a client such as TOTAL SA could be named.
func isTotalsLabel(cell string, strict bool) bool {
	const labels = "total totales totals subtotal subtotales suma sum"
	label := table.Words(cell[:min(len(cell), 100)])
	if len(label) > 1 && table.HasAny(label[:1], "gran grand sub") {
		label = label[1:]
	}
	if len(label) == 0 || !table.HasAny(label[:1], labels) {
		return false
	}
	return !strict || len(label) == 1 || len(label) == 2 && table.HasAny(label[1:], labels+" general generales final")
}

// isCaption reports whether a row is a rule or one remark, such as "Página 1 de 3",
// and not the remains of a document.
func isCaption(row table.Row) bool {
	if table.HasDigit(row.Text(fieldAmount)) {
		return false
	}
	text := strings.Join(row.Texts(), "")
	if strings.Trim(text, "-=_*`~ ") == "" {
		return true
	}
	if row.FilledCells() != 1 {
		return false
	}
	_, isNumber := docnum.Parse(text)
	_, isType := docnum.ParseKind(text)
	separators := strings.Count(text, ",") + strings.Count(text, ";") + strings.Count(text, "\t") + strings.Count(text, "|")
	isPhrase := strings.Contains(text, " ") && strings.ToUpper(text) != strings.ToLower(text)
	return !isNumber && !isType && separators < 2 && (isPhrase || hasOnly(row))
}

// hasOnly reports whether every field is empty, apart from those given.
func hasOnly(row table.Row, fields ...*table.Field) bool {
	return !slices.ContainsFunc(sales.Fields, func(f *table.Field) bool {
		// A report may head each customer's rows with its code alone.
		return row.Text(f) != "" && f != fieldCustomerCode && !slices.Contains(fields, f)
	})
}

// runningTotal adds up the documents so far, as they are written and with credit notes subtracted.
type runningTotal struct{ asWritten, signed int64 }

func (t *runningTotal) add(doc *bulk.Document) {
	t.asWritten += doc.Amount.Cents()
	if doc.Type.Sign() < 0 {
		t.signed -= doc.Amount.Abs().Cents()
	} else {
		t.signed += doc.Amount.Cents()
	}
}

// isShownBy reports whether a row is this total, with no label.
func (t *runningTotal) isShownBy(row table.Row, cents int64) bool {
	return cents != 0 && (cents == t.asWritten || cents == t.signed) && row.Flaw == nil && hasOnly(row, fieldAmount, fieldCurrency)
}

// continuesDocument reports whether a row is one more item of the document
// above: its amount and its identity are both merged with that row's.
func continuesDocument(row table.Row) bool {
	if _, sharesAmount := row.MergedAbove(fieldAmount); !sharesAmount {
		return false
	}
	for _, f := range []*table.Field{fieldLegalNumber, fieldNumber, fieldExternalID} {
		if above, _ := row.MergedAbove(f); above.Text != "" {
			return true
		}
		if row.Text(f) != "" {
			return false
		}
	}
	return false
}
