package payout

import (
	"errors"
	"slices"

	"github.com/maxpaygo/maxpay-go/internal/cbu"
	"github.com/maxpaygo/maxpay-go/internal/check"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

// screen rejects the rows that cannot be paid, whatever the server holds. It reduces each CUIT to its digits.
func screen(rows []*Row) {
	byID := xslices.GroupBy(rows, func(row *Row) string { return looseID(row.Payment.ID) })
	delete(byID, "")
	for _, same := range byID {
		if len(same) == 1 {
			continue
		}
		same[0].finish(Rejected, outcome.Fill(repeatedID, same[1].Payment.Line, same[1].Payment.ID))
		for _, row := range same[1:] {
			row.finish(Rejected, outcome.Fill(repeatedID, same[0].Payment.Line, same[0].Payment.ID))
		}
	}

	needsID := slices.ContainsFunc(rows, func(row *Row) bool { return !row.lacksID() })
	for _, row := range rows {
		if reason := problemOf(&row.Payment, needsID); reason != nil {
			row.finish(Rejected, reason)
		}
	}
}

func problemOf(p *Payment, needsID bool) *Reason {
	writtenTaxID := p.TaxID
	taxIDErr := check.OptionalTaxID(&p.TaxID)
	cbuErr := cbu.Check(p.CBU)
	switch {
	case p.Reject != nil:
		return p.Reject
	case needsID && looseID(p.ID) == "":
		return noID
	case p.Recipient() == "":
		return outcome.NoRecipient
	case p.CBU == "" && !cbu.IsAlias(p.Alias):
		return about(p.Alias, outcome.BadAlias)
	case p.CBU != "" && errors.Is(cbuErr, cbu.ErrLength):
		return about(p.CBU, outcome.CBULength)
	case p.CBU != "" && cbuErr != nil:
		return about(p.CBU, outcome.CBUCheckDigit)
	case p.Amount.Sign() <= 0:
		return outcome.Fill(notPositive, p.Amount)
	case taxIDErr != nil:
		return about(writtenTaxID, outcome.BadPayeeTaxID)
	}
	return nil
}
