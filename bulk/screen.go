package bulk

import (
	"cmp"
	"strings"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/samedoc"
)

// screen starts a row, and ends it if the document alone rules it out.
func (u *upload) screen(i int, d *Document) {
	d = normalize(d)
	u.Rows[i] = Row{Document: d, Outcome: NotAttempted}
	_, badTaxID := maxpay.NormalizeTaxID(d.TaxID)
	early := !d.IssueDate.IsZero() && d.IssueDate.Cmp(u.opts.Since) < 0
	switch {
	case d.Skip != nil:
		if d.Annulled && !early && d.LegalNumber != "" && (d.AccountID > 0 || badTaxID == nil) {
			u.annulled = append(u.annulled, i)
		}
		u.end(i, Skipped, d.Skip)
	case early:
		u.end(i, Skipped, beforeSince)
	case d.Reject != nil:
		u.end(i, Rejected, d.Reject)
	case d.Amount.IsZero():
		u.end(i, Skipped, zeroTotal)
	case d.AccountID == 0 && d.TaxID == "":
		u.end(i, Skipped, noBuyer)
	case d.Type.Sign() == 0:
		u.end(i, Rejected, unknownType.with(d.Type))
	case d.currency() != pesos:
		u.end(i, Rejected, foreignCurrency.with(d.Currency))
	case d.Type.Sign() > 0 && d.Amount.Sign() < 0:
		u.end(i, Rejected, negativeDebt.with(d.Amount))
	case d.LegalNumber == "":
		u.end(i, Rejected, noIdentity)
	case d.TaxID != "" && badTaxID != nil:
		u.end(i, Rejected, malformedTaxID.with(d.TaxID))
	case d.AccountID < 0:
		u.end(i, Rejected, noSuchAccount.with(d.AccountID))
	}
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

// isOrphan reports whether a row needs a parent and has no way to get one.
func (u *upload) isOrphan(i int) bool {
	d := u.Rows[i].Document
	return d.Type.Sign() < 0 && d.ParentLegalNumber == "" && u.opts.CreditNoteParent == ""
}
