package bulk

import (
	"cmp"
	"strings"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
	"github.com/maxpaygo/maxpay-go/internal/samedoc"
)

// screen makes a step of each document, and ends those that the documents alone rule out.
func screen(docs []Document, since maxpay.Date) []*step {
	steps := make([]*step, len(docs))
	for i := range docs {
		steps[i] = &step{Row: Row{Document: normalize(&docs[i]), Outcome: NotAttempted}, action: actionDecide, line: docs[i].Line}
		if docs[i].Line <= 0 {
			steps[i].line = i + 1
		}
		screenRow(steps[i], since)
	}
	finishRepeats(steps)
	return steps
}

func screenRow(st *step, since maxpay.Date) {
	d := st.Document
	_, taxIDErr := maxpay.NormalizeTaxID(d.TaxID)
	early := d.isBefore(since)
	switch {
	case d.Skip != nil:
		st.findOnly = (d.Annulled || st.isPaidNote()) && !early && d.canBeFound()
		st.closesNothing = st.findOnly && !d.Annulled
		st.finish(Skipped, d.Skip)
	case early:
		st.finish(Skipped, beforeSince)
	case d.Reject != nil:
		st.finish(Rejected, d.Reject)
	case d.Amount.IsZero():
		st.finish(Skipped, zeroTotal)
	case d.AccountID == 0 && d.TaxID == "" && d.buyerCode() == "":
		st.finish(Skipped, outcome.NoBuyer)
	case d.Type.Sign() == 0:
		st.finish(Rejected, outcome.Fill(unknownType, d.Type))
	case d.currency() != pesos:
		st.finish(Rejected, outcome.Fill(foreignCurrency, d.Currency))
	case d.Type.Sign() > 0 && d.Amount.Sign() < 0:
		st.finish(Rejected, outcome.Fill(negativeDebt, d.Amount))
	case d.LegalNumber == "":
		st.finish(Rejected, outcome.NoIdentity)
	case d.TaxID != "" && taxIDErr != nil:
		st.finish(Rejected, outcome.Fill(malformedTaxID, d.TaxID))
	case d.AccountID < 0:
		st.finish(Rejected, outcome.Fill(noSuchAccount, d.AccountID))
	}
}

func (d *Document) isBefore(since maxpay.Date) bool {
	return !d.IssueDate.IsZero() && d.IssueDate.Cmp(since) < 0
}

// canBeFound reports whether d has a number and a buyer to look its record up by.
func (d *Document) canBeFound() bool {
	_, taxIDErr := maxpay.NormalizeTaxID(d.TaxID)
	return d.LegalNumber != "" && (d.AccountID > 0 || taxIDErr == nil || d.buyerCode() != "")
}

// normalize returns d, or a copy of it if anything has to change.
func normalize(d *Document) *Document {
	legalNumber := cmp.Or(strings.TrimSpace(d.LegalNumber), samedoc.NumberFromID(string(d.Type), d.ExternalID))
	taxID, err := maxpay.NormalizeTaxID(d.TaxID)
	if err != nil {
		taxID = d.TaxID
	}
	parent := strings.TrimSpace(d.ParentLegalNumber)
	if legalNumber == d.LegalNumber && taxID == d.TaxID && parent == d.ParentLegalNumber {
		return d
	}
	normal := *d
	normal.LegalNumber, normal.TaxID, normal.ParentLegalNumber = legalNumber, taxID, parent
	return &normal
}

// lacksParent reports whether a row needs a parent and has no way to get one.
func lacksParent(st *step, rule ParentRule) bool {
	return st.isNote() && st.Document.ParentLegalNumber == "" && rule == ""
}
