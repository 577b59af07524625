package erpfile

import (
	"regexp"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/maxpaygo/maxpay-go/internal/docnum"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
	"github.com/maxpaygo/maxpay-go/internal/table"
)

// doubt is a column whose cell, on some rows, shows that the row may not be what it is read as.
type doubt struct {
	column  int
	applies func(r *rowReader, cell string) bool
	problem *outcome.Reason
}

// doubtsOf lists what the header leaves to be checked on each row.
func doubtsOf(h *table.Header) (doubts []doubt) {
	mayLackTax := hasPlainAmount(h) && !hasNet(h) && !h.Chosen(fieldAmount)
	// A plain "Nº documento" may be the document's own.
	taxID := headerWords(h.Name(fieldTaxID))
	mayNotBeBuyer := table.HasAny(taxID, "documento doc") && !table.HasAny(taxID, buyerWords) && !h.Has(fieldDocumentType) && !h.Chosen(fieldTaxID)
	if column, hasRate := h.Column(fieldExchangeRate); hasRate && isFromARCA(h) && !h.Has(fieldCurrency) && !h.Chosen(fieldCurrency) {
		doubts = append(doubts, doubt{column, showsOtherCurrency, currencyLeftOut})
	}
	for i, name := range h.Names {
		words := headerWords(name)
		if mayLackTax && isTaxAmount(words) {
			doubts = append(doubts, doubt{i, showsTax, amountMayLackTax})
		}
		if table.Fold(name) == "resultado" {
			doubts = append(doubts, doubt{i, showsRefusal, notAuthorised})
		}
		if !isFreeColumn(h, i) {
			continue
		}
		if mayNotBeBuyer && !table.HasAny(words, "emisor vendedor empresa") {
			doubts = append(doubts, doubt{i, showsBuyer, buyerElsewhere})
		}
		if !h.Chosen(statusFieldFor(h, name)) {
			doubts = append(doubts, doubt{i, showsAnnulment, annulledElsewhere}, doubt{i, showsInvalid(name), notValid})
		}
		if !h.Has(fieldType) && !h.Chosen(fieldType) {
			doubts = append(doubts, doubt{i, showsCreditNote, noteElsewhere})
			// Of a buyer's tax status, NC is "no categorizado".
			if !table.HasAny(words, "iva responsable condicion cond categoria "+buyerWords) {
				doubts = append(doubts, doubt{i, showsNoteCode, noteElsewhere})
			}
		}
	}
	return doubts
}

func isTaxAmount(header []string) bool {
	return table.HasAny(header, taxes) &&
		!table.HasAny(header, "condicion cond condition categoria cat category situacion sit tipo type status id number code codigo cod")
}

func isNonzero(amount string) bool { return strings.ContainsAny(amount, "123456789") }

func showsTax(r *rowReader, cell string) bool {
	return r.doc.Skip == nil && (isNonzero(cell) || table.IsSpreadsheetError(cell))
}

// namesDebt reports whether the row would create, disable or pay a receivable.
func (r *rowReader) namesDebt() bool { return r.doc.Skip == nil || r.isClosed() }

func showsRefusal(r *rowReader, cell string) bool { return r.namesDebt() && cell == "R" }

// showsOtherCurrency relies on ARCA's rate for pesos, which is always 1.
func showsOtherCurrency(r *rowReader, _ string) bool {
	rate, err := r.Number(r.Cell(fieldExchangeRate))
	isOfPesos := err == nil && (rate.IsZero() || rate.Equal(decimal.NewFromInt(1)))
	return r.doc.Skip == nil && r.doc.Currency == table.Pesos && !isOfPesos
}

func showsBuyer(r *rowReader, cell string) bool {
	if r.doc.Skip != outcome.NoBuyer && r.doc.Skip != buyerWithoutCUIT {
		return false
	}
	_, err := table.Cell{Text: cell}.CUIT()
	return err == nil
}

var (
	annulledName   = regexp.MustCompile(`(?i)^\W*((factura|comprobante) )?anulad[ao]\W*$`)
	debitNoteName  = regexp.MustCompile(`(?i)^nota (de )?d.bito( [a-z])?$`)
	creditNoteName = regexp.MustCompile(`(?i)^nota (de )?cr.dito( [a-z])?$`)
)

func showsAnnulment(r *rowReader, cell string) bool {
	return r.namesDebt() && r.doc.Skip != annulled && !startsWithDigit(cell) && annulledName.MatchString(cell)
}

// showsInvalid looks for a word such as Rechazada, a yes under it, or a no under one such as Autorizada.
func showsInvalid(header string) func(*rowReader, string) bool {
	asksIfInvalid := parseStatus(header).doubt == notValid
	asksIfValid := parseStatus("no "+header).doubt == notValid
	return func(r *rowReader, cell string) bool {
		if !r.namesDebt() || r.doc.Skip == annulled || cell == "-" {
			return false
		}
		if !asksIfInvalid && !asksIfValid {
			return !startsWithDigit(cell) && parseStatus(cell).doubt == notValid
		}
		said, isAnswer := parseAnswer(cell, status{doubt: notValid})
		if asksIfValid && isAnswer {
			return said.doubt == nil
		}
		return said.doubt == notValid
	}
}

func showsCreditNote(r *rowReader, cell string) bool {
	return r.namesDebt() && creditNoteName.MatchString(cell) && statedClass(r.Row) != docnum.CreditNote
}

// showsNoteCode reports whether a row that would pass for an invoice, for want of any type, may be a note.
func showsNoteCode(r *rowReader, cell string) bool {
	return r.namesDebt() && (noteCode.MatchString(cell) || debitNoteName.MatchString(cell)) && statedClass(r.Row) == docnum.Unspecified
}

func (r *rowReader) checkDoubts() {
	if r.doc.Amount.IsZero() && !r.isClosed() {
		return
	}
	for _, d := range r.doubts {
		if cell := r.At(d.column).Text; cell != "" && d.applies(r, cell) {
			if !r.isClosed() {
				r.doc.Skip = nil
			}
			r.findings = append(r.findings, finding{Reason: d.problem, column: r.header.Names[d.column], value: cell})
			return
		}
	}
}
