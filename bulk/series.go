package bulk

import (
	"github.com/maxpaygo/maxpay-go/internal/diff"
	"github.com/maxpaygo/maxpay-go/internal/docnum"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
)

// mayBeOtherSeries reports whether the names alone leave it open that r is another document: ARCA numbers each letter from 1.
func (st *step) mayBeOtherSeries(r *record) bool {
	lacksLetter := func(legalNumber string) bool {
		n, isFiscal := docnum.Parse(legalNumber)
		return isFiscal && n.Series == ""
	}
	d := st.Document
	sharesID := d.ExternalID != "" && d.ExternalID == r.externalID
	// With a Series, the row has a letter or a point of sale that its number does not show.
	return !sharesID && (d.Series != "" || lacksLetter(d.LegalNumber) || lacksLetter(r.legalNumber))
}

// lacksEvidence reports whether r may be of another series, and the row has neither an amount nor r's issue date to show that it is not.
func (st *step) lacksEvidence(r *record) bool {
	d := st.Document
	sameDay := !d.IssueDate.IsZero() && d.IssueDate == r.issueDate
	return st.mayBeOtherSeries(r) && !d.hasAmount() && !sameDay
}

// seriesDoubt says why r, which may be nil, looks like the document of another series that has the
// row's number. A buyer can have one amount in both, as with a monthly fee, so that shows nothing.
func (st *step) seriesDoubt(r *record) *Reason {
	if r == nil {
		return nil
	}
	var differences []diff.Difference
	if !r.issueDate.IsZero() {
		differences = diff.IfGiven("issueDate", r.issueDate, st.Document.IssueDate)
	}
	if r.authCode != "" {
		differences = append(differences, diff.IfGiven("authCode", r.authCode, st.Document.AuthCode)...)
	}
	if len(differences) == 0 || !st.mayBeOtherSeries(r) {
		return nil
	}
	return withValues(outcome.Fill(otherSeries, r.legalNumber), differences)
}
