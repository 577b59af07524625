package erpfile

import (
	"regexp"

	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/internal/docnum"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
	"github.com/maxpaygo/maxpay-go/internal/table"
)

// missingBuyers finds the rows whose CUIT seems left out, which must not be skipped as sales to consumers.
type missingBuyers struct {
	blanks []blank
	above  buyerAbove
}

// blank is a document with an empty tax id, which only the other rows can explain.
type blank struct {
	index int
	// mayContinue is set if it could belong to the last buyer named above it.
	mayContinue bool
}

var companyName = regexp.MustCompile(`(?i)\S[ ,]+(s\.? ?r\.? ?l|s\.? ?a|s\.?a\.?[su]|s\.?a\.?i\.?c)\.?$`)

// watch rejects a row that was to be skipped for its buyer, if it shows that the buyer has a CUIT.
func (m *missingBuyers) watch(r *rowReader, index int, n docnum.Number) {
	doc := r.doc
	isBlank := r.Text(fieldTaxID) == "" && r.Text(fieldDocumentType) == "" && r.Text(fieldAccount) == ""
	if !isBlank || doc.BusinessName != "" {
		m.above = buyerAbove{len(doc.TaxID) == table.CUITDigits || doc.AccountID != 0, n.NeedsCUIT()}
	}
	switch {
	case doc.Skip != outcome.NoBuyer && doc.Skip != buyerWithoutCUIT, doc.Amount.Cents() == 0:
	case n.NeedsCUIT():
		r.rejectBuyer(cuitRequired)
	case isBlank && companyName.MatchString(doc.BusinessName):
		r.rejectBuyer(buyerLeftOut)
	case isBlank:
		// A buyer who gets class A gets no B, and a file with document types names a buyer on every row.
		sameBuyer := m.above.identified && (n.Series == "" || !m.above.needsCUIT) && !r.header.Has(fieldDocumentType)
		m.blanks = append(m.blanks, blank{index, sameBuyer})
	}
}

// buyerAbove describes the last row that said anything of its buyer.
type buyerAbove struct{ identified, needsCUIT bool }

func (r *rowReader) rejectBuyer(p *outcome.Reason) {
	r.report(fieldTaxID, p)
	r.doc.Skip, r.doc.Reject = nil, rejection(r.Line, r.findings)
}

// rejectBlanks finds the buyers whose CUIT is on another row: by their name,
// or because the file writes each buyer once, at the head of its group.
func (m *missingBuyers) rejectBlanks(documents []bulk.Document, h *table.Header) {
	if len(m.blanks) == 0 {
		return
	}
	type buyer struct {
		taxID, branch string
		account       int64
	}
	named, seen, repeats := map[string]bool{}, map[buyer]bool{}, false
	for i := range documents {
		if d := &documents[i]; len(d.TaxID) == table.CUITDigits || d.AccountID != 0 {
			key := buyer{d.TaxID, d.BranchCode, d.AccountID}
			repeats = repeats || seen[key]
			named[d.BusinessName], seen[key] = true, true
		}
	}
	for _, blank := range m.blanks {
		d := &documents[blank.index]
		if d.BusinessName != "" && named[d.BusinessName] && !meansNobody(table.Fold(d.BusinessName)) || blank.mayContinue && !repeats {
			d.Skip, d.Reject = nil, rejection(d.Line, []finding{{Reason: buyerLeftOut, column: h.Name(fieldTaxID)}})
		}
	}
}
