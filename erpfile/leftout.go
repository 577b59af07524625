package erpfile

import (
	"regexp"

	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/internal/docnum"
)

// blank is a document with an empty tax id, which only the other rows can explain.
type blank struct {
	index int
	// mayContinue is set if it could belong to the last buyer named above it.
	mayContinue bool
}

var companyName = regexp.MustCompile(`(?i)\S[ ,]+(s\.? ?r\.? ?l|s\.? ?a|s\.?a\.?[su]|s\.?a\.?i\.?c)\.?$`)

// watchBuyer rejects a row that was to be skipped for its buyer, if it shows that the buyer has a CUIT.
func (b *builder) watchBuyer(index int, n docnum.Number) {
	doc := b.doc
	isBlank := b.cell[fieldTaxID] == "" && b.cell[fieldDocumentType] == "" && b.cell[fieldAccount] == ""
	if !isBlank || doc.BusinessName != "" {
		b.above = buyerAbove{len(doc.TaxID) == cuitDigits || doc.AccountID != 0, n.NeedsCUIT()}
	}
	switch {
	case doc.Skip != noBuyer && doc.Skip != buyerWithoutCUIT, doc.Amount.Cents() == 0:
	case n.NeedsCUIT():
		b.rejectBuyer(cuitRequired)
	case isBlank && companyName.MatchString(doc.BusinessName):
		b.rejectBuyer(buyerLeftOut)
	case isBlank:
		// A buyer who gets class A gets no B, and a file with document types names a buyer on every row.
		sameBuyer := b.above.identified && (n.Series == "" || !b.above.needsCUIT) && !b.head.has(fieldDocumentType)
		b.blanks = append(b.blanks, blank{index, sameBuyer})
	}
}

// buyerAbove describes the last row that said anything of its buyer.
type buyerAbove struct{ identified, needsCUIT bool }

func (b *builder) rejectBuyer(p *problem) {
	b.report(fieldTaxID, p)
	b.doc.Skip, b.doc.Reject = nil, b.rejection()
}

// rejectBlanks finds the buyers whose CUIT is on another row: by their name,
// or because the file writes each buyer once, at the head of its group.
func (b *builder) rejectBlanks(documents []bulk.Document) {
	if len(b.blanks) == 0 {
		return
	}
	type buyer struct {
		taxID, branch string
		account       int64
	}
	named, seen, repeats := map[string]bool{}, map[buyer]bool{}, false
	for i := range documents {
		if d := &documents[i]; len(d.TaxID) == cuitDigits || d.AccountID != 0 {
			key := buyer{d.TaxID, d.BranchCode, d.AccountID}
			repeats = repeats || seen[key]
			named[d.BusinessName], seen[key] = true, true
		}
	}
	for _, blank := range b.blanks {
		d := &documents[blank.index]
		if d.BusinessName != "" && named[d.BusinessName] && !meansNobody(fold(d.BusinessName)) || blank.mayContinue && !repeats {
			b.row, b.doc, b.findings = &row{line: d.Line}, d, b.findings[:0]
			b.rejectBuyer(buyerLeftOut)
		}
	}
}
